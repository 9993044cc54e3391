"""Checks a `capture` before it is written, and plans its statements.

No name in it may be a near-duplicate of a known one, and a thought, such as a decision, must be
linked to something that exists. Only an assistant's is also checked for the mistakes that a rule
can find.
"""

import os
import re
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from rapidfuzz.distance import OSA

from laplasd.changes.change import Change, Named, stamp
from laplasd.changes.items import PROPOSED_ALIAS
from laplasd.errors import LaplasdError
from laplasd.memory import likeness, values
from laplasd_indexer import View
from laplasd_indexer.names import WIKILINK, listed, noteless, path_of
from laplasd_indexer.notes import KNOWING_TYPES, Role, knowing_type, type_name, vocabulary
from laplasd_indexer.paths import Rank, rank_of

HOSTS_NAMED = 5
MAX_LABEL = 200
MAX_CANDIDATES = 5

_CONTAINMENT = vocabulary.TARGET_CONTAINS | vocabulary.SOURCE_CONTAINS
_ATTACHING = {*vocabulary.CAUSAL_ROLES, *_CONTAINMENT}
_ENDEAVORS = ("project", "endeavor", "endeavour", "goal", "area")

Label = Annotated[str, Meta(min_length=1, max_length=900)]
Word = Annotated[str, Meta(max_length=200)]
_Links = Collection[tuple[Role, Named]]

_EMPTY_WORDS = frozenset(
    {*KNOWING_TYPES, "a", "an", "the", "this", "that", "it", "our", "my", "new", "some", "open"}
    | {"idea", "note", "notes", "thing", "things", "stuff", "thought", "issue", "problem", "misc"}
    | {"update", "untitled", "important", "todo", "tbd", "memory", "item", "from", "today"}
)


class CapturedLink(Struct, forbid_unknown_fields=True):
    role: Annotated[
        Word,
        Meta(
            description="How this relates to the target (“it”). "
            + "".join(f"{role.name}: {role.meaning}. " for role in vocabulary.CAUSAL.values())
            + "part_of: It contains this. Any other word makes a relation that attaches nothing."
        ),
    ]
    target: Annotated[Label, Meta(description="An entity's label, alias, id or path.")]


class CapturedRemark(Struct, forbid_unknown_fields=True):
    """A dated remark or todo in a capture."""

    body: Annotated[str, Meta(min_length=1, max_length=values.MAX_VALUE)]
    type: Literal["question", "decision", "todo", "hypothesis", "insight", "note"] = "note"
    status: Annotated[Word | None, Meta(description="Such as open or done.")] = None
    due: Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\d", description="YYYY-MM-DD")] | None = None
    id: Annotated[Word | None, Meta(description="Only to write a new version of that think.")] = (
        None
    )


class Request(Struct, forbid_unknown_fields=True):
    """The parameters of a capture."""

    label: str
    type: str | None = None
    fields: dict[str, Any] = {}
    endeavor: str | None = None
    links: list[CapturedLink] = []
    thinks: list[CapturedRemark] = []
    confirm_new: bool = False
    author: str | None = None
    by_assistant: bool = True


def admit(view: View, given: Request) -> Change:
    """Returns the change to make, or raises a `LaplasdError` that says what to send instead."""
    subject = _resolved(view, given.label, given.confirm_new)
    fields = _fields(view, given.fields | ({"type": given.type} if given.type else {}))
    wanted = [*([CapturedLink("part_of", given.endeavor)] if given.endeavor else []), *given.links]
    links: dict[tuple[Role, Named], str] = {}
    for link in wanted:
        key, role = values.role_key(link.role, view.settings)
        target = _resolved(view, _unbracketed(link.target), given.confirm_new)
        if _key(target) == _key(subject):
            raise LaplasdError(
                "invalid", f"“{target.label}” cannot be linked to itself. Drop that link."
            )
        links.setdefault((role, target), key)
    kind = type_name(fields["type"], view.settings) if "type" in fields else None
    if given.by_assistant:
        advice = None if subject.entity else _fault_of_new_entity(view, subject.label, kind)
        if advice := advice or _fault_of_links(view, links):
            raise LaplasdError("invalid", advice)
    if given.by_assistant and not given.confirm_new:
        _check_targets_exist(view, links)
    if kind and knowing_type(kind, view.settings):
        if given.by_assistant and not (given.confirm_new or subject.entity):
            _check_not_restated(view, subject.label, links)
        _check_attached(view, subject, kind, links)

    change = Change("capture", subject=subject)
    _state_fields(view, change, subject, fields)
    for (_, target), key in links.items():
        change.link(subject, key, target)
    for thought in given.thinks:
        _state_think(view, change, subject, thought, given)
    if not change.statements:
        advice = "Send fields, links or thinks to add to it."
        raise LaplasdError("invalid", f"“{subject.label}” exists already. {advice}")
    return change


def _unbracketed(name: str) -> str:
    link = WIKILINK.fullmatch(name.strip())
    return link[1] if link else name


def _key(name: Named) -> str:
    return name.entity or noteless(name.label)


