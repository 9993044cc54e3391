"""Find the passages in which a note gives its reasons.

Most reasons link to nothing ("chosen because the team already runs it"), so they are no edges. They
are found when asked for, by the section that they stand in and by their causal words.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from laplasd_indexer.errors import QueryError
from laplasd_indexer.graph import keys, standing
from laplasd_indexer.graph.cards import date_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.index.excerpt import note_text
from laplasd_indexer.index.passage import Passage
from laplasd_indexer.search.paragraphs import Paragraph, paragraphs
from laplasd_indexer.source import Source
from laplasd_indexer.syntax import masking
from laplasd_indexer.syntax.front_matter import read_front_matter
from laplasd_indexer.syntax.names import members
from laplasd_indexer.syntax.wording_table import SECTIONS
from laplasd_indexer.syntax.wordings import Wordings, wordings

MAX_SEARCHED = 200_000  # characters of one note
MAX_PASSAGE = 700

# A passage's score is that of its section, plus what its words add, and at most 1.
SECTION_SCORES = {
    "rationale": 0.6,
    "context": 0.45,
    "decision": 0.4,
    "solution": 0.4,
    "consequences": 0.2,
    "options": 0.05,
    None: 0.2,
}
CAUSE, PURPOSE, NEED = 0.35, 0.2, 0.1
OPENS_SECTION = 0.1  # shrinks with each paragraph further down
LEAST_IN_NOTE = 0.4  # outside a decision, a passage needs a causal word or a rationale's heading

_LINKS = re.compile(
    r"!?\[\[[^\]\n]*+\]\]|!?\[[^\]\n]*+\](?:\([^)\n]*+\)|:.*)|https?://\S++|<[^>\n]*+>"
)
_SENTENCE_END = re.compile(r"\w\w[.!。]\W{0,9}(?:\s|$)|:\W{0,9}$")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\d_]++")
_QUESTION = re.compile(r"(?<![^.!?。])[^.!?。？]*+[?？]")
_LABEL = re.compile(r"[\W\d_]*+(?P<key>[^\W\d_][^:：\n*|]{0,30}+)(?:[*_]*+\s*+[:：|]|\W*+\Z)")


def reasons_of(graph: Graph, source: Source, entity: str, limit: int = 3) -> list[Passage]:
    """The passages that best say why an entity was decided or believed, best first."""
    least = SECTION_SCORES[None] if standing.is_decision(graph, entity) else LEAST_IN_NOTE
    scored = scored_reasons(graph, source, entity)
    chosen: list[Passage] = []
    for score, passage in scored:
        if len(chosen) == limit or score < max(least, scored[0][0] / 2):
            break
        if not any(_overlap(passage, other) for other in chosen):
            chosen.append(passage)
    return chosen


def scored_reasons(graph: Graph, source: Source, entity: str) -> list[tuple[float, Passage]]:
    """Every passage about an entity, best first, with how much it reads like a reason (0 to 1)."""
    words = wordings(graph.settings)
    found = list(_in_fields(graph, entity, words))
    path, block = keys.path_of(entity), graph.block(entity)
    if path and (facts := graph.files.get(path)) and not facts.is_template:
        with suppress(QueryError):  # the file has changed since it was indexed
            text = note_text(source, path, graph.settings)[:MAX_SEARCHED]
            note = _Note(path, text, words, is_logseq=graph.settings.flavor == "logseq")
            found += note.scored(block.line if block else None)
    date, flags = date_of(graph, entity), standing.flags(graph, entity)
    for _, passage in found:
        passage.date, passage.flags = date, flags
    return sorted(found, key=lambda each: -each[0])


def _in_fields(graph: Graph, entity: str, words: Wordings) -> Iterator[tuple[float, Passage]]:
    """The `why` and `rationale` fields that other files give it. Its own note's are paragraphs."""
    for path, field in graph.folded(entity).winners.values():
        if path != entity and words.label(field.key) == "rationale":
            text = ", ".join(members(field.value))[:MAX_PASSAGE]
            if _word_count(text):
                yield 1, Passage(path=path, line=field.line, end_line=field.line, text=text)


