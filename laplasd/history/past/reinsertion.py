"""Puts some blocks of an old version of a note back into its present text, where they stood.

What is still there is not added a second time. No line of the present text is changed, except that
a property's old value takes the place of its new one, since a key can stand only once.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from laplasd.history.past.block_diff import BlockDiff, chain_at
from laplasd_indexer.notes import FIELD
from laplasd_indexer.tree import BOM, Block, Dialect, Tree


class _Edit(NamedTuple):
    """Old lines that take the place of the present ones from `start` up to `end`."""

    start: int
    end: int
    old: Sequence[int]
    above: int = 0  # blank lines to add around them
    below: int = 0


def missing_blocks(old: bytes, present: bytes, dialect: Dialect) -> list[tuple[int, int]]:
    """Lists what can be put back, each by its first and last line in `old`, counted from 1."""
    blocks = BlockDiff(old, present, dialect).missing_blocks()
    return [(lines.start + 1, lines.stop) for lines in blocks]


def reinsert(
    old: bytes,
    first: int,
    last: int,
    present: bytes,
    dialect: Dialect,
    others: Iterable[bytes] = (),
) -> tuple[bytes, int | None]:
    """Returns the new text, and the line at which the restored text begins, if any was missing.

    `first` and `last` count from 1 in the old version. `others` are the note's other versions,
    which are read only where `old` leaves a doubt.
    """
    wanted = range(first - 1, last)
    diff = BlockDiff(old, present, dialect, wanted)
    missing = [n for n in sorted(diff.missing) if n in wanted]
    if missing and (moved := _moved_around(diff, missing)):
        return _within(*moved, old, missing, present, dialect)
    lines = _with_whole_blocks(diff, missing)
    lines.intersection_update(diff.written)
    asked = sorted(lines.union(n for n in diff.written if n in wanted))
    if asked and (len(asked) > len(lines) or _has_new_neighbours(diff, lines)):
        guide = _guide(diff, asked, others)
        if guide and (there := _places_in(guide, old, asked, dialect)):
            diff = BlockDiff(guide, present, dialect, there)
            lines = there & diff.missing
    edits = [*_replaced_properties(diff, lines), *_replaced_fields(diff, lines)]
    lines.difference_update(*(edit.old for edit in edits))
    staying = [n for n in diff.paired if n not in lines]
    for _, run in groupby(sorted(lines), partial(bisect_left, staying)):
        edits.append(_insertion(diff, list(run)))
    if not edits:
        return present, None
    edits.sort(key=lambda edit: (edit.start, edit.old[0]))
    blanks = _blanks(diff.old.lines[edits[0].old[0] :])
    text = _edited(diff, edits).encode(errors="surrogateescape")
    return text, edits[0].start + edits[0].above + blanks + 1


def _moved_around(diff: BlockDiff, lines: list[int]) -> tuple[Block, Block] | None:
    """Returns the item or section that held these lines, and what it is now, if it has moved."""
    old, present = ([line.strip() for line in tree.lines] for tree in (diff.old, diff.present))
    for block in takewhile(diff.is_gone, diff.old.leaf_at(lines[0]).outwards()):
        is_around = block.first < lines[0] and lines[-1] < block.stop
        is_known = old.count(title := old[block.first]) == present.count(title) == 1
        if block.kind in ("item", "section") and is_around and is_known:
            for now in diff.present.leaf_at(place := present.index(title)).outwards():
                if (now.kind, now.first) == (block.kind, place):
                    return block, now
    return None


def _within(
    then: Block, now: Block, old: bytes, lines: list[int], present: bytes, dialect: Dialect
) -> tuple[bytes, int | None]:
    """Puts lines back into one block, which is taken out of its indentation meanwhile."""

    def alone(data: bytes, block: Block) -> tuple[bytes, bytes]:
        own = data.splitlines(keepends=True)[block.first : block.stop]
        indent = own[0].removesuffix(own[0].lstrip(b" \t"))
        return indent, b"".join(line.removeprefix(indent) for line in own)

    (_, earlier), (indent, later) = alone(old, then), alone(present, now)
    first, last = (n - then.first + 1 for n in (lines[0], lines[-1]))
    text, line = reinsert(earlier, first, last, later, dialect)
    rest = present.splitlines(keepends=True)
    written = dict(zip(later.splitlines(keepends=True), rest[now.first :], strict=False))
    inner = (written.get(e, indent * bool(e.strip()) + e) for e in text.splitlines(keepends=True))
    return b"".join([*rest[: now.first], *inner, *rest[now.stop :]]), line and line + now.first


def _with_whole_blocks(diff: BlockDiff, wanted: list[int]) -> set[int]:
    """Adds the rest of each deleted block that a line opens, and the frame of each that holds it.

    So a fence comes back whole, an item with its children, and a row with its table's header.
    """
    lines = set(wanted)
    frames: dict[Block, set[int]] = {}
    for line in wanted:
        for block in takewhile(diff.is_gone, diff.old.leaf_at(line).outwards()):
            if block not in frames:
                frames[block] = _frame(block)
                lines |= frames[block]
            if line == block.first and frames[block]:
                lines.update(block.lines)
    return lines


def _has_new_neighbours(diff: BlockDiff, lines: set[int]) -> bool:
    """Tells whether text that the old version lacks stands where these lines belong."""
    staying = [n for n in diff.paired if n not in diff.missing]
    edges = [-1, *map(diff.became.__getitem__, staying), len(diff.present.lines)]
    gaps = {bisect_left(staying, line) for line in lines}
    between = (diff.present.lines[edges[gap] + 1 : edges[gap + 1]] for gap in gaps)
    return any(line.strip() for gap in between for line in gap)


def _guide(diff: BlockDiff, lines: list[int], others: Iterable[bytes]) -> bytes | None:
    """Returns the version that has these lines and most of the present ones, unless the old does.

    A neighbour that was deleted earlier, and is back, is unknown to the old version. Only one that
    has both can say which of the two comes first, and which of their equal lines is whose.
    """
    present, wanted = _counted(diff.present.lines), _counted(diff.old.lines[n] for n in lines)
    best, unknown = None, (present - _counted(diff.old.lines)).total()
    for version in others if unknown else ():
        its = _counted(Tree(version.decode(errors="surrogateescape"), diff.old.dialect).lines)
        if its != present and wanted <= its and (left := (present - its).total()) < unknown:
            best, unknown = version, left
        if not unknown:
            break
    return best


def _places_in(version: bytes, old: bytes, lines: list[int], dialect: Dialect) -> set[int]:
    """Returns where old lines stand in another version, or nothing if it lacks any of them."""
    diff = BlockDiff(old, version, dialect)
    if any(n in diff.missing or n not in diff.became for n in lines):
        return set()
    run, its = diff.old.lines[lines[0] : lines[-1] + 1], diff.present.lines
    for shift, _ in Counter(diff.became[n] - n for n in lines).most_common():
        if its[lines[0] + shift : lines[-1] + shift + 1] == run:  # best in one piece
            return {n + shift for n in lines}
    return {diff.became[n] for n in lines}


def _counted(lines: Iterable[str]) -> Counter[str]:
    return Counter(filter(None, map(str.strip, lines)))


def _frame(block: Block) -> set[int]:
    """Returns the lines of a block without which the others would mean something else."""
    match block.kind:
        case "item" | "section" if block.kind == "item" or block.in_outline:
            parts = list(block.own_leaves())
        case "front_matter" | "enclosure":
            parts = [
                leaf for leaf in (block.children[0], block.children[-1]) if leaf.kind == "rule"
            ]
        case "table":
            parts = block.children[:1]
        case "callout":
            return {block.first}
        case "note" | "section" | "quote" | "paragraph":
            parts = []
        case _:
            parts = [block]
    return {line for part in parts for line in part.lines}


def _replaced_properties(diff: BlockDiff, lines: set[int]) -> Iterator[_Edit]:
    """Yields an edit for each wanted property that has another value now.

    An entry that a list has lost is no such case: it returns beside the list's other entries.
    """
    old = diff.old
    for leaf in dict.fromkeys(map(old.leaf_at, sorted(lines))):
        if leaf.kind == "property" and leaf.name and (now := _present_property(diff, leaf)):
            wanted = [old.lines[n].strip() for n in leaf.lines if n in lines]
            if not all(line.startswith("- ") for line in wanted) or leaf.first in diff.missing:
                yield _Edit(now.first, now.stop, leaf.lines)


def _replaced_fields(diff: BlockDiff, lines: set[int]) -> Iterator[_Edit]:
    """The same for a line of `>>key: value`, where a new line in its place has that key."""
    staying = [n for n in diff.paired if n not in diff.missing]
    edges = [-1, *map(diff.became.__getitem__, staying), diff.present.root.stop]
    taken = set[int]()
    for n in sorted(lines):
        if key := _field_key(diff.old, n):
            gap = bisect_left(staying, n)
            near = range(edges[gap] + 1, edges[gap + 1])
            same = (m for m in near if m not in taken and _field_key(diff.present, m) == key)
            if (now := next(same, None)) is not None:
                taken.add(now)
                yield _Edit(now, now + 1, [n])


def _field_key(tree: Tree, line: int) -> tuple[str, str] | None:
    """Returns what stands before a line's one field, and its key. Links add up: no key."""
    start, *field = FIELD.split(tree.lines[line])
    is_field = len(field) == 2 and tree.leaf_at(line).kind == "paragraph" and "[[" not in field[1]
    return (start.strip(), field[0].lower()) if is_field else None


