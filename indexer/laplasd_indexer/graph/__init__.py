"""Every file's facts in, entities and edges out: a pure function, kept up incrementally.

An *entity key* is a note's path, a path followed by a block's local ref, or NUL followed by the
folded name of something that has no note.
"""
