"""Turns the results of `show`, `links`, `conflicts` and `lint` into terminal lines.

It also has the parts that other renderers share. A daemon from before an upgrade may leave out
newer keys, so those are read with `get`.
"""

from __future__ import annotations

import json

from laplasd.cli.output import BOLD, CYAN, DIM, RED, YELLOW, count, paint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from laplasd.cli.output import Result


def place(row: Result, key: str = "path") -> str:
    """Returns a row's `path:line`, or nothing if it has no file."""
    return paint(f"{row[key]}:{row['line']}", DIM) if row[key] else ""


def title(card: Result, linked: str | None = None) -> str:
    """Returns a card's label, type, date and flags. `linked` stands in for a missing date."""
    when = card["date"] or (linked and f"linked {linked}")
    about = ", ".join(filter(None, (card["type"], when)))
    flags = " ".join(paint(f"[{flag}]", YELLOW) for flag in card["flags"])
    return "  ".join(filter(None, (paint(card["label"], BOLD), about and f"({about})", flags)))


def contradictions(result: Result) -> Iterator[str]:
    """Lists the pairs of entities that contradict each other."""
    yield from map(relation_line, result["edges"])
    if not result["edges"]:
        yield "Nothing is contradicted."


def expanded(result: Result) -> Iterator[str]:
    """Shows one entity with its fields, edges, overridden values and dated remarks."""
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
    losses = [f"  {row['cause']}: {row['by']}  {place(row)}" for row in result.get("losses", ())]
    sections = {"Edges": edges, "Shadowed": shadowed, "Thinks": thinks}
    for heading, lines in (*sections.items(), (f"Confidence is {card['confidence']:.2f}", losses)):
        if lines:
            yield from ("", heading, *lines)


def links(result: Result) -> Iterator[str]:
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


def problems(result: Result) -> Iterator[str]:
    for each in result["problems"]:
        yield f"{each['path']}:{each['line']}: {paint(each['code'], YELLOW)}: {each['message']}"
    yield f"{count(result['total'], 'problem')}." if result["total"] else "No problems."


def _edge_name(stub: Result) -> str:
    """Names an edge as seen from the card: `because` if it is causal, else `author →`."""
    if stub.get("causal"):
        return str(stub["key"])
    return f"{stub['rel']} {'→' if stub['outgoing'] else '←'}"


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
