"""Reads Obsidian's Markdown, `.lmd` files, and the files under `laplas/`."""

import re

from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF
from laplasd_indexer.syntax.links import obsidian_tags
from laplasd_indexer.syntax.properties import read_header
from laplasd_indexer.syntax.statements import may_hold_statements, read_line
from laplasd_indexer.syntax.thinks import read_thinks

_BLOCK_ID = re.compile(r"\^(?<=[\s\]]\^)([A-Za-z0-9-]++)[ \t]*(?=\n)")


def read_markdown(draft: Draft) -> None:
    """Adds a file's properties, links, headings, tags and statements to the draft."""
    read_header(draft)
    draft.find_links()
    draft.find_headings()
    _read_block_ids(draft)
    if draft.is_template:
        draft.problems.clear()
        return
    draft.tags += obsidian_tags(draft.masked)
    if not draft.is_entity or may_hold_statements(draft.masked):
        _read_statements(draft)


def _read_block_ids(draft: Draft) -> None:
    """Reads the `^block-id` marks that links can point at."""
    for block_id in _BLOCK_ID.finditer(draft.masked) if "^" in draft.masked else ():
        line = draft.line_at(block_id.start())
        if draft.line_starts[line] == block_id.start():  # it names the block above
            line = next((n for n in range(line - 1, 0, -1) if _has_text(draft, n)), line)
        draft.block_lines.setdefault(block_id[1].lower(), line)


def _has_text(draft: Draft, line: int) -> bool:
    return bool(draft.text[slice(*draft.span(line))].strip())


def _read_statements(draft: Draft) -> None:
    in_thinks = read_thinks(draft, skipped=set())
    headings = set() if draft.is_literal else {heading.line for heading in draft.headings}
    subject = SELF
    for line, text in enumerate(draft.masked.split("\n")):
        if line in headings:
            subject = SELF
        if line not in in_thinks and ("]" in text or ">>" in text or "::" in text):
            subject = read_line(draft, line, subject, dataview=draft.is_entity)
