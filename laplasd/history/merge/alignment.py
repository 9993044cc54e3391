"""Works out what one side did to each unit of the base: kept, edited, moved or deleted it.

Units are paired first, from the surest evidence to the weakest. Only then is it decided which of
the pairs have moved, so that a repeated line, such as a template's, is paired by where it belongs.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from functools import lru_cache
from itertools import pairwise, product

from rapidfuzz import fuzz

from laplasd.history.merge.sentences import TRAILING_MARKS, words_start
from laplasd.history.merge.sequences import common_pairs
from laplasd.history.merge.units import Kind, Unit

# How alike, in percent, two units must be to count as one that was edited.
CLEARLY_ALIKE, ALIKE = 82, 50
MIN_MOVED_LENGTH = 15  # a shorter line is too like others to be followed through a move and an edit
LOOKAHEAD = 25
MAX_MOVE_COMPARISONS = 20_000
MAX_COMPARED = 2000  # characters

_FRAMES = (Kind.HEADING, Kind.BOX)
_LABEL = re.compile(r"[^:]{0,40}?\w[*_\]]*:(?!\S)|[^:]{0,40}?\w:(?=[*_]+\s)|\|[^|]*\w[^|]*\|")
_MARKS = "#*+- "
_WORD = re.compile(r"\w+")


class Alignment:
    """Pairs the units of one side with those of the base, by their positions."""

    def __init__(self, base: list[Unit], units: list[Unit]) -> None:
        self.base, self.units = base, units
        self.origin: dict[int, int] = {}  # from a position on this side to one in the base
        self.became: dict[int, int] = {}  # the reverse
        self.replaced: set[int] = set()  # deleted blocks whose template a new one repeats
        self._pair_equal_units()
        self._pair_edited_units()
        self.moved: set[int] = set()  # the blocks that were given another parent or place
        self.displaced: set[int] = set()  # those, and all that went with them
        self._find_moves()

    def is_edited(self, old: int) -> bool:
        """Whether this side has the base's unit, with other words."""
        return old in self.became and self.units[self.became[old]].text != self.base[old].text

    def home(self, new: int) -> int | None:
        """Returns the base's position of the innermost old unit that contains this side's unit."""
        return next((self.origin[n] for n in self.ancestors(new) if n in self.origin), None)

    def keeps_parent(self, old: int) -> bool:
        was, now = self.base[old].parent, self.units[self.became[old]].parent
        return now == (None if was is None else self.became.get(was, -1))

    def ancestors(self, new: int) -> Iterator[int]:
        """Yields the positions of the units that contain this side's unit, innermost first."""
        return ancestors(self.units, new)

    def gaps(self, *, across_edits: bool = False) -> Iterator[tuple[list[int], list[int]]]:
        """Yields the unpaired positions, of the base and of this side, between unmoved pairs.

        With `across_edits`, units that were edited in place count as unpaired.
        """
        in_order = self._pairs_in_order()
        edited = {old for old, _ in in_order if across_edits and self.is_edited(old)}
        olds = self.became.keys() - edited
        news = {self.became[old] for old in olds}
        anchors = [(-1, -1), *(pair for pair in in_order if pair[0] not in edited)]
        for (old, new), ends in pairwise([*anchors, (len(self.base), len(self.units))]):
            if ends[0] == old + 1 or ends[1] == new + 1:
                continue
            gone = _loose(self.base, range(old + 1, ends[0]), olds)
            come = _loose(self.units, range(new + 1, ends[1]), news)
            if gone and come:
                yield gone, come

    def _pair(self, old: int, new: int) -> None:
        self.origin[new], self.became[old] = old, new

    def _pairs_in_order(self) -> list[tuple[int, int]]:
        return [(old, self.became[old]) for old in self._in_order(sorted(self.became))]

    def _in_order(self, olds: list[int]) -> list[int]:
        """Returns a longest run of the base's units that this side has in the same order."""
        now = sorted(olds, key=self.became.__getitem__)
        return olds if olds == now else [olds[n] for n, _ in common_pairs(olds, now)]

    def _find_moves(self) -> None:
        """A block moved if it went to another old parent, or past its siblings.

        Where a parent came or went, as when a heading splits a section, the text's order decides.
        """
        olds = sorted(self.became)
        settled = {old for old in olds if self.keeps_parent(old)}
        for siblings in _grouped(sorted(settled), lambda n: self.base[n].parent).values():
            self.moved |= set(siblings).difference(self._in_order(siblings))
        for old in self.became.keys() - settled:
            was, now = self.base[old], self.units[self.became[old]]
            had_parent = was.parent is None or was.parent in self.became
            has_parent = now.parent is None or now.parent in self.origin
            is_entry = was.kind is now.kind is Kind.ITEM
            if had_parent and has_parent and (is_entry or was.depth == now.depth):
                self.moved.add(old)
        for old in olds:
            if old in self.moved or (old in settled and self.base[old].parent in self.displaced):
                self.displaced.add(old)
        in_place = set(self._in_order([old for old in olds if old not in self.displaced]))
        for old in olds:
            if old in settled and self.base[old].parent in self.displaced:
                self.displaced.add(old)
            elif old not in in_place:
                self.moved.add(old)
                self.displaced.add(old)

    def _unpaired(self) -> tuple[list[int], list[int]]:
        return (
            [n for n in range(len(self.base)) if n not in self.became],
            [n for n in range(len(self.units)) if n not in self.origin],
        )

    def _pair_equal_units(self) -> None:
        self._pair_unique()
        self._pair_siblings(only_unique=True)
        for gone, come in list(self.gaps()):
            texts = [self.base[n].text for n in gone], [self.units[n].text for n in come]
            for one, other in common_pairs(*texts):
                self._pair(gone[one], come[other])
        self._pair_siblings(only_unique=False)

    def _pair_unique(self) -> None:
        """Pairs units whose text occurs once on each side, and blocks that have the same `id::`."""
        gone, come = self._unpaired()
        olds = _grouped(gone, lambda n: self.base[n].text)
        news = _grouped(come, lambda n: self.units[n].text)
        identified = []
        for text in olds.keys() & news.keys():
            if len(olds[text]) == len(news[text]) == 1:
                (old,), (new,) = olds[text], news[text]
                unit = self.base[old]
                if is_id := unit.key == "id::":
                    identified.append((unit.parent, self.units[new].parent))
                if is_id or (unit.has_words and unit.kind is not Kind.PROPERTY):
                    self._pair(old, new)
        for block, now in identified:
            if block is None or now is None or block in self.became or now in self.origin:
                continue
            self._pair(block, now)

    def _pair_siblings(self, *, only_unique: bool) -> None:
        """Pairs units of the same name whose parents are a pair, from the top down."""
        gone, come = self._unpaired()
        news = _grouped(come, lambda n: (self.units[n].parent, self.units[n].name))
        olds = _grouped(gone, lambda n: (self.base[n].parent, self.base[n].name))
        for siblings in olds.values():
            parent, name = self.base[siblings[0]].parent, self.base[siblings[0]].name
            partners = news.get((None if parent is None else self.became.get(parent, -1), name), [])
            is_distinct = self.base[siblings[0]].has_words and len(siblings) == len(partners) == 1
            if is_distinct or not only_unique:
                for old, new in zip(siblings, partners, strict=False):
                    self._pair(old, new)

    def _pair_edited_units(self) -> None:
        self._pair_in_gaps(CLEARLY_ALIKE)
        self._unpair_frames_of_other_blocks()
        self._pair_by_children()
        self._pair_repeated_items()
        self._pair_moved_and_edited()
        self._pair_in_gaps(ALIKE)
        for gone, come in list(self.gaps()):  # one line, or empty sections, in the place of others
            are_headings = all(self.base[old].kind is Kind.HEADING for old in gone)
            if len(gone) == len(come) and (len(gone) == 1 or are_headings):
                for old, new in zip(gone, come, strict=True):
                    if self._may_be_reworded(old, new):
                        self._pair(old, new)
        self._pair_siblings(only_unique=False)
        self._unpair_headings_moved_alone()

    def _unpair_headings_moved_alone(self) -> None:
        """A subheading that turns up in another section with none of its text is a new one.

        In a new section, which may come from the same template, lines that are only alike do not
        count as its text, and nor does a table's header that the template may have brought. One
        that had no text is followed only if there is no sign of a template.
        """
        filled = {unit.parent for unit in self.base}
        counts = Counter(u.text for u in self.base) | Counter(u.text for u in self.units)
        repeats = (u for u in self.units if u.kind is Kind.HEADING and counts[u.text] > 1)
        templated = {unit.parent for unit in repeats} - self.origin.keys()
        stock = {
            old
            for old, new in self.became.items()
            if self.base[old].kind in _FRAMES
            if counts[self.base[old].text] > 1 or not templated.isdisjoint(self.ancestors(new))
        }
        kept = {above for old in self.became for above in ancestors(self.base, old)}
        unedited = (old for old in self.became.keys() - stock if not self.is_edited(old))
        kept_exactly = {above for old in unedited for above in ancestors(self.base, old)}
        dropped: set[int | None] = set()
        for old, new in sorted(self.became.items()):
            was, now = self.base[old].parent, self.units[new].parent
            is_elsewhere = self.became[was] != now if was in self.became else now not in self.origin
            is_rehomed = was is not None and now is not None and is_elsewhere
            is_bare = old not in (kept if now in self.origin else kept_exactly)
            is_doubtful = is_bare and (old in filled or old in stock)
            is_new = self.base[old].kind is Kind.HEADING and is_rehomed and is_doubtful
            if is_new or was in dropped:
                dropped.add(old)
                self.replaced.add(old)
                del self.origin[self.became.pop(old)]

    def _unpair_frames_of_other_blocks(self) -> None:
        """Tells a new block from a deleted one that was made from the same template.

        They share subheadings and table headers, but none of the content.
        """
        filled: set[int] = set()
        kept: set[int] = set()
        for old, unit in enumerate(self.base):
            if unit.kind not in _FRAMES and unit.has_words:
                filled.update(ancestors(self.base, old))
                kept.update(ancestors(self.base, old) if old in self.became else ())
        emptied = filled - kept - self.became.keys()
        new_frames = {
            unit.text
            for unit in self.units
            if unit.kind in _FRAMES and unit.parent is not None and unit.parent not in self.origin
        }
        roots = emptied & {
            unit.parent
            for old, unit in enumerate(self.base)
            if unit.text in new_frames or old in self.became
        }
        for old, unit in enumerate(self.base):
            if old in roots or unit.parent in self.replaced:
                self.replaced.add(old)
                if old in self.became:
                    del self.origin[self.became.pop(old)]

    def _pair_by_children(self) -> None:
        """Pairs a heading or list item that was reworded, by the children that it has kept."""
        sizes = Counter(unit.parent for unit in self.base)
        votes = Counter(
            (self.base[old].parent, self.units[new].parent) for old, new in self.became.items()
        )
        for (old, new), count in votes.most_common():
            if old is None or new is None or old in self.became or new in self.origin:
                continue
            if 2 * count > sizes[old] and self.base[old].kind is self.units[new].kind:
                self._pair(old, new)

    def _pair_repeated_items(self) -> None:
        """Follows an item that others repeat, if it alone left one old parent for another."""
        gone, come = self._unpaired()
        olds = _grouped(
            [n for n in gone if self.base[n].parent in self.became], lambda n: self.base[n].text
        )
        news = _grouped(
            [n for n in come if self.units[n].parent in self.origin], lambda n: self.units[n].text
        )
        for text in olds.keys() & news.keys():
            unit = self.base[olds[text][0]]
            if (
                len(olds[text]) == len(news[text]) == 1
                and unit.kind is Kind.ITEM
                and unit.has_words
            ):
                self._pair(olds[text][0], news[text][0])
        self._pair_siblings(only_unique=True)

    def _may_be_reworded(self, old: int, new: int) -> bool:
        """Whether two units that have no words in common could still be one."""
        one, other = self.base[old], self.units[new]
        same_parent = other.parent == (None if one.parent is None else self.became.get(one.parent))
        return one.has_words and same_parent and one.kind is other.kind and _may_become(one, other)

    def _likeness_in_context(self, old: int, new: int) -> float:
        """Rows and list items resemble each other by chance, so their parents have a say."""
        one, other = self.base[old], self.units[new]
        if old in self.replaced:
            return 0
        likeness = _likeness(one, other)
        partner = -1 if one.parent is None else self.became.get(one.parent)
        parent = (
            -1 if other.parent is None else other.parent if other.parent in self.origin else None
        )
        is_entry = {one.kind, other.kind} <= {Kind.ITEM, Kind.ROW}
        changes_rank = (one.kind is Kind.HEADING) != (other.kind is Kind.HEADING)
        is_orphan = one.kind is Kind.HEADING and partner is None  # its section is gone
        is_doubtful = changes_rank or ((is_entry or is_orphan) and partner != parent)
        return 0 if is_doubtful and likeness < CLEARLY_ALIKE else likeness

    def _pair_in_gaps(self, threshold: float) -> None:
        """Pairs the most alike units of each gap first, and never so that two pairs cross."""
        for gone, come in list(self.gaps()):
            nearby = (
                (old, new)
                for n, old in enumerate(gone)
                for middle in [n * len(come) // len(gone)]
                for new in come[max(middle - LOOKAHEAD, 0) : middle + LOOKAHEAD]
            )
            chosen = [(-1, -1), (len(self.base), len(self.units))]
            for old, new in self._by_likeness(nearby, threshold):
                at = bisect(chosen, (old, new))
                (old_before, new_before), (old_after, new_after) = chosen[at - 1 : at + 1]
                if old_before < old < old_after and new_before < new < new_after:
                    chosen.insert(at, (old, new))
                    self._pair(old, new)

    def _pair_moved_and_edited(self) -> None:
        gone, come = self._unpaired()
        if len(gone) * len(come) > MAX_MOVE_COMPARISONS:
            return
        in_moved_block = self.became.keys() - {old for old, _ in self._pairs_in_order()}
        moved_blocks = {(old, self.became[old]) for old in in_moved_block}
        candidates = (
            (old, new)
            for old, new in product(gone, come)
            if (self.base[old].parent, self.units[new].parent) in moved_blocks
            or _is_clear_edit(self.base[old], self.units[new])
        )
        for old, new in self._by_likeness(candidates, ALIKE):
            if old not in self.became and new not in self.origin:
                self._pair(old, new)

    def _by_likeness(
        self, candidates: Iterable[tuple[int, int]], threshold: float
    ) -> list[tuple[int, int]]:
        scored = ((-self._likeness_in_context(old, new), old, new) for old, new in candidates)
        return [(old, new) for _, old, new in sorted(s for s in scored if -s[0] >= threshold)]


def ancestors(units: Sequence[Unit], position: int) -> Iterator[int]:
    parent = units[position].parent
    while parent is not None:
        yield parent
        parent = units[parent].parent


def _loose(units: Sequence[Unit], gap: range, paired: Set[int]) -> list[int]:
    """Returns a gap's unpaired units, without those in a block that moved from or to there."""
    taken = {n for n in gap if n in paired}
    for n in gap if taken else ():
        if units[n].parent in taken:
            taken.add(n)
    return [n for n in gap if n not in taken]


def _grouped(positions: list[int], key: Callable[[int], Hashable]) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for position in positions:
        groups.setdefault(key(position), []).append(position)
    return groups


def _may_become(old: Unit, new: Unit) -> bool:
    if Kind.PROPERTY in (old.kind, new.kind):
        return old.name == new.name
    return len(old.lines) == len(new.lines) or old.kind is new.kind


@lru_cache(maxsize=4 * LOOKAHEAD)
def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


@lru_cache(maxsize=1024)
def _compared(text: str) -> str:
    return TRAILING_MARKS.sub("", text[:MAX_COMPARED])


def _is_extended(old: Unit, new: Unit) -> bool:
    """Whether a line was only added to, or a list item only ticked."""
    if old.kind is new.kind is Kind.ITEM and (words := _entry(old.text)):
        return _entry(new.text).startswith(words)
    return len(old.text) >= MIN_MOVED_LENGTH and new.text.startswith(old.text)


@lru_cache(maxsize=1024)
def _entry(text: str) -> str:
    """Returns a list item's words, each with a space after it."""
    return "".join(f"{word} " for word in _compared(text)[words_start(text) :].split())


def _is_clear_edit(old: Unit, new: Unit) -> bool:
    """Whether a unit can be told to be an edit of another, wherever it stands."""
    if old.kind is Kind.PROPERTY or old.text == new.text:
        return False
    first, second = _compared(old.text), _compared(new.text)
    is_long = len(first) >= MIN_MOVED_LENGTH
    is_alike = is_long and fuzz.ratio(first, second, score_cutoff=CLEARLY_ALIKE) > 0
    return is_alike or _is_extended(old, new)


def _likeness(old: Unit, new: Unit) -> float:
    """Returns, in percent, how likely `new` is to be an edit of `old`."""
    if not old.has_words or not _may_become(old, new):
        return 0
    first, second = _compared(old.text), _compared(new.text)
    ratio = fuzz.ratio(first, second)
    if ratio >= CLEARLY_ALIKE:
        return ratio
    if _is_extended(old, new):
        return CLEARLY_ALIKE
    words = _words(first)
    keeps_words = 2 * len(words & _words(second)) >= len(words) > 0
    label = _LABEL.match(first)
    if label and second.startswith(label[0]):
        return ALIKE + 15 + ratio / 10
    # In a short line, the bullet or the heading's marks would be most of the likeness.
    is_near = ratio >= 60 and fuzz.ratio(first.lstrip(_MARKS), second.lstrip(_MARKS)) >= 60
    is_alike = keeps_words or is_near or second.startswith(first) or first.startswith(second)
    return ALIKE + ratio / 10 if is_alike else 0
