"""Reads Logseq's Markdown pages, which are outlines of blocks with properties of their own."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from laplasd_indexer.names import COMMA_SEPARATED, LOCAL, comparable, listed, members
from laplasd_indexer.syntax import masking, titles
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF, Block
from laplasd_indexer.syntax.links import MAX_NAME, UUID, Found
from laplasd_indexer.syntax.properties import read_header
from laplasd_indexer.syntax.statements import FIELD, lone_link, read_line, value_text
from laplasd_indexer.syntax.structure import ENCLOSURE, LOGSEQ_BULLET, LOGSEQ_PROPERTY
from laplasd_indexer.syntax.thinks import read_thinks
from laplasd_indexer.syntax.vocabulary import (
    STABLE_ID_PREFIX,
    field_identity,
    is_causal,
    knowing_type,
)

# A heading's hashes, a task's state and its priority are no part of a block's name.
_MARKS = re.compile(
    r"(?:#{1,6}\s+)?(?:(TODO|DOING|DONE|NOW|LATER|WAITING|WAIT|CANCELL?ED)\s+)?(?:\[#[ABC]\]\s+)?"
)
_HOUSEKEEPING = re.compile(r"id|collapsed|heading|card-.*|query-.*|logseq\..*")
_LINK_OR_FIELD = re.compile(r"[\[(#>]")  # a line without one of these states nothing
_REFERENCE_LISTS = ("alias", "tags")


class _Property(NamedTuple):
    key: str
    value: str
    line: int
    start: int
    end: int


@dataclass
class _Block:
    """One bullet of the outline, with the lines that continue it."""

    depth: int
    line: int
    start: int  # past the bullet
    properties: list[_Property] = field(default_factory=list)
    prose_lines: list[int] = field(default_factory=list)
    subject: str = SELF
    is_template: bool = False

    def get(self, key: str) -> str | None:
        return next((each.value for each in self.properties if each.key == key), None)


def read_logseq(draft: Draft) -> None:
    """Adds a page's links, fields, edges and blocks to the draft."""
    titled = [each.value for each in read_header(draft) if each.key.lower() == "title"]
    draft.find_headings()
    blocks = _outline(draft)
    _hide_unlinked_values(draft, blocks)
    draft.find_links()
    page = _page_block(draft, blocks)
    if page:
        titled.append(page.get("title") or None)
        draft.date_note((each.key, each.value, each.line) for each in page.properties)
    name_page(draft, members(titled))
    in_templates = _mark_templates(blocks)
    in_thinks = read_thinks(draft, skipped=in_templates)

    ancestors: list[_Block] = []
    for block in blocks:
        while ancestors and ancestors[-1].depth >= block.depth:
            ancestors.pop()
        block.subject = ancestors[-1].subject if ancestors else SELF
        if block.depth >= 0:
            ancestors.append(block)
        if block.is_template:
            _add_block(draft, block, is_entity=False)
            continue
        _read_properties(draft, block, is_page=block is page)
        for line in block.prose_lines:
            if line not in in_thinks and _LINK_OR_FIELD.search(draft.masked, *draft.span(line)):
                block.subject = read_line(draft, line, block.subject, dataview=False)
            if block.subject.startswith(LOCAL):
                draft.block_subjects[line] = block.subject
    draft.problems = [problem for problem in draft.problems if problem.line not in in_templates]
    draft.template_lines = in_templates
    draft.is_template = 2 * len(in_templates) > draft.line_count


def name_page(draft: Draft, written_titles: list[str]) -> None:
    """Labels the page by its last title, and makes a page `a/b` part of the page `a`."""
    if written_titles:
        draft.label = titles.page_name(written_titles[-1].strip()[:MAX_NAME], draft.settings)
    child = SELF
    for parent in titles.namespaces(draft.label, draft.settings):
        draft.add_edge(child, "part_of", parent, 1)
        child = parent


def _outline(draft: Draft) -> list[_Block]:
    """Splits the page into blocks."""
    blocks = [_Block(depth=-1, line=1, start=1)]  # whatever stands before the first bullet
    is_enclosed = False  # in a quote, a note or a tip, where `key:: value` is only text
    for line in range(1, draft.line_count + 1):
        start, end = draft.span(line)
        if bullet := LOGSEQ_BULLET.match(draft.masked, start, end):
            start, is_enclosed = bullet.end(), False
            blocks.append(_Block(len(bullet[1] or ""), line, start))
        if enclosure := ENCLOSURE.match(draft.masked, start, end):
            is_enclosed = bool(enclosure[1])
        if not is_enclosed and (written := LOGSEQ_PROPERTY.match(draft.masked, start, end)):
            value = value_text(draft, written.end(), end)
            key = field_identity(written[1])
            blocks[-1].properties.append(_Property(key, value, line, written.end(), end))
        elif draft.masked[start:end].strip():
            blocks[-1].prose_lines.append(line)
    return blocks


def _page_block(draft: Draft, blocks: list[_Block]) -> _Block | None:
    """Returns the block that holds the page's own properties, if any.

    They stand before the first bullet, under a title, or alone in the first block.
    """
    if blocks[0].properties:
        return blocks[0]
    if blocks[0].prose_lines or len(blocks) == 1:
        return None
    first = blocks[1]
    is_title = first.prose_lines == [first.line] and draft.text.startswith("\n# ", first.start - 1)
    return first if is_title or not first.prose_lines else None


