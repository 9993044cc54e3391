"""Flags and confidence: what the edges around an entity make of it."""

from laplasd_indexer.graph import keys
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.statements import EdgeKey
from laplasd_indexer.syntax.names import comparable
from laplasd_indexer.syntax.paths import Rank, rank_of
from laplasd_indexer.syntax.vocabulary import SETTLED

FIRST_CONFIDENCE = 0.9
DOUBT_LEFT_BY_SUPPORT = 0.75
CONFIDENCE_KEPT = {"superseded": 0.3, "contradicted": 0.6}


def flags(graph: Graph, entity: str) -> list[str]:
    found = []
    folded = graph.folded(entity)
    if (
        folded.types[:1] in (("question",), ("blocker",))
        and SETTLED.isdisjoint(comparable(folded.value("status")))
        and not pointing_at(graph, entity, "closes")
    ):
        found.append("open")
    if pointing_at(graph, entity, "supersedes"):
        found.append("superseded")
    elif contradictions(graph, entity):
        found.append("contradicted")
    return found


def confidence(graph: Graph, entity: str, its_flags: list[str]) -> float:
    winners = graph.folded(entity).winners.values()
    if any(rank_of(stated.path) == Rank.OVERRIDE for stated in winners):
        level = 1.0
    else:
        supporters = len(pointing_at(graph, entity, "supports"))
        level = 1 - (1 - FIRST_CONFIDENCE) * DOUBT_LEFT_BY_SUPPORT**supporters
    for flag in its_flags:
        level *= CONFIDENCE_KEPT.get(flag, 1)
    return round(level, 4)


def pointing_at(graph: Graph, entity: str, role: str) -> list[EdgeKey]:
    return [
        key
        for key in graph.edges_at(entity, role)
        if key.target == entity != key.source and _counts(graph, key, [entity])
    ]


def contradictions(graph: Graph, entity: str) -> list[EdgeKey]:
    """Those in which neither end is superseded."""
    return [
        key
        for key in graph.edges_at(entity, "contradicts")
        if key.source != key.target
        and _counts(graph, key, ends := [key.source, key.target])
        and not any(pointing_at(graph, end, "supersedes") for end in ends)
    ]


def _counts(graph: Graph, key: EdgeKey, affected: list[str]) -> bool:
    """An assistant's edge changes a person's entity only once a person has written it too."""
    if any(rank_of(path) != Rank.STREAM for path, _ in graph.stated(key)):
        return True
    return not any(_is_a_persons(graph, entity) for entity in affected)


def _is_a_persons(graph: Graph, entity: str) -> bool:
    if keys.path_of(entity):
        return True
    writers = [path for path, _ in graph.statements.fields.rows(entity)]
    writers += (path for key in graph.edges_at(entity) for path, _ in graph.stated(key))
    return any(rank_of(path) >= Rank.NOTE for path in writers)
