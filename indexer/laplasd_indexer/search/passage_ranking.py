"""Scores the paragraphs of some notes against the words of a question.

The score is BM25F. A word counts in full in the paragraph itself, and in part in what surrounds
it: its neighbours, its lead-in, its headings and its note's name. An answer seldom repeats every
word of the question, but the lines around it often supply the rest.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.search.analysis import (
    UNSPACED,
    is_unspaced,
    split_humps,
    terms,
    uncached_terms,
)
from laplasd_indexer.search.forms import forms_of, parts_of
from laplasd_indexer.search.paragraphs import Paragraph, paragraphs_of
from laplasd_indexer.search.recent_documents import RecentDocuments
from laplasd_indexer.search.record_log import StoredDocument
from laplasd_indexer.search.text_index import Corpus, idf
from laplasd_indexer.search.vocabulary import other_forms, subject_words

MAX_KEYWORDS = 40
K1, B = 1.0, 0.3  # BM25's constants for a paragraph
NOTE_K1, NOTE_B, NOTE_NAME = 3.0, 0.9, 2.0  # the same for a whole note, and its name's count
USUAL_LENGTH = 25  # terms in a paragraph

# What an occurrence counts for, by where it stands in relation to the paragraph.
IN_PREVIOUS, IN_NEXT, TWO_AWAY = 0.2, 0.15, 0.1
IN_QUESTION_ABOVE = 0.5
IN_LEAD_IN = 0.5
IN_HEADING = 1.0
IN_NAME = 1.0
REPEATS_NAME = 0.5  # a word of its note's name tells little about which paragraph answers
IN_NOTE = 0.05
RELATED_FORM = 0.5  # `mentor` for `mentorship`

# Bonuses, as shares of the rarity of the words that earn them.
ADJACENT = 0.15
# Factors.
LABELLED = 1.5  # the paragraph begins with a word of the question and a colon
IS_QUESTION = 0.9
ECHO, ENOUGH = 0.5, 4  # the loss for having no word beside the question's, and how many avoid it
OTHER_PROPERTY = 0.8  # one whose key is not asked for, such as the note's aliases
NO_ANSWER = 0.01  # a heading or a lone embed is shown only for a note that has nothing else

MIN_SHARED_LETTERS = 4

_LABEL = lazy_pattern(r"[-*_\[\s\d:]{0,12}+([^:\n]{1,40}+):")
_EMBED = lazy_pattern(r"[-\s]*+!\[[^\n\]]*+\](?:\]|\([^()]*+\))")
_PIECE = lazy_pattern(f"[{UNSPACED}]++|[^-/{UNSPACED}]++")
_ADDRESS = lazy_pattern(r"\]\([^()\s]*+\)")


class Keyword(NamedTuple):
    """A word of the question. `forms` maps each term that stands for it to that term's weight."""

    term: str
    forms: dict[str, float]
    typed: str

    def weight_in(self, found: Iterable[str]) -> float:
        return max((self.forms.get(term, 0) for term in found), default=0)


class SplitNote:
    """A document's paragraphs, each with its terms. `score_notes` fills in the rest."""

    counts: list[dict[int, float]]  # for each keyword, how often each paragraph that has it does
    fit: float  # how well the whole note fits the question, as a share of the best one's fit
    scores: list[float]  # a paragraph that has every keyword once scores about 1

    def __init__(self, document: StoredDocument) -> None:
        self.document = document
        self.names = {*_terms_of(document.names), *_terms_of(split_humps(document.names))}
        self.paragraphs, self.terms = paragraphs_of(document), _terms_by_paragraph(document)


@RecentDocuments
def _terms_by_paragraph(document: StoredDocument) -> list[list[str]]:
    texts = (document.text[each.start : each.end] for each in paragraphs_of(document))
    return [list(map(sys.intern, _terms_of(_ADDRESS.sub("", text)))) for text in texts]


