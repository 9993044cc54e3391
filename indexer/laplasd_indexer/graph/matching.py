"""Selects entities by type, layer, flag, edge, endeavour, field, tag and folder.

Conditions such as `due < next week`, and a sort order, apply to entities and to tasks alike.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, Literal, TypeVar, cast

from msgspec import Struct

from laplasd_indexer import paths
from laplasd_indexer.errors import QueryError
from laplasd_indexer.graph import standing
from laplasd_indexer.graph.cards import by_label
from laplasd_indexer.graph.fold import type_name
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.lookup import find_entity
from laplasd_indexer.names import comparable, listed, normalize_name, path_of
from laplasd_indexer.results import EdgeKey
from laplasd_indexer.syntax import vocabulary
from laplasd_indexer.syntax.comparisons import Comparison, compares, day_range, is_date, ordered
from laplasd_indexer.syntax.periods import EXAMPLES, read_period

Flag = Literal["open", "superseded", "contradicted"]

_CONTAINMENT = vocabulary.TARGET_CONTAINS | vocabulary.SOURCE_CONTAINS
_LIST_KEYS = ("tags", "type", *vocabulary.ALIAS_KEYS)

Item = TypeVar("Item")

_WITH_SIGN = re.compile(r"([^<>=!]*+)(<=|>=|!=|==?|<|>)(.*)", re.DOTALL)
_WITH_PREPOSITION = re.compile(r"(.+?) ()((?:in|on|before|after|since|by|between) .+)")
_DATAVIEW_DATE = re.compile(r"date\((.*)\)", re.IGNORECASE)
_FUTURE_KEYS = ("due", "deadline", "scheduled", "start")


class Criteria(Struct, kw_only=True):
    """What `match` selects by. Every criterion that is given must hold."""

    type: str | None = None
    layer: Literal["knowing", "subject"] | None = None
    flags: list[Flag] = []
    role: str | None = None
    target_type: str | None = None
    in_endeavor: str | None = None
    fields: dict[str, Any] = {}
    where: list[str] = []  # such as `rating >= 7` or `due < today`
    tags: list[str] = []
    folder: str | None = None
    sort: str | None = None  # a field's key, after a `-` for descending order


def matching(graph: Graph, criteria: Criteria) -> list[str]:
    """Returns the entities in order of label. `where` and `sort` are left to `select`."""
    found = list(_candidates(graph, criteria))
    for test in _tests(graph, criteria):
        found = list(filter(test, found))
    return by_label(graph, found)


def has_tag(graph: Graph, entity: str, wanted: str) -> bool:
    """Tells whether the note has this tag, or one nested in it."""
    facts, start = graph.facts(entity), normalize_name(wanted).strip("#/") + "/"
    return bool(facts and any(f"{normalize_name(tag)}/".startswith(start) for tag in facts.tags))


def has_type(graph: Graph, entity: str, wanted: str | None) -> bool:
    """Tells whether an entity has a type. A decision record is a decision without saying so."""
    if not wanted:
        return True
    name = type_name(wanted, graph.settings)
    is_record = name == "decision" and standing.is_decision(graph, entity)
    return is_record or name in graph.folded(entity).types


def members_of(graph: Graph, endeavor: str) -> set[str]:
    """Returns all that an endeavour contains at any depth, and the questions that those raise."""
    found = [endeavor]
    seen = {endeavor}
    for roles in (_CONTAINMENT, {"raises"}):
        for entity in found:
            for key in graph.edges_at(entity):
                child = key.other_end(entity)
                if key.role in roles and key.parent == entity and child not in seen:
                    seen.add(child)
                    found.append(child)
    return seen - {endeavor}


def _candidates(graph: Graph, criteria: Criteria) -> Iterable[str]:
    if criteria.in_endeavor:
        return members_of(graph, find_entity(graph, criteria.in_endeavor))
    if criteria.type and type_name(criteria.type, graph.settings) == "decision":
        records = (path for path, facts in graph.files.items() if facts and facts.is_record)
        return {*graph.statements.typed, *filter(graph.exists, records)}
    if criteria.type or criteria.layer == "knowing" or "open" in criteria.flags:
        return graph.statements.typed
    if criteria.flags or criteria.role or criteria.target_type:
        return graph.statements.edges_at
    return graph.entities()


def _tests(graph: Graph, criteria: Criteria) -> Iterator[Callable[[str], bool]]:
    if criteria.type:
        yield lambda entity: has_type(graph, entity, criteria.type)
    if criteria.layer:
        yield lambda entity: graph.folded(entity).is_knowing == (criteria.layer == "knowing")
    if criteria.fields:
        yield lambda entity: all(
            _has_value(graph, entity, key, wanted) for key, wanted in criteria.fields.items()
        )
    if criteria.tags:
        yield lambda entity: all(has_tag(graph, entity, tag) for tag in criteria.tags)
    if (criteria.folder or "").strip("./"):
        folders = (criteria.folder or "",)
        yield lambda entity: paths.is_listed(path_of(entity) or "", folders)
    if criteria.role or criteria.target_type:
        yield lambda entity: any(
            _is_outgoing(graph, entity, key, criteria.role)
            and has_type(graph, key.other_end(entity), criteria.target_type)
            for key in graph.edges_at(entity)
        )
    if criteria.flags:
        yield lambda entity: set(criteria.flags) <= set(standing.flags(graph, entity))


def _has_value(graph: Graph, entity: str, key: str, wanted: Any) -> bool:
    """Compares a field with a value. Lists match on any member, and null matches an unset field."""
    identity = vocabulary.field_identity(key)
    value = graph.folded(entity).value(identity)
    if value is None or wanted in (None, ""):
        return value is None and wanted in (None, "")
    held = comparable(value) + (comparable(listed(value)) if identity in _LIST_KEYS else [])
    return not set(held).isdisjoint(comparable(wanted))


def _is_outgoing(graph: Graph, entity: str, key: EdgeKey, wanted: str | None) -> bool:
    """Tells whether the edge leaves the entity, when it is read with the wanted role."""
    if not wanted:
        return key.source == entity
    role = vocabulary.role_of(wanted, graph.settings)
    if role is None or vocabulary.squash(role.name) != vocabulary.squash(key.role):
        return False
    return key.role == "contradicts" or entity == (key.target if role.inverse else key.source)


class Condition:
    """A key, a comparison and a wanted value. Relative dates count from `now`."""

    def __init__(self, text: str, now: datetime) -> None:
        parts = _WITH_SIGN.fullmatch(text) or _WITH_PREPOSITION.fullmatch(text)
        key, sign, wanted = (part.strip() for part in parts.groups()) if parts else ("", "", "")
        self.key = key
        self.comparison = cast(Comparison, sign.replace("==", "=") or "=")
        self.wanted = wanted.strip("\"'")
        when = _DATAVIEW_DATE.sub(r"\1", self.wanted).strip("\"'")
        period = read_period(when, now, ahead=key.casefold() in _FUTURE_KEYS)
        if not (key and wanted and (sign or period)):
            raise QueryError(
                f"“{text[:80]}” is no condition. Write one such as `rating >= 7` or `due < today`."
            )
        self._days = None
        if period and period.start == period.end:
            self.wanted = period.start.replace(tzinfo=None).isoformat()
        elif period:
            self._days = day_range(period.condition(self.comparison.removeprefix("!")))

    def holds(self, value: Any) -> bool:
        return compares(value, self.comparison, self.wanted, self._days)

    def can_compare(self, value: Any) -> bool:
        """Tells whether the value is of the wanted one's kind: a number, a date or a text."""
        kind = ordered("".join(comparable(self.wanted)))[0]
        members = map(ordered, comparable(value))
        return any(each[0] == kind or (self._days and is_date(each)) for each in members)


