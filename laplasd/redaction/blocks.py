"""Blanks the part of a note that a line belongs to: a block, a section or an Org subtree."""

from collections.abc import Callable, Iterable
from itertools import takewhile

from laplasd_indexer.names import normalize_name, unlink
from laplasd_indexer.notes import Edge, Facts, Field, Retraction, Think, is_name
from laplasd_indexer.tree import Tree

Statement = Field | Edge | Retraction | Think


def statements(facts: Facts) -> tuple[Statement, ...]:
    return (*facts.fields, *facts.edges, *facts.retractions, *facts.thinks)


def blanked(text: str, lines: Iterable[int]) -> str:
    """Empties lines, counted from 0, of a text that has a newline added at its start."""
    kept = text.split("\n")
    for line in lines:
        kept[line + 1] = ""
    return "\n".join(kept)


def statement_at(tree: Tree, line: int) -> range:
    """Returns a line, with the rest of the `@@` remark or list item that it opens."""
    stops = [b.stop for b in tree.leaf_at(line).outwards() if (b.kind, b.first) == ("item", line)]
    return range(line, max([line + 1, tree.thinks.get(line, 0), *stops]))


def about_secrets(tree: Tree, facts: Facts, is_secret: Callable[[str], bool]) -> set[int]:
    """Returns the lines of secret entities' sections and blocks, and of what is stated of them."""
    lines: set[int] = set()
    headings = facts.outline().headings
    for heading in headings:
        if is_name(name := unlink(heading.text)) and is_secret(name):
            ends = (h.line for h in headings if h.line > heading.line and h.level <= heading.level)
            section = range(heading.line - 1, next(ends, len(tree.lines) + 1) - 1)
            subjects = (normalize_name(f.subject) for f in facts.fields if f.line - 1 in section)
            if normalize_name(name) in subjects:
                lines.update(section)
    starts = [block.line for block in facts.blocks if is_secret(block.ref)]
    starts += (each.line for each in statements(facts) if is_secret(each.subject))
    return lines.union(*(statement_at(tree, line - 1) for line in starts))


def marked_block(tree: Tree, line: int) -> range:
    """Returns the block of an outline that a property is about, with its children.

    It is empty if the property is the page's own.
    """
    leaf = tree.leaf_at(line)
    around = [block for block in leaf.outwards() if block.in_outline]
    own_text = tree.lines[line][leaf.column * (leaf.first == line) :].lstrip().lower()
    if not around or (tree.dialect == "org" and own_text.startswith("#+")):
        return range(0)
    # A child that holds only the property speaks of its parent.
    is_only_mark = around[0].first == line and tree.indent(leaf) and own_text.startswith("vis")
    block = around[1 if is_only_mark and around[1:] else 0]
    # Logseq counts a tab as one space, but to a person, what is indented by tabs looks deeper.
    width, siblings = len(tree.indent(block).expandtabs(4)), (block.parent or block).children
    later = (each for each in siblings if each.first > block.first and each.in_outline)
    deeper = takewhile(lambda each: len(tree.indent(each).expandtabs(4)) > width, later)
    return range(block.first, max(each.stop for each in (block, *deeper)))
