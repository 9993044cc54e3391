"""Reads the settings of Obsidian, its plugins and Logseq: what files mean, and how to write one."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import structs

from laplasd_indexer.settings import (
    Flavor,
    Habits,
    PeriodicNotes,
    Plugin,
    Settings,
    Status,
    TasksPlugin,
)
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.cldr import APP_LANGUAGES, WEEKDAYS
from laplasd_indexer.syntax.parse import decode
from laplasd_indexer.syntax.vocabulary import field_identity

LOGSEQ_CONFIG = "logseq/config.edn"
OBSIDIAN_APP = ".obsidian/app.json"
OBSIDIAN_DAILY_NOTES = ".obsidian/daily-notes.json"
OBSIDIAN_TEMPLATES = ".obsidian/templates.json"
_TYPES = ".obsidian/types.json"
_ENABLED = ".obsidian/community-plugins.json"
_PLUGIN_IDS: dict[Plugin, str] = {
    "tasks": "obsidian-tasks-plugin",
    "dataview": "dataview",
    "kanban": "obsidian-kanban",
    "periodic-notes": "periodic-notes",
    "calendar": "calendar",
    "templater": "templater-obsidian",
}
CORE_FILES = (LOGSEQ_CONFIG, OBSIDIAN_APP, OBSIDIAN_DAILY_NOTES, OBSIDIAN_TEMPLATES)
APP_FILES = (
    *CORE_FILES,
    _TYPES,
    _ENABLED,
    *(
        f".obsidian/plugins/{plugin}/{name}.json"
        for plugin in _PLUGIN_IDS.values()
        for name in ("data", "manifest")
    ),
)
MAX_SETTINGS_BYTES = 1_000_000

_STATUS_KEYS = ("symbol", "name", "type", "nextStatusSymbol")
_LOGSEQ_INDENTS = {"two-spaces": 2, "four-spaces": 4, "eight-spaces": 8}


def app_settings(
    source: Source, flavor: Flavor | None = None, *, has_obsidian_folder: bool = False
) -> tuple[Settings, dict[str, str]]:
    """Returns the settings, and for each file that could not be used, the reason."""
    reader = _Reader(source)
    edn = reader.load(LOGSEQ_CONFIG, read_edn) if flavor != "obsidian" else None
    is_logseq = flavor == "logseq" or edn is not None
    settings = _obsidian(reader) if has_obsidian_folder or not is_logseq else Settings()
    if is_logseq:
        settings = _logseq(
            edn or {}, structs.replace(settings, obsidian_links_too=has_obsidian_folder)
        )
    return settings, reader.problems


class _Reader:
    """Loads settings files, and collects what is wrong with them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.problems: dict[str, str] = {}

    def load(self, path: str, parse: Callable[[str], Any] = json.loads) -> Mapping[str, Any] | None:
        """Returns None if the file is absent, and no settings if it is unreadable."""
        try:
            text = decode(self._source.read(path, MAX_SETTINGS_BYTES))
            return dict(parse(text)) if text.strip() else {}
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, TypeError, RecursionError, NotImplementedError) as error:
            cause = str(error).partition("\n")[0][:200]
            self.problems[path] = (
                f"It cannot be read ({cause}), so the app's defaults apply. Correct it."
            )
            return {}

    def plugin(self, name: Plugin, file: str = "data") -> Mapping[str, Any] | None:
        return self.load(f".obsidian/plugins/{_PLUGIN_IDS[name]}/{file}.json")


def _plugins(reader: _Reader) -> dict[Plugin, Mapping[str, Any]]:
    """Returns the settings of each plugin that is on. Without a list, any installed one is."""
    enabled = reader.load(_ENABLED, lambda text: dict.fromkeys(json.loads(text)))
    found: dict[Plugin, Mapping[str, Any]] = {}
    for name, folder in _PLUGIN_IDS.items():
        if enabled is None or _ENABLED in reader.problems:
            if reader.plugin(name) is None and reader.plugin(name, "manifest") is None:
                continue
        elif folder not in enabled:
            continue
        found[name] = reader.plugin(name) or {}
    return found


def _periodic(plugin: Mapping[str, Any], unit: str, old_key: str) -> PeriodicNotes | None:
    """Reads Periodic Notes, which keeps its settings in calendar sets from its version 1 on."""
    sets = _list(plugin, "calendarSets")
    active = [each for each in sets if _text(each, "id") == plugin.get("activeCalendarSet")]
    section = _part((active or sets)[0], unit) if sets else _part(plugin, old_key)
    return _notes(section, unit) if section.get("enabled") else None