class _Note:
    """One note's paragraphs, without its code and comments."""

    def __init__(self, path: str, text: str, words: Wordings, *, is_logseq: bool) -> None:
        self._path, self._text, self._words = path, text, words
        padded = f"\n{text}\n"
        matter = read_front_matter(padded)
        body_start = 0 if matter.start else matter.end
        masked = masking.mask(padded, masking.LOGSEQ if is_logseq else masking.OBSIDIAN, matter.end)
        self._prose = text[: matter.end] + masked[matter.end + 1 : -1]
        self._paragraphs = paragraphs(self._prose, min(body_start, len(text)))
        self._sections: dict[tuple[str, ...], str | None] = {}

    def scored(self, block_line: int | None) -> Iterator[tuple[float, Passage]]:
        """With `block_line`, only that block and the blocks nested in it are looked at."""
        labelled: dict[int, str | None] = {}  # the sections that labels begin, by paragraph
        in_block: set[int] = set()
        section: str | None = None
        carried: str | None = None  # from a label that stands alone, until the next heading
        position = 0
        for index, paragraph in enumerate(self._paragraphs):
            prose = self._prose[paragraph.start : paragraph.end]
            if paragraph.kind == "property":
                prose = prose.partition(" #")[0]  # without its YAML comment
            label = _LABEL.match(prose)
            own = self._section_named(label["key"]) if label else None
            is_bare_label = label is not None and not _word_count(prose[label.end() :])
            if paragraph.kind == "heading" or (own and is_bare_label and paragraph.kind == "prose"):
                carried = None if paragraph.kind == "heading" else own
            parent = -1 if paragraph.parent is None else paragraph.parent
            labelled[index] = own or labelled.get(parent)
            previous, section = section, labelled[index] or carried or self._under(paragraph)
            position = position + 1 if section == previous else 0
            if block_line and (
                paragraph.line <= block_line <= paragraph.end_line or parent in in_block
            ):
                in_block.add(index)
            if section in SECTION_SCORES and (not block_line or index in in_block):
                is_metadata = label is not None and not own and _is_metadata(paragraph, prose)
                is_field = own == "rationale" and not is_bare_label
                if is_field or not (is_metadata or (own and is_bare_label)):
                    yield from self._passage(index, section, position, is_field=is_field)

    def _passage(
        self, index: int, section: str | None, position: int, *, is_field: bool
    ) -> Iterator[tuple[float, Passage]]:
        first = last = self._paragraphs[index]
        prose = self._prose[first.start : first.end]
        if first.kind == "heading" or (first.kind == "property" and not is_field):
            return
        if prose.lstrip("-*+ \t").startswith("@@"):  # a think, which answers list by itself
            return
        for following in self._paragraphs[index + 1 : index + 30]:  # a lead-in brings its list
            if following.parent is None or following.parent < index:
                break
            if following.end - first.start > MAX_PASSAGE and last is not first:
                break
            last = following
        cues = self._cue_score(prose)
        if _word_count(self._prose[first.start : last.end]) < (1 if cues or is_field else 4):
            return
        if first.parent is not None:
            lead_in = self._paragraphs[first.parent]
            cues = max(cues, 0.8 * self._cue_score(self._prose[lead_in.start : lead_in.end]))
        if self._words.pattern("weighing").fullmatch(prose.partition(",")[0].strip("*+-_ \t")):
            section = "options"
        score = SECTION_SCORES[section] + cues + OPENS_SECTION / (2 + position)
        if section == "decision" and cues >= CAUSE:
            score += PURPOSE  # "Chosen option: X, because…" is the writer's own answer
        text = self._text[first.start : last.end]
        passage = Passage(path=self._path, line=first.line, end_line=last.end_line, text=text)
        yield 1 if is_field else min(0.99, score * (0.6 if first.kind == "row" else 1)), passage

    def _cue_score(self, prose: str) -> float:
        words = self._words
        statements = _QUESTION.sub("", prose)
        if words.pattern("because", "because_of").search(statements):
            return CAUSE
        return PURPOSE if words.has("purpose", statements) else NEED * words.has("need", statements)

    def _section_named(self, key: str) -> str | None:
        kind = self._words.label(key.strip("*_ #"))
        return kind if kind in SECTIONS else None

    def _under(self, paragraph: Paragraph) -> str | None:
        """The section of the nearest heading that names one. What is weighed stays an option."""
        headings = paragraph.headings
        if headings not in self._sections:
            named = [*filter(None, map(self._words.section, headings))]
            is_title = len(headings) == 1 and not self._section_named(headings[0])
            if is_title and named and named[0] in ("status", "links", "options"):
                named = []  # a title such as "State of the cluster" begins no section
            self._sections[headings] = (
                "options" if "options" in named else next(reversed(named), None)
            )
        return self._sections[headings]


def _is_metadata(paragraph: Paragraph, prose: str) -> bool:
    """Whether a labelled paragraph is a line such as "Deciders: Ada, Lin", and not a sentence."""
    is_sentence = _SENTENCE_END.search(prose) or _word_count(prose) >= 12
    return paragraph.kind == "property" or not is_sentence


def _word_count(text: str) -> int:
    return len(_WORD.findall(_LINKS.sub("", text)))


def _overlap(one: Passage, other: Passage) -> bool:
    if one.path != other.path or one.end_line < other.line or other.end_line < one.line:
        return False
    return one.text in other.text or other.text in one.text
