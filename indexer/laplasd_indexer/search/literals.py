"""Finds text that every match of a regex must hold, so that most notes need not be searched."""

import re
from itertools import groupby

# Only the syntax that people type is understood. Any other makes the whole regex unknown.
_ATOM = (
    r"\\[^\w]|\\[dDwWsSbBAZnt]|\\[pP]\{\w+\}|\[\^?+(?:\\.|[^\[\]\\])++\]"
    r"|\((?:\?(?:[:=!]|<[=!]))?+(?![?*])|[^\\\[\]{}(*+?]"
)
_TOKEN = re.compile(rf"({_ATOM})((?:[*+?]|\{{[\d,]+\}})*+)", re.DOTALL)
_LOOKALIKES = "iIsSkK"  # without regard to case, each also matches a letter outside ASCII


def required_literals(source: str) -> list[bytes]:
    """Returns the runs of plain characters outside any group, as `bytes.lower` gives them."""
    tokens = _TOKEN.findall(source)
    if "".join(map("".join, tokens)) != source:
        return []
    characters, depth = [], 0
    for atom, repeat in tokens:
        if atom == "|" and not depth:
            return []
        depth += (atom[0] == "(") - (atom == ")")
        is_plain = atom not in ".^$|)" if len(atom) == 1 else re.fullmatch(r"\\\W", atom)
        is_lowered = atom not in _LOOKALIKES if atom.isascii() else atom.lower() == atom.upper()
        characters.append(atom[-1] if is_plain and is_lowered and not (depth or repeat) else "")
    runs = ("".join(run).encode(errors="replace").lower() for _, run in groupby(characters, bool))
    return sorted(filter(None, runs), key=len, reverse=True)
