"""The rules that tell, from its wording alone, what kind of answer an English question wants.

In a question, `@` stands for the name of a note that was recognised in it.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from laplasd_indexer.results import Operator
from laplasd_indexer.search.languages import language_of
from laplasd_indexer.search.query import cleaned
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.periods import Mention, Period, Unreadable, find_period, mention_in
from laplasd_indexer.syntax.wordings import wordings


class Intent(NamedTuple):
    """One way to read a question."""

    operator: Operator
    question: str  # in lower case, without punctuation
    rest: str  # the question without the words that chose the operator
    role: str | None = None  # for `match`: the edge from the answers to the thing asked about


_CHOOSE = r"(?:choos|chose|pick|decid|settl|opt|go(?:ing)? (?:with|for)|went|switch|adopt|mov)\w*"
_CHOICE = r"(?:choice|decision|switch|move|change|call)"
_NOT = r"(?:\bnot|n't|\bnever|\bno|\bnobody|\bwithout|\black\w*|\bmissing)"
_SETTLE = (
    r"(?:decid\w+|decisions?|answer\w*|resol\w+|settl\w+|clos(?:e|ed|ing)|figur\w+ out|determin\w+"
    r"|(?:work|sort|iron)\w* out|clarif\w+|(?:nail|pinn?)\w* down|address\w*|finali[sz]\w+|solv\w+)"
)
_REPLACED = r"(?:replac|supersed|succeed|supplant|obsolet|overr[iou]\w+|overturn|displac)\w*"

_SEARCH = (
    r"^(?:please )?(?:search|look (?:up|for)|grep)\b(?! .*\b(?:contradictions|inconsistencies))",
    r"\b(?:notes?|pages?|anything) (?:that )?(?:mention|contain)\w*",
    r"^how (?:(?:do|can|should|would) (?:i|you|one)|to)\b",
)
_PLAIN_WHY = (r"\bwhy\b", r"\bhow come\b", r"^what for\b")
_CONFLICTS = (
    r"\b(?:contradict|inconsisten|discrepan|incompatib|irreconcil|mismatch|disagree)\w*",
    r"\b(?:clash|refut|disprov|disput|undermin|undercut|falsif|debunk|rebut|invalidat)\w*",
    r"\b(?:oppos(?:es?|ed|ing|ite)|contest(?:s|ed)|contrary|challeng(?:es|ed) (?:@|the|our|my))",
    r"\bconflict(?:s|ed)? (?:with|between|among|in|on|about|around|over)\b|\bconflicting\b",
    r"\b(?:in|that|any|which \w+|what|do(?:es)?(?: \S+){1,4}) conflicts?\b",
    r"^(?:(?:list|show|find|me|what|where|are|is|there|all|the|my|our|open|current) )*conflicts?\b",
    r"\bat (?:odds|variance)\b|\btensions?\b|\bmutually exclusive\b|\bboth be (?:true|right)\b",
    r"\bcounter[- ]?(?:argument|evidence|example|point|claim)s?\b|\bcounters?\b (?:to|@|the)",
    r"\b(?:evidence|argu\w+|go(?:es)?|went|speaks?|counts?|case|weighs?|runs?|cuts?) against\b",
    r"\bobjections?\b|\b(?:casts?|throws?) doubt\b|\binto (?:question|doubt)\b",
    rf"{_NOT} (?:agree|match|add up|line up|fit|square|hold together)\b",
    r"^(?:are|is|do|does)\b.*\b(?:consistent|agree)\b",
    r"\b(?:proves?|shows?|suggests?|says?)\b.*\b(?:wrong|false|otherwise)\b",
)
_RELATIONS = {
    "supersedes": (
        rf"^(?:what|which|who)(?: (?!did\b|does\b|was\b|were\b|is\b|are\b)\w+){{0,2}}"
        rf"(?<! been)(?<! got) {_REPLACED}(?= \S)(?! (?:in|by)\b)",
        rf"\b{_REPLACED} (?:by|with)(?: what)?$|\b{_REPLACED}(?= .* with$)",
        rf"^(?:is|was|has)\b(?= .* {_REPLACED}$)",
        r"\b(?:successor|replacement)s?\b|\binstead of\b|\bin place of\b|\bcame after\b",
        r"\b(?:took|takes?|taken) (?:over|the place)\b|\bnewer version\b",
    ),
    "closes": (
        r"^(?:what|which \w+) (?:closed|closes|answered|answers|resolved|resolves"
        r"|settled|settles)\b",
        r"\b(?:answer|resolution) (?:to|of)\b|^how (?:was|did we)\b(?=.*\b(?:resolved?|answer))",
    ),
    "raised-by": (r"\b(?:did|does)\b(?=.* (?:raise|bring up|open up)$)", r"\braised by\b"),
    "derived-from": (
        r"\b(?:did|does|has)\b(?=.* (?:lead to|led to|result in|cause|affect|influence)$)",
        r"^(?:what|which \w+)(?: is| are| was| were)? (?:follow\w*|result\w*|c[ao]mes?|stem\w*"
        r"|derive\w*|grew|depends?|builds?|built|based|rel(?:y|ies)) (?:from|out of"
        r"|of|on)\b(?= \S)",
        r"\b(?:consequences?|implications?|downstream|effects?) of\b",
    ),
}
_WHY = (
    r"\b(?:reason|rational|justif|motivat|provenance|lineage|backstory|ancest|antecedent)\w*",
    r"\b(?:behind|grounds|basis|origins?|root cause|cause of|logic|thought process|because)\b",
    r"\b(?:led|leads?|leading)(?: \w+)?(?: up)? to\b|\bg[ai]ve rise\b"
    r"|\bbrought (?:\w+ )?(?:about|to)",
    r"\b(?:c[ao]mes?|stems?|stemmed|derived?|ar[io]se|grew|grow) (?:from|about|out of|to be)\b",
    r"\bbased? (?:\S+ )*on\b|\b(?:rests?|built|founded) on\b|\boriginate\w*",
    r"\b(?:evidence|case|arguments?|support|background|context) (?:for|to|of|in favou?r)\b",
    r"\b(?:support(?:s|ed|ing)|back(?:s|ed)(?: up)?|underpin\w*|underl(?:ies|ying|ay))\b(?! by)",
    r"^(?:what|which)(?: \w+){0,2} (?:made|makes|got) (?:us|me|you|them)\b",
    r"\b(?:prompted|triggered|caused|drove|driven|persuaded|convinced|informed|influenced|inspired"
    r"|pushed|forced|sparked|spurred|swayed|tipped|shaped|explains|(?:went|fed|factored) into)\b",
    rf"\bhow (?:did|do|was|were|have)\b.*\b(?:get (?:to|here)|arriv\w+|end(?:ed)? up|land\w*"
    rf"|reach\w*|c[ao]me to|wind up|conclude|made|{_CHOOSE})",
    rf"\bhow (?:we|i) (?:got|arrived|ended up|landed|reached|came|{_CHOOSE})",
    rf"\b(?:explain|defend|trace|history of|story of|through)\b(?=.*\b{_CHOICE}\b)|^trace\b",
    rf"\bthinking\b(?=.*\b{_CHOOSE})|\b(?:point|purpose) of\b|\b{_CHOOSE}(?= .* for$)",
    rf"^what (?:did|does)\b(?=.* {_REPLACED}$)|\bpredecessors?\b",
)
OVERDUE = r"\b(?:overdue|past due|behind on|(?:am i|is|are|what's) late)\b"
DUE = r"\b(?:due(?! to\b)|deadlines|scheduled for|coming up|upcoming)\b"
DONE = (
    r"\b(?:did|have) (?:i|we) (?:finish|complet|tick|check off|get done|got done)\w*(?: off)?"
    r"|\b(?:finished|completed|done) tasks\b"
)
_OPEN = (
    OVERDUE,
    DUE,
    DONE,
    r"\b(?:my|our|which|what|any|all|list|show|the|'s) tasks\b|^tasks\b|\bon my (?:plate|list)\b",
    r"^what (?:else )?(?:(?:do|did) (?:i|we) (?:still )?(?:have|need) to|(?:should|must) (?:i|we))"
    r" (?:do|work on)\b|\bleft to do\b",
    r"\b(?:still|is|are|remains?|remaining|left|anything|what's|stays?|currently"
    r"|everything) open\b",
    r"\bopen (?:questions?|items?|issues?|points?|problems?|threads?|ends?|topics?|tasks?|things"
    r"|matters?|decisions?|loops?|ones|todos?|in|for|on)\b|\bopen$",
    r"\bun(?:resolved|answered|decided|settled|finished|clear|sure|certain|addressed|solved|closed"
    r"|determined|knowns?)\w*",
    r"\b(?:outstanding|pending|block(?:s|ed|ing|ers?)|stuck|stalled|obstacles?|roadblocks?"
    r"|impediments?|showstoppers?|tbd|to-?dos?|lingering|dangling|hanging|in limbo)\b",
    r"\bloose (?:ends?|threads?)\b|\bup in the air\b|\bon the (?:table|fence)\b"
    r"|\bin (?:the|our) way\b",
    r"\b(?:holding|holds?|held) (?:\S+ ){0,3}(?:back|up)\b|\b(?:stopping"
    r"|preventing|keeping) (?:us|me)",
    r"\b(?:awaiting|waiting (?:on|for))\b|\bup for (?:debate|discussion)\b",
    rf"{_NOT}\b(?: \S+){{0,3}} {_SETTLE}|{_NOT}\b(?: \w+){{0,2}} know\b",
    rf"\b(?:still|yet|left|needs?|needing|ha(?:ve|s) to|must|remains?|requires?)\b"
    rf"(?: \S+){{0,4}} {_SETTLE}",
    r"\b(?:questions?|issues?|what)(?:'s| is| are)? (?:still )?(?:remains?|remaining|left)\b",
    r"\bremaining (?:questions?|issues?|items?|work)\b|\bquestions?\b(?=.*\bstill\b)",
)

# The first rule whose wording fits, and for which the vault has a subject, answers.
_RULES: tuple[tuple[Operator, str | None, tuple[str, ...]], ...] = (
    ("find", None, _SEARCH),
    ("recall_why", None, _PLAIN_WHY),
    ("recall_conflicts", None, _CONFLICTS),
    *(("match", role, patterns) for role, patterns in _RELATIONS.items()),
    ("recall_why", None, _WHY),
    ("recall_open", None, _OPEN),
)

WROTE_ABOUT = r"\b(?:i|we) (?:write|wrote|written|noted?|say|said)(?: down)? (?:about|on)\b"
_LATELY = r"\b(?:recently|lately)\b"
# Asks for all the things of one kind, as in "which movies have I seen?".
ALL_OF_A_KIND = (
    r"^(?:(?:which|what) (?P<kind>\S+(?: \S+)?) (?:have|do|did) (?:i|we) \w+"
    r"|(?:list|show(?: me)?)(?: all)?(?: my| our| the)? (?P<listed>\S+(?: \S+)?))$"
)
GIVEN_UP = (
    r"\b(?:(?:dropp?|abandon|ditch|stopp?|reject|retir|scrapp?|replac|supersed)(?:e|e?s|ed|ing)?"
    r"|g[ai]ve up|away from)\b"
)
_CHANGE = (
    rf"^(?:(?:(?:choose|chose|pick|(?:adopt|switch|select)(?:ed)?|moved?|using)\b|{GIVEN_UP})"
    r" (?:(?:to|from|on) )?)*(?:(?:the|an?|our|my) )?"
)
MEMBERS = (
    r"\b(?:(?:is|are|'s|everything|items|things) (?:in|inside|under)|belongs? to|parts? of) @$"
)

_FILLER = """
    @ a about all am an and any anything are around as at be been being by can could currently
    d did do does don each else ever every everything exist exists far for from give got had has
    hasn have haven how i in into is isn it its just know let like list ll m many me my need now of
    on one ones or other our out over please regarding remind s see should show so some something
    still t tell that the their them there these things this those to under up us ve want was we
    were what when where which who why will with within would yet you your
