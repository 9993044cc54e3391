"""Puts some lines of an old version of a note back into its present text, where they stood.

It only inserts. No line of the present text is changed, and a line that is still there is not
added a second time.
"""

import codecs
from collections import Counter
from itertools import groupby, takewhile

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

MIN_LIKENESS = 60  # out of 100, for a reworded line to stand for the old one


def reinsert(old: bytes, first: int, last: int, present: bytes) -> tuple[bytes, int | None]:
    """Returns the new text, and the line at which the restored text begins, if any was missing.

    `first` and `last` count from 1 in the old version.
    """
    mark = codecs.BOM_UTF8 if present.startswith(codecs.BOM_UTF8) else b""
    newline = b"\r\n" if b"\r\n" in (present if b"\n" in present else old) else b"\n"
    before = old.removeprefix(codecs.BOM_UTF8).splitlines()
    lines = present.removeprefix(mark).splitlines(keepends=True)
    lacks_ending = bool(lines) and not present.endswith((b"\n", b"\r"))
    if lacks_ending:
        lines[-1] += newline

    alignment = _Alignment(before, lines)
    pieces, copied, start = [mark], 0, None
    for run in alignment.missing_runs(range(first - 1, min(last, len(before)))):
        position, above, below = alignment.place_for(run, copied)
        added = [*[b""] * above, *before[run.start : run.stop], *[b""] * below]
        pieces += (*lines[copied:position], *(line + newline for line in added))
        copied, start = position, start or position + above + 1
    text = b"".join([*pieces, *lines[copied:]])
    return (text.removesuffix(newline) if lacks_ending else text), start


class _Alignment:
    """Pairs each old line that is not blank with the present line that it became."""

    def __init__(self, old: list[bytes], present: list[bytes]) -> None:
        self._old, self._present = ([line.rstrip() for line in side] for side in (old, present))
        self._written = [number for number, line in enumerate(self._old) if line]
        kept = [number for number, line in enumerate(self._present) if line]
        texts = [self._old[n] for n in self._written], [self._present[n] for n in kept]
        self._became = {
            self._written[block.a + offset]: kept[block.b + offset]
            for block in Indel.opcodes(*texts).as_matching_blocks()
            for offset in range(block.size)
        }
        self._lost = Counter(map(bytes.strip, texts[0])) - Counter(map(bytes.strip, texts[1]))

    def missing_runs(self, wanted: range) -> list[range]:
        """Returns the stretches of wanted lines that are gone, and were not just moved."""
        written = (number for number in self._written if number in wanted)
        runs = [
            list(run) for is_kept, run in groupby(written, self._became.__contains__) if not is_kept
        ]
        return [
            range(run[0], run[-1] + 1)
            for run in runs
            if any(self._old[number].strip() in self._lost for number in run)
        ]

    def place_for(self, run: range, earliest: int) -> tuple[int, int, int]:
        """Returns the present line to insert before, and the blank lines to add above and below."""
        present = self._present
        above = _blanks(self._old[: run.start][::-1])
        below = _blanks(self._old[run.stop :]) if run.stop <= self._written[-1] else above
        position = max(self._position(run, is_paragraph=above > 0), earliest)
        if position == 0:
            above = 0
        free = _blanks(present[position:])
        is_last = position + free == len(present)
        used = min(above, free)
        return position + used, above - used, 0 if is_last else max(0, below - (free - used))

    def _position(self, run: range, *, is_paragraph: bool) -> int:
        """Returns the place after the line that stood above the run, or before the one below."""
        present, became = self._present, self._became
        upward = [number for number in reversed(self._written) if number < run.start]
        downward = [number for number in self._written if number >= run.stop]
        low = next((became[number] + 1 for number in upward if number in became), 0)
        high = next((became[number] for number in downward if number in became), len(present))
        if not upward:
            return self._before(high if downward else len(present), low)
        above = self._counterpart(upward[0], low, high)
        if above is None:
            below = self._counterpart(downward[0], low, high) if downward else None
            return self._before(high if below is None else below, low)
        # What has been written under that line since belongs to it, so it is not split off.
        indent = _indent(self._old[run.start])
        grown = takewhile(
            lambda line: line and (is_paragraph or _indent(line) > indent),
            present[above + 1 : high],
        )
        return above + 1 + len(list(grown))

    def _counterpart(self, number: int, low: int, high: int) -> int | None:
        """Returns the present line that an old one became, even if it was reworded."""
        if number in self._became:
            return self._became[number]
        found = process.extractOne(
            self._old[number], self._present[low:high], scorer=fuzz.ratio, score_cutoff=MIN_LIKENESS
        )
        return low + found[2] if found else None

    def _before(self, line: int, low: int) -> int:
        return line - _blanks(self._present[low:line][::-1])


def _blanks(lines: list[bytes]) -> int:
    """Counts the blank lines at the start."""
    return len(list(takewhile(lambda line: not line, lines)))


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
