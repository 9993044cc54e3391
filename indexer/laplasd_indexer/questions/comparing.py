"""Gives facts identities that stay equal between versions of the vault, for `blame` and `diff`."""

from typing import NamedTuple

from msgspec.structs import replace

from laplasd_indexer.graph.why import relation
from laplasd_indexer.names import normalize_name
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.results import EdgeRow, Fact
from laplasd_indexer.syntax.facts import Edge, Facts, Field
from laplasd_indexer.syntax.vocabulary import field_identity

Signature = tuple[str, ...]


class Statement(NamedTuple):
    """A field or an edge as it is written, with its signature."""

    path: str
    written: Field | Edge
    signature: Signature
    edge: EdgeRow | None


def signature(facts: Facts, written: Field | Edge) -> Signature:
    """Returns a key for a statement that stays the same when it moves within its file."""
    subject = normalize_name(
        next((b.label for b in facts.blocks if b.ref and b.ref == written.subject), written.subject)
    )
    if isinstance(written, Field):
        return (subject, field_identity(written.key), repr(written.value))
    return (subject, written.role, str(written.inverse), normalize_name(written.target))


def statements_about(view: BaseView, name: str) -> list[Statement]:
    """Returns an entity's winning fields, and then its edges."""
    entity = view.find_entity(name)
    found: list[tuple[str, Field | Edge, EdgeRow | None]]
    found = [(path, field, None) for path, field in view.folded(entity).winners.values()]
    for key in sorted(view.edges_at(entity)):
        path, stated = view.stated(key)[0]
        found.append((path, stated.written, relation(view, key)))
    return [
        Statement(path, written, signature(facts, written), edge)
        for path, written, edge in found
        if (facts := view.files[path])
    ]


def all_facts(view: BaseView) -> dict[tuple[str, ...], Fact]:
    """Returns every entity, field and edge, each under a key that is the same in other versions."""
    found: dict[tuple[str, ...], Fact] = {}
    keys = {entity: _stable_key(view, entity) for entity in view.entities()}
    for entity, key in keys.items():
        own = found[key,] = Fact(kind="entity", entity=view.id(entity), label=view.label(entity))
        for identity, (_, field) in view.folded(entity).winners.items():
            found[key, identity] = replace(own, kind="field", field=field.key, value=field.value)
    for source, role, target in view.edges():
        if source in keys and target in keys:
            found[keys[source], role, keys[target]] = Fact(
                kind="edge",
                entity=view.id(source),
                label=view.label(source),
                role=role,
                target=view.id(target),
                target_label=view.label(target),
            )
    return found


def _stable_key(view: BaseView, entity: str) -> str:
    """Returns an entity's id or, for a block known only by a line that edits move, its label."""
    own_id, block = view.id(entity), view.block(entity)
    is_known_by_line = block and not block.uuid and "#" in own_id
    return f"{own_id.rpartition('#')[0]}#{view.label(entity)}" if is_known_by_line else own_id
