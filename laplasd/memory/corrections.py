"""Builds the blocks of LMD that record a correction, a `forget`, an `undo` or an approved edge."""

from typing import Any

from laplasd.errors import LaplasdError
from laplasd.memory import journal, values
from laplasd.memory.block import MemoryBlock, Named
from laplasd.memory.caller import Caller
from laplasd.memory.headings import logged
from laplasd.memory.receipt import Receipt
from laplasd_indexer import View
from laplasd_indexer.answers import Graph, edge_key, entities_named, find_entity, standing
from laplasd_indexer.names import members
from laplasd_indexer.notes import vocabulary
from laplasd_indexer.paths import Rank, rank_of


def correction(graph: Graph, name: str, field: str, value: Any) -> MemoryBlock:
    """Sets a field. If its key is a role, the value names the other end of an edge instead."""
    subject = Named.of(graph, find_entity(graph, name))
    block = MemoryBlock("correct", subject, is_override=True)
    key = values.field_key(field, by_person=True)
    if not (text := values.value_text(key, value)).strip():
        raise LaplasdError("invalid", f"Give `{key}` a value, or retract it.")
    role = vocabulary.role_of(key, graph.settings)
    if role and vocabulary.known_role(role.name):
        for target in members(value):
            block.link(subject, key, Named.of(graph, find_entity(graph, target)))
    else:
        block.set(subject, key, text)
    return block


def retraction(graph: Graph, name: str, field: str, value: Any) -> MemoryBlock:
    """Removes a field and the edges under its key or, given a value, only the edge to that."""
    entity = find_entity(graph, name)
    subject = Named.of(graph, entity)
    block = MemoryBlock("correct", subject, is_override=True)
    field, _, bracketed = field.partition("[[")
    key = values.field_key(field, by_person=True)
    targets = [f"[[{bracketed}"] if bracketed else members(value)
    wanted = {each for target in targets for each in entities_named(graph, target)}
    if role := vocabulary.role_of(key, graph.settings):
        for edge in sorted(graph.edges_at(entity, role.name)):
            other = edge.other_end(entity)
            is_meant = other in wanted or not targets
            if is_meant and edge == edge_key(entity, role.name, other, role.inverse):
                block.retract(subject, key, Named.of(graph, other))
    has_field = vocabulary.field_identity(key) in graph.folded(entity).winners
    is_edge = role and graph.edges_at(entity, role.name)
    if has_field and not (targets and is_edge):
        block.retract(subject, key)
    if not block.lines:
        what = " ".join([key, *targets])
        raise LaplasdError("not_found", f"“{subject.label}” has no `{what}`. See `laplasd show`.")
    return block


def approve_edge(caller: Caller, source: str, role: str, target: str, item: str = "") -> Receipt:
    """Writes an edge to the override file. Its ends are labels, ids or paths."""

    def plan(view: View) -> MemoryBlock:
        graph = view.graph
        ends = [Named.of(graph, find_entity(graph, name)) for name in (source, target)]
        block = MemoryBlock("accept", ends[0], is_override=True, settles=item)
        block.link(ends[0], values.role_key(role, graph.settings)[0], ends[1])
        return block

    return journal.write(caller, plan)


def is_streams_own(graph: Graph, entity: str) -> bool:
    """Tells whether an entity exists only in captured memory, where assistants may change it."""
    is_persons = standing.is_a_persons(graph, entity)
    return not is_persons and standing.writers(graph, entity) == {Rank.STREAM}


def forgetting(graph: Graph, entity: str, *, by_assistant: bool) -> MemoryBlock:
    subject = Named.of(graph, entity)
    if by_assistant and not is_streams_own(graph, entity):
        advice = "Only they can forget it."
        raise LaplasdError("forbidden", f"“{subject.label}” is a person's. {advice}")
    block = MemoryBlock("forget", subject, is_override=not by_assistant)
    block.set(subject, standing.FORGOTTEN, "true")
    return block


def undoing(graph: Graph, operation: str, *, by_assistant: bool) -> MemoryBlock:
    found = [each for each in logged(graph) if each.operation.id == operation.strip()]
    if not found:
        raise LaplasdError("not_found", f"There is no operation {operation}. `oplog` lists them.")
    ranks = {rank_of(each.path) for each in found}
    if by_assistant and ranks != {Rank.STREAM}:
        raise journal.not_an_assistants(operation)
    if all(each.is_undone for each in found):
        raise journal.undone_already(operation)
    # A person's undo goes to the override file, where no assistant can undo it in turn.
    block = MemoryBlock("undo", is_override=not by_assistant)
    block.undo(found[0].operation.id)
    return block
