"""Finds the forms of a word that a vault has, with the Snowball stemmer of each note's language.

The index stems everything as English, so that a word as it is written is always found, whatever
language its note was taken for. The other languages' endings are dealt with here, for each query.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from rapidfuzz.distance import Prefix
from Stemmer import Stemmer

from laplasd_indexer.search.analysis import Phrase, is_unspaced, terms
from laplasd_indexer.search.languages import language_of
from laplasd_indexer.search.text_index import MAX_REMEMBERED, Corpus
from laplasd_indexer.search.vocabulary import is_stop_word

MIN_STEM, MIN_PART, MAX_COMPOUND = 3, 4, 40  # letters
MAIN_LANGUAGE = 0.1  # from this share of the notes on, a language may turn up in any note
# A word that this many notes have is in their commonest language, or in a few that come near it.
MIN_NOTES, MAX_LANGUAGES, USUAL = 3, 3, 0.25
FEW = 8  # terms, which are stemmed sooner than the index tells which of them a language has

_STEMMED = "ar ca cs da de el es et eu fa fi fr hi hu hy id it lt nl no pl pt ro ru sv ta tr"
# A language without a stemmer borrows that of a close relative.
_STEMMERS = {each: each for each in _STEMMED.split()}
_STEMMERS |= {"bg": "ru", "uk": "ru", "sk": "cs", "hr": "sr"}
_COMPOUNDING = frozenset(("da", "de", "et", "fi", "hu", "nl", "no", "sv"))
_JOINTS = ("", "s", "n", "en")  # what may stand between a compound's parts
_LOST_ENDINGS = ("", "e", "s", "es", "er")  # what stemming as English may have cut off a term


def forms_of(word: str, corpus: Corpus) -> list[str]:
    """Returns the vault's other terms that are forms of a word, such as `заметка` for `заметки`.

    The commonest comes first.
    """
    word, known = word.lower(), corpus.known_forms
    if (forms := known.get(word)) is None:
        if len(known) > MAX_REMEMBERED:
            known.clear()
        counts = {term: corpus.count(term) for term in _forms(word, corpus)}
        forms = known[word] = sorted(filter(counts.get, counts), key=lambda t: (-counts[t], t))
    return forms


def _forms(word: str, corpus: Corpus) -> set[str]:
    plain, is_english = terms(word, stem=False), _STEMMERS.keys().isdisjoint(corpus.languages)
    is_word = len(plain) == 1 and plain[0].isalpha() and not is_unspaced(word)
    if not is_word or (is_english and plain[0].isascii()):
        return set()
    own, *_ = terms(word)
    found, terms_from = {own}, cache(corpus.vocabulary)
    for language, is_likely in _languages_of(word, corpus).items():
        if language in _STEMMERS:
            stemmer = Stemmer(_STEMMERS[language], 0)  # one thread's own
            stems = set(terms(" ".join(stemmer.stemWords([word, *plain])), stem=False))
            shared = min((Prefix.similarity(own, stem) for stem in stems), default=0)
            if shared >= MIN_STEM - (not plain[0].isascii()):  # as `Оля` has `Олей`
                start = plain[0][: shared - (shared > MIN_PART)]  # as `cheval` has `chevaux`
                alike = terms_from(start) - found
                if not is_likely and (len(alike) > FEW or any(_with_stem(alike, stems, stemmer))):
                    alike &= corpus.terms_from(start, language=language).keys()
                for term in _with_stem(alike, stems, stemmer):
                    if not (is_stop_word(term, "en") or is_stop_word(term, language)):
                        found.add(term)
    return found - {own}


def _languages_of(word: str, corpus: Corpus) -> dict[str, bool]:
    """Returns the languages that a word may be in, and whether each is likely.

    The forms in a likely language are taken from any note, and the others only from notes in it.
    """
    used_in = corpus.languages_with(terms(word)[0])
    if used_in.total() >= MIN_NOTES:
        usual = sorted(used_in, key=lambda each: (-used_in[each], each))[:MAX_LANGUAGES]
        found = {each: True for each in usual if used_in[each] >= USUAL * used_in[usual[0]]}
    else:
        found = {each: share >= MAIN_LANGUAGE for each, share in corpus.languages.items()}
    # Its script tells a word's language even if no note is mainly in that one.
    if not terms(word)[0].isascii() and (language := language_of(word)):
        found[language] = True
    return found


def parts_of(word: str, corpus: Corpus) -> list[str]:
    """Splits a compound, such as `Zertifikatsfehler`, into two words that the vault has."""
    plain = terms(word, stem=False)
    if len(plain) != 1 or len(plain[0]) > MAX_COMPOUND or _COMPOUNDING.isdisjoint(corpus.languages):
        return []
    whole = plain[0]
    splits = [
        [whole[:at].removesuffix(joint), whole[at:]]
        for at in range(MIN_PART, len(whole) - MIN_PART + 1)
        for joint in _JOINTS
    ]

    def count(part: str) -> int:
        return corpus.count(terms(part)[0]) if len(part) >= MIN_PART else 0

    # The commonest parts are the likeliest. Only the last one has the compound's ending.
    splits = [split for split in splits if count(split[0])]
    splits += ([first, form] for first, last in splits[:] for form in forms_of(last, corpus))
    best = max(splits, key=lambda split: count(split[0]) * count(split[1]), default=[])
    return best if all(map(count, best)) else []


def stems_of(word: str, language: str | None) -> Phrase:
    """Returns terms that a word shares with its other forms. The index does not hold them."""
    name = _STEMMERS.get(language or "")
    return terms(Stemmer(name, 0).stemWord(word) if name else word)


def _with_stem(found: Iterable[str], stems: set[str], stemmer: Stemmer) -> Iterator[str]:
    """Yields the terms that may stand for a word with one of these stems."""
    for term in found:
        # Stemming as English leaves a word in another script as it is.
        for ending in _LOST_ENDINGS if term[0] < "\u0370" else ("",):
            stem = stemmer.stemWord(word := term + ending)
            is_plain = stem.isascii() or term.startswith(stem)
            is_alike = stem in stems if is_plain else not stems.isdisjoint(terms(stem, stem=False))
            if term in stems or (is_alike and (not ending or terms(word) == (term,))):
                yield term
                break
