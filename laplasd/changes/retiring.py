"""Finds out whether a write would supersede, close or contradict something of the person's.

It compares the graph with the one that the write would give, so it does not matter whether the
effect comes from notation, a sentence, a status, an alias or a new name.
"""

from collections.abc import Iterator, Mapping

from laplasd.changes.change import Caller, Edit
from laplasd_indexer import View
from laplasd_indexer.names import is_whole_note, noteless, path_of

# The key of a Logseq block holds its line, which an edit can shift. Its file and label stay.
_Name = tuple[str, str]

_VERBS = {"supersedes": "supersede", "closes": "close", "contradicts": "contradict"}


def first_effect(caller: Caller, edits: list[Edit]) -> str | None:
    """Returns a sentence that names one such effect, or None if there is none."""
    vault = caller.vault
    contents = {each.path: each.data(vault)[1] for each in edits if each.after is not None}
    gone = {each.source for each in edits} - contents.keys()
    old_paths = {each.path: each.source for each in edits}
    with vault.index.view() as before:
        known = set(_effects(before, {}))
        was_open = {_name(before, entity, {}) for entity in before.open_entities()}
        with vault.unsaved_view.edited(contents, gone) as after:
            gained = {(verb, name) for verb, name, _ in set(_effects(after, old_paths)) - known}
            remaining = {_name(after, entity, old_paths) for entity in after.typed}
            still_open = {_name(after, entity, old_paths) for entity in after.open_entities()}
        gained |= {("close", name) for name in (was_open & remaining) - still_open}
        labels = [
            (verb, label or before.label(path))
            for verb, (path, label) in sorted(gained)
            if path in before.files or (not path and before.exists(noteless(label)))
        ]
    if not labels:
        return None
    verb, label = labels[0]
    with caller.view() as shown:
        return f"It would {verb} " + (f"“{label}”." if shown.knows(label) else "another note.")


def _effects(view: View, old_paths: Mapping[str, str]) -> Iterator[tuple[str, _Name, _Name]]:
    """Yields what supersedes, closes or contradicts what, as (verb, affected, cause)."""
    for edge in view.edges():
        if edge.role in _VERBS and not view.is_waiting(edge):
            source, target = (_name(view, end, old_paths) for end in (edge.source, edge.target))
            yield _VERBS[edge.role], target, source
            if edge.role == "contradicts":
                yield _VERBS[edge.role], source, target
    for path, facts in view.files.items():
        if facts and view.exists(path) and "superseded" in view.flags(path):
            yield "supersede", _name(view, path, old_paths), ("", "")


def _name(view: View, entity: str, old_paths: Mapping[str, str]) -> _Name:
    path = path_of(entity) or ""
    return old_paths.get(path, path), "" if is_whole_note(entity) else view.label(entity)
