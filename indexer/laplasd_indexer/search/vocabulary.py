"""Words that search treats specially: stop words, irregular forms, and signs of an answer."""

import re
from functools import cache

from laplasd_indexer.search.analysis import terms

_STOP_WORDS = """
    a about am an and any are as at be been but by can could did do does for from had has have how
    i if in into is it its me my no not of on or our s should so such t than that the their then
    there these they this to was we were what when where which who why will with would you your
"""
# Only a question drops these, since in a search for words they may be a name or a term.
_QUESTION_WORDS = """
    he her hers him his she them us whom whose those some also ever both each being doing having
    might must shall many much kind type isn aren wasn weren don doesn didn hasn haven won ve ll re
    anything something please tell
    le la les un une des du de d l n y et ou en au aux est sont ce ces que qui quoi quel quelle
    comment pas ne nous je il ils elle elles dans pour par sur avec
    der das ein eine einen und oder ist sind wie wo wann wer ich wir nicht zu von mit für den dem im
    el los las una es qué cómo cuándo dónde por para con del se
"""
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


@cache
def stop_words() -> frozenset[str]:
    """Returns the terms that are too common to count in a sentence."""
    return frozenset(terms(_STOP_WORDS))


@cache
def question_words() -> frozenset[str]:
    """Returns the words, unstemmed, that say nothing about what a question is asking for."""
    return frozenset(terms(_STOP_WORDS + _QUESTION_WORDS, stem=False))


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
