"""What a new user sees: the summary after `laplasd start`, and the answer to a bare `laplasd`."""

import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from laplasd.cli import output, render_status, session
from laplasd.cli.output import BOLD, DIM, count, paint, quoted_argument
from laplasd.errors import LaplasdError
from laplasd.system import waits

if TYPE_CHECKING:
    from laplasd.cli.output import Result

FIRST_INDEX_WAIT = 15.0

MAIN_COMMANDS = {
    'ask "QUESTION"': "Answer a question from your notes.",
    "find WORDS": "Search them.",
    "why NOTE": "Show why something was decided.",
    "open": "List open tasks and questions.",
    "restore NOTE": "Bring back an earlier version.",
}


def show_started(root: str, status: "Result") -> None:
    output.show(status, render_status.started, as_json=False)
    output.flush()
    if _wait_for_index(root):
        found = session.ask(root, "overview", {})
        found |= {"open": _open_tasks(root), "overdue": _open_tasks(root, "due < today")}
        output.show(found, _summary, as_json=False)
    else:
        output.say("It is still reading the notes. `laplasd status` shows how far it is.")
    output.show(status, _next_steps, as_json=False)


def show_state() -> None:
    """Shows the state of the default vault, if there is one, and the commands that matter most."""
    try:
        output.show(session.ask(None, "status", {}), render_status.status, as_json=False)
    except LaplasdError as error:
        advice = "No vault is set up yet. Run `laplasd start --vault FOLDER`, or `laplasd demo`."
        _show_lines(advice if error.code == "not_found" else str(error))
    _show_lines("", *_commands(MAIN_COMMANDS), "", paint("`laplasd --help` lists them all.", DIM))


def _show_lines(*lines: str) -> None:
    output.show({}, lambda _: lines, as_json=False)


def _wait_for_index(root: str) -> bool:
    with waits.Wait("the index") as wait:
        while not (pong := session.ask(root, "ping", {}))["ready"]:
            indexing = pong["indexing"]
            if indexing["state"] != "ok" or time.monotonic() > wait.began + FIRST_INDEX_WAIT:
                break
            wait.what = waits.for_index(indexing["done"], indexing["total"])
            time.sleep(0.05)
    return bool(pong["ready"])


def _open_tasks(root: str, *where: str) -> int:
    return int(session.ask(root, "match", {"tasks": "open", "where": where, "limit": 0})["total"])


def _summary(found: "Result") -> Iterator[str]:
    yield from ("", paint("It found", BOLD), f"  {count(found['notes'], 'note')}")
    if found["decisions"]:
        superseded = f" and {found['superseded']:,} superseded" if found["superseded"] else ""
        explained = f"{found['decisions_with_reasons']:,} with a reason"
        yield f"  {count(found['decisions'], 'decision')}, {explained}{superseded}"
    if found["open"]:
        overdue = f", {found['overdue']:,} overdue" if found["overdue"] else ""
        yield f"  {count(found['open'], 'open task')}{overdue}"
    if found["broken_links"]:
        yield f"  {count(found['broken_links'], 'link')} to a note that does not exist"
    decision, note = found["example_decision"], found["example_note"]
    tries = [
        decision and f"why {quoted_argument(decision)}",
        found["open"] and "open",
        note and f"links {quoted_argument(note)}",
        note and 'ask "what did I write this month?"',
    ]
    if note:
        yield from ("", paint("Try", BOLD))
        yield from (f"  laplasd {each}" for each in list(filter(None, tries))[:3])


def _next_steps(status: "Result") -> Iterator[str]:
    steps = {}
    if not status["sync"]["remote"]:
        steps["sync setup URL"] = "Back up to a private git repository."
    elif not status["sync"]["last_success"]:
        steps["sync"] = f"Back up to {status['sync']['remote']}."
    if not os.path.isdir(_plugin_folder(status)):
        steps[f"install {status['flavor']}"] = "Add the sidebar."
    if steps:
        yield from ("", paint("Next", BOLD), *_commands(steps))


def _plugin_folder(status: "Result") -> str:
    from laplasd.device import http_access, plugins

    is_logseq = status["flavor"] == "logseq"
    return (
        http_access.logseq_plugin_folder()
        if is_logseq
        else plugins.obsidian_folder(status["vault"])
    )


def _commands(described: dict[str, str]) -> Iterator[str]:
    return (f"  laplasd {command:<18}{paint(text, DIM)}" for command, text in described.items())
