"""Finds the parts of a text that `content:`, `line:`, `block:`, `section:` and `task:` look at."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from laplasd_indexer.search.occurrences import Span
from laplasd_indexer.search.stored import StoredDocument
from laplasd_indexer.syntax.tasks import tasks_in
from laplasd_indexer.tree import Tree

_TEXT = ("paragraph", "property")  # these are one block where no blank line parts them


def spans_of(scope: str, document: StoredDocument, start: int, end: int) -> Iterator[Span]:
    """Yields the parts of that scope that lie between two offsets."""
    if scope == "content":
        yield max(start, document.body_start), end
    elif scope.startswith("task"):
        for task in tasks_in(document.text[start:end], document.dialect):
            if scope == "task" or task.is_done == (scope == "task-done"):
                yield start + task.start, start + task.end
    else:
        tree = document.tree
        first, last = tree.line_at(start), tree.line_at(end)
        if scope == "line":
            lines: Iterable[int] = range(first + 1, last + 1)
        elif scope == "section":  # the index has stored these, which spares building the tree
            lines = (line - document.line for line in document.heading_lines)
        else:
            lines = _block_starts(tree)
        cuts = [tree.plain_starts[line] for line in dict.fromkeys(lines) if first < line <= last]
        yield from ((begin, stop - 1) for begin, stop in pairwise([start, *cuts, end + 1]))


def _block_starts(tree: Tree) -> Iterator[int]:
    """As in Obsidian, an item is a block without its children, and a table or a fence is one."""
    above = "blank"
    for block in tree.root.walk():
        is_outermost = block.parent is not None and block.parent.kind in ("note", "section")
        goes_on = above in _TEXT and block.kind in _TEXT
        is_block = is_outermost and block.kind not in ("blank", "section") and not goes_on
        if is_block or block.kind == "item":
            yield block.first
        above = block.kind if is_outermost else above
