"""Finds each cue that points at a link, and cuts the sentence around it into its parts.

A *cue* is a phrase that signals a relation, such as "replaces" or "because of".
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from laplasd_indexer.syntax.masking import LIST_MARKER
from laplasd_indexer.syntax.references import Reference
from laplasd_indexer.syntax.wordings import CUES, LINK, Wordings

MAX_CUE_DISTANCE = 120  # how far before its link a cue may stand
MAX_SENTENCE = 600  # how far to either side of a cue its sentence is followed

# A capital at the start of a line ends a sentence too, since many people leave out the full stop.
_SENTENCE_BREAK = re.compile(
    rf"(?<!\b[a-z]\.[a-z])(?<!\bvs)[.!?][*_\"”)]*+(?=\s)|[。！？]"
    rf"|\n(?=[ \t>]*+(?:\n|$|{LIST_MARKER}|[#|]|[*_]*+[A-ZÀ-Þ]|\[[!^]|[\w-]++::?\s|[-=]{{3}}))"
)
_CLAUSE_BREAK = re.compile(r"[,;:(|，；：（]|\s[-–—]+\s|—")
_WRAP = rf"\n(?![ \t]*+(?:\n|{LIST_MARKER}))[ \t>]*+"
_GAP = re.compile(
    rf"(?:[\s*_:：|>\"'\[(#=`—–-]|\+ |\d\. )*+"
    rf"(?P<words>(?:[^\s,;:.!?|{LINK}，。\[(]++(?:[ \t]++|{_WRAP})?){{0,8}}?)"
    r"(?:[\s*_:\"'\[(`]|- )*+"
)
_LIST_ITEM = re.compile(rf"\n([ \t>]*+){LIST_MARKER}")
_ASIDE = re.compile(rf"[*_]*+\s*+\([^(){LINK}]{{0,200}}\)")
# "(in part)", ", section 2", or a word that was wrapped onto the next line.
_QUALIFIER = re.compile(r"[*_ \t]*+(?:\((?:[^\s()]++ ?){1,3}\)|[,—–-] ?(?:§|\w++ )|\n[ \t]*+\w++ )")
_SEPARATOR = re.compile(
    r"[\s*_\"'\[\]]*+(?P<comma>[,&+/、，])?\s*+(?P<word>[^\W\d_]*+)[\s*_\"'\[]*+"
)
_PLANNED = re.compile(r"\[ \]|\b(?:TODO|LATER)\b")
_NOTICE = re.compile(r">\s*+\[!(?!quote|cite|example|question)", re.IGNORECASE)


class Clause(NamedTuple):
    """A sentence `before cue gap targets after rest`. In each part, `LINK` hides the references."""

    kind: str  # that of the cue, in the table of wordings
    start: int
    cue_start: int
    end: int
    before: str
    near: str  # the end of `before`, from its last comma
    cue: str
    gap: str
    targets: list[Reference]
    after: str  # up to the next comma
    aside: str  # a few words after the targets that may qualify them
    rest: str
    earlier: list[Reference]  # the references in `before`
    follows_link: bool  # the sentence before it, in the same paragraph, has a link
    parent_start: int | None  # of the list item that it is nested in
    parent_link: Reference | None  # the link that opens that item
    item_link: Reference | None  # the link that opens its own list item, in an earlier sentence
    is_question: bool
    is_quoted: bool  # it is in quotation marks or a block quote, struck out, or an open task
    in_block_quote: bool


def clauses(
    text: str, references: list[Reference], words: Wordings, *, in_record: bool
) -> Iterator[Clause]:
    """Yields a clause for each cue that has references after it."""
    finder = _Finder(text, references, words)
    index = 0
    while index < len(references):
        clause = finder.pointing_at(index, in_record=in_record)
        clause = clause or (finder.pointing_back(index) if in_record else None)
        if clause:
            yield clause
        index += len(clause.targets) if clause else 1


class _Finder:
    """Finds the clauses of one text, in which it hides the references first."""

    def __init__(self, text: str, references: list[Reference], words: Wordings) -> None:
        self._references, self._words = references, words
        pieces: list[str] = []
        position = 0
        for each in references:
            pieces += (text[position : each.start], LINK * (each.end - each.start))
            position = each.end
        self._text = "".join([*pieces, text[position:]])

    def pointing_at(self, index: int, *, in_record: bool) -> Clause | None:
        """Returns the clause whose cue stands before the reference at `index`."""
        text, words, first = self._text, self._words, self._references[index]
        start = max(first.start - MAX_CUE_DISTANCE, self._references[index - 1].end if index else 0)
        if not words.may_hold_cue.passes(text[start : first.start]):
            return None
        kinds = (*CUES, "superseded") if in_record else CUES  # as in "Superseded: ADR-19"
        cues = words.pattern(*kinds).finditer(text, start, first.end + MAX_CUE_DISTANCE)
        cue = max((c for c in cues if c.end() <= first.start), key=re.Match.end, default=None)
        gap = cue and _GAP.fullmatch(text, cue.end(), first.start)
        if not cue or not gap or not self._is_continuous(cue, gap):
            return None
        kind = words.kind_at(text, cue.start(), kinds)
        if kind == "superseded" and not words.is_only(gap["words"], "pointer"):
            return None
        if first.is_bare_number and gap["words"].strip():
            return None
        targets = self._targets(index, list_item=_LIST_ITEM.search(gap[0]))
        kind = "replaced_by" if kind == "superseded" else kind
        return self._clause(kind, cue, gap[0], targets, targets[-1].end)

    def pointing_back(self, index: int) -> Clause | None:
        """Reads "ADR-5 is superseded by this decision" as "This decision supersedes ADR-5"."""
        words, link = self._words, self._references[index]
        following = self._text[link.end : link.end + MAX_CUE_DISTANCE]
        if link.is_bare_number or not words.may_hold_cue.passes(following):
            return None
        cue = words.pattern("replaced_by").search(self._text, link.end, link.end + MAX_CUE_DISTANCE)
        if not cue or not words.is_only(self._text[link.end : cue.start()], "auxiliary", "partly"):
            return None
        clause = self._clause("replaces", cue, "", [link], cue.end())
        lead, _, verb = clause.before.partition(LINK * (link.end - link.start))
        if clause.earlier != [link] or not words.is_only(lead) or LINK in clause.after:
            return None
        is_of_itself = words.is_only(clause.after, "this", "itself", "series")
        if not (is_of_itself and words.has("this", clause.after)):
            return None
        subject = f"{clause.after} {verb}"
        return clause._replace(before=subject, near=subject, after="", earlier=[])

    def _is_continuous(self, cue: re.Match[str], gap: re.Match[str]) -> bool:
        """Tells whether a link on a later line belongs to the cue, as its child or by wrapping."""
        if "\n" not in gap[0]:
            return True
        item = _LIST_ITEM.search(gap[0])
        own_item = _LIST_ITEM.match(self._text, self._line_start(cue.start()) - 1)
        if item:
            return not own_item or len(item[1]) > len(own_item[1])
        is_heading = self._text.startswith("#", self._line_start(cue.start()))
        if re.search(r"\n[ \t]*[#|]", gap[0]) or gap[0].partition("\n")[0].strip(" *_:") == "-":
            return False
        return (is_heading and not gap["words"]) or not _SENTENCE_BREAK.search(gap[0] + LINK)

    def _targets(self, index: int, list_item: re.Match[str] | None) -> list[Reference]:
        """Returns the reference at `index`, and those joined to it by "and", commas or a list."""
        text, targets = self._text, [self._references[index]]
        for position in range(index + 1, len(self._references)):
            following = self._references[position]
            aside = _ASIDE.match(text, targets[-1].end, following.start)
            between = text[aside.end() if aside else targets[-1].end : following.start]
            if list_item and (next_line := between.partition("\n")[2]):
                item = _LIST_ITEM.fullmatch("\n" + next_line.lstrip("\n").rstrip("*_\"'["))
                is_joined = item is not None and item[1] == list_item[1]
            else:
                separator = _SEPARATOR.fullmatch(between)
                if separator and separator["word"]:
                    is_joined = self._words.is_only(separator["word"], "and")
                else:  # in "because of A, B was dropped", the comma lists nothing
                    onward = _CLAUSE_BREAK.split(text[following.end : following.end + 5])[0]
                    is_last = self._words.is_only(re.split(r"[\n.]", onward)[0], "and")
                    is_joined = bool(separator and separator["comma"] and is_last)
            if not is_joined:
                break
            targets.append(following)
        return targets

    def _clause(
        self, kind: str, cue: re.Match[str], gap: str, targets: list[Reference], tail: int
    ) -> Clause:
        text, cue_start = self._text, cue.start()
        window = max(0, cue_start - MAX_SENTENCE)
        breaks = [*_SENTENCE_BREAK.finditer(text, window, cue.end() + 8)]
        breaks = [each for each in breaks if each.end() <= cue_start]
        start = breaks[-1].end() if breaks else window
        previous = breaks[-2].end() if len(breaks) > 1 else window
        closing = _SENTENCE_BREAK.search(text, tail, tail + MAX_SENTENCE)
        end = closing.end() if closing else min(len(text), tail + MAX_SENTENCE)
        before, following = text[start:cue_start], text[tail:end]
        after = _CLAUSE_BREAK.split(following, maxsplit=1)[0]
        aside = _QUALIFIER.match(text, tail)
        line_start = self._line_start(cue_start)
        paragraph = text[max(window, text.rfind("\n\n", window, cue_start)) : cue_start]
        line = text[line_start:cue_start]
        in_block_quote = line.lstrip(" \t-").startswith(">")
        item = _LIST_ITEM.match(text, line_start - 1)
        parent_start = self._parent_start(line_start)
        return Clause(
            kind=kind,
            start=start,
            cue_start=cue_start,
            end=end,
            before=re.sub(r"\[(?:!\w+|\^[^\]]+|x)\]", "", before),
            near=_CLAUSE_BREAK.split(re.sub(r"\[(?:!\w+|x)\]", "", before))[-1],
            cue=cue[0],
            gap=gap,
            targets=targets,
            after=after,
            aside=aside[0] if aside else "",
            rest=following[len(after) :],
            earlier=self._between(start, cue_start),
            follows_link=text[start - 1] != "\n" and bool(self._between(previous, start)),
            parent_start=parent_start,
            parent_link=self._opening_link(parent_start),
            item_link=self._opening_link(item.end() if item and item.end() + 3 < start else None),
            is_question=bool(closing and closing[0][0] in "?？") or "¿" in before,
            is_quoted=_is_inside_quotes(paragraph if len(line) < MAX_SENTENCE else line)
            or bool(_PLANNED.search(line[:40]))
            or (in_block_quote and not _NOTICE.search(paragraph)),
            in_block_quote=in_block_quote,
        )

    def _line_start(self, offset: int) -> int:
        window = max(0, offset - MAX_SENTENCE)
        return max(window, self._text.rfind("\n", window, offset) + 1)

    def _between(self, start: int, end: int) -> list[Reference]:
        first, last = (bisect_left(self._references, (offset,)) for offset in (start, end))
        return [each for each in self._references[first:last] if not each.is_bare_number]

    def _parent_start(self, line_start: int) -> int | None:
        """Returns where the text of the list item above this one in the outline begins."""
        own = _LIST_ITEM.match(self._text, line_start - 1)
        if not own or not own[1].strip(">"):
            return None
        above = _LIST_ITEM.finditer(self._text, max(0, line_start - 4 * MAX_SENTENCE), line_start)
        return max((item.end() for item in above if len(item[1]) < len(own[1])), default=None)

    def _opening_link(self, start: int | None) -> Reference | None:
        return None if start is None else next(iter(self._between(start, start + 3)), None)


def _is_inside_quotes(before: str) -> bool:
    if any(before.count(mark) % 2 for mark in ('"', "~~")):
        return True
    return sum(map(before.count, "“”„«»「」")) % 2 == 1