def _holds_no_links(draft: Draft, each: _Property) -> bool:
    is_quoted = len(each.value) > 1 and each.value[0] == each.value[-1] == '"'
    return is_quoted or each.key == "title" or each.key in draft.settings.unlinked_properties


def _hide_unlinked_values(draft: Draft, blocks: list[_Block]) -> None:
    """Masks the values in which Logseq sees no links, such as those in quotation marks."""
    pieces: list[str] = []
    position = 0
    for each in (each for block in blocks for each in block.properties):
        if _holds_no_links(draft, each):
            pieces += (draft.masked[position : each.start], masking.CODE * (each.end - each.start))
            position = each.end
    draft.masked = "".join([*pieces, draft.masked[position:]])


def _mark_templates(blocks: list[_Block]) -> set[int]:
    """Marks each `template::` block and its children, and returns their lines."""
    lines: set[int] = set()
    template_depth = None
    for block in blocks:
        if template_depth is None or block.depth <= template_depth:
            template_depth = block.depth if block.get("template") else None
        if template_depth is not None:
            block.is_template = True
            lines.update(block.prose_lines, (each.line for each in block.properties))
    return lines


def _read_properties(draft: Draft, block: _Block, *, is_page: bool) -> None:
    """Gives a block's properties to the page, to the link that it names, or to the block itself."""
    first_line_link = lone_link(draft, block.start, draft.span(block.line)[1])
    is_entity = False
    owner: str | None = None
    if is_page:
        owner = SELF
    elif first_line_link and not first_line_link.ref.startswith("(("):
        owner = first_line_link.ref
    elif not block.prose_lines and block.subject != SELF:
        owner = block.subject
    else:
        is_entity = any(_makes_entity(draft, each) for each in block.properties)
    ref = _add_block(draft, block, is_entity=is_entity)
    if is_entity:
        owner = block.subject = ref
        marks = _MARKS.match(draft.masked, block.start)
        if marks and marks[1] and block.get("status") is None:
            draft.add_field(ref, "status", marks[1].lower(), block.line, [])
    for each in block.properties:
        targets = [(link.ref, each.line) for link in _value_links(draft, each)]
        if owner is not None and not _is_housekeeping(each):
            draft.add_field(owner, each.key, each.value, each.line, targets, is_property=is_page)


def _is_housekeeping(each: _Property) -> bool:
    """Tells whether Logseq keeps this property for itself, as it does `collapsed`."""
    return bool(_HOUSEKEEPING.fullmatch(each.key)) and not each.value.startswith(STABLE_ID_PREFIX)


def _makes_entity(draft: Draft, each: _Property) -> bool:
    """Tells whether a property makes its block an entity, as `type:: decision` or `because` do."""
    if each.key == "type":
        names = comparable(listed(each.value))
        return any(knowing_type(name.lstrip("#"), draft.settings) for name in names)
    return bool(each.value) and is_causal(each.key, draft.settings)


def _add_block(draft: Draft, block: _Block, *, is_entity: bool) -> str:
    """Records a block that has an id or is an entity, and returns its ref."""
    uuid = (block.get("id") or "").lower()
    uuid = uuid if re.fullmatch(UUID, uuid) else ""
    ref = label = SELF
    if is_entity:
        ref = LOCAL + (uuid if uuid and uuid not in draft.block_lines else f"L{block.line}")
        label = _first_line(draft, block)
        draft.subjects.append((block.line, ref))
    if uuid:
        draft.block_lines.setdefault(uuid, block.line)
    if uuid or is_entity:
        draft.blocks.append(Block(block.line, uuid, ref, label))
    return ref


def _first_line(draft: Draft, block: _Block) -> str:
    """Returns a block's name: its first line, without heading marks, task state or fields."""
    start, end = draft.span(block.prose_lines[0] if block.prose_lines else block.line)
    start = max(start, block.start)
    if marks := _MARKS.match(draft.masked, start, end):
        start = marks.end()
    if (first_field := FIELD.search(draft.masked, start, end)) and first_field.start() > start:
        end = first_field.start()
    return draft.text[start:end].strip()[:MAX_NAME]


def _is_list(draft: Draft, each: _Property) -> bool:
    is_listed = each.key in _REFERENCE_LISTS or each.key in draft.settings.comma_properties
    return is_listed and not _holds_no_links(draft, each)


def _value_links(draft: Draft, each: _Property) -> list[Found]:
    """Finds the links in a property's value. In a list such as `tags`, plain words are links."""
    links = draft.links_in(each.start, each.end)
    if _is_list(draft, each):
        for part in COMMA_SEPARATED.finditer(each.value):
            name = part[0].strip()
            if name and len(name) <= MAX_NAME and "[[" not in name and name[0] != "#":
                kind = "tag" if each.key == "tags" else "link"
                links.append(Found(each.start, each.end, draft.finder.ref(name), name, "", kind))
                draft.add_link(links[-1], each.line)
    return links
