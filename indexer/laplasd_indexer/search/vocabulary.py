"""Words that search treats specially: stop words, irregular forms, and signs of an answer."""

import re
from collections.abc import Mapping
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.search.analysis import terms
from laplasd_indexer.search.languages import common_words, language_of

SHORT = 4  # letters; a longer word may be common and still be what a question is about

_STOP_WORDS = """
    a about am an and any are as at be been but by can could did do does for from had has have how
    i if in into is it its me my no not of on or our s should so such t than that the their then
    there these they this to was we were what when where which who why will with would you your
"""
# Only a question drops these, since in a search for words they may be a name or a term.
_QUESTION_WORDS = """
    he her hers him his she them us whom whose those some also ever both each being doing having
    might must shall many much kind type isn aren wasn weren don doesn didn hasn haven won ve ll re
    anything something please tell instead rather always again still actually really
"""
_ENGLISH = frozenset(_STOP_WORDS.split())
_ASKING = _ENGLISH.union(_QUESTION_WORDS.split())
_SNOWBALL_LISTS = {
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ru": "russian",
    "sv": "swedish",
}
_PUNCTUATION = '¿?¡!.,;:"“”„«»()'
_GAP = lazy_pattern(r"[\s、。，？！「」『』（）]+|(?<=[A-Za-z])(?=[ァ-鿿])")
_ELISION = lazy_pattern(r"(?<=\w)['’](?=\w)|-(?=(?:t|ce|je|tu|ils?|elles?|on|[nv]ous)\b)")
# Question words that the lists lack, or have in only some of their forms.
_UNLISTED = {
    "de": r"(?:wo|da)(?:r(?:an|auf|aus|in|um|über)|mit|von|zu|für|bei|durch|ss)",
    "fr": r"est-ce|est|a|jusqu",
    "ru": r"как(?:ая|ую|о(?:й|е|го|му?)|и(?:е|х|ми?))",
}
_GERMAN_DETERMINER = lazy_pattern(r"(?i)(?:e[mnrs]?|das|ein|[aiou]m|zur|[ai]ns)$")
_HIRAGANA, _KANJI = lazy_pattern("[ぁ-ゖ]+|何(?:時|故)?|[私僕]"), lazy_pattern("[一-鿿]")
_JAPANESE_NOUN = lazy_pattern(
    "(?!ど[うこれのん]|なぜ|なん|いつ|いく|何)(.{2,}?)[がでとにのはへもを ]+"
)
_CHINESE_PARTICLES = lazy_pattern(
    "[为為]?[什甚][么麼](?:时候|時候)?|怎[么麼]?[样樣]?|如何|哪[里裡儿个個些]?|多少|是否|有[没沒]有"
    "|[我你][们們]?|[的了吗嗎呢吧是谁誰]"
)
_IRREGULAR_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children kid, choose chose chosen, come came, draw drew drawn, drink drank,
    drive drove driven, eat ate eaten, fall fell, feel felt, fight fought, find found, fly flew,
    forget forgot forgotten, get got gotten, give gave given, go went gone, grow grew grown,
    hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, leave left,
    lend lent, lose lost, make made, mean meant, meet met, pay paid, person people, ride rode,
    run ran, say said, see saw seen, sell sold, send sent, shoot shot, sing sang sung, sleep slept,
    speak spoke spoken, spend spent, steal stole stolen, swim swam, take took taken, teach taught,
    tell told, think thought, throw threw, understand understood, wake woke, wear wore, win won,
    write wrote written author, mother mom mum, father dad, man men, woman women, tooth teeth
