"""The commands that add to the memory and recall from it, and show what assistants see and do."""

import os
import sys

from laplasd.cli import output, session
from laplasd.cli.output import BOLD, CYAN, DIM, Lines, Result, paint
from laplasd.cli.render import count, diff_lines, outcome, receipt
from laplasd.cli.sync import sync_preview
from laplasd.cli.table import NAME, UNUSED_VAULT, Call, Command, Option, command, pair, shows
from laplasd.errors import LaplasdError
from laplasd.system import waits

_KEYS = {"a": "accept", "y": "accept", "r": "reject", "n": "reject"}


@command(
    Option("LABEL...", "A short statement, or a name."),
    Option("--type", "Its type, such as decision."),
    Option("--in --endeavor NAME", "The project that it is part of.", key="endeavor"),
    Option("--because NAME...", "A note that is its reason."),
    Option("--link ROLE=NAME...", "A relation, such as supersedes=Plan.", read=pair),
    Option("--field KEY=VALUE", "A property, such as status=done.", key="fields"),
    Option("--confirm-new", "Record it even though something has a similar name."),
    operation="capture",
)
def capture(call: Call, because: list[str], link: list[tuple[str, str]]) -> None:
    """Record a decision, question, insight, person or thing, without changing any note."""
    links = [*link, *(("derived-from", reason) for reason in because)]
    result = call.ask(links=[{"role": role, "target": target} for role, target in links])
    call.show(result, receipt(result))


@shows(
    Option("NAME", "A note's name, alias, id or path.", key="entity"),
    Option("FIELD", "A property such as status, or a relation such as because."),
    Option("[VALUE]", "The new value, or the related note."),
    Option("--retract", "Remove the property or relation instead."),
)
def correct(result: Result) -> Lines:
    """Override or remove a property or a relation, without changing the note.

    Your correction outranks whatever notes and assistants say.
    """
    return receipt(result)


@command(
    Option("[TEXT...]", "The text, a file, a URL, or - for standard input.", default=""),
    Option("--file FILE", "A file to read: a document, text, HTML or a saved conversation."),
    Option("--url URL", "A web page to fetch."),
    Option("--title TITLE", "The memory's title. Default: its first words."),
)
def remember(call: Call, text: str, file: str | None, url: str | None, title: str | None) -> None:
    """Keep a text, a file, a saved conversation or a web page as a memory."""
    from laplasd.memory import sources

    if sum(map(bool, (text, file, url))) != 1:
        raise LaplasdError("invalid", "Give one thing to remember: a text, --file or --url.")
    if text.startswith(("http://", "https://")) and len(text.split()) == 1:
        url = text
    elif os.path.isfile(text) and ("." in text or "/" in text):
        file = text
    if file or url:
        with waits.Wait(f"{file or 'the web page'} to be read"):
            documents = sources.from_file(file) if file else sources.from_url(url or "")
    else:
        documents = [sources.SourceText(None, sources.piped() if text == "-" else text)]
    source = url or (file and os.path.basename(file))
    for document in documents:
        for part in sources.in_parts(document._replace(title=title or document.title)):
            result = call.ask("remember", **part._asdict(), source=source)
            call.show(result, receipt(result))


@command(
    Option("QUERY...", "A subject or a question."),
    Option("-k --limit", "The most notes and memories to list."),
    Option("--include-forgotten", "Include what `forget` has hidden."),
    Option("--characters", "The rough length of the answer."),
    Option("--deeper", "Also search file names and this device's other vaults."),
    operation="recall",
)
def recall(call: Call, deeper: bool) -> None:
    """Show the passages of notes and memories that bear on a subject."""
    result = call.ask("dig_deeper" if deeper else "recall", **call.parameters)
    call.show(result, result["text"].split("\n"))


@shows(
    Option("TEXT...", "The memory as it should read."),
    Option("--of NAME", "The memory to change. Default: the closest in wording.", key="entity"),
    Option("--flavor", "Whether the memory was wrong, has changed, or is added to."),
)
def edit(result: Result) -> Lines:
    """Propose a change to something that was kept with `remember`.

    It shows the change, which takes effect once you accept it in `laplasd checkin`.
    """
    yield from diff_lines(result["diff"])
    yield from filter(None, [result["notice"]])
    yield f"To apply it: laplasd review edit:{result['preview_id']} accept"


@shows(NAME)
def forget(result: Result) -> Lines:
    """Hide a memory or a note from `recall`. Nothing is erased."""
    return receipt(result)


@shows(Option("OP", "The change's id, which `laplasd oplog` lists."))
def undo(result: Result) -> Lines:
    """Take back a change that you or an assistant made through laplasd.

    Later edits are kept, and so is the history.
    """
    return receipt(result)


@shows(Option("--limit", "The most changes to list.", default=50))
def oplog(result: Result) -> Lines:
    """List the changes that you and assistants have made through laplasd, each with its id."""
    for row in result["ops"]:
        when = (row["time"] or "")[:16].replace("T", " ")
        notes = [
            row["undoes"] and f"takes back {row['undoes']}",
            row["author"] and f"by {row['author']}",
            row["approved"] and "with your approval",
            row["undone"] and "undone since",
        ]
        aside = ", ".join(each for each in notes if each)
        words = paint(row["kind"].ljust(12), CYAN), row["about"], aside and paint(f"({aside})", DIM)
        yield f"{row['op'] or 'by hand':15}  {when:16}  {'  '.join(filter(None, words))}"
    if not result["ops"]:
        yield "Nothing has been done yet."


