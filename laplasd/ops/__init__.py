"""The table of operations. Every transport derives from it."""

from laplasd.ops import control, reads, routing, status
from laplasd.ops.table import OPERATIONS, call, encode

__all__ = ["OPERATIONS", "call", "control", "encode", "reads", "routing", "status"]
