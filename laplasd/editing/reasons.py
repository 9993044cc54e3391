"""Adding a reason: the property that states an edge, and the notes to offer as its target."""

from collections.abc import Iterator

from laplasd.editing import links, properties
from laplasd.editing.note_text import NoteText
from laplasd.errors import LaplasdError
from laplasd_indexer import View, paths
from laplasd_indexer.names import normalize_name, path_of
from laplasd_indexer.notes import SELF, Habits, role_of
from laplasd_indexer.results import EdgeKey


def with_reason(
    view: View, note: NoteText, subject: str, key: str, target: str, habits: Habits
) -> NoteText:
    """Returns the note with `key: [[target]]` added to `subject`, which is it or one of its blocks.

    If the note states that edge already, it is returned as it is.
    """
    role = role_of(key, view.settings)
    if role is None:
        raise LaplasdError("invalid", f"`{key}` makes no edge in this vault. Use another key.")
    if target == subject:
        raise LaplasdError("invalid", "A note cannot be its own reason. Choose another note.")
    own = view.block(subject)
    block = own and next((b for b in note.facts.blocks if b.label == own.label), own)

    def states_edge(version: NoteText) -> bool:
        return any(
            (edge.subject, edge.role, edge.inverse) == (block.ref if block else SELF, *role)
            and edge.origin == "notation"  # a sentence does not stand in for the property
            and view.denote(edge.target, note.path) == target
            for edge in version.facts.edges
        )

    if states_edge(note):
        return note
    link = links.wikilink(view, note.path, target, habits)
    edited = note.edited(properties.add_to_property(note, key, link, block.line if block else None))
    if not states_edge(edited):
        cause = "It is a template, or its properties cannot be read."
        raise LaplasdError("invalid", f"A reason would not count in {note.path}. {cause}")
    return edited


def is_retracted(view: View, subject: str, key: str, target: str) -> bool:
    """Tells whether the override file has taken this edge away, which outranks any note."""
    role = role_of(key, view.settings)
    return bool(role and view.is_overruled(EdgeKey.of(subject, role.name, target, role.inverse)))


def targets(view: View, subject: str, key: str | None, query: str, limit: int) -> list[str]:
    """Lists the notes that could be the subject's reason, the likeliest first."""
    role = role_of(key, view.settings) if key else None
    linked = view.edges_at(subject, role.name) if role else []
    left_out = {subject, *(edge.other_end(subject) for edge in linked)}
    found: list[str] = []
    for entity in _matching(view, query, limit) if query.strip() else _nearby(view, subject, limit):
        path = path_of(entity)
        facts = view.facts(path) if path and view.exists(entity) else None
        if facts and not facts.is_template and entity not in left_out:
            left_out.add(entity)
            found.append(entity)
        if len(found) == limit:
            break
    return found


def _matching(view: View, query: str, limit: int) -> Iterator[str]:
    """Yields notes by their name, since it may be half typed, and then by their text."""
    typed = normalize_name(query)
    yield from view.entities_named(query)
    names = {path: normalize_name(view.label(path)) for path in view.files if view.exists(path)}
    named = (path for path, name in names.items() if all(w in name for w in typed.split()))
    yield from sorted(named, key=lambda p: (not names[p].startswith(typed), len(names[p]), p))
    yield from _by_text(view, query, limit)
    for label in view.nearest_names(query):
        yield from view.entities_named(label)


def _nearby(view: View, subject: str, limit: int) -> Iterator[str]:
    """Yields the notes that it links to, that link to it, that resemble it, and its siblings."""
    path = path_of(subject) or ""
    facts = view.facts(path)
    yield from filter(None, (view.denote(r, path) for r in (facts.refs if facts else ())))
    yield from (link.path for link in view.backlinks(subject))
    yield from _by_text(view, view.label(subject), limit)
    folder = next(paths.ancestors(path), "")
    yield from sorted(view.files, key=lambda each: (not each.startswith(folder), each))


def _by_text(view: View, words: str, limit: int) -> Iterator[str]:
    for hit in view.find(words, 2 * limit, any_word=True).cards:
        yield from view.entities_named(hit.id)
