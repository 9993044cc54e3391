"""Tells a text's language by its script and its commonest words. Languages are ISO 639-1 codes."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from msgspec import Raw, json

SAMPLE = 400  # characters
MIN_EVIDENCE = 1.0  # as much as one word that only this language has
MIN_SCRIPT_SHARE = 0.1  # of the characters, since names, code and addresses are Latin everywhere

# Each script but Latin, with the languages that use it. The first is the likeliest.
_SCRIPTS = {
    "\u3040-\u30ff\u3400-\u9fff": "zh",
    "\uac00-\ud7af": "ko",
    "\u0400-\u04ff": "ru uk bg",
    "\u0370-\u03ff": "el",
    "\u0530-\u058f": "hy",
    "\u0590-\u05ff": "he",
    "\u0600-\u06ff": "ar fa ur",
    "\u0900-\u097f": "hi mr",
    "\u0980-\u09ff": "bn",
    "\u0b80-\u0bff": "ta",
    "\u0e00-\u0e7f": "th",
    "\u1780-\u17ff": "km",
}
_LATIN = "en es de fr pt it nl pl tr id vi sv cs ro hu da no fi ca sk hr sl lt lv et eu"
_SHORT_ENGLISH = "a am an as at be by do he i if in is it me my no of on or so to up us we"
# Letters that tell a language from the likelier ones of its script.
_OWN_LETTERS = {"ja": "[\u3041-\u30fa]", "uk": "[іїєґ]"}

_OTHER_SCRIPT = re.compile(f"[{''.join(_SCRIPTS)}]+")
_NO_SCORES = dict.fromkeys(_LATIN.split(), 0.0)


def language_of(text: str, likely: Mapping[str, float] | None = None) -> str | None:
    """Returns the main language of a text, or None if it is too short to tell.

    `likely` gives languages a share, as `View.languages` does. It settles what the text leaves
    open, so it suits a question.
    """
    start = max(0, (len(text) - SAMPLE) // 2)
    sample = text[start : start + SAMPLE].lower()
    candidates = _users_of_script(sample)
    if len(candidates) == 1:
        return candidates[0]
    scores = dict.fromkeys(candidates, 0.0) or _NO_SCORES.copy()
    users = _users_of_words()
    # A question is short, so each word counts, but not the title of a book in another language.
    words = sample.split() if likely is None else _plain_words(text[:SAMPLE])
    for word in sorted(users.keys() & words):  # sorted, so that sums round alike every time
        # A word tells less if many languages share it, or if it may as well be an abbreviation.
        weight = min(len(word) / 3, 1) ** 2 / len(users[word]) ** 0.5
        for language in users[word]:
            if language in scores:
                scores[language] += weight
    for language, share in likely.items() if likely else ():
        if language in scores:
            scores[language] += share**0.5 / 2
    if likely is not None and not candidates and not "".join(words).isascii():
        scores["en"] /= 2  # English has few accents
    best = max(scores, key=scores.__getitem__)
    is_told = candidates or scores[best] >= MIN_EVIDENCE or (likely is not None and scores[best])
    return best if is_told else None


@cache
def common_words(language: str | None) -> frozenset[str]:
    """Returns some hundreds of a language's commonest words, among them nouns such as `year`."""
    return frozenset(json.decode(_word_lists().get(language or "", b"[]")))


@cache
def _word_lists() -> dict[str, Raw]:
    """Reads stopwordsiso's data, since importing it takes 20 ms and keeps 5 MB."""
    package = find_spec("stopwordsiso")
    assert package and package.origin
    file = Path(package.origin).with_name("stopwords-iso.json")
    return json.decode(file.read_bytes(), type=dict[str, Raw])


def _plain_words(question: str) -> list[str]:
    first, *others = re.findall(r"[^\W\d]+", question) or [""]
    return [word.lower() for word in (first, *(list(filter(str.islower, others)) or others))]


def _users_of_script(sample: str) -> list[str]:
    """Returns the languages that a text may be in by its letters, or nothing if those are Latin."""
    others = "" if sample.isascii() else "".join(_OTHER_SCRIPT.findall(sample))
    if not others or len(others) < MIN_SCRIPT_SHARE * len(sample):
        return []
    some = sorted(others[:: len(others) // 9 + 1])
    script = next(each for each in _SCRIPTS if re.match(f"[{each}]", some[len(some) // 2]))
    languages = _SCRIPTS[script].split()
    own = {"zh": "ja", "ru": "uk"}.get(languages[0])
    return [own] if own and re.search(_OWN_LETTERS[own], sample) else languages


@cache
def _users_of_words() -> dict[str, tuple[str, ...]]:
    """Maps each common word to the languages that have it."""
    users: dict[str, tuple[str, ...]] = {}
    for language in f"{_LATIN} ru uk bg ar fa ur hi mr".split():
        alone = (language,)  # shared by all the words that have no other
        words = set(filter(str.isalpha, json.decode(_word_lists().get(language, b"[]"))))
        if language == "en":  # its list has every letter and every country's code
            words = {word for word in words if len(word) > 2}.union(_SHORT_ENGLISH.split())
        for word in words:
            users[word] = users.get(word, ()) + alone
    return users
