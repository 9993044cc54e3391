"""Plans the statements of a correction, a `forget` or an approved edge."""

from typing import Any

from laplasd.changes.change import Change, Named
from laplasd.errors import LaplasdError
from laplasd.memory import values
from laplasd_indexer import View
from laplasd_indexer.names import FORGOTTEN, members
from laplasd_indexer.notes import vocabulary
from laplasd_indexer.paths import OVERRIDES, Rank
from laplasd_indexer.results import EdgeKey


def correction(view: View, name: str, field: str, value: Any) -> Change:
    """Sets a field. If its key is a role, the value names the other end of an edge instead."""
    subject = Named.of(view, entity := view.find_entity(name))
    change = Change("correct", subject=subject, is_override=True)
    key = values.field_key(field, by_person=True)
    if not (text := values.value_text(key, value)).strip():
        raise LaplasdError("invalid", f"Give `{key}` a value, or retract it.")
    role = vocabulary.role_of(key, view.settings)
    if role and vocabulary.known_role(role.name):
        for target in members(value):
            approve_edge(view, change, name, key, target)
    elif not _is_set(view, entity, key, text, OVERRIDES):
        change.set(subject, key, text)
    return change


def retraction(view: View, name: str, field: str, value: Any) -> Change:
    """Removes a field and the edges under its key or, given a value, only the edge to that."""
    entity = view.find_entity(name)
    subject = Named.of(view, entity)
    change = Change("correct", subject=subject, is_override=True)
    field, _, bracketed = field.partition("[[")
    key = values.field_key(field, by_person=True)
    targets = [f"[[{bracketed}"] if bracketed else members(value)
    wanted = {each for target in targets for each in view.entities_named(target)}
    if role := vocabulary.role_of(key, view.settings):
        for edge in sorted(view.edges_at(entity, role.name)):
            other = edge.other_end(entity)
            is_meant = other in wanted or not targets
            if is_meant and edge == EdgeKey.of(entity, role.name, other, role.inverse):
                change.retract(subject, key, Named.of(view, other))
    has_field = vocabulary.field_identity(key) in view.folded(entity).winners
    is_edge = role and view.edges_at(entity, role.name)
    if has_field and not (targets and is_edge):
        change.retract(subject, key)
    if not change.statements:
        what = " ".join([key, *targets])
        raise LaplasdError("not_found", f"“{subject.label}” has no `{what}`. See `laplasd show`.")
    return change


def approve_edge(view: View, change: Change, source: str, role: str, target: str) -> None:
    """Adds an edge to a change of the override file. Its ends are labels, ids or paths."""
    change.subject, other = (Named.of(view, view.find_entity(name)) for name in (source, target))
    key, role_meant = values.role_key(role, view.settings)
    edge = EdgeKey.of(
        change.subject.entity or "", role_meant.name, other.entity or "", role_meant.inverse
    )
    if all(path != OVERRIDES for path, _ in view.stated(edge)):
        change.link(change.subject, key, other)


def is_streams_own(view: View, entity: str) -> bool:
    """Tells whether an entity exists only in captured memory, where assistants may change it."""
    is_persons = view.is_a_persons(entity)
    return not is_persons and view.writers(entity) == {Rank.STREAM}


def forgetting(view: View, entity: str, author: str | None, *, by_assistant: bool) -> Change:
    subject = Named.of(view, entity)
    if by_assistant and not is_streams_own(view, entity):
        advice = "Only they can forget it."
        raise LaplasdError("forbidden", f"“{subject.label}” is a person's. {advice}")
    change = Change("forget", author=author, subject=subject, is_override=not by_assistant)
    if not _is_set(view, entity, FORGOTTEN, "true", None if by_assistant else OVERRIDES):
        change.set(subject, FORGOTTEN, "true")
    return change


def _is_set(view: View, entity: str, key: str, text: str, in_file: str | None) -> bool:
    """Tells whether a field has this value already and, given a file, has it from there."""
    stated = view.folded(entity).winners.get(vocabulary.field_identity(key))
    return bool(stated and stated.field.value == text and in_file in (None, stated.path))
