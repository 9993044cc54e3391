"""The one description of a vault's conventions, which reading, querying and writing all use."""

from typing import Literal, NamedTuple

from msgspec import Struct, structs

Flavor = Literal["obsidian", "logseq"]
Plugin = Literal["tasks", "dataview", "kanban", "periodic-notes", "calendar", "templater"]


class Status(NamedTuple):
    """What a checkbox's character means to the Tasks plugin."""

    symbol: str
    name: str = "Unknown"
    type: str = "TODO"
    next: str = "x"  # the character after a click


class TasksPlugin(Struct, frozen=True, kw_only=True):
    """The settings of Obsidian's Tasks plugin that decide what it finds, and how it ticks."""

    global_filter: str = ""  # only a task that has this text counts
    global_query: str = ""
    presets: tuple[tuple[str, str], ...] = ()
    statuses: tuple[Status, ...] = (
        Status(" ", "Todo"),
        Status("x", "Done", "DONE", " "),
        Status("/", "In Progress", "IN_PROGRESS"),
        Status("-", "Cancelled", "CANCELLED", " "),
    )
    uses_dataview_format: bool = False  # `[due:: 2026-03-04]` and not emoji
    scheduling_folders: tuple[str, ...] = ()  # where a date in a note's name schedules its tasks
    scheduling_format: str = ""
    sets_done_date: bool = True
    sets_cancelled_date: bool = True
    sets_created_date: bool = False
    recurs_below: bool = False  # where the next task of a series goes
    drops_scheduled_date: bool = False  # from that task

    def status(self, symbol: str) -> Status:
        return next((each for each in self.statuses if each.symbol == symbol), Status(symbol))


class PeriodicNotes(Struct, frozen=True, kw_only=True):
    """Where the app keeps the note of each day, or of each week."""

    folder: str = ""
    format: str = ""  # empty where there are no settings
    template: str = ""  # in Obsidian a file, in Logseq the name of a template block


class Habits(Struct, frozen=True, kw_only=True):
    """What only queries, screens and new text follow. The parser and the graph must not."""

    uses_markdown_links: bool = False
    link_format: str = "shortest"  # or `relative` or `absolute`
    indent: str = "\t"
    line_breaks: bool | None = None  # whether the app shows them, if the vault has its settings
    extension: str = "md"
    pages_folder: str = ""  # for a new note that is given by its name alone
    daily: PeriodicNotes = PeriodicNotes()
    weekly: PeriodicNotes = PeriodicNotes()
    language: str = ""  # of dates, where a plugin sets it
    first_day: int = -1  # of the week, from Monday, where a plugin sets it
    folder_templates: tuple[tuple[str, str], ...] = ()  # Templater's, for new notes that are empty
    kanban: tuple[tuple[str, str], ...] = ()  # that plugin's settings for all boards
    completion_key: str = ""  # the field or the emoji with which Dataview dates a tick, if it does
    completion_format: str = ""
    open_marker: str = "TODO"  # of a new or unticked task in Logseq
    property_types: tuple[tuple[str, str], ...] = ()  # a key in lower case -> Obsidian's type


class Settings(Struct, frozen=True, kw_only=True, cache_hash=True):
    """A vault's conventions. A change to most of those `for_parsing` rebuilds the index."""

    flavor: Flavor = "obsidian"
    obsidian_links_too: bool = False  # a Logseq graph that Obsidian also opens
    roles: tuple[tuple[str, str], ...] = ()  # a person's own key -> a role, or "none"
    knowing_types: tuple[str, ...] = ()
    read_records: bool = True  # statuses and edges from the conventions of decision records
    read_prose: bool = True  # edges from sentences such as "because of [[A]]"
    wordings: tuple[tuple[str, tuple[str, ...]], ...] = ()  # additions to the table, by kind
    withheld_keys: tuple[str, ...] = ()  # these follow LMD's rules, also as `key:: value`
    max_note_bytes: int = 8_000_000
    hidden_prefixes: tuple[str, ...] = ()
    hidden_patterns: tuple[str, ...] = ()
    rank_lower: tuple[str, ...] = ()  # folders or files, as a person wrote them
    hide_from_search: tuple[str, ...] = ()
    habits: Habits = Habits()

    # Obsidian
    plugins: tuple[Plugin, ...] = ()  # those that are turned on
    template_folders: tuple[str, ...] = ()
    tasks_plugin: TasksPlugin = TasksPlugin()
    daily_note_format: str = "YYYY-MM-DD"

    # Logseq
    triple_lowbar: bool = False
    journal_file_format: str = "yyyy_MM_dd"
    journal_title_format: str = "MMM do, yyyy"
    comma_properties: tuple[str, ...] = ()
    unlinked_properties: tuple[str, ...] = ()
    property_pages: bool = True  # a property's key refers to the page of that name
    pageless_properties: tuple[str, ...] = ()

    def for_indexing(self) -> "Settings":
        """Returns the part that decides what the index holds of a file."""
        return structs.replace(self, habits=Habits(), rank_lower=())

    def for_parsing(self) -> "Settings":
        """Returns the part that decides what a file means, besides its path and its text."""
        return structs.replace(self.for_indexing(), hide_from_search=())
