"""Reads a note's YAML front matter into properties.

It builds values from the YAML parser's events, so that it can limit nesting and the expansion of
aliases, and can keep each value's line.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from laplasd_indexer.syntax.facts import Problem

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 32
MAX_EXPANDED_CHARACTERS = 2 * MAX_CHARACTERS

_OPENING = re.compile(r"\s*?(?P<title>\n#[ \t][^\n]*+\s*?)?\n---[ \t]*(?=\n)")
_CLOSING = re.compile(r"\n(?:---|\.\.\.)[ \t]*(?=\n)")
_KEY_LINE = re.compile(r"\n[^\s#>*-][^\n:]{0,100}:(?:\s|$)")
_TOP_LEVEL = re.compile(r"\n(?=[^\s#\]}-])")
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
# As a number, the version `1.10` would become `1.1`, so a decimal that would lose a zero is text.
_DECIMAL = re.compile(r"[-+]?(?:0|[1-9][0-9]*)?\.(?:0|[0-9]*[1-9]|[0-9]+[eE][-+]?[0-9]+)")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}

# YAML would read these as nested collections, so they cross the parser as numbered tokens.
_LITERAL = re.compile(
    r"\{\{[^{}\n]*+\}\}|<%[^\n]{0,500}?%>|\[\[(?![\"'])(?:(?!'')[^\[\]\n\\])++\]\]|\ue000"
)
_TOKEN = re.compile("\ue000[0-9]+\ue001")


class Property(NamedTuple):
    """One top-level key of the front matter."""

    key: str
    value: Any
    line: int
    texts: list[tuple[str, int]]  # each scalar as written, with its line


@dataclass
class FrontMatter:
    """The properties, and the offsets between which they are written. All are 0 without any."""

    start: int = 0
    end: int = 0
    line: int = 0  # of the opening `---`
    properties: list[Property] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


class _UnsupportedYaml(yaml.YAMLError):
    pass


def read_front_matter(text: str) -> FrontMatter:
    """Reads the front matter of a text, which must have a newline added at its start."""
    opening = _OPENING.match(text)
    if opening is None:
        return FrontMatter()
    line = text.count("\n", 0, opening.end())
    closing = _CLOSING.search(text, opening.end())
    looks_like_yaml = _KEY_LINE.match(text, opening.end()) is not None
    if closing is None:
        message = "This `---` is never closed, so no properties are read. Add a closing `---`."
        problems = [Problem(line, "unclosed-front-matter", message)] if looks_like_yaml else []
        return FrontMatter(problems=problems)
    matter = FrontMatter(opening.end("title") if opening["title"] else 0, closing.end(), line)
    source = text[opening.end() : closing.start()]
    _read_properties(source, line, matter)
    if matter.problems and not matter.properties and not _KEY_LINE.search(source):
        return FrontMatter()  # prose between two rules
    if line > 1:
        if not looks_like_yaml or (opening["title"] and not matter.properties):
            return FrontMatter()
        message = "Read as properties here, but the editor needs `---` on line 1. Move them up."
        matter.problems.append(Problem(line, "misplaced-front-matter", message))
    return matter


def _read_properties(source: str, line: int, matter: FrontMatter) -> None:
    """Reads all keys at once or, after a YAML error, each alone, to keep those that parse."""
    if len(source) > MAX_CHARACTERS:
        message = f"Properties of over {MAX_CHARACTERS:,} characters are not read. Shorten them."
        matter.problems.append(Problem(line, "bad-yaml", message))
        return
    try:
        _Reader(source, line, _SizeBudget()).read_into(matter)
    except yaml.YAMLError:
        budget = _SizeBudget()
        for entry in _TOP_LEVEL.split(source):
            try:
                _Reader(_with_space_indents(entry), line, budget).read_into(matter)
            except yaml.YAMLError as error:
                cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
                message = f"This property is not read: {cause}. Correct it, or quote its value."
                matter.problems.append(Problem(line, "bad-yaml", message))
            line += entry.count("\n") + 1


def _with_space_indents(entry: str) -> str:
    """Replaces the tabs and no-break spaces that people indent with, and YAML refuses."""
    return re.sub(r"(?<=\n)[\t\xa0]+", lambda gap: "  " * len(gap[0]), entry)


@dataclass
class _SizeBudget:
    """Limits how large the values may grow, since a few YAML aliases can expand to gigabytes."""

    characters: int = MAX_EXPANDED_CHARACTERS

    def spend(self, characters: int) -> None:
        self.characters -= characters
        if self.characters < 0:
            raise _UnsupportedYaml("YAML aliases make it too large")


class _Reader:
    """Builds properties from the events of one YAML document."""

    def __init__(self, source: str, first_line: int, budget: _SizeBudget) -> None:
        self._first_line = first_line
        self._budget = budget
        self._literals: dict[str, str] = {}
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # value, size, depth
        self._texts: list[tuple[str, int]] = []
        self._problems: list[Problem] = []
        hidden = _LITERAL.sub(self._to_token, source.replace(":\xa0", ": "))
        self._events: Iterator[Any] = iter(yaml.CBaseLoader(hidden).get_event, None)

    def read_into(self, matter: FrontMatter) -> None:
        properties = []
        for event in self._events:
            if isinstance(event, yaml.MappingStartEvent):
                while not isinstance(key := next(self._events), yaml.MappingEndEvent):
                    name, self._texts = self._key(key), []
                    value = self._value(next(self._events), depth=1)
                    properties.append(Property(name, value, self._line(key), self._texts))
            elif isinstance(event, yaml.NodeEvent):
                raise _UnsupportedYaml("it is not `key: value`")
        matter.properties += properties
        matter.problems += self._problems

    def _line(self, event: Any) -> int:
        return self._first_line + int(event.start_mark.line)

    def _key(self, event: Any) -> str:
        if not isinstance(event, yaml.ScalarEvent):
            raise _UnsupportedYaml("a key must be plain text")
        return self._from_tokens(event.value)

    def _value(self, event: Any, depth: int) -> Any:
        _check_depth(depth)
        before = self._budget.characters
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _UnsupportedYaml(f"*{event.anchor} names no YAML anchor")
            value, size, own_depth = self._anchors[event.anchor]
            _check_depth(depth + own_depth)
            self._budget.spend(size)
            return value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                if (member := self._value(item, depth + 1)) is not None:
                    value.append(member)
        else:
            value = {}
            while not isinstance(key := next(self._events), yaml.MappingEndEvent):
                name = self._key(key)
                value[name] = self._value(next(self._events), depth + 1)
        self._budget.spend(1)
        if event.anchor:
            self._anchors[event.anchor] = (value, before - self._budget.characters, _depth(value))
        return value

    def _scalar(self, event: yaml.ScalarEvent) -> Any:
        """Types a scalar by the rules of YAML 1.2. Dates stay text."""
        text = self._from_tokens(event.value)
        self._budget.spend(len(text))
        self._texts.append((text, self._line(event)))
        if event.style:
            return text if text.strip() else None
        if text.startswith("[["):
            message = f'Obsidian sees no link in {text[:80]}. Put quotes around it: "[[…]]".'
            self._problems.append(Problem(self._line(event), "unquoted-link", message))
        if text.lower() in _WORDS:
            return _WORDS[text.lower()]
        if _INTEGER.fullmatch(text):
            return int(text)
        return float(text) if _DECIMAL.fullmatch(text) and math.isfinite(float(text)) else text

    def _to_token(self, literal: re.Match[str]) -> str:
        token = f"\ue000{len(self._literals)}\ue001"
        self._literals[token] = literal[0]
        return token

    def _from_tokens(self, text: str) -> str:
        if "\ue000" in text:
            text = _TOKEN.sub(lambda token: self._literals.get(token[0], token[0]), text)
        return text.replace("\0", "\ufffd")


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise _UnsupportedYaml(f"it nests deeper than {MAX_DEPTH} levels")


def _depth(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, inner), default=0)