def keywords(question: str, corpus: Corpus) -> list[Keyword]:
    """Returns the words that say what a question is about, or all of them if none does.

    A compound that no note has counts as its parts.
    """
    found: dict[str, Keyword] = {}
    for typed in subject_words(question, corpus.languages) or [question]:
        for whole in _PIECE.findall(typed):
            is_known = all(map(corpus.count, terms(whole))) or forms_of(whole, corpus)
            for word in (not is_known and parts_of(whole, corpus)) or [whole]:
                for term in _terms_of(word):
                    same = dict.fromkeys((term, *other_forms(term), *forms_of(word, corpus)), 1.0)
                    forms = _related_forms(term, corpus) | same
                    found.setdefault(term, Keyword(term, forms, whole))
    return list(found.values())[:MAX_KEYWORDS]


def search_words(question: str, corpus: Corpus) -> str:
    """Returns the words by which to look for the notes that may answer a question."""
    words = subject_words(question, corpus.languages)
    parts = (part for word in words for part in parts_of(word, corpus))
    forms = (form for term in terms(" ".join(words)) for form in other_forms(term))
    return " ".join([*words, *parts, *forms]) or question


def score_notes(notes: Sequence[SplitNote], question: str, corpus: Corpus) -> None:
    """Gives each note its fit, and a score for each paragraph."""
    wanted = keywords(question, corpus)
    for note in notes:
        note.counts = _counts(note, wanted)
    notes_with = [
        max(sum(bool(note.counts[n]) for note in notes), min(map(corpus.count, each.term.split())))
        for n, each in enumerate(wanted)
    ]
    rarities = _paragraph_rarities(notes, notes_with, corpus)
    shares = [rarity / sum(rarities) for rarity in rarities]
    fits = [_fit(note, wanted, notes_with, corpus) for note in notes]
    for note, fit in zip(notes, fits, strict=True):
        note.fit, note.scores = fit / (max(fits) or 1), _scores(note, wanted, shares)


def _terms_of(text: str) -> list[str]:
    """In a script without spaces, each pair of neighbouring characters is a term."""
    found = uncached_terms(text)
    if text.isascii():
        return found
    unspaced = set(filter(is_unspaced, {term for term in found if len(term) == 1}))
    pairs = pairwise([*found, ""] if unspaced else ())
    return [f"{a} {b}" if a in unspaced and b in unspaced else a for a, b in pairs] or found


def _related_forms(term: str, corpus: Corpus) -> dict[str, float]:
    """Finds the vault's terms that differ from this one only in their endings, in any language."""
    if len(term) < MIN_SHARED_LETTERS or not term.isalpha():
        return {}

    def is_related(other: str) -> bool:
        shorter, longer = sorted((len(term), len(other)))
        return Prefix.similarity(term, other) >= max(shorter - 2, 0.6 * longer)

    alike = corpus.terms_from(term[:MIN_SHARED_LETTERS])
    return dict.fromkeys(filter(is_related, alike), RELATED_FORM)


def _counts(note: SplitNote, wanted: list[Keyword]) -> list[dict[int, float]]:
    counts: list[dict[int, float]] = [{} for _ in wanted]
    sought = {form for keyword in wanted for form in keyword.forms}
    for index, its_terms in enumerate(note.terms):
        for term in sought.intersection(its_terms):
            for its, keyword in zip(counts, wanted, strict=True):
                if weight := keyword.forms.get(term):
                    its[index] = its.get(index, 0) + weight * its_terms.count(term)
    return counts


def _paragraph_rarities(
    notes: Sequence[SplitNote], notes_with: list[int], corpus: Corpus
) -> list[float]:
    """Estimates how rare each keyword is among all the vault's paragraphs, from these notes.

    Rarity among notes would not do: in long notes, nearly every word is in nearly every note.
    """
    per_note = sum(len(note.paragraphs) for note in notes) / (len(notes) or 1)
    rarities = []
    for number, holding in enumerate(notes_with):
        spread = [len(note.counts[number]) for note in notes if note.counts[number]] or [1]
        paragraphs_with = holding * sum(spread) / len(spread)
        rarities.append(max(0.01, idf(paragraphs_with, per_note * corpus.documents)))
    return rarities


