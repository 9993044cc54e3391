"""`route_recall`: fixed wording rules choose the operation that answers a question."""

import re
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from laplasd.ops import wording
from laplasd.ops.table import EVERYONE, Read, operation
from laplasd.ops.wording import Intent, Operator, content_words, topic_words
from laplasd_indexer import Criteria
from laplasd_indexer.graph.cards import Card, card
from laplasd_indexer.graph.lookup import find_entity
from laplasd_indexer.graph.matching import by_label
from laplasd_indexer.index.answers import Hit
from laplasd_indexer.index.view import InternalView
from laplasd_indexer.search.analysis import terms
from laplasd_indexer.search.query import MAX_QUERY
from laplasd_indexer.syntax.vocabulary import CAUSAL_KEYS, KNOWING_TYPES

MAX_NAME_WORDS = 16


class Question(Read):
    query: Annotated[str, Meta(max_length=MAX_QUERY)]


class Routed(Struct):
    operator: Operator
    cards: Sequence[Card]
    text: str


@operation(transports=EVERYONE)
def route_recall(view: InternalView, given: Question) -> Routed:
    """Answer a question in plain English, and say which operation did."""
    question = " ".join(given.query.replace("’", "'").split())
    name, rest = _named_entity(view, question)
    answerers = {"recall_why": _why, "recall_conflicts": _conflicts, "recall_open": _open}
    for intent in wording.intents(rest):
        if intent.operator == "find":
            break
        answerer = _related if intent.role else answerers.get(intent.operator, _listing)
        if answer := answerer(view, intent, name):
            return answer
    hits = _hits(view, " ".join(content_words(question)) or question)
    lines = [f"{hit.label} ({hit.found_in}:{hit.line}): {hit.snippet}" for hit in hits]
    return Routed("find", hits, "\n".join(lines) or "Nothing found.")


def _why(view: InternalView, intent: Intent, name: str | None) -> Routed | None:
    """Asked why something was given up, it explains what replaced that."""
    candidates = [name] if name else [hit.id for hit in _meant(view, intent.rest)]
    if re.search(wording.GIVEN_UP, intent.rest):
        candidates[:1] = [
            e.id for old in candidates[:1] for e in _across(view, old, "supersedes")
        ] or candidates[:1]
    chains = (view.why(each) for each in candidates)
    chain = next((each for each in chains if each.cards or name), None)
    if chain is None:
        return None
    labels = {each.id: each.label for each in (chain.entity, *chain.cards)}
    lines = [
        f"{labels[e.child]} ← {labels[e.parent]} ({e.role}, {e.path}:{e.line})"
        for e in chain.edges[::-1]
    ]
    none = f"No reason is recorded for {chain.entity.label}."
    return Routed("recall_why", chain.cards, "\n".join(lines) or none)


def _conflicts(view: InternalView, intent: Intent, name: str | None) -> Routed:
    """Of the thing asked about, or within it if that is an endeavour."""
    found = view.conflicts()
    if subject := name or next((hit.id for hit in _meant(view, intent.rest)), None):
        own = view.conflicts(subject)
        inside = {each.id for each in view.match(Criteria(in_endeavor=subject)).cards}
        found.edges = own.edges or [e for e in found.edges if inside & {e.source, e.target}]
        ends = {end for edge in found.edges for end in (edge.source, edge.target)}
        found.cards = own.cards or [each for each in found.cards if each.id in ends]
    lines = [
        f"{e.source_label} contradicts {e.target_label} ({e.path}:{e.line})" for e in found.edges
    ]
    none = (
        f"Nothing contradicts {_label(view, subject)}." if subject else "Nothing is contradicted."
    )
    return Routed("recall_conflicts", found.cards, "\n".join(lines) or none)


def _open(view: InternalView, intent: Intent, name: str | None) -> Routed:
    scope = name or _endeavor(view, intent.rest)
    cards = view.open_questions(scope).cards
    none = f"Nothing is open in {_label(view, scope)}." if scope else "Nothing is open."
    return Routed("recall_open", cards, _listed(cards) or none)


