"""Writes and reads the heading of an operation's block: `TIME OP KIND [ITEM] [by AUTHOR]`."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from laplasd.memory.block import as_text
from laplasd_indexer.answers import Graph
from laplasd_indexer.dates import AmbiguousDate, leading_instant
from laplasd_indexer.names import unescape
from laplasd_indexer.notes import Operation
from laplasd_indexer.paths import OVERRIDES

_HEADING = re.compile(r"op_[\w-]+(?: (\w+))?(?: (\w+:[\w-]+))?(?: by (.*))?")


class Logged(NamedTuple):
    """An operation's block, with what its heading says."""

    path: str
    operation: Operation
    time: float | None
    kind: str
    settles: str | None
    author: str | None
    is_undone: bool


def new_operation() -> str:
    return f"op_{os.urandom(6).hex()}"


def stamp(time: float) -> str:
    written = datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds")
    return written.replace("+00:00", "Z")


def heading(time: float, operation: str, kind: str, settles: str, author: str | None) -> str:
    by = author and author.strip() and f"by {as_text(author.strip())}"
    return " ".join(filter(None, ("##", stamp(time), operation, kind, settles, by)))


def logged(graph: Graph) -> Iterator[Logged]:
    """Yields every operation in the streams and the override file, from all devices."""
    for path, facts in sorted(graph.with_operations().items()):
        texts = {each.line: each.text for each in facts.outline().headings}
        for operation in facts.operations:
            text = texts.get(operation.line, "")
            if found := _HEADING.search(text):
                kind, author = found[1] or "write", found[3] and unescape(found[3])
                is_undone = graph.is_undone(path, operation.line)
                yield Logged(path, operation, _time(text), kind, found[2], author, is_undone)


def settled_items(graph: Graph) -> set[str]:
    """Returns the check-in items that have a verdict in the override file which is not undone."""
    standing = (each for each in logged(graph) if each.path == OVERRIDES and not each.is_undone)
    return {each.settles for each in standing if each.settles}


def _time(text: str) -> float | None:
    try:
        return leading_instant(text)
    except AmbiguousDate:
        return None
