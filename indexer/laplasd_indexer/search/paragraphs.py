"""Splits a note into the paragraphs that can be shown as passages.

A paragraph here is a block of prose, a list item, a table row, a heading, a block of code or a
property. A long one is cut at the ends of lines or sentences.
"""

import math
import re
from bisect import bisect
from collections.abc import Iterator
from typing import Literal, NamedTuple

from laplasd_indexer.search.recent_documents import RecentDocuments
from laplasd_indexer.search.record_log import StoredDocument
from laplasd_indexer.tree import VERBATIM, Block, Tree, sentence_breaks

MAX_LENGTH = 500  # characters

Kind = Literal["prose", "item", "row", "code", "property", "heading"]

# A speaker, a time or a field begins a new paragraph even with no blank line above it.
_LABEL = re.compile(
    r"[*_\[]{0,2}(?:\d\d?:\d\d\b|[^\W\d][\w.'-]*+(?: [\w.'-]++){0,2}[*_\]]{0,2}::?[*_]{0,2} )"
)
_CELLS = re.compile(r"\s*+[^\t]++\t+\S|[^,;]*+(?:[,;](?! )[^,;]*+){2,}+$")  # as in TSV and CSV
_FULL_STOPS = (".", "!", "。")  # any other paragraph introduces the list that follows it
_LETTER = re.compile(r"[^\W_]")
_WEAKER_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*+", r"[;,:] ", r" ")]


class Paragraph(NamedTuple):
    line: int
    end_line: int
    start: int  # offsets in the text
    end: int
    kind: Kind
    parent: int | None  # the index of what introduces it: an outer item, a lead-in, a table's head
    headings: tuple[str, ...]  # those that it stands under, outermost first


def paragraphs(tree: Tree, first_line: int = 1, *, only_prose: bool = False) -> list[Paragraph]:
    """Returns the paragraphs in order, with offsets in `tree.plain`.

    With `only_prose`, code, maths, comments and thinks are left out.
    """
    found: list[Paragraph] = []
    text, starts = tree.plain, tree.plain_starts
    headings: list[tuple[Block, int]] = []  # each with the line at which an outline leaves it
    titles: tuple[str, ...] = ()
    openings: dict[Block | None, int] = {}  # the paragraph that opens each item and table
    lead_in: int | None = None
    leaves = [leaf for leaf in tree.leaves if not (only_prose and leaf.kind in VERBATIM)]
    is_org = tree.dialect == "org"
    for kind, leaf, first, last in _runs(leaves, tree.lines, is_org):
        if leaf.kind == "heading" or (headings and headings[-1][1] <= first):
            level = leaf.level if leaf.kind == "heading" else math.inf
            headings = [(each, end) for each, end in headings if each.level < level and first < end]
            titles = tuple(each.name for each, _ in headings)
        holder = leaf.parent
        while holder and holder not in openings:
            holder = holder.parent
        if not holder and kind not in ("item", "row", "code"):
            lead_in = None
        parent = openings[holder] if holder else lead_in
        written = tree.lines[last].rstrip()
        span = starts[first], starts[last] + len(written)
        for start, end in _cut(text, *span) if span[1] - span[0] > MAX_LENGTH else (span,):
            is_whole = (start, end) == span
            line = first_line + (first if is_whole else tree.line_at(start))
            end_line = first_line + (last if is_whole else tree.line_at(end))
            found.append(Paragraph(line, end_line, start, end, kind, parent, titles))
        if leaf.kind == "heading":
            headings.append((leaf, tree.outline_end(leaf)))
            titles += (leaf.name,)
        if (
            (block := leaf.parent)
            and block.first == first
            and (kind == "item" or block.kind in ("item", "table"))
        ):
            openings[block] = len(found) - 1
        elif not holder:
            is_header = kind == "row" and (lead_in is None or found[lead_in].kind != "row")
            if is_header or (kind == "prose" and not written.rstrip("*_ ").endswith(_FULL_STOPS)):
                lead_in = len(found) - 1
    return found


@RecentDocuments
def paragraphs_of(document: StoredDocument) -> list[Paragraph]:
    """Returns a document's paragraphs. Where it only names an entity, it has none."""
    text = "" if document.subject and document.body_start else document.text
    return paragraphs(Tree(text, document.dialect), document.line)


def _runs(
    leaves: list[Block], lines: list[str], is_org: bool
) -> list[tuple[Kind, Block, int, int]]:
    """Returns each paragraph's kind, its first leaf, and its first and last line.

    In Org, a headline is what a bullet is in Logseq's Markdown.
    """
    runs: list[tuple[Kind, Block, int, int]] = []
    for leaf in leaves:
        holder = leaf.parent or leaf
        if holder.kind == "front_matter":
            if leaf.kind == "property":
                runs.append(("property", leaf, leaf.first, leaf.stop - 1))
        elif leaf.kind == "fence":
            runs.append(("code", leaf, leaf.first, leaf.stop - 1))
        elif leaf.kind in ("comment", "math") and len(leaf.lines) > 1:  # with both of its ends
            runs.append(("prose", leaf, leaf.first, leaf.stop - 1))
        elif leaf.kind == "heading" or leaf.kind == "row":  # without the rule below it
            if _LETTER.search(lines[leaf.first]):
                kind: Kind = "item" if is_org and leaf.kind == "heading" else leaf.kind
                runs.append((kind, leaf, leaf.first, leaf.first))
        elif leaf.kind != "blank":
            for n in leaf.lines:
                if not _LETTER.search(line := lines[n]):
                    continue
                if holder.first == n and holder.kind == "item":
                    runs.append(("item", leaf, n, n))
                elif _CELLS.match(line):
                    runs.append(("row", leaf, n, n))
                elif (
                    runs
                    and runs[-1][3] == n - 1
                    and runs[-1][0] in ("prose", "item")
                    and (line[0].islower() or not _LABEL.match(line))
                ):
                    runs[-1] = (*runs[-1][:3], n)
                else:
                    runs.append(("prose", leaf, n, n))
    return runs


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cuts a span into pieces of about equal length, each at the strongest break nearby."""
    stops = [start + at for _, at in sentence_breaks(text[start:end])]
    while (left := end - start) > MAX_LENGTH:
        even = start + left // (left // MAX_LENGTH + 1)
        low, high = start + MAX_LENGTH // 4, start + MAX_LENGTH
        weaker = ([m.end() for m in kind.finditer(text, low, high)] for kind in _WEAKER_BREAKS)
        breaks = stops[bisect(stops, low) : bisect(stops, high)] or next(
            filter(None, weaker), [even]
        )
        cut = breaks[min((abs(at - even), number) for number, at in enumerate(breaks))[1]]
        yield start, start + len(text[start:cut].rstrip())
        start = cut
    if start < end:
        yield start, end
