"""The commands that add to the memory, recall from it, and go through the check-in."""

import os
import sys
from typing import Annotated, Literal

import typer

from laplasd.cli import output, render_memory, session
from laplasd.cli.options import AsAssistant, At, Json, Name, Vault, pairs
from laplasd.errors import LaplasdError

commands = typer.Typer()
evaluate = typer.Typer(help="Measure the capture gate.")
commands.add_typer(evaluate, name="eval")

_KEYS = {"a": "accept", "y": "accept", "r": "reject", "n": "reject"}


@commands.command()
def capture(
    label: Annotated[list[str], typer.Argument(help="A short statement, or a name.")],
    kind: Annotated[str | None, typer.Option("--type", help="Such as decision.")] = None,
    endeavor: Annotated[
        str | None, typer.Option("--in", "--endeavor", metavar="NAME", help="What it is part of.")
    ] = None,
    because: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Its reason.")] = None,
    link: Annotated[list[str] | None, typer.Option(metavar="ROLE=NAME", help="An edge.")] = None,
    field: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A fact.")] = None,
    confirm_new: Annotated[
        bool, typer.Option("--confirm-new", help="It is not the thing with a similar name.")
    ] = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Record a decision, question, insight or thing in this device's stream."""
    links = [*pairs("--link", link), *(("derived-from", reason) for reason in because or ())]
    parameters: dict[str, object] = {
        "label": " ".join(label),
        "type": kind,
        "endeavor": endeavor,
        "links": [{"role": role, "target": target} for role, target in links],
        "fields": dict(pairs("--field", field)),
        "confirm_new": confirm_new,
    }
    output.show(session.ask(vault, "capture", parameters), render_memory.receipt, as_json)


@commands.command()
def correct(
    name: Annotated[str, typer.Argument(help="A label, alias, id or path.")],
    field: Annotated[str, typer.Argument(help="A key or a role.")],
    value: Annotated[str | None, typer.Argument()] = None,
    retract: Annotated[bool, typer.Option("--retract", help="Remove it instead.")] = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Set or retract a field or an edge. Your correction outranks everything."""
    result = session.ask(
        vault, "correct", {"entity": name, "field": field, "value": value, "retract": retract}
    )
    output.show(result, render_memory.receipt, as_json)


@commands.command()
def remember(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="Or a file, a URL, or - for input.")
    ] = None,
    file: Annotated[
        str | None, typer.Option(help="Text, HTML, PDF or a saved conversation.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="A page to fetch.")] = None,
    title: Annotated[str | None, typer.Option(help="Default: its first words.")] = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Keep a text, a file, a saved conversation or a web page as a memory."""
    from laplasd.memory import sources

    text = " ".join(words or ())
    if sum(map(bool, (text, file, url))) != 1:
        raise LaplasdError("invalid", "Give one thing to remember: a text, --file or --url.")
    if text.startswith(("http://", "https://")) and len(text.split()) == 1:
        url = text
    elif os.path.isfile(text) and ("." in text or "/" in text):
        file = text
    if file or url:
        documents = sources.from_file(file) if file else sources.from_url(url or "")
    else:
        documents = [sources.Document(None, sources.piped() if text == "-" else text)]
    source = url or (file and os.path.basename(file))
    for document in documents:
        for part in sources.in_parts(document._replace(title=title or document.title)):
            result = session.ask(vault, "remember", {**part._asdict(), "source": source})
            output.show(result, render_memory.receipt, as_json)


@commands.command()
def recall(
    query: list[str],
    k: Annotated[int, typer.Option("-k", "--limit", help="How many.")] = 20,
    forgotten: Annotated[bool, typer.Option("--include-forgotten", help="Those too.")] = False,
    characters: Annotated[int, typer.Option(help="About how long the answer may be.")] = 4000,
    deeper: Annotated[bool, typer.Option("--deeper", help="Also file names and spaces.")] = False,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Show the passages of notes and memories that bear on a subject."""
    asked = {"query": " ".join(query), "k": k, "include_forgotten": forgotten, "at": at}
    asked |= {"characters": characters, "by_assistant": as_assistant, "fresh": True}
    result = session.ask(vault, "dig_deeper" if deeper else "recall", asked)
    output.show(result, render_memory.text, as_json)


@commands.command()
def edit(
    text: Annotated[list[str], typer.Argument(help="The memory as it should read.")],
    name: Annotated[
        str | None, typer.Option("--of", metavar="NAME", help="Default: the closest.")
    ] = None,
    flavor: Literal["correction", "update", "append"] = "correction",
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Preview a change to a memory. `laplasd checkin` applies it."""
    result = session.ask(vault, "edit", {"text": " ".join(text), "entity": name, "flavor": flavor})
    how = f"To apply it: laplasd review edit:{result['preview_id']} accept"
    output.show(result, lambda _: [*render_memory.diff(result["diff"]), how], as_json)


@commands.command()
def forget(name: Name, vault: Vault = None, as_json: Json = False) -> None:
    """Hide something from recall. Nothing is erased."""
    result = session.ask(vault, "forget", {"entity": " ".join(name)})
    output.show(result, render_memory.receipt, as_json)


@commands.command()
def undo(
    op: Annotated[str, typer.Argument(help="From a receipt, or from `laplasd oplog`.")],
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Take back a write or a verdict. Later edits are kept, and so is the history."""
    output.show(session.ask(vault, "undo", {"op": op}), render_memory.receipt, as_json)


@commands.command()
def oplog(
    limit: int = 50, as_assistant: AsAssistant = False, vault: Vault = None, as_json: Json = False
) -> None:
    """List what assistants have written, and your verdicts and corrections."""
    result = session.ask(
        vault, "oplog", {"limit": limit, "fresh": True, "by_assistant": as_assistant}
    )
    output.show(result, render_memory.operations, as_json)


@commands.command()
def consolidate(vault: Vault = None, as_json: Json = False) -> None:
    """Strengthen what is recalled together, and look for duplicates and contradictions."""
    output.show(session.ask(vault, "consolidate", {}), render_memory.consolidated, as_json)


@commands.command()
def checkin(
    only_list: Annotated[bool, typer.Option("--list", help="Ask nothing.")] = False,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Go through what waits for your verdict, with one key each."""
    result = session.ask(vault, "checkin", {"fresh": True, "by_assistant": as_assistant})
    is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
    if as_json or only_list or as_assistant or not (result["items"] and is_interactive):
        output.show(result, render_memory.items, as_json)
        return
    for item in result["items"]:
        keys = f"  [a] {item['accept']}  [r] {item['reject']}  [s] Skip  [q] Quit"
        output.show(item, render_memory.item, as_json=False)
        output.say(keys)
        while (key := typer.getchar().lower()) not in (*_KEYS, "s", "q"):
            pass
        if key == "q":
            return
        if key in _KEYS:
            _settle(vault, item["item"], _KEYS[key])


def _settle(vault: str | None, item: str, verdict: str) -> None:
    try:
        done = session.ask_for_server(vault, "review", {"item": item, "verdict": verdict})
    except LaplasdError as failure:
        output.say(f"  {failure}")
    else:
        way_back = f" To take it back: laplasd undo {done['op']}" if done["op"] else ""
        output.say(f"  {verdict.capitalize()}ed.{way_back}")


@evaluate.command("capture")
def evaluate_capture(
    cases: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Default: its own cases.")
    ] = None,
    vault: Annotated[str | None, typer.Option("--vault", hidden=True)] = None,
    as_json: Json = False,
) -> None:
    """Run labelled captures through the gate, and grade them on the five-part rubric."""
    from laplasd.memory.evaluation import graded

    output.show(graded(cases), render_memory.graded, as_json)
