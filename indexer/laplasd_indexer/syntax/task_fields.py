"""Reads and writes the text after a checkbox as Obsidian's Tasks plugin does.

Its queries and its ticks are strict: fields count only at the end of a task's first line, and only
in the format that the vault has chosen.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from functools import cache

from laplasd_indexer.syntax.tasks import EMOJI_DATES, EMOJI_PRIORITIES, MAX_TASK_LENGTH

INVALID = date.min  # stands for a date that is not in the calendar, and sorts first
TASK_LINE = re.compile(
    r"(?P<indent>[\s>]*+)(?P<bullet>[-*+]|\d{1,9}[.)]) ++\[(?P<box>.)\](?P<text>.*)"
)
TAG = re.compile(r'(?<!\S)#[^ !@#$%^&*(),.?":{}|<>]++')
DAY, ID = r"\d{4}-\d\d-\d\d", "[a-zA-Z0-9_-]++"

_BLOCK_ID = re.compile(r" \^[a-zA-Z0-9-]+$")
_FIELDS = {  # in the order of writing: the emoji, and the value
    "id": ("🆔", ID),
    "dependsOn": ("⛔", f"{ID}(?: *, *{ID})*"),
    "priority": ("", "highest|high|medium|low|lowest"),
    "repeat": ("🔁", "[a-zA-Z0-9, !]+"),
    "onCompletion": ("🏁", "[a-zA-Z]+"),
    **{
        name.replace("completed", "done"): (
            "".join(mark for mark, key in EMOJI_DATES.items() if key == name),
            DAY,
        )
        for name in ("created", "start", "scheduled", "due", "cancelled", "completed")
    },
}
_DATAVIEW_KEYS = {"done": "completion"}
_PRIORITY_MARKS = {name: mark for mark, name in EMOJI_PRIORITIES.items()}


def split_fields(text: str, uses_dataview_format: bool) -> tuple[str, dict[str, str]]:
    """Returns a task's description and its fields. Tags among the fields join the description."""
    fields, tags, text = {}, list[str](), text.strip()
    if block := _BLOCK_ID.search(text):
        text, fields["block"] = text[: block.start()].rstrip(), block[0]
    pattern, limit = _last_field(uses_dataview_format), max(0, len(text) - MAX_TASK_LENGTH)
    while (found := pattern.search(text, limit)) and (name := found.lastgroup):
        text = text[: found.start()].rstrip()
        if name == "tag":
            tags.insert(0, found[name])
        else:
            fields[name] = EMOJI_PRIORITIES.get(found[name], found[name].strip())
    return " ".join([text, *tags]).strip(), fields


def join_fields(description: str, fields: Mapping[str, str], uses_dataview_format: bool) -> str:
    """The reverse of `split_fields`. An empty field is left out."""
    for name, (marks, _) in _FIELDS.items():
        if (value := fields.get(name)) and uses_dataview_format:
            description += f"  [{_DATAVIEW_KEYS.get(name, name)}:: {value}]"
        elif value:
            description += f" {marks[0]} {value}" if marks else f" {_PRIORITY_MARKS[value]}"
    return description + fields.get("block", "")


def read_day(written: str) -> date:
    with suppress(ValueError):
        return date.fromisoformat(written)
    return INVALID


@cache
def _last_field(uses_dataview_format: bool) -> re.Pattern[str]:
    """Matches the field or the tag with which a text ends, in a group named after the field."""
    forms = []
    for name, (marks, value) in _FIELDS.items():
        if uses_dataview_format:
            forms.append(f"{_DATAVIEW_KEYS.get(name, name)}:: *+(?P<{name}>{value})")
        elif marks:
            forms.append(f"[{marks}]\ufe0f? *+(?P<{name}>{value})")
        else:
            forms.append(f"(?P<{name}>[{''.join(EMOJI_PRIORITIES)}])\ufe0f?")
    if uses_dataview_format:
        forms = [rf"[\[(] *+(?:{'|'.join(forms)}) *[\])](?: *,)?"]
    return re.compile(f"(?:{'|'.join(forms)}|(?P<tag>{TAG.pattern}))$")
