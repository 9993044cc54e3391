"""The laplasd daemon and command line.

Programs use its socket or its commands. The Python modules in here are not public.
"""

__version__ = "0.4.0"
