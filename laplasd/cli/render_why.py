"""Turns the answer to `why` into terminal lines: a tree of reasons, with quotations.

A daemon from before an upgrade sends no passages, so those keys may be missing.
"""

from __future__ import annotations

import re

from laplasd.cli.output import CYAN, DIM, YELLOW, paint, quoted_argument
from laplasd.cli.render import place, relation_line, think_line, title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from laplasd.cli.output import Result

WIDTH = 88

_LINK = r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])"


def why(result: Result) -> Iterator[str]:
    """Shows the entity, what replaced it, its own reasons, and then the tree of its ancestors."""
    root, reasons = result["entity"], result.get("reasons", [])
    successors = result.get("superseded_by", [])
    yield f"{_heading(root)}  {place(root)}"
    for successor in successors:
        yield f"{paint('Superseded by', YELLOW)} {_heading(successor)}  {place(successor)}"
        yield from _passages(successor["reasons"][:1], "    ")
    if successors and reasons:
        yield "Its own reasons were:"
    yield from _passages(reasons, "  ")
    yield from _tree(result)
    if result["truncated"]:
        yield "The chain goes on. Raise --depth to see more."
    elif not (result["edges"] or reasons or successors):
        yield 'No reason is recorded. Give it a property such as because: "[[Another note]]".'
    shown = {(each["id"], root["id"]) for each in successors}
    beside = [row for row in result["beside"] if (row["source"], row["target"]) not in shown]
    if notes := [*map(relation_line, beside), *map(think_line, result["thinks"])]:
        yield from ("", *notes)
    for each in result.get("suggested", ()):
        edge = f"{each['child_label']} {paint(each['key'], CYAN)} {each['parent_label']}"
        yield from ("", f"Perhaps: {edge}  {place(each)}", *_quoted(each["quote"], "  "))
        yield paint(f"  If so: laplasd review {quoted_argument(each['item'])} accept", DIM)


def _tree(result: Result) -> Iterator[str]:
    """Draws the tree of ancestors. One that was drawn already is named, but not opened again."""
    members = {card["id"]: card for card in (result["entity"], *result["cards"])}
    edges: dict[str, list[Result]] = {}
    for edge in result["edges"]:
        edges.setdefault(edge["child"], []).append(edge)

    def branches(child: str, indent: str) -> list[tuple[Result, str, bool]]:
        return [(edge, indent, not n) for n, edge in enumerate(reversed(edges.get(child, [])))]

    drawn, waiting = {result["entity"]["id"]}, branches(result["entity"]["id"], "")
    said = " ".join(" ".join(each["text"] for each in result.get("reasons", ())).split())
    while waiting:
        edge, indent, is_last = waiting.pop()
        parent, is_new = members[edge["parent"]], edge["parent"] not in drawn
        name = _heading(parent, edge["date"]) if is_new else f"{parent['label']}  (see above)"
        key = paint(edge.get("key", edge["role"]), CYAN)
        yield f"{indent}{'└─' if is_last else '├─'} {key} {name}  {place(edge)}"
        indent += "   " if is_last else "│  "
        below = branches(parent["id"], indent) if is_new else []
        margin = indent + ("│ " if below else "  ")
        if edge.get("origin") == "prose" and edge["quote"] not in said:
            yield from _quoted(edge["quote"], margin)
        if is_new:
            reasons = parent.get("reasons", [])[:1]
            said += " ".join(" ".join(each["text"] for each in reasons).split())
            yield from _passages(reasons, margin)
            drawn.add(parent["id"])
            waiting += below


def _heading(card: Result, linked: str | None = None) -> str:
    """Names an entity. A decision shows its title and status, as its file may be just a number."""
    status = card.get("status")
    if status is None:
        return title(card, linked)
    about = ", ".join(filter(None, (card["type"], None if status in card["flags"] else status)))
    return title(card | {"label": card["title"], "type": about}, linked)


def _passages(passages: list[Result], margin: str) -> Iterator[str]:
    for passage in passages:
        *lines, last = _quoted(passage["text"], margin)
        yield from (*lines, f"{last}  {place(passage)}")


def _quoted(markdown: str, margin: str) -> list[str]:
    """Wraps a quotation, with links reduced to their labels and list items kept apart."""
    import textwrap

    text = re.sub(_LINK, r"\1\2", markdown)
    text = re.sub(r"\A\s*[-*+] |\*\*", "", text.strip())
    items = re.split(r"\n\s*(?=(?:[-*+]|\d+[.)]) )", f"“{text}”")
    width = max(40, WIDTH - len(margin))
    return [
        margin + line
        for item in items
        for line in textwrap.wrap(" ".join(item.split()), width, subsequent_indent=" ")
    ]
