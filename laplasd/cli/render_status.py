"""`status` at a glance: indexed, committed, backed up, and then whatever is not."""

from __future__ import annotations

import time

from laplasd.cli.output import BOLD, DIM, GREEN, RED, YELLOW, count, paint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from laplasd.cli.output import Result

MAX_LISTED = 10

_MARKS = {
    "ok": ("✓", GREEN),
    "busy": ("…", YELLOW),
    "paused": ("!", YELLOW),
    "off": ("–", YELLOW),
    "failing": ("✗", RED),
}


def status(result: Result) -> Iterator[str]:
    running = f"running, pid {result['pid']}" if result["running"] else "not running"
    yield f"{paint(result['vault'], BOLD)}  ({result['flavor']}; {running})"
    yield _row("Indexed", *_indexed(result))
    yield _row("Committed", *_committed(result["git"]))
    yield _row("Backed up", *backed_up(result["sync"]))
    if result["watching"]["mode"] == "polling":
        yield _row("Watching", "paused", f"By polling. {_explained(result['watching'])}")
    yield from listing("Not indexed", result["unindexed"])
    yield from listing("Not committed", result["git"]["skipped"])
    yield from listing("Warnings", result["warnings"])


def started(result: Result) -> Iterator[str]:
    yield f"laplasd is running on {result['vault']} (pid {result['pid']}). Keep writing."
    if not result["ready"]:
        yield "It is reading the notes now; `laplasd status` shows how far it is."
    if result["git"]["state"] != "ok":
        yield _row("Committed", *_committed(result["git"]))
    yield from listing("Warnings", result["warnings"])


def indexed(result: Result) -> Iterator[str]:
    yield f"{_counts(result)}; {result['indexing']['parsed']:,} parsed."
    yield from listing("Not indexed", result["unindexed"])
    yield from listing("Warnings", result["warnings"])


def committed(result: Result) -> Iterator[str]:
    yield f"Committed {result['sha'][:7]}." if result["sha"] else "Nothing to commit."
    yield from listing("Not committed", result["skipped"])


def listing(heading: str, rows: list[Result]) -> Iterator[str]:
    if rows:
        yield from ("", paint(heading, BOLD))
        yield from (f"  {row['path']}: {row['reason']}" for row in rows[:MAX_LISTED])
    if len(rows) > MAX_LISTED:
        yield paint(f"  … and {len(rows) - MAX_LISTED:,} more, which --json lists.", DIM)


def backed_up(sync: Result) -> tuple[str, str]:
    return sync["state"], _explained(sync)


def _row(name: str, state: str, text: str) -> str:
    return f"{paint(*_MARKS[state])} {name:<10} {text}"


def _counts(result: Result) -> str:
    counts = (
        count(result["notes"], "note"),
        count(result["entities"], "entity", "entities"),
        count(result["edges"], "edge"),
    )
    return ", ".join(counts)


def _indexed(result: Result) -> tuple[str, str]:
    indexing = result["indexing"]
    if indexing["state"] != "ok":
        return "failing", indexing["reason"]
    if not result["ready"] or indexing["total"]:
        return (
            "busy",
            f"{indexing['done']:,} of {indexing['total']:,} files read. Answers may be incomplete.",
        )
    if result["unindexed"]:
        return (
            "paused",
            f"{_counts(result)}; all but {count(len(result['unindexed']), 'file')}, below.",
        )
    return "ok", _counts(result)


def _committed(git: Result) -> tuple[str, str]:
    last = (
        f"Last commit {git['head'][:7]}, {ago(git['committed_at'])}."
        if git["head"]
        else "No commit yet."
    )
    waiting = f"Waiting: {count(git['pending'], 'file')}. " if git["pending"] else ""
    if git["state"] != "ok":
        return git["state"], f"{waiting}{_explained(git)}"
    if waiting:
        return "busy", f"{count(git['pending'], 'file')} to commit once the writing pauses. {last}"
    if git["skipped"]:
        return "paused", f"All but {count(len(git['skipped']), 'file')}, below. {last}"
    return "ok", f"Everything. {last}"


def _explained(state: Result) -> str:
    return " ".join(filter(None, (state["reason"], state["remedy"])))


def ago(then: float) -> str:
    seconds = time.time() - then
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"
