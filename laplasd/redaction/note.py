"""One note's bytes, with what is withheld cut out."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from laplasd.redaction import fields
from laplasd.redaction.repeats import WithheldValues
from laplasd.redaction.rules import MARK, Rules
from laplasd_indexer import Settings
from laplasd_indexer.graph.keys import bucket
from laplasd_indexer.syntax import paths
from laplasd_indexer.syntax.facts import SELF, Edge, Facts, Field, Retraction, Think, is_name
from laplasd_indexer.syntax.front_matter import read_front_matter
from laplasd_indexer.syntax.links import LinkFinder
from laplasd_indexer.syntax.names import (
    comparable,
    listed,
    members,
    normalize_name,
    unescape,
    unlink,
)
from laplasd_indexer.syntax.parse import decode, parse
from laplasd_indexer.syntax.vocabulary import field_identity

log = logging.getLogger(__name__)

IsSecret = Callable[[str], bool]
Statement = Field | Edge | Retraction | Think

_MARKING = re.compile(
    r"^[ \t]*+(?:- |#\+|:)?[\"']?visibility[\"']?[ \t]*+::?[\s\"'\[#-]*+secret\b", re.I | re.M
)
_LINE_END = re.compile(rb"\r\n?|\n")
_BULLET = re.compile(r"[ \t]*+(?:[-*+]|\d{1,9}[.)])(?:\s|$)")
_MAX_PASSES = 4


@dataclass(frozen=True)
class NoteRedactor:
    """Needs no graph, so it can read any version of a note."""

    settings: Settings
    rules: Rules = field(default_factory=Rules)
    left_out: frozenset[str] = frozenset()  # paths
    names: frozenset[str] = frozenset()  # of what is left out, by `bucket`
    values: WithheldValues = field(default_factory=WithheldValues)

    @property
    def is_idle(self) -> bool:
        return not (self.rules or self.left_out or self.names)

    def hides(self, path: str) -> bool:
        return self.rules.covers(path) or (paths.original_of_copy(path) or path) in self.left_out

    def redact(self, path: str, data: bytes, is_secret: IsSecret | None = None) -> bytes | None:
        """None if the note is left out. Lines keep their numbers and endings.

        `is_secret` tells whether a name denotes something left out. Without it, namesakes count.
        """
        if self.is_idle and not may_be_marked(data):
            return data
        if self.hides(path):
            return None
        try:
            before = f"\n{decode(data)}\n"
            after = self._cut(path, before, is_secret or (lambda ref: bucket(ref) in self.names))
        except Exception:  # what cannot be read cannot be cleared
            log.debug("cannot redact %s", path, exc_info=True)
            return None
        if after is None or after == before:
            return None if after is None else data
        endings = [*_LINE_END.findall(data), b""]
        lines = zip(after[1:-1].encode().split(b"\n"), endings, strict=True)
        mark = b"\xef\xbb\xbf" if data.startswith(b"\xef\xbb\xbf") else b""
        return mark + b"".join(line + ending for line, ending in lines)

    text = redact

    def values_in(self, path: str, data: bytes) -> set[str]:
        """Those of its withheld keys, as they are written."""
        if not (self.rules.masked or self.rules.secret):
            return set()
        text = f"\n{decode(data.decode(errors='replace').encode())}\n"
        lines = (
            line.strip().removeprefix("- ")
            for span in self._spans(path, text)
            for line in text[span.value_start : span.end - (text[span.start] in "[(")].split("\n")
        )
        return {unlink(line).strip("\"' ") for line in lines}

    def _spans(self, path: str, text: str) -> list[fields.Span]:
        if not (self.rules.masked or self.rules.secret):
            return []
        return fields.withheld_spans(text, self.rules, is_literal=paths.extension(path) == "lmd")

    def _cut(self, path: str, text: str, denotes_secret: IsSecret) -> str | None:
        facts = self._facts(path, text)
        marked = {
            normalize_name(each.subject)
            for each in facts.fields
            if is_marking(each.key, each.value)
        }
        if SELF in marked or _MARKING.search(text, 0, read_front_matter(text).end):
            return None

        def is_secret(ref: str) -> bool:
            in_folder = "/" in ref and self.rules.covers(ref.removeprefix("/"))
            return ref != SELF and (
                normalize_name(ref) in marked or in_folder or denotes_secret(ref)
            )

        before, lines = text, text.split("\n")
        if self.settings.flavor == "logseq":
            for marking in _MARKING.finditer(text):
                line = text.count("\n", 0, marking.start())
                block = next((n for n in range(line, 0, -1) if _BULLET.match(lines[n])), None)
                if block is None:
                    return None
                _drop_block(lines, block)
        _drop_entities(lines, facts, is_secret)
        text = "\n".join(lines)
        text = fields.cut(text, self._spans(path, text), self.rules)
        text = self.values.cut(self._without_links(path, text, is_secret))

        # The parser has the last word: nothing withheld is left, and no fact has changed hands.
        stated = {(each.line, each.subject) for each in _statements(facts)}
        header = range(text.count("\n", 0, read_front_matter(text).end))  # it may parse only now
        stated.update((line, SELF) for line in header)
        for _ in range(_MAX_PASSES):
            left = facts if text == before else self._facts(path, text)
            faulty = [link.line for link in left.outline().links if is_secret(link.ref)]
            faulty += (
                each.line
                for each in _statements(left)
                if (each.line, each.subject) not in stated or self._discloses(each, is_secret)
            )
            if not faulty:
                return text
            lines = text.split("\n")
            for line in faulty:
                _drop_block(lines, line)
            text = "\n".join(lines)
        return None

    def _facts(self, path: str, text: str) -> Facts:
        return parse(path, text[1:-1], self.settings)[0]

    def _without_links(self, path: str, text: str, is_secret: IsSecret) -> str:
        pieces: list[str] = []
        position = 0
        for link in LinkFinder(path, self.settings).find(text, text):
            if link.start >= position and is_secret(link.ref):
                start = link.start - (text[link.start - 1] in "!#@")
                pieces += (text[position:start], MARK)
                position = link.end
        return "".join([*pieces, text[position:]])

    def _discloses(self, statement: Statement, is_secret: IsSecret) -> bool:
        if isinstance(statement, Field) and self.rules.withholds(unescape(statement.key)):
            return members(statement.value) != [MARK]
        return is_secret(statement.subject) or (
            isinstance(statement, Edge) and is_secret(statement.target)
        )


def may_be_marked(data: bytes) -> bool:
    lowered = data.lower().replace(b"\0", b"")  # so that UTF-16 is seen, too
    return b"visibility" in lowered and b"secret" in lowered


def is_marking(key: str, value: object) -> bool:
    return field_identity(key) == "visibility" and any(
        name.lstrip("#") == "secret" for name in comparable(listed(value))
    )


def _statements(facts: Facts) -> Iterable[Statement]:
    return (*facts.fields, *facts.edges, *facts.retractions, *facts.thinks)


def _drop_entities(lines: list[str], facts: Facts, is_secret: IsSecret) -> None:
    """Their blocks and sections, and whatever is stated of them."""
    headings = facts.outline().headings
    for heading in headings:
        if is_name(name := unlink(heading.text)) and is_secret(name):
            ends = (h.line for h in headings if h.line > heading.line and h.level <= heading.level)
            end = next(ends, len(lines))
            if any(
                heading.line <= f.line < end and normalize_name(f.subject) == normalize_name(name)
                for f in facts.fields
            ):
                lines[heading.line : end] = [""] * (end - heading.line)
    for block in facts.blocks:
        if is_secret(block.ref):
            _drop_block(lines, block.line)
    for statement in _statements(facts):
        if is_secret(statement.subject) and lines[statement.line]:
            _drop_block(lines, statement.line)


def _drop_block(lines: list[str], first: int) -> None:
    """A line, with the rest of the think or list item that it opens."""
    opening, end = lines[first], first + 1
    if re.match(r"\s*(?:[-*+] )?@@\w", opening):
        closers = (n + 1 for n in range(end, len(lines)) if lines[n].strip(" \t-*+") == "@@")
        end = next(closers, len(lines))
    elif _BULLET.match(opening):
        deeper = _indent(opening) + 1
        outside = (n for n in range(end, len(lines)) if lines[n] and _indent(lines[n]) < deeper)
        end = next(outside, len(lines))
    lines[first:end] = [""] * (end - first)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