def _notes(section: object, unit: str) -> PeriodicNotes:
    template = _name(section, "template") or _name(section, "templatePath")
    usual = "YYYY-MM-DD" if unit == "day" and section is not None else ""
    written = _text(section, "format").strip() or usual
    return PeriodicNotes(folder=_name(section, "folder"), format=written, template=template)


def _obsidian(reader: _Reader) -> Settings:
    stored = reader.load(OBSIDIAN_APP)
    app, plugins = stored or {}, _plugins(reader)
    folders = (
        _name(reader.load(OBSIDIAN_TEMPLATES), "folder"),
        _name(reader.plugin("templater"), "templates_folder"),
    )
    prefixes, patterns = [], []
    for rule in _texts(app, "userIgnoreFilters"):
        if len(rule) > 2 and rule[0] == rule[-1] == "/":
            try:
                patterns.append(re.compile(rule[1:-1]).pattern)
            except re.error as error:
                reader.problems[OBSIDIAN_APP] = (
                    f"The excluded-files rule {rule} is skipped: {error}."
                )
        else:
            prefixes.append(rule.lower())
    periodic, tasks = plugins.get("periodic-notes", {}), reader.plugin("tasks") or {}
    daily = _periodic(periodic, "day", "daily") or _notes(reader.load(OBSIDIAN_DAILY_NOTES), "day")
    calendar, templater = plugins.get("calendar", {}), plugins.get("templater", {})
    weekly = _periodic(periodic, "week", "weekly") or _notes(
        {key.removeprefix("weeklyNote").lower(): value for key, value in calendar.items()}, "week"
    )
    locale = _text({**calendar, **periodic}, "localeOverride").replace("zh-tw", "zh_Hant")
    language = locale.replace("en-gb", "en_GB").partition("-")[0].replace("nb", "no")
    first_day = _text({**calendar, **periodic}, "weekStart").title()
    is_on = templater.get("trigger_on_file_creation") and templater.get(
        "enable_folder_templates", 1
    )
    by_folder = _list(templater, "folder_templates") if is_on else []
    templates = [f"{folder.lower()}/" for folder in folders if folder]
    for template in filter(None, (daily.template, weekly.template)):
        templates.append(template.lower().removesuffix(".md") + ".md")
    types = _part(reader.load(_TYPES), "types")
    kanban, dataview = plugins.get("kanban", {}), plugins.get("dataview", {})
    habits = Habits(
        uses_markdown_links=app.get("useMarkdownLinks") is True,
        link_format=_name(app, "newLinkFormat") or "shortest",
        line_breaks=None if stored is None else app.get("strictLineBreaks") is not True,
        daily=daily,
        weekly=weekly,
        language=language if language in APP_LANGUAGES else "",
        first_day=WEEKDAYS.index(first_day) if first_day in WEEKDAYS else -1,
        folder_templates=tuple((_name(e, "folder"), _name(e, "template")) for e in by_folder),
        kanban=tuple((key, value) for key in kanban if (value := _text(kanban, key))),
        completion_key=_completion_key(dataview),
        completion_format=_text(dataview, "taskCompletionDateFormat") or "yyyy-MM-dd",
        property_types=tuple((key.lower(), _text(types, key)) for key in types),
    )
    return Settings(
        habits=habits,
        plugins=tuple(plugins),
        template_folders=tuple(templates),
        daily_note_format=daily.format or Settings().daily_note_format,
        tasks_plugin=_tasks_plugin(tasks),
        hidden_prefixes=tuple(prefixes),
        hidden_patterns=tuple(patterns),
    )


