"""Cuts withheld values wherever they are repeated, in prose or under another key."""

import re
import string
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from laplasd.redaction.rules import MARK
from laplasd_indexer.query import INVISIBLE

MIN_LENGTH = 5  # anything shorter turns up by chance, and says nothing apart from its key

_WORDS = bytes(ord(c.lower()) if c.isascii() and c.isalnum() else 32 for c in map(chr, range(256)))
_EVERYDAY = ("false", MARK)
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_BROKEN = re.compile("-\n *|\xad")  # a word's own hyphen, or one that only ends a line
_SEPARATOR = "[,.' \xa0\u202f]"
_GROUPING = re.compile(rf"{_SEPARATOR}(?<=\d.)(?=\d{{3}}(?!\d))")
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_FILLERS = (
    _SPACES + string.punctuation + "".join(map(chr, (0xAD, 0x34F, 0xFEFF, *range(0x2000, 0x2070))))
)
_FILLER_BYTES = bytes(set(_FILLERS.encode()))
_FEW = 100  # values, which are quicker to seek one by one than to look up by a text's words
_MAX_SUSPECTS = 5  # the same, for seeking them by their patterns


@dataclass(frozen=True)
class WithheldValues:
    """A set of values, which are matched as whole words in any letter case or wrapping.

    A number is matched however its thousands are set apart.
    """

    given: frozenset[str] = frozenset()

    @cached_property
    def texts(self) -> frozenset[str]:
        long = (value for value in self.given if len(_plain(value)) >= MIN_LENGTH)
        return frozenset(value for value in long if value.lower() not in _EVERYDAY)

    @cached_property
    def _by_part(self) -> dict[str | bytes, list[tuple[str, set[str]]]]:
        """Files each under a word or a letter, so that a note is searched only for likely ones."""
        found: dict[str | bytes, list[tuple[str, set[str]]]] = {}
        for value in self.texts:
            for form in _forms(value):
                inner = form.lower().split()[1:-1]  # the outer words may run on in a text
                parts: Sequence[str | bytes] = inner or _words(form) or [max(form.lower())]
                found.setdefault(max(parts, key=len), []).append((form, set(inner)))
        return found

    @cached_property
    def _skeletons(self) -> dict[str, bytes]:
        return {value: skeleton(value) for value in self.texts}

    def __bool__(self) -> bool:
        return bool(self.texts)

    def may_be_in(self, its_skeleton: bytes) -> bool:
        return len(self.texts) > _FEW or any(
            map(its_skeleton.__contains__, self._skeletons.values())
        )

    def cut(self, text: str) -> str:
        if not self.texts or (len(self.texts) <= _FEW and self._is_surely_without(text)):
            return text
        readings = {text, _BROKEN.sub("", text), _BROKEN.sub("-", text), _GROUPING.sub("", text)}
        lowered = "\n".join(map(_plain, readings)).lower()
        words = set(lowered.split())
        letters = " ".join(words)
        present = [
            value
            for part in self._by_part.keys() & words.union(letters, _words(letters))
            for value, inner in self._by_part[part]
            if inner <= words and value.lower() in lowered
        ]
        if not present:
            return text
        longest_first = sorted(present, key=lambda value: (-len(value), value))
        choices = "|".join(map(_pattern, longest_first))
        edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
        pattern = re.compile(f"{edge}(?:{choices}){edge}", re.IGNORECASE)
        return pattern.sub(lambda found: MARK + "\n" * found[0].count("\n"), text)

    def _is_surely_without(self, text: str) -> bool:
        its_skeleton = skeleton(text)
        suspects = [value for value, each in self._skeletons.items() if each in its_skeleton]
        patterns = (f"(?i){_pattern(form)}" for value in suspects for form in _forms(value))
        return len(suspects) <= _MAX_SUSPECTS and not any(re.search(p, text) for p in patterns)


def _forms(value: str) -> set[str]:
    return {_plain(value), _GROUPING.sub("", _plain(value))}


def _pattern(value: str) -> str:
    parts = [{" ": r"\s+", "-": r"[-\xad]\s*"}.get(each) or re.escape(each) for each in value]
    for n in range(1, len(value)):
        gap = f"{_SEPARATOR}?" * value[n - 1 : n + 1].isdigit()
        parts[n] = rf"(?:[{INVISIBLE}]|-\n *)*{gap}{parts[n]}"
    return "".join(parts)


def skeleton(text: str) -> bytes:
    """Drops whatever may differ between a name or value and its repeat, and a little more."""
    decomposed = unicodedata.normalize("NFD", text.casefold())
    return decomposed.encode(errors="replace").translate(None, _FILLER_BYTES)


def _plain(text: str) -> str:
    return " ".join((text if text.isascii() else _INVISIBLE.sub("", text)).split())


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_WORDS).split()
