"""The commands that add to the memory, recall from it, and go through the check-in."""

import os
import sys
from typing import Annotated, Literal

import typer

from laplasd.cli import output, render_memory, session
from laplasd.cli.options import AsAssistant, At, Json, Name, Vault, pairs
from laplasd.errors import LaplasdError

commands = typer.Typer()
evaluate = typer.Typer(help="Measure how well bad captures are told from good ones.")
commands.add_typer(evaluate, name="eval")

_KEYS = {"a": "accept", "y": "accept", "r": "reject", "n": "reject"}


@commands.command()
def capture(
    label: Annotated[list[str], typer.Argument(help="A short statement, or a name.")],
    kind: Annotated[str | None, typer.Option("--type", help="Its type, such as decision.")] = None,
    endeavor: Annotated[
        str | None,
        typer.Option("--in", "--endeavor", metavar="NAME", help="The project that it is part of."),
    ] = None,
    because: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A note that is its reason.")
    ] = None,
    link: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=NAME", help="A relation, such as supersedes=Plan."),
    ] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="A property, such as status=done.")
    ] = None,
    confirm_new: Annotated[
        bool,
        typer.Option("--confirm-new", help="Record it even though something has a similar name."),
    ] = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Record a decision, question, insight, person or thing, without changing any note."""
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
    name: Annotated[str, typer.Argument(help="A note's name, alias, id or path.")],
    field: Annotated[
        str, typer.Argument(help="A property such as status, or a relation such as because.")
    ],
    value: Annotated[str | None, typer.Argument(help="The new value, or the related note.")] = None,
    retract: Annotated[
        bool, typer.Option("--retract", help="Remove the property or relation instead.")
    ] = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Override or remove a property or a relation, without changing the note.

    Your correction outranks whatever notes and assistants say.
    """
    result = session.ask(
        vault, "correct", {"entity": name, "field": field, "value": value, "retract": retract}
    )
    output.show(result, render_memory.receipt, as_json)


@commands.command()
def remember(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEXT]", help="The text, a file, a URL, or - for standard input."),
    ] = None,
    file: Annotated[
        str | None, typer.Option(help="A file to read: text, HTML, PDF or a saved conversation.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="A web page to fetch.")] = None,
    title: Annotated[
        str | None, typer.Option(help="The memory's title. Default: its first words.")
    ] = None,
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
        documents = [sources.SourceText(None, sources.piped() if text == "-" else text)]
    source = url or (file and os.path.basename(file))
    for document in documents:
        for part in sources.in_parts(document._replace(title=title or document.title)):
            result = session.ask(vault, "remember", {**part._asdict(), "source": source})
            output.show(result, render_memory.receipt, as_json)


@commands.command()
def recall(
    query: Annotated[list[str], typer.Argument(help="A subject or a question.")],
    k: Annotated[
        int, typer.Option("-k", "--limit", help="The most notes and memories to list.")
    ] = 20,
    forgotten: Annotated[
        bool, typer.Option("--include-forgotten", help="Include what `forget` has hidden.")
    ] = False,
    characters: Annotated[int, typer.Option(help="The rough length of the answer.")] = 4000,
    deeper: Annotated[
        bool,
        typer.Option("--deeper", help="Also search file names and this device's other vaults."),
    ] = False,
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
        str | None,
        typer.Option(
            "--of", metavar="NAME", help="The memory to change. Default: the closest in wording."
        ),
    ] = None,
    flavor: Annotated[
        Literal["correction", "update", "append"],
        typer.Option(help="Whether the memory was wrong, has changed, or is added to."),
    ] = "correction",
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Propose a change to something that was kept with `remember`.

    It shows the change, which takes effect once you accept it in `laplasd checkin`.
    """
    result = session.ask(vault, "edit", {"text": " ".join(text), "entity": name, "flavor": flavor})
    how = f"To apply it: laplasd review edit:{result['preview_id']} accept"
    output.show(result, lambda _: [*render_memory.diff(result["diff"]), how], as_json)


@commands.command()
def forget(name: Name, vault: Vault = None, as_json: Json = False) -> None:
    """Hide a memory or a note from `recall`. Nothing is erased."""
    result = session.ask(vault, "forget", {"entity": " ".join(name)})
    output.show(result, render_memory.receipt, as_json)


@commands.command()
def undo(
    op: Annotated[str, typer.Argument(help="The change's id, which `laplasd oplog` lists.")],
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Take back an assistant's change, or a correction or approval of your own.

    Later edits are kept, and so is the history.
    """
    output.show(session.ask(vault, "undo", {"op": op}), render_memory.receipt, as_json)


@commands.command()
def oplog(
    limit: Annotated[int, typer.Option(help="The most changes to list.")] = 50,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """List what assistants have written, and what you have approved or corrected."""
    result = session.ask(
        vault, "oplog", {"limit": limit, "fresh": True, "by_assistant": as_assistant}
    )
    output.show(result, render_memory.operations, as_json)


@commands.command()
def consolidate(vault: Vault = None, as_json: Json = False) -> None:
    """Look for memories that repeat or contradict each other.

    It also strengthens the links between things that are often recalled together. The daemon does
    this once a day.
    """
    output.show(session.ask(vault, "consolidate", {}), render_memory.consolidated, as_json)


@commands.command()
def checkin(
    only_list: Annotated[
        bool, typer.Option("--list", help="Only list the items, without asking.")
    ] = False,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Approve or reject what waits for you, such as an assistant's changes."""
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
        str | None,
        typer.Argument(metavar="[FILE]", help="A file of examples. Default: the built-in ones."),
    ] = None,
    vault: Annotated[str | None, typer.Option("--vault", hidden=True)] = None,
    as_json: Json = False,
) -> None:
    """Run labelled examples through the checks on `capture`, and count those that are refused."""
    from laplasd.memory.evaluation import graded

    output.show(graded(cases), render_memory.graded, as_json)
