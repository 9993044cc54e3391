"""Text to terms: the same steps for notes, queries and highlights."""

import re
import unicodedata
from functools import lru_cache
from string import ascii_letters

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

MAX_TERM_BYTES = 128

# Scripts written without spaces get one term a character, and are searched as phrases.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"  # CJK
)
MARKS = "\u0300-\u036f"

# Where a new part of a camelCase name begins, as in `get|User` and `HTTP|Server`.
HUMP = "(?:(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z][a-z]))"

Phrase = tuple[str, ...]

_HUMP = re.compile(HUMP)
# The same places, found faster by leading with the capital.
_FROM_HUMP = re.compile("[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z][a-z]))[A-Za-z]*")
_WORD_OR_GAP = bytes(ord("a" if byte > 127 or chr(byte).isalnum() else " ") for byte in range(256))
_SAMPLE = 500
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
# The accents that tantivy's ASCII folding misses: Greek, ё, İ, and marks that compose with nothing.
_UNFOLDED = re.compile(f"[{MARKS}İёЁΆΈΉΊΌΎΏΐΪΫάέήίΰϊϋόύώς\u1f00-\u1fff]")
# The high bytes of UTF-16 show a text's scripts far more cheaply than the regexes do.
_SPACED_BLOCKS = bytes(
    {*range(0x100)} - {0x0E, 0x10, 0x17, 0x30, *range(0x34, 0xA0), *range(0xAC, 0xD9), 0xF9, 0xFA}
)


def new_analyzer(*, stem: bool = True) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(MAX_TERM_BYTES))
    builder = builder.filter(Filter.lowercase()).filter(Filter.ascii_fold())
    return (builder.filter(Filter.stemmer("english")) if stem else builder).build()


def prepare(text: str) -> str:
    """What tantivy's own filters cannot do."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text)
    blocks = text.encode("utf-16-le")[1::2]
    if "ё" in text or "Ё" in text or "İ" in text or 0x03 in blocks or 0x1F in blocks:
        text = _UNFOLDED.sub(lambda found: _without_accent(found[0]), text)
    if blocks.translate(None, _SPACED_BLOCKS):
        text = _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", text)
    return text


@lru_cache(maxsize=1024)
def _without_accent(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0].replace("ς", "σ")
    return "" if unicodedata.combining(base) else base


def camel_parts(text: str) -> list[str]:
    """Each camelCase name once, with spaces between its parts."""
    names: dict[str, None] = {}
    for found in _FROM_HUMP.finditer(text):
        before = text[max(0, found.start() - MAX_TERM_BYTES) : found.start()]
        names[before[len(before.rstrip(ascii_letters)) :] + found[0]] = None
    return [split_humps(name) for name in names if len(name) < MAX_TERM_BYTES]


@lru_cache(maxsize=4096)
def split_humps(text: str) -> str:
    return _HUMP.sub(" ", text)


def estimated_length(prepared: str) -> int:
    """About how many terms there are, judging by the middle of the text."""
    start = max(0, (len(prepared) - _SAMPLE) // 2)
    sample = prepared[start : start + _SAMPLE]
    words = (b" " * (not start) + sample.encode().translate(_WORD_OR_GAP)).count(b" a")
    return words * len(prepared) // (len(sample) or 1)


def is_unspaced(term: str) -> bool:
    return _UNSPACED_RUN.match(term) is not None


@lru_cache(maxsize=8192)
def terms(text: str, *, stem: bool = True) -> Phrase:
    return tuple(uncached_terms(text, stem=stem))


def uncached_terms(text: str, *, stem: bool = True) -> list[str]:
    return _analyzer(stem).analyze(prepare(text))


@lru_cache
def _analyzer(stem: bool) -> TextAnalyzer:
    return new_analyzer(stem=stem)
