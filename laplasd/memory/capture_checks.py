"""Mistakes that a rule can find in an assistant's capture. A person's capture is not checked."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import OSA

from laplasd.changes.change import Named
from laplasd.errors import LaplasdError
from laplasd.memory import likeness
from laplasd_indexer import View
from laplasd_indexer.notes import KNOWING_TYPES, Role, knowing_type

MAX_LABEL = 200
MAX_CANDIDATES = 5

_EMPTY_WORDS = frozenset(
    {*KNOWING_TYPES, "a", "an", "the", "this", "that", "it", "our", "my", "new", "some", "open"}
    | {"idea", "note", "notes", "thing", "things", "stuff", "thought", "issue", "problem", "misc"}
    | {"update", "untitled", "important", "todo", "tbd", "memory", "item", "from", "today"}
)


def check(view: View, subject: Named, kind: str | None, links: list[tuple[Role, Named]]) -> None:
    """Refuses a label or type that would be useless later, and links that make no sense."""
    advice = None if subject.entity else _fault_of_new_entity(view, subject.label, kind)
    if advice := advice or _fault_of_links(view, links):
        raise LaplasdError("invalid", advice)


def check_targets_exist(view: View, links: list[tuple[Role, Named]]) -> None:
    """Refuses to close or supersede a name that nothing has, which would make an empty entity."""
    for role, target in links:
        if target.entity or role.name not in ("closes", "supersedes"):
            continue
        hits = view.find(target.label, 4 * MAX_CANDIDATES, any_word=True).cards
        names = [*view.nearest_names(target.label), *(hit.id for hit in hits)]
        found = [entity for name in names for entity in view.entities_named(name)]
        if role.name == "closes":  # what is open comes first, and is offered even if unlike
            found += view.open_entities()
            found.sort(key=lambda entity: "open" not in view.flags(entity))
        names = [view.unique_name(each) for each in list(dict.fromkeys(found))[:MAX_CANDIDATES]]
        raise LaplasdError(
            "not_found",
            f"Nothing is called “{target.label}”, so nothing can be linked with `{role.name}`. "
            + (f"The nearest are {quoted(names)}. " if names else "")
            + "Send an existing name, or `confirm_new: true` to create that one.",
            names,
        )


def check_not_restated(view: View, label: str, links: list[tuple[Role, Named]]) -> None:
    """Refuses a new thought that a note states already, unless the capture links to that note."""
    hits = view.find(label, MAX_CANDIDATES, any_word=True).cards
    texts = [(hit.id, hit.label) for hit in hits]
    texts += ((each.path, each.text) for each in view.passages(label, MAX_CANDIDATES))
    linked = {target.entity for role, target in links if role.name != "part_of"}
    for name, text in texts:
        for entity in view.entities_named(name):
            if view.facts(entity) and entity not in linked and likeness.restates(label, text):
                raise LaplasdError(
                    "similar_exists",
                    f"The note {entity} says that already. To add to it, send its name as "
                    "`label`. To record a separate thought, send `confirm_new: true`.",
                    [view.unique_name(entity)],
                )


def quoted(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


def _fault_of_new_entity(view: View, label: str, kind: str | None) -> str | None:
    if kind is None:
        return (
            f"“{label}” is new, so it needs a `type`: one of {', '.join(KNOWING_TYPES)} "
            "for a thought, or a noun such as person or project for a thing."
        )
    if len(label) > MAX_LABEL:
        return f"A label can have {MAX_LABEL} characters. Send a short one, and the rest as fields."
    if not knowing_type(kind, view.settings):
        meant = (each for each in KNOWING_TYPES if OSA.distance(kind, each) == 1)
        return next((f"`{kind}` is not a type of thought. Send `{each}`." for each in meant), None)
    words = re.findall(r"\w+", label.casefold())
    if words and len("".join(words)) > 1 and _EMPTY_WORDS.issuperset(words):
        return f"“{label}” will mean nothing later. Send a label that states the {kind} itself."
    if kind in ("decision", "insight", "pattern") and len(words) > 1 and label[-1] in "?？":
        return f"“{label}” asks something. Send `type: question`, or a label that gives the answer."
    return None


def _fault_of_links(view: View, links: list[tuple[Role, Named]]) -> str | None:
    for role, target in links:
        kind = target.entity and view.type_of(target.entity)
        if role == Role("closes") and kind == "decision":
            return f"“{target.label}” is a decision, which nothing closes. Send `supersedes`."
        if role == Role("supports") and (Role("contradicts"), target) in links:
            return f"It cannot both support and contradict “{target.label}”. Send one of the two."
    return None
