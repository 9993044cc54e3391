"""The commands that look closer at one note, rename it, or list the notes and tasks."""

from laplasd.cli import output
from laplasd.cli.output import BOLD, CYAN, DIM, RED, YELLOW, Lines, Result, paint
from laplasd.cli.render import (
    count,
    diff_lines,
    outcome,
    place,
    relation_line,
    shown_value,
    think_line,
    title,
)
from laplasd.cli.table import NAME, Call, Option, command, shows

MAX_DIFFS = 10  # files, past which `rename` only counts them
ENDEAVOR = Option(
    "--in --in-endeavor NAME", "List only what is part of this project.", key="in_endeavor"
)


@shows(NAME, operation="expand")
def show(result: Result) -> Lines:
    """Show a note's properties and relations, and where each is written."""
    card = result["card"]
    yield f"{title(card)}  {place(card) or paint('no note', DIM)}"
    if origin := card["provenance"]:
        yield paint(f"  {origin['commit'][:7]}, {origin['time'][:10]}, {origin['author']}", DIM)
    for row in result["sources"]:
        yield f"  {paint(row['field'], CYAN)}: {shown_value(row['value'])}  {place(row)}"
    if card["tags"] and "tags" not in card["fields"]:
        yield f"  {paint('tags', CYAN)}: {', '.join(card['tags'])}"
    edges = [f"  {paint(_edge_name(stub), CYAN)} {stub['target_label']}" for stub in card["stubs"]]
    shadowed = [
        f"  {row['field']}: {shown_value(row['value'])}  {place(row)}" for row in result["shadowed"]
    ]
    thinks = [f"  {think_line(think)}" for think in result["thinks"]]
    losses = [f"  {row['cause']}: {row['by']}  {place(row)}" for row in result["losses"]]
    sections = {"Edges": edges, "Shadowed": shadowed, "Thinks": thinks}
    for heading, lines in (*sections.items(), (f"Confidence is {card['confidence']:.2f}", losses)):
        if lines:
            yield from ("", heading, *lines)


def _edge_name(stub: Result) -> str:
    """Names an edge as seen from the card: `because` if it is causal, else `author →`."""
    if stub["causal"]:
        return str(stub["key"])
    return f"{stub['rel']} {'→' if stub['outgoing'] else '←'}"


@shows(NAME)
def links(result: Result) -> Lines:
    """List what a note links to, and what links to it."""
    yield paint(f"Outgoing ({len(result['outgoing']):,})", BOLD)
    for link in result["outgoing"]:
        if link["path"] is None:
            target = paint("no file yet", DIM)
        elif link["target_line"] is None and "#" in link["target"] and link["target_id"]:
            target = f"{link['path']}  {paint('no such heading or block', YELLOW)}"
        else:
            target = link["path"] + (f":{link['target_line']}" if link["target_line"] else "")
        others = link["candidates"]
        also = (
            paint(f"  also fits {others[0]}{' and others' * (len(others) > 1)}", DIM)
            if others
            else ""
        )
        yield f"  {link['line']:>4}  {link['target']} → {target}{also}"
    yield paint(f"Backlinks ({len(result['backlinks']):,})", BOLD)
    yield from (f"  {link['path']}:{link['line']}" for link in result["backlinks"])


@shows(
    Option("OLD", "A note, a folder, an attachment or a '#tag'.", key="path"),
    Option("NEW", "Its new name or path, or a folder that ends in / to move it into.", key="to"),
    operation="move_note",
)
def rename(result: Result) -> Lines:
    """Rename or move a note, a folder, an attachment or a tag, with every link to it."""
    files = result["paths"]
    yield from diff_lines(result["diff"]) if 0 < len(files) <= MAX_DIFFS else ()
    yield from outcome(result, f"Changed {count(len(files), 'file')}.")


@shows(
    Option("[NAME...]", "Only what contradicts this note.", key="entity"),
    operation="recall_conflicts",
)
def conflicts(result: Result) -> Lines:
    """List the notes that are marked as contradicting each other.

    A note that two devices both changed is *disputed*, and `laplasd status` lists those.
    """
    yield from map(relation_line, result["edges"])
    if not result["edges"]:
        yield "Nothing is contradicted."
        yield paint("For notes that two devices both changed, see `laplasd status`.", DIM)


