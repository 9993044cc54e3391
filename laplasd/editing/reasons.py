"""Adding a reason: the property that states an edge, and the notes to offer as its target."""

from collections.abc import Iterator

from laplasd.editing import links, properties
from laplasd.editing.habits import Habits
from laplasd.editing.note_text import NoteText
from laplasd.errors import LaplasdError
from laplasd_indexer import View, paths
from laplasd_indexer.answers import Graph, backlinks, edge_key, entities_named, keys, nearest_names
from laplasd_indexer.names import normalize_name
from laplasd_indexer.notes import SELF, role_of


def with_reason(
    graph: Graph, note: NoteText, subject: str, key: str, target: str, habits: Habits
) -> NoteText:
    """Returns the note with `key: [[target]]` added to `subject`, which is it or one of its blocks.

    If the note states that edge already, it is returned as it is.
    """
    role = role_of(key, graph.settings)
    if role is None:
        raise LaplasdError("invalid", f"`{key}` makes no edge in this vault. Use another key.")
    if target == subject:
        raise LaplasdError("invalid", "A note cannot be its own reason. Choose another note.")
    own = graph.block(subject)
    block = own and next((b for b in note.facts.blocks if b.label == own.label), own)

    def states_edge(version: NoteText) -> bool:
        return any(
            (edge.subject, edge.role, edge.inverse) == (block.ref if block else SELF, *role)
            and edge.origin == "notation"  # a sentence does not stand in for the property
            and graph.resolver.denote(edge.target, note.path) == target
            for edge in version.facts.edges
        )

    if states_edge(note):
        return note
    link = links.wikilink(graph, note.path, target, habits)
    edited = note.edited(properties.add_to_property(note, key, link, block.line if block else None))
    if not states_edge(edited):
        cause = "It is a template, or its properties cannot be read."
        raise LaplasdError("invalid", f"A reason would not count in {note.path}. {cause}")
    return edited


def is_retracted(graph: Graph, subject: str, key: str, target: str) -> bool:
    """Tells whether the override file has taken this edge away, which outranks any note."""
    role = role_of(key, graph.settings)
    edge = role and edge_key(subject, role.name, target, role.inverse)
    removals = (row for end in (subject, target) for row in graph.statements.removals.rows(end))
    is_removed = any(path == paths.OVERRIDES and each.edge == edge for path, each in removals)
    return bool(edge and is_removed and not graph.stated(edge))


def targets(view: View, subject: str, key: str | None, query: str, limit: int) -> list[str]:
    """Lists the notes that could be the subject's reason, the likeliest first."""
    graph = view.graph
    role = role_of(key, graph.settings) if key else None
    linked = graph.edges_at(subject, role.name) if role else []
    left_out = {subject, *(edge.other_end(subject) for edge in linked)}
    found: list[str] = []
    for entity in _matching(view, query, limit) if query.strip() else _nearby(view, subject, limit):
        path = keys.path_of(entity)
        facts = graph.facts(path) if path and graph.exists(entity) else None
        if facts and not facts.is_template and entity not in left_out:
            left_out.add(entity)
            found.append(entity)
        if len(found) == limit:
            break
    return found


def _matching(view: View, query: str, limit: int) -> Iterator[str]:
    """Yields notes by their name, since it may be half typed, and then by their text."""
    graph, typed = view.graph, normalize_name(query)
    yield from entities_named(graph, query)
    names = {path: normalize_name(graph.label(path)) for path in graph.files if graph.exists(path)}
    named = (path for path, name in names.items() if all(w in name for w in typed.split()))
    yield from sorted(named, key=lambda p: (not names[p].startswith(typed), len(names[p]), p))
    yield from _by_text(view, query, limit)
    for label in nearest_names(graph, query):
        yield from entities_named(graph, label)


def _nearby(view: View, subject: str, limit: int) -> Iterator[str]:
    """Yields the notes that it links to, that link to it, that resemble it, and its siblings."""
    graph, path = view.graph, keys.path_of(subject) or ""
    facts = graph.facts(path)
    yield from filter(None, (graph.resolver.denote(r, path) for r in (facts.refs if facts else ())))
    yield from (link.path for link in backlinks(graph, subject))
    yield from _by_text(view, graph.label(subject), limit)
    folder = next(paths.ancestors(path), "")
    yield from sorted(graph.files, key=lambda each: (not each.startswith(folder), each))


def _by_text(view: View, words: str, limit: int) -> Iterator[str]:
    for hit in view.find(words, 2 * limit, any_word=True).cards:
        yield from entities_named(view.graph, hit.id)
