"""Transports for the table of operations."""
