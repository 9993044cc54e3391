"""Notes, tasks and list items as Dataview's rows, with their inline and implicit fields."""

from collections import UserDict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial

import regex

from laplasd_indexer import paths
from laplasd_indexer.names import normalize_name
from laplasd_indexer.questions.queries import notes
from laplasd_indexer.questions.queries.dataview_literals import (
    EMOJI,
    TAG,
    from_field,
    from_property,
    normalized,
    plain_key,
    read_date,
)
from laplasd_indexer.questions.queries.expressions import Lazy, Row
from laplasd_indexer.questions.queries.notes import Item, kept
from laplasd_indexer.questions.queries.run import current, per_run
from laplasd_indexer.questions.queries.values import (
    Link,
    Value,
    midnight,
    number_text,
    with_texts_read,
)
from laplasd_indexer.syntax.links import obsidian_tags
from laplasd_indexer.syntax.tasks import EMOJI_DATES
from laplasd_indexer.tree import Tree

Fields = list[tuple[str, Value]]

MAX_LINE = 32_768  # Dataview reads no fields in a longer one

_OPENING = regex.compile(r"([\[(])([^\[\]()]*?)::")
_BRACKETS = {"[": regex.compile(r"\\.|[\[\]]"), "(": regex.compile(r"\\.|[()]")}
_WHOLE_LINE = regex.compile(rf"[^\p{{L}}0-9_]*+([\p{{L}}0-9\s_/{EMOJI}-]*+)[_*~`]*")
_SHORTHANDS = {mark: key for mark, key in EMOJI_DATES.items() if key != "cancelled"}
_SHORTHANDS |= {"✅": "completion"}
_SHORTHAND = regex.compile(rf"([{''.join(_SHORTHANDS)}])\ufe0f?\s*(\d{{4}}-\d\d-\d\d)")
_TASK_DATES = {
    "created": ("created", "ctime", "cday"),
    "due": ("due", "duetime", "dueday"),
    "completion": ("completed", "completion", "comptime", "compday"),
    "start": ("start",),
    "scheduled": ("scheduled",),
}
_TAG_LIKE = regex.compile(r"#[^\s,;.:!?'\"`()\[\]{}]+")


def _fields_in(line: str, path: str, *, is_item: bool = False, is_task: bool = False) -> Fields:
    """Reads each `[key:: value]` and `(key:: value)`, or else a whole line's `key:: value`."""
    if len(line) > MAX_LINE:
        return []
    spans = list(_bracketed(line)) if "::" in line else []
    if is_item:
        first = {_SHORTHANDS[each[1]]: each for each in [*_SHORTHAND.finditer(line)][::-1]}
        spans += ((each.start(), each.end(), key, each[2]) for key, each in first.items())
    found, reached = Fields(), -1
    for start, end, key, value in sorted(spans):
        if start > reached:
            found.append((key, from_field(value, path)))
            reached = end
    key, separator, value = line.partition("::")
    if separator and not found and not is_task and (whole := _WHOLE_LINE.fullmatch(key.strip())):
        return [(whole[1], from_field(value.strip(), path))]
    return found


def _bracketed(line: str) -> Iterator[tuple[int, int, str, str]]:
    for opening in _OPENING.finditer(line, endpos=MAX_LINE if line.count("::") < 500 else 2000):
        depth = 0
        for mark in _BRACKETS[opening[1]].finditer(line, opening.end()):
            depth += (mark[0] in "[(") - (mark[0] in "])")
            if depth < 0:
                value = line[opening.end() : mark.start()].strip()
                yield opening.start(), mark.end(), opening[2].strip(), value
                break


def _item_fields(item: Item) -> Fields:
    line = item.text.replace("\n", " ")
    return _fields_in(line, item.path, is_item=True, is_task=item.status is not None)


