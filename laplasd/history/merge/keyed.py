"""Merge front matter and block properties by key, and their lists by item."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from laplasd.history.merge.units import PROPERTY, Keep, Lines

Key = tuple[bytes, int]  # with its count so far, as a key may repeat

_YAML_KEY = re.compile(rb"([^\s#-][^:]*):(?:\s|$)")
_FLOW_LIST = re.compile(rb"([^:]+:\s*)\[(?!\[)(.*)\]\s*")
_PROPERTY_LIST = re.compile(rb"(\s*(?:tags|alias)::\s*)(.*)", re.IGNORECASE)
_ITEM = re.compile(rb"""\s*((?:"[^"]*"|'[^']*'|\[\[[^\]]*\]\]|[^,])+)""")
_BLOCK_ITEM = re.compile(rb"(\s*- )(.+)")


@dataclass
class Disputes:
    """What one merge has had to decide."""

    keep: Keep
    has_conflict: bool = False
    absorbed: set[bytes] = field(default_factory=set)  # lines whose items live on in another line

    def settle(self, mine: Lines, theirs: Lines) -> Lines:
        self.has_conflict = True
        return {"mine": mine, "theirs": theirs, "both": mine + theirs}[self.keep]


def merge_value(base: Lines, mine: Lines, theirs: Lines, disputes: Disputes) -> Lines:
    """An edit wins over a deletion, which is no lines."""
    if mine in (base, theirs) or (not mine and theirs != base):
        return theirs
    return mine if theirs == base or not theirs else disputes.settle(mine, theirs)


def merge_keyed(
    base: Lines, mine: Lines, theirs: Lines, disputes: Disputes, *, is_yaml: bool
) -> Lines:
    old, ours, other = (_entries(lines, is_yaml) for lines in (base, mine, theirs))
    merged: list[bytes] = []
    for key in _in_both_orders(list(ours), list(other)):
        sides = old.get(key, ()), ours.get(key, ()), other.get(key, ())
        if len(set(sides)) == 3 and all(sides[1:]):
            if as_list := _merge_lists(*sides):
                disputes.absorbed.update(sides[1] + sides[2])
                merged += as_list
                continue
            if disputes.keep == "both":  # a key can stand only once
                merged += (*sides[1], *(b"# " + line if is_yaml else line for line in sides[2]))
                continue
        merged += merge_value(*sides, disputes)
    return tuple(merged)


def _entries(lines: Iterable[bytes], is_yaml: bool) -> dict[Key, Lines]:
    entries: dict[Key, Lines] = {}
    counts: Counter[bytes] = Counter()
    for line in lines:
        named = (_YAML_KEY if is_yaml else PROPERTY).match(line)
        if named or not entries or (is_yaml and line.startswith(b"#")):
            name = named[named.lastindex or 0].lower() if named else line
            counts[name] += 1
            entries[name, counts[name]] = (line,)
        else:
            entries[next(reversed(entries))] += (line,)
    return entries


def _in_both_orders(mine: list[Key], theirs: list[Key]) -> list[Key]:
    """Each key of theirs alone follows the shared key that it follows there."""
    followers: dict[Key | None, list[Key]] = {}
    shared, last = set(mine), None
    for key in theirs:
        if key in shared:
            last = key
        else:
            followers.setdefault(last, []).append(key)
    return [
        *followers.get(None, ()),
        *(each for key in mine for each in (key, *followers.get(key, ()))),
    ]


def _merge_lists(base: Lines, mine: Lines, theirs: Lines) -> Lines | None:
    old, ours, other = _items(base) or [], _items(mine), _items(theirs)
    if ours is None or other is None:
        return None
    removed = set(old) - (set(ours) & set(other))
    items = [item for item in dict.fromkeys(ours + other) if item not in removed]
    if one_line := _PROPERTY_LIST.fullmatch(mine[0]):
        return (one_line[1] + b", ".join(items),)
    if len(theirs) == 1 and (one_line := _FLOW_LIST.fullmatch(mine[0])):
        return (one_line[1] + b"[" + b", ".join(items) + b"]",)
    bullet = _BLOCK_ITEM.match(mine[-1])
    return (
        mine[0].partition(b":")[0] + b":",
        *((bullet[1] if bullet else b"  - ") + item for item in items),
    )


def _items(entry: Lines) -> list[bytes] | None:
    if len(entry) == 1 and (
        one_line := _PROPERTY_LIST.fullmatch(entry[0]) or _FLOW_LIST.fullmatch(entry[0])
    ):
        return [item.strip() for item in _ITEM.findall(one_line[2]) if item.strip()]
    bullets = [_BLOCK_ITEM.fullmatch(line) for line in entry[1:] if line.strip()]
    if not entry or not entry[0].rstrip().endswith(b":") or len({b and b[1] for b in bullets}) > 1:
        return None
    return [bullet[2].strip() for bullet in bullets if bullet] if all(bullets) else None