"""
# Words for the act of asking, recording or deciding, which say nothing of the topic.
_ASKING = """
    choice choose chose chosen count decide decided decision display documented enumerate explain
    fetch find full get go going items logged made make name note noted notes number overview pick
    picked project pull question questions recorded saved stored summarise summarize summary take
    taken tracked type vault went whole written
"""
# In a question about a period, these words are no topic, however rare they are in a vault.
_WRITING = """
    add added change changed changes daily doing edit edited edits entries entry files happen
    happened jot jotted down journal log logged modified new note noted notes pages summarise
    summarize touched update updated work worked working write writing written wrote
"""
WRITING = frozenset(_WRITING.split())
TASK_WORDS = frozenset(("task", "tasks", "open", "next", "right", "off", "work"))
FILLER, ASKING = frozenset(_FILLER.split()), frozenset(_ASKING.split())

TYPE_WORDS = {
    "decision": ("decide", "decided", "choice", "choices"),
    "insight": ("lesson", "lessons", "learn", "learned", "learnt", "learnings", "findings"),
    "hypothesis": ("assumption", "assumptions", "theories", "guesses"),
    "person": ("people",),
}
SUPERSEDED = (
    *("superseded", "replaced", "outdated", "obsolete", "deprecated", "overturned"),
    *("reversed", "retired", "abandoned", "dropped"),
)


def intents(wording: str) -> list[Intent]:
    """Returns the readings of a question, likeliest first."""
    wording = " ".join(re.sub(r"[?!.,;:\"“”]", " ", wording.lower()).split())
    found = []
    for operator, role, patterns in _RULES:
        rest, cues = re.subn("|".join(patterns), " ", wording)
        if cues:
            found.append(Intent(operator, wording, rest, role))
    return [*found, Intent("match", wording, wording)]


def content_words(text: str) -> list[str]:
    """Returns the words in lower case, without those that only hold a sentence together."""
    words = re.findall(r"[^\s?!,;:\"“”'()\[\]]+", text.lower().rstrip("."))
    return [word for word in words if word not in FILLER]


def topic_words(text: str) -> list[str]:
    """Returns the content words, without those for the act of asking."""
    return [word for word in content_words(text) if word not in ASKING]


def subject_of(question: str, settings: Settings) -> str | None:
    """Returns what a why-question is about: "Netlify" for "why did we move to Netlify?"."""
    topic = wordings(settings).why_topic(question) or ""
    return re.sub(_CHANGE, "", topic, flags=re.IGNORECASE) or None


def time_named(
    question: str, now: datetime, likely: Mapping[str, float]
) -> Mention | Unreadable | None:
    """Finds the period in a question. `likely` is the vault's languages."""
    language = language_of(question, likely)
    return _mention_in(question, now, now.tzname(), *([language] if language else [*likely, "en"]))


