"""Everything that differs between operating systems.

Nothing is imported here, so that a command pays only for the modules that it uses.
"""
