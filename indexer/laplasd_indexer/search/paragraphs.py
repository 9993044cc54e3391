"""Splits a note into the paragraphs that can be shown as passages.

A paragraph here is a block of prose, a list item, a table row, a heading, a block of code or a
property. A long one is cut at the ends of lines or sentences.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

MAX_LENGTH = 500  # characters

Kind = Literal["prose", "item", "row", "code", "property", "heading"]

_FENCE = re.compile(r"[\s>]*+(?:[-*+] )?(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r"(?:\s*+- )? {0,3}+(#{1,6})[ \t]++(.*)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,}|~{3,}|'{3,})\s*$")
_ITEM = re.compile(r"([\s>]*+)(?:[-*+]|\d{1,9}[.)])(?:[ \t]|$)")
_ROW = re.compile(r"[\s>]*+\|")
_PROPERTY = re.compile(r"[^\s#-][^:]{0,80}+:")
# A speaker, a time or a field begins a new paragraph even with no blank line above it.
_LABEL = re.compile(
    r"[*_\[]{0,2}(?:\d\d?:\d\d\b|[^\W\d][\w.'-]*+(?: [\w.'-]++){0,2}[*_\]]{0,2}::?[*_]{0,2} )"
)
_SENTENCE_ENDS = (".", "!", "。")  # any other paragraph introduces the list that follows it
_LETTER = re.compile(r"[^\W_]")
_BREAKS = [
    re.compile(pattern) for pattern in (r"[.!?][\"”’)*]*+\s++|[。！？]", r"\n\s*+", r"[;,:] ", r" ")
]


class Paragraph(NamedTuple):
    line: int
    end_line: int
    start: int  # offsets in the text
    end: int
    kind: Kind
    parent: int | None  # the index of what introduces it: an outer item, a lead-in, a table's head
    headings: tuple[str, ...]  # those that it stands under, outermost first


class _Block(NamedTuple):
    start: int
    end: int
    kind: Kind
    depth: int = 0  # an item's indentation, or a heading's level


def paragraphs(text: str, body_start: int = 0, first_line: int = 1) -> list[Paragraph]:
    """Returns the paragraphs in order. The text before `body_start` is front matter."""
    found: list[Paragraph] = []
    headings: list[tuple[int, str]] = []
    outer: list[tuple[int, int]] = []  # the depth and index of each open lead-in or item
    line, counted = first_line, 0
    for block in (*_properties(text, body_start), *_blocks(text, body_start)):
        if block.kind == "heading":
            headings = [each for each in headings if each[0] < block.depth]
        is_nested = block.kind in ("item", "row", "code")
        outer = [each for each in outer if is_nested and each[0] < block.depth]
        parent = outer[-1][1] if outer else None
        titles = tuple(title for _, title in headings)
        for start, end in _cut(text, block.start, block.end):
            line, counted = line + text.count("\n", counted, start), start
            end_line = line + text.count("\n", start, end)
            found.append(Paragraph(line, end_line, start, end, block.kind, parent, titles))
        written = text[block.start : block.end]
        if block.kind == "heading":
            headings.append((block.depth, written.strip().removeprefix("- ").strip("# \t")))
        elif block.kind == "item":
            outer.append((block.depth, len(found) - 1))
        elif (block.kind == "row" and (len(found) < 2 or found[-2].kind != "row")) or (
            block.kind == "prose" and not written.rstrip("*_ ").endswith(_SENTENCE_ENDS)
        ):
            outer.append((-1, len(found) - 1))
    return found


def _lines(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    for line in text[start:end].split("\n"):
        yield start, line
        start += len(line) + 1


def _properties(text: str, body_start: int) -> list[_Block]:
    blocks: list[_Block] = []
    for start, line in _lines(text, 0, body_start):
        if _PROPERTY.match(line):
            blocks.append(_Block(start, start + len(line), "property"))
        elif blocks and _LETTER.search(line):
            blocks[-1] = blocks[-1]._replace(end=start + len(line))
    return blocks


def _blocks(text: str, body_start: int) -> list[_Block]:
    blocks: list[_Block] = []
    fence = ""
    is_open = False  # whether the next line may continue the last block
    for start, line in _lines(text, body_start, len(text)):
        end = start + len(line.rstrip())
        if fence:
            blocks[-1] = blocks[-1]._replace(end=end)
            fence = "" if line.strip(" \t>").startswith(fence) else fence
        elif is_open and blocks[-1].kind == "prose" and _UNDERLINE.match(line):
            blocks[-1] = blocks[-1]._replace(kind="heading", depth="=-".find(line[0]) % 3 + 1)
            is_open = False
        elif opener := _FENCE.match(line):
            blocks.append(_Block(start, end, "code", opener.start(1)))
            fence, is_open = opener[1], False
        elif not _LETTER.search(line):
            is_open = False
        elif heading := _HEADING.match(line):
            blocks.append(_Block(start, end, "heading", len(heading[1])))
            is_open = False
        elif _ROW.match(line):
            blocks.append(_Block(start, end, "row"))
            is_open = False
        elif item := _ITEM.match(line):
            blocks.append(_Block(start, end, "item", len(item[1].expandtabs(4))))
            is_open = True
        elif is_open and not (_LABEL.match(line) and not line[0].islower()):
            blocks[-1] = blocks[-1]._replace(end=end)
        else:
            blocks.append(_Block(start, end, "prose"))
            is_open = True
    return blocks


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cuts a span into pieces of about equal length, each at the strongest break nearby."""
    while (left := end - start) > MAX_LENGTH:
        even = start + left // (left // MAX_LENGTH + 1)
        window = start + MAX_LENGTH // 4, start + MAX_LENGTH
        each_kind = ([each.end() for each in kind.finditer(text, *window)] for kind in _BREAKS)
        breaks = next(filter(None, each_kind), [even])
        cut = breaks[min((abs(at - even), number) for number, at in enumerate(breaks))[1]]
        yield start, start + len(text[start:cut].rstrip())
        start = cut
    if start < end:
        yield start, end