def _present_property(diff: BlockDiff, leaf: Block) -> Block | None:
    """Finds what a property has become. Dataview's keys may repeat, so only its place tells."""
    siblings = leaf.parent.children if leaf.parent else []
    may_repeat = diff.old.dialect not in ("logseq", "org") and leaf.first >= diff.old.body_start
    if leaf.first in diff.became:
        found = [diff.present.leaf_at(diff.became[leaf.first])]
    elif may_repeat or not (kept := [s.first for s in siblings if s.first in diff.became]):
        return None
    else:  # it may have moved among its siblings
        parent = diff.present.leaf_at(diff.became[kept[0]]).parent
        taken = set(diff.became.values())
        found = [each for each in (parent.children if parent else []) if each.first not in taken]
    same = (b for b in found if b.kind == "property" and b.name.lower() == leaf.name.lower())
    return next(same, None)


def _insertion(diff: BlockDiff, lines: list[int]) -> _Edit:
    """Returns where a run of old lines goes, and the blank lines that it needs there."""
    old, present, run = diff.old, diff.present, range(lines[0], lines[-1] + 1)
    above = max(diff.paired[: bisect_left(diff.paired, run.start)], default=-1)
    below = min(diff.paired[bisect_left(diff.paired, run.stop) :], default=old.root.stop)
    low, high = diff.became.get(above, -1) + 1, diff.became.get(below, present.root.stop)
    gap = range(above + 1, below)
    is_whole = len(lines) == sum(bool(old.lines[n].strip()) for n in gap)
    if is_whole and high - low == _blanks(present.lines[low:high]) <= len(gap) - len(run):
        return _Edit(low, high, gap)  # nothing else has happened here

    position, follows = _position(diff, run, above, below, low, high)
    start = position - _blanks(present.lines[low:position][::-1])
    end = position + _blanks(present.lines[position:high])
    up, down = len(_widest_gap(old, gap.start, run.start)), len(_widest_gap(old, run.stop, below))
    if start > low and not _may_touch(present, start - 1, old, run.start):
        up = max(up, 1)
    if end < high and not _may_touch(old, run[-1], present, end):
        down = max(down, 1)
    up, down = up * (start > 0), down * (end < present.root.stop)
    kept_above = min(up, end - start) if follows else max(0, end - start - down)
    position = start + kept_above
    up, down = max(0, up - kept_above), max(0, down - (end - position))
    spaced = [n for one, two in pairwise(lines) for n in (*_widest_gap(old, one + 1, two), two)]
    return _Edit(position, position, [lines[0], *spaced], up, down)