def _fit(note: SplitNote, wanted: list[Keyword], notes_with: list[int], corpus: Corpus) -> float:
    """Scores a whole note by BM25. Unlike the text index, it counts a word's related forms."""
    length = 1 - NOTE_B + NOTE_B * sum(map(len, note.terms)) / corpus.average_length
    fit = 0.0
    for keyword, its, holding in zip(wanted, note.counts, notes_with, strict=True):
        times = sum(its.values()) / length + NOTE_NAME * keyword.weight_in(note.names)
        fit += idf(holding, corpus.documents) * times / (times + NOTE_K1)
    return fit


def _scores(note: SplitNote, wanted: list[Keyword], shares: list[float]) -> list[float]:
    scores = [0.0] * len(note.paragraphs)
    for keyword, its, share in zip(wanted, note.counts, shares, strict=True):
        in_name = keyword.weight_in(note.names)
        everywhere = IN_NOTE * bool(its) + IN_NAME * in_name
        if everywhere:
            for index, nearby in enumerate(_weighted_counts(note, its, keyword)):
                times = everywhere + nearby * (REPEATS_NAME if in_name == 1 else 1)
                scores[index] += share * (K1 + 1) * times / (times + K1)
    for first, second in pairwise(range(len(wanted))):
        pair = wanted[first].term, wanted[second].term
        for index in note.counts[first].keys() & note.counts[second].keys():
            if pair in pairwise(note.terms[index]):
                scores[index] += ADJACENT * (shares[first] + shares[second])
    asked = {form for keyword in wanted for form in keyword.forms}
    return [score and score * _prior(note, index, asked) for index, score in enumerate(scores)]


def _weighted_counts(
    note: SplitNote, counts: dict[int, float], keyword: Keyword
) -> Iterator[float]:
    """Yields, for each paragraph, a keyword's count in it and around it."""
    text, under_heading = note.document.text, 0.0
    headings: tuple[str, ...] = ()
    for index, paragraph in enumerate(note.paragraphs):
        if paragraph.headings != headings:
            headings = paragraph.headings
            under_heading = IN_HEADING * any(t in keyword.forms for t in terms(" ".join(headings)))
        times = under_heading
        if index in counts:
            times += counts[index] / (1 - B + B * len(note.terms[index]) / USUAL_LENGTH)
        if index - 1 in counts:
            is_asked = _is_question(text, note.paragraphs[index - 1])
            times += IN_QUESTION_ABOVE if is_asked else IN_PREVIOUS
        times += IN_NEXT * (index + 1 in counts) + IN_LEAD_IN * (paragraph.parent in counts)
        yield times + TWO_AWAY * ((index - 2 in counts) + (index + 2 in counts))


def _prior(note: SplitNote, index: int, asked: set[str]) -> float:
    """Returns how likely a paragraph is to be an answer, judging by its form."""
    paragraph, text, its = note.paragraphs[index], note.document.text, note.terms[index]
    if paragraph.kind == "heading" or _EMBED.fullmatch(text, paragraph.start, paragraph.end):
        return NO_ANSWER
    label = not asked.isdisjoint(its) and _LABEL.match(text, paragraph.start, paragraph.end)
    is_labelled = label and (named := terms(label[1])) and asked.issuperset(named)
    if paragraph.kind == "property" and not is_labelled:
        return OTHER_PROPERTY
    # A line that only repeats the question, such as a link or a tag, answers nothing.
    following = note.paragraphs[index + 1 : index + 2]
    news = ENOUGH if following and following[0].parent == index else len(set(its) - asked)
    form = LABELLED if is_labelled else 1 - ECHO * max(0, 1 - news / ENOUGH)
    return form * (IS_QUESTION if _is_question(text, paragraph) else 1)


def _is_question(text: str, paragraph: Paragraph) -> bool:
    return text.find("?", paragraph.start, paragraph.end) >= 0
