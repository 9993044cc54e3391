"""Keeps apart two footnotes that the two sides added under the same label."""

import re
from itertools import count

_DEFINITION = re.compile(r"^[ \t]*(?:- )?\[(\^|fn:)([^\]\s]+)\](?::|(?<=\d\]) )(.*)", re.MULTILINE)
_CODE_OR_LABEL = re.compile(
    r"^ *```(?s:.*?)(?:^ *```|\Z)|`[^`\n]*`|\[(\^|fn:)([^\]\s]+)\]", re.MULTILINE
)


def with_free_labels(base: str, mine: str, theirs: str) -> str:
    """Returns my text with a new label for each footnote whose label they have also taken."""
    old, ours, other = (_definitions(text) for text in (base, mine, theirs))
    clashing = [
        label for label in ours if label not in old and other.get(label, ours[label]) != ours[label]
    ]
    if not clashing:
        return mine
    used = {found[2] for text in (base, mine, theirs) for found in _CODE_OR_LABEL.finditer(text)}
    renamed = {}
    for label in clashing:
        stem = "" if label.isdecimal() else f"{label}-"
        renamed[label] = next(f"{stem}{n}" for n in count(2) if f"{stem}{n}" not in used)
        used.add(renamed[label])
    return _CODE_OR_LABEL.sub(
        lambda found: f"[{found[1]}{renamed[found[2]]}]" if found[2] in renamed else found[0], mine
    )


def _definitions(text: str) -> dict[str, str]:
    return {found[2]: found[3].strip() for found in _DEFINITION.finditer(text)}