"""
# How a question for a time or an amount begins, and what a paragraph that answers it holds.
_ANSWER_SIGNS = {
    r"when|how long|(?:in )?(?:what|which) (?:year|month|day|date)": (
        r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|weekend|days|weeks|months|years"
        r"|(?:last|next|this) (?:night|week|month|year|spring|summer|autumn|fall|winter)"
        r"|(?:19|20)\d\d|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    ),
    r"how (?:many|much|often|old|big|large|far)|what (?:temperature|size|price|time)"
    r"|what(?: is|'s) the (?:maximum|minimum|largest|price|cost|limit)": (
        r"(?<![\w.])\d++(?![.)] )|\b(?:once|twice|two|three|four|five|six|seven|eight|nine|ten)\b"
    ),
}


def is_stop_word(word: str, language: str | None) -> bool:
    """Tells whether a word only holds a sentence of this language together."""
    if language in (None, "en"):  # the libraries' lists lack `what`, or have `computer`
        return _ENGLISH.issuperset(terms(word, stem=False))
    if snowball := _stop_word_filter(language):
        return not snowball.analyze(word)
    word = word.lower().strip(_PUNCTUATION)
    return len(word) <= SHORT and word in common_words(language)


def subject_words(
    question: str, likely: Mapping[str, float], language: str | None = None
) -> list[str]:
    """Returns the words that say what a question is about, as typed. There may be none.

    `likely` is the vault's languages. Only the question's own language has its words dropped.
    Japanese and Chinese are cut at their particles.
    """
    language = language or language_of(question, likely)
    if language == "ja":
        question = _HIRAGANA.sub(_without_particles, question)
    elif language == "zh":
        question = _CHINESE_PARTICLES.sub(" ", question)
    elif language in _UNLISTED:
        question = re.sub(rf"(?i)\b(?:{_UNLISTED[language]})\b", " ", question)
    words = [word.strip(_PUNCTUATION) for word in _GAP.split(question)]
    words = [word for word in words if terms(word)]
    if language in (None, "en", "ja", "zh"):
        words = [re.sub(r"['’](?:s|ve|ll|re)$", "", word) for word in words]
        return [word for word in words if not _ASKING.issuperset(terms(word, stem=False))]
    # Snowball's lists lack most question words. Those are the common words that a question begins
    # with, perhaps after a preposition.
    opening = 2 if words and len(words[0]) <= SHORT + 2 else 1
    words[:opening] = (w for w in words[:opening] if w.lower() not in common_words(language))
    parts = (part for word in words for part in _ELISION.split(word))
    return [word for word in parts if not is_stop_word(word, language)]


def is_name(word: str, question: str, language: str | None) -> bool:
    """Tells by its letters and its place whether a word of a question is a name."""
    if word.isascii() and language in ("ja", "zh", "ko"):
        return word[0].isalpha()
    if sum(each[0].islower() for each in question.split()) <= 1:  # as in a title
        return False
    before = question.partition(word)[0].rstrip(' "“„«¿')
    # German gives every noun a capital, but a name has no article or adjective before it.
    is_noun = language == "de" and _GERMAN_DETERMINER.search(before)
    is_within = before[-1:] not in ".?!:"
    return word[1:] != word[1:].lower() or (word[0].isupper() and is_within and not is_noun)


def _without_particles(run: re.Match[str]) -> str:
    """Of a run of hiragana, keeps what ends a stem, as in `戻したの`, or is a noun."""
    text, common = run[0], common_words("ja")
    before = run.string[run.start() - 1 : run.start()]
    if not before.isalnum():
        noun = _JAPANESE_NOUN.fullmatch(text + " " * run.string.startswith(" ", run.end()))
        return f"{noun[1]} " if noun and noun[1] not in common else " "
    if not _KANJI.match(before) or text[0] in "がでとなにのはへもやをかだ何私僕":
        return " "
    return text[0] if len(text) == 1 else f"{text[0]} "


@cache
def _stop_word_filter(language: str) -> TextAnalyzer | None:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase())
    name = _SNOWBALL_LISTS.get(language)
    return builder.filter(Filter.stopword(name)).build() if name else None


def sign_of_answer(question: str) -> re.Pattern[str] | None:
    """Returns what an answer is likely to hold, if the question asks for a time or an amount."""
    for opening, sign in _ANSWER_SIGNS.items():
        if re.match(rf"\W*(?:{opening})\b", question, re.IGNORECASE):
            return re.compile(sign, re.IGNORECASE)
    return None


def other_forms(term: str) -> tuple[str, ...]:
    """Returns the irregular forms of a term, such as `bought` for `buy`."""
    return tuple(form for form in _forms().get(term, ()) if form != term)


@cache
def _forms() -> dict[str, tuple[str, ...]]:
    return {term: forms for forms in map(terms, _IRREGULAR_FORMS.split(",")) for term in forms}
