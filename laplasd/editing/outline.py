"""Logseq's outlines, in Markdown and in Org: finding their blocks, and writing text as blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from laplasd.editing.note_text import NoteText, Splice, indent_of

_BLOCK = re.compile(r"(?P<indent>[ \t]*+)-(?:[ \t\xa0]++|$)|(?=#{1,6} )")
_ORG_BLOCK = re.compile(r"(?P<indent>\*++)(?: ++|$)")
_LIST_ITEM = re.compile(r"(?P<indent>[ \t]*+)[-*+](?: ++|$)")
_NUMBERED = re.compile(r"(?P<indent>[ \t]*+)(?=\d++[.)] )")
_HEADING = re.compile(r"#{1,6} ")
_PAGE_HEADER = re.compile(r"[^\s:]++:: |#\+\w+:|\s*+$")
_CHECKBOX = re.compile(r"\[([ xX])\] ")
_FENCE = re.compile(r"\s*+(?:- )?(?:```|~~~)(?!.*```)")


class OutlineBlock(NamedTuple):
    line: int  # counted from 0
    indent: str  # the white space before its bullet, or in Org its stars
    text: str  # its first line, without the bullet


class _NewBlock(NamedTuple):
    depth: int
    lines: list[str]


def blocks(note: NoteText, start: int = 0) -> Iterator[OutlineBlock]:
    pattern = _ORG_BLOCK if note.format == "org" else _BLOCK
    for number in range(start, len(note.lines)):
        if found := pattern.match(note.masked[number]):
            yield OutlineBlock(
                number, found["indent"] or "", note.lines[number][found.end() :].strip()
            )


def own_lines(note: NoteText, line: int) -> range:
    """Returns the lines of the block that starts at `line`, without its children."""
    return range(line, next((block.line for block in blocks(note, line + 1)), len(note.lines)))


def append(
    note: NoteText, lines: list[str], indent_unit: str, parent: OutlineBlock | None
) -> Splice:
    """Adds text as blocks at the end of the page, or as the last children of `parent`."""
    is_org = note.format == "org"
    unit = "*" if is_org else indent_unit
    indent, end = "*" * is_org, len(note.lines)
    if parent:
        later = list(blocks(note, parent.line + 1))
        level = len(parent.indent)
        if later and len(later[0].indent) > level:
            indent, outside = later[0].indent, (b for b in later if len(b.indent) <= level)
        elif later and _HEADING.match(parent.text) and not _ends_section(later[0], level):
            # The heading has no children, so its section is the blocks that follow it.
            indent, outside = parent.indent, (b for b in later if _ends_section(b, level))
        else:
            indent, outside = parent.indent + unit, (block for block in later)
        end = next((block.line for block in outside), end)
    end = note.after_last_text(0, end)
    new = [line for block in _as_blocks(lines) for line in _spelled(block, indent, unit, is_org)]
    # The app keeps one empty block for the cursor, which the new text fills.
    is_placeholder = end > 0 and note.lines[end - 1].rstrip() == indent + "-" * (not is_org)
    return Splice(end - is_placeholder, end, new)


def page(draft: NoteText, indent_unit: str) -> list[str]:
    """Returns the lines of a new page: the draft's properties, then its text as blocks."""
    is_org, lines = draft.format == "org", draft.lines
    if is_org and any(blocks(draft)):
        return lines
    text = (n for n in range(draft.body_start, len(lines)) if not _PAGE_HEADER.match(lines[n]))
    start = next(text, len(lines))
    indent, unit = ("*", "*") if is_org else ("", indent_unit)
    new = (_spelled(block, indent, unit, is_org) for block in _as_blocks(lines[start:]))
    ending = [""] if start < len(lines) and not lines[-1] else []
    return [*lines[:start], *(line for block in new for line in block), *ending]


def _ends_section(block: OutlineBlock, level: int) -> bool:
    depth = len(block.indent)
    return depth < level or (depth == level and bool(_HEADING.match(block.text)))


def _as_blocks(lines: list[str]) -> list[_NewBlock]:
    """Makes a block of each list item, heading and paragraph of ordinary Markdown."""
    found: list[_NewBlock] = []
    open_indents: list[int] = []
    top = 0  # the depth of unindented text, which is 1 below a heading
    margin, in_code, continues = "", False, False
    for line in lines:
        item = _LIST_ITEM.match(line) or _NUMBERED.match(line)
        is_heading = bool(_HEADING.match(line))
        if in_code:
            found[-1].lines.append(line.removeprefix(margin))
        elif item:
            width = len(item["indent"].expandtabs(4))
            open_indents = [*(each for each in open_indents if each < width), width]
            margin = item["indent"] + "  "
            text = _CHECKBOX.sub(_task_marker, line[item.end() :], count=1)
            found.append(_NewBlock(top + len(open_indents) - 1, [text]))
        elif line.strip() and found and not is_heading and (continues or indent_of(line)):
            found[-1].lines.append(line.removeprefix(margin))
        elif line.strip():
            found.append(_NewBlock(0 if is_heading else top, [line]))
            open_indents, margin, top = [], "", max(top, is_heading)
        in_code ^= bool(_FENCE.match(line))
        continues = bool(line.strip()) and not is_heading
    return found


def _task_marker(checkbox: re.Match[str]) -> str:
    if checkbox.start():
        return checkbox[0]
    return "TODO " if checkbox[1] == " " else "DONE "


def _spelled(block: _NewBlock, indent: str, unit: str, is_org: bool) -> list[str]:
    first, *rest = block.lines
    indent += unit * block.depth
    if is_org:
        return [f"{indent} {first.lstrip('# ') if _HEADING.match(first) else first}", *rest]
    return [f"{indent}- {first}".rstrip(), *(f"{indent}  {line}" for line in rest)]