def _related(view: InternalView, intent: Intent, name: str | None) -> Routed | None:
    assert intent.role
    for subject in [name] if name else [hit.id for hit in _meant(view, intent.rest)]:
        if cards := _across(view, subject, intent.role):
            return Routed("match", cards, _listed(cards))
    return (
        Routed("match", [], f"No such link to {_label(view, name)} is recorded.")
        if name and not _asks_for_type(view, intent)
        else None
    )


def _listing(view: InternalView, intent: Intent, name: str | None) -> Routed | None:
    """For a question that asks for a type or a flag, perhaps in an endeavour, and nothing else."""
    criteria, others = Criteria(), []
    for word in content_words(intent.rest):
        if word in wording.SUPERSEDED:
            criteria.flags = ["superseded"]
        elif (kind := _type_named(view, word)) and not (criteria.type and word == "project"):
            criteria.type = kind
        elif word not in wording.ASKING:
            others.append(word)
    if name and criteria.type == "project":
        criteria.type = None  # as in "the Thesis project"
    scope = name or _endeavor(view, " ".join(others))
    is_of_members = name and re.search(wording.MEMBERS, intent.rest)
    if not (criteria.type or criteria.flags or is_of_members) or (others and (name or not scope)):
        return None
    criteria.in_endeavor = scope
    cards = view.match(criteria).cards
    return Routed("match", cards, _listed(cards) or "Nothing matches.")


def _asks_for_type(view: InternalView, intent: Intent) -> bool:
    return any(_type_named(view, word) for word in content_words(intent.rest))


def _named_entity(view: InternalView, question: str) -> tuple[str | None, str]:
    """The longest run of words that names one entity, and the question with `@` in its place."""
    words = question.split()
    for length in range(min(len(words), MAX_NAME_WORDS), 0, -1):
        for start in range(len(words) - length + 1):
            run = " ".join(words[start : start + length])
            plain = run.rstrip("?!.,;:").strip("\"“”'").removesuffix("'s")
            is_a_cue = length == 1 and (len(wording.intents(run)) > 1 or _type_named(view, plain))
            for name in (run, plain) if topic_words(run) and not is_a_cue else ():
                if view.knows(name):
                    return name, " ".join([*words[:start], "@", *words[start + length :]])
    return None, question


def _hits(view: InternalView, words: str) -> list[Hit]:
    return view.find(words).cards or view.find(words, any_word=True).cards


def _meant(view: InternalView, rest: str) -> list[Hit]:
    """What a loose naming may mean: those with most of its words in their label come first."""
    words = " ".join(topic_words(rest))
    wanted = set(terms(words))
    hits = (hit for hit in view.find(words, any_word=True).cards if view.knows(hit.id))
    return sorted(
        hits, key=lambda hit: (-len(wanted & set(terms(hit.label))), "superseded" in hit.flags)
    )


def _endeavor(view: InternalView, rest: str) -> str | None:
    """One whose label has a word of the question, and which contains something."""
    wanted = set(terms(" ".join(topic_words(rest))))
    named = (hit.id for hit in _meant(view, rest) if wanted & set(terms(hit.label)))
    holding = (each for each in named if view.match(Criteria(in_endeavor=each), 0).total)
    return next((e for e in holding if view.expand(e).card.layer == "subject"), None)


def _across(view: InternalView, name: str, key: str) -> list[Card]:
    """Those of which `key: [[name]]` holds."""
    graph, role = view.graph, CAUSAL_KEYS[key]
    entity = find_entity(graph, name)
    edges = (e for e in graph.edges_at(entity, role.name) if (e.source == entity) == role.inverse)
    return [card(graph, each) for each in by_label(graph, (e.other_end(entity) for e in edges))]


def _type_named(view: InternalView, word: str) -> str | None:
    word = word.lower()
    word = next((kind for kind, words in wording.TYPE_WORDS.items() if word in words), word)
    spellings = (word, word.removesuffix("s"), word.removesuffix("es"))
    known = (
        s for s in spellings if s in KNOWING_TYPES or (s and view.match(Criteria(type=s), 0).total)
    )
    return next(known, None)


def _label(view: InternalView, name: str) -> str:
    return view.expand(name).card.label


def _listed(cards: Sequence[Card]) -> str:
    return "\n".join(c.label + (f" ({c.path}:{c.line})" if c.path else "") for c in cards)
