"""Resolves plain links: those out of a note, those into an entity, and who is linked with whom."""

import re
from itertools import chain, islice

from msgspec.structs import asdict

from laplasd_indexer.graph.cards import card, type_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.names import is_whole_note, normalize_name, path_of
from laplasd_indexer.results import (
    MAX_ROWS,
    Anchor,
    Anchored,
    Backlink,
    GraphNode,
    Links,
    Outgoing,
    WholeGraph,
)
from laplasd_indexer.syntax.facts import Heading, Link, Outline
from laplasd_indexer.syntax.links import obsidian_target
from laplasd_indexer.syntax.parse import parse

MAX_CANDIDATES = 20

_MAY_LINK = re.compile(r"[\[#]|\(\(")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~\s]+")
MAX_LINKS = 200_000


class AnchorFinder:
    """Finds the line that `#Heading` or `#^block` points at in one note."""

    def __init__(self, outline: Outline) -> None:
        self._block_lines = outline.block_lines
        self._headings: dict[str, list[Heading]] = {}
        for heading in outline.headings:
            self._headings.setdefault(_plain(heading.text), []).append(heading)

    def line(self, anchor: str) -> int | None:
        if anchor.startswith("^"):
            return self._block_lines.get(anchor[1:].lower())
        heading = self.heading(anchor)
        return heading.line if heading else None

    def heading(self, anchor: str) -> Heading | None:
        """Finds a heading. `A#B` means the first B after A that is deeper than A."""
        found = Heading("", 0, 0)
        for part in filter(None, anchor.split("#")):
            later = (h for h in self._headings.get(_plain(part), ()) if h.line > found.line)
            deeper = next((heading for heading in later if heading.level > found.level), None)
            if deeper is None:
                return next(iter(self._headings.get(_plain(anchor), ())), None)
            found = deeper
        return found if found.line else None


def links_of(graph: Graph, entity: str) -> Links:
    facts = graph.facts(entity)
    finders: dict[str, AnchorFinder] = {}
    written = facts.outline().links if facts else []
    outgoing = [_outgoing(graph, entity, link, finders) for link in written]
    return Links(outgoing, backlinks(graph, entity))


def links_in(graph: Graph, pieces: list[str], source: str) -> list[Outgoing]:
    """Resolves the links in some pieces of Markdown, as if the note `source` held them."""
    text = "".join(f"\n\n{each}" for each in pieces if _MAY_LINK.search(each))
    written = parse("pieces.md", text, graph.settings)[0].outline().links if text else []
    finders: dict[str, AnchorFinder] = {}
    return [_outgoing(graph, source, link, finders) for link in written]


def backlinks(graph: Graph, entity: str) -> list[Backlink]:
    """Returns each line that links to an entity, by any of its names."""
    refs: dict[str, set[str]] = {}
    for path, ref in graph.mentions.of(entity, _names(graph, entity)):
        refs.setdefault(path, set()).add(ref)
    places = {
        (path, link.line)
        for path in refs
        if (facts := graph.files[path])
        for link in facts.outline().links
        if link.ref in refs[path]
    }
    return [Backlink(*place) for place in sorted(places)]


def linked_with(graph: Graph, entity: str) -> list[str]:
    """Returns the entities that an entity's note links to, and the notes that link to it."""
    return graph.derived(_linked_with, entity)


def _linked_with(graph: Graph, entity: str) -> list[str]:
    facts = graph.facts(entity)
    linked = [graph.resolver.denote(ref, entity) for ref in facts.refs] if facts else []
    linked += (path for path, _ in graph.mentions.of(entity, [graph.label(entity)]))
    return [other for other in linked if other and graph.exists(other)]


def neighbours(graph: Graph) -> dict[str, set[str]]:
    """Returns, for each entity, the others that a link or an edge joins it to."""
    return graph.derived(_neighbours)


