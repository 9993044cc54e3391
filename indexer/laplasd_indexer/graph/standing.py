"""Derives an entity's flags, status and confidence from its fields and the edges around it."""

from collections.abc import Iterator

from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.names import (
    DECAYED,
    EDITED,
    EPHEMERAL,
    FLAGGING_ROLES,
    FORGOTTEN,
    comparable,
    members,
    path_of,
)
from laplasd_indexer.paths import OVERRIDES, Rank, rank_of
from laplasd_indexer.results import Cause, EdgeKey, Loss
from laplasd_indexer.syntax.facts import ORIGINS
from laplasd_indexer.syntax.vocabulary import SETTLED
from laplasd_indexer.syntax.wordings import wordings

FIRST_CONFIDENCE = 0.9
DOUBT_LEFT_BY_SUPPORT = 0.75
CONFIDENCE_KEPT = {"superseded": 0.3, "contradicted": 0.6}
KEPT_A_DAY, DECAY_FLOOR = 0.995, 0.21


def flags(graph: Graph, entity: str) -> list[str]:
    """Returns which of `open`, `superseded` and `contradicted` apply to an entity."""
    found: list[str] = []
    stated = graph.statements
    if not (entity in stated.typed or entity in stated.with_status or entity in stated.edges_at):
        return found  # as for most notes
    folded = graph.folded(entity)
    if (
        folded.types[:1] in (("question",), ("blocker",))
        and SETTLED.isdisjoint(comparable(folded.value("status")))
        and not pointing_at(graph, entity, "closes")
    ):
        found.append("open")
    if pointing_at(graph, entity, "supersedes") or _written_status(graph, entity) == "superseded":
        found.append("superseded")
    elif contradictions(graph, entity):
        found.append("contradicted")
    return found


def open_entities(graph: Graph) -> list[str]:
    """Returns the questions and blockers that nothing has settled."""
    return sorted(entity for entity in graph.typed if "open" in flags(graph, entity))


def status(graph: Graph, entity: str) -> str | None:
    """Returns a decision's status as one of five standard words. Other entities have none."""
    written = _written_status(graph, entity)
    if written not in (None, "proposed", "accepted") or not is_decision(graph, entity):
        return written
    for key in pointing_at(graph, entity, "supersedes"):
        if written is None or any(edge.subject == entity for _, edge in graph.stated(key)):
            return "superseded"  # its own notice is newer than the status above it
    return written


def is_decision(graph: Graph, entity: str) -> bool:
    """Tells whether an entity is a decision record, or has the type decision."""
    facts = graph.facts(entity)
    return bool(facts and facts.is_record) or graph.folded(entity).types[:1] == ("decision",)


def _written_status(graph: Graph, entity: str) -> str | None:
    """Returns a decision's `status` field as a standard word."""
    stated = graph.folded(entity).winners.get("status")
    if not stated or not graph.settings.read_records or not is_decision(graph, entity):
        return None
    if rank_of(stated.path) == Rank.STREAM and is_a_persons(graph, entity):
        return None  # an assistant cannot retire a person's decision
    return wordings(graph.settings).status(" → ".join(members(stated.field.value)))


def confidence(graph: Graph, entity: str, its_flags: list[str] | None = None) -> float:
    """Rates an entity's trustworthiness from 0 to 1. Support raises it; flags and age lower it."""
    winners = graph.folded(entity).winners.items()
    if any(stated.path == OVERRIDES and key != FORGOTTEN for key, stated in winners):
        level = 1.0
    else:
        supporters = len(pointing_at(graph, entity, "supports"))
        level = 1 - (1 - FIRST_CONFIDENCE) * DOUBT_LEFT_BY_SUPPORT**supporters
    for flag in flags(graph, entity) if its_flags is None else its_flags:
        level *= CONFIDENCE_KEPT.get(flag, 1)
    if days := days_decayed(graph, entity):
        level = max(level * KEPT_A_DAY**days, DECAY_FLOOR)
    return round(level, 4)


def is_forgotten(graph: Graph, entity: str) -> bool:
    return _is_true(graph.folded(entity).value(FORGOTTEN))


def is_ephemeral(graph: Graph, entity: str) -> bool:
    """Tells whether a person, and not an assistant, has marked an entity as one that may fade."""
    mark = graph.folded(entity).winners.get(EPHEMERAL)
    return bool(mark and rank_of(mark.path) >= Rank.NOTE and _is_true(mark.field.value))