@lru_cache(maxsize=8)  # each way of answering asks, and each time every language is tried
def _mention_in(
    question: str, now: datetime, _zone: str | None, *spoken: str
) -> Mention | Unreadable | None:
    return mention_in(question, now, spoken=spoken)


def time_asked_about(
    question: str, now: datetime, likely: Mapping[str, float]
) -> tuple[Mention | Unreadable | None, str]:
    """Returns the past period that a question may ask about, and the question without it.

    A question for reasons, tasks or the like has none, though it may have an unreadable date.
    """
    lately = re.search(_LATELY, question, re.IGNORECASE)
    found = time_named(question, now, likely)
    if lately and not found and WRITING.issuperset(content_words(question.replace(lately[0], ""))):
        found = (week := find_period("the past week", now)) and Mention(week.period, *lately.span())
    if not isinstance(found, Mention):
        return found, question
    rest = f"{question[: found.start]} {question[found.end :]}"
    is_past = found.period.start.timestamp() <= now.timestamp()
    return found if is_past and len(intents(rest)) == 1 else None, rest


def period_of_writing(question: str, now: datetime, likely: Mapping[str, float]) -> Period | None:
    """Returns the period whose history `View.ask` can use for a question."""
    found, _ = time_asked_about(tidied(question), now, likely)
    return found.period if isinstance(found, Mention) else None


def tidied(question: str) -> str:
    return " ".join(cleaned(question).replace("’", "'").split())
