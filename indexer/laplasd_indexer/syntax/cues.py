"""Turns sentences such as "This replaces [[A]]" and "Superseded by ADR-37" into edges.

A *cue* is a phrase such as "replaces". Each reference that has a cue before it makes a `Clause`.
The words around the cue then decide which note it is about, and whether it gives an edge, a
suggestion for a person to confirm, or nothing.
"""

import re
from bisect import bisect_right
from itertools import islice
from typing import NamedTuple

from laplasd_indexer import paths
from laplasd_indexer.names import LOCAL, normalize_name
from laplasd_indexer.syntax.clauses import Clause, clauses
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF, Block, Edge, Origin
from laplasd_indexer.syntax.record_names import split_ref
from laplasd_indexer.syntax.records import Record
from laplasd_indexer.syntax.references import Reference, links_of_note, references_of_record
from laplasd_indexer.syntax.structure import LINE_MARKS
from laplasd_indexer.syntax.vocabulary import CAUSAL, Role, nearly_causal, role_of
from laplasd_indexer.syntax.wording_table import STATUSES
from laplasd_indexer.syntax.wordings import CUES, LINK, Wordings

MAX_QUOTE = 400
MAX_LABEL = 120
MAX_CLAUSES = 1000  # in one note
QUICK_REACH = 48  # the characters before a link in which the quick test looks for a cue

_ROLES = {
    "replaces": Role("supersedes"),
    "replaced_by": Role("supersedes", inverse=True),
    "amends": Role("derived-from"),
    "amended_by": Role("derived-from", inverse=True),
    "answers": Role("closes"),
    "answered_by": Role("closes", inverse=True),
    "because_of": Role("derived-from"),
    "because": Role("derived-from"),
}
_CAUSES = ("because_of", "because")
_SELF_WORDS = ("this", "itself", "auxiliary", "and", "series", "partly", "status", *STATUSES)
_NUMBERED_PART = re.compile(r"[^\W\d] #?\d\d?(?![\d./-])")  # "Decision 2 is superseded by"


class _Subject(NamedTuple):
    """The note that a clause is about."""

    ref: str
    is_sure: bool
    is_whole: bool = True  # false for "Option C was superseded by"


class _Claim(NamedTuple):
    """What a clause says of its subject and each of its targets."""

    subject: str
    role: Role
    is_sure: bool


def read_cues(draft: Draft, record: Record | None, words: Wordings) -> None:
    """Adds the edges and suggestions that a note's sentences and a record's labels give."""
    if record:
        text, references = record.text, references_of_record(draft, record)
    else:
        text = draft.masked
        if not draft.settings.read_prose or not _has_cue_before_link(draft, words):
            return
        references = links_of_note(draft)
    if found := list(islice(clauses(text, references, words, in_record=bool(record)), MAX_CLAUSES)):
        reader = _Reader(draft, record, words)
        for clause in found:
            reader.read(clause)
    if record and record.is_superseded:
        _read_lone_successor(draft, record, references, found)


def _read_lone_successor(
    draft: Draft, record: Record, references: list[Reference], found: list[Clause]
) -> None:
    """Reads "Superseded. See ADR-12", where the only record named must be the successor."""
    if any(edge.role == "supersedes" and edge.inverse for edge in draft.edges):
        return
    explained = {target for clause in found for target in clause.targets}
    named = [
        each
        for each in references
        if each.refs
        and not each.is_bare_number
        and each not in explained
        and record.is_in_status(each.start)
    ]
    if len(named) == 1 and role_of("supersedes", draft.settings) == Role("supersedes"):
        line = draft.span(draft.line_at(named[0].start))
        draft.edges.append(_edge(draft, SELF, _ROLES["replaced_by"], named[0], "record", line))


def _edge(
    draft: Draft, subject: str, role: Role, target: Reference, origin: Origin, span: tuple[int, int]
) -> Edge:
    """Returns an edge whose quote is the text between the offsets in `span`."""
    line = draft.line_at(target.start)
    return Edge(
        subject=subject,
        role=role.name,
        target=target.refs[0],
        inverse=role.inverse,
        line=line,
        time=draft.time_at(line),
        origin=origin,
        quote=_tidy(draft.text[slice(*span)], MAX_QUOTE),
        fallbacks=target.refs[1:],
    )


