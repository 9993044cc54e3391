"""The values of every query language: their kinds, order and truth, and their form in a result.

A value is None, a bool, a number, a str, a `datetime` (local unless it has a zone), a `Duration`, a
`Link`, a list, a mapping or a function. None is ever changed, since notes keep theirs.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from laplasd_indexer.questions.queries.run import spend, tick
from laplasd_indexer.syntax.durations import Duration

Value = Any


@dataclass(frozen=True, slots=True)
class Link:
    """`path` is the file that it opens, or else the name as it is written."""

    path: str
    display: str | None = None
    subpath: str | None = None  # a heading, or `^` and a block's id
    embed: bool = False
    written: str | None = None  # the name and the subpath, as a note spells them


KINDS: dict[type, str] = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    datetime: "date",
    Duration: "duration",
    Link: "link",
    list: "array",
    dict: "object",
}


def kind(value: Value) -> str:
    return KINDS.get(type(value)) or ("function" if callable(value) else "object")


def local(moment: datetime) -> datetime:
    return moment.astimezone().replace(tzinfo=None) if moment.tzinfo else moment


def midnight(moment: datetime) -> datetime:
    return datetime(moment.year, moment.month, moment.day)


def member(held: dict[str, Value], name: str) -> Value:
    """Returns the value of a key that is written in any case."""
    if name in held:
        return held[name]
    return next((each for key, each in held.items() if key.lower() == name.lower()), None)


def with_texts_read(value: Value, read: Callable[[str], Value]) -> Value:
    """Replaces each text, at any depth, with what it stands for."""
    if isinstance(value, list):
        return [with_texts_read(each, read) for each in value]
    if isinstance(value, dict):
        return {key: with_texts_read(each, read) for key, each in value.items()}
    return read(value) if isinstance(value, str) else value


def is_true(value: Value) -> bool:
    return bool(value.total()) if type(value) is Duration else bool(value)


def order(value: Value) -> tuple[Any, ...]:
    """Returns the key by which values sort and are equal: null first, and then kind by kind."""
    match name := kind(value):
        case "string":
            return name, collation_key(value)
        case "number" | "boolean":
            return name, value
        case "null" | "function":
            return ("" if value is None else name,)
        case "date":
            return name, local(value)
        case "duration":
            return name, value.total()
        case "link":
            return name, collation_key(value.path), value.subpath or ""
    tick()
    if name == "array":
        return name, tuple(map(order, value))
    if place := getattr(value, "place", None):  # a row, whose fields may lead back to itself
        return name, (), place
    keys = sorted(value)
    return name, tuple(keys), tuple(order(value[key]) for key in keys)


def equal(one: Value, other: Value) -> bool:
    if type(one) is type(other) is str and one.isascii() and other.isascii():
        return bool(one == other)
    return one is other if one is None or other is None else order(one) == order(other)


_PUNCTUATION = "\t\n\v\f\r _-–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%`^°©®+±÷×<=>|~"
_AS_LATIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "ı": "i"}


@cache
def _weight(character: str) -> str:
    """Punctuation sorts first, and then symbols, currencies, digits and letters."""
    if character in _PUNCTUATION:
        return "\1" + chr(1 + _PUNCTUATION.index(character))
    category = unicodedata.category(character)
    if category in ("Mn", "Me", "Cf", "Cc"):
        return ""
    rank = "\3" if category == "Sc" else "\4" if category[0] in "LNM" else "\2"
    return "".join(rank + each for each in _AS_LATIN.get(character, character))


@lru_cache(maxsize=2**17)
def _short_key(text: str) -> str:
    text = unicodedata.normalize("NFD", text)
    letters = "".join(map(_weight, unicodedata.normalize("NFKD", text).casefold()))
    return f"{letters}\0{text.lower()}\0{text.swapcase()}"


def collation_key(text: str) -> str:
    """Orders as JavaScript's `localeCompare` does: by letters, then accents, then case."""
    return _short_key(text) if len(text) < 200 else _short_key.__wrapped__(text)


def padded(text: str) -> str:
    """Pads each number in a text with zeros, so that `a2` sorts before `a10`."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text)


def number_text(number: float) -> str:
    """Writes a number as JavaScript does."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    shortest = Decimal(repr(number + 0.0)).normalize()
    return format(shortest, "f" if not number or 1e-6 <= abs(number) < 1e21 else "e")


def cell(value: Value) -> Any:
    """Returns a value as JSON holds it."""
    match kind(value):
        case "number":
            if not math.isfinite(value):
                return None
            return int(value) if value == int(value) and abs(value) < 2**53 else value
        case "date":
            return local(value).isoformat(timespec="seconds").removesuffix("T00:00:00")
        case "duration":
            return cell(value.total("seconds"))
        case "link":
            return f"[[{value.path}]]"
        case "array":
            spend(len(value) * 20)
            return list(map(cell, value))
        case "object" if isinstance(value, Mapping):
            spend(len(value) * 20)
            return {key: cell(each) for key, each in value.items()}
        case "object" | "function":
            return str(value) if kind(value) == "object" else "<function>"
    spend(len(value) if isinstance(value, str) else 0)
    return value
