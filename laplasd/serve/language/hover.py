"""Renders a panel as the Markdown of a hover. Text from notes is escaped, so that it stays text."""

import re
from collections.abc import Iterator
from typing import Any

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&!$]")
_PARTS = {
    "superseded_by": "This has been replaced",
    "why": "Why",
    "contradictions": "Contradictions",
    "open": "Still open",
}


def as_markdown(panel: dict[str, Any]) -> str:
    entity = panel["entity"]
    about = ", ".join(
        filter(
            None,
            dict.fromkeys((entity["type"], entity["status"], entity["date"], *entity["flags"])),
        )
    )
    parts = [f"**{_text(entity['title'])}** {_text(about)}".strip()]
    parts += (f"> {_passage(each)}" for each in panel["reasons"])
    for key, title in _PARTS.items():
        if panel[key]["rows"]:
            parts += (f"{title}:", "\n".join(_rows(panel[key])))
    if not has_reason(panel):
        parts.append("No reason is recorded.")
    return "\n\n".join(parts)


def has_reason(panel: dict[str, Any]) -> bool:
    return bool(panel["why"]["rows"] or panel["reasons"])


def _passage(passage: dict[str, Any]) -> str:
    return _text(f"{passage['text']} ({passage['path']}:{passage['line']})")


def _rows(listed: dict[str, Any]) -> Iterator[str]:
    for row in listed["rows"]:
        key = f"*{_text(row['key'])}* " if row["key"] else ""
        flags = f" ({', '.join(row['flags'])})" if row["flags"] else ""
        sentence = f": {_text(row['sentence']['text'])}" if row["sentence"] else ""
        yield f"{'  ' * (row['depth'] - 1)}- {key}**{_text(row['label'])}**{flags}{sentence}"
        yield from (f"{'  ' * row['depth']}> {_passage(each)}" for each in row["reasons"])
    if listed["more"]:
        yield "- …"


def _text(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(words.split()))
