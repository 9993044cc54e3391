"""Joins two runs of units that the two sides inserted at the same place.

A heading or list item that both sides added appears once, with the children of both. Nothing else
is mixed: what lies inside different blocks stays apart, and so do two tables or callouts.

What both added is taken to come from a template, whose boxes were open and whose fields were
empty. That blank form is the base against which two versions of a line merge. In a note that both
made, a table with one header is the template's, and so is a bullet with nothing after it.
"""

import re
from dataclasses import replace
from itertools import pairwise, takewhile
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz import fuzz, process

from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.sentences import words_start
from laplasd.history.merge.sequences import common_pairs
from laplasd.history.merge.unit_merge import Placed, merge_unit
from laplasd.history.merge.units import Kind, Unit

# Two new lines that are this long and this alike are versions of one line, and not two entries.
MIN_VERSION_LENGTH, VERSION_LIKENESS = 60, 85
MAX_COMPARISONS = 20_000

_TICK = re.compile(r"(?<=[-*+.)] )(?:\[.\]|DONE|TODO)(?= )| ✅ [\d-]+$")
_FIELD = re.compile(r"(?:[-*+>] )?[*_]*[^\W\d][\w ]{0,30}[*_]*::?[*_]*(?= |$)")


class _Block(NamedTuple):
    head: Placed
    children: list[Placed]

    @property
    def unit(self) -> Unit:
        return self.head.unit

    @property
    def texts(self) -> list[str]:
        return [each.unit.text for each in (self.head, *self.children)]


def union(
    mine: list[Placed], theirs: list[Placed], resolver: Resolver, *, is_new_note: bool
) -> list[Placed]:
    """`is_new_note` says that both sides made the note, most likely from one template."""
    if not mine or not theirs:
        return mine or theirs
    ours, other = _blocks(mine), _blocks(theirs)
    partners = _partners(ours, other, is_new_note)
    rivals = _rivals(ours, other, partners) if is_new_note else {}
    partners |= rivals
    joined = {two: one for one, two in partners.items()}
    ones, twos = sorted(partners), sorted(joined)
    anchors = [(ones[n], twos[m]) for n, m in common_pairs([partners[one] for one in ones], twos)]

    def with_partner(two: int) -> _Block:
        if two not in joined:
            return other[two]
        one = ours[joined[two]]
        if joined[two] in rivals:
            return _choose(one, other[two], resolver)
        children = union(one.children, other[two].children, resolver, is_new_note=is_new_note)
        return _Block(_join_heads(one.head, other[two].head, resolver), children)

    merged: list[_Block] = []
    for (one, two), (one_end, two_end) in pairwise([(-1, -1), *anchors, (len(ours), len(other))]):
        only_mine = [ours[n] for n in range(one + 1, one_end) if n not in partners]
        runs = only_mine, [with_partner(n) for n in range(two + 1, two_end)]
        if is_new_note:
            runs = _unless_filled(*runs, resolver), _unless_filled(runs[1], runs[0], resolver)
        merged += _side_by_side(*runs)
        if two_end < len(other):
            merged.append(with_partner(two_end))
    return [each for block in merged for each in (block.head, *block.children)]


def _blocks(units: list[Placed]) -> list[_Block]:
    blocks: list[_Block] = []
    for each in units:
        if blocks and each.unit.depth > blocks[-1].unit.depth:
            blocks[-1].children.append(each)
        else:
            blocks.append(_Block(each, []))
    return blocks


def _partners(mine: list[_Block], theirs: list[_Block], is_new_note: bool) -> dict[int, int]:
    """Pairs the blocks that both sides added, as positions in `mine` and in `theirs`."""
    partners: dict[int, int] = {}
    taken: set[int] = set()

    def pair(one: int, two: int) -> None:
        if (
            one not in partners
            and two not in taken
            and _may_join(mine[one], theirs[two], is_new_note)
        ):
            partners[one] = two
            taken.add(two)

    def form(unit: Unit) -> str:  # two fields that are both filled may be two entries
        blank = blank_form(unit.text)
        return blank if blank in texts or not _FIELD.match(blank) else unit.name

    texts = {block.unit.text for block in mine + theirs}
    for name in (attrgetter("name"), form):
        names = [
            [name(b.unit) if b.unit.has_words else object() for b in side]
            for side in (mine, theirs)
        ]
        for one, two in common_pairs(*names):
            pair(one, two)
        free = {names[1][two]: two for two in range(len(theirs)) if two not in taken}
        for one, each in enumerate(names[0]):
            if each in free:
                pair(one, free[each])
    long = {n: b.unit.text for n, b in enumerate(theirs) if n not in taken and _is_long(b.unit)}
    for one, block in enumerate(mine if len(mine) * len(long) <= MAX_COMPARISONS else ()):
        if one not in partners and _is_long(block.unit):
            best = process.extractOne(
                block.unit.text, long, scorer=fuzz.ratio, score_cutoff=VERSION_LIKENESS
            )
            if best:
                pair(one, best[2])
    return partners


