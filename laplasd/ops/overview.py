"""The operation behind the summary that `laplasd start` shows."""

from msgspec import Struct

from laplasd.ops.table import Read, operation
from laplasd_indexer import View
from laplasd_indexer.answers import Graph, reasons_of, standing, unique_name
from laplasd_indexer.notes import is_name

MAX_DECISIONS_READ = 1000


class Overview(Struct, kw_only=True):
    notes: int
    decisions: int
    decisions_with_reasons: int
    superseded: int
    broken_links: int
    example_decision: str | None
    example_note: str | None


@operation()
def overview(view: View, given: Read) -> Overview:
    """Count the notes, decisions and broken links, and name a decision and a note to try.

    Reasons are looked for in the 1,000 decisions that have the most edges.
    """
    graph = view.graph
    decisions = sorted(
        (entity for entity in graph.entities() if standing.is_decision(graph, entity)),
        key=lambda entity: (-len(graph.edges_at(entity)), entity),
    )
    explained = [
        entity
        for entity in decisions[:MAX_DECISIONS_READ]
        if graph.edges_at(entity) or reasons_of(graph, view.source, entity, 1)
    ]
    superseded = {each for each in decisions if "superseded" in standing.flags(graph, each)}
    in_force = next((each for each in explained if each not in superseded), None)
    notes = {path: facts for path, facts in graph.files.items() if facts and not facts.is_template}
    busiest = max(
        filter(graph.exists, sorted(notes)), key=lambda p: len(notes[p].refs), default=None
    )
    return Overview(
        notes=view.counts()[0],
        decisions=len(decisions),
        decisions_with_reasons=len(explained),
        superseded=len(superseded),
        broken_links=sum(_broken_links(graph, path) for path in notes if graph.exists(path)),
        example_decision=in_force and unique_name(graph, in_force),
        example_note=busiest and unique_name(graph, busiest),
    )


def _broken_links(graph: Graph, path: str) -> int:
    """Counts the links that lead nowhere.

    In Logseq a page needs no file, so only block refs can.
    """
    facts, is_logseq = graph.facts(path), graph.settings.flavor == "logseq"
    return sum(
        graph.resolver.file_for(link.ref, path) is None
        for link in (facts.outline().links if facts else ())
        if link.kind == "link" and is_name(link.ref) and (not is_logseq or link.ref[:2] == "((")
    )
