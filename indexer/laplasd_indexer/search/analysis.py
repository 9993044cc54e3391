"""Text to terms: the same steps for notes, queries and highlights."""

import re
import unicodedata
from functools import lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

MAX_TERM_BYTES = 128

# Scripts written without spaces get one term a character, and are searched as phrases.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"  # CJK
)
MARKS = "\u0300-\u036f"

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


@lru_cache(maxsize=8192)
def terms(text: str, *, stem: bool = True) -> tuple[str, ...]:
    return tuple(_analyzer(stem).analyze(prepare(text)))


@lru_cache
def _analyzer(stem: bool) -> TextAnalyzer:
    return new_analyzer(stem=stem)
