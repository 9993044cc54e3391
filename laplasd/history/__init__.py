"""The vault's git history.

Paths in here are relative to the repository, which may be larger than the vault. `Committer`
alone takes and gives vault paths.
"""
