"""Reads Logseq's Org pages: their page properties, headlines and links. They hold no LMD."""

import re

from laplasd_indexer.syntax import masking
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF, Block
from laplasd_indexer.syntax.links import UUID
from laplasd_indexer.syntax.logseq import name_page
from laplasd_indexer.syntax.structure import ORG_PROPERTY

_BLOCK_ID = re.compile(rf"\s*+:(?:custom_)?id:\s++({UUID})", re.IGNORECASE)


def read_org(draft: Draft) -> None:
    draft.masked = masking.mask(draft.text, "org")
    draft.find_links()
    draft.find_headings()
    headlines = {heading.line for heading in draft.headings}
    titles = []
    block_line = 0
    for line in range(1, draft.line_count + 1):
        start, end = draft.span(line)
        if line in headlines:
            block_line = line
        elif block_id := _BLOCK_ID.match(draft.masked, start, end):
            draft.block_lines.setdefault(block_id[1].lower(), block_line or line)
            draft.blocks.append(Block(block_line or line, block_id[1].lower(), SELF, ""))
        elif not block_line and (written := ORG_PROPERTY.match(draft.text, start, end)):
            key, value = written[1].lower(), draft.text[written.end() : end].strip()
            targets = [(link.ref, line) for link in draft.links_in(start, end)]
            draft.add_field(SELF, key, value, line, targets, is_property=True)
            if key == "title" and value:
                titles.append(value)
    name_page(draft, titles)
