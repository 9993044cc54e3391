"""The commands that read history, and restore from it."""

import re

from laplasd.cli.output import BOLD, CYAN, DIM, GREEN, RED, Lines, Result, paint
from laplasd.cli.render import count, local_time, outcome, place, shown_value
from laplasd.cli.table import NAME, Option, shows

STRETCH_GAP = 1800  # seconds without a commit that end a stretch of writing
NAMES_SHOWN = 4
LINES_SHOWN = 5  # of what was added to a note


@shows(
    Option("[NAME...]", "A note, which may have been deleted.", key="entity"),
    Option("--limit", "The most commits to read."),
    Option("--each", "Give each commit its own row."),
    operation="history",
)
def log(result: Result, each: bool) -> Lines:
    """List the earlier versions of one note, or of all of them, newest first.

    Edits that were made close together share a row. Each row begins with an id, which `restore NAME
    --at ID` and `diff ID` accept.
    """
    stretches: list[list[Result]] = []
    for commit in result["commits"]:
        if not each and stretches and _is_same_stretch(stretches[-1][-1], commit):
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


@shows(
    Option(
        "--since DATE",
        "The first day or period, such as yesterday or 'last week'. Default: a week ago.",
    ),
    Option("--until DATE", "The last day or period. Default: today."),
    Option("--folder", "List only the notes in this folder."),
    Option("--limit", "The most notes to list."),
)
def recent(result: Result) -> Lines:
    """List the notes that you wrote lately, with what you added to each."""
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


@shows(NAME)
def blame(result: Result) -> Lines:
    """Show who set each property and relation of a note, and when."""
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


@shows(
    Option("A", "An id from `log`, a branch, or a date such as yesterday.", key="from"),
    Option("[B]", "The later moment. Default: the present.", key="to"),
)
def diff(result: Result) -> Lines:
    """Show what changed in your notes between two moments."""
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


def _line_range(text: str) -> list[int]:
    written = re.fullmatch(r"\s*(\d{1,9})(?:\s*(?:[-–:,]|\.\.)\s*(\d{1,9}))?\s*", text)
    if written is None:
        raise ValueError(f"{text!r} is no range. Write it as 12 or 12-15")
    return [int(written[1]), int(written[2] or written[1])]


@shows(
    Option("PATH", "A file's path, or a note's name."),
    Option("--at REV", "An id from `log`, or a date. Default: the version before the latest."),
    Option("--as COPY", "Write the old version to this new file instead."),
    Option("--lines FIRST-LAST", "Put back only these lines of the old version.", read=_line_range),
)
def restore(result: Result) -> Lines:
    """Bring back an earlier version, a deleted note, or a deleted paragraph.

    The present text is committed first. `find --deleted WORDS` prints the command for each hit.
    """
    what = result["path"] if not result["line"] else "the lines to {path}:{line}".format(**result)
    return outcome(result, f"Restored {what} from {result['at'][:7]}.")
