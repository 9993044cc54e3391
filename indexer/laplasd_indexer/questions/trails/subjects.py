"""Knows a subject by its names, and finds the notes and the paragraphs that speak of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from laplasd_indexer import paths
from laplasd_indexer.names import path_of
from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.finding import Match, Search
from laplasd_indexer.questions.trails.signs import ADDRESS, Phrases, phrases
from laplasd_indexer.questions.wording import subject_of
from laplasd_indexer.search.analysis import UNSPACED, is_unspaced, terms
from laplasd_indexer.search.forms import forms_of
from laplasd_indexer.search.languages import language_of
from laplasd_indexer.search.record_log import StoredDocument
from laplasd_indexer.search.text_index import Corpus, idf
from laplasd_indexer.search.vocabulary import is_stop_word, subject_words
from laplasd_indexer.syntax.dates import day_within

MAX_NAMES, MAX_WORDS = 4, 12
MAX_PHRASE = 3  # words; a longer subject is read as a question is
MAX_MATCHES, MAX_NOTES, ENDS, MAX_LINKING = 150, 32, 4, 20
MAX_TEXT = 600_000  # no more notes are read once this many bytes have been
MIN_COMPOUND = 5  # letters; a shorter word begins too many others
CLOSE = 3  # words that are this far apart still stand together
LONE = 0.8  # the factor for one common word of several
PROPER = 1.5  # the factor for a word with a capital or a digit, which is more likely the matter
VERB = 0.1  # the factor for a word of change, as in "moving to Hugo", which is not the matter
PART = 0.3  # the share of a name that is enough where the rest is understood
MISSPELT = 85  # how alike two names are, in percent

LINKED = -1  # a link to the subject counts as every word of every name

_KATAKANA = "[\u30a0-\u30ff]"
_PIECE = lazy_pattern(rf"{_KATAKANA}+|(?:(?!{_KATAKANA})[{UNSPACED}])+|[^\s{UNSPACED}]+")
_WHOLE = lazy_pattern(rf"{_KATAKANA}+|[^\W_]+(?:[._][^\W_]+)+")  # one word, though of several terms
_RECORD_NUMBER = lazy_pattern(r"^(?:[A-Za-z]{2,4}\W?)?\d+\W+")


class Word(NamedTuple):
    """A word of a name, with the terms that stand for it. With none, it is sought as it is."""

    text: str
    forms: frozenset[str]
    weight: float
    is_proper: bool = True

    def is_in(self, text: str, its_terms: Sequence[str]) -> bool:
        if self.text[0].isdigit() and self.text in text:  # 9 is not in 5.9, nor 3.1 in 3.10
            return bool(re.search(rf"(?<![\d.]){re.escape(self.text)}(?!\d)", text))
        return not self.forms.isdisjoint(its_terms) if self.forms else self.text in text.lower()


class Subject:
    """An entity, or any words. A set of its words is given as the bits of a number."""

    def __init__(self, view: BaseView, asked: str) -> None:
        if not view.knows(asked):
            asked = subject_of(asked, view.settings) or asked
        self.entity = view.find_entity(asked) if view.knows(asked) else None
        # A day or a meeting is no one matter, so what mentions it is no part of its story.
        is_day = self.entity and _is_day(view, self.entity)
        if is_day and not (day_within(asked) or view.entities_named(asked)):
            self.entity = None  # the words are only its first heading
        self.is_day = bool(is_day and self.entity)
        self.label = view.label(self.entity) if self.entity else " ".join(asked.split())
        names = [] if self.is_day else _names(view, self.entity) if self.entity else [self.label]
        namesake = self.entity or _only_note_named(view, asked)
        if namesake and not self.entity:
            names += _names(view, namesake)[1:]
        self.is_misspelt = not self.entity and _is_misspelt(view, asked)
        names = [] if self.is_misspelt else names
        spelt = (r"[\W_]{0,3}".join(re.findall(r"[^\W_]+", name)) for name in names)
        self.spelling = re.compile("|".join(spelt), re.IGNORECASE)  # of a name, word for word
        known = phrases(view.settings)
        self._names = [words for name in names if (words := _words(name, view.corpus, known))]
        self._words = list(dict.fromkeys(word for name in self._names for word in name))
        keys = {max(name, key=lambda word: word.weight) for name in self._names}
        self.keys = sum(1 << self._words.index(word) for word in keys)  # each name's rarest word
        self.share = cache(self._share)
        self.links: dict[str, set[int]] = {}  # by note, the lines that link to it
        for link in view.backlinks(namesake) if namesake and not self.is_day else ():
            self.links.setdefault(link.path, set()).add(link.line)

    def words_in(self, text: str, its_terms: Sequence[str]) -> int:
        """An address that has a word says nothing of it."""
        if "://" in text and any(word.is_in(text, its_terms) for word in self._words):
            its_terms = terms(text := ADDRESS.sub(" ", text))
        return sum(word.is_in(text, its_terms) << bit for bit, word in enumerate(self._words))

    def is_named_in(self, text: str) -> bool:
        return self.share_in(text) >= PART

    def share_in(self, text: str) -> float:
        return self.share(self.words_in(text, terms(text)))

    def is_together(self, found: int, its_terms: Sequence[str]) -> bool:
        """Tells whether the words that were found in a paragraph stand close somewhere."""
        forms = [w.forms for bit, w in enumerate(self._words) if found >> bit & 1 and w.forms]
        places = [(n, its) for n, term in enumerate(its_terms) for its in forms if term in its]
        is_close = any(a != b and m - n <= CLOSE for (n, a), (m, b) in pairwise(places))
        return is_close or len(forms) < 2 or found == LINKED

    def _share(self, found: int) -> float:
        """Tells how much of a name some words are, from 0 to 1. Rare ones count for more."""
        has = {word for bit, word in enumerate(self._words) if found >> bit & 1}
        shares = (
            sum(word.weight for word in name if word in has) / sum(word.weight for word in name)
            for name in self._names
        )
        share = max(shares, default=float(found == LINKED))
        is_lone = len(has) < 2 and not any(word.is_proper for word in has)
        return share * (LONE if is_lone and share < 1 else 1)

    def documents(self, view: BaseView) -> Iterator[StoredDocument]:
        """Yields its own note, then those that name it or link to it."""
        matches = _matches(view, [word.text for word in self._words], MAX_MATCHES)
        # A story's beginning and its end count, however little they say.
        dated = [(view.date_of(e.entity), n) for n, e in enumerate(matches) if e.matched != "some"]
        in_time = [n for _, n in sorted(each for each in dated if each[0])]
        ranks = [*range(min(len(matches), MAX_NOTES)), *in_time[:ENDS], *in_time[-ENDS:]]
        longer = [t for w in self._words for t in sorted(w.forms) if len(t) > len(w.text)]
        compounds = _matches(view, longer[:MAX_WORDS], 2 * ENDS)
        matched = [each.document for each in (*(matches[rank] for rank in ranks), *compounds)]
        linking = sorted(self.links, key=lambda path: (-len(self.links[path]), path))
        own = [*filter(None, [self.entity and path_of(self.entity)])]
        loaded, room = {each.path: each for each in matched if not each.subject}, MAX_TEXT
        for path in dict.fromkeys([*own, *(e.path for e in matched), *linking[:MAX_LINKING]]):
            for document in writing_in(view, path, loaded.get(path)) if room > 0 else ():
                room -= len(document.data)
                yield document


def _matches(view: BaseView, words: list[str], k: int) -> list[Match]:
    return Search(view, " ".join(words), any_word=True).matches(k) if words else []


def writing_in(
    view: BaseView, path: str, loaded: StoredDocument | None = None
) -> Iterable[StoredDocument]:
    """Returns a file's document, if it is a note that a trail may quote."""
    facts, settings = view.facts(path), view.settings
    if not facts or facts.is_template or paths.holds_statements(path) or view.is_forgotten(path):
        return []
    if not paths.is_note(path, settings) or paths.is_listed(path, settings.hide_from_search):
        return []
    return [loaded] if loaded else [e for e in view.corpus.documents_of(path) if not e.subject]


