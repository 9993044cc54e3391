"""Turns the results of `log`, `blame`, `diff`, `restore` and `recent` into terminal lines."""

from __future__ import annotations

from laplasd.cli.output import (
    BOLD,
    CYAN,
    DIM,
    GREEN,
    RED,
    count,
    local_time,
    paint,
    quoted_argument,
)
from laplasd.cli.render import place, shown_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from laplasd.cli.output import Result

STRETCH_GAP = 1800  # seconds without a commit that end a stretch of writing
NAMES_SHOWN = 4
LINES_SHOWN = 5  # of what was added to a note


def log(result: Result, *, grouped: bool = True) -> Iterator[str]:
    """Shows a run of one writer's edits as one row, under the id of its last commit."""
    stretches: list[list[Result]] = []
    for commit in result["commits"]:
        if grouped and stretches and _is_same_stretch(stretches[-1][-1], commit):
            stretches[-1].append(commit)
        else:
            stretches.append([commit])
    for stretch in stretches:
        last, first = stretch[0], stretch[-1]
        end = (
            f"–{local_time(last['time']):%H:%M}" if last["time"][:16] != first["time"][:16] else ""
        )
        paths = list(dict.fromkeys(path for commit in stretch for path in commit["paths"]))
        files = ", ".join(paths[:NAMES_SHOWN]) + (" and more" if len(paths) > NAMES_SHOWN else "")
        what = (
            f"{count(len(stretch), 'commit')} to {files}" if len(stretch) > 1 else last["subject"]
        )
        who = paint(last["device"] or last["author"], DIM)
        yield (
            f"{paint(last['sha'][:7], CYAN)}  "
            f"{local_time(first['time']):%Y-%m-%d %H:%M}{end:<6}  {what}  {who}"
        )
    if result["truncated"]:
        yield "There is more. Raise --limit to see it."
    elif not stretches:
        yield "No commits yet."


def _is_same_stretch(later: Result, earlier: Result) -> bool:
    gap = abs((local_time(later["time"]) - local_time(earlier["time"])).total_seconds())
    is_writing = all(
        commit["change"] in ("edited", "added") and not commit["subject"].startswith("Restore ")
        for commit in (later, earlier)
    )
    return (
        is_writing
        and gap < STRETCH_GAP
        and all(later[key] == earlier[key] for key in ("author", "device"))
    )


def recent(result: Result) -> Iterator[str]:
    for note in result["notes"]:
        when = f"{local_time(note['time']):%a %Y-%m-%d %H:%M}".removesuffix(" 00:00")
        yield f"{paint(note['path'], BOLD)}  {paint(note['change'] + ' ' + when, DIM)}"
        lines = [
            f"  {paint(f'{number:>4}', DIM)}  {line}"
            for passage in note["passages"]
            for number, line in enumerate(passage["text"].split("\n"), passage["line"])
            if line.strip()
        ]
        yield from lines[:LINES_SHOWN]
        if len(lines) > LINES_SHOWN or note["truncated"]:
            yield paint("        …", DIM)
    if more := result["total"] - len(result["notes"]):
        yield f"… and {count(more, 'more note')}. Raise --limit to see them."
    elif not result["notes"]:
        yield "Nothing was written in that time. Try an earlier --since."


def blame(result: Result) -> Iterator[str]:
    for row in (*result["fields"], *result["edges"]):
        if "field" in row:
            fact = f"{paint(row['field'], CYAN)}: {shown_value(row['value'])}"
        else:
            fact = f"{row['source_label']} {paint(row['role'], CYAN)} {row['target_label']}"
        origin = (
            f"{row['commit'][:7]}  {local_time(row['time']):%Y-%m-%d}  {row['author']}"
            if row["commit"]
            else "not committed yet"
        )
        yield f"{origin}  {fact}  {place(row)}"
    if not result["fields"] and not result["edges"]:
        yield "It has no fields or edges. `laplasd log` shows who edited its text."


def diff(result: Result) -> Iterator[str]:
    for key, sign, colour in (("added", "+", GREEN), ("removed", "-", RED), ("changed", "~", CYAN)):
        yield from (paint(f"{sign} {_fact(fact)}", colour) for fact in result[key])
    for hunk in result["hunks"]:
        yield from ("", paint(f"{hunk['path']}:{hunk['line']}", BOLD))
        yield from (paint(f"- {line}", RED) for line in hunk["removed"])
        yield from (paint(f"+ {line}", GREEN) for line in hunk["added"])
    if result["truncated"]:
        yield "There is more. Compare two closer moments."
    elif not any(result[key] for key in ("added", "removed", "changed", "hunks")):
        yield "No note differs."


def _fact(fact: Result) -> str:
    if fact["kind"] == "edge":
        return f"[[{fact['label']}]] ->({fact['role']}) [[{fact['target_label']}]]"
    if fact["kind"] == "entity":
        return f"[[{fact['label']}]]"
    before = f"{shown_value(fact['before'])} → " if "before" in fact else ""
    return f"[[{fact['label']}]] >>{fact['field']}: {before}{shown_value(fact['value'])}"


def restored(result: Result) -> Iterator[str]:
    path, at, line = result["path"], result["at"][:7], result.get("line")
    if not result["sha"]:
        yield f"Nothing was changed: {path} already has that text from {at}."
        return
    what = f"the lines to {path}:{line}" if line else path
    yield f"Restored {what} from {at}."
    if previous := result.get("previous"):
        yield paint(f"To go back: {_restore_command(path, previous)}", DIM)


def deleted_hit(hit: Result) -> str:
    """Says when a hit of `find --deleted` was deleted, and which command brings it back."""
    command = _restore_command(hit.get("current_path") or hit["path"], hit["at"])
    if hit.get("current_path"):
        command += " --lines {}-{}".format(*hit["lines"])
    return f"Deleted on {local_time(hit['deleted_by']['time']):%Y-%m-%d}. Bring it back: {command}"


def _restore_command(path: str, at: str) -> str:
    argument = quoted_argument(f"./{path}" if path.startswith("-") else path)
    return f"laplasd restore {argument} --at {at[:7]}"