def _rivals(mine: list[_Block], theirs: list[_Block], partners: dict[int, int]) -> dict[int, int]:
    """Pairs blocks that open differently, yet share a passage: they are drafts of one block."""
    taken = set(partners.values())
    holders = {
        each.unit.text: two
        for two, block in enumerate(theirs)
        for each in block.children
        if two not in taken and _is_long(each.unit) and not each.unit.text.endswith(("?", ":"))
    }  # a line that ends like that is probably a template's prompt
    rivals = {
        holders[each.unit.text]: one
        for one, block in enumerate(mine)
        for each in block.children
        if one not in partners and each.unit.text in holders
    }
    return {one: two for two, one in rivals.items()}


def _choose(mine: _Block, theirs: _Block, resolver: Resolver) -> _Block:
    ours, other = ([block.head, *block.children] for block in (mine, theirs))
    resolver.note_combined(*(each.unit.lines for each in ours + other))
    kept = {"mine": ours, "theirs": other, "both": ours + other}[resolver.decide(None, mine.texts)]
    return _Block(kept[0], kept[1:])


def _is_long(unit: Unit) -> bool:
    return len(unit.text) >= MIN_VERSION_LENGTH and unit.kind in (Kind.TEXT, Kind.ITEM, Kind.FENCE)


def _may_join(mine: _Block, theirs: _Block, is_new_note: bool) -> bool:
    captions = {mine.unit.caption, theirs.unit.caption}
    is_captioned_apart = len(captions - {""}) == 2 and not is_new_note
    if is_captioned_apart and not _is_long(mine.unit):
        return False
    if is_new_note and mine.unit.opens_table and len(captions) == 1:
        return True
    if mine.unit.kind is Kind.BOX:  # one may only continue the other
        return all(one == two for one, two in zip(mine.texts, theirs.texts, strict=False))
    return True


def blank_form(line: str) -> str:
    """Returns a line as a template has it: a field with no value, or a task with an open box."""
    if field := _FIELD.match(line):
        return field[0]
    return _TICK.sub(lambda tick: {"[": "[ ]", " ": ""}.get(tick[0][0], "TODO"), line)


def _join_heads(mine: Placed, theirs: Placed, resolver: Resolver) -> Placed:
    unit, other = mine.unit, theirs.unit
    if unit.text != other.text:
        resolver.note_combined(unit.lines, other.lines)
        forms = {blank_form(unit.text), blank_form(other.text)}
        blanks = (each for each in (unit, other) if forms == {each.text})
        unit = merge_unit(next(blanks, replace(unit, lines=("",))), unit, other, resolver)
    return Placed(unit, mine.mine, theirs.theirs)


def _unless_filled(blocks: list[_Block], others: list[_Block], resolver: Resolver) -> list[_Block]:
    """Leaves out a side's empty bullets, if the other side has written an item in their place."""
    if not any(each.unit.kind is Kind.ITEM and not _is_empty_item(each) for each in others):
        return blocks
    resolver.note_combined(*(each.unit.lines for each in blocks if _is_empty_item(each)))
    return [each for each in blocks if not _is_empty_item(each)]


def _is_empty_item(block: _Block) -> bool:
    text = f"{block.unit.text} "
    return block.unit.kind is Kind.ITEM and not block.children and words_start(text) == len(text)


def _side_by_side(mine: list[_Block], theirs: list[_Block]) -> list[_Block]:
    """Puts what continues the text above first, and otherwise theirs before mine."""
    for few, many in ((mine, theirs), (theirs, mine)):
        present = {block.unit.text for block in many}
        if all(not (b.unit.has_words or b.children) and b.unit.text in present for b in few):
            return many  # such as a rule or an empty bullet that both sides have
    ranked = sorted([*_ranked(theirs), *_ranked(mine)], key=lambda each: each[0])
    return [block for _, block in ranked]


def _ranked(blocks: list[_Block]) -> list[tuple[tuple[int, int], _Block]]:
    """A deeper block belongs to the one above. So does a list item, or a line with no gap above."""
    items = len(list(takewhile(lambda b: b.unit.kind is Kind.ITEM and not b.unit.blanks, blocks)))
    rest = 2 if blocks[items:] and blocks[items].unit.blanks else 1
    return [((-b.unit.depth, 0 if n < items else rest), b) for n, b in enumerate(blocks)]
