"""Blanks the part of a note that a line belongs to: a block, a section or an Org subtree.

Each function changes `lines` in place, so that every other line keeps its number. Index 0 of
`lines` is unused.
"""

import re
from collections.abc import Callable

from laplasd_indexer.names import normalize_name, unlink
from laplasd_indexer.notes import Edge, Facts, Field, Retraction, Think, is_name

Statement = Field | Edge | Retraction | Think

_LIST_ITEM = re.compile(r"[ \t]*+(?:[-*+]|\d{1,9}[.)])(?:\s|$)")
_THINK_OPENING = re.compile(r"\s*(?:[-*+] )?@@\w")
_LOGSEQ_BULLET = re.compile(r"([ \t]*+)-(?:\s|$)")
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) ")
_ORG_HEADLINE = re.compile(r"(\*++)(?:\s|$)")
_BELOW_HEADINGS = 7


def statements(facts: Facts) -> tuple[Statement, ...]:
    return (*facts.fields, *facts.edges, *facts.retractions, *facts.thinks)


def blank_statement(lines: list[str], first: int) -> None:
    """Blanks a line, with the rest of the `@@` remark or list item that it opens."""
    opening, end = lines[first], first + 1
    if _THINK_OPENING.match(opening):
        end = _next_line(lines, end, lambda line: line.strip(" \t-*+") == "@@") + 1
    elif _LIST_ITEM.match(opening):
        depth = _indent(opening)
        end = _next_line(lines, end, lambda line: bool(line.strip()) and _indent(line) <= depth)
    _blank(lines, first, end)


def blank_entities(lines: list[str], facts: Facts, is_secret: Callable[[str], bool]) -> None:
    """Blanks the sections and blocks of secret entities, and whatever is stated of them."""
    headings = facts.outline().headings
    for heading in headings:
        if is_name(name := unlink(heading.text)) and is_secret(name):
            ends = (h.line for h in headings if h.line > heading.line and h.level <= heading.level)
            end = next(ends, len(lines))
            if any(
                heading.line <= f.line < end and normalize_name(f.subject) == normalize_name(name)
                for f in facts.fields
            ):
                _blank(lines, heading.line, end)
    for block in facts.blocks:
        if is_secret(block.ref):
            blank_statement(lines, block.line)
    for statement in statements(facts):
        if is_secret(statement.subject) and lines[statement.line]:
            blank_statement(lines, statement.line)


def blank_org_subtree(lines: list[str], line: int) -> bool:
    """Blanks the headline above a property, with its children. False if it is the page's own."""
    return not lines[line].lstrip().startswith("#+") and _blank_subtree(lines, line, _org_depth)


def blank_logseq_block(lines: list[str], line: int) -> bool:
    """Blanks the block that has a property, with its children. False if it is the page's own."""
    depth = _logseq_depth(lines[line])
    if depth and depth > _BELOW_HEADINGS and lines[line].split()[1].lower().startswith("vis"):
        # A child that holds only the property speaks of its parent.
        parents = (n for n in range(line, 0, -1) if (_logseq_depth(lines[n]) or depth) < depth)
        line = next(parents, line)
    return _blank_subtree(lines, line, _logseq_depth)


def _blank_subtree(lines: list[str], line: int, depth_of: Callable[[str], int | None]) -> bool:
    """Blanks the block around a line, with its children.

    `depth_of` gives the depth of a line that opens a block, and None for any other line.
    """
    for first in range(line, 0, -1):
        if depth := depth_of(lines[first]):
            break
    else:
        return False
    end = _next_line(lines, first + 1, lambda each: (depth_of(each) or depth + 1) <= depth)
    _blank(lines, first, end)
    return True


def _org_depth(line: str) -> int | None:
    headline = _ORG_HEADLINE.match(line)
    return len(headline[1]) if headline else None


def _logseq_depth(line: str) -> int | None:
    """Returns a block's depth. A heading with no bullet is the parent of the bullets below it."""
    if bullet := _LOGSEQ_BULLET.match(line):
        return _BELOW_HEADINGS + len(bullet[1].expandtabs(2))
    heading = _MARKDOWN_HEADING.match(line)
    return len(heading[1]) if heading else None


def _next_line(lines: list[str], start: int, is_wanted: Callable[[str], bool]) -> int:
    return next((n for n in range(start, len(lines)) if is_wanted(lines[n])), len(lines))


def _blank(lines: list[str], first: int, end: int) -> None:
    lines[first:end] = [""] * len(lines[first:end])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
