"""Finds the commit that first stated a field or an edge as it stands now.

It walks back through a note's versions. As long as a version has the statement's lines unchanged,
the statement is there too, so only the versions that rewrote those lines need their facts.
"""

from functools import cache, partial
from typing import NamedTuple

from laplasd.history.contents import Contents
from laplasd.history.past.change_index import Change, Commit
from laplasd.history.past.past import Past, committed_version, read_blob
from laplasd_indexer import Settings
from laplasd_indexer.notes import Edge, Field, Signature, Statement, signature

MAX_LINES_ABOVE = 50
_NEVER_FOUND = b"\xff" * 64  # no text holds this, so the statement is looked for in the facts


class _NoteVersion(NamedTuple):
    path: str
    blob: str


class Blamer:
    """Traces statements back from the commit `at`. It keeps what it reads, so use it briefly."""

    def __init__(self, past: Past, contents: Contents, settings: Settings, at: Commit) -> None:
        self.at = at
        self._past, self._contents, self._settings = past, contents, settings
        self._changes_by_blob = cache(self._changes_by_blob_of)
        self._data = cache(self._read)
        self._has = cache(lambda version, excerpt: excerpt in self._data(version))
        self._excerpts = cache(self._excerpts_of)

    def origin(self, statement: Statement) -> Commit | None:
        """Returns None if the statement is not committed yet."""
        path, wanted = statement.path, statement.signature
        committed = committed_version(self._contents, self.at.sha, path)
        excerpt = committed and self._excerpts(_NoteVersion(path, committed.blob)).get(wanted)
        if not committed or not excerpt:
            return None
        blob, origin = committed.blob, None
        while change := self._change_that_wrote(path, blob, origin):
            origin = change.commit
            for old in change.old:
                version = _NoteVersion(change.from_path or change.path, old)
                is_kept = self._has(version, excerpt)
                if found := excerpt if is_kept else self._excerpts(version).get(wanted):
                    blob, excerpt = old, found
                    break
            else:
                break
        return origin

    def _change_that_wrote(self, path: str, blob: str, before: Commit | None) -> Change | None:
        changes = self._changes_by_blob(path).get(blob, ())
        return next((each for each in changes if not before or each.commit.seq < before.seq), None)

    def _changes_by_blob_of(self, path: str) -> dict[str | None, list[Change]]:
        found: dict[str | None, list[Change]] = {}
        for change in self._past.versions(self._contents, path, self.at):
            found.setdefault(change.new, []).append(change)
        return found

    def _read(self, version: _NoteVersion) -> bytes:
        return b"\n" + read_blob(self._contents, *version) + b"\n"

    def _excerpts_of(self, version: _NoteVersion) -> dict[Signature, bytes]:
        """Maps each statement of a version to the lines that state it."""
        facts = self._past.facts(self._contents, *version, self._settings)
        if facts is None:
            return {}
        lines = self._data(version).splitlines(keepends=True)
        around = cache(partial(_lines_around, lines))  # one line may state many things
        stated: tuple[Field | Edge, ...] = (*facts.fields, *facts.edges)
        return {
            signature(facts, each): around(each.line, isinstance(each, Field) and each.is_property)
            for each in stated
        }


def _lines_around(lines: list[bytes], line: int, is_property: bool) -> bytes:
    """Returns a line with those above that may give its subject, and a property's whole value."""
    start, end = line - 1, line + 1
    if is_property:
        while end < len(lines) and lines[end].startswith((b" ", b"\t", b"- ")):
            end += 1
        end += 1
    while start > 0 and lines[start].startswith((b" ", b"\t", b">>")):
        start -= 1
        if line - start > MAX_LINES_ABOVE:
            return _NEVER_FOUND
    return b"".join(lines[start:end])
