"""Daily notes: where the app keeps the note of a day, and the text that a new one starts with."""

import posixpath
import re
import textwrap
from datetime import date, datetime, timedelta

from laplasd.editing import outline
from laplasd.editing.note_text import NoteText, decoded
from laplasd_indexer import View
from laplasd_indexer.dates import JODA, MOMENT, day_format
from laplasd_indexer.notes import Habits

_OBSIDIAN_VARIABLE = re.compile(
    r"\{\{ *(?P<name>title|date|time|yesterday|tomorrow) *"
    r"(?:(?P<days>[+-]\d{1,4})d)?(?::(?P<format>[^{}\n]++))?\}\}",
    re.IGNORECASE,
)
_LOGSEQ_VARIABLE = re.compile(r"<% *(today|yesterday|tomorrow|time|current page) *%>", re.I)
_CLOCK_TOKEN = re.compile(r"\[[^\]]*+\]|HH?|hh?|mm|ss|A")
_TEMPLATE_KEYS = ("template", "template-including-parent", "id")
_DAY_OFFSETS = {"yesterday": -1, "tomorrow": 1}
_PAGES_SEARCHED = 50


def path_of(view: View, day: date, habits: Habits) -> str:
    """Returns the path of a day's note, which need not exist."""
    settings = view.settings
    if settings.flavor == "obsidian":
        name = day_format(settings.daily_note_format, MOMENT).format(day)
        return posixpath.join(habits.daily.folder, f"{name}.md")
    title = day_format(settings.journal_title_format, JODA).format(day)
    name = day_format(settings.journal_file_format, JODA).format(day)
    existing = view.file_for(title, "")
    return existing or posixpath.join(habits.daily.folder, f"{name}.{habits.extension}")


def first_text(view: View, path: str, day: date, now: datetime, habits: Habits) -> str:
    """Returns the daily template with its variables filled in, or nothing if there is none."""
    if not habits.daily.template:
        return ""
    if view.flavor == "logseq":
        return _from_logseq_template(view, day, now, habits.daily.template)
    file = view.file_named(habits.daily.template)

    def value(variable: re.Match[str]) -> str:
        name = variable["name"].lower()
        if name == "title":
            return posixpath.basename(path).removesuffix(".md")
        usual = "HH:mm" if name == "time" else view.settings.daily_note_format
        shifted = day + timedelta(_DAY_OFFSETS.get(name, 0) + int(variable["days"] or 0))
        return _formatted(shifted, now, (variable["format"] or usual).strip())

    return _OBSIDIAN_VARIABLE.sub(value, _note(view, file).text) if file else ""


def _formatted(day: date, now: datetime, pattern: str) -> str:
    """Formats a day and a time of day by a Moment.js pattern."""
    hour = now.hour % 12 or 12
    clock = {"HH": f"{now:%H}", "H": now.hour, "hh": f"{hour:02}", "h": hour}
    clock |= {"mm": f"{now:%M}", "ss": f"{now:%S}", "A": "AM" if now.hour < 12 else "PM"}
    pattern = _CLOCK_TOKEN.sub(lambda t: f"[{clock[t[0]]}]" if t[0] in clock else t[0], pattern)
    return day_format(pattern, MOMENT).format(day)


def _from_logseq_template(view: View, day: date, now: datetime, name: str) -> str:
    titles = day_format(view.settings.journal_title_format, JODA)

    def value(variable: re.Match[str]) -> str:
        shifted = day + timedelta(_DAY_OFFSETS.get(variable[1].lower(), 0))
        return f"{now:%H:%M}" if variable[1].lower() == "time" else f"[[{titles.format(shifted)}]]"

    for hit in view.find(f"template {name}", _PAGES_SEARCHED, any_word=True).cards:
        is_page = view.facts(hit.found_in)
        if is_page and (lines := _template_lines(_note(view, hit.found_in), name)):
            return _LOGSEQ_VARIABLE.sub(value, textwrap.dedent("\n".join(lines)))
    return ""


def _template_lines(note: NoteText, name: str) -> list[str]:
    """Returns the block that has `template:: name`, with its children, as Logseq inserts it."""
    for block in note.outline():
        values = {key: note.value(leaf).casefold() for key, leaf in note.properties(block).items()}
        if values.get("template") == name.casefold():
            parts = [leaf for child in outline.children(note, block) for leaf in child.walk()]
            if values.get("template-including-parent") != "false":
                parts[:0] = block.own_leaves()
            leaves = (each for each in parts if not each.children)
            kept = (
                each
                for each in leaves
                if each.kind != "property" or each.name not in _TEMPLATE_KEYS
            )
            return [note.lines[n] for leaf in kept for n in leaf.lines]
    return []


def _note(view: View, path: str) -> NoteText:
    settings = view.settings
    return NoteText(path, decoded(path, view.source.read(path, settings.max_note_bytes)), settings)
