"""Reads in a paragraph the signs of its role: a label, a tick, and words of deciding or doubt."""

from collections.abc import Iterator, KeysView
from functools import lru_cache
from typing import NamedTuple

from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.search.analysis import UNSPACED, is_unspaced
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.sentences import sentences
from laplasd_indexer.syntax.structure import LINE_MARKS
from laplasd_indexer.syntax.wordings import wordings

# How surely each sign marks a decision.
LABELLED, DECIDED, CHANGED, CONCLUDED, ACTED = 1.0, 0.85, 0.6, 0.49, 0.45
SURENESS = {
    "decided": DECIDED,
    **dict.fromkeys(("changed", "undone", "reverts"), CHANGED),
    "acts": ACTED,
}
REACH = 3  # the words on either side of a phrase that may qualify it

OUTCOMES = ("decision", "outcome")  # the labels of what was decided
CAUSES = ("because", "because_of", "purpose")
ENDINGS = (*OUTCOMES, "conclusion", "solution")  # those that close a discussion
ASIDES = ("agenda", "links", "status")
LEFT_OPEN = ("undecided", "procedure")
_QUALIFIERS = ("negation", "hedge", "describes", "drop", "move", "from", "from_after", "takes")
_KINDS = (*SURENESS, *CAUSES, *LEFT_OPEN, *_QUALIFIERS, "weighs", "trouble")
_LABELS = (*ENDINGS, *ASIDES, "rationale", "context", "options", "consequences")

ADDRESS = lazy_pattern(r"\]\([^()\s]*+\)|https?://\S++")
_NOT_PROSE = lazy_pattern(rf"{ADDRESS.pattern}|(?<!\S)@[\w-]++|~~[^~\n]*+~~")
_WORD = lazy_pattern(rf"[^\W_{UNSPACED}]++(?:'[a-z]++)?|[{UNSPACED}]++")
_START = lazy_pattern(rf"[{UNSPACED}]|(?<![^ ])[^ ].")
_NEAR = lazy_pattern(rf" ?(?:[{UNSPACED}]{{1,2}}|[^ {UNSPACED}]+)")
_KANA = lazy_pattern("[\u3040-\u309f]")
_DRAWER = lazy_pattern(r"\n[ \t]*+(?:[\w-]++::|:[A-Z]++:|CLOCK:|SCHEDULED:|DEADLINE:).*")
_LABEL = lazy_pattern(r"[\W\d_]*+([^\W\d_][^:：\n*|]{0,30}+)(?:[*_]*+\s*+[:：]|\W*+\Z)")
_LOWER = lazy_pattern(r"(?<!\w)[^\W\d_A-ZÀ-ÞА-Я]")
_TICKED = lazy_pattern(r"[\W\d]*?(?:\[[xX]\]|DONE\b|[✅✔☑])")
_OPEN_TASK = lazy_pattern(r"[\W\d]*?(?:\[ \]|(?:TODO|LATER|DOING|NOW|WAITING)\b)")


class Signs(NamedTuple):
    text: str  # without its properties and drawers
    label: str | None  # the kind of the words before its colon, or of all its words
    kinds: KeysView[str]  # of the phrases in it, in their order, with `question` and `task`
    sureness: float  # that a sentence of it states a decision
    sentence: str  # that sentence, or else the whole paragraph
    around: str  # the words next to the phrase that decides
    words: int

    @property
    def is_put_off(self) -> bool:
        """Tells whether it only says that a matter is left for another day."""
        is_open = "undecided" in self.kinds and "decided" not in self.kinds
        return (is_open or "procedure" in self.kinds) and self.words <= 20


class Phrase(NamedTuple):
    kind: str
    before: str  # the few words on either side
    after: str
    rest: str  # `after`, and some more


class Phrases:
    """Finds the table's phrases word by word, which is many times quicker than a pattern."""

    def __init__(self, settings: Settings) -> None:
        table = wordings(settings)
        self._is_reason = table.names_reason
        self._labels = {_bare(p): kind for kind in _LABELS[::-1] for p in table.phrases(kind)}
        self._by_start: dict[str, list[tuple[str, str]]] = {}
        for kind in _KINDS:
            for phrase in table.phrases(kind):
                if text := _bare(phrase):
                    text += "" if phrase.endswith("*") or is_unspaced(text[-1]) else " "
                    start = text[: 1 if is_unspaced(text) else 2]
                    self._by_start.setdefault(start, []).append((text, kind))

    def label(self, text: str) -> str | None:
        return self._labels.get(_bare(text)) or ("rationale" if self._is_reason(text) else None)

    def is_agenda(self, heading: str) -> bool:
        """Tells whether a heading ends in the word, as "Meeting of 7 March: Agenda" does."""
        return self._labels.get(_bare(heading).rpartition(" ")[2]) == "agenda"

    def find(self, sentence: str) -> Iterator[Phrase]:
        text = _bare(sentence.replace("n't", " not").replace("n’t", " not")) + " "
        for start in _START.finditer(text):
            for phrase, kind in self._by_start.get(start[0], ()):
                if text.startswith(phrase, at := start.start()):
                    end = at + len(phrase)
                    end = end if is_unspaced(phrase[-1]) else text.find(" ", end - 1)
                    before = _NEAR.findall(text, max(0, at - 20 * REACH), at)[-REACH:]
                    after = _NEAR.findall(text, end, end + 40 * REACH)[: 3 * REACH]
                    yield Phrase(kind, "".join(before), "".join(after[:REACH]), "".join(after))


phrases = lru_cache(maxsize=8)(Phrases)


@lru_cache(maxsize=4096)
def signs_in(text: str, known: Phrases) -> Signs:
    """Reads one paragraph. A question, a condition, a denial or an open task decides nothing."""
    text = _DRAWER.sub("", text)
    kinds = ["task"] if _OPEN_TASK.match(text) else []
    sureness, deciding, around = ACTED if _TICKED.match(text) else 0, text, ""
    for sentence in (text[start:end] for start, end in sentences(text)):
        found = list(known.find(sentence))
        its = [each.kind for each in found]
        if sentence.rstrip('*_)"” ').endswith(("?", "？")):
            its = [*(kind for kind in its if kind not in CAUSES), "question"]
        kinds += its
        if "task" in kinds or not {"question", *LEFT_OPEN}.isdisjoint(its):
            continue
        for number, each in enumerate(found):
            if SURENESS.get(each.kind, 0) > sureness:
                doubts = [*found[:number], *known.find(each.after)]
                denials = ["negation"] + ["describes"] * (SURENESS[each.kind] == CHANGED)
                is_denied = any(near.kind in denials for near in known.find(each.before))
                if not is_denied and all(other.kind != "hedge" for other in doubts):
                    sureness, deciding = SURENESS[each.kind], sentence
                    # In Japanese the verb comes last, however far from its object.
                    around = sentence if _KANA.search(sentence) else f"{each.before} {each.rest}"
    label = _LABEL.match(LINE_MARKS.sub("", text, 1))
    words = sum(not word.strip().isdigit() for word in _NEAR.findall(_bare(text)))
    kind = label and known.label(label[1])
    is_field = label and not kind and "," in text and not _LOWER.search(text, label.end())
    if is_field:  # as "Labels: Python, Error Handling", which tells nothing
        kinds, words = [], 0
    return Signs(text, kind, dict.fromkeys(kinds).keys(), sureness, deciding, around, words)


def _bare(text: str) -> str:
    """Returns the words of a text in lower case, without its addresses and what is struck out."""
    text = _NOT_PROSE.sub(" ", text).lower().replace("’", "'").replace("ё", "е")
    return " ".join(_WORD.findall(text))
