"""Keeps what is left of each note, and redacts one again only if the result can differ."""

import re
from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import dataclass
from functools import cache, partial

from laplasd.redaction.note import LINK_IN_QUERY, NoteRedactor
from laplasd.redaction.reasons import Reason
from laplasd.redaction.repeats import skeleton
from laplasd.redaction.survey import Findings, read_note
from laplasd_indexer import Source, View, content_digest, differing
from laplasd_indexer.names import WIKILINK
from laplasd_indexer.notes import Facts
from laplasd_indexer.paths import attachment_kind, bucket, copies_among, is_canvas

_MAX_NEWS = 100  # names and values; more take longer to seek than the notes do to read
_MAY_QUERY = re.compile(rb"""\(\\?["']""")  # what `LINK_IN_QUERY` needs, and far quicker to seek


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
        self.has_value: Callable[[str], bool] = cache(lambda p: redactor.values.cut(p) != p)
        self._seen: dict[str, Findings] = {}
        self._changed: dict[str, Cut] = {}
        self._watched: dict[str, dict[str, bool]] = {}  # answers that an edit elsewhere can change
        self._asked: dict[str, list[str]] = {}  # the buckets of the names in each examined note
        self._skeletons: dict[str, bytes] = {}  # of each note that was read, and of what is left
        self._overtaken: set[str] = set()  # the notes that were read in a later version than seen
        old = other and other.redactor
        if other and old and (old.rules, old.settings) == (redactor.rules, redactor.settings):
            self._inherit(view, other)

    def _inherit(self, view: View, other: "NoteCuts") -> None:
        """Takes the results for the notes that have none of the names and values that differ."""
        old, new = other.redactor, self.redactor
        names, values = old.names ^ new.names, old.values.texts ^ new.values.texts
        if len(names) + len(values) > _MAX_NEWS:
            return
        self.has_value = self.has_value if values else other.has_value
        due = view.mentions.users_of(names) | (old.left_out ^ new.left_out) | other._overtaken
        for news in set(map(skeleton, names | values)):
            due.update(path for path, each in other._skeletons.items() if news in each)
        due.update(path for path, each in other._asked.items() if not names.isdisjoint(each))
        due.update(path for path, cut in other._changed.items() if not cut.data)
        due.update(copies_among(other._seen), filter(is_canvas, other._skeletons))
        self._changed, self._watched = dict(other._changed), dict(other._watched)
        self._skeletons, self._asked = dict(other._skeletons), dict(other._asked)
        self._seen = {path: other._seen[path] for path in other._skeletons.keys() - due}
        self._forget(other._skeletons.keys() & due)

    def update(
        self,
        view: View,
        source: Source,
        findings: Mapping[str, Findings],
        is_secret: Callable[[str, str], bool],
    ) -> dict[str, Cut]:
        """Returns the notes that redaction changes."""

        def holds(path: str, answers: Mapping[str, bool]) -> bool:
            return all(is_secret(path, ref) == answer for ref, answer in answers.items())

        def ask(path: str, answers: dict[str, bool], ref: str) -> bool:
            return answers.setdefault(ref, is_secret(path, ref))

        redactor, names = self.redactor, self.redactor.names
        due = differing(self._seen, findings)
        due.update(p for p, each in self._watched.items() if p in findings and not holds(p, each))
        self._forget(due)
        for path in due & findings.keys():
            found, facts = findings[path], view.files.get(path)
            if (names or redactor.values or found.is_affected) and not self.hides(path):
                data, cut = read_note(source, path, redactor.settings), None
                if content_digest(data) != found.digest:
                    self._overtaken.add(path)
                refs = facts.refs if facts else ()
                answers = {ref: is_secret(path, ref) for ref in refs if bucket(ref) in names}
                if any(answers.values()) or found.is_affected or may_repeat(redactor, data):
                    left, why = redactor.examine(path, data, partial(ask, path, answers))
                    self._asked[path] = list(map(bucket, answers))
                    # The indexed version may differ from the disk's, and must not be shown either.
                    digest = content_digest(left or b"")
                    if why or (facts and digest != found.digest):
                        cut = self._changed[path] = Cut(left, why, digest, attached(facts))
                if watched := {r: a for r, a in answers.items() if a or bucket(r) in names}:
                    self._watched[path] = watched
                # What is left counts too, since a cut can bring the words of a value together.
                both = data + (cut.data or b"") if cut else data
                self._skeletons[path] = skeleton(both.decode(errors="replace"))
            self._seen[path] = found
        return dict(self._changed)

    def _forget(self, paths: Set[str]) -> None:
        self._overtaken -= paths
        for known in (self._seen, self._changed, self._watched, self._asked, self._skeletons):
            for path in paths:
                known.pop(path, None)


def attached(facts: Facts | None) -> list[str]:
    return list(filter(attachment_kind, facts.refs)) if facts else []


def may_repeat(redactor: NoteRedactor, data: bytes) -> bool:
    """Tells whether a text has a withheld value, or a link that the parser skips, as in code."""
    text = data.decode(errors="replace")
    targets = WIKILINK.findall(text) if redactor.names else []
    targets += LINK_IN_QUERY.findall(text) if redactor.names and _MAY_QUERY.search(data) else ()
    return not redactor.names.isdisjoint(map(bucket, targets)) or redactor.values.cut(text) != text
