"""Keeps what is left of each note, and redacts one again only if the result can differ."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial

from laplasd.redaction.note import LINK_IN_QUERY, NoteRedactor
from laplasd.redaction.reasons import Reason
from laplasd.redaction.repeats import WithheldValues
from laplasd.redaction.survey import Findings, read_note
from laplasd_indexer import Source, View, content_digest, differing
from laplasd_indexer.names import WIKILINK
from laplasd_indexer.notes import Facts
from laplasd_indexer.paths import attachment_kind, bucket, is_canvas

_MAY_QUERY = re.compile(rb"""\(\\?["']""")  # what `LINK_IN_QUERY` needs, and far quicker to seek


@dataclass(slots=True)
class Cut:
    """What redaction makes of one version of a note."""

    data: bytes | None  # None if the note is withheld whole
    reasons: list[Reason]
    digest: bytes
    answers: dict[str, bool]  # by name in the note, whether it denoted something withheld
    attached: list[str]  # the note's links to attachments
    refs_left: Collection[str] | None = None  # parsed only once an attachment depends on them


class NoteCuts:
    """One redactor's results for a whole vault."""

    def __init__(self, redactor: NoteRedactor) -> None:
        self.redactor = redactor
        self.hides = cache(redactor.hides)
        self.has_value = cache(lambda path: redactor.values.cut(path) != path)
        self._seen: dict[str, Findings] = {}
        self._changed: dict[str, Cut] = {}
        self._watched: dict[str, dict[str, bool]] = {}  # answers that an edit elsewhere can change

    def update(
        self,
        view: View,
        source: Source,
        findings: Mapping[str, Findings],
        is_secret: Callable[[str, str], bool],
        other: "NoteCuts",
    ) -> dict[str, Cut]:
        """Returns the notes that redaction changes. It takes from `other` whatever still holds."""

        def holds(path: str, answers: Mapping[str, bool]) -> bool:
            return all(is_secret(path, ref) == answer for ref, answer in answers.items())

        def ask(path: str, answers: dict[str, bool], ref: str) -> bool:
            return answers.setdefault(ref, is_secret(path, ref))

        redactor, names = self.redactor, self.redactor.names
        due = differing(self._seen, findings)
        due.update(p for p, each in self._watched.items() if p in findings and not holds(p, each))
        for path in due:
            for known in (self._seen, self._changed, self._watched):
                known.pop(path, None)
        news = _difference(other.redactor, redactor)
        for path in due & findings.keys():
            found, facts = findings[path], view.files.get(path)
            if (names or redactor.values or found.is_affected) and not self.hides(path):
                data = read_note(source, path, redactor.settings)
                refs = facts.refs if facts else ()
                answers = {ref: is_secret(path, ref) for ref in refs if bucket(ref) in names}
                cut = other._changed.get(path) if other._seen.get(path) == found else None
                if cut and _is_clear_of(news, path, data, cut) and holds(path, cut.answers):
                    answers |= cut.answers
                elif any(answers.values()) or found.is_affected or may_repeat(redactor, data):
                    left, why = redactor.examine(path, data, partial(ask, path, answers))
                    cut = Cut(left, why, content_digest(left or b""), answers, attached(facts))
                    # The indexed version may differ from the disk's, and must not be shown either.
                    if not cut.reasons and (not facts or cut.digest == found.digest):
                        cut = None
                else:
                    cut = None
                if cut:
                    self._changed[path] = cut
                if watched := {r: a for r, a in answers.items() if a or bucket(r) in names}:
                    self._watched[path] = watched
            self._seen[path] = found
        return dict(self._changed)


def attached(facts: Facts | None) -> list[str]:
    return list(filter(attachment_kind, facts.refs)) if facts else []


def may_repeat(redactor: NoteRedactor, data: bytes) -> bool:
    """Tells whether a text has a withheld value, or a link that the parser skips, as in code."""
    text = data.decode(errors="replace")
    targets = WIKILINK.findall(text) if redactor.names else []
    targets += LINK_IN_QUERY.findall(text) if redactor.names and _MAY_QUERY.search(data) else ()
    return not redactor.names.isdisjoint(map(bucket, targets)) or redactor.values.cut(text) != text


def _difference(old: NoteRedactor, new: NoteRedactor) -> NoteRedactor | None:
    """Returns the names and values that only one of them has, or None if their rules differ."""
    if (old.settings, old.rules) != (new.settings, new.rules):
        return None
    values = WithheldValues(old.values.given ^ new.values.given)
    return replace(new, names=old.names ^ new.names, values=values)


def _is_clear_of(news: NoteRedactor | None, path: str, data: bytes, cut: Cut) -> bool:
    """What is left counts too, since a cut can bring the words of a value together."""
    if not news or is_canvas(path) or not cut.data:
        return False
    return not (may_repeat(news, data) or may_repeat(news, cut.data))
