"""The rules that decide whether two names are alike, by spelling or by sound."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA, Postfix, Prefix

from laplasd_indexer.graph.likeness import korean
from laplasd_indexer.graph.likeness.sounds import consonants, skeleton, sound, spoken

MAX_REORDERED = 4  # more words are a sentence, whose order matters
LATIN, HAN, HANGUL = "LATIN", "CJK", "HANGUL"

_WITHOUT_VOWELS = ("ARABIC", "HEBREW", "DEVANAGARI", "BENGALI", "TAMIL", "TELUGU", "THAI")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\s\d!-@\[-`{-~]+(?:\+\+|#)?")
_APOSTROPHES = str.maketrans("", "", "'’ʼ")
_ROMAN_NUMERAL = re.compile("[ivx]+")
_VOWELS = frozenset("aeiouyаеиоуыэюяαεηιουω")
_ENDINGS = frozenset("aoаяα")  # Daniel and Daniela are two people


class Name(NamedTuple):
    """A name, split into words and transliterated."""

    words: tuple[str, ...]  # in lower case, without numbers or punctuation
    script: str
    is_plain: bool  # written without accents
    latin: tuple[str, ...]

    def sounds(self) -> list[str]:
        """Returns the name's phonetic keys: as written, and with its words in each other order."""
        orders = _rotations(self.latin)
        if self.script == HAN and len(self.words) == 1 and len(name := self.words[0]) <= 3:
            orders.append((spoken(name[1:] + name[0], HAN),))
        return [sound("".join(order)) for order in orders]


def numbers(name: str) -> tuple[int, ...]:
    """Returns the numbers in a name. Names with different numbers are never alike."""
    return tuple(int(digits[:100]) for digits in _NUMBER.findall(name))


def read_name(name: str) -> Name:
    text = name.casefold().translate(_APOSTROPHES)
    is_plain = text.isascii()
    if not is_plain:
        text = unicodedata.normalize("NFKC", text)
        text = "".join(c if unicodedata.category(c)[0] in "LM" or c in "+#" else " " for c in text)
    words = tuple(_WORD.findall(text))
    words = words[1:] if len(words) > 1 and words[0] == "the" else words
    if is_plain:
        return Name(words, LATIN, True, words)
    scripts = (unicodedata.name(c, LATIN).partition(" ")[0] for word in words for c in word[0])
    script = next((each for each in scripts if each != LATIN), LATIN)
    if script in (LATIN, "GREEK"):
        words = tuple(filter(None, map(_without_accents, words)))
    latin = tuple(spoken(word, script) for word in words)
    return Name(latin if script == LATIN else words, script, False, latin)


def alike(one: Name, other: Name) -> bool:
    """Tells whether two names are spelled or sound alike. The caller has compared their numbers."""
    if (one.script, other.script) == (HAN, LATIN):  # only the Latin name has words to reorder
        one, other = other, one
    for words, latin in zip(_rotations(one.words), _rotations(one.latin), strict=True):
        if one.script == other.script and _spelled_alike(words, other.words):
            return True
        if one.script == other.script == HAN and "".join(latin) == "".join(other.latin):
            return True  # simplified and traditional characters
        if _sound_alike(one, latin, other):
            return True
    return False


def match_keys(name: Name, its_sounds: list[str], *, sought: bool) -> Iterator[str]:
    """Keys for matches across scripts, which no edit distance finds.

    Two names are alike if one is indexed under a key for which the other is `sought`.
    """
    own, counterpart = ("latin", "native") if name.script == LATIN else ("native", "latin")
    side = counterpart if sought else own
    if name.script in (LATIN, *_WITHOUT_VOWELS):
        yield from (f"{side} skeleton {skeleton(each)}" for each in its_sounds if each)
    if name.script in (LATIN, HANGUL) and 0 < len(name.words) <= korean.MAX_WORDS:
        yield f"{side} korean {korean.loose(name.words)}"
        for family, given in korean.full_names(name.words):
            if name.script == LATIN or sought:
                yield f"latin {family} {given}"
            if (name.script == LATIN) == sought:
                yield f"native {family} {given}"
            if name.script == HANGUL and len("".join(name.words)) > 2:
                yield f"{side} korean {given}"


def _rotations(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    turns = range(len(words)) if 0 < len(words) <= MAX_REORDERED else [0]
    return [words[turn:] + words[:turn] for turn in turns]


def _without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def _spelled_alike(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    whole = "".join(one), "".join(other)
    if whole[0] == whole[1]:
        return True
    if len(one) != len(other):
        return OSA.distance(*whole) == 1 and _is_typo(*whole) and min(map(len, one + other)) > 1
    differing = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    allowed = 1 if len(whole[0]) < 12 else 2
    return len(differing) <= allowed and all(
        _is_typo(*pair, in_phrase=len(one) > 1) for pair in differing
    )


def _is_typo(one: str, other: str, *, in_phrase: bool = False) -> bool:
    """Tells whether two words differ by a typo. Short words, and unlike beginnings, seldom do."""
    short, long = sorted((one, other), key=len)
    start = Prefix.similarity(short, long)
    end = min(Postfix.similarity(short, long), len(short) - start)
    was, now = short[start : len(short) - end], long[start : len(long) - end]
    if _ROMAN_NUMERAL.fullmatch(short + long) or not long.isalpha() or long[0] > "\u2e7f":
        return False
    if len(was) == 2 and was == now[::-1]:
        return len(long) >= 4 - in_phrase
    if not start or (not end and now in _ENDINGS):
        return False
    if OSA.distance(was, now) > 1:
        return len(short) >= 9 and start > 2 and OSA.distance(was, now) == 2
    if was:
        return len(long) >= (5 if {was, now} <= _VOWELS and end else 6)
    return len(long) >= (5 if end else 6) - in_phrase  # "plant" is no typo of "plan"


def _sound_alike(one: Name, latin: tuple[str, ...], other: Name) -> bool:
    if one.script == other.script and (one.script != LATIN or one.is_plain == other.is_plain):
        return False
    mine, theirs = sound("".join(latin)), sound("".join(other.latin))
    if not mine or not theirs or mine == theirs:
        return bool(mine and theirs)
    if {one.script, other.script} & {HAN, HANGUL}:
        return False  # each vowel there is another syllable
    if (mine[-1] == "a") != (theirs[-1] == "a"):
        return False
    distance, length = OSA.distance(mine, theirs), max(len(mine), len(theirs))
    if consonants(mine) == consonants(theirs):
        return length >= 5 and distance <= (1 if length < 8 else 2 if length < 14 else 3)
    return distance == 1 and length >= 9
