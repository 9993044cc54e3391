"""The table of operations. Every transport derives from it."""

from laplasd.ops import control, doctor, reads, routing, status, time_travel
from laplasd.ops.table import OPERATIONS, call, encode

__all__ = [
    "OPERATIONS",
    "call",
    "control",
    "doctor",
    "encode",
    "reads",
    "routing",
    "status",
    "time_travel",
]
