"""Divides a parsed file into the documents that search returns, each about one entity."""

import re
from bisect import bisect_right

from laplasd_indexer.names import members
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF, Document, Heading
from laplasd_indexer.syntax.structure import end_in_outline
from laplasd_indexer.syntax.vocabulary import ALIAS_KEYS, field_identity

# What the Excalidraw plugin writes around a drawing's text: its warning, the ids of the text
# elements, and the block with the drawing's data.
_EXCALIDRAW_PARTS = re.compile(
    r"^==⚠.*|^#++ (?:Excalidraw Data|Text Elements|Element Links|Embedded [Ff]iles|Drawing)$"
    r"|(?<= )\^[\w-]{8}$|^```(?:compressed-)?json\n(?:(?!```).*+\n)*+(?:```)?",
    re.MULTILINE,
)


def documents(draft: Draft) -> list[Document]:
    if draft.is_entity:
        return [_whole_note(draft), *_declared_names(draft)]
    return _by_subject(draft) or [_whole_note(draft)]


def _whole_note(draft: Draft) -> Document:
    aliases: list[str] = []
    summary: list[str] = []
    for field in draft.fields:
        identity = field_identity(field.key) if field.subject == SELF else ""
        if identity in ALIAS_KEYS or identity == "title":
            aliases += members(field.value)
        elif identity in ("description", "summary"):
            summary += members(field.value)
    text, headings = draft.text[1:-1], draft.headings
    if headings and draft.dialect == "logseq":  # a nameless one marks where an outline leaves one
        lines = draft.masked.split("\n")
        ends = {end_in_outline(lines, each.line) for each in headings} - {h.line for h in headings}
        nameless = (Heading("", 1, line) for line in ends if line)
        headings = sorted([*headings, *nameless], key=lambda each: each.line)
    if draft.path.lower().endswith(".excalidraw.md") or "excalidraw-plugin" in draft.property_texts:
        text = _EXCALIDRAW_PARTS.sub(lambda part: "\n" * part[0].count("\n"), text)
        headings = []
    elif draft.title and draft.title != draft.label and draft.title not in aliases:
        aliases.append(draft.title)
    return Document(
        subject=SELF,
        line=1,
        title=draft.label,
        text=text,
        body_start=draft.body_start - 1,
        aliases="\n".join(aliases),
        properties="\n".join(draft.property_texts),
        headings=headings,
        tags=draft.tags,
        summary="\n".join(summary),
        dialect=draft.dialect,
    )


def _declared_names(draft: Draft) -> list[Document]:
    """Makes a document for each other entity that the note gives fields to, to find it by name."""
    labels = {block.ref: block.label for block in draft.blocks}
    found: dict[str, Document] = {}
    for field in draft.fields:
        if field.subject == SELF:
            continue
        if field.subject not in found:
            title = labels.get(field.subject, field.subject)
            found[field.subject] = Document(field.subject, field.line, title, title, len(title))
        if field_identity(field.key) in ALIAS_KEYS:
            found[field.subject].aliases += "\n".join(["", *members(field.value)])
    return list(found.values())


def _by_subject(draft: Draft) -> list[Document]:
    """Divides a file of statements where the subject changes. A heading goes with what follows."""
    heading_lines = {heading.line for heading in draft.headings}
    operation_lines = [operation.line for operation in draft.operations()]
    starts: list[tuple[int, str]] = []
    for line, subject in sorted(draft.subjects, key=lambda turn: turn[0]):
        operation = bisect_right(operation_lines, line)
        if operation and (not starts or operation_lines[operation - 1] > starts[-1][0]):
            starts.append((operation_lines[operation - 1], subject))  # so an undo can hide it
        elif not starts:
            starts.append((1, subject))
        elif subject != starts[-1][1] and line > starts[-1][0]:
            starts.append((line - 1 if line - 1 in heading_lines else line, subject))
    ends = [*(line for line, _ in starts[1:]), draft.line_count + 1]
    found = []
    for (line, subject), end in zip(starts, ends, strict=False):
        text = draft.text[draft.line_starts[line] : draft.line_starts[end]]
        lines = (draft.decoded(each).replace("\n", " ") for each in text.split("\n"))
        found.append(Document(subject, line, subject, "\n".join(lines), dialect=draft.dialect))
    return found
