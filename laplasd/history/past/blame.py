"""Which commit first stated a field or edge as it stands now."""

from functools import cache, partial
from typing import NamedTuple

from laplasd.history.contents import Contents
from laplasd.history.past.change_index import Change, ChangeIndex, Commit
from laplasd.history.past.past import read_blob
from laplasd.history.trees import tree_of, version_at
from laplasd_indexer import Settings
from laplasd_indexer.index.comparing import Signature, Statement, signature
from laplasd_indexer.syntax.facts import Edge, Field
from laplasd_indexer.syntax.parse import decode, parse

MAX_LINES_ABOVE = 50
_UNWORDED = b"\xff" * 64  # in no text, so its statement is sought by parsing


class _Text(NamedTuple):
    path: str
    blob: str


class Blamer:
    def __init__(
        self, contents: Contents, change_index: ChangeIndex, settings: Settings, at: Commit
    ) -> None:
        self._contents = contents
        self._change_index = change_index
        self._settings = settings
        self.at = at
        self._makers: dict[str, dict[str, list[Change]]] = {}  # by path and blob, newest first
        self._holds: dict[tuple[str, bytes], bool] = {}  # by blob and wording
        self._data: dict[str, bytes] = {}
        self._wordings: dict[_Text, dict[Signature, bytes]] = {}

    def origin(self, statement: Statement) -> Commit | None:
        """None if it is not committed yet."""
        store, path = self._contents.store, statement.path
        version = version_at(
            store, tree_of(store, self.at.sha), self._contents.repository.prefix + path
        )
        wording = version and self._wording(_Text(path, version.blob), statement.signature)
        if not version or not wording:
            return None
        blob, before, origin = version.blob, self.at.seq + 1, None
        while change := next((c for c in self._made_by(path, blob) if c.commit.seq < before), None):
            origin, before = change.commit, change.commit.seq
            for old in change.old:
                text = _Text(change.from_path or change.path, old)
                # Parsing is needed only where the statement's own lines were rewritten.
                is_kept = self._has(text, wording)
                if found := wording if is_kept else self._wording(text, statement.signature):
                    blob, wording = old, found
                    break
            else:
                break
        return origin

    def _made_by(self, path: str, blob: str) -> list[Change]:
        if path not in self._makers:
            self._makers[path] = {}
            for change in self._change_index.versions(path, self.at.seq):
                self._makers[path].setdefault(change.new or "", []).append(change)
        return self._makers[path].get(blob, [])

    def _has(self, text: _Text, wording: bytes) -> bool:
        if (text.blob, wording) not in self._holds:
            self._holds[text.blob, wording] = wording in self._read(text)
        return self._holds[text.blob, wording]

    def _read(self, text: _Text) -> bytes:
        if text.blob not in self._data:
            self._data[text.blob] = b"\n" + read_blob(self._contents, *text) + b"\n"
        return self._data[text.blob]

    def _wording(self, text: _Text, wanted: Signature) -> bytes | None:
        if text not in self._wordings:
            data = self._read(text)[1:-1]
            try:
                facts, _ = parse(text.path, decode(data), self._settings)
            except UnicodeDecodeError:
                return None
            lines = [b"\n", *(data + b"\n").splitlines(keepends=True)]
            stated: tuple[Field | Edge, ...] = (*facts.fields, *facts.edges)
            around = cache(partial(_lines_around, lines))  # one line may state many things
            self._wordings[text] = {
                signature(facts, each): around(
                    each.line, isinstance(each, Field) and each.is_property
                )
                for each in stated
            }
        return self._wordings[text].get(wanted)


def _lines_around(lines: list[bytes], line: int, is_property: bool) -> bytes:
    """With the line above, which may give its subject, and for a property, all of its value."""
    start, end = line - 1, line + 1
    if is_property:
        while end < len(lines) and lines[end].startswith((b" ", b"\t", b"- ")):
            end += 1
        end += 1
    while start > 0 and lines[start].startswith((b" ", b"\t", b">>")):
        start -= 1
        if line - start > MAX_LINES_ABOVE:
            return _UNWORDED
    return b"".join(lines[start:end])
