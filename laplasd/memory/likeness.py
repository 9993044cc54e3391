"""Compares statements by their words, to find those that repeat or contradict each other."""

import calendar
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from laplasd_indexer.query import terms
from laplasd_indexer.tree import sentences

MIN_SHARED_WORDS = 0.75  # the share of their words that two alike statements have in common
MAX_TEXT = 2000
MAX_COMPARED, MAX_PAIRS = 200, 2  # for each statement

_NEGATION = re.compile(
    r"\b(?:not|no(?: longer)?|never|cannot|without|neither|nor|none|nobody|nothing|against"
    r"|nicht|nie|kein\w{0,2}|ohne|pas|jamais|sans|nunca|не|нет)\b|\b\w+n['’]t\b|[不没않]",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_FILLERS = frozenset(
    terms(
        "a an the is are was were be do does did will can we i it my our s to of in on at for and "
        "that this has have with now decided decision agreed"
    )
)
_NEGATING_PREFIXES = ("un", "dis", "in", "im", "non", "de")
_OPPOSITES = (
    "enable disable, accept reject, approve reject, allow forbid, allow deny, allow block, "
    "start stop, keep drop, add remove, include exclude, increase decrease, raise lower, "
    "before after, more less, true false, open close, use avoid, like hate, love hate, "
    "good bad, better worse, fast slow, faster slower, high low, higher lower, win lose, "
    "pass fail, succeed fail, buy sell, public private, required optional, early late"
)
_WEEKDAYS = terms(" ".join(calendar.day_name))
_OPPOSITE_PAIRS = [frozenset(terms(pair)) for pair in _OPPOSITES.split(",")]


class Pair(NamedTuple):
    """Two alike statements. `other` is the later one."""

    kind: Literal["duplicate", "contradiction"]
    one: str
    other: str
    cause: str
    quote: str  # the sentence of the later one in which they differ


class _Wording(NamedTuple):
    text: str
    in_order: tuple[str, ...]  # its words, without fillers, numbers and negations
    words: frozenset[str]
    numbers: list[str]
    negated: frozenset[str]  # the word that follows each negation


def alike_pairs(statements: Mapping[str, str]) -> Iterator[Pair]:
    """Finds the alike pairs among texts that are given by name, oldest first.

    Alike statements must share one of their rarest words, so only such pairs are compared.
    """
    read = {name: _wording(text[:MAX_TEXT]) for name, text in statements.items()}
    uses = Counter(word for each in read.values() for word in each.words)
    by_rare_word: dict[str, list[str]] = {}
    for name, wording in read.items():
        size = len(wording.words)
        rarest = sorted(wording.words, key=lambda word: (uses[word], word))
        rarest = rarest[: size - math.ceil(MIN_SHARED_WORDS * size) + 1]
        earlier = dict.fromkeys(n for w in rarest for n in by_rare_word.get(w, ())[-MAX_COMPARED:])
        alike = [each for each in earlier if _are_alike(read[each], wording)]
        yield from (_pair(each, read[each], name, wording) for each in alike[-MAX_PAIRS:])
        for word in rarest:
            by_rare_word.setdefault(word, []).append(name)


def restates(statement: str, text: str) -> bool:
    """Tells whether a sentence of the text says nearly what the statement says."""
    own = _wording(statement)
    return any(
        _are_alike(own, each) and not _disagreement(own, each)
        for each in _sentences(text)
        if each.text.endswith("?") == statement.endswith("?")
    )


def has_same_subject(old: str, new: str) -> bool:
    """Tells whether the new text could be a correction of the old one, or an addition to it."""
    one, other = _wording(old[:MAX_TEXT]), _wording(new[:MAX_TEXT])
    shared, shorter = one.words & other.words, min(len(one.words), len(other.words))
    # The first word is most often the subject: "Bob likes tea" corrects nothing about Alice.
    starts_alike = not shared.isdisjoint(one.in_order[:1] + other.in_order[:1])
    return 2 * len(shared) >= shorter and (starts_alike or len(shared) >= max(3, 0.6 * shorter))


@lru_cache(maxsize=4096)
def _wording(text: str) -> _Wording:
    parts = [
        [word for word in terms.__wrapped__(_NUMBER.sub(" ", part)) if word not in _FILLERS]
        for part in _NEGATION.split(text)
    ]
    words = tuple(word for part in parts for word in part)
    negated = frozenset(part[0] if part else "" for part in parts[1:])
    return _Wording(text, words, frozenset(words), _NUMBER.findall(text), negated)


def _sentences(text: str) -> list[_Wording]:
    """Each line is a statement of its own, with a full stop or without."""
    lines = map(str.strip, text.split("\n"))
    return [_wording(line[start:end]) for line in lines for start, end in sentences(line)]


def _are_alike(one: _Wording, other: _Wording) -> bool:
    shared = len(one.words & other.words)
    return shared >= 2 and shared >= MIN_SHARED_WORDS * len(one.words | other.words)


def _pair(one: str, first: _Wording, other: str, second: _Wording) -> Pair:
    """Compares two texts sentence by sentence, so that one negation does not hide another."""
    own, others = _sentences(first.text), _sentences(second.text)
    compared = [
        (a, b) for a in own if a not in others for b in others if b not in own and _are_alike(a, b)
    ]
    differing = next((each for each in others if each not in own), others[0])
    for a, b in (*compared, (first, second)):
        if cause := _disagreement(a, b):
            return Pair("contradiction", one, other, cause, (differing if b is second else b).text)
    return Pair("duplicate", one, other, "They say nearly the same.", differing.text)


def _disagreement(one: _Wording, other: _Wording) -> str | None:
    if bool(one.negated) != bool(other.negated):
        return "Only one of them is negated."
    if one.negated != other.negated:
        return "They negate different things."
    if one.numbers and other.numbers and one.numbers != other.numbers:
        return "They give different numbers in like words."
    swapped = ((a, b) for a in one.words - other.words for b in other.words - one.words)
    if any(_are_opposites(a, b) or _are_opposites(b, a) for a, b in swapped):
        return "One uses the opposite of a word in the other."
    if _names(one) - other.words and _names(other) - one.words:
        return "They name different days, people or things in like words."
    if one.words == other.words and sum(map(str.__ne__, one.in_order, other.in_order)) == 2:
        places = [n for n, word in enumerate(one.in_order) if (word,) != other.in_order[n : n + 1]]
        if places[1] - places[0] > 1:
            return "Two things have changed places."
    return None


def _are_opposites(word: str, other: str) -> bool:
    return {word, other} in _OPPOSITE_PAIRS or any(p + word == other for p in _NEGATING_PREFIXES)


def _names(wording: _Wording) -> frozenset[str]:
    """Returns the weekdays and the words that are written with a capital."""
    capitalized = " ".join(word for word in re.findall(r"\w+", wording.text) if word[0].isupper())
    return wording.words & {*terms(capitalized), *_WEEKDAYS}
