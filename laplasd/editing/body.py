"""Edits of a note's body: adding text, replacing an exact text, and ticking a task."""

import re
import textwrap
from collections.abc import Sequence

from laplasd.editing import outline
from laplasd.editing.note_text import NoteText, Splice, indent_of
from laplasd.errors import LaplasdError
from laplasd_indexer.answers import AnchorFinder
from laplasd_indexer.names import normalize_name, unlink
from laplasd_indexer.notes import tasks_in
from laplasd_indexer.tree import split_lines

MAX_CANDIDATES = 20

_LIST_ITEM = re.compile(r"(?P<indent>[ \t]*+)(?P<marker>[-*+]|\d{1,9}[.)])(?:[ \t]|$)")
_RULE = re.compile(r"(?:-{3,}|\*{3,}|_{3,})\s*")
_TASK_STATE = re.compile(r"(?:\[(?P<box>.)\]|(?P<marker>[A-Z][A-Z-]++))(?=[ \t]*+$)")
_TASK_PREFIX = re.compile(r"\s*+(?:(?:[-*+]++|\d++[.)])\s++)?(?:\[.\]\s++|(?:TODO|DONE) )?")


def append(note: NoteText, text: str, heading: str | None, default_indent: str) -> Splice:
    """Adds text at the end of the note, or of the section under `heading`."""
    lines = textwrap.dedent("\n".join(split_lines(text))).strip("\n").split("\n")
    if not text.strip():
        raise LaplasdError("invalid", "`append` is empty. Send the text to add.")
    unit = _indent_unit(note.masked)
    if note.format != "markdown":
        parent = _block_named(note, heading) if heading else None
        return outline.append(note, lines, unit or default_indent, parent)
    start, end = _section(note, heading) if heading else (0, len(note.lines))
    position = note.after_last_text(start, end)
    if heading and position > start + 1 and _is_rule(note, position - 1):
        position = note.after_last_text(start, position - 1)  # the rule divides the sections
    lines = _reindented(lines, unit)
    if (item := _last_list_item(note, position)) and _LIST_ITEM.match(lines[0]):
        lines = [_with_bullet(line, item["marker"]) for line in lines]
    elif _needs_blank_line(note, position, lines[0]):
        lines.insert(0, "")
    following = note.lines[position] if position < len(note.lines) else ""
    return Splice.insert(position, [*lines, *[""] * (following[:1] not in ("", "#"))])


def replace(note: NoteText, old: str, new: str) -> Splice:
    """Replaces the one place where `old` occurs. Line endings need not match."""
    text, old = note.plain, "\n".join(split_lines(old))
    start = text.find(old) if old else -1
    if start < 0:
        advice = "`read` the note, and copy the text exactly."
        raise LaplasdError("not_found", f"`old` does not occur in {note.path}. {advice}")
    if text.find(old, start + 1) >= 0:
        advice = "Send more of the text around it."
        raise LaplasdError("ambiguous", f"`old` occurs more than once in {note.path}. {advice}")
    before, after = note.lines, split_lines(text[:start] + new + text[start + len(old) :])
    first = _common_length(before, after)
    kept = _common_length(before[first:][::-1], after[first:][::-1])
    return Splice(first, len(before) - kept, after[first : len(after) - kept])


def set_task(note: NoteText, text: str, *, done: bool) -> Splice:
    """Ticks or unticks the task that has this text, or else the only one that contains it."""
    wanted, plain = normalize_name(_TASK_PREFIX.sub("", text, count=1)), note.plain
    tasks = {
        task: plain[task.start : task.end]
        for task in tasks_in(plain, note.dialect, note.settings.task_states)
    }
    found = [task for task in tasks if normalize_name(tasks[task]) == wanted] or [
        task for task in tasks if wanted and wanted in normalize_name(tasks[task])
    ]
    found = [task for task in found if task.is_done != done] or found[:1]
    if len(found) != 1:
        code, problem = ("ambiguous", "Several tasks") if found else ("not_found", "No tasks")
        names = [tasks[task] for task in (found or tasks)][:MAX_CANDIDATES]
        message = f"{problem} in {note.path} have that text. Choose from: {_listed(names)}."
        raise LaplasdError(code, message, names)
    (task,) = found
    number = plain.count("\n", 0, task.start)
    line = note.lines[number]
    state = _TASK_STATE.search(line, 0, task.start - plain.rfind("\n", 0, task.start) - 1)
    if state and task.is_done != done:
        word = ("[x]" if done else "[ ]") if state["box"] else ("DONE" if done else "TODO")
        line = line[: state.start()] + word + line[state.end() :]
    return Splice(number, number + 1, [line])


def _common_length(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _section(note: NoteText, name: str) -> tuple[int, int]:
    """Returns the range of lines from a heading up to the next one that is not below it."""
    parsed = note.facts.outline()
    heading = AnchorFinder(parsed).heading(name.lstrip("# "))
    if heading is None:
        raise _no_heading(note, name)
    later = (h for h in parsed.headings if h.line > heading.line and h.level <= heading.level)
    return heading.line - 1, next((each.line - 1 for each in later), len(note.lines))


def _block_named(note: NoteText, name: str) -> outline.OutlineBlock:
    """Finds the outline block that serves as a heading, such as `- Meetings` or `- [[Tasks]]`."""

    def plain(text: str) -> str:
        return normalize_name(unlink(text).strip("#*:- "))

    if found := [block for block in outline.blocks(note) if plain(block.text) == plain(name)]:
        return min(found, key=lambda block: len(block.indent))
    raise _no_heading(note, name)


def _no_heading(note: NoteText, name: str) -> LaplasdError:
    names = [each.text for each in note.facts.outline().headings[:MAX_CANDIDATES]]
    return LaplasdError(
        "not_found",
        f"{note.path} has no heading “{name}”. It has: {_listed(names)}. "
        "To add a section, leave out `heading` and begin `append` with the new heading.",
        names,
    )


def _listed(names: list[str]) -> str:
    return "; ".join(names) or "none"


def _is_rule(note: NoteText, line: int) -> bool:
    return bool(_RULE.fullmatch(note.masked[line])) and not note.lines[line - 1].strip()


def _last_list_item(note: NoteText, end: int) -> re.Match[str] | None:
    """Returns the last top-level item of the list that ends just above `end`, if one does."""
    outermost = (line for line in reversed(note.masked[:end]) if not indent_of(line))
    return _LIST_ITEM.match(next(outermost, ""))


def _with_bullet(line: str, marker: str) -> str:
    """Gives a new item the list's own bullet, since another character would start another list."""
    return marker + line[1:] if marker in "-*+" and line[:2] in ("- ", "* ", "+ ") else line


def _needs_blank_line(note: NoteText, position: int, first_line: str) -> bool:
    if position <= note.body_start:
        return False
    above = note.lines[position - 1]
    headings = [each.line for each in note.facts.outline().headings]
    if position in headings:  # follow the note's habit, where another heading shows one
        others = [n for n in headings if n != position and n < len(note.lines) - 1]
        return not others or not note.lines[others[0]].strip()
    return not (above.startswith("|") and first_line.startswith("|"))


def _indent_unit(lines: Sequence[str]) -> str | None:
    """Returns the indentation of the first nested list item."""
    return next((item["indent"] for item in map(_LIST_ITEM.match, lines) if item and item[1]), None)


def _reindented(lines: list[str], unit: str | None) -> list[str]:
    own = _indent_unit(lines)
    if not unit or not own or any("```" in line for line in lines):
        return lines
    return [indent_of(line).replace(own, unit) + line.lstrip(" \t") for line in lines]
