"""The parts of a line, and the lines, that the output of several commands has in common."""

from __future__ import annotations

import json

from laplasd.cli.output import BOLD, CYAN, DIM, GREEN, RED, YELLOW, Lines, Result, paint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime

MAX_LISTED = 10


def quoted_argument(word: str) -> str:
    """Quotes a word for a command that the reader may paste into their shell."""
    from laplasd.system.processes import shell_quoted  # too slow to import for every command

    return shell_quoted(word)


def local_time(iso_time: str) -> datetime:
    from datetime import datetime  # most commands show no time, and would wait for this import

    return datetime.fromisoformat(iso_time).astimezone()


def count(number: int, noun: str, plural: str = "") -> str:
    """Returns a number with its noun, such as `1 note` or `1,200 notes`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def place(row: Result, key: str = "path") -> str:
    """Returns a row's `path:line`, or nothing if it has no file."""
    return paint(f"{row[key]}:{row['line']}", DIM) if row[key] else ""


def title(card: Result, linked: str | None = None) -> str:
    """Returns a card's label, type, date and flags. `linked` stands in for a missing date."""
    when = card["date"] or (linked and f"linked {linked}")
    about = ", ".join(filter(None, (card["type"], when)))
    flags = " ".join(paint(f"[{flag}]", YELLOW) for flag in card["flags"])
    return "  ".join(filter(None, (paint(card["label"], BOLD), about and f"({about})", flags)))


def relation_line(row: Result) -> str:
    """Returns an edge as `source role target`, with the place where it is written."""
    return f"{row['source_label']} {paint(row['role'], RED)} {row['target_label']}  {place(row)}"


def think_line(think: Result) -> str:
    """Returns a think, which is a dated remark or todo on an entity, as one line."""
    details = (
        think["status"],
        think["by"],
        (think["at"] or "")[:10],
        think["due"] and f"due {think['due']}",
    )
    about = f" ({', '.join(filter(None, details))})" if any(details) else ""
    return (
        f"{paint(think['type'], CYAN)} on {think['host_label']}{about}: "
        f"{think['body']}  {place(think)}"
    )


def shown_value(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(shown_value, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def listing(heading: str, rows: list[Result]) -> Lines:
    """Lists the first few files with the reason for each, under a heading."""
    if rows:
        yield from ("", paint(heading, BOLD))
        yield from (f"  {row['path']}: {row['reason']}" for row in rows[:MAX_LISTED])
    if len(rows) > MAX_LISTED:
        yield paint(f"  … and {len(rows) - MAX_LISTED:,} more, which --json lists.", DIM)


def outcome(result: Result, done: str = "") -> Lines:
    """Ends the output of every write: says how to undo it, or that nothing changed."""
    if result["op"]:
        committed = f"Committed {result['sha'][:7]}." if result["sha"] else "Done."
        way_back = f"To take it back: laplasd undo {result['op']}"
        yield f"{done or committed} {'That is final.' if result.get('is_final') else way_back}"
    if result["reason"]:
        yield result["reason"]


def receipt(result: Result) -> Lines:
    """Shows what a write stated, and what of it is outranked or still needs approval."""
    stated = (line for line in result["lmd"].split("\n")[1:-1] if not line.startswith(">>undoes"))
    yield from (paint(line, DIM) for line in stated if len(line) < 300)
    yield from diff_lines(result["diff"]) if result["diff"] else ()
    where = f"Committed {result['sha'][:7]} in" if result["sha"] else "Written to"
    yield from outcome(result, f"{where} {result['path']}." if result["path"] else "")
    for each in result["shadowed"]:
        winner = each["winner"]
        stands = f"{shown_value(winner['value'])} ({place(winner)})" if winner else "a retraction"
        yield paint(f"`{each['field']}` is outranked by ", YELLOW) + f"{stands}."
    if names := result["unresolved"]:
        yield f"Nothing else is known of: {', '.join(names)}."
    if result["waiting"]:
        yield f"{count(len(result['waiting']), 'item')} of it must be approved: laplasd checkin"


def diff_lines(lines: str) -> Lines:
    for line in lines.split("\n"):
        yield paint(line, {"+": GREEN, "-": RED}.get(line[:1], DIM))
