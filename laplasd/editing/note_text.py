"""A note's text as lines, and the replacement of some lines that leaves every other byte alone."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from laplasd.errors import LaplasdError
from laplasd_indexer import Settings, paths
from laplasd_indexer.notes import Facts, FrontMatter, masking, parse, read_front_matter

Format = Literal["markdown", "logseq", "org"]

_BYTE_ORDER_MARK = "\ufeff"
_LINE_ENDING = re.compile(r"\r\n?|\n")
_CODE_OPENERS: dict[str, masking.Dialect] = {
    "markdown": masking.OBSIDIAN,
    "logseq": masking.LOGSEQ,
    "org": "org",
}


class Splice(NamedTuple):
    """An edit that puts `lines` in place of the lines from `start` up to `end`, counted from 0."""

    start: int
    end: int
    lines: Sequence[str]

    @classmethod
    def insert(cls, before: int, lines: Sequence[str]) -> "Splice":
        return cls(before, before, lines)


class NoteText:
    """One version of a note. `lines` have no endings; the last is empty after a final newline."""

    def __init__(self, path: str, text: str, settings: Settings) -> None:
        self.path, self.text, self.settings = path, text, settings
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        self.lines = split_lines(text.removeprefix(_BYTE_ORDER_MARK))
        self._endings: list[str] = _LINE_ENDING.findall(text)

    @property
    def format(self) -> Format:
        if paths.extension(self.path) == "org":
            return "org"
        return "logseq" if self.settings.flavor == "logseq" else "markdown"

    @property
    def newline(self) -> str:
        return self._endings[0] if self._endings else "\n"

    @cached_property
    def plain(self) -> str:
        """The text as the parser takes it, with `\\n` endings and no byte order mark."""
        return "\n".join(self.lines)

    @cached_property
    def facts(self) -> Facts:
        return parse(self.path, self.plain, self.settings)[0]

    @cached_property
    def front_matter(self) -> FrontMatter:
        return FrontMatter() if self.format == "org" else read_front_matter(f"\n{self.plain}\n")

    @property
    def body_start(self) -> int:
        """The index of the first line after the front matter."""
        return f"\n{self.plain}".count("\n", 0, self.front_matter.end)

    @cached_property
    def masked(self) -> list[str]:
        """The lines with front matter, code, maths and comments blanked, at the same columns."""
        text = masking.mask(f"\n{self.plain}\n", _CODE_OPENERS[self.format], self.front_matter.end)
        return text[1:-1].split("\n")

    def after_last_text(self, start: int, end: int) -> int:
        """Returns the index after the last line in this range that is not blank, else `start`."""
        return next((n + 1 for n in reversed(range(start, end)) if self.lines[n].strip()), start)

    def edited(self, *splices: Splice) -> "NoteText":
        """Applies splices that do not overlap. New lines get the note's own line ending."""
        lines, endings = list(self.lines), [*self._endings, self.newline]
        for start, end, new in sorted(splices, reverse=True):
            kept = endings[start:end][: len(new)]
            lines[start:end] = new
            endings[start:end] = kept + [self.newline] * (len(new) - len(kept))
        text = "".join(map(str.__add__, lines, [*endings[:-1], ""]))
        return NoteText(self.path, self._mark + text, self.settings)


def split_lines(text: str) -> list[str]:
    """Splits at CRLF, LF and CR only. `str.splitlines` also splits at form feeds and the like."""
    return _LINE_ENDING.split(text)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def decoded(path: str, data: bytes) -> str:
    """Returns a file's text with its line endings and byte order mark."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise LaplasdError("invalid", f"{path} is not UTF-8. Save it as UTF-8 first.") from None
