"""Turns text into index terms. Notes, queries and highlights all go through the same steps.

`prepare` does in Python what tantivy's filters cannot. tantivy then splits the text into words,
lowers their case, removes Latin accents and stems them as English.
"""

import re
import string
import unicodedata
from functools import cache, lru_cache
from operator import methodcaller

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

MAX_TERM_BYTES = 128

# Scripts written without spaces get one term a character, and are searched as phrases.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"  # CJK
)
# Marks that people may leave out: accents, Hebrew points, Arabic vowels and the tatweel.
MARKS = (
    "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"
)
# Characters that show as nothing, such as the soft hyphen, and that split no word.
INVISIBLE = "\u00ad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
# Where a new part of a camelCase name begins, as in `get|User` and `HTTP|Server`.
HUMP = "(?:(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z][a-z]))"
# The signs that belong to a name such as C++ or F#. Each pattern begins with its sign, for speed.
PLUS_PLUS = r"\+\+(?<=[A-Za-z]..)(?!\+)"
SHARP = r"#(?<=[A-Za-z]#)(?<!\w..)(?![^\W\d]|[#^])"

Phrase = tuple[str, ...]

_HUMP, _PLUS_PLUS, _SHARP = map(re.compile, (HUMP, PLUS_PLUS, SHARP))
# In Persian, the non-joiner does end a word.
_INVISIBLE = re.compile(f"[{INVISIBLE}](?<![\u0600-\u06ff]\u200c)")
_UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")
_OTHER_WIDTH = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc\uff10-\uff19\uff21-\uff5a\uff66-\uff9f]+")
# The letters and marks that tantivy's ASCII folding leaves alone.
_UNFOLDED = re.compile(f"[{MARKS}İёЁΆΈΉΊΌΎΏΐΪΫάέήίΰϊϋόύώς\u1f00-\u1fffآأإٱىیکة]")
_SAME_LETTER = {"ς": "σ", "ٱ": "ا", "ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه", "\u0640": ""}

# The high bytes of a text's UTF-16 show which scripts it has, far more cheaply than a regex does.
_PLAIN_BLOCKS = bytes((0x00, 0x01, 0x02, 0x04, 0x1E, *range(0x20, 0x28)))  # Latin, Cyrillic, signs
_BLOCKS_WITH_INVISIBLES = (0x03, 0x20, 0xFE)
_BLOCKS_WITH_MARKS = (0x03, 0x05, 0x06, 0x1F)
_BLOCKS_OF_OTHER_WIDTH = (0xFB, 0xFC, 0xFD, 0xFE, 0xFF)
_SPACED_BLOCKS = bytes(
    {*range(0x100)} - {0x0E, 0x10, 0x17, 0x30, *range(0x34, 0xA0), *range(0xAC, 0xD9), 0xF9, 0xFA}
)

_LETTER_CASES = bytes(
    ord("a" if each in string.ascii_lowercase else "A" if each in string.ascii_uppercase else " ")
    for each in map(chr, range(256))
)
_FROM_HUMP = re.compile(rb"A(?:(?<=aA)|Aaa)[Aa]*+")  # in a text's letter cases
_WORD_OR_GAP = bytes(ord("a" if byte > 127 or chr(byte).isalnum() else " ") for byte in range(256))
_LENGTH_SAMPLE = 500


@cache
def analyzer(*, stem: bool) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(MAX_TERM_BYTES))
    builder = builder.filter(Filter.lowercase()).filter(Filter.ascii_fold())
    return (builder.filter(Filter.stemmer("english")) if stem else builder).build()


@lru_cache(maxsize=2048)
def terms(text: str, *, stem: bool = True) -> Phrase:
    """Returns the terms of a word or a query. For a long text, use `uncached_terms`."""
    return tuple(uncached_terms(text, stem=stem))


def uncached_terms(text: str, *, stem: bool = True) -> list[str]:
    return analyzer(stem=stem).analyze(prepare(text))


def prepare(text: str) -> str:
    """Gives each letter one spelling, spells out `++` and `#`, and spaces out unspaced scripts."""
    if "+" in text:
        text = _PLUS_PLUS.sub("plusplus ", text)
    if "#" in text:
        text = _SHARP.sub("sharp ", text)
    if text.isascii():
        return text
    text = text.replace("ё", "е").replace("Ё", "Е").replace("İ", "I")
    blocks = _blocks(text)
    if "\u00ad" in text or any(map(blocks.__contains__, _BLOCKS_WITH_INVISIBLES)):
        text = _INVISIBLE.sub("", text)
    if not blocks.translate(None, _PLAIN_BLOCKS):
        return text
    if any(map(blocks.__contains__, _BLOCKS_OF_OTHER_WIDTH)):
        text = _OTHER_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
        blocks = _blocks(text)
    text = unicodedata.normalize("NFC", text)
    if any(map(blocks.__contains__, _BLOCKS_WITH_MARKS)):
        for character in set(_UNFOLDED.findall(text)):
            text = text.replace(character, _plain_letter(character))
    if blocks.translate(None, _SPACED_BLOCKS) or 0x11 in blocks:  # NFC joins Hangul's letters
        parts = _UNSPACED_RUN.split(text)
        parts[1::2] = map(methodcaller("replace", "", " "), parts[1::2])
        text = "".join(parts)
    return text


def is_unspaced(term: str) -> bool:
    return _UNSPACED_RUN.match(term) is not None


def camel_parts(text: str) -> list[str]:
    """Returns each camelCase name in a text once, with spaces between its parts."""
    data = text.encode()
    cases = data.translate(_LETTER_CASES)
    names: dict[bytes, None] = {}
    for rest in _FROM_HUMP.finditer(cases):
        at, end = rest.span()
        names[data[cases.rfind(b" ", 0, at) + 1 : end]] = None
    return [_split_name(name) for name in names if len(name) < MAX_TERM_BYTES]


def split_humps(text: str) -> str:
    return _HUMP.sub(" ", text)


def estimated_length(prepared: str) -> int:
    """Estimates how many terms a prepared text has, from a sample in its middle."""
    start = max(0, (len(prepared) - _LENGTH_SAMPLE) // 2)
    sample = prepared[start : start + _LENGTH_SAMPLE]
    words = (b" " * (not start) + sample.encode().translate(_WORD_OR_GAP)).count(b" a")
    return words * len(prepared) // (len(sample) or 1)


@lru_cache(maxsize=4096)
def _split_name(name: bytes) -> str:
    return split_humps(name.decode())


def _blocks(text: str) -> bytes:
    return text.encode("utf-16-le")[1::2]


@cache
def _plain_letter(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return "" if unicodedata.combining(base) else _SAME_LETTER.get(base, base)