@shows()
def consolidate(result: Result) -> Lines:
    """Look for memories that repeat or contradict each other.

    It also strengthens the links between things that are often recalled together. The daemon does
    this once a day.
    """
    for row in result["reinforced"]:
        pair = f"{row['a']['label']} and {row['b']['label']}"
        yield f"{pair}: {row['before']:.2f} → {row['after']:.2f}"
    for row in result["decayed"]:
        yield f"{row['label']}: {row['confidence']:.2f} after {count(row['days'], 'day')}"
    yield from outcome(result)
    if result["proposals"]:
        yield f"{count(len(result['proposals']), 'proposal')} to settle with `laplasd checkin`."


@command(
    Option("--list", "Only list the items, without asking.", key="only_list"), operation="checkin"
)
def checkin(call: Call, only_list: bool) -> None:
    """Approve or reject what waits for you, such as an assistant's changes."""
    result = call.ask()
    only_list |= call.as_json or call.parameters["by_assistant"] or bool(call.parameters["at"])
    if only_list or not (result["items"] and sys.stdin.isatty() and sys.stdout.isatty()):
        call.show(result, _items(call, result))
        return
    import typer

    for item in result["items"]:
        output.write(_item(call, item))
        output.say(f"  [a] {item['accept']}  [r] {item['reject']}  [s] Skip  [q] Quit")
        while (key := typer.getchar().lower()) not in (*_KEYS, "s", "q"):
            pass
        if key == "q":
            return
        if key in _KEYS:
            _settle(call.root, item["item"], _KEYS[key])


def _settle(root: str, item: str, verdict: str) -> None:
    try:
        done = session.ask_for_server(root, "review", {"item": item, "verdict": verdict})
    except LaplasdError as failure:
        output.say(f"  {failure}")
    else:
        output.write(f"  {line}" for line in outcome(done, f"{verdict.capitalize()}ed."))


def _item(call: Call, row: Result) -> Lines:
    """Shows one item of the check-in, which is the list of what waits for approval."""
    yield f"{paint(row['kind'].replace('_', ' '), CYAN)}  {paint(row['title'], BOLD)}"
    if row["kind"] == "conflict":
        try:
            preview = call.ask("sync_preview", copy=row["item"].removeprefix("conflict:"))
            yield from (f"  {line}" for line in sync_preview(preview))
        except LaplasdError as failure:
            yield f"  {failure}"
        return
    if row["detail"]:
        yield f"  {row['detail']}"
    if len(paths := row["paths"]) > 1:
        rest = ", … (--json lists all)" * (len(paths) > 5)
        yield f"  {count(len(paths), 'file')}: {', '.join(paths[:5])}{rest}"
    yield from (f"  {line}" for line in diff_lines(row["diff"])) if row["diff"] else ()


def _items(call: Call, result: Result) -> Lines:
    for row in result["items"]:
        yield from _item(call, row)
        yield paint(f"  {row['item']}   accept: {row['accept']}.  reject: {row['reject']}.", DIM)
        yield from (paint(f"  {key}: {words}.", DIM) for key, words in row["others"].items())
    if more := result["total"] - len(result["items"]):
        yield f"… and {more:,} more."
    yield (
        "Settle one with `laplasd review ITEM accept|reject`."
        if result["total"]
        else "Nothing waits."
    )


@shows()
def privacy(result: Result) -> Lines:
    """List what is kept private from assistants and shared packs, and by which rule."""
    whole = [f"{row['path']}: {row['rule']}" for row in result["withheld"] if row["whole"]]
    parts = [f"{r['path']}:{r['line']}: {r['rule']}" for r in result["withheld"] if not r["whole"]]
    warnings = [f"{row['path']}: {row['reason']}" for row in result["warnings"]]
    sections = {"Withheld whole": whole, "Cut from other notes": parts, "Warnings": warnings}
    for heading, rows in sections.items():
        if rows:
            yield from (paint(heading, BOLD), *(f"  {row}" for row in rows), "")
    if result["withheld"]:
        yield "To see what an assistant gets, add --as-assistant to a query such as `find`."
    else:
        yield "Nothing is withheld. To withhold a note, give it the property `visibility: secret`."
        yield "To withhold a folder, write `redact: {folders: [Private]}` in .laplas/config.yaml."
    yield "The git remote, if you have one, holds every note in the clear."


Command("eval", "Measure how well bad captures are told from good ones.")


@command(Option("[FILE]", "A file of examples. Default: the built-in ones."), UNUSED_VAULT)
def eval_capture(call: Call, file: str | None) -> None:
    """Run labelled examples through the checks on `capture`, and count those that are refused."""
    from laplasd.memory.evaluation import graded

    result = graded(file)
    call.show(result, _grades(result))


def _grades(result: Result) -> Lines:
    for part, row in result["parts"].items():
        yield f"{part:9} stopped {row['stopped']} of {row['wrong']}. {paint(row['rule'], DIM)}"
    yield f"Bad captures stopped: {result['bad_stopped']} of {result['bad']}"
    yield f"Good captures stopped: {result['good_stopped']} of {result['good']}"
    before, after = result["passing"], result["passing_after"]
    yield f"All five hold of {before:.0%} of the cases, and {after:.0%} of those let in."
