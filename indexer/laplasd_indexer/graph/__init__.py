"""Builds the graph of entities and edges from every file's facts, and keeps it up to date.

The graph is a pure function of the files. Its entities are known by their keys: see `names.py`.
"""
