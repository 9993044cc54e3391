"""Cuts withheld values wherever they are repeated, in prose or under another key."""

import re
from collections.abc import Iterable

from laplasd.redaction.rules import MARK

MIN_LENGTH = 5  # anything shorter turns up by chance, and says nothing apart from its key

_WORDS = bytes(ord(c.lower()) if c.isascii() and c.isalnum() else 32 for c in map(chr, range(256)))
_EVERYDAY = ("false", MARK)


class WithheldValues:
    """A set of values, which are matched as whole words in any letter case."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.texts = frozenset(
            value for value in values if len(value) >= MIN_LENGTH and value.lower() not in _EVERYDAY
        )
        # Each is filed under its longest word, so that a note is searched only for likely ones.
        self._by_word: dict[bytes, list[str]] = {}
        for value in self.texts:
            word = max(_words(value), key=len, default=b"")
            self._by_word.setdefault(word, []).append(value)

    def __bool__(self) -> bool:
        return bool(self.texts)

    def cut(self, text: str) -> str:
        if not self.texts:
            return text
        lowered = text.lower()
        present = [
            value
            for word in self._by_word.keys() & {b"", *_words(text)}
            for value in self._by_word[word]
            if value.lower() in lowered
        ]
        if not present:
            return text
        longest_first = sorted(present, key=lambda value: (-len(value), value))
        choices = "|".join(map(re.escape, longest_first))
        edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
        return re.sub(f"{edge}(?:{choices}){edge}", MARK, text, flags=re.IGNORECASE)


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_WORDS).split()
