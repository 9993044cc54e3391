"""Recognises a decision record by its conventions, and reads its title, status, date and number.

Nygard's format, MADR, PEP and RFC headers, tables and outlines all come down to labels: a heading,
a bold word, a table cell or a key that names a part of the record, such as its status.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from laplasd_indexer import paths
from laplasd_indexer.names import comparable, listed, members
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax import dates, record_names
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF, Field
from laplasd_indexer.syntax.vocabulary import SETTLED, field_identity, knowing_type
from laplasd_indexer.syntax.wording_table import STATUSES
from laplasd_indexer.syntax.wordings import Wordings

HEADER_LINES = 40  # how far below the front matter a bullet or a table row may state the status
OPENING = 600  # the characters in which a record without headings shows its first label
MAX_STATUS = 2000
MAX_STATUS_LABELS = 10

# A few words that open a line, cell or sentence, and end at a colon, a border or the line's end.
_LABEL = re.compile(
    r"(?:[\n|·]|\. (?=[*A-Z]\S{0,12}:)| (?=\*\*))"
    r"(?:[^\w\n\[|]|[\d_]|\[!\w++\]){0,16}+(?P<label>[^\W\d_][\w -]{0,40}+)"
    r"[*\t \xa0]*+(?:[:：]++|(?=[\n|])|(?<=\*\* ))"
)
_NUMBERED_FILE = re.compile(r"\d{3,5}[-_]\D")
_TASK_STATUSES = SETTLED | {"active", "in progress", "pending", "completed"}
_COMMENT = re.compile(r"<!--.*")
_UNCHECKED = re.compile(r"\W*?\[ \]")
_DATE = re.compile(r"(?<!\d)(\d{4})-?(0[1-9]|1[0-2])-?([0-3]\d)(?!\d)")
_TABLE_RULE = re.compile(r"[ \t]*\|[-:| \t]+")
_TEMPLATE_WORDS = ("template", "vorlage", "modèle", "plantilla", "模板")
_TEMPLATE = re.compile(rf"(?<![a-z])(?:{'|'.join(_TEMPLATE_WORDS)})s?(?![a-z])")
_PLACEHOLDER_WORD = re.compile(r"\b([a-z])\1+\b")  # the `yyyy` or `nnnn` in a template's name
# A progression from one of these to a lower one is a log that has its newest line first.
_STAGE = {"proposed": 0, "accepted": 1, "rejected": 1, "deprecated": 2, "superseded": 2}


class Record(NamedTuple):
    """What the reader of cues needs to know about a record."""

    text: str  # the masked text, with the front matter left in
    header_end: int
    status_spans: list[tuple[int, int]]
    is_superseded: bool
    series: frozenset[str]  # those in which its numbers may be

    def is_in_status(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.status_spans)


class _Label(NamedTuple):
    kind: str
    start: int
    value_start: int
    value: str  # the rest of the line, or of the table cell


class _Status(NamedTuple):
    written: str
    line: int
    span: tuple[int, int]


def read_record(draft: Draft, words: Wordings) -> Record | None:
    """Adds a record's status, date and names to the draft. Returns None for any other note."""
    stem = paths.stem(draft.path)
    is_typed = any(_says_decision(field, draft.settings) for field in draft.fields)
    if not is_typed and not _may_be_record(draft, stem, words):
        return None

    own_fields = {field_identity(f.key): f.value for f in draft.fields if f.subject == SELF}
    text = draft.text[: draft.body_start] + draft.masked[draft.body_start :]
    labels = _labels(text, words)
    parts = {label.kind for label in labels} | {words.section(h.text) for h in draft.headings}
    if not is_typed and parts <= {None} and not record_names.numbering(stem, words.series):
        return None
    last_line = min(draft.line_at(draft.body_start) + HEADER_LINES, draft.line_count + 1)
    header_end = draft.line_starts[last_line]
    header = {e.kind: e.value.strip("*_\"'` ") for e in reversed(labels) if e.start < header_end}
    title = draft.title
    if not title or words.label(title.strip("*_: ")):
        title = " ".join(members(own_fields.get("title"))).strip() or header.get("title", "")
    numbered = _numbering(stem, title, words)
    statuses = list(islice(_statuses(draft, text, labels, header_end, words), 2))
    status = statuses[0].written if statuses else ""
    if _lists_choices(status, words):
        return None
    is_in_series = numbered is not None and numbered[0] in words.series
    if not (is_typed or is_in_series or _has_shape(draft.path, parts, status, words)):
        return None

    draft.title = title
    draft.record_refs = record_names.refs_of_file(draft.path, words.series)
    if numbered:  # the title may know a series that the file's name lacks
        by_name = (ref for ref in draft.record_refs if not record_names.split_ref(ref)[1].isdigit())
        draft.record_refs = [*by_name, record_names.number_ref(*numbered)]
    if draft.time is None:
        draft.time = _time(header.get("date", ""), status, stem)
    if status and "status" not in own_fields:
        draft.add_field(SELF, "status", status, statuses[0].line, [])
    return Record(
        text,
        header_end,
        [each.span for each in statuses],
        is_superseded=words.status(status) == "superseded",
        series=words.series | {numbered[0] if numbered else ""},
    )


