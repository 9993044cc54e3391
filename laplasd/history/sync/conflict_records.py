"""Reads from history how a conflict arose, who wrote its sides, and what has been settled.

A merge records each conflict's versions in a trailer, and a commit that settles one dispute
records that in another. So every device sees the same disputes, with no state of its own.
"""

import re
from typing import NamedTuple

from laplasd.history import commits
from laplasd.history.contents import Contents
from laplasd.history.git import records
from laplasd.history.merge.files import CONFLICT_TRAILER, Conflict
from laplasd.history.merge.sentences import TRAILING_MARKS, words_start
from laplasd.history.merge.units import CELL_BORDER
from laplasd.history.trees import FILE, Version, differences, tree_of, version_at
from laplasd_indexer.paths import original_of_copy

SETTLED_TRAILER = "Laplas-Settled"  # a copy's mark, a dispute's id, and what was kept if known
REOPENED_TRAILER = "Laplas-Reopened"  # the mark and the id, once that has been undone

_OUR_MARK = re.compile(r" \(conflict ([0-9a-f]{7})\)[^/]*\Z")
_VERDICT = re.compile(rf"^({SETTLED_TRAILER}|{REOPENED_TRAILER}): (\w+) (\w+) ?(\w*)", re.MULTILINE)
_NAMES = "%(trailers:key=Laplas-Device,valueonly,separator=%x2C)%n%an"


class ConflictRecord(NamedTuple):
    commit: str  # the merge
    mark: str  # the digits in the copy's name
    path: str  # the note's, in that commit
    sides: Conflict
    result: Version | None  # what the merge made of the sides, unless that went into another merge
    settled: dict[str, str]  # what was kept, by the dispute's id


def verdicts(messages: str) -> list[tuple[str, str, str, str]]:
    """Finds each trailer that settles or reopens a dispute, with its mark, id and choice."""
    return _VERDICT.findall(messages)


def log(contents: Contents, *options: str) -> str:
    return contents.repository.git("log", *options).decode(errors="replace")


def find_record(contents: Contents, copy: str, tip: str = "HEAD") -> ConflictRecord | None:
    """Returns None for another tool's copy, and if the merge is not in the history of `tip`."""
    if not (named := _OUR_MARK.search(copy)) or contents.store.head_is_unborn:
        return None
    store, mark = contents.store, named[1]
    text = log(contents, "-1", "--format=%H %B", f"--grep=^{CONFLICT_TRAILER}: {mark}", tip, "--")
    found = re.search(rf"(?m)^{CONFLICT_TRAILER}: ({mark}\w+) (\w+) (\w+|-)( \w{{40}})?", text)
    if not found or not all(blob == "-" or blob in store for blob in found.groups()[:3]):
        return None
    commit, tree = text[:40], tree_of(store, text[:40])
    theirs, mine, base, result = (Version(FILE, (blob or "").strip()) for blob in found.groups())
    parents = commits.read(store, commit).parent_ids
    added = differences(store, tree_of(store, str(parents[0]) if parents else None), tree)
    made = next((path for path, _, new in added if new and f"(conflict {mark})" in path), copy)
    path = original_of_copy(made) or made
    # Releases up to 0.3 did not name the result.
    known = result if result.blob else version_at(store, tree, path)
    search = ("--reverse", "--topo-order", "--format=%B", f"--grep=^Laplas-[A-Za-z]*: {mark} ")
    rows = verdicts(log(contents, *search, f"{commit}..{tip}", "--"))
    latest = {name: (verb, keep) for verb, each, name, keep in rows if each == mark}
    settled = {name: keep for name, (verb, keep) in latest.items() if verb == SETTLED_TRAILER}
    sides = Conflict(None if base.blob == "-" else base, mine, theirs)
    known = known if known and known.blob in store else None
    return ConflictRecord(commit, mark, path, sides, known, settled)


def last_copy(contents: Contents, mark: str, tip: str = "HEAD") -> tuple[str, Version] | None:
    """Finds the copy with this mark as it last was, even if it has been removed."""
    shape = ("--raw", "-z", "--no-abbrev", "--no-renames", "--format=")
    search = ("-1", "-m", "--diff-filter=AM", tip, "--", f"*(conflict {mark})*")
    listed = contents.repository.git("log", *shape, *search, as_user=True)
    rows = list(filter(None, records(listed)))
    return (rows[1], Version(int(rows[0].split()[1], 8), rows[0].split()[3])) if rows else None


def disputed_line(text: str, other: str) -> str:
    """Returns the longest line of a side that the other lacks, with its marks only if they differ.

    So to tick, indent or link to a line is not to type its words. Of a table's row, it is a cell.
    """
    borders = CELL_BORDER if text.startswith("|") and "\n" not in text + other else "\n"
    ours, others = (re.split(borders, side.replace("\0", "")) for side in (text, other))
    for form in (_wording, str.strip):
        known = {"", *map(form, others)}
        if own := [line for line in map(form, ours) if line not in known]:
            return max(own, key=len)[:200]
    return max(map(_wording, ours), key=len)[:200]


def _wording(line: str) -> str:
    return TRAILING_MARKS.sub("", line[words_start(line) :].strip())


def writer(contents: Contents, tip: str, paths: list[str], line: str) -> str | None:
    """Names the device that last typed `line` into one of these files. Settling is not typing.

    A commit that was not made by laplasd, such as a phone's, goes by its author's name.
    """
    if not line:
        return None
    # "seven" was typed anew where "half past seven" stood.
    end = r"\s*(?:$|(?=\|))" if line[-1].isalnum() and len(line) < 200 else ""
    whole = re.compile(rf"(?m)(?:^|\||[.!?。！？]\S*)[^\S\n]*{re.escape(line)}{end}")

    def count(blob: str) -> int:
        text = contents.read(paths[0], Version(FILE, blob)).decode("utf-8-sig", "replace")
        holders = (each for each in text.split("\n") if line in each)
        return sum(len(whole.findall(each) or whole.findall(_wording(each))) for each in holders)

    plain = ("--no-merges", "--invert-grep", "--grep=^Laplas-Settled", "--grep=^Laplas-Reopened")
    shape = ("--raw", "--no-abbrev", "--no-renames", f"--format=%x00{_NAMES}")
    edits = log(
        contents, "-200", "--full-history", "--date-order", *plain, *shape, tip, "--", *paths
    )
    for edit in edits.split("\0")[1:]:
        for old, new in re.findall(r"(?m)^:100\d+ 100\d+ (\w+) (\w+)", edit):
            if count(new) > count(old):
                return edit.strip().partition("\n")[0]
    names = log(contents, "--follow", "--name-only", "-z", "--format=", tip, "--", paths[0])
    former = sorted(set(names.split("\0")) - {"", *paths})
    return writer(contents, tip, paths + former, line) if former else None


def saver(contents: Contents, record: ConflictRecord, side: Version) -> str:
    """Names the device that saved one side of a conflict, for words that cannot be traced."""
    search = ("-1", "--no-patch", f"--format={_NAMES}")
    found = log(contents, *search, "-m", f"--find-object={side.blob}", f"{record.commit}^@", "--")
    return (found or log(contents, *search, record.commit, "--")).strip().partition("\n")[0]
