"""Settings and state that this device keeps outside the vault."""
