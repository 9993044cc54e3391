"""What assistants and people add to the vault through operations, and how it is reviewed."""
