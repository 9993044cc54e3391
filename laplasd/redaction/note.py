"""Cuts what is withheld out of one note's bytes."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from msgspec import structs

from laplasd.redaction import blocks, fields, reasons
from laplasd.redaction.canvas import canvas_texts, redact_canvas
from laplasd.redaction.credentials import find_credentials, without_credentials
from laplasd.redaction.marks import damaged_header_line, find_marks, is_marking, may_be_marked
from laplasd.redaction.reasons import Reason
from laplasd.redaction.repeats import WithheldValues
from laplasd.redaction.rules import MARK, Rules
from laplasd_indexer import Settings, paths
from laplasd_indexer.names import members, normalize_name, unescape, unlink
from laplasd_indexer.notes import (
    SELF,
    Edge,
    Facts,
    Field,
    LinkFinder,
    decode,
    parse,
)
from laplasd_indexer.paths import bucket
from laplasd_indexer.tree import Splice, Tree, dialect_of

log = logging.getLogger(__name__)

IsSecret = Callable[[str], bool]

# A query links to a note by its name, as in `file.hasLink("Plan")`.
LINK_IN_QUERY = re.compile(
    r"""(?i)(?:(?<=link\()|(?<=file\()|(?<=linksTo\())\\?["']([^"\\\n)]+)(?=\\?["'])"""
)

_MAX_PASSES = 4


class RedactedNote(NamedTuple):
    data: bytes | None  # None if the note is withheld whole
    reasons: list[Reason]


@dataclass(frozen=True)
class NoteRedactor:
    """Redacts any version of any note, since it needs no graph."""

    settings: Settings
    rules: Rules = field(default_factory=Rules)
    left_out: frozenset[str] = frozenset()  # the paths of notes that are withheld whole
    names: frozenset[str] = frozenset()  # what links call withheld things, by `keys.bucket`
    values: WithheldValues = field(default_factory=WithheldValues)

    @property
    def is_idle(self) -> bool:
        """Whether only a note's own marks and credentials can be withheld."""
        return not (self.rules or self.left_out or self.names or self.values)

    @cached_property
    def parser_settings(self) -> Settings:
        """What sentences imply need not be read, since it comes from the text that is left."""
        return structs.replace(self.settings, read_prose=False, read_records=False)

    def hides(self, path: str) -> bool:
        """Tells whether the file at `path` is withheld whole, whatever it holds."""
        names = (path, paths.original_of_copy(path) or path)
        return any(name in self.left_out or self.rules.covers(name) for name in names)

    def may_concern(self, data: bytes) -> bool:
        """Tests cheaply whether a text holds a mark, a withheld key or a credential."""
        return may_be_marked(data) or self.rules.may_concern(data) or bool(find_credentials(data))

    def redact(self, path: str, data: bytes) -> bytes | None:
        """Returns what may be shown, or None. Lines keep their numbers and their endings."""
        return None if self.hides(path) else self.examine(path, data).data

    def examine(self, path: str, data: bytes, is_secret: IsSecret | None = None) -> RedactedNote:
        """Redacts a note by its content alone, and says why.

        `is_secret` tells whether a name denotes something withheld. Without it, every name that
        might do so counts.
        """
        if self.is_idle and not self.may_concern(data):
            return RedactedNote(data, [])
        is_secret = is_secret or (lambda ref: bucket(ref) in self.names)
        try:
            if paths.is_canvas(path):
                return self._examine_canvas(path, data, is_secret)
            draft = _Draft(self, path, decode(data), is_secret)
            draft.redact()
        except _WithheldWhole as verdict:
            return RedactedNote(None, [verdict.reason])
        except Exception:  # a note that cannot be parsed may hold anything, so it is withheld
            log.debug("cannot redact %s", path, exc_info=True)
            return RedactedNote(None, [Reason(1, reasons.UNREADABLE)])
        found = draft.reasons()
        if found:  # the tree puts back the line endings and the byte order mark
            lines = draft.text[1:-1].split("\n")
            data = Tree(data.decode(), "markdown").spliced(Splice(0, len(lines), lines)).encode()
        return RedactedNote(data, found)

    def values_in(self, path: str, data: bytes) -> set[str]:
        """Returns each line of the values that a note gives to withheld keys."""
        if not self.rules.may_concern(data):
            return set()
        whole = decode(data.decode(errors="replace").encode())
        texts = (
            f"\n{each}\n" for each in (canvas_texts(whole) if paths.is_canvas(path) else [whole])
        )
        lines = (
            line.strip().removeprefix("- ")
            for text in texts
            for span in fields.withheld_spans(path, text, self.rules)
            for line in span.value(text).split("\n")
        )
        return {unlink(line).strip("\"' ") for line in lines}

    def _examine_canvas(self, path: str, data: bytes, is_secret: IsSecret) -> RedactedNote:
        rules: dict[str, None] = {}

        def redact_card(text: str) -> str:
            draft = _Draft(self, f"{path}.md", text, is_secret)
            draft.redact()
            rules.update((each.rule, None) for each in draft.reasons())
            return draft.text[1:-1]

        source = decode(data)
        shown = redact_canvas(source, redact_card, lambda f: self.hides(f) or is_secret(f"/{f}"))
        if shown == source:
            return RedactedNote(data, [])
        return RedactedNote(
            shown.encode(), [Reason(1, rule) for rule in rules or [reasons.MENTION]]
        )


class _WithheldWhole(Exception):
    def __init__(self, line: int, rule: str) -> None:
        self.reason = Reason(line, rule)


class _Draft:
    """One text while it is being redacted. It begins and ends with an added newline."""

    def __init__(self, redactor: NoteRedactor, path: str, text: str, is_secret: IsSecret) -> None:
        self.text = f"\n{text}\n"
        self._redactor, self._path, self._denotes_secret = redactor, path, is_secret
        self._tree = Tree(text, dialect_of(path, redactor.settings.flavor))
        self._facts = self._parse()
        self._markings = [each for each in self._facts.fields if is_marking(each.key, each.value)]
        self._marked = {normalize_name(each.subject) for each in self._markings}
        self._rule_by_line: dict[int, str] = {}

    def redact(self) -> None:
        """Raises `_WithheldWhole` if nothing of the note may be shown."""
        redactor = self._redactor
        self._cut_marked_blocks()
        secret = blocks.about_secrets(self._tree, self._facts, self._is_secret)
        self._rule_by_line |= {each.line: reasons.MARKED for each in self._markings}
        self._replace(blocks.blanked(self.text, secret), reasons.MENTION)
        self._cut_fields()
        self._replace(without_credentials(self.text, MARK), reasons.CREDENTIAL)
        self._replace(self._without_links(), reasons.MENTION)
        self._replace(redactor.values.cut(self.text), reasons.REPEATED_VALUE)
        self._cut_remaining_facts()

    def reasons(self) -> list[Reason]:
        """Returns one reason for each run of lines that one rule has changed, blank ones aside."""
        rules, lines = self._rule_by_line, self._tree.lines
        return [
            Reason(line, rules[line])
            for above, line in pairwise([0, *sorted(rules)])
            if rules.get(above) != rules[line] or any(map(str.strip, lines[above : line - 1]))
        ]

    def _replace(self, text: str, rule: str) -> None:
        if text != self.text:
            pairs = zip(self.text.split("\n"), text.split("\n"), strict=True)
            for line, (old, new) in enumerate(pairs):
                if old != new:
                    self._rule_by_line.setdefault(line, rule)
            self.text = text

    def _parse(self) -> Facts:
        """Reads a field as about the link before it, so that it is withheld with that entity."""
        settings = self._redactor.parser_settings
        return parse(self._path, self.text[1:-1], settings, fields_follow_links=True)[0]

    def _is_secret(self, ref: str) -> bool:
        in_folder = "/" in ref and self._redactor.rules.covers(ref.removeprefix("/"))
        return ref != SELF and (
            normalize_name(ref) in self._marked or in_folder or self._denotes_secret(ref)
        )

    def _cut_marked_blocks(self) -> None:
        """Cuts what each mark applies to: its entity, block or Org subtree, or else the note."""
        for marking in self._markings:
            if marking.subject == SELF:
                raise _WithheldWhole(marking.line, reasons.MARKED)
        tree = self._tree
        is_org, is_outline = tree.dialect == "org", tree.dialect in ("logseq", "org")
        if not is_org and (line := damaged_header_line(self.text, self._redactor.rules)):
            raise _WithheldWhole(line, reasons.DAMAGED_HEADER)
        understood = {each.line for each in self._markings}
        cut: set[int] = set()
        for mark in find_marks(self.text, tree):
            if mark.line - 1 in cut:
                continue
            if is_outline and mark.line > tree.body_start:
                cut.update(block := blocks.marked_block(tree, mark.line - 1))
                is_cut = bool(block)
            elif tree.dialect in (
                "lmd",
                "stream",
            ):  # where a memory's own words may look like a mark
                is_cut = mark.line in understood or not mark.is_misspelt
            else:
                # An inline field alone on its line may be meant for the note, even below a link.
                is_cut = (
                    mark.line in understood and not tree.lines[mark.line - 1].lstrip()[0].isalpha()
                )
            if not is_cut:
                is_in_place = mark.is_field or is_org or mark.line <= tree.body_start
                is_clear = is_in_place and not mark.is_misspelt
                raise _WithheldWhole(
                    mark.line, reasons.MARKED if is_clear else reasons.UNCLEAR_MARK
                )
        self._replace(blocks.blanked(self.text, cut), reasons.MARKED)
        self._markings = [each for each in self._markings if each.line - 1 not in cut]

    def _cut_fields(self) -> None:
        rules = self._redactor.rules
        spans = fields.withheld_spans(self._path, self.text, rules)
        line = position = 0
        for span in spans:
            line += self.text.count("\n", position, span.start)
            position = span.start
            last = line + self.text.count("\n", span.start, span.end)
            self._rule_by_line |= dict.fromkeys(
                range(line, last + 1), reasons.listed_key(rules, span.key)
            )
        self.text = fields.cut(self.text, spans, rules)

    def _without_links(self) -> str:
        text = LINK_IN_QUERY.sub(
            lambda name: name[0].replace(name[1], MARK) if self._is_secret(name[1]) else name[0],
            self.text,
        )
        pieces: list[str] = []
        position = 0
        for link in LinkFinder(self._path, self._redactor.settings).find(text, text):
            if link.start >= position and self._is_secret(link.ref):
                start = link.start - (text[link.start - 1] in "!#@")
                pieces += (text[position:start], MARK, "\n" * text.count("\n", start, link.end))
                position = link.end
        return "".join([*pieces, text[position:]])

    def _cut_remaining_facts(self) -> None:
        """Parses what is left, and blanks lines until it states nothing withheld and nothing new.

        Cutting a line can make the fields below it speak of another subject.
        """
        stated = {(each.line, each.subject) for each in blocks.statements(self._facts)}
        header = range(Tree(self.text[1:-1], self._tree.dialect).body_start)
        stated.update((line, SELF) for line in header)  # it may parse only now
        for _ in range(_MAX_PASSES):
            left = self._parse() if self._rule_by_line else self._facts
            faulty = [link.line for link in left.outline().links if self._is_secret(link.ref)]
            faulty += (
                each.line
                for each in blocks.statements(left)
                if (each.line, each.subject) not in stated or self._discloses(each)
            )
            if not faulty:
                return
            lines = (n for line in faulty for n in blocks.statement_at(self._tree, line - 1))
            self._replace(blocks.blanked(self.text, lines), reasons.MENTION)
        raise _WithheldWhole(1, reasons.MENTION)

    def _discloses(self, statement: blocks.Statement) -> bool:
        if isinstance(statement, Field) and self._redactor.rules.withholds(unescape(statement.key)):
            return members(statement.value) != [MARK]
        return self._is_secret(statement.subject) or (
            isinstance(statement, Edge) and self._is_secret(statement.target)
        )
