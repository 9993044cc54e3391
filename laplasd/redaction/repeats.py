"""Cuts withheld values wherever they are repeated, in prose or under another key."""

import re
from collections.abc import Iterable

from laplasd.redaction.rules import MARK
from laplasd_indexer.query import INVISIBLE

MIN_LENGTH = 5  # anything shorter turns up by chance, and says nothing apart from its key

_WORDS = bytes(ord(c.lower()) if c.isascii() and c.isalnum() else 32 for c in map(chr, range(256)))
_EVERYDAY = ("false", MARK)
_INVISIBLE = re.compile(f"[{INVISIBLE}]")


class WithheldValues:
    """A set of values, which are matched as whole words in any letter case or wrapping."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.texts = frozenset(
            value
            for value in values
            if len(_plain(value)) >= MIN_LENGTH and value.lower() not in _EVERYDAY
        )
        # Each is filed under its longest word, so that a note is searched only for likely ones.
        self._by_word: dict[bytes, list[str]] = {}
        for value in self.texts:
            word = max(_words(_plain(value)), key=len, default=b"")
            self._by_word.setdefault(word, []).append(value)

    def __bool__(self) -> bool:
        return bool(self.texts)

    def cut(self, text: str) -> str:
        if not self.texts:
            return text
        lowered = _plain(text).lower()
        present = [
            value
            for word in self._by_word.keys() & {b"", *_words(lowered)}
            for value in self._by_word[word]
            if _plain(value).lower() in lowered
        ]
        if not present:
            return text
        longest_first = sorted(present, key=lambda value: (-len(value), value))
        spelled = (f"[{INVISIBLE}]*".join(map(re.escape, _plain(v))) for v in longest_first)
        choices = "|".join(spelled).replace(r"\ ", r"\s+")
        edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
        pattern = re.compile(f"{edge}(?:{choices}){edge}", re.IGNORECASE)
        return pattern.sub(lambda found: MARK + "\n" * found[0].count("\n"), text)


def _plain(text: str) -> str:
    return " ".join((text if text.isascii() else _INVISIBLE.sub("", text)).split())


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_WORDS).split()