def _neighbours(graph: Graph) -> dict[str, set[str]]:
    joined: dict[str, set[str]] = {entity: set() for entity in graph.entities()}
    targets = chain(
        ((key.source, (key.target,)) for key in graph.edges()),
        ((path, graph.kept(_linked_from, path)) for path in graph.files),
    )
    for one, others in targets:
        for other in others if one in joined else ():
            if one != other and other in joined:
                joined[one].add(other)
                joined[other].add(one)
    return joined


def _linked_from(graph: Graph, path: str) -> tuple[str, ...]:
    facts = graph.files[path]
    refs = facts.refs if facts and not facts.is_template else ()
    return tuple(filter(None, {graph.resolver.denote(ref, path) for ref in refs}))


def _names(graph: Graph, entity: str) -> list[str]:
    path = path_of(entity)
    facts = graph.files.get(path) if path else None
    names = [graph.label(entity), *graph.folded(entity).aliases]
    if path and facts:
        names += [path.rpartition("/")[2], *(f"(({block.uuid}))" for block in facts.blocks)]
    return names


def _outgoing(graph: Graph, source: str, link: Link, finders: dict[str, AnchorFinder]) -> Outgoing:
    resolver, anchor = graph.resolver, link.anchor
    entity = resolver.denote(link.ref, source)
    path = resolver.file_for(link.ref, source) if link.ref else source
    if graph.settings.flavor == "logseq":
        if path is None and entity and is_whole_note(entity):
            path = entity  # Logseq follows aliases; Obsidian does not
        elif link.ref in resolver.blocks:
            anchor = "^" + link.ref.strip("()")
        elif path and not anchor and normalize_name(link.ref) not in resolver.labels:
            anchor = obsidian_target(link.ref)[1]
    target_line = None
    if path and (facts := graph.files[path]):
        if anchor and path not in finders:
            finders[path] = AnchorFinder(facts.outline())
        target_line = finders[path].line(anchor) if anchor else 1
    others = [each for each in resolver.candidates(link.ref) if each != path] if link.ref else []
    target_id = graph.id(entity) if entity else None
    return Outgoing(
        link.written, link.kind, path, link.line, target_line, others[:MAX_CANDIDATES], target_id
    )


def _plain(heading: str) -> str:
    return _PUNCTUATION.sub(" ", normalize_name(heading)).strip() or heading


def anchors(graph: Graph, limit: int = 300) -> Anchored:
    """Lists the entities that have the most links and edges."""
    joined = neighbours(graph)
    shown = _most_joined(joined, min(limit, MAX_ROWS))
    return Anchored([Anchor(**asdict(card(graph, e)), degree=len(joined[e])) for e in shown])


def _most_joined(joined: dict[str, set[str]], limit: int) -> list[str]:
    return sorted(joined, key=lambda entity: (-len(joined[entity]), entity))[:limit]


def whole_graph(graph: Graph, limit: int) -> WholeGraph:
    """Returns the `limit` most connected entities, in that order, and the links between them."""
    return graph.derived(_whole_graph, limit)


def _whole_graph(graph: Graph, limit: int) -> WholeGraph:
    joined = neighbours(graph)
    shown = _most_joined(joined, limit)
    place = {entity: position for position, entity in enumerate(shown)}
    pairs = (
        (one, other)
        for one, entity in enumerate(shown)
        for other in sorted(place[each] for each in joined[entity] if each in place)
        if other < one
    )
    links = list(chain.from_iterable(islice(pairs, MAX_LINKS)))
    causal = sorted(
        (place[key.source], place[key.target])
        for key in graph.edges()
        if key.is_causal and key.source in place and key.target in place
    )
    return WholeGraph(
        nodes=[_node(graph, entity, len(joined[entity])) for entity in shown],
        titles=[facts.title if facts else None for facts in map(graph.facts, shown)],
        links=links,
        causal=list(chain.from_iterable(causal)),
        total=len(joined),
        truncated=len(shown) < len(joined) or next(pairs, None) is not None,
    )


def _node(graph: Graph, entity: str, degree: int) -> GraphNode:
    path = path_of(entity)
    folder = path and (path.partition("/")[0] if "/" in path else "")
    return GraphNode(graph.id(entity), graph.label(entity), type_of(graph, entity), folder, degree)
