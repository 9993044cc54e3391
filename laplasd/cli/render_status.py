"""Turns the results of `status`, `commit`, `sync` and `doctor` into terminal lines."""

from __future__ import annotations

import time

from laplasd.cli.output import BOLD, DIM, GREEN, RED, YELLOW, count, local_time, paint
from laplasd.cli.session import OUTDATED, is_outdated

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
    """Shows whether the vault is indexed, committed and backed up, and lists whatever is not."""
    running = f"running, pid {result['pid']}" if result["running"] else "not running"
    yield f"{paint(result['vault'], BOLD)}  ({result['flavor']}; {running})"
    if is_outdated(result):
        yield _row("Version", "paused", OUTDATED)
    yield _row("Indexed", *_indexed(result))
    yield _row("Committed", *_committed(result["git"]))
    yield _row("Backed up", *_backed_up(result["sync"], result["git"]))
    for name, layer in result.get("layers", {}).items():
        yield _row(name.capitalize(), *_layer(layer))
    if result["indexing"].get("pdfs_unread"):
        yield _row("PDFs", "busy", f"{result['indexing']['pdfs_unread']:,} not read yet")
    if result["watching"]["mode"] == "polling":
        yield _row("Watching", "paused", f"By polling. {_explained(result['watching'])}")
    yield from _held(result["git"]["held"])
    yield from _conflicts(result["sync"]["conflicts"])
    yield from listing("Not indexed", _unindexed(result))
    yield from listing("Not committed", result["git"]["skipped"])
    yield from listing("Warnings", result["warnings"])


def _layer(layer: Result) -> tuple[str, str]:
    if layer["state"] != "ok":
        return layer["state"], _explained(layer)
    if layer["pending"]:
        return "busy", f"{count(layer['pending'], 'note')} to go. {layer['reason'] or ''}"
    return "ok", layer["model"] or "On"


def started(result: Result) -> Iterator[str]:
    yield f"laplasd is running on {result['vault']} (pid {result['pid']}). Keep writing."
    if result["git"]["state"] != "ok":
        yield _row("Committed", *_committed(result["git"]))
    yield from listing("Warnings", result["warnings"])


def indexed(result: Result) -> Iterator[str]:
    yield f"{_counts(result)}; {result['indexing']['parsed']:,} parsed."
    yield from listing("Not indexed", result["unindexed"])
    yield from listing("Warnings", result["warnings"])


def committed(result: Result) -> Iterator[str]:
    yield f"Committed {result['sha'][:7]}." if result["sha"] else "Nothing was committed."
    yield from _held(result["held"])
    yield from listing("Not committed", result["skipped"])


def listing(heading: str, rows: list[Result]) -> Iterator[str]:
    """Lists the first few files with the reason for each, under a heading."""
    if rows:
        yield from ("", paint(heading, BOLD))
        yield from (f"  {row['path']}: {row['reason']}" for row in rows[:MAX_LISTED])
    if len(rows) > MAX_LISTED:
        yield paint(f"  … and {len(rows) - MAX_LISTED:,} more, which --json lists.", DIM)


def synced(result: Result) -> Iterator[str]:
    yield f"In sync with {result['remote']}."
    yield from _conflicts(result["conflicts"])


def checks(result: Result) -> Iterator[str]:
    for check in result["checks"]:
        state = "paused" if check["state"] == "warning" else check["state"]
        yield f"{paint(*_MARKS[state])} {check['name']}: {_explained(check)}"


def _backed_up(sync: Result, git: Result) -> tuple[str, str]:
    success = sync["last_success"] and local_time(sync["last_success"]).timestamp()
    last = f" Last synced {ago(success)}." if success else ""
    if sync["state"] != "ok":
        return sync["state"], _explained(sync) + last
    if sync["unpushed"]:
        return "busy", f"{count(sync['unpushed'], 'commit')} to push to {sync['remote']}.{last}"
    if git["pending"] or git["skipped"] or git["held"]:
        return "busy", f"Every commit is on {sync['remote']}, but not all is committed.{last}"
    return "ok", f"To {sync['remote']}.{last}"


def _held(items: list[Result]) -> Iterator[str]:
    for item in items:
        more = f" and {len(item['paths']) - 3:,} more" if len(item["paths"]) > 3 else ""
        yield from ("", paint(f"Held: {item['reason']}", BOLD))
        yield from (
            f"  {line}" for line in (", ".join(item["paths"][:3]) + more, item["remedy"]) if line
        )


def _conflicts(conflicts: list[Result]) -> Iterator[str]:
    if conflicts:
        yield from ("", paint(count(len(conflicts), "conflict"), BOLD))
    for conflict in conflicts[:MAX_LISTED]:
        yield f"  {conflict['path']}  {paint('and ' + conflict['copy'], DIM)}"
        for side, place in (("mine", "in the note"), ("theirs", "in the copy")):
            device = (conflict.get("devices") or {}).get(side)
            name = f"{place}, from {device}" if device else place
            yield from (f"    {name}: {line}" for line in conflict[side])
    if conflicts:
        yield "  `laplasd sync preview PATH` shows each dispute. Settle them with"
        yield "  `laplasd sync resolve PATH --keep DEVICE`, or `--keep both`."


def _row(name: str, state: str, text: str) -> str:
    return f"{paint(*_MARKS[state])} {name:<10} {text}"


def _counts(result: Result) -> str:
    counts = (
        count(result["notes"], "note"),
        count(result["entities"], "entity", "entities"),
        count(result["edges"], "typed edge"),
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
    if unindexed := _unindexed(result):
        return (
            "paused",
            f"{_counts(result)}; all but {count(len(unindexed), 'file')}, below.",
        )
    return "ok", _counts(result)


def _unindexed(result: Result) -> list[Result]:
    """Returns the files that are not indexed, except conflict copies, which have a section."""
    copies = {conflict["copy"] for conflict in result["sync"]["conflicts"]}
    return [each for each in result["unindexed"] if each["path"] not in copies]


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
    if git["held"]:
        return "paused", f"Something waits for your review, below. {last}"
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
