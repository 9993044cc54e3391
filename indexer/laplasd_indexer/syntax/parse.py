"""Parses one file with the reader for its format."""

import re

from laplasd_indexer import paths
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.canvas import read_canvas
from laplasd_indexer.syntax.cues import read_cues
from laplasd_indexer.syntax.documents import documents
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import Document, Facts
from laplasd_indexer.syntax.links import MAX_NAME
from laplasd_indexer.syntax.logseq import read_logseq
from laplasd_indexer.syntax.markdown import read_markdown
from laplasd_indexer.syntax.org import read_org
from laplasd_indexer.syntax.records import is_named_template, read_record
from laplasd_indexer.syntax.wordings import wordings

# Only Logseq's page properties may stand above it.
_OPENS_WITH_HEADING = re.compile(r"\s*+(?:[\w-]++::[^\n]*+\s*+)*+(?:(?:- )?##|[^\n]++\n-+\s*\n)")


def decode(data: bytes) -> str:
    """Decodes UTF-8 and makes every line end with `\\n`. Raises UnicodeDecodeError."""
    text = data.decode().removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def parse(
    path: str, text: str, settings: Settings, *, fields_follow_links: bool = False
) -> tuple[Facts, list[Document]]:
    """Returns a file's facts for the graph, and its documents for the text index.

    With `fields_follow_links`, `[[Bo]] [age:: 3]` is about Bo, where Dataview gives it to the note.
    """
    if paths.is_canvas(path):
        return read_canvas(path, text, settings)
    draft = Draft(path, text.replace("\0", "\ufffd"), settings)  # NUL marks our own refs
    draft.fields_follow_links = fields_follow_links
    if draft.dialect == "org":
        read_org(draft)
    elif draft.dialect == "logseq":
        read_logseq(draft)
    else:
        read_markdown(draft)
    if draft.is_entity:
        draft.title = _title(draft)
        _read_reasons(draft)
    if "<" in draft.masked and (marker := draft.masked.find("\n<<<<<<< ")) >= 0:
        message = (
            "Another tool's merge left conflict markers here. Keep what you want, and delete them."
        )
        draft.report(draft.line_at(marker + 1), "conflict-markers", message)
    return draft.finish(), documents(draft)


def _title(draft: Draft) -> str:
    """Returns the first heading, unless it is a subheading that only begins a later part."""
    if not draft.headings:
        return ""
    first = draft.headings[0]
    if first.level > 1 and not _OPENS_WITH_HEADING.match(draft.masked, draft.body_start):
        return ""
    return first.text[:MAX_NAME]


def _read_reasons(draft: Draft) -> None:
    settings, words = draft.settings, wordings(draft.settings)
    if draft.is_template or not (settings.read_records or settings.read_prose):
        return
    if not is_named_template(draft.path, words):
        read_cues(draft, read_record(draft, words) if settings.read_records else None, words)
