"""Exports, seals, verifies, mounts, merges and publishes packs.

A pack is a `.laplaspack` file: a SQLite database with a vault's notes, graph and list of commits.
Its seal is an Ed25519 signature. docs/pack-format.md describes the format.
"""