def _says_decision(field: Field, settings: Settings) -> bool:
    if field.key != "type" or field.subject != SELF:
        return False
    return any(
        knowing_type(name, settings) == "decision" for name in comparable(listed(field.value))
    )


def _may_be_record(draft: Draft, stem: str, words: Wordings) -> bool:
    """A quick test, which spares most notes the search for labels."""
    if draft.is_daily:
        return False
    if _NUMBERED_FILE.match(stem) or record_names.SERIES_NUMBER.search(stem):
        return True
    names = [field.key for field in draft.fields] + [heading.text for heading in draft.headings]
    if words.may_name_section.passes(" ".join(names)):
        return True
    opening = draft.masked[draft.body_start - 1 : draft.body_start + OPENING]
    return words.may_say_status(opening) and bool(_labels(opening, words))


def is_named_template(path: str, words: Wordings) -> bool:
    """Whether a file or its folder is called `adr-template` or the like, and nothing more."""
    if not any(map((path := path.lower()).__contains__, _TEMPLATE_WORDS)):
        return False
    names = (re.sub(r"[\W\d_]+", " ", name) for name in (*path.split("/")[-2:-1], paths.stem(path)))
    return any(
        words.is_only(_PLACEHOLDER_WORD.sub("", _TEMPLATE.sub("", name)), "series", "decision")
        for name in names
        if _TEMPLATE.search(name)
    )


def _has_shape(path: str, parts: set[str | None], status: str, words: Wordings) -> bool:
    """One sign is not enough: a task has a status too, and many notes have a background."""
    explains = not parts.isdisjoint(("context", "rationale"))
    has_number = _NUMBERED_FILE.match(paths.stem(path)) is not None
    if not status:
        return explains and (has_number or "decision" in parts)
    folder = path.rpartition("/")[0].rpartition("/")[2].lower()
    return (
        explains
        or not parts.isdisjoint(("decision", "solution"))
        or folder.removesuffix("s") in words.series
        or words.section(folder) == "decision"
        or (has_number and status.lower() not in _TASK_STATUSES)
        or words.has("replaced_by", status)
    )


def _numbering(stem: str, title: str, words: Wordings) -> tuple[str, str] | None:
    """The series and number in a file's name, else in its title."""
    in_name, in_title = (record_names.numbering(name, words.series) for name in (stem, title))
    if in_name and in_title and in_name[1] == in_title[1]:
        return in_name[0] or in_title[0], in_name[1]
    found = in_name or in_title
    return found[:2] if found else None


def _labels(text: str, words: Wordings) -> list[_Label]:
    labels = []
    for found in _LABEL.finditer(text):
        if kind := words.label(found["label"]):
            start = found.end() + text.startswith("|", found.end())
            value = text[start : start + MAX_STATUS].partition("\n")[0].partition("|")[0]
            labels.append(_Label(kind, found.start() + 1, start, value))
    return labels


