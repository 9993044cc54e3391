"""Collects the facts of one file while it is being parsed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import Any

from msgspec import msgpack

from laplasd_indexer import paths
from laplasd_indexer.names import members, unescape
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax import dates, tasks, titles
from laplasd_indexer.syntax.comparisons import ambiguity
from laplasd_indexer.syntax.facts import (
    SELF,
    Block,
    Edge,
    Facts,
    Field,
    Heading,
    Link,
    Operation,
    Outline,
    Problem,
    Retraction,
    Think,
    is_name,
)
from laplasd_indexer.syntax.links import Found, LinkFinder
from laplasd_indexer.syntax.masking import dialect_of
from laplasd_indexer.syntax.structure import find_headings
from laplasd_indexer.syntax.vocabulary import ALIAS_KEYS, DATE_KEYS, field_identity, role_of

MAX_PROBLEMS = 200

_EMPTY: tuple[Any, ...] = (None, "", [], {})
_YEAR = re.compile(r"\d\d\d\d")
_LINE = attrgetter("line")
_START = attrgetter("start")
_LINK_IN_COMMENT = re.compile(r"%%(?=[^\n%]*+%%)[^\n%#\[]*+[#\[]")
_MAY_BE_AMBIGUOUS = re.compile(r"-?\d{1,3},\d{3}|\d\d?[/_-]\d\d?[/_-]\d{4}")
_DIGIT = re.compile(r"\d")
_OPERATION_ID = re.compile(r"\bop_[\w-]+")


class Draft:
    """A file's text, and the facts that the readers of its format have found in it so far.

    `text` has a newline added at each end, so that line 1 follows the first one. `masked` is the
    same text with its front matter, code and comments blanked out.
    """

    def __init__(self, path: str, text: str, settings: Settings) -> None:
        self.path = path
        self.settings = settings
        self.text = f"\n{text}\n"
        self.masked = self.text
        self.body_start = 1
        self.fields_follow_links = False
        self.is_entity = not paths.holds_statements(path)
        self.dialect = dialect_of(path, settings.flavor)
        self.is_literal = paths.extension(path) == "lmd"
        self.is_template = paths.is_template(path, settings)
        self.label = titles.file_title(path, settings)
        day = titles.journal_day(path, settings) if _DIGIT.search(path) else None
        self.is_daily = day is not None
        self.time = dates.midnight(day) if day else None
        self.title = ""
        self.finder = LinkFinder(path, settings)

        self.found: list[Found] = []  # in the body, by offset
        self.links: list[Link] = []
        self.tags: list[str] = []
        self.property_texts: list[str] = []
        self.headings: list[Heading] = []
        self.block_lines: dict[str, int] = {}
        self.fields: list[Field] = []
        self.empty_fields: list[Field] = []
        self.edges: list[Edge] = []
        self.suggested: list[Edge] = []
        self.record_refs: list[str] = []
        self.block_subjects: dict[int, str] = {}  # by line, the Logseq block that it is about
        self.template_lines: set[int] = set()  # those of Logseq's template blocks
        self.retractions: list[Retraction] = []
        self.thinks: list[Think] = []
        self.blocks: list[Block] = []
        self.problems: list[Problem] = []
        self.subjects: list[tuple[int, str]] = []  # each line at which the subject changes
        self._undoes: list[tuple[int, str]] = []
        self._dated_lines: list[int] = []
        self._dated_times: list[float] = []

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line, by line number, and of the text's end."""
        return [0, *accumulate(len(line) + 1 for line in self.text[:-1].split("\n"))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def span(self, line: int) -> tuple[int, int]:
        """Returns the offsets at which a line starts and ends, without its newline."""
        return self.line_starts[line], self.line_starts[line + 1] - 1

    @property
    def line_count(self) -> int:
        return len(self.line_starts) - 2

    def links_in(self, start: int, end: int) -> list[Found]:
        """Returns the links that start between two offsets."""
        first = bisect_left(self.found, start, key=_START)
        return self.found[first : bisect_left(self.found, end, first, key=_START)]

    def decoded(self, text: str) -> str:
        """Decodes character references such as `&#10;`, which only files under `laplas/` use."""
        return unescape(text) if self.path.startswith("laplas/") else text

    def find_links(self) -> None:
        """Adds the links in the body. The text must have been masked first."""
        self.found = self.finder.find(self.text, self.masked)
        line, position, count = 0, 0, self.text.count
        for link in self.found:
            line += count("\n", position, link.start)
            position = link.start
            self.add_link(link, line)

    def add_link(self, link: Found, line: int) -> None:
        if not self._is_placeholder(link.ref):
            self.links.append(Link(link.ref, link.written, link.anchor, line, link.kind))
            if link.kind == "tag":
                self.tags.append(link.written)

    def _is_placeholder(self, ref: str) -> bool:
        """Tells whether a link's name is a template's variable, such as `[[{{title}}]]`."""
        return ("{{" in ref or "<%" in ref) and not self.path.startswith("laplas/")

    def find_headings(self) -> None:
        for heading, _ in find_headings(self.text, self.masked, self.dialect):
            self.headings.append(heading)
            text, line = heading.text, heading.line
            if _YEAR.search(text) and (time := self.instant(text, line)) is not None:
                self._dated_lines.append(line)
                self._dated_times.append(time)

    def instant(self, text: str, line: int) -> float | None:
        """Returns the time that a text begins with, or reports a date that reads two ways."""
        try:
            return dates.leading_instant(text)
        except dates.AmbiguousDate:
            self._report_ambiguity(text, line)
            return None

    def _report_ambiguity(self, text: str, line: int) -> None:
        found = ambiguity(text)
        if found and Problem(line, *found) not in self.problems[-MAX_PROBLEMS:]:
            self.report(line, *found)

    def date_note(self, properties: Iterable[tuple[str, Any, int]]) -> None:
        """Takes the note's time from its `date` or `created`, given (key, value, line) rows."""
        by_key = {field_identity(key): (value, line) for key, value, line in properties}
        for value, line in filter(None, map(by_key.get, DATE_KEYS)):
            if (time := self.instant(" ".join(members(value)), line)) is not None:
                self.time = time
                return

    def time_at(self, line: int) -> float | None:
        """Returns a line's time: the date of the nearest dated heading, else of the note."""
        above = bisect_right(self._dated_lines, line)
        return self._dated_times[above - 1] if above else self.time

    def report(self, line: int, code: str, message: str) -> None:
        """Adds a problem for `lint` to show."""
        self.problems.append(Problem(line, code, message))

    def has_subject(self, subject: str, line: int) -> bool:
        """Tells whether a statement is about some entity. If it is not, that is reported."""
        if subject == SELF and not self.is_entity:
            message = "Nothing says what this is about. Put a [[Name]] before it."
            self.report(line, "no-subject", message)
            return False
        return True

    def add_field(
        self,
        subject: str,
        key: str,
        value: Any,
        line: int,
        targets: Iterable[tuple[str, int]],
        *,
        is_property: bool = False,
        accumulates: bool = False,
    ) -> None:
        """Adds a field, and an edge to each (ref, line) that its value links to."""
        if value in _EMPTY:
            if subject == SELF:
                self.empty_fields.append(Field(subject, key, value, line, None, is_property))
            return
        identity = field_identity(key)
        if identity == "undoes" and not self.is_entity:
            self._undoes.append((line, str(value)))
            return
        if not self.has_subject(subject, line):
            return
        for text in filter(_MAY_BE_AMBIGUOUS.match, members(value)):
            self._report_ambiguity(text, line)
        if identity == "retract":
            self._retract(subject, " ".join(members(value)), line, targets)
            return
        key = key if key[:1].islower() else key.lower()  # `imdbId` stays; `Status` is `status`
        time = self.time_at(line)
        self.fields.append(Field(subject, key, value, line, time, is_property, accumulates))
        if identity not in ALIAS_KEYS:
            for target, target_line in targets:
                self.add_edge(subject, key, target, target_line, field_key=identity)

    def add_edge(self, subject: str, key: str, target: str, line: int, field_key: str = "") -> None:
        role = role_of(key, self.settings)
        if role and target != SELF and not self._is_placeholder(target):
            time = self.time_at(line)
            self.edges.append(Edge(subject, role.name, target, role.inverse, line, time, field_key))

    def _retract(
        self, subject: str, value: str, line: int, targets: Iterable[tuple[str, int]]
    ) -> None:
        """Reads `>>retract: key`, which removes a field, or `>>retract: role [[Target]]`."""
        key = re.split(r"\[|\(\(", value, maxsplit=1)[0].strip(" :")
        refs, time = [ref for ref, _ in targets], self.time_at(line)
        if not refs:
            self.retractions.append(
                Retraction(subject, field_identity(key), None, False, line, time)
            )
        elif role := role_of(key, self.settings):
            self.retractions += (
                Retraction(subject, role.name, ref, role.inverse, line, time) for ref in refs
            )

    def operations(self) -> list[Operation]:
        """Returns the sections of a statement file that can be undone, or that undo another."""
        if self.is_entity:
            return []
        starts = {1: ""} | {heading.line: heading.text for heading in self.headings}
        lines = [*starts, self.line_count + 1]
        undoes: dict[int, list[str]] = {}
        for line, operation in self._undoes:
            undoes.setdefault(lines[bisect_right(lines, line) - 1], []).append(operation)
        operations = []
        for (line, heading), following in zip(starts.items(), lines[1:], strict=True):
            named = _OPERATION_ID.search(heading)
            if named or line in undoes:
                name = named[0] if named else ""
                operations.append(Operation(name, line, following - 1, undoes.get(line, [])))
        return operations

    def finish(self) -> Facts:
        """Returns the facts in the compact form in which they are cached."""
        self.links.sort(key=_LINE)
        return Facts(
            label=self.label,
            time=self.time,
            is_template=self.is_template,
            tags=tuple(dict.fromkeys(self.tags)),
            refs=mentioned(self.links, [*self.edges, *self.suggested], self.thinks),
            fields=tuple(self.fields),
            edges=tuple(self.edges),
            retractions=tuple(self.retractions),
            thinks=tuple(self.thinks),
            blocks=tuple(self.blocks),
            operations=tuple(self.operations()),
            problems=tuple(sorted(self.problems, key=_LINE)[:MAX_PROBLEMS]),
            packed_outline=msgpack.encode(Outline(self.links, self.headings, self.block_lines)),
            title=self.title,
            record_refs=tuple(self.record_refs),
            suggested=tuple(self.suggested),
            empty_fields=tuple(self.empty_fields),
            links_in_comments="%" in self.text and bool(_LINK_IN_COMMENT.search(self.text)),
            may_have_tasks=tasks.may_have_tasks(self.text),
        )


def mentioned(
    links: Iterable[Link], edges: Iterable[Edge], thinks: Iterable[Think]
) -> tuple[str, ...]:
    """Returns each name that these links, edges and dated remarks use, once."""
    refs = [link.ref for link in links]
    refs += (end for edge in edges for end in (edge.subject, edge.target, *edge.fallbacks))
    refs += (think.subject for think in thinks)
    return tuple(filter(is_name, dict.fromkeys(refs)))
