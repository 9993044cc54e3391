"""Redacts an Obsidian canvas card by card, so that what remains is still a valid canvas."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import yaml

_TEXT_KEYS = ("text", "label", "url", "subpath")
_ITEM_LISTS = ("nodes", "edges")


def canvas_texts(source: str) -> list[str]:
    """Returns the text of each card and label, or the source itself if it is no canvas."""
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        redact_canvas(source, collect, lambda _: False)
        return texts
    return [source]


def redact_canvas(source: str, redact: Callable[[str], str], hides: Callable[[str], bool]) -> str:
    """Passes each text through `redact`, and drops the cards of the files that are hidden."""
    written: dict[str, Any] = json.loads(source.strip() or "{}")
    nodes = written.get("nodes", [])
    dropped = {node.get("id") for node in nodes if node.get("file") and hides(node["file"])}
    shown = {}
    for name, value in written.items():
        if name in _ITEM_LISTS:
            shown[name] = [
                item | {key: redact(item[key]) for key in _TEXT_KEYS if item.get(key)}
                for item in value
                if dropped.isdisjoint(
                    item[end] for end in item.keys() & {"id", "fromNode", "toNode"}
                )
            ]
        else:  # plugins keep a canvas's properties here
            header = f"---\n{yaml.safe_dump({name: value}, allow_unicode=True)}---\n"
            if redact(header) == header:
                shown[name] = value
    return source if shown == written else json.dumps(shown, indent="\t", ensure_ascii=False)