@command(
    Option("[PATH]", "A note or folder. Default: the whole vault."),
    Option("--strict", "Exit with 1 if there is a problem."),
    operation="lint",
)
def lint(call: Call, strict: bool) -> int:
    """List mistakes in properties and relations, each with its file and line."""
    result = call.ask()
    call.show(result, _problems(result))
    return 1 if strict and result["total"] else 0


def _problems(result: Result) -> Lines:
    for each in result["problems"]:
        yield f"{each['path']}:{each['line']}: {paint(each['code'], YELLOW)}: {each['message']}"
    yield f"{count(result['total'], 'problem')}." if result["total"] else "No problems."


@command(
    Option("--type", "Only this type, such as decision."),
    Option("--layer", "knowing (decisions, questions and the like) or subject (all else)."),
    Option("--flag", "Only what is open, superseded or contradicted.", key="flags"),
    Option("--role", "Only what has this relation to something, such as supersedes."),
    Option("--target-type", "Only what has a relation to something of this type."),
    ENDEAVOR,
    Option("--field KEY=VALUE", "Only what has this property and value.", key="fields"),
    Option("--where CONDITION", "A comparison, such as 'rating >= 7' or 'due < today'."),
    Option("--tag", "Only what has this tag, or one nested in it.", key="tags"),
    Option("--folder", "Only what is in this folder."),
    Option("--sort KEY", "Sort by this property. A minus reverses it, as in -modified."),
    Option("--tasks", "List tasks: open, done or all."),
    Option("--columns KEY,KEY", "The properties to show in a table."),
    Option("--table", "Print a table."),
    Option("--csv", "Print CSV."),
    Option("--limit", "The most rows to list."),
    operation="match",
)
def match(call: Call, columns: str | None, table: bool, csv: bool) -> None:
    """List the notes or tasks that meet conditions on their properties, tags or folder."""
    result, given = call.ask(), call.parameters
    is_table = csv or table or columns or given["tasks"] or given["where"] or given["sort"]
    if call.as_json or not is_table:
        call.show(result, list(_entities(result)) or ["Nothing matches."])
        return
    from laplasd.cli import tables

    if given["tasks"]:
        rows = tables.task_rows(result, columns, is_csv=csv)
    else:
        rows = tables.card_rows(result, columns, list(given["fields"]))
    if csv:
        tables.write_csv(rows)
    else:
        output.write(tables.aligned(rows))
    if more := result["total"] - len(rows) + 1:
        output.say(f"{more:,} more match. Raise --limit to see them.")
    for notice in result["notices"]:
        output.say(notice)


@shows(ENDEAVOR, Option("--limit", "The most tasks to list."), operation="recall_open")
def open_(result: Result) -> Lines:
    """List open tasks, questions and blockers, with what is overdue first."""
    tasks = result["tasks"]
    lines = [
        *(_task_line(task) for task in tasks if task["overdue"]),
        *_entities(result),
        *(_task_line(task) for task in tasks if not task["overdue"]),
    ]
    if more := result["tasks_total"] - len(tasks):
        lines.append(f"… and {count(more, 'more task')}. Raise --limit to see them.")
    lines += (paint(notice, YELLOW) for notice in result["notices"])
    return lines or ["Nothing is open."]


def _task_line(task: Result) -> str:
    box = f"[{task['status']}]" if len(task["status"]) == 1 else task["status"]
    when = task["due"] and (
        paint(f"overdue since {task['due']}", RED)
        if task["overdue"]
        else paint(f"due {task['due']}", YELLOW)
    )
    return "  ".join(filter(None, (f"{box} {task['text']}", when, place(task))))


def _entities(result: Result) -> Lines:
    yield from (f"{title(card)}  {place(card)}" for card in result["cards"])
    if more := result["total"] - len(result["cards"]):
        yield f"… and {more:,} more."
    yield from map(think_line, result.get("thinks", ()))
