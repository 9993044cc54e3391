"""Finds the parts of a text that `content:`, `line:`, `block:`, `section:` and `task:` look at."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from laplasd_indexer.search.occurrences import Span
from laplasd_indexer.search.stored import StoredDocument
from laplasd_indexer.syntax.tasks import tasks_in

_LINE_END = re.compile("\n")
# A blank line ends a block, and a list item or a heading begins one.
_BLOCK_END = re.compile(r"\n[ \t]*+(?=\n)|\n(?=[ \t>]*+(?:[-*+]|\d{1,9}[.)]|#{1,6})[ \t])")


def spans_of(scope: str, document: StoredDocument, start: int, end: int) -> Iterator[Span]:
    """Yields the parts of that scope that lie between two offsets."""
    text = document.text
    if scope == "content":
        yield max(start, document.body_start), end
    elif scope.startswith("task"):
        for task in tasks_in(text[start:end]):
            if scope == "task" or task.is_done == (scope == "task-done"):
                yield start + task.start, start + task.end
    elif scope == "section":
        starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        cuts = (starts[line - document.line] for line in document.heading_lines)
        yield from pairwise([start, *(cut for cut in cuts if start < cut < end), end])
    else:
        for cut in (_LINE_END if scope == "line" else _BLOCK_END).finditer(text, start, end):
            yield start, cut.start()
            start = cut.end()
        yield start, end