def days_decayed(graph: Graph, entity: str) -> int:
    """Returns the age that consolidation last recorded for an entity, so that no clock is read."""
    days = graph.folded(entity).value(DECAYED)
    if isinstance(days, str) and days.isdecimal() and is_ephemeral(graph, entity):
        return int(days[:6])
    return 0


def pointing_at(graph: Graph, entity: str, role: str) -> list[EdgeKey]:
    """Returns the edges of a role that end at an entity, and that count for its flags."""
    return [
        key
        for key in graph.edges_at(entity, role)
        if key.target == entity != key.source
        and not is_waiting(graph, key)
        and (role != "supersedes" or _takes_effect(graph, key))
    ]


def successors(graph: Graph, entity: str) -> list[str]:
    """Returns what supersedes an entity."""
    return sorted(key.source for key in pointing_at(graph, entity, "supersedes"))


def _takes_effect(graph: Graph, key: EdgeKey) -> bool:
    """Tells whether a replacement that was read from a record or a sentence retires its target.

    It does not if a more exact statement says the opposite, or if only a proposal makes the claim.
    """
    stated = [edge for _, edge in graph.stated(key)]
    origin = stated[0].written.origin
    if origin == "notation":
        return True
    for _, opposite in graph.stated(EdgeKey(key.target, key.role, key.source)):
        if ORIGINS.index(opposite.written.origin) < ORIGINS.index(origin):
            return False
    is_undecided = _written_status(graph, key.source) in ("proposed", "rejected")
    return not is_undecided or any(edge.subject == key.target for edge in stated)


def contradictions(graph: Graph, entity: str) -> list[EdgeKey]:
    """Returns the `contradicts` edges at an entity in which neither end is superseded."""
    return [
        key
        for key in graph.edges_at(entity, "contradicts")
        if key.source != key.target
        and not is_waiting(graph, key)
        and not any(pointing_at(graph, end, "supersedes") for end in (key.source, key.target))
    ]


def is_waiting(graph: Graph, key: EdgeKey) -> bool:
    """Tells whether an edge would flag a person's entity, but only an assistant has stated it."""
    if key.role not in FLAGGING_ROLES:
        return False
    if any(rank_of(path) != Rank.STREAM for path, _ in graph.stated(key)):
        return False
    affected = (key.source, key.target) if key.role == "contradicts" else (key.target,)
    return any(is_a_persons(graph, entity) for entity in affected)


def is_a_persons(graph: Graph, entity: str) -> bool:
    """Tells whether an entity has a note, or a person has stated a fact about it."""
    return bool(path_of(entity)) or any(rank >= Rank.NOTE for rank in writers(graph, entity))


def writers(graph: Graph, entity: str) -> set[Rank]:
    """Returns the ranks of the files that give an entity a field or an edge."""
    paths = {path for path, _ in graph.statements.fields.rows(entity)}
    paths.update(path for key in graph.edges_at(entity) for path, _ in graph.stated(key))
    return set(map(rank_of, paths))


def _is_true(value: object) -> bool:
    return comparable(value) in (["true"], ["yes"])


def losses(graph: Graph, entity: str) -> list[Loss]:
    """Lists the events that lowered an entity's confidence."""

    def across(cause: Cause, key: EdgeKey) -> Loss:
        path, stated = graph.stated(key)[0]
        return Loss(cause, graph.label(key.other_end(entity)), path, stated.written.line)

    found = [
        across("edit" if graph.folded(key.source).value(EDITED) else "supersession", key)
        for key in sorted(pointing_at(graph, entity, "supersedes"))
    ]
    found += (across("contradiction", k) for k in sorted(contradictions(graph, entity)))
    found += _undone(graph, entity)
    if days := days_decayed(graph, entity):
        path, field = graph.folded(entity).winners[DECAYED]
        found.append(Loss("decay", f"{days} days", path, field.line))
    return found


def _undone(graph: Graph, entity: str) -> Iterator[Loss]:
    """Yields the undone operations that had supported or corrected the entity."""
    for path, facts in sorted(graph.with_operations().items()):
        if graph.files[path] is facts:
            continue  # nothing in it is undone
        raising = [(field.line, field.subject) for field in facts.fields if path == OVERRIDES]
        raising += (
            (edge.line, EdgeKey.of(edge.subject, edge.role, edge.target, edge.inverse).target)
            for edge in facts.edges
            if edge.role == "supports"
        )
        lines = [line for line, ref in raising if graph.resolver.denote(ref, path) == entity]
        for operation in facts.operations:
            is_about_it = any(operation.line <= line <= operation.last_line for line in lines)
            if is_about_it and graph.is_undone(path, operation.line):
                yield Loss("undo", operation.id, path, operation.line)
