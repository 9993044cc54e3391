"""Builds the graph of entities and edges from every file's facts, and keeps it up to date.

The graph is a pure function of the files. An *entity key* is a note's path, a path followed by a
block's local ref, or NUL followed by the normalised name of something that has no note.
"""
