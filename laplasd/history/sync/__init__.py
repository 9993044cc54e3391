"""Keeps the vault's branch and a remote's the same."""
