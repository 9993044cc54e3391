"""What assistants and people keep beside the notes: how it is checked, recalled and corrected."""
