"""The long-running process: watching, reconciliation, clocks and lifecycle."""