def _position(
    diff: BlockDiff, run: range, above: int, below: int, low: int, high: int
) -> tuple[int, bool]:
    """Returns the present line to insert before, and whether the run goes by what is above.

    `above` and `below` are the nearest old lines that are still there, and the run belongs between
    `low` and `high`. It goes by the one with which it shared more blocks, and splits no other.
    """
    old, present = diff.old, diff.present
    if run.start < old.body_start and not present.body_start and above < 0:
        return 0, True
    with_above, with_below = (
        sum(edge in block.lines for block in chain_at(old, line)) if line in diff.became else -1
        for line, edge in ((above, run.start), (below, run[-1]))
    )
    is_next = not any(map(str.strip, old.lines[above + 1 : run.start]))
    has_heading = any(block.first in run for block in old.find("section"))
    ends_section = below not in diff.became or old.leaf_at(below).kind == "heading"
    if max(with_above, with_below) <= 0 and ends_section and (has_heading or not is_next):
        later = (block.first for block in present.find("section") if low <= block.first < high)
        return (next(later, high) if above >= 0 else high), True
    if with_above > with_below or (with_above == with_below >= 0 and is_next and not has_heading):
        inner = chain_at(present, low - 1)[with_above:]
        return min(inner[0].stop, high) if inner else low, True
    inner = chain_at(present, high)[with_below:] if with_below >= 0 else []
    return max(inner[0].first, low) if inner else high, with_below < 0


