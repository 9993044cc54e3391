"""The vault's git history: commits, sync with a remote, merges, and reading the past.

Paths in this package are relative to the repository, which may be larger than the vault. A
function that takes or returns vault paths says so.
"""
