"""The slips that a rule can tell in an assistant's capture. A person is taken at their word."""

import re

from rapidfuzz.distance import OSA

from laplasd.errors import LaplasdError
from laplasd.memory.block import Named
from laplasd_indexer.graph.cards import type_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.syntax.vocabulary import KNOWING_TYPES, Role, knowing_type

MAX_LABEL = 200

_EMPTY_WORDS = frozenset(
    {*KNOWING_TYPES, "a", "an", "the", "this", "that", "it", "our", "my", "new", "some", "open"}
    | {"idea", "note", "notes", "thing", "things", "stuff", "thought", "issue", "problem", "misc"}
    | {"update", "untitled", "important", "todo", "tbd", "memory", "item", "from", "today"}
)


def check(graph: Graph, subject: Named, kind: str | None, links: list[tuple[Role, Named]]) -> None:
    if advice := (None if subject.entity else _of_new(graph, subject.label, kind)) or _of_links(
        graph, links
    ):
        raise LaplasdError("invalid", advice)


def _of_new(graph: Graph, label: str, kind: str | None) -> str | None:
    if kind is None:
        return (
            f"“{label}” is new, so it needs a `type`: one of {', '.join(KNOWING_TYPES)} "
            "for a thought, or a noun such as person or project for a thing."
        )
    if len(label) > MAX_LABEL:
        return f"A label can have {MAX_LABEL} characters. Send a short one, and the rest as fields."
    if not knowing_type(kind, graph.settings):
        meant = (each for each in KNOWING_TYPES if OSA.distance(kind, each) == 1)
        return next((f"`{kind}` is not a type of thought. Send `{each}`." for each in meant), None)
    words = re.findall(r"\w+", label.casefold())
    if words and len("".join(words)) > 1 and _EMPTY_WORDS.issuperset(words):
        return f"“{label}” will mean nothing later. Send a label that states the {kind} itself."
    if kind in ("decision", "insight", "pattern") and len(words) > 1 and label[-1] in "?？":
        return f"“{label}” asks something. Send `type: question`, or a label that gives the answer."
    return None


def _of_links(graph: Graph, links: list[tuple[Role, Named]]) -> str | None:
    for role, target in links:
        kind = target.entity and type_of(graph, target.entity)
        if role == Role("closes") and kind == "decision":
            return f"“{target.label}” is a decision, which nothing closes. Send `supersedes`."
        if role == Role("supports") and (Role("contradicts"), target) in links:
            return f"It cannot both support and contradict “{target.label}”. Send one of the two."
    return None