def _only_note_named(view: BaseView, asked: str) -> str | None:
    """Returns the one note whose short name begins with a name, as "Skoda Octavia" does."""
    near = _matches(view, [asked], MAX_NOTES) if asked[:1].isupper() else []
    labels = {each.entity: view.label(each.entity) for each in near}
    named = [e for e, label in labels.items() if label.startswith(f"{asked} ")]
    is_name = len(named) == 1 and not any(word.islower() for word in labels[named[0]].split())
    return named[0] if is_name and not _is_day(view, named[0]) else None


def _is_day(view: BaseView, entity: str) -> bool:
    is_dated = view.facts(entity) and (day_within(view.label(entity)) or day_within(entity))
    return bool(is_dated) and not view.is_decision(entity)


def _is_misspelt(view: BaseView, asked: str) -> bool:
    """Tells whether some words are a slip for a note's name, which the caller is then offered."""
    near = [] if all(map(view.corpus.count, terms(asked))) else view.nearest_names(asked)
    return any(fuzz.ratio(asked.lower(), name.lower()) >= MISSPELT for name in near)


def _names(view: BaseView, entity: str) -> list[str]:
    facts = view.facts(entity)
    names = [view.label(entity), facts.title if facts else "", *view.folded(entity).aliases]
    if facts and facts.is_record:
        names = [_RECORD_NUMBER.sub("", name) for name in names]
    return [name for name in dict.fromkeys(names) if name][:MAX_NAMES]


def _words(name: str, corpus: Corpus, known: Phrases) -> list[Word]:
    found: list[Word] = []
    language = language_of(name, corpus.languages)
    if language in ("ja", "zh") or len(name.split()) > MAX_PHRASE:
        kept = subject_words(name, corpus.languages)
    else:  # what a question could spare, such as "type", is part of a name
        kept = [word for word in name.split() if not is_stop_word(word, language)]
    for piece in _PIECE.findall(" ".join(kept) or name)[:MAX_WORDS]:
        if is_unspaced(piece) or _WHOLE.fullmatch(piece):
            pairs = [piece[n : n + 2] for n in range(max(1, len(piece) - 1))]
            for text in filter(terms, [piece.lower()] if _WHOLE.fullmatch(piece) else pairs):
                notes = min(map(corpus.count, terms(text)))
                found.append(Word(text, frozenset(), 1 + idf(notes, corpus.documents)))
            continue
        # A capital singles a word out, unless the name begins with it or all its words have one.
        is_plain = piece.islower() or (piece.istitle() and (not found or " ".join(kept).istitle()))
        factor = 1 if piece.isalpha() and is_plain else PROPER
        if any(each.kind in ("move", "drop", "undone") for each in known.find(piece)):
            factor = VERB
        for text, term in zip(terms(piece, stem=False), terms(piece), strict=True):
            forms = {term, *forms_of(text, corpus)}
            if len(term) >= MIN_COMPOUND:
                forms.update(corpus.terms_from(text), corpus.compounds_ending_in(term))
            weight = 1 + idf(max(map(corpus.count, forms)), corpus.documents)
            found.append(Word(text, frozenset(forms), weight * factor, factor == PROPER))
    return list(dict.fromkeys(found))[:MAX_WORDS]
