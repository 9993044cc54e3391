"""Lists the latest decisions in any note, each with a subject whose trail holds it."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from msgspec import structs

from laplasd_indexer.names import WIKILINK
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.dating import days_of_lines
from laplasd_indexer.questions.dismissals import dismissed_steps
from laplasd_indexer.questions.trails.gathering import decisions_in, weighed
from laplasd_indexer.questions.trails.outlines import Outline
from laplasd_indexer.questions.trails.roles import SURE
from laplasd_indexer.questions.trails.signs import phrases
from laplasd_indexer.questions.trails.story import step_of, trail
from laplasd_indexer.questions.trails.subjects import Subject, writing_in
from laplasd_indexer.questions.trails.threads import threads
from laplasd_indexer.results import Decided, Decisions
from laplasd_indexer.search.analysis import terms
from laplasd_indexer.search.languages import common_words, language_of
from laplasd_indexer.search.record_log import StoredDocument
from laplasd_indexer.search.vocabulary import is_name, subject_words
from laplasd_indexer.syntax import cldr
from laplasd_indexer.syntax.dates import day_within
from laplasd_indexer.syntax.links import LinkFinder
from laplasd_indexer.syntax.quoting import plain

MAX_NOTES, MAX_TEXT = 200, 500_000  # of the latest notes, and their bytes in all
MAX_TITLE = 12  # words
USUAL_HEADING = 5  # notes; a heading that so many have is a template's, and names no matter
MAX_TRAILS = 4  # that are read to learn what was reversed

_UNDOING = ("undone", "drop", "changed", "move", "reverts", "negation")
_SPEAKER = re.compile(r"^[^:：]{1,25}[:：] ?")


def recent_decisions(view: BaseView, k: int = 8, edited: Mapping[str, str] = {}) -> Decisions:
    """Returns the `k` latest decisions, newest first. `edited` dates notes that have no date."""
    found: dict[tuple[str, int], Decided] = {}
    notes, dismissed = list(_latest_notes(view, edited)), dismissed_steps(view)
    places = [
        (days_of_lines(view, note.path)(line) or edited.get(note.path, ""), index, number)
        for number, note in enumerate(notes)
        for index, line in view.kept(_decided_in, note.path)
    ]
    undoing: list[Decided] = []  # those whose words may reverse another
    outline = cache(lambda number: Outline(notes[number], phrases(view.settings)))
    for _, index, number in sorted(places, reverse=True)[: 3 * k]:
        name = _subject(view, outline(number), index, notes) if len(found) < k else ""
        step = _as_step(view, outline(number), index, name) if name else None
        if step and step.key not in dismissed:
            found.setdefault((step.path, step.line), step)
            if not outline(number).signs(index).kinds.isdisjoint(_UNDOING):
                undoing.append(step)
    # The earlier decision may be listed under another subject.
    names = (new.subject for new in undoing if any(_follows(new, old) for old in found.values()))
    for name in list(dict.fromkeys(names))[:MAX_TRAILS]:
        for told in trail(view, name).trail:
            if told.reversed_by and (listed := found.get((told.path, told.line))):
                listed.reversed_by = told.reversed_by
    return Decisions(list(found.values()))


def _follows(new: Decided, old: Decided) -> bool:
    is_named = new.subject.lower() in f"{old.subject} {old.text}".lower()
    return is_named and (old.date or "") < (new.date or "")


def _decided_in(view: BaseView, path: str) -> list[tuple[int, int]]:
    """Returns the index and the line of each paragraph of a note that decides something."""
    notes = (Outline(each, phrases(view.settings)) for each in writing_in(view, path))
    return [(span[0], n.paragraphs[span[0]].line) for n in notes for span in decisions_in(n)]


def _latest_notes(view: BaseView, edited: Mapping[str, str]) -> Iterator[StoredDocument]:
    notes = (path for path, facts in view.files.items() if facts)
    days = ((view.kept(BaseView.date_of, path) or edited.get(path), path) for path in notes)
    dated = [(day, path) for day, path in days if day]
    room = MAX_TEXT
    for _, path in sorted(dated, reverse=True)[:MAX_NOTES]:
        for document in writing_in(view, path) if room > 0 else ():
            if len(document.data) <= MAX_TEXT / 2:  # one such note would crowd out the rest
                room -= len(document.data)
                yield document


def _as_step(view: BaseView, note: Outline, index: int, name: str) -> Decided | None:
    """Returns the decision as a step of a subject's trail, if it is that subject's."""
    subject = Subject(view, name)
    for thread in (each for each in threads(note, subject) if index in each.span):
        for each in weighed(view, thread, subject):
            if index in each.span and each.sureness >= SURE:
                each.role = "decision"
                return Decided(**structs.asdict(step_of(view, each)), subject=name)
    return None


def _target(link: re.Match[str]) -> str:
    return re.split("[|#]", link[1])[0] or link[1]


def _subject(view: BaseView, note: Outline, index: int, notes: list[StoredDocument]) -> str:
    """Returns what a decision stands under, or its note, or the rarest words of its sentence."""
    if view.is_decision(note.path):
        return view.unique_name(note.path)
    finder = LinkFinder(note.path, view.settings)
    owners = list(note.owners(index))
    # The outermost item of a list is its matter, and those within it are remarks on that.
    for owner in [n for n in owners if not note.is_heading(n)][::-1] + owners:
        written, signs = note.text(owner).partition("\n")[0], note.signs(owner)
        title = plain(written, finder).rstrip(":： ")
        is_usual = sum(written in each.text for each in notes) >= USUAL_HEADING
        is_usual &= note.is_heading(owner) or signs.words < 4  # else a matter that keeps returning
        is_remark = not note.is_heading(owner) and signs.words > MAX_TITLE
        if signs.words and not (signs.label or is_usual or is_remark or day_within(title)):
            link = WIKILINK.search(written)  # which may have a label in place of its name
            return _target(link) if link and plain(link[0], finder) == title else title
    if not day_within(view.label(note.path)):
        return view.unique_name(note.path)
    if link := WIKILINK.search(note.signs(index).sentence):
        return _target(link)
    sentence = _SPEAKER.sub("", plain(note.signs(index).sentence, finder))
    languages = view.corpus.languages
    common = common_words(language := language_of(note.document.text, languages))
    words = [w for w in subject_words(sentence, languages) if w.lower() not in common]
    notes_with = {
        word: min(map(view.corpus.count, terms(word)))
        for word in words
        if terms(word) and len(word) < 30 and any(map(str.isalpha, word))
        if not (note.known.label(word) or any(note.known.find(word)))
    }
    usual = max(USUAL_HEADING, len(view.files) / 10)  # as the names of those who attend are
    names = [w for w, n in notes_with.items() if n < usual and is_name(w, sentence, language)]
    # The first name is the likeliest object of the verb, and a later one part of the reason.
    names = [name for name in names if not cldr.month_number(name) and not cldr.is_weekday(name)]
    rarest = sorted(notes_with, key=notes_with.__getitem__)[:2]
    return names[0] if names else " ".join(word for word in notes_with if word in rarest)
