"""Reads from history how a conflict arose, who wrote its sides, and what has been settled.

A merge records each conflict's three versions in a trailer, and a commit that settles one dispute
records that in another. So every device sees the same disputes, with no state of its own.
"""

import re
from typing import NamedTuple

from laplasd.history.contents import Contents
from laplasd.history.merge.files import CONFLICT_TRAILER, RULES, Conflict
from laplasd.history.trees import FILE, Version

SETTLED_TRAILER = "Laplas-Settled"  # a copy's mark and a dispute's id
REOPENED_TRAILER = "Laplas-Reopened"  # the same, once that has been undone

_OUR_MARK = re.compile(r" \(conflict ([0-9a-f]{7})\)[^/]*\Z")
_LOG = ("log", "--no-show-signature", "--no-patch")


class ConflictRecord(NamedTuple):
    commit: str  # the merge
    mark: str  # the digits in the copy's name
    sides: Conflict
    has_other_rules: bool  # an earlier release merged it
    settled: frozenset[str]  # the ids of disputes

    def trailer(self, dispute: str) -> str:
        return f"{SETTLED_TRAILER}: {self.mark} {dispute}"


def find_record(contents: Contents, copy: str) -> ConflictRecord | None:
    """Returns None for another tool's copy, and if the merge is not in this clone's history."""
    if not (named := _OUR_MARK.search(copy)) or contents.store.head_is_unborn:
        return None
    git, mark = contents.repository.git, named[1]
    search = ("-1", "--format=%H %B", "-F", f"--grep={CONFLICT_TRAILER}: {mark}")
    text = git(*_LOG, *search, "HEAD", "--").decode(errors="replace")
    found = re.search(rf"^{CONFLICT_TRAILER}: ({mark}\w+) (\w+) (\w+|-)(.*)", text, re.MULTILINE)
    if not found or not all(blob == "-" or blob in contents.store for blob in found.groups()[:3]):
        return None
    commit, (theirs, mine, base, rules) = text[:40], found.groups()
    sides = Conflict(
        None if base == "-" else Version(FILE, base), Version(FILE, mine), Version(FILE, theirs)
    )
    search = ("--reverse", "--topo-order", "--format=%B", f"--grep=^Laplas-[A-Za-z]*: {mark} ")
    since = git(*_LOG, *search, f"{commit}..HEAD", "--").decode(errors="replace")
    latest = {
        name: verb for verb, name in re.findall(rf"^(\S+): {mark} (\w+)", since, re.MULTILINE)
    }
    settled = frozenset(name for name, verb in latest.items() if verb == SETTLED_TRAILER)
    return ConflictRecord(commit, mark, sides, RULES not in rules, settled)


def writer(contents: Contents, record: ConflictRecord, side: Version, path: str, text: str) -> str:
    """Names the device that wrote `text` into one side of a conflict.

    Where the text cannot be traced, it names the device that saved that version. A commit that was
    not made by laplasd, such as a phone's, goes by its author's name.
    """
    shape = ("-1", "--format=%(trailers:key=Laplas-Device,valueonly,separator=%x2C)%n%an")
    git = contents.repository.git

    def last(*search: str) -> list[str]:
        return git(*_LOG, *search).decode(errors="replace").splitlines()

    saved = last(
        "-1", "--format=%H", "-m", f"--find-object={side.blob}", f"{record.commit}^@", "--"
    )
    commit = saved[0] if saved else record.commit
    line = max(text.replace("\0", "").split("\n"), key=len)[:200]
    names = last(*shape, f"-S{line}", commit, "--", path) if line.strip() else []
    return next(filter(None, names or last(*shape, commit, "--")), "unknown")
