"""Cuts withheld values wherever they are repeated, in prose or under another key."""

import re
from collections.abc import Iterable

from laplasd.redaction.rules import MARK
from laplasd_indexer.query import INVISIBLE

MIN_LENGTH = 5  # anything shorter turns up by chance, and says nothing apart from its key

_WORDS = bytes(ord(c.lower()) if c.isascii() and c.isalnum() else 32 for c in map(chr, range(256)))
_EVERYDAY = ("false", MARK)
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_BROKEN = re.compile("-\n *|\xad")  # a word's own hyphen, or one that only ends a line
_SEPARATOR = "[,.' \xa0\u202f]"
_GROUPING = re.compile(rf"{_SEPARATOR}(?<=\d.)(?=\d{{3}}(?!\d))")


class WithheldValues:
    """A set of values, which are matched as whole words in any letter case or wrapping.

    A number is matched however its thousands are set apart.
    """

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.texts = frozenset(
            value
            for value in values
            if len(_plain(value)) >= MIN_LENGTH and value.lower() not in _EVERYDAY
        )
        # Each is filed under its longest word, so that a note is searched only for likely ones.
        self._by_word: dict[bytes, list[str]] = {}
        for value in self.texts:
            for form in {_plain(value), _GROUPING.sub("", _plain(value))}:
                word = max(_words(form), key=len, default=b"")
                self._by_word.setdefault(word, []).append(form)

    def __bool__(self) -> bool:
        return bool(self.texts)

    def cut(self, text: str) -> str:
        if not self.texts:
            return text
        readings = {text, _BROKEN.sub("", text), _BROKEN.sub("-", text), _GROUPING.sub("", text)}
        lowered = "\n".join(map(_plain, readings)).lower()
        present = [
            value
            for word in self._by_word.keys() & {b"", *_words(lowered)}
            for value in self._by_word[word]
            if value.lower() in lowered
        ]
        if not present:
            return text
        longest_first = sorted(present, key=lambda value: (-len(value), value))
        choices = "|".join(map(_pattern, longest_first))
        edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
        pattern = re.compile(f"{edge}(?:{choices}){edge}", re.IGNORECASE)
        return pattern.sub(lambda found: MARK + "\n" * found[0].count("\n"), text)


def _pattern(value: str) -> str:
    parts = [{" ": r"\s+", "-": r"[-\xad]\s*"}.get(each) or re.escape(each) for each in value]
    for n in range(1, len(value)):
        gap = f"{_SEPARATOR}?" * value[n - 1 : n + 1].isdigit()
        parts[n] = rf"(?:[{INVISIBLE}]|-\n *)*{gap}{parts[n]}"
    return "".join(parts)


def _plain(text: str) -> str:
    return " ".join((text if text.isascii() else _INVISIBLE.sub("", text)).split())


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_WORDS).split()