def _tasks_plugin(plugin: Mapping[str, Any]) -> TasksPlugin:
    presets = plugin.get("presets", plugin.get("includes"))  # their earlier name
    names = presets if isinstance(presets, dict) else ()
    folders = tuple(f"{folder}/" for folder in _texts(plugin, "filenameAsDateFolders")) or ("",)
    return TasksPlugin(
        global_filter=_text(plugin, "globalFilter"),
        global_query=_text(plugin, "globalQuery"),
        presets=tuple((name, _text(presets, name)) for name in names),
        statuses=_task_statuses(plugin) or TasksPlugin().statuses,
        uses_dataview_format=plugin.get("taskFormat") == "dataview",
        scheduling_folders=folders if plugin.get("useFilenameAsScheduledDate") else (),
        scheduling_format=_text(plugin, "filenameAsScheduledDateFormat"),
        sets_done_date=plugin.get("setDoneDate") is not False,
        sets_cancelled_date=plugin.get("setCancelledDate") is not False,
        sets_created_date=plugin.get("setCreatedDate") is True,
        recurs_below=plugin.get("recurrenceOnNextLine") is True,
        drops_scheduled_date=plugin.get("removeScheduledDateOnRecurrence") is True,
    )


def _task_statuses(plugin: Mapping[str, Any]) -> tuple[Status, ...]:
    section = plugin.get("statusSettings")
    core, custom = (
        [Status(*(_text(each, key) for key in _STATUS_KEYS)) for each in _list(section, name)]
        for name in ("coreStatuses", "customStatuses")
    )
    return (*(core or TasksPlugin().statuses[:2]), *custom) if section else ()


def _completion_key(dataview: Mapping[str, Any]) -> str:
    key = _text(dataview, "taskCompletionText") or "completion"
    key = "✅" if dataview.get("taskCompletionUseEmojiShorthand") else key
    return key if dataview.get("taskCompletionTracking") else ""


def _logseq(edn: Mapping[str, Any], base: Settings) -> Settings:
    hidden = (path.lower().removeprefix("/") for path in _texts(edn, "hidden"))
    title_format = _text(edn, "journal/page-title-format") or _text(edn, "date-formatter")
    habits = Habits(
        indent=" " * _LOGSEQ_INDENTS.get(_name(edn, "export/bullet-indentation"), 0) or "\t",
        extension="org" if _name(edn, "preferred-format").lower() == "org" else "md",
        line_breaks=True,
        pages_folder=_name(edn, "pages-directory") or "pages",
        daily=PeriodicNotes(
            folder=_name(edn, "journals-directory") or "journals",
            template=_name(edn.get("default-templates"), "journals"),
        ),
        open_marker="LATER" if "now" in _name(edn, "preferred-workflow").lower() else "TODO",
        property_types=base.habits.property_types,
    )
    return structs.replace(
        base,
        flavor="logseq",
        habits=habits,
        hidden_prefixes=(*base.hidden_prefixes, *filter(None, hidden)),
        triple_lowbar=_text(edn, "file/name-format") == "triple-lowbar",
        journal_file_format=_text(edn, "journal/file-name-format") or base.journal_file_format,
        journal_title_format=title_format or base.journal_title_format,
        comma_properties=_keys(edn, "property/separated-by-commas"),
        unlinked_properties=_keys(edn, "ignored-page-references-keywords"),
        property_pages=edn.get("property-pages/enabled?") is not False,
        pageless_properties=_keys(edn, "property-pages/excludelist"),
    )


def read_edn(text: str) -> dict[str, Any]:
    """Reads Logseq's settings into plain dicts and lists, with each keyword as its name."""
    import edn_format  # slow to import, and only Logseq needs it

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(plain(key)): plain(each) for key, each in value.items()}
        if isinstance(value, frozenset):
            return sorted(map(str, map(plain, value)))
        if isinstance(value, Sequence) and not isinstance(value, str):
            return [plain(item) for item in value]
        return value.name if isinstance(value, edn_format.Keyword) else value

    return dict(plain(dict(edn_format.loads(text, write_ply_tables=False) or {})))


def _text(settings: object, key: str) -> str:
    value = settings.get(key) if isinstance(settings, Mapping) else None
    return value if isinstance(value, str) else ""


def _name(settings: object, key: str) -> str:
    return _text(settings, key).strip().strip("/")


def _part(settings: object, key: str) -> Mapping[str, Any]:
    value = settings.get(key) if isinstance(settings, Mapping) else None
    return value if isinstance(value, Mapping) else {}


def _list(settings: object, key: str) -> list[Any]:
    value = settings.get(key) if isinstance(settings, Mapping) else None
    return value if isinstance(value, list) else []


def _texts(settings: object, key: str) -> list[str]:
    return [each for each in _list(settings, key) if isinstance(each, str) and each]


def _keys(edn: Mapping[str, Any], key: str) -> tuple[str, ...]:
    return tuple(map(field_identity, _texts(edn, key)))
