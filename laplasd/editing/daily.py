"""The text that a new daily or weekly note starts with: its template, filled in as the app does."""

import re
import textwrap
from datetime import date, datetime, timedelta

from laplasd.editing import outline
from laplasd.editing.note_text import NoteText, decoded
from laplasd.editing.periodic import Series
from laplasd.errors import LaplasdError
from laplasd_indexer import View, paths
from laplasd_indexer.dates import (
    JODA,
    WEEKDAYS,
    Duration,
    UnknownSpelling,
    day_format,
)

_OBSIDIAN_VARIABLE = re.compile(
    rf"\{{\{{ *(?P<name>title|date|time|yesterday|tomorrow|{'|'.join(WEEKDAYS)}) *"
    r"(?:(?P<count>[+-]\d{1,3})(?P<unit>[yqmwdhs]))? *(?::(?P<format>[^{}\n]++))?\}\}",
    re.IGNORECASE,
)
_TEMPLATER_COMMAND = re.compile(
    r"""<% *tp\.(?:file\.title|(?P<call>date\.(?:now|yesterday|tomorrow)|file\.creation_date)\("""
    r"""(?:(["'])(?P<format>[^"'\\\n]++)\2(?:, *(?P<days>[+-]?\d{1,4})"""
    r"""(?P<of_title>, *tp\.file\.title, *(["'])(?P<read_as>[^"'\\\n]++)\6)?)?)?\)) *%>"""
)
_LOGSEQ_VARIABLE = re.compile(r"<% *(today|yesterday|tomorrow|time|current page) *%>", re.I)
_STEPS = {"y": {"years": 1}, "q": {"months": 3}, "M": {"months": 1}, "w": {"weeks": 1}}
_STEPS |= {"d": {"days": 1}, "h": {"hours": 1}, "m": {"minutes": 1}, "s": {"seconds": 1}}
_TEMPLATE_KEYS = ("template", "template-including-parent", "id")
_DAY_OFFSETS = {"yesterday": -1, "tomorrow": 1}
_PAGES_SEARCHED = 50


def first_text(view: View, path: str, day: date, now: datetime) -> str:
    """Returns the template with its variables filled in. Refuses one that only the app can fill."""
    series, advice = Series(view, day), "Create the note in the app first."
    try:
        if view.flavor == "logseq":
            text = _from_logseq_template(view, day, now, series.template) if series.template else ""
        else:
            text = _from_obsidian_template(view, path, now, series)
    except UnknownSpelling as error:
        raise LaplasdError(
            "invalid", f"The template cannot be filled in: {error}. {advice}"
        ) from error
    if re.search(r"<%[\s\S]*%>", text):
        cause = f"{path} does not exist, and its template has a script that only the app can run."
        raise LaplasdError("invalid", f"{cause} {advice}")
    return text


def _from_obsidian_template(view: View, path: str, now: datetime, series: Series) -> str:
    by_folder = (e for e in view.settings.habits.folder_templates if paths.is_within(path, e[0]))
    template = series.template or max(by_folder, default=("", ""))[1]  # the innermost folder's
    file = view.file_named(template) if template else None

    def value(variable: re.Match[str]) -> str:
        name, unit = variable["name"].lower(), variable["unit"] or "d"
        if name == "title":
            return paths.stem(path)
        day = series.day + timedelta(_DAY_OFFSETS.get(name, 0))
        if name.title() in WEEKDAYS:
            if not series.is_weekly:
                return variable[0]
            day += timedelta((WEEKDAYS.index(name.title()) - day.weekday()) % 7)
        step = Duration.of(**_STEPS.get(unit) or _STEPS[unit.lower()]) * int(variable["count"] or 0)
        written = (variable["format"] or ("HH:mm" if name == "time" else "")).strip()
        form = series.spoken.respelled(written) if written else series.format
        return form.format(step.after(datetime.combine(day, now.time())))

    def result(command: re.Match[str]) -> str:
        """Templater's dates count from now, unless they are told to read the note's name."""
        if not (call := command["call"]):
            return paths.stem(path)
        moment = now
        if command["of_title"]:
            if not (day := series.spoken.respelled(command["read_as"]).parse(paths.stem(path))):
                return command[0]
            moment = datetime.combine(day, datetime.min.time())
        days = _DAY_OFFSETS.get(call.removeprefix("date."), int(command["days"] or 0))
        usual = "YYYY-MM-DD HH:mm" if call.startswith("file") else "YYYY-MM-DD"
        return series.spoken.respelled(command["format"] or usual).format(moment + timedelta(days))

    text = _OBSIDIAN_VARIABLE.sub(value, _note(view, file).text) if file else ""
    return _TEMPLATER_COMMAND.sub(result, text)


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