def select(
    items: list[Item],
    value_of: Callable[[Item, str], Any],
    conditions: Iterable[Condition],
    order: str | None,
) -> tuple[list[Item], list[str]]:
    """Narrows and orders `items`. `value_of` gives an item's value for a key, or None.

    The notices say when a key or a value fits nothing, since an empty list would hide a typo.
    Numbers sort first, then dates, texts and missing values, whichever the direction.
    """
    notices = []
    for condition in conditions:
        key = condition.key
        valued = [(item, value_of(item, key)) for item in items]
        items = [item for item, value in valued if condition.holds(value)]
        values = [value for _, value in valued if value is not None]
        if valued and not values:
            notices.append(f"Nothing here has “{key}”, so it cannot be compared.")
        elif values and not items and not any(map(condition.can_compare, values)):
            notices.append(
                f"No “{key}” can be compared with “{condition.wanted}”. Numbers compare with "
                f"numbers, and dates with dates such as {EXAMPLES}."
            )
    if not order:
        return items, notices
    key = order.strip().removeprefix("-")
    valued = [(item, comparable(value_of(item, key))) for item in items]
    ranked = [(ordered(values[0]), item) for item, values in valued if values]
    if items and not ranked:
        notices.append(f"Nothing here has “{key}”, so the list is not sorted by it.")
    ranked.sort(key=lambda row: row[0], reverse=order.strip().startswith("-"))
    ranked.sort(key=lambda row: row[0][0])
    return [item for _, item in ranked] + [item for item, values in valued if not values], notices
