"""Keeps what is left of each note, and redacts one again only if the result can differ."""

import re
import sys
from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import NamedTuple

from laplasd.redaction.note import LINK_IN_QUERY, NoteRedactor
from laplasd.redaction.note_cache import NoteCache
from laplasd.redaction.reasons import Reason
from laplasd.redaction.repeats import skeleton
from laplasd.redaction.survey import Findings, read_note
from laplasd_indexer import Source, View, content_digest, differing
from laplasd_indexer.names import WIKILINK
from laplasd_indexer.notes import Facts
from laplasd_indexer.paths import attachment_kind, bucket, copies_among, is_canvas

_MAX_NEWS = 100  # values; more take longer to seek than the notes do to read
_MAY_QUERY = re.compile(rb"""\(\\?["']""")  # what `LINK_IN_QUERY` needs, and far quicker to seek


class Gist(NamedTuple):
    """Enough of a text to rule out that it repeats a withheld name or value."""

    skeleton: bytes
    targets: tuple[str, ...]  # the buckets of its links, even those that the parser skips

    @classmethod
    def of(cls, _path: str, data: bytes) -> "Gist":
        text = data.decode(errors="replace")
        targets = WIKILINK.findall(text)
        targets += LINK_IN_QUERY.findall(text) if _MAY_QUERY.search(data) else ()
        return cls(skeleton(text), tuple({sys.intern(bucket(each)) for each in targets}))

    def repeats(self, redactor: NoteRedactor, read: Callable[[], bytes]) -> bool:
        if not redactor.names.isdisjoint(self.targets):
            return True
        text = read().decode(errors="replace") if redactor.values.may_be_in(self.skeleton) else ""
        return bool(text) and redactor.values.cut(text) != text


@dataclass(slots=True)
class Cut:
    """What redaction makes of one version of a note."""

    data: bytes | None  # None if the note is withheld whole
    reasons: list[Reason]
    digest: bytes
    attached: list[str]  # the note's links to attachments
    refs_left: Collection[str] | None = None  # parsed only once an attachment depends on them


class NoteCuts:
    """One redactor's results for a whole vault. It begins with what still holds of an `other`'s."""

    def __init__(self, redactor: NoteRedactor, view: View, other: "NoteCuts | None") -> None:
        self.redactor = redactor
        self.hides = cache(redactor.hides)
        self._has_value: dict[str, bool] = {}  # by path, whether that holds a withheld value
        self._seen: dict[str, Findings] = {}
        self._changed: dict[str, Cut] = {}
        self._watched: dict[str, dict[str, bool]] = {}  # answers that an edit elsewhere can change
        self._asked: dict[str, list[str]] = {}  # the buckets of the names in each examined note
        self._gists: dict[str, Gist] = {}  # of each note that was read, with what is left of it
        self._overtaken: set[str] = set()  # the notes that were read in a later version than seen
        old = other and other.redactor
        if other and old and _basis(old) == _basis(redactor):
            self._inherit(view, other)

    def _inherit(self, view: View, other: "NoteCuts") -> None:
        """Takes the results for the notes that have none of the names and values that differ."""
        old, new = other.redactor, self.redactor
        names, values = old.names ^ new.names, old.values.texts ^ new.values.texts
        if len(values) > _MAX_NEWS:
            return
        in_paths = skeleton("\n".join(other._has_value)) if values else b""
        if not any(skeleton(each) in in_paths for each in values):
            self._has_value = dict(other._has_value)
        due = view.mentions.users_of(names) | (old.left_out ^ new.left_out) | other._overtaken
        for value in values:  # one that is no longer withheld was only in the examined notes
            among = other._gists if value in new.values.texts else other._asked
            news = skeleton(value)
            due.update(path for path in among if news in other._gists[path].skeleton)
        due.update(p for p, each in other._gists.items() if not names.isdisjoint(each.targets))
        if (old.rules, old.left_out) == (new.rules, new.left_out):
            self.hides = other.hides
        if old.rules != new.rules:  # a link into a withheld folder is cut, even to no note
            due.update(other._asked, filter(self.hides, other._gists))
        due.update(path for path, each in other._asked.items() if not names.isdisjoint(each))
        due.update(path for path, cut in other._changed.items() if not cut.data)
        due.update(copies_among(other._seen), filter(is_canvas, other._gists))
        self._changed, self._watched = dict(other._changed), dict(other._watched)
        self._gists, self._asked = dict(other._gists), dict(other._asked)
        self._seen = {path: other._seen[path] for path in other._gists.keys() - due}
        self._forget(other._gists.keys() & due)

    def named_by_value(self, paths: Set[str]) -> set[str]:
        """Returns the paths that hold a withheld value."""
        for path in paths - self._has_value.keys():
            self._has_value[path] = self.redactor.values.cut(path) != path
        return set(filter(self._has_value.get, paths))

    def update(
        self,
        view: View,
        source: Source,
        findings: Mapping[str, Findings],
        is_secret: Callable[[str, str], bool],
        gists: NoteCache[Gist],
    ) -> dict[str, Cut]:
        """Returns the notes that redaction changes."""

        def holds(path: str, answers: Mapping[str, bool]) -> bool:
            return all(is_secret(path, ref) == answer for ref, answer in answers.items())

        def ask(path: str, answers: dict[str, bool], ref: str) -> bool:
            return answers.setdefault(ref, is_secret(path, ref))

        @lru_cache(1)
        def read(path: str) -> bytes:
            data = read_note(source, path, self.redactor.settings)
            if content_digest(data) != findings[path].digest:
                self._overtaken.add(path)
            return data

        redactor, names = self.redactor, self.redactor.names
        due = differing(self._seen, findings)
        due.update(p for p, each in self._watched.items() if p in findings and not holds(p, each))
        self._forget(due)
        linking = view.mentions.users_of(names) if len(due) > len(names) else due
        for path in due & findings.keys():
            found, facts = findings[path], view.files.get(path)
            if (names or redactor.values or found.is_affected) and not self.hides(path):
                gist = gists.get(path, found.digest, read, Gist.of)[0]
                refs = facts.refs if facts and path in linking else ()
                answers = {ref: is_secret(path, ref) for ref in refs if bucket(ref) in names}
                is_affected = any(answers.values()) or found.is_affected
                if is_affected or gist.repeats(redactor, partial(read, path)):
                    left, why = redactor.examine(path, read(path), partial(ask, path, answers))
                    self._asked[path] = list(map(bucket, answers))
                    # The indexed version may differ from the disk's, and must not be shown either.
                    digest = content_digest(left or b"")
                    if why or (facts and digest != found.digest):
                        self._changed[path] = Cut(left, why, digest, attached(facts))
                        # A cut can bring the words of a value together.
                        gist = Gist.of(path, read(path) + (left or b""))
                if watched := {r: a for r, a in answers.items() if a or bucket(r) in names}:
                    self._watched[path] = watched
                self._gists[path] = gist
            self._seen[path] = found
        return dict(self._changed)

    def _forget(self, paths: Set[str]) -> None:
        self._overtaken -= paths
        for known in (self._seen, self._changed, self._watched, self._asked, self._gists):
            for path in paths:
                known.pop(path, None)


def attached(facts: Facts | None) -> list[str]:
    return list(filter(attachment_kind, facts.refs)) if facts else []


def _basis(redactor: NoteRedactor) -> object:
    return redactor.settings, redactor.rules.with_folders()
