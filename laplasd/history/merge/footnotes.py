"""Keeps apart two footnotes that the two sides added under the same label."""

import re
from itertools import count

from laplasd_indexer.tree import Dialect, Splice, Tree

_DEFINITION = re.compile(r"[ \t]*(?:- )?\[(?:\^|fn:)([^\]\s]+)\](?::|(?<=\d\]) )")
_LABEL = re.compile(r"(?:(?<=\[\^)|(?<=\[fn:))[^\]\s]+(?=\])")


def with_free_labels(base: str, mine: str, theirs: str, dialect: Dialect) -> str:
    """Returns my text with a new label for each footnote whose label they have also taken."""
    if "[^" not in mine and "[fn:" not in mine:
        return mine
    trees = [Tree(text, dialect) for text in (base, mine, theirs)]
    old, ours, other = map(_definitions, trees)
    used = {label for tree in trees for label in _LABEL.findall(tree.plain)}
    renamed = {}
    for label, text in ours.items():
        if label not in old and other.get(label, text) != text:
            stem = "" if label.isdecimal() else f"{label}-"
            renamed[label] = next(f"{stem}{n}" for n in count(2) if f"{stem}{n}" not in used)
            used.add(renamed[label])
    lines = list(trees[1].lines)
    for number, masked in enumerate(trees[1].masked):
        for found in reversed(list(_LABEL.finditer(masked))):
            if found[0] in renamed:
                line = lines[number]
                lines[number] = line[: found.start()] + renamed[found[0]] + line[found.end() :]
    return trees[1].spliced(Splice(0, len(lines), lines))


def _definitions(tree: Tree) -> dict[str, str]:
    found = zip(map(_DEFINITION.match, tree.masked), tree.lines, strict=True)
    return {each[1]: line[each.end() :].strip() for each, line in found if each}
