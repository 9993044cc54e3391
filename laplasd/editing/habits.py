"""Reads how the app writes in this vault: its style of link, its indent, and where notes go."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from laplasd_indexer import (
    LOGSEQ_CONFIG,
    MAX_SETTINGS_BYTES,
    OBSIDIAN_APP,
    OBSIDIAN_DAILY_NOTES,
    Settings,
    Source,
    read_edn,
)
from laplasd_indexer.notes import decode

_LOGSEQ_INDENTS = {"two-spaces": 2, "four-spaces": 4, "eight-spaces": 8}


@dataclass(frozen=True, kw_only=True)
class Habits:
    """The settings of Obsidian or Logseq that new text and new notes should follow."""

    uses_markdown_links: bool = False
    link_format: str = "shortest"  # or `relative` or `absolute`
    indent: str = "\t"
    extension: str = "md"
    pages_folder: str = ""  # for a new note that is given by its name alone
    daily_folder: str = ""
    daily_template: str = ""  # in Obsidian a file, in Logseq the name of a template block


def read_habits(source: Source, settings: Settings) -> Habits:
    """Reads the app's settings files. Where one is missing or damaged, its defaults apply."""
    if settings.flavor == "logseq":
        config = _load(source, LOGSEQ_CONFIG, read_edn)
        return Habits(
            indent=" " * _LOGSEQ_INDENTS.get(_text(config, "export/bullet-indentation"), 0) or "\t",
            extension="org" if _text(config, "preferred-format").lower() == "org" else "md",
            pages_folder=_text(config, "pages-directory") or "pages",
            daily_folder=_text(config, "journals-directory") or "journals",
            daily_template=_text(config.get("default-templates"), "journals"),
        )
    app = _load(source, OBSIDIAN_APP, json.loads)
    daily = _load(source, OBSIDIAN_DAILY_NOTES, json.loads)
    return Habits(
        uses_markdown_links=app.get("useMarkdownLinks") is True,
        link_format=_text(app, "newLinkFormat") or "shortest",
        daily_folder=_text(daily, "folder"),
        daily_template=_text(daily, "template"),
    )


def _load(source: Source, path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
    # `status` reports a damaged file, since the index reads the same ones.
    with suppress(OSError, ValueError, TypeError, RecursionError, NotImplementedError):
        return dict(parse(decode(source.read(path, MAX_SETTINGS_BYTES))))
    return {}


def _text(settings: object, key: str) -> str:
    value = settings.get(key) if isinstance(settings, Mapping) else None
    return value.strip().strip("/") if isinstance(value, str) else ""
