"""Finds the parts of a text that `content:`, `line:`, `block:`, `section:` and `task:` look at."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from laplasd_indexer.search.occurrences import Span
from laplasd_indexer.search.stored import StoredDocument
from laplasd_indexer.syntax.tasks import tasks_in
from laplasd_indexer.tree import Block, Tree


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
            lines = _block_starts(tree, first, last)
        cuts = [tree.plain_starts[line] for line in lines if first < line <= last]
        yield from ((begin, stop - 1) for begin, stop in pairwise([start, *cuts, end + 1]))


def _block_starts(tree: Tree, first: int, last: int) -> Iterator[int]:
    """As in Obsidian, an item is a block without its children, and a table or a fence is one."""
    leaves = (tree.leaf_at(line) for line in range(first, min(last + 1, tree.root.stop)))
    for above, leaf in pairwise(dict.fromkeys(leaves)):
        if leaf.kind != "blank" and _block_of(above) is not _block_of(leaf):
            are_text = {above.kind, leaf.kind} <= {"paragraph", "property"}
            if not (are_text and above.parent is leaf.parent):
                yield leaf.first


def _block_of(leaf: Block) -> Block:
    """Returns the innermost item that holds a leaf, or else the outermost block."""
    return next(
        block
        for block in leaf.outwards()
        if block.kind == "item" or not block.parent or block.parent.kind in ("note", "section")
    )
