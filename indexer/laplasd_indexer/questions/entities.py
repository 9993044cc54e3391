"""Questions about one entity: its text, what is stated about it, its links, and why it is so.

For `blame` and `diff`, facts get identities that stay equal between versions of the vault.
"""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import structs
from msgspec.structs import replace

from laplasd_indexer import paths
from laplasd_indexer.errors import NotFound, QueryError
from laplasd_indexer.graph.linking import AnchorFinder, links_of
from laplasd_indexer.graph.lookup import entities_meant
from laplasd_indexer.graph.why import ancestry, relation
from laplasd_indexer.names import normalize_name, path_of
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.reasons import reasons_of
from laplasd_indexer.results import (
    Ancestor,
    EdgeKey,
    EdgeRow,
    Expanded,
    Fact,
    Links,
    Origin,
    Step,
    Successor,
    Text,
    Trail,
    WhyChain,
    WrittenValue,
)
from laplasd_indexer.syntax.dates import day_of, day_within
from laplasd_indexer.syntax.facts import Edge, Facts, Field, Heading, Outline
from laplasd_indexer.syntax.masking import dialect_of
from laplasd_indexer.syntax.vocabulary import field_identity
from laplasd_indexer.tree import Tree

MAX_CHARACTERS = 1_000_000
MAX_QUOTE = 400
ANCESTOR_REASONS = 2
MAX_EXPLAINED = 200  # ancestors whose notes are read, the nearest first

Signature = tuple[str, ...]


def read(
    view: BaseView, entity: str, heading: str | None = None, lines: tuple[int, int] | None = None
) -> Text:
    """Returns a note's text: all of it, one section, or its first to last `lines`."""
    path = file_of(view, entity)
    if path is None:
        raise NotFound(f"“{entity}” has no note to read. `laplasd show` gives its fields.")
    tree = Tree(view.text(path), dialect_of(path, view.flavor))
    all_lines = tree.lines
    first, last = lines or (1, len(all_lines))
    if lines and not 1 <= first <= last:
        raise QueryError("`lines` is the first and the last line, counted from 1, such as [1, 20].")
    if heading:
        section = _section(tree, path, heading)
        first, last = max(first, section.start + 1), min(last, section.stop)
    part = "\n".join(all_lines[first - 1 : last]) + ("\n" if first <= last < len(all_lines) else "")
    return Text(part[:MAX_CHARACTERS], path, first, len(part) > MAX_CHARACTERS)


def file_of(view: BaseView, name: str) -> str | None:
    """Returns the note with this path, which need be no entity, or that of the entity so named."""
    if name in view.files and paths.is_note(name, view.settings):
        return name
    return path_of(view.find_entity(name))


def _section(tree: Tree, path: str, name: str) -> range:
    """Returns a heading's lines, counted from 0."""
    headings = [Heading(leaf.name, leaf.level, leaf.first + 1) for leaf in tree.find("heading")]
    if own := AnchorFinder(Outline([], headings, {})).heading(name):
        return tree.section(tree.leaf_at(own.line - 1))
    names = [each.text for each in headings[:20]]
    raise NotFound(f"{path} has no heading “{name}”. It has: {'; '.join(names) or 'none'}.", names)


def expand(view: BaseView, entity: str) -> Expanded:
    """Returns all that is stated about an entity, with the values that others override."""
    key = view.find_entity(entity)
    sources, shadowed = (
        [WrittenValue(field.key, field.value, path, field.line) for path, field in values]
        for values in (view.folded(key).winners.values(), view.folded(key).shadowed)
    )
    whole = view.card(key, complete=True)
    return Expanded(whole, sources, shadowed, view.think_rows(key), view.losses(key))


def links(view: BaseView, entity: str) -> Links:
    """Returns a note's outgoing links and its backlinks."""
    return links_of(view, entity if view.facts(entity) else view.find_entity(entity))


def origin_of(edge: Edge) -> Origin:
    """Tells whether an edge was stated or read from a sentence, which is all that callers learn."""
    return "prose" if edge.origin == "prose" else "stated"


def why(view: BaseView, entity: str, depth: int = 6, told: Trail | None = None) -> WhyChain:
    """Follows causal edges up to `depth` steps back, and quotes the reasons of each note.

    With `told`, the answer holds that trail, and its subject need be no entity.
    """
    story = structs.asdict(told or Trail(entity, [], None, [], []))
    meant = entities_meant(view, entity)  # days that open with one heading are no rivals for it
    is_of_words = told and (len(meant) != 1 or view.label(meant[0]) != told.subject)
    if told and told.trail and is_of_words and all(map(day_within, meant)):
        return WhyChain(**story)
    entity = view.find_entity(entity)
    found = ancestry(view, entity, depth)
    explained = set(list(found.reached)[: MAX_EXPLAINED + 1])

    def ancestor(member: str) -> Ancestor:
        role, depth = found.reached[member]
        reasons = reasons_of(view, member, ANCESTOR_REASONS) if member in explained else []
        summary = structs.asdict(view.card(member))
        return Ancestor(**summary, role=role, depth=depth, reasons=reasons)

    def successor(member: str) -> Successor:
        reasons = reasons_of(view, member, ANCESTOR_REASONS)
        return Successor(**structs.asdict(view.card(member)), reasons=reasons)

    def step(parent: str, child: str, key: EdgeKey) -> Step:
        path, (_, edge) = view.stated(key)[0]
        return Step(
            parent=view.id(parent),
            child=view.id(child),
            role=key.role,
            path=path,
            line=edge.line,
            date=day_of(edge.time),
            key=key.key_on(child),
            origin=origin_of(edge),
            quote=edge.quote or view.line(path, edge.line).strip()[:MAX_QUOTE],
        )

    return WhyChain(
        **story,
        entity=view.card(entity),
        reasons=reasons_of(view, entity),
        superseded_by=[successor(each) for each in view.successors(entity)[:MAX_EXPLAINED]],
        cards=[ancestor(member) for member in found.order if member != entity],
        edges=[step(p, child, key) for child in found.order for p, key in found.parents[child]],
        beside=[relation(view, key) for key in found.beside],
        suggested=view.suggested(entity),
        thinks=[think for member in found.order for think in view.think_rows(member)],
        truncated=found.truncated,
    )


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


def field_digests(view: BaseView) -> set[tuple[str, int]]:
    """Returns each note that is known by its path, with a number that changes with its fields."""
    notes = filter(view.facts, view.files.keys() - set(view.statements.with_stable_id))
    return {(path, view.kept(_field_digest, path)) for path in notes}


def _field_digest(view: BaseView, path: str) -> int:
    winners = view.folded(path).winners
    return hash(repr([(identity, field.value) for identity, (_, field) in winners.items()]))


def all_facts(view: BaseView, but: Collection[str] = ()) -> dict[tuple[str, ...], Fact]:
    """Returns every entity, field and edge, each under a key that is the same in other versions.

    Of the entities in `but`, it gives only the edges.
    """
    found: dict[tuple[str, ...], Fact] = {}
    keys = {entity: _stable_key(view, entity) for entity in view.entities() if entity not in but}
    for entity, key in keys.items():
        own = found[key,] = Fact(kind="entity", entity=view.id(entity), label=view.label(entity))
        for identity, (_, field) in view.folded(entity).winners.items():
            found[key, identity] = replace(own, kind="field", field=field.key, value=field.value)
    for source, role, target in view.edges():
        if view.exists(source) and view.exists(target):
            found[_stable_key(view, source), role, _stable_key(view, target)] = Fact(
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