def _gathered(fields: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    """A key that is given several times holds a list."""
    found: dict[str, list[Value]] = {}
    for key, value in fields:
        found.setdefault(key, []).append(value)
    return {key: each[0] if len(each) == 1 else each for key, each in found.items()}


@kept
def _fields(path: str) -> Fields:
    written = with_texts_read(notes.properties(path), lambda each: from_property(each, path))
    note = notes.tree(path)
    # Obsidian once used `position` itself, so Dataview drops it.
    fields = [(key, each) for key, each in written.items() if key != "position"]
    if "::" in note.text or _SHORTHAND.search(note.text):
        items = notes.items(path)
        fields += (each for item in items if item.status is None for each in _item_fields(item))
        in_items = {line for item in items for line in range(item.line, item.last_line + 1)}
        for number, line in enumerate(note.lines, 1):
            if "::" in line and number not in in_items:
                fields += _fields_in(line.strip(), path)
    return fields


@kept
def _named_fields(path: str) -> dict[str, Value]:
    own = _gathered(fields := _fields(path))
    renamed = [(plain_key(key), value) for key, value in fields]
    return own | _gathered((key, value) for key, value in renamed if key and key not in own)


class _Written(UserDict[str, Value]):
    """A note's own fields. It is not read for a query that asks only about its file."""

    def __init__(self, path: str) -> None:
        self._path = path

    @property
    def data(self) -> dict[str, Value]:  # type: ignore[override]
        return _named_fields(self._path)

    def get(self, key: str, default: Value = None) -> Value:
        return _named_fields(self._path).get(key, default)


@kept
def page(path: str) -> Row:
    return Row({"file": Lazy(path, _FILE)}, _Written(path), path)


@kept
def _day(path: str) -> datetime | None:
    for key, value in _fields(path):
        if key.lower() in ("date", "day") and isinstance(value, datetime):
            return value
    name = paths.stem(path)
    found = regex.search(r"(\d{4})-(\d\d)-(\d\d)", name) or regex.search(
        r"(\d{4})(\d\d)(\d\d)", name
    )
    day = found and read_date("-".join(found.groups()))
    return day if found and day and day.day == int(found[3]) else None


def _listed(path: str, keys: tuple[str, str], separator: str) -> list[str]:
    found: list[str] = []
    for key, value in notes.properties(path).items():
        for each in (value if isinstance(value, list) else [value]) if key.lower() in keys else ():
            text = number_text(each) if isinstance(each, float) else str(each or "")
            is_whole = isinstance(value, list) and separator == ","
            found += map(str.strip, [text] if is_whole else regex.split(separator, text))
    return list(dict.fromkeys(filter(None, found)))


@kept
def _exact_tags(path: str) -> list[str]:
    note = Tree(notes.uncommented(notes.tree(path).text), "markdown")
    body = obsidian_tags("\n".join(note.masked)) if notes.tags(path) else []
    written = (*body, *_listed(path, ("tag", "tags"), r"[,\s]+"))
    return list(dict.fromkeys("#" + tag.removeprefix("#") for tag in written))


@kept
def _tags(path: str) -> list[str]:
    nested = (each for tag in _exact_tags(path) for each in (tag, *paths.ancestors(tag)))
    return list(dict.fromkeys(nested))


def tagged(tag: str) -> set[str]:
    """Leaves out notes that have the tag only in front matter which Obsidian cannot read."""
    wanted = normalize_name(tag)
    return {path for path in notes.with_tag(tag) if wanted in map(normalize_name, _tags(path))}


@kept
def _lists(path: str) -> list[Row]:
    rows: dict[Item, Row] = {}
    items, links, lines = notes.items(path), dict[int, list[Link]](), notes.tree(path).lines
    for line, link in notes.links(path) if items else ():
        links.setdefault(line, []).append(normalized(link, as_written=True))
    starts, end = list[int](), 0
    for item in items:
        goes_on = starts and (item.parent or not "".join(lines[end : item.line - 1]).strip())
        starts.append(starts[-1] if goes_on else item.line - 1)
        end = item.last_line
    for item, start in zip(items[::-1], starts[::-1], strict=True):
        outlinks = [e for line in range(item.line, item.last_line + 1) for e in links.get(line, ())]
        fields = _item(item, [rows[child] for child in item.children])
        rows[item] = Row(fields | {"outlinks": outlinks, "list": start}, None, path, item.line)
    return [rows[item] for item in items]


def _item(item: Item, children: list[Row]) -> dict[str, Value]:
    written, first = _item_fields(item), item.line - 1
    section = normalized(Link(item.path, subpath=item.heading))
    tags = (tag for tag in _TAG_LIKE.findall(item.text) if regex.fullmatch(TAG, tag))
    fields = _gathered(written) | {
        "symbol": item.symbol,
        "text": item.text,
        "tags": list(dict.fromkeys(tags)),
        "path": item.path,
        "line": first,
        "lineCount": item.last_line - first,
        "section": section,
        "header": section,
        "children": children,
        "subtasks": children,
        **dict.fromkeys(("task", "real"), item.status is not None),
        "link": Link(item.path, subpath=f"^{item.block_id}") if item.block_id else section,
        "position": {"start": {"line": first}, "end": {"line": item.last_line - 1}},
        "annotated": bool(written),
    }
    fields |= {"parent": item.parent.line - 1} if item.parent else {}
    fields |= {"blockId": item.block_id} if item.block_id else {}
    if item.status is not None:
        firsts = dict(written[::-1])
        for name, keys in _TASK_DATES.items():
            if value := next((firsts[key] for key in keys if key in firsts), None):
                fields[name] = value
        fields |= {"status": item.status, "checked": item.status != " "}
        fields |= {"completed": item.status in "xX", "fullyCompleted": _is_all_done(item)}
    return fields


def _is_all_done(item: Item) -> bool:
    return item.status in (None, "x", "X") and all(map(_is_all_done, item.children))


def _task_items(path: str) -> list[Row]:
    return [e for e in _lists(path) if e["task"]] if current().view.may_have_tasks(path) else []


@kept
def tasks(path: str) -> list[Row]:
    """Returns a note's tasks. Each has its note's fields, unless it has its own."""
    return [Row(each.maps[0], page(path), path, each.line) for each in _task_items(path)]


@per_run
def _bookmarked() -> list[Value]:
    entries = [notes.app_file(".obsidian/bookmarks.json")]
    for entry in entries:  # a group's entries are appended
        inner = entry.get("items")
        entries += [e for e in inner if isinstance(e, dict)] if isinstance(inner, list) else []
    return [each.get("path") for each in entries if each.get("type") == "file"]


_FILE: dict[str, Callable[[str], Value]] = {
    "path": str,
    "folder": lambda path: path.rpartition("/")[0],
    "name": kept(paths.stem),
    "link": kept(Link),
    "outlinks": kept(lambda path: [normalized(each) for _, each in notes.links(path)]),
    "inlinks": kept(lambda path: list(map(Link, sorted(notes.linking_to(path))))),
    "etags": _exact_tags,
    "tags": _tags,
    "aliases": kept(partial(_listed, keys=("alias", "aliases"), separator=",")),
    "lists": _lists,
    "tasks": _task_items,
    "ctime": lambda path: current().time(path, "created"),
    "cday": lambda path: (moment := current().time(path, "created")) and midnight(moment),
    "mtime": lambda path: current().time(path, "mtime"),
    "mday": lambda path: (moment := current().time(path, "mtime")) and midnight(moment),
    "size": kept(lambda path: len(notes.tree(path).text.encode())),
    "starred": lambda path: path in _bookmarked(),
    "frontmatter": notes.properties,
    "ext": paths.extension,
    "day": _day,
}
