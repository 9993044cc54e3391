"""Edits of a note's text, in every note format, that change no byte they need not.

Everything here is a pure function of the files. `laplasd.changes` decides whether an edit may
be made, and commits it.
"""
