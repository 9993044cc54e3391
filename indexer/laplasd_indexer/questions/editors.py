"""Answers an editor's questions about one file: its outline, a link in it, and completions."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from laplasd_indexer.graph.linking import links_of
from laplasd_indexer.names import is_whole_note, normalize_name, path_of
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.panels import PanelMaker, entity_at
from laplasd_indexer.questions.summary import lint
from laplasd_indexer.results import (
    MAX_ROWS,
    Completion,
    Inspected,
    LineSpan,
    Outlined,
    Suggestion,
    SuggestionList,
    Symbol,
)
from laplasd_indexer.syntax import vocabulary
from laplasd_indexer.syntax.facts import SELF
from laplasd_indexer.syntax.links import Found, LinkFinder
from laplasd_indexer.syntax.vocabulary import CAUSAL, squash

MAX_SUGGESTIONS = 100
HOVER_ROWS = 20
REFERENCES_A_LINE = 20  # each carries the text before it

_IN_LINK = re.compile(r"\[\[([^\[\]|#]*)(?:#([^\[\]|#]*))?$")
_ROLE = re.compile(r"(?:→|->)\s*\(([\w-]*)$")
_KEY = re.compile(r"(?:^|\s)>>([\w-]*)$")
_PROPERTY = re.compile(r"([\w-]*)$")
_BLOCK_PROPERTY = re.compile(r"\s*([^\W\d][\w-]*)$")

# What `key: [[It]]` says of the entity that it is written on.
_MEANINGS = {
    **{role.key: role.meaning for role in CAUSAL.values()},
    **{role.inverse_key: role.inverse_meaning for role in CAUSAL.values() if role.inverse_key},
    **{role.name: role.meaning for role in CAUSAL.values()},
    "part_of": "This belongs to it",
}
_RESERVED = {
    "type": f"Such as {', '.join(vocabulary.KNOWING_TYPES)}",
    "status": "done, closed or resolved closes a question",
    "aliases": "Other names for this",
    "date": "When this was decided or written",
}


def inspect(view: BaseView, path: str, line: int, column: int, with_references: bool) -> Inspected:
    """Describes the link at a position and its target, or else what the line is about."""
    text, found = view.line(path, line), Inspected()
    links = LinkFinder(path, view.settings).find(text, text)
    if link := next((each for each in reversed(links) if each.start <= column < each.end), None):
        found.link = _span(path, line, text, link)
        found.definition = _definition(view, path, line, link)
    if entity := entity_at(view, path, line, text, link.start + 1 if link else column):
        found.panel = PanelMaker(view, HOVER_ROWS).panel(entity)
        found.references = list(_references(view, entity) if with_references else ())
    return found


def _definition(view: BaseView, path: str, line: int, link: Found) -> LineSpan | None:
    """Returns where a link leads: a note, a heading, or the first field of a name with no note."""
    for each in links_of(view, path).outgoing:
        if (each.line, each.target) == (line, link.written) and each.path:
            return LineSpan(each.path, each.target_line or 1)
    entity = view.denote(link.ref, path) or ""
    stated = (LineSpan(at, field.line) for at, field in view.stated_fields.rows(entity))
    return LineSpan(entity, 1) if entity in view.files else next(stated, None)


def _references(view: BaseView, entity: str) -> Iterator[LineSpan]:
    """Yields each link to an entity, in any note."""
    for place in view.backlinks(entity)[:MAX_ROWS]:
        path, text = place.path, view.line(place.path, place.line)
        links = LinkFinder(path, view.settings).find(text, text)
        wanted = (each for each in links if each.ref and view.denote(each.ref, path) == entity)
        found = [_span(path, place.line, text, link) for link in islice(wanted, REFERENCES_A_LINE)]
        yield from found or [LineSpan(path, place.line)]


def _span(path: str, line: int, text: str, link: Found) -> LineSpan:
    return LineSpan(path, line, text[: link.start], text[link.start : link.end])


def suggest(view: BaseView, path: str, line: int, column: int) -> SuggestionList:
    """Returns the part of a name, key or role typed before the cursor, and its completions."""
    before = view.line(path, line)[max(0, column - 1000) : column]
    if link := _IN_LINK.search(before):
        if link[2] is None:
            return SuggestionList(link[1], _names(view, path, link[1]))
        facts = view.facts((view.denote(link[1], path) or "") if link[1] else path)
        headings = facts.outline().headings if facts else []
        return SuggestionList(
            link[2], [Suggestion(e.text, "heading", None, "]]") for e in headings]
        )
    tree = view.tree(path)
    is_in_header = 1 < line < tree.body_start
    begins = tree.leaf_at(line - 1) if view.flavor == "logseq" and before.strip() else None
    own_text = before[begins.column :] if begins and begins.first == line - 1 else before
    ways: list[tuple[re.Match[str] | None, Literal["key", "role"], str]] = [
        (_ROLE.search(before), "role", ")"),
        (_KEY.search(before), "key", ":"),
        (_PROPERTY.match(before) if is_in_header else None, "key", ":"),
        (_BLOCK_PROPERTY.match(own_text) if begins else None, "key", "::"),
    ]
    for begun, kind, closer in ways:
        if begun:
            found = complete(view, kind, begun[1])[:MAX_SUGGESTIONS]
            return SuggestionList(
                begun[1], [Suggestion(e.text, kind, e.meaning, closer) for e in found]
            )
    return SuggestionList("", [])


def outline(view: BaseView, path: str) -> Outlined:
    """Lists a file's headings, the entities that it gives fields to, and its problems."""
    found = []
    if facts := view.facts(path):
        found = [
            Symbol(h.text, h.line, h.level) for h in facts.outline().headings if h.text.strip()
        ]
        for ref, line in {field.subject: field.line for field in reversed(facts.fields)}.items():
            if ref != SELF and (entity := view.denote(ref, path)):
                found.append(Symbol(view.label(entity), line, 0, view.type_of(entity)))
    problems = lint(view, path).problems if path in view.files else []
    return Outlined(sorted(found, key=lambda symbol: symbol.line), problems)