def _has_cue_before_link(draft: Draft, words: Wordings) -> bool:
    """Tests cheaply whether a note can hold such a sentence at all. Most notes cannot."""
    text, previous_end = draft.masked, 0
    leads = []
    for link in draft.found:
        if link.kind == "link" and link.start > previous_end:
            leads.append(text[previous_end : link.start][-QUICK_REACH:])
        previous_end = link.end
    if not words.may_hold_cue.passes(" ".join(leads)):
        return False
    around = (
        f"{text[max(0, e.start - QUICK_REACH) : e.start]}{LINK}{text[e.end : e.end + 16]}"
        for e in draft.found
    )
    return words.pattern(*CUES).search("\n".join(around)) is not None


class _Reader:
    """Decides what each clause of one note states, and adds that to the draft."""

    def __init__(self, draft: Draft, record: Record | None, words: Wordings) -> None:
        self._draft, self._record, self._words = draft, record, words
        self._is_superseded = record is not None and record.is_superseded
        self._notation = {
            (edge.subject, edge.target): Role(edge.role, edge.inverse)
            for edge in draft.edges
            if edge.role in CAUSAL
        }
        self._notation_lines = {
            edge.line for edge in draft.edges if edge.role in CAUSAL or nearly_causal(edge.role)
        }
        self._notation_lines |= draft.template_lines
        if not record:  # a field's value is that field's, even if it reads like a sentence
            self._notation_lines.update(field.line for field in draft.fields)
        self._blocks = {block.line: block for block in draft.blocks}
        self._own_targets: set[Reference] = set()

    def read(self, clause: Clause) -> None:
        settings = self._draft.settings
        origin: Origin = "record" if self._is_convention(clause) else "prose"
        if (origin == "prose" and not settings.read_prose) or self._states_nothing(clause):
            return
        subject = self._cause_subject(clause) if clause.kind in _CAUSES else self._subject(clause)
        if subject and subject.ref == SELF and clause.item_link:  # as in an index of other notes
            subject = self._linked_subject(clause.item_link)
        claim = subject and self._claim(clause, subject)
        if not claim or role_of(claim.role.name, settings) != Role(claim.role.name):
            return  # the vault may have switched that role off
        if claim.subject == SELF:
            self._own_targets.update(clause.targets)
        for target in clause.targets:
            self._add(clause, claim, target, origin)

    def _claim(self, clause: Clause, subject: _Subject) -> _Claim | None:
        """Returns the role that a clause states. A partial replacement is only a derivation."""
        role, is_sure = _ROLES[clause.kind], subject.is_sure and not self._is_doubtful(clause)
        is_direct = self._words.is_only(clause.gap, "filler", "pointer", "series")
        if role.name == "supersedes":
            is_its_status = role.inverse and self._is_superseded and self._is_in_status(clause)
            if is_its_status or (subject.is_whole and is_direct and not self._is_partial(clause)):
                return _Claim(subject.ref, role, is_sure)
            if not (subject.is_sure or is_direct):
                return None
            derivation = Role("derived-from", role.inverse)
            return _Claim(subject.ref, derivation, is_sure and self._record is not None)
        if is_direct:
            return _Claim(subject.ref, role, is_sure)
        may_be_meant = clause.kind == "because_of" or (self._record and clause.kind != "because")
        return _Claim(subject.ref, role, is_sure=False) if may_be_meant else None

    def _add(self, clause: Clause, claim: _Claim, target: Reference, origin: Origin) -> None:
        draft, (subject, role, is_sure) = self._draft, claim
        line = draft.line_at(target.start)
        if not target.refs or line in self._notation_lines:
            return
        if subject == SELF:
            subject = draft.block_subjects.get(draft.line_at(clause.cue_start), SELF)
        stated = self._notation.get((subject, target.refs[0]))
        if stated == role or (subject == SELF and draft.is_daily and not is_sure):
            return
        if subject == SELF and draft.is_daily:
            subject = self._paragraph(clause)
        edge = _edge(draft, subject, role, target, origin, (clause.start, clause.end))
        (draft.edges if is_sure and not stated else draft.suggested).append(edge)

    def _is_in_status(self, clause: Clause) -> bool:
        return self._record is not None and self._record.is_in_status(clause.cue_start)

    def _is_convention(self, clause: Clause) -> bool:
        """Tells whether a record states this beside its status or as a label, and not in prose."""
        if not self._record or clause.kind in _CAUSES:
            return False
        is_notice = clause.cue_start < self._record.header_end and _ROLES[clause.kind].inverse
        return self._is_in_status(clause) or is_notice or self._words.is_only(clause.before)

    def _states_nothing(self, clause: Clause) -> bool:
        """Tells whether a clause is a question, quotation, plan, condition or denial."""
        words, is_cause = self._words, clause.kind in _CAUSES
        if clause.is_question or (clause.is_quoted and not self._is_record_notice(clause)):
            return True
        if words.has("noun", clause.cue) and words.is_only(clause.near):
            is_label = "\n" in clause.gap or (":" in clause.gap and not self._record)
            if is_label or not (self._record or words.is_only(clause.after)):
                return True
        said = f"{clause.before} {clause.gap} {clause.after}".replace("May", "")
        if words.has("hedge", said) or (not is_cause and words.has("future", clause.near)):
            return True
        negated = " ".join(clause.near.split()[-2:])[-16:] if is_cause else clause.near
        return words.has("negation", f"{negated} {clause.gap}")

    def _is_record_notice(self, clause: Clause) -> bool:
        """Tells whether quoted text is a record's own notice or front matter, and so counts."""
        if not self._record:
            return False
        if clause.cue_start < self._draft.body_start or self._is_in_status(clause):
            return True
        return clause.cue_start < self._record.header_end and clause.in_block_quote

    def _is_doubtful(self, clause: Clause) -> bool:
        """Tells whether the words around the link leave room for another reading."""
        words = self._words
        if words.pattern("hedge").match(clause.rest.lstrip(" ,(—–-")):
            return True
        if clause.kind in ("replaces", "answers") and not self._record:
            # In "replaces the [[Kernel]] modules", the link only describes what is replaced.
            onward = words.pattern("onward", "and", "auxiliary", "because", "because_of")
            return not words.is_only(clause.after) and not onward.match(clause.after.lstrip(" *_"))
        if clause.kind not in _CAUSES:
            return False
        begins_clause = clause.kind == "because" and not words.is_only(clause.after)
        is_possessive = clause.after.startswith(("'s", "’s"))
        return begins_clause or is_possessive or words.has("negation", clause.near)

    def _is_partial(self, clause: Clause) -> bool:
        """Tells whether a replacement covers only a part of the old note."""
        if clause.kind == "replaced_by" and self._is_superseded:
            return False
        is_limited = self._words.pattern("limit").match(clause.after.lstrip(" *_"))
        if is_limited or _NUMBERED_PART.search(clause.near):
            return True
        return self._words.has(
            "partly", f"{clause.near} {clause.cue} {clause.after} {clause.aside}"
        )

    def _cause_subject(self, clause: Clause) -> _Subject:
        """Returns what a cause explains: its own note, unless the sentence opens with a link."""
        if clause.earlier and self._words.is_only(clause.before.partition(LINK)[0], "filler"):
            return self._linked_subject(clause.earlier[0])
        if clause.parent_link and self._words.is_only(clause.before):
            return self._linked_subject(clause.parent_link)
        return _Subject(SELF, is_sure=True)

    def _subject(self, clause: Clause) -> _Subject | None:
        """Returns the note that replaces, amends or answers, or that this is done to."""
        words, before = self._words, clause.before
        if words.has("this", clause.near) and words.is_only(clause.near, *_SELF_WORDS):
            return _Subject(SELF, is_sure=not self._may_mean_another(clause, is_named=True))
        if clause.earlier:
            between = before.rpartition(LINK)[2]
            if not words.is_only(between, "auxiliary", "and", "partly", "pronoun"):
                return None
            is_listing = words.is_only(between, "and", "partly") and "(" not in between
            if is_listing and clause.earlier[-1] in self._own_targets:
                return _Subject(SELF, is_sure=True)  # "Amends A and supersedes B"
            return self._linked_subject(clause.earlier[-1])
        in_status = self._is_in_status(clause)
        is_label = self._record is not None and clause.gap.strip(" *_").startswith(":")
        if words.is_only(clause.near if in_status or is_label else before, *_SELF_WORDS):
            if clause.parent_link:
                return self._linked_subject(clause.parent_link)
            return _Subject(SELF, is_sure=not self._may_mean_another(clause, is_named=False))
        if self._names_own_note(clause.near):
            return _Subject(SELF, is_sure=True)
        if words.is_only(clause.near, "pronoun", *_SELF_WORDS) and words.has("pronoun", before):
            return _Subject(SELF, is_sure=False)
        if in_status:
            return _Subject(SELF, is_sure=True, is_whole=False)
        return _Subject(SELF, is_sure=False) if clause.kind == "replaces" else None

    def _linked_subject(self, link: Reference) -> _Subject:
        """Returns the subject that a link names. It is sure only if that is this note."""
        draft = self._draft
        own = {split_ref(ref)[1] for ref in draft.record_refs}
        is_own = any(
            split_ref(ref)[1] in own or normalize_name(ref) == normalize_name(draft.label)
            for ref in link.refs[:2]
        )
        return _Subject(SELF if is_own or not link.refs else link.refs[0], is_sure=is_own)

    def _names_own_note(self, subject: str) -> bool:
        text = normalize_name(subject)
        names = (self._draft.label, self._draft.title, paths.stem(self._draft.path))
        return any(
            name in text and self._words.is_only(text.replace(name, ""), "auxiliary")
            for name in map(normalize_name, names)
            if name
        )

    def _may_mean_another(self, clause: Clause, *, is_named: bool) -> bool:
        """Tells whether "this", or a missing subject, may mean what was spoken of just before."""
        words, draft = self._words, self._draft
        if self._is_superseded and self._is_in_status(clause):
            return False
        if is_named and not words.is_only(clause.near, "this", "auxiliary"):
            return False  # it says "this note" or "this decision"
        if not _ROLES[clause.kind].inverse:
            return not is_named and not self._record and clause.parent_start is not None
        if clause.follows_link:
            return True
        line = draft.line_at(clause.cue_start)
        if self._is_in_status(clause) or line in draft.block_subjects or draft.is_daily:
            return False
        above = bisect_right(draft.headings, line, key=lambda heading: heading.line)
        if clause.parent_start is not None:
            topic = draft.masked[slice(*draft.span(draft.line_at(clause.parent_start)))]
        else:
            topic = draft.headings[above - 1].text if above else ""
        is_about_note = words.is_only(topic, "links", "replaced_by", *_SELF_WORDS)
        return not is_about_note and not (draft.title and draft.title in topic)

    def _paragraph(self, clause: Clause) -> str:
        """Makes the paragraph or block in a daily note an entity, since a day is no decision."""
        draft = self._draft
        start, end = clause.start, clause.end
        if clause.parent_start is not None and self._words.is_only(clause.before):
            start, end = draft.span(draft.line_at(clause.parent_start))
        line = draft.line_at(start)
        block = self._blocks.get(line)
        if block is None:
            block = self._blocks[line] = Block(line, "", SELF, "")
            draft.blocks.append(block)
        if not block.ref:
            block.ref = LOCAL + (block.uuid or f"L{line}")
            block.label = _tidy(draft.text[start:end].partition("\n")[0], MAX_LABEL)
        return block.ref


def _tidy(sentence: str, limit: int) -> str:
    """Returns a sentence on one line, without the bullets and quote marks that open its lines."""
    text = " ".join(" ".join(LINE_MARKS.sub("", line, 1) for line in sentence.split("\n")).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"
