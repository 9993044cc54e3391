"""Reads a vault's history from git's objects, with no checkout, and restores from it."""
