"""The commands that say whether the writing is indexed, committed and backed up."""

import time

from laplasd.cli.output import BOLD, DIM, GREEN, RED, YELLOW, Lines, Result, paint
from laplasd.cli.render import MAX_LISTED, count, listing, local_time
from laplasd.cli.session import OUTDATED, is_outdated
from laplasd.cli.table import Call, command, shows

_MARKS = {
    "ok": ("✓", GREEN),
    "busy": ("…", YELLOW),
    "paused": ("!", YELLOW),
    "warning": ("!", YELLOW),
    "off": ("–", YELLOW),
    "failing": ("✗", RED),
}


@command()
def status(call: Call) -> None:
    """Show whether your notes are searchable, committed and backed up."""
    result = call.ask("status")
    call.show(result, report(result))


def report(result: Result) -> Lines:
    running = f"running, pid {result['pid']}" if result["running"] else "not running"
    yield f"{paint(result['vault'], BOLD)}  ({result['flavor']}; {running})"
    if is_outdated(result):
        yield _row("Version", "paused", OUTDATED)
    yield _row("Indexed", *_indexed(result))
    yield _row("Committed", *_committed(result["git"]))
    yield _row("Backed up", *_backed_up(result["sync"], result["git"]))
    yield from shared(result["sync"])
    for name, layer in result["layers"].items():
        yield _row("OCR" if name == "ocr" else name.capitalize(), *_layer(layer))
    if unread := result["indexing"]["pdfs_unread"]:
        advice = "" if result["running"] else " `laplasd index` reads them."
        yield _row("Files", "busy", f"{count(unread, 'attachment')} not read yet.{advice}")
    if result["watching"]["mode"] == "polling":
        yield _row("Watching", "paused", f"By polling. {_explained(result['watching'])}")
    yield from _held(result["git"]["held"])
    yield from disputed(result["sync"]["conflicts"])
    yield from listing("Not indexed", _unindexed(result))
    yield from listing("Not committed", result["git"]["skipped"])
    yield from listing("Warnings", result["warnings"])


def started(result: Result) -> Lines:
    yield f"laplasd is running on {result['vault']} (pid {result['pid']}). Keep writing."
    if result["git"]["state"] != "ok":
        yield _row("Committed", *_committed(result["git"]))
    yield from listing("Warnings", result["warnings"])


@shows()
def index(result: Result) -> Lines:
    """Bring the search index up to date, and exit. This writes nothing to git or the notes."""
    yield f"{_counts(result)}; {result['indexing']['parsed']:,} parsed."
    yield from listing("Not indexed", result["unindexed"])
    yield from listing("Warnings", result["warnings"])


@shows()
def commit(result: Result) -> Lines:
    """Save every change to git now, without waiting for a pause in your writing."""
    yield f"Committed {result['sha'][:7]}." if result["sha"] else "Nothing was committed."
    yield from left_out(result)


def shared(sync: Result) -> Lines:
    for each in sync.get("folders", ()):  # an older daemon has none
        state, text = each["state"], f"{each['folder']}, with {each['remote']}. {_explained(each)}"
        if each["withheld"]:
            text += f" Withheld, whole or in part: {count(len(each['withheld']), 'file')}."
        yield _row(
            "Shared",
            "busy" if state == "ok" and each["unpushed"] else state,
            " ".join(text.split()),
        )


def left_out(result: Result) -> Lines:
    yield from _held(result["held"])
    yield from listing("Not committed", result["skipped"])


@command(operation="doctor")
def doctor(call: Call) -> int:
    """Check that git, the remote and this computer are set up for backups to work."""
    result = call.ask()
    checks = result["checks"]
    call.show(
        result, (f"{paint(*_MARKS[c['state']])} {c['name']}: {_explained(c)}" for c in checks)
    )
    return int(any(check["state"] == "failing" for check in checks))


def disputed(conflicts: list[Result]) -> Lines:
    """Lists the sync conflicts, under another word than that of the `conflicts` command."""
    if conflicts:
        yield from (
            "",
            paint(f"Disputed: {count(len(conflicts), 'note')} that two devices changed", BOLD),
        )
    for conflict in conflicts[:MAX_LISTED]:
        yield f"  {conflict['path']}  {paint('and ' + conflict['copy'], DIM)}"
        for side, place in (("mine", "in the note"), ("theirs", "in the copy")):
            device = conflict["devices"][side]
            name = f"{place}, from {device}" if device else place
            yield from (f"    {name}: {line}" for line in conflict[side])
    if conflicts:
        yield "  `laplasd sync preview PATH` shows each dispute. Settle them with"
        yield "  `laplasd sync resolve PATH --keep DEVICE`, or `--keep both`."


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
        f"Last commit {git['head'][:7]}, {_ago(git['committed_at'])}."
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


def _backed_up(sync: Result, git: Result) -> tuple[str, str]:
    success = sync["last_success"] and local_time(sync["last_success"]).timestamp()
    last = f" Last synced {_ago(success)}." if success else ""
    if sync["state"] != "ok":
        return sync["state"], _explained(sync) + last
    if sync["unpushed"]:
        return "busy", f"{count(sync['unpushed'], 'commit')} to push to {sync['remote']}.{last}"
    if git["pending"] or git["skipped"] or git["held"]:
        return "busy", f"Every commit is on {sync['remote']}, but not all is committed.{last}"
    return "ok", f"To {sync['remote']}.{last}"


def _layer(layer: Result) -> tuple[str, str]:
    if layer["state"] != "ok":
        return layer["state"], _explained(layer)
    if layer["pending"]:
        return "busy", f"{count(layer['pending'], 'note')} to go. {layer['reason'] or ''}"
    return "ok", ". ".join(filter(None, (layer["model"] or "On", layer["remedy"])))


def _held(items: list[Result]) -> Lines:
    for item in items:
        more = f" and {len(item['paths']) - 3:,} more" if len(item["paths"]) > 3 else ""
        yield from ("", paint(f"Held: {item['reason']}", BOLD))
        yield from (
            f"  {line}" for line in (", ".join(item["paths"][:3]) + more, item["remedy"]) if line
        )


def _row(name: str, state: str, text: str) -> str:
    return f"{paint(*_MARKS[state])} {name:<10} {text}"


def _counts(result: Result) -> str:
    counts = (
        count(result["notes"], "note"),
        count(result["entities"], "entity", "entities"),
        count(result["edges"], "typed edge"),
    )
    return ", ".join(counts)


def _explained(state: Result) -> str:
    return " ".join(filter(None, (state["reason"], state["remedy"])))


def _ago(then: float) -> str:
    seconds = time.time() - then
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"
