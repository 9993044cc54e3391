"""Renders the results of the memory's operations for the terminal."""

from collections.abc import Iterator
from typing import Any

from laplasd.cli.output import BOLD, CYAN, DIM, GREEN, RED, YELLOW, count, paint
from laplasd.cli.render import place, shown_value

Result = dict[str, Any]


def receipt(result: Result) -> Iterator[str]:
    """Shows what a write changed, how to undo it, and what of it still needs approval."""
    yield from (paint(line, DIM) for line in result["lmd"].split("\n")[1:-1] if len(line) < 300)
    yield from diff(result["diff"]) if result.get("diff") else ()
    if result["op"]:
        where = f"Committed {result['sha'][:7]} in" if result["sha"] else "Written to"
        yield f"{where} {result['path']}. To take it back: laplasd undo {result['op']}"
    if result["reason"]:
        yield result["reason"]
    for each in result["shadowed"]:
        winner = each["winner"]
        stands = f"{shown_value(winner['value'])} ({place(winner)})" if winner else "a retraction"
        yield paint(f"`{each['field']}` is outranked by ", YELLOW) + f"{stands}."
    if names := result.get("unresolved"):
        yield f"Nothing else is known of: {', '.join(names)}."
    if result["waiting"]:
        yield f"{count(len(result['waiting']), 'item')} of it must be approved: laplasd checkin"


def text(result: Result) -> list[str]:
    return list(result["text"].split("\n"))


def diff(lines: str) -> Iterator[str]:
    for line in lines.split("\n"):
        yield paint(line, {"+": GREEN, "-": RED}.get(line[:1], DIM))


def item(row: Result) -> Iterator[str]:
    """Shows one item of the check-in, which is the list of what waits for approval."""
    yield f"{paint(row['kind'].replace('_', ' '), CYAN)}  {paint(row['title'], BOLD)}"
    if row["detail"]:
        yield f"  {row['detail']}"
    yield from (f"  {line}" for line in diff(row["diff"])) if row["diff"] else ()


def items(result: Result) -> Iterator[str]:
    for row in result["items"]:
        yield from item(row)
        yield paint(f"  {row['item']}   accept: {row['accept']}.  reject: {row['reject']}.", DIM)
    if more := result["total"] - len(result["items"]):
        yield f"… and {more:,} more."
    yield (
        "Settle one with `laplasd review ITEM accept|reject`."
        if result["total"]
        else "Nothing waits."
    )


def operations(result: Result) -> Iterator[str]:
    for row in result["ops"]:
        when = (row["time"] or "")[:16].replace("T", " ")
        notes = [row["author"] and f"by {row['author']}", row["undone"] and "undone"]
        about = " ".join(filter(None, (row["about"], *(paint(n, DIM) for n in notes))))
        yield f"{row['op'] or 'by hand':15}  {when:16}  {paint(row['kind'], CYAN)} {about}"
    if not result["ops"]:
        yield "Nothing has been done yet."


def consolidated(result: Result) -> Iterator[str]:
    for row in result["reinforced"]:
        pair = f"{row['a']['label']} and {row['b']['label']}"
        yield f"{pair}: {row['before']:.2f} → {row['after']:.2f}"
    for row in result["decayed"]:
        yield f"{row['label']}: {row['confidence']:.2f} after {count(row['days'], 'day')}"
    yield f"Committed {result['sha'][:7]}." if result["sha"] else result["reason"] or "No change."
    if result["proposals"]:
        yield f"{count(len(result['proposals']), 'proposal')} to settle with `laplasd checkin`."


def graded(result: Result) -> Iterator[str]:
    """Shows how many good and bad examples `laplasd eval capture` saw refused."""
    for part, row in result["parts"].items():
        yield f"{part:9} stopped {row['stopped']} of {row['wrong']}. {paint(row['rule'], DIM)}"
    yield f"Bad captures stopped: {result['bad_stopped']} of {result['bad']}"
    yield f"Good captures stopped: {result['good_stopped']} of {result['good']}"
    before, after = result["passing"], result["passing_after"]
    yield f"All five hold of {before:.0%} of the cases, and {after:.0%} of those let in."
