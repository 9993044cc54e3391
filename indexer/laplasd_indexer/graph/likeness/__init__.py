"""Decides whether two names are likely to mean one thing, across spellings and scripts."""
