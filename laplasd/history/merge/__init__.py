"""Three-way merges that understand notes, and never write a conflict marker.

`base` is the version that both sides started from, `mine` is this device's and `theirs` is the
other's. A *dispute* is one place that they changed in ways that cannot be combined. A file with a
dispute is a *conflict*. `files.py` merges two commits, and `formats.py` one file.
"""