def _may_touch(upper: Tree, line: int, lower: Tree, next_line: int) -> bool:
    """Tells whether two lines that were never neighbours need no blank line between them."""
    one, other = chain_at(upper, line)[0], chain_at(lower, next_line)[0]
    is_inside = one.stop > line + 1 or other.first < next_line
    is_list = one.kind == other.kind and one.kind in ("item", "property")
    is_parted = one.kind in ("heading", "front_matter") or other.kind == "heading"
    return is_inside or is_list or is_parted


def _edited(diff: BlockDiff, edits: list[_Edit]) -> str:
    """Applies the edits. Old lines keep their endings, unless the note has changed to others."""
    old, present = diff.old, diff.present
    newline = present.newline if present.endings[0] else old.newline
    keeps_endings = newline in old.endings
    rows = list(zip(present.lines, present.endings, strict=True))[: present.root.stop]
    result: list[tuple[str, str]] = []
    copied = 0
    for edit in edits:
        result += rows[copied : edit.start] + [("", newline)] * edit.above
        shift = _indents(diff, edit.old[0])
        for n in edit.old:
            line, ending = old.lines[n], old.endings[n]
            line = shift[1] + line.removeprefix(shift[0]) if line.strip() else line
            result.append((line, ending if keeps_endings or not ending else newline))
        result += [("", newline)] * edit.below
        copied = max(copied, edit.end)
    *inner, last = result + rows[copied:]
    mark = BOM * (present.text or old.text).startswith(BOM)
    return mark + "".join(line + (ending or newline) for line, ending in inner) + "".join(last)


def _indents(diff: BlockDiff, line: int) -> tuple[str, str]:
    """Returns the old and the present indentation of the item that a line returns to."""
    for block in reversed(chain_at(diff.old, line)):
        if block.kind == "item" and block.first < line and block.first in diff.became:
            lines = diff.old.lines[block.first], diff.present.lines[diff.became[block.first]]
            was, now = (each.removesuffix(each.lstrip()) for each in lines)
            return (was, now) if was != now else ("", "")
    return "", ""


def _widest_gap(tree: Tree, start: int, stop: int) -> list[int]:
    """Returns the longest run of blank lines in a range."""
    runs = groupby(range(start, stop), key=lambda n: not tree.lines[n].strip())
    return max((list(run) for is_blank, run in runs if is_blank), key=len, default=[])


def _blanks(lines: list[str]) -> int:
    """Counts the blank lines at the start."""
    return len(list(takewhile(lambda line: not line.strip(), lines)))
