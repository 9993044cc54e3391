"""Answers a language server's questions about one file: definitions, references and completions."""

import heapq
import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from msgspec import Struct

from laplasd_indexer.errors import QueryError
from laplasd_indexer.graph import keys
from laplasd_indexer.graph.cards import type_of
from laplasd_indexer.graph.completion import Kind, completions
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.linking import backlinks, links_of
from laplasd_indexer.index.view import MAX_ROWS, View
from laplasd_indexer.names import normalize_name
from laplasd_indexer.syntax.facts import SELF
from laplasd_indexer.syntax.front_matter import read_front_matter
from laplasd_indexer.syntax.links import Found, LinkFinder

MAX_SUGGESTIONS = 100
REFERENCES_A_LINE = 20  # each carries the text before it

_IN_LINK = re.compile(r"\[\[([^\[\]|#]*)(?:#([^\[\]|#]*))?$")
_ROLE = re.compile(r"(?:→|->)\s*\(([\w-]*)$")
_KEY = re.compile(r"(?:^|\s)>>([\w-]*)$")
_PROPERTY = re.compile(r"([\w-]*)$")
_BLOCK_PROPERTY = re.compile(r"\s*(?:- )?([^\W\d][\w-]*)$")


class LineSpan(Struct):
    """A part of a line, given as text since editors count columns in several ways."""

    path: str
    line: int
    before: str = ""
    text: str = ""


class Suggestion(Struct):
    """A completion. `closer` is what ends it, such as `]]`."""

    text: str
    kind: Literal["entity", "heading", "key", "role"]
    detail: str | None
    closer: str


class Symbol(Struct):
    """A heading of a file, or an entity that the file gives fields to."""

    name: str
    line: int
    level: int  # of a heading; 0 for an entity
    detail: str | None = None


def link_at(graph: Graph, path: str, text: str, column: int) -> Found | None:
    links = LinkFinder(path, graph.settings).find(text, text)
    return next((link for link in reversed(links) if link.start <= column < link.end), None)


def definition(graph: Graph, path: str, line: int, link: Found) -> LineSpan | None:
    """Returns where a link leads: a note, a heading, or the first field of a name with no note."""
    for each in links_of(graph, path).outgoing:
        if (each.line, each.target) == (line, link.written) and each.path:
            return LineSpan(each.path, each.target_line or 1)
    entity = graph.resolver.denote(link.ref, path) or ""
    stated = (LineSpan(at, field.line) for at, field in graph.statements.fields.rows(entity))
    return LineSpan(entity, 1) if entity in graph.files else next(stated, None)


def references(view: View, entity: str) -> Iterator[LineSpan]:
    """Yields each link to an entity, in any note."""
    graph, lines = view.graph, dict[str, list[str]]()
    for place in islice(backlinks(graph, entity), MAX_ROWS):
        path = place.path
        if path not in lines:
            lines = {path: lines_of(view, path)}
        text = "".join(lines[path][place.line - 1 : place.line])
        links = LinkFinder(path, graph.settings).find(text, text)
        wanted = (e for e in links if e.ref and graph.resolver.denote(e.ref, path) == entity)
        found = [
            LineSpan(path, place.line, text[: link.start], text[link.start : link.end])
            for link in islice(wanted, REFERENCES_A_LINE)
        ]
        yield from found or [LineSpan(path, place.line)]


def lines_of(view: View, path: str) -> list[str]:
    try:
        return view.read(path).text.split("\n")
    except QueryError:
        return []


def suggestions(view: View, path: str, line: int, column: int) -> tuple[str, list[Suggestion]]:
    """Returns the part of a name, key or role typed before the cursor, and its completions."""
    graph, lines = view.graph, lines_of(view, path)
    before = "".join(lines[line - 1 : line])[max(0, column - 1000) : column]
    if link := _IN_LINK.search(before):
        if link[2] is None:
            return link[1], _names(graph, path, link[1])
        facts = graph.facts((graph.resolver.denote(link[1], path) or "") if link[1] else path)
        headings = facts.outline().headings if facts else []
        return link[2], [Suggestion(each.text, "heading", None, "]]") for each in headings]
    text = "\n".join(["", *lines, ""])
    is_in_header = 1 < line < text.count("\n", 0, read_front_matter(text).end)
    ways: list[tuple[re.Match[str] | None, Kind, str]] = [
        (_ROLE.search(before), "role", ")"),
        (_KEY.search(before), "key", ":"),
        (_PROPERTY.match(before) if is_in_header else None, "key", ":"),
        (_BLOCK_PROPERTY.match(before) if view.flavor == "logseq" else None, "key", "::"),
    ]
    for begun, kind, closer in ways:
        if begun:
            found = completions(graph, kind, begun[1])[:MAX_SUGGESTIONS]
            return begun[1], [Suggestion(e.text, kind, e.meaning, closer) for e in found]
    return "", []


def symbols(graph: Graph, path: str) -> list[Symbol]:
    facts = graph.files.get(path)
    if facts is None:
        return []
    found = [Symbol(h.text, h.line, h.level) for h in facts.outline().headings if h.text.strip()]
    firsts = {field.subject: field.line for field in reversed(facts.fields)}
    for ref, line in firsts.items():
        if ref != SELF and (entity := graph.resolver.denote(ref, path)):
            found.append(Symbol(graph.label(entity), line, 0, type_of(graph, entity)))
    return sorted(found, key=lambda symbol: symbol.line)


def _names(graph: Graph, source: str, typed: str) -> list[Suggestion]:
    """Completes a link. A label that would lead to another note from here is offered as a path."""
    wanted = normalize_name(typed)
    names = (
        (normalize_name(graph.label(e)) if keys.path_of(e) else e[1:], e) for e in graph.entities()
    )
    fitting = ((not n.startswith(wanted), len(n), n, e) for n, e in names if wanted in n)
    found = []
    for *_, entity in heapq.nsmallest(MAX_SUGGESTIONS, fitting):
        label = graph.label(entity)
        if keys.is_note(entity) and graph.resolver.denote(label, source) != entity:
            label = entity.removesuffix(".md")
        found.append(
            Suggestion(label, "entity", type_of(graph, entity) or keys.path_of(entity), "]]")
        )
    return found