def _names(view: BaseView, source: str, typed: str) -> list[Suggestion]:
    """Completes a link. A label that would lead to another note from here is offered as a path."""
    wanted = normalize_name(typed)
    fitting = [each for each in view.derived(_shortest_names) if wanted in each[0]]
    found = []
    for _, entity in sorted(fitting, key=lambda e: not e[0].startswith(wanted))[:MAX_SUGGESTIONS]:
        label = view.label(entity)
        if is_whole_note(entity) and view.denote(label, source) != entity:
            label = entity.removesuffix(".md")
        found.append(Suggestion(label, "entity", view.type_of(entity) or path_of(entity), "]]"))
    return found


def _shortest_names(view: BaseView) -> list[tuple[str, str]]:
    names = ((normalize_name(view.label(e)) if path_of(e) else e[1:], e) for e in view.entities())
    return sorted(names, key=lambda each: (len(each[0]), each))


def complete(view: BaseView, kind: Literal["key", "role"], typed: str) -> list[Completion]:
    """Returns the keys or roles that contain what was typed.

    Those that begin with it come first, and among them those that laplasd gives a meaning.
    """
    if kind == "key":
        known = _MEANINGS | _RESERVED
        files = (facts for facts in view.files.values() if facts)
        written = Counter(field.key for facts in files for field in facts.fields)
    else:
        known = {role: _MEANINGS[role] for role in (*CAUSAL, "part_of")}
        written = Counter(edge.role for edge in view.edges())
    own = {key: f"This vault's word for {role}" for key, role in view.settings.roles}
    uses: Counter[str] = Counter()
    spellings = {squash(key): key for key in (*known, *own)}
    for key, count in sorted(written.items(), key=lambda each: (-each[1], each[0])):
        uses[spellings.setdefault(squash(key), key)] += count
    wanted = squash(typed)
    fitting = [name for name in spellings if wanted in name]
    keys = (spellings[name] for name in sorted(fitting, key=lambda n: not n.startswith(wanted)))
    return [
        Completion(key, (known | own).get(key), vocabulary.is_causal(key, view.settings), uses[key])
        for key in keys
        if key not in own or vocabulary.role_of(key, view.settings) or uses[key]
    ]