def _resolved(view: View, name: str, confirm_new: bool) -> Named:
    if not name.strip():
        raise LaplasdError("invalid", "A name is blank. Send a few words that say what it is.")
    if view.entities_named(name):
        return Named.of(view, view.find_entity(name))
    if name.startswith(vocabulary.STABLE_ID_PREFIX) and " " not in name:
        raise LaplasdError(
            "not_found", f"Nothing has the id {name}. Send a label, or `find` it first."
        )
    if not confirm_new and (similar := view.similar_entities(name)):
        names = [view.unique_name(entity) for entity in similar]
        raise LaplasdError(
            "similar_exists",
            f"“{name}” is like {_quoted(names)}. If it is the same thing, send that name. "
            "If it is another, send `confirm_new: true`.",
            names,
        )
    return Named(name.strip())


def _fields(view: View, given: Mapping[str, Any]) -> dict[str, str]:
    fields = {}
    for written, value in given.items():
        key = values.field_key(written)
        if vocabulary.is_causal(key, view.settings) or vocabulary.squash(key) == "partof":
            advice = f'Send `links: [{{"role": "{key}", "target": NAME}}]`.'
            raise LaplasdError(
                "invalid", f"A field is only text, so `{key}` makes no edge. {advice}"
            )
        if text := values.value_text(key, value):
            fields["type" if vocabulary.field_identity(key) == "type" else key] = text
    return fields


def _check_attached(view: View, subject: Named, kind: str, links: _Links) -> None:
    if any(target.entity and role.name in _ATTACHING for role, target in links):
        return
    if subject.entity and (
        view.folded(subject.entity).is_knowing
        or any(key.role in _ATTACHING for key in view.edges_at(subject.entity))
    ):
        return
    unknown = [target.label for _, target in links if not target.entity]
    hosts = _likely_hosts(view, " ".join([subject.label, *unknown]), _key(subject))
    raise LaplasdError(
        "unattached",
        f"This {kind} would be attached to nothing"
        + (f": nothing is called {_quoted(unknown)}. " if unknown else ". ")
        + "Send `endeavor`, or a causal link such as `derived-from`, naming something that exists. "
        + (f"Likely hosts: {_quoted(hosts)}." if hosts else "Capture its project first."),
        hosts,
    )


def _likely_hosts(view: View, words: str, subject: str) -> list[str]:
    """Suggests what to attach a thought to: the best hits, their containers, then projects."""
    hits = view.find(words[:1000], 3, any_word=True).cards
    found = [entity for hit in hits for entity in view.entities_named(hit.id)]
    found += [
        key.target
        for entity in found
        for key in sorted(view.edges_at(entity))
        if key.role in vocabulary.TARGET_CONTAINS
    ]
    projects = (each for each in view.typed if view.type_of(each) in _ENDEAVORS)
    found += sorted(projects, key=lambda each: (-len(view.edges_at(each)), each))
    hosts = [entity for entity in dict.fromkeys(found) if entity != subject]
    return [view.unique_name(entity) for entity in hosts[:HOSTS_NAMED]]


def _state_fields(view: View, change: Change, subject: Named, fields: dict[str, str]) -> None:
    entity = subject.entity
    if kind := fields.pop("type", None):
        change.set(subject, "type", kind)
    if not entity or not (path_of(entity) or entity in view.stated_fields):
        change.set(subject, "id", values.new_id())
    for key, value in fields.items():
        if vocabulary.field_identity(key) not in vocabulary.ALIAS_KEYS:
            change.set(subject, key, value)
            continue
        for alias in listed(value):
            # An alias that is in use would pull that name's statements over to this entity.
            is_in_use = view.entities_named(alias) not in ([], [entity])
            must_wait = is_in_use or (entity and view.is_a_persons(entity))
            change.set(subject, PROPOSED_ALIAS if must_wait else key, alias)


def _state_think(
    view: View, change: Change, host: Named, thought: CapturedRemark, given: Request
) -> None:
    earlier = view.think_rows(_key(host)) if thought.id else ()
    if given.by_assistant and any(
        think.id == thought.id and rank_of(think.path) != Rank.STREAM for think in earlier
    ):
        raise LaplasdError("forbidden", f"The think {thought.id} is a person's. Leave out `id`.")
    attributes = {
        "by": given.author,
        "at": stamp(time.time()),
        "status": thought.status,
        "due": thought.due,
        "id": thought.id or f"t{os.urandom(4).hex()}",
    }
    change.think(host, thought.type, thought.body, attributes)


def _check_targets_exist(view: View, links: _Links) -> None:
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
            + (f"The nearest are {_quoted(names)}. " if names else "")
            + "Send an existing name, or `confirm_new: true` to create that one.",
            names,
        )


def _check_not_restated(view: View, label: str, links: _Links) -> None:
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


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


def _fault_of_new_entity(view: View, label: str, kind: str | None) -> str | None:
    """Says why a label or a type would be useless later."""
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


def _fault_of_links(view: View, links: _Links) -> str | None:
    for role, target in links:
        kind = target.entity and view.type_of(target.entity)
        if role == Role("closes") and kind == "decision":
            return f"“{target.label}” is a decision, which nothing closes. Send `supersedes`."
        if role == Role("supports") and (Role("contradicts"), target) in links:
            return f"It cannot both support and contradict “{target.label}”. Send one of the two."
    return None
