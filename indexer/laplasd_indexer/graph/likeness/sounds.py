"""Transliterates names, and computes phonetic keys on which their usual spellings agree."""

import re
from collections.abc import Callable

from unidecode import unidecode


def romanised(name: str) -> str:
    """Spells a name in lower-case Latin letters. This is the only use of Unidecode (GPL)."""
    return (name if name.isascii() else unidecode(name)).lower().strip()


def rewriter(rules: dict[str, str]) -> Callable[[str], str]:
    """Returns a function that applies the first fitting rule at each place, in one pass."""
    pattern = re.compile("|".join(f"({rule})" for rule in rules))
    results = ["", *rules.values()]
    return lambda text: pattern.sub(lambda found: results[found.lastindex or 0], text)


# Where Unidecode's letter-by-letter reading is not how the language is spoken.
_as_spoken = rewriter(
    {"ου": "u", "αυ": "av", "ευ": "ev", "μπ": "b", "^ντ": "d", "γγ": "ng", "[ηυ]": "i", "β": "v"}
    | {"[っッー]": "", "[ふフ](?![ァィェォ])": "fu", "[じジぢヂ]": "ji", "フ": "f", "ं": "n"}
    | {"[عءאע]": "a", "ة": "a", "ج": "j", "[یى]": "i", "ک": "k", "[צץ]": "z", "ח": "h"}
)
_kana = rewriter({"(?<=[hj])iy": "", "iy(?=[auo])": "y", "ou": "o", "(?<=yo)u": ""})
_consonants = rewriter(
    {"s[hc]ch|t?s?ch|[ks]h|[cs]z": "h", "d?zh|dj": "i", "ph": "f", "(?<=[tgdb])h": ""}
    | {"t[sz]": "z", "c(?=[eiy])": "s", "[cq]": "k", "x": "ks", "w": "v", "[yj]|ee": "i"}
    | {"o[ou]|ue": "u", "[^a-z+#]": ""}
)
_DOUBLED = re.compile(r"(.)\1+")
_GLIDE = re.compile("i(?=e)")
_VOWELS = str.maketrans("", "", "aeiou")
_UNWRITTEN = str.maketrans("pbsgc", "fvzkk", "aeiouh")


def spoken(word: str, script: str) -> str:
    """Returns a word in Latin letters, as its language pronounces it."""
    latin = word if word.isascii() else romanised(_as_spoken(word)).replace(" ", "")
    return _kana(latin) if script in ("HIRAGANA", "KATAKANA") else latin


def sound(latin: str) -> str:
    """Returns a phonetic key, which is equal for `Tchaikovsky` and `Chaikovskii`."""
    return _GLIDE.sub("", _DOUBLED.sub(r"\1", _consonants(latin)))


def consonants(its_sound: str) -> str:
    return its_sound.translate(_VOWELS)


def skeleton(its_sound: str) -> str:
    """Returns a still coarser key, for scripts that omit vowels and write some as consonants."""
    return _DOUBLED.sub(r"\1", its_sound.translate(_UNWRITTEN).replace("v", "")) or its_sound
