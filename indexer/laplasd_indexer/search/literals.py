"""Reads a regex for quicker ways to tell that a note has no match."""

import re
import sys
from array import array
from functools import cache
from itertools import groupby, islice

# Only the syntax that people type is understood. Any other makes the whole regex unknown.
_ATOM = (
    r"\\[^\w]|\\[dDwWsSbBAZnt]|\\[pP]\{\w+\}|\[\^?+(?:\\.|[^\[\]\\])++\]"
    r"|\((?:\?(?:[:=!]|<[=!]))?+(?![?*])|[^\\\[\]{}(*+?]"
)
_TOKEN = re.compile(rf"({_ATOM})((?:[*+?]|\{{[\d,]+\}})*+)", re.DOTALL)
_LOOKALIKES = "iIsSkK"  # without regard to case, each also matches a letter outside ASCII
_LETTERS_TRIED = 2


def required_literals(source: str) -> list[set[bytes]]:
    """Returns sets of which a match has one member each, once `bytes.lower` has been applied."""
    plain = _plain_characters(source)
    # Bytes are lowered only in ASCII, so other letters are sought singly, in each of their cases.
    cased = dict.fromkeys(c for c in plain if not c.isascii() and c.lower() != c.upper())
    kept = ("" if c in cased or c in _LOOKALIKES else c for c in plain)
    runs = ("".join(run).encode(errors="replace").lower() for _, run in groupby(kept, bool))
    longest_first = sorted(filter(None, runs), key=len, reverse=True)
    letters = list(map(_cases_of, islice(cased, _LETTERS_TRIED)))
    first_bytes = [{each[:1] for each in cases} for cases in letters]  # far quicker to seek
    return [*first_bytes, *letters, *({each} for each in longest_first)]


def without_leading_repeat(source: str) -> str:
    """Returns a regex that finds something in the same texts: `\\wing` for `\\w+ing`.

    The engine would try such a repeat to its end from every character.
    """
    atom, repeat = next(iter(_tokens(source)), ("", ""))
    if repeat.removesuffix("?") not in ("*", "+") or atom[0] in "()|":
        return source
    return atom * (repeat[0] == "+") + source[len(atom + repeat) :]


def _tokens(source: str) -> list[tuple[str, str]]:
    """Returns each atom with its repeat, or nothing if any is not understood."""
    tokens = _TOKEN.findall(source)
    return tokens if "".join(map("".join, tokens)) == source else []


def _plain_characters(source: str) -> list[str]:
    """Returns each character that must match itself, and an empty text for any other part."""
    characters, depth = [], 0
    for atom, repeat in _tokens(source):
        if atom == "|" and not depth:
            return []
        depth += (atom[0] == "(") - (atom == ")")
        is_plain = atom not in ".^$|)" if len(atom) == 1 else re.fullmatch(r"\\\W", atom)
        characters.append(atom[-1] if is_plain and not (depth or repeat) else "")
    return characters


@cache
def _cases_of(letter: str) -> set[bytes]:
    """Asks the engine that will search, since some letters have three cases."""
    import regex

    return {each.encode().lower() for each in regex.findall(f"(?i){letter}", _alphabet())}


def _alphabet() -> str:
    """Holds every character that has a case."""
    return array("I", range(0x20000)).tobytes().decode(f"utf-32-{sys.byteorder[0]}e", "ignore")
