"""Writes text as blocks of Logseq's outlines, in Markdown and in Org."""

from itertools import takewhile
from typing import NamedTuple

from laplasd.editing.note_text import NoteText
from laplasd_indexer.tree import Block, Splice, Tree


class _NewBlock(NamedTuple):
    depth: int
    lines: list[str]
    heading: str = ""


def children(note: Tree, block: Block) -> list[Block]:
    """Returns the blocks that Logseq shows indented under one, which a heading's need not be."""
    depth = len(_indent(note, block))
    nested = (child for child in block.children if child.in_outline)
    return list(takewhile(lambda child: len(_indent(note, child)) > depth, nested))


def append(note: NoteText, draft: Tree, indent_unit: str, parent: Block | None) -> Splice:
    """Adds a draft as blocks at the end of the page, or as the last children of `parent`."""
    is_org = note.dialect == "org"
    unit = "*" if is_org else indent_unit
    indent, last = "*" * is_org, note.root
    if parent:
        below = children(note, parent) or _section(parent)
        indent = _indent(note, below[0]) if below else _indent(note, parent) + unit
        last = below[-1] if below else list(parent.own_leaves())[-1]
    end = next((n + 1 for n in reversed(range(last.stop)) if note.lines[n].strip()), 0)
    # The app keeps one empty block for the cursor, which the new text fills.
    is_placeholder = end > 0 and note.lines[end - 1].rstrip() == indent + "-" * (not is_org)
    return Splice(end - is_placeholder, end, _spelled(draft, indent, unit, note))


def page(draft: NoteText, indent_unit: str) -> list[str]:
    """Returns the lines of a new page: the draft's properties, then its text as blocks."""
    is_org, lines = draft.dialect == "org", draft.lines
    if is_org and draft.outline():
        return lines
    written = (block.first for block in draft.root.children if not _is_header(draft, block))
    start = next(written, len(lines))
    indent, unit = ("*", "*") if is_org else ("", indent_unit)
    blocks = _spelled(Tree("\n".join(lines[start:]), "markdown"), indent, unit, draft)
    return [*lines[:start], *blocks, *[""] * (start < len(lines) and not lines[-1])]


def _is_header(draft: Tree, block: Block) -> bool:
    """In a draft for an Org page, a property may also be written in Markdown's way."""
    is_field = draft.lines[block.first].partition(" ")[0].endswith("::")
    return is_field or block.kind in ("front_matter", "property", "blank")


def _indent(note: Tree, block: Block) -> str:
    """Returns the white space before a block's bullet, or in Org its stars."""
    return "*" * block.level if note.dialect == "org" else note.indent(block)


def _section(block: Block) -> list[Block]:
    """A heading that has no children stands for the blocks after it, up to the next heading."""
    if not _is_heading(block) or not block.parent:
        return []
    following = block.children if block.kind == "section" else block.parent.children
    later = (each for each in following if each.in_outline and each.first > block.first)
    return list(takewhile(lambda each: not _is_heading(each), later))


def _is_heading(block: Block) -> bool:
    return block.children[0].kind == "heading"


def as_blocks(draft: Tree) -> list[_NewBlock]:
    """Makes a block of each list item, heading and paragraph of ordinary Markdown."""
    found: list[_NewBlock] = []
    margin, end = "", -1  # of the latest block
    for leaf in (leaf for leaf in draft.leaves if leaf.kind != "blank" or leaf.column):
        chain = list(leaf.outwards())[::-1]
        outer = list(takewhile(lambda block: block.kind in ("note", "section", "item"), chain))
        items = [block for block in outer if block.kind == "item"]
        depth = any(block.kind == "section" for block in outer)
        first, *rest = draft.lines[leaf.first : leaf.stop]
        if items and (item := items[-1]).first == leaf.first:
            margin = draft.indent(item) + "  "
            text = first[item.column + (item.name in "-*+") :].lstrip()
            found.append(_NewBlock(depth + len(items) - 1, [text]))
        elif leaf.kind == "heading" and not items:
            margin, rest = "", []
            found.append(_NewBlock(0, [f"{'#' * leaf.level} {leaf.name}"], leaf.name))
        elif (
            items
            or chain[len(outer)].first < leaf.first
            or (end == leaf.first and not found[-1].heading)
        ):
            rest.insert(0, first)
        else:
            margin = ""
            found.append(_NewBlock(depth, [first]))
        found[-1].lines.extend(line.removeprefix(margin) for line in rest)
        end = leaf.stop
    return found


def _spelled(draft: Tree, indent: str, unit: str, note: NoteText) -> list[str]:
    markers = {"[ ] ": f"{note.settings.habits.open_marker} ", "[x] ": "DONE ", "[X] ": "DONE "}
    lines: list[str] = []
    for depth, (first, *rest), heading in as_blocks(draft):
        margin, first = indent + unit * depth, markers.get(first[:4], first[:4]) + first[4:]
        if note.dialect == "org":
            lines += (f"{margin} {heading or first}", *rest)
        else:
            lines += (f"{margin}- {first}".rstrip(), *(f"{margin}  {line}" for line in rest))
    return lines