def _statuses(
    draft: Draft, text: str, labels: list[_Label], header_end: int, words: Wordings
) -> Iterator[_Status]:
    """Each status that is stated for the whole note: often in front matter, then in a section."""
    of_others = {field.line for field in draft.fields if field.subject != SELF}
    ends = [label for label in labels if label.kind != "solution"]  # "Proposal" is a status too
    pairs = zip(ends, [*ends[1:], None], strict=False)
    for label, following in islice((p for p in pairs if p[0].kind == "status"), MAX_STATUS_LABELS):
        if (line := draft.line_at(label.start)) in of_others:
            continue
        start, end = draft.span(line)
        stands_out = draft.text[start:end].lstrip("- ").startswith(("#", "**"))
        if label.start >= header_end and not stands_out:
            continue
        if label.value.strip(" \t*_") or text[start] == "|":
            cell = _written(draft, label.value_start, end)
            column = text.count("|", start, label.start)
            if not _lists_choices(cell, words):
                cell = re.split(r"\|(?![^\[]*\]\])", cell)[0]
            if words.status(cell) or _lists_choices(cell, words):
                yield _Status(cell.strip(" *_"), line, (label.value_start, end))
            elif in_column := _status_below(draft, line, column, words):
                yield in_column
        elif label.start >= draft.body_start:
            limits = (draft.line_starts[h.line] for h in draft.headings if h.line > line)
            stop = min(next(limits, len(text) - 1), end + MAX_STATUS)
            stop = min(stop, following.start) if following else stop
            if in_section := _status_in_section(draft, line + 1, stop, words):
                yield in_section


def _written(draft: Draft, start: int, end: int) -> str:
    """The text between two offsets, without comments. Code stays, as it may be the status."""
    if not draft.masked[start:end].strip() and start >= draft.body_start:
        return ""
    return _COMMENT.sub("", draft.text[start : min(end, start + MAX_STATUS)]).strip()


def _status_below(draft: Draft, line: int, column: int, words: Wordings) -> _Status | None:
    """The status in a table of one row. A table of many rows is an index of other records."""
    rows = [draft.text[slice(*draft.span(n))] for n in range(line + 1, draft.line_count + 1)[:3]]
    rule, row, after = (*rows, "", "", "")[:3]
    if not _TABLE_RULE.fullmatch(rule) or after.startswith("|"):
        return None
    cell = "".join(row.split("|")[column : column + 1]).strip()
    return _Status(cell, line + 2, draft.span(line + 2)) if words.status(cell) else None


def _status_in_section(draft: Draft, first: int, stop: int, words: Wordings) -> _Status | None:
    """The first line gives the status. A later one moves it on if it says nothing else."""
    found: _Status | None = None
    is_first, stage = True, 0
    for line in range(first, draft.line_at(stop - 1) + 1):
        written = _written(draft, *draft.span(line))
        if not re.search(r"[^\W\d_]", written) or _UNCHECKED.match(written):
            continue
        status = words.status(written) if is_first or words.is_bare_status(written) else None
        if status and _STAGE[status] >= stage:
            stage = _STAGE[status]
            found = _Status(written.lstrip("-+> \t"), line, (draft.line_starts[first], stop))
        is_first = False
    return found


def _lists_choices(written: str, words: Wordings) -> bool:
    """Whether this is a template's "proposed | accepted | rejected"."""
    choices = {words.status(choice[:30]) for choice in re.split(r"[|/,]| or ", written)}
    return len(choices.intersection(STATUSES)) > 2


def _time(labelled: str, status: str, stem: str) -> float | None:
    """The date under its own label, else beside the status, else in the file's name."""
    elsewhere = _DATE.search(status) or _DATE.match(stem)
    for written in (labelled, "-".join(elsewhere.groups()) if elsewhere else ""):
        with suppress(dates.AmbiguousDate):
            if (time := dates.leading_instant(written)) is not None:
                return time
    return None
