"""Reads the statements on one line: `>>fields`, Dataview's inline fields, and arrows.

A statement is about the *subject*: the link before it, or the one that an earlier line named.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from laplasd_indexer import paths
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF
from laplasd_indexer.syntax.links import Found
from laplasd_indexer.syntax.masking import BULLET
from laplasd_indexer.syntax.vocabulary import UNNAMED_ROLE, follows_dataview, is_causal

FIELD = re.compile(r"(?<!\S)>>([^\W\d_][^\s:>]*+)::?(?!//)")

# One literal first character each: the engine finds those much faster than alternatives.
_MARKS = {
    mark[0]: re.compile(mark) for mark in ("::", r">(?:>[^\W\d_]|(?<=->)\s*+\()", r"→\s*+\(", "@@")
}
_LINE_PREFIX = re.compile(rf"\s*+(?:{BULLET}\s++(?P<task>\[.\]\s++)?)*+")
_QUOTE_PREFIX = re.compile(r"(?:>\s*+)++")
_ARROW = re.compile(r"[*_]*+\s*+(?:→|--?>)\s*+(?:\(\s*+([^\W\d_][\w -]*+)\)\s*+)?[*_]*+")
_EMOJI = "\u200d\u20e3\u231a-\u23ff\u25a0-\u27bf\u2b00-\u2b55\ufe0f\U0001f000-\U0001faff"
_KEY = rf"[*_]{{0,2}}((?:[^\W\d_]|[{_EMOJI}])[\w /{_EMOJI}-]{{0,60}}?)[*_]{{0,2}} ?::"
# With no space after it, `a::b` is more often code or a flashcard than a field.
_LINE_FIELD = re.compile(rf"\s*+(?:{_KEY}(?=\s|$|\[\[)|([^\W\d_][\w-]*+)::(?=[\w.-]++\s*+$))")
_BRACKETED_FIELD = re.compile(
    rf"(?<!\[)\[{_KEY}(?=\s|\[\[|[\w.-]++\])((?:[^\[\]]++|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\])*+)\](?!\()"
    rf"|\({_KEY}(?=\s|\[\[)((?:[^()]++|\([^()]*+\))*+)\)"
)
_BLOCK_ID = re.compile(r"\s\^[A-Za-z0-9-]++\s*+$")
_CELL_BORDER = re.compile(r"\[\[[^\[\]]*+\]\]|\\\||(\|)")
_AND = re.compile(r"[*_]*+\s*+(?:,|and\s|,\s*+and\s)\s*+[*_]*+")
_STRAY_ARROW = re.compile(r"(?:→|->)\s*+\(([^\W\d_][\w -]*+)\)")
_SPACED_KEY = re.compile(r"(?<!\S)>>([^\W\d_]++ [^\W\d_]++):")


class _InlineField(NamedTuple):
    """A field on a line, with the offsets of the whole and of its value."""

    start: int
    end: int
    key: str
    value_start: int
    value_end: int
    is_of_note: bool = False  # Dataview gives it to the note, whatever link stands before it


def may_hold_statements(masked: str) -> bool:
    """Tests cheaply whether a text can hold a field or an arrow, to spare reading each line."""
    return any(first in masked and mark.search(masked) for first, mark in _MARKS.items())


def lone_link(draft: Draft, start: int, end: int) -> Found | None:
    """Returns the link between two offsets, if nothing else stands there."""
    links = draft.links_in(start, end)
    if not links or not _can_be_subject(draft, link := links[0]):
        return None
    around = draft.masked[start : link.start] + draft.masked[link.end : end]
    return link if not around.strip() else None


def read_line(draft: Draft, line: int, subject: str, *, dataview: bool) -> str:
    """Adds what a line states. It takes the current subject, and returns the next line's."""
    start, end = draft.span(line)
    prefix = _prefix(draft, start, end)
    quote = None
    if not any(key.match(draft.masked, prefix.end(), end) for key in (FIELD, _SPACED_KEY)):
        quote = _QUOTE_PREFIX.match(draft.masked, prefix.end(), end)
    if quote:
        prefix = _prefix(draft, quote.end(), end)
    start = prefix.end()
    if draft.is_entity and (block_id := _BLOCK_ID.search(draft.masked, start, end)):
        end = block_id.start()  # Obsidian appends one when the line is linked to
    if not quote and (link := lone_link(draft, start, end)):
        draft.subjects.append((line, link.ref))
        return link.ref

    written = [] if quote else list(_lmd_fields(draft, start, end))
    if dataview and not prefix["task"]:
        written[:0] = _dataview_fields(draft, start, written[0].start if written else end)
    links = _outside(draft.links_in(start, end), written)
    if not quote:
        arrows = _read_arrows(draft, line, start, links, subject)
        _report_near_misses(draft, line, start, end, arrows)
    subjects = [link for link in links if _can_be_subject(draft, link)]
    for field in written:
        if before := bisect_right(subjects, field.start, key=lambda link: link.end):
            subject = subjects[before - 1].ref
            draft.subjects.append((line, subject))
        targets = draft.links_in(field.value_start, field.value_end)
        value = draft.decoded(value_text(draft, field.value_start, field.value_end))
        as_dataview = (
            field.is_of_note
            and not draft.fields_follow_links
            and follows_dataview(field.key, draft.settings)
        )
        draft.add_field(
            SELF if as_dataview else subject,
            field.key,
            value,
            line,
            [(link.ref, line) for link in targets],
            accumulates=as_dataview,
        )
    return subject


