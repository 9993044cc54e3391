"""Remembers the text that a rewrite took out of history, by hashes, so that it stays out.

A file that brings such text back, from an editor's old buffer or a copy, is held like one with a
pasted key.
"""

import hashlib
import re

from laplasd.history import commits
from laplasd.history.session import RepoSession
from laplasd.history.trees import SUBMODULE, Version, content
from laplasd_indexer.paths import looks_like_attachment

KIND = "text that was purged from history"
MIN_LINE = 12  # a shorter line may well be written again
SQUASHED = 20  # a rewrite that drops more commits than this, and most of them, purges nothing old

_WORD = re.compile(rb"[\w!@#$%^&*+-]{6,}")
_PASSWORD = re.compile(rb"(?=.*\d)(?=.*[A-Za-z])")


def fingerprints(data: bytes) -> dict[str, int]:
    """Hashes each line, and each word that may be a password, and gives its line's number."""
    if b"\0" in data[:8000]:
        return {_hash(data): 1}
    found: dict[str, int] = {}
    for number, line in enumerate(map(bytes.strip, data.splitlines()), 1):
        words = filter(_PASSWORD.match, _WORD.findall(line))
        for part in (line, *words) if len(line) >= MIN_LINE else words:
            found.setdefault(_hash(part), number)
    return found


def removed_paths(session: RepoSession, removed: str, kept: str | None) -> list[str]:
    """Lists the files that have a change in the history of `removed` and not in that of `kept`."""
    git = session.repository.git
    theirs = {(each.path, each.new) for each in commits.changes(git, kept, removed)}
    mine = commits.changes(git, removed, kept)
    return sorted({each.path for each in mine if (each.path, each.new) not in theirs})


def record(session: RepoSession, removed: str, kept: str) -> None:
    """Remembers the commit `removed`, and the text that its history has and `kept`'s lacks."""
    marks, oldest = set[str](), []
    if removed in session.store:
        dropped = commits.between(session, [removed], kept)
        is_squashed = len(dropped) > SQUASHED + 2 * len(commits.between(session, [kept], removed))
        marks, oldest = _text(session, removed, kept, only_latest=is_squashed), dropped[-1:]
    with session.state_file.edit() as state:
        # Any clone that still has some of the removed commits has the oldest of them.
        state.purged |= {**dict.fromkeys(oldest, ""), removed: " ".join(sorted(marks))}


def forget(session: RepoSession, commit: str) -> None:
    """Drops what is remembered of the removed commits that are in this commit's history again."""
    with session.state_file.edit() as state:
        state.purged = {c: m for c, m in state.purged.items() if not session.contains(commit, c)}


def _text(session: RepoSession, removed: str, kept: str, *, only_latest: bool) -> set[str]:
    git = session.repository.git
    history = {(each.path, each.new) for each in commits.changes(git, kept, None)}
    versions = {(each.path, each.new) for each in commits.changes(git, removed, kept)} - history
    if only_latest:
        versions = {(path, new) for path, new in versions if new == session.version(path, removed)}
    paths = {path for path, new in versions if new}
    marks = {mark for _, version in versions for mark in _marks(session, version)}
    staying = {version for path, version in history if path in paths}
    staying.update(
        new
        for path, _, new in session.changes(None, kept)
        if not looks_like_attachment(path) or any(new == version for _, version in versions)
    )
    for version in staying if marks else ():
        marks.difference_update(_marks(session, version))
    return marks


def _marks(session: RepoSession, version: Version | None) -> dict[str, int]:
    is_file = version and version.mode != SUBMODULE
    return fingerprints(content(session.store, version)) if is_file else {}


def _hash(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()
