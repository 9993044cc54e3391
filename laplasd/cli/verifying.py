"""Runs `laplasd verify` without Typer, whose import takes longer than the check."""

import sys

from laplasd.cli import output
from laplasd.packs import seal
from laplasd.packs.file import opened

_UNTRUSTED = "not proved: its authority is not among `timestamp_roots`"


def verify(file: str, as_json: bool) -> None:
    """Prints the state of a pack's signature, and exits with the matching status."""
    with opened(file) as pack:
        found = seal.verdict(pack)
    rows = {
        "digest": found["digest"],
        "signature": " ".join(
            filter(None, (found["signature"], found["reason"] and f"({found['reason']})"))
        ),
        "sealed by": found["sealed_by"] or "nobody",
        "existed by": _UNTRUSTED if found["timestamp"] == "untrusted" else found["existed_by"],
    }
    output.show(found, lambda _: [f"{k:11}{v}" for k, v in rows.items() if v], as_json)
    output.flush()
    sys.exit(seal.EXIT_CODES[found["signature"] or ""])