def value_text(draft: Draft, start: int, end: int) -> str:
    """Returns the text between two offsets, without a comment at either end."""
    masked = draft.masked[start:end]
    first = start + len(masked) - len(masked.lstrip())
    return draft.text[first : start + len(masked.rstrip())].strip()


def _prefix(draft: Draft, start: int, end: int) -> re.Match[str]:
    prefix = _LINE_PREFIX.match(draft.masked, start, end)
    assert prefix  # it matches the empty string
    return prefix


def _can_be_subject(draft: Draft, link: Found) -> bool:
    return link.kind == "link" and not (draft.is_entity and paths.looks_like_attachment(link.ref))


def _lmd_fields(draft: Draft, start: int, end: int) -> Iterator[_InlineField]:
    keys = list(FIELD.finditer(draft.masked, start, end))
    if draft.is_literal:
        del keys[1:]
    for key, stop in zip(keys, [*(key.start() for key in keys[1:]), end], strict=False):
        if draft.masked.startswith("|", start) and draft.is_entity:  # a table row
            marks = _CELL_BORDER.finditer(draft.masked, key.end(), stop)
            stop = next((each.start() for each in marks if each[1]), stop)
        yield _InlineField(key.start(), stop, key[1], key.end(), stop)


def _dataview_fields(draft: Draft, start: int, end: int) -> list[_InlineField]:
    """Finds a `key:: value` that fills the line, or else each one in brackets."""
    if draft.masked.find("::", start, end) < 0:
        return []
    links = draft.links_in(start, end)
    for key_start in (start, *(link.end for link in links[:1] if link.start == start)):
        if key := _LINE_FIELD.match(draft.masked, key_start, end):
            name = _dataview_key(key[1] or key[2])
            is_of_note = key_start == start
            return [_InlineField(key_start, end, name, key.end(), end, is_of_note)]
    return [
        _InlineField(
            *field.span(),
            _dataview_key(field[1] or field[3]),
            *field.span(2 if field[1] else 4),
            is_of_note=True,
        )
        for field in _BRACKETED_FIELD.finditer(draft.masked, start, end)
    ]


def _dataview_key(written: str) -> str:
    return "-".join(written.split())


def _outside(links: list[Found], fields: list[_InlineField]) -> list[Found]:
    """Returns the links that stand in no field and in no other link."""
    kept: list[Found] = []
    for link in links:
        before = bisect_right(fields, link.start, key=lambda field: field.start)
        in_field = before and link.start < fields[before - 1].end
        if not in_field and not (kept and link.start < kept[-1].end):
            kept.append(link)
    return kept


def _read_arrows(draft: Draft, line: int, start: int, links: list[Found], subject: str) -> int:
    """Adds the edge of each arrow, and returns how many named a role.

    An arrow leaves the link before it or, at the start of a line, the current subject.
    """
    count = 0
    last: tuple[str, str] | None = None  # the source and role that `, [[C]]` carries on
    for link in links:
        arrow = _ARROW.fullmatch(draft.masked, start, link.start)
        if arrow and (arrow[1] or draft.is_literal) and draft.has_subject(subject, line):
            last = subject, (arrow[1] or UNNAMED_ROLE).strip()
            count += bool(arrow[1])
        elif not _AND.fullmatch(draft.masked, start, link.start):
            last = None
        if last:
            draft.add_edge(*last, link.ref, line)
            draft.subjects.append((line, last[0]))
        subject, start = link.ref, link.end
    return count


def _report_near_misses(draft: Draft, line: int, start: int, end: int, arrows_read: int) -> None:
    """Reports an arrow or a key that looks causal but makes no edge."""
    if not draft.is_entity and not draft.is_literal:
        return  # in a stream, that is a value's text
    arrows = _STRAY_ARROW.findall(draft.masked, start, end)
    if len(arrows) > arrows_read and any(is_causal(role, draft.settings) for role in arrows):
        message = "This arrow makes no edge. Write [[A]] ->(role) [[B]] on a line of its own."
        draft.report(line, "unread-edge", message)
    for key in _SPACED_KEY.findall(draft.masked, start, end):
        if is_causal(key, draft.settings):
            message = f"A key holds no space. Write >>{key.replace(' ', '-')}:"
            draft.report(line, "unread-edge", message)
