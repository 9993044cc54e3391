"""A why-chain as lines for the terminal."""

from __future__ import annotations

from laplasd.cli.output import CYAN, paint
from laplasd.cli.render import READINGS, place, relation_line, shown_value, think_line, title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from laplasd.cli.output import Result


_READ_FROM_TARGET = ("supports", "raises")


def why(result: Result) -> Iterator[str]:
    """A tree. What was drawn already is named, but not opened again."""
    root = result["entity"]
    members = {card["id"]: card for card in (root, *result["cards"])}
    reasons: dict[str, list[Result]] = {}
    for edge in result["edges"]:
        reasons.setdefault(edge["child"], []).append(edge)
    yield f"{title(root)}  {place(root)}"

    def branches(child: str, indent: str) -> list[tuple[Result, str, bool]]:
        return [(edge, indent, not n) for n, edge in enumerate(reversed(reasons.get(child, [])))]

    drawn, waiting = {root["id"]}, branches(root["id"], "")
    while waiting:
        edge, indent, is_last = waiting.pop()
        parent = members[edge["parent"]]
        role = paint(READINGS[edge["role"]][edge["role"] in _READ_FROM_TARGET], CYAN)
        name = (
            f"{parent['label']}  (see above)"
            if parent["id"] in drawn
            else title(parent, edge["date"])
        )
        yield f"{indent}{'└─' if is_last else '├─'} {role} {name}  {place(edge)}"
        if parent["id"] not in drawn:
            drawn.add(parent["id"])
            waiting += branches(parent["id"], indent + ("   " if is_last else "│  "))
    if result["truncated"]:
        yield "The chain goes on. Raise --depth to see more."
    elif not result["edges"] and "because" in root["fields"]:
        yield f"because: {shown_value(root['fields']['because'])}"
        yield 'Make that a link, such as "[[Another note]]", and the chain can go on from there.'
    elif not result["edges"]:
        yield 'No reason is recorded. Give it a property such as because: "[[Another note]]".'
    if notes := [*map(relation_line, result["beside"]), *map(think_line, result["thinks"])]:
        yield from ("", *notes)
