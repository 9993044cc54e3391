"""Finds the entities for `recall` by spreading activation: from text hits along weighted links."""

import heapq
from collections.abc import Collection
from typing import NamedTuple

from msgspec import structs

from laplasd.memory.memories import is_memory, text_of
from laplasd.memory.weights import Weights
from laplasd_indexer import View
from laplasd_indexer.names import members
from laplasd_indexer.results import Card

HOPS, DECAY_PER_HOP = 3, 0.6
CAUSAL, CONTAINING, TYPED, LINKED = 0.9, 0.7, 0.6, 0.4  # weights before any reinforcement
MAX_SPREADING = 40  # entities in each hop
MAX_NEIGHBOURS = 100
TEXT_BUDGET, MAX_GIST = 8000, 600


class Recalled(Card):
    """The card of a recalled entity, with how it was reached and a line about it."""

    score: float
    gist: str
    hops: int = 0
    via: str | None = None  # the label of the entity that led to it
    stage: str = "recall"
    space: str | None = None


class _Activation(NamedTuple):
    level: float
    hops: int = 0
    via: str | None = None


def recall(view: View, query: str, k: int, *, include_forgotten: bool = False) -> list[Recalled]:
    weights = Weights(view)

    def is_shown(entity: str) -> bool:
        facts = view.facts(entity)
        is_hidden = not include_forgotten and view.is_forgotten(entity)
        return not is_hidden and not (facts and facts.is_template)

    seeds = _seeds(view, query, 2 * k + 10)
    reached = {
        entity: _Activation(level) for entity, (level, _) in seeds.items() if is_shown(entity)
    }
    frontier = dict(reached)
    for hops in range(1, HOPS + 1):
        spreading = heapq.nsmallest(
            MAX_SPREADING, frontier.items(), key=lambda e: (-e[1].level, e[0])
        )
        frontier = {}
        for entity, reach in spreading:
            for other, weight in _neighbours(view, weights, entity):
                level = reach.level * weight * DECAY_PER_HOP
                if (other not in reached or level > reached[other].level) and is_shown(other):
                    reached[other] = frontier[other] = _Activation(level, hops, view.label(entity))

    scores = {e: round(reach.level * view.confidence(e), 4) for e, reach in reached.items()}
    return [
        Recalled(
            **structs.asdict(view.card(entity)),
            score=scores[entity],
            hops=reached[entity].hops,
            via=reached[entity].via,
            gist=_gist(view, entity, seeds[entity][1] if entity in seeds else ""),
        )
        for entity in heapq.nsmallest(k, scores, key=lambda each: (-scores[each], view.id(each)))
    ]


def by_file_name(view: View, query: str, k: int, known: Collection[str]) -> list[Recalled]:
    """Finds further files, attachments too, whose path contains words of the query."""
    shares = view.in_file_names(query)
    found = (path for path in shares if view.id(path) not in known and not view.is_forgotten(path))
    return [
        Recalled(
            **structs.asdict(view.card(path)),
            score=round(shares[path], 4),
            gist=path,
            stage="file names",
        )
        for path in heapq.nsmallest(k, found, key=lambda path: (-shares[path], path))
    ]


def _neighbours(view: View, weights: Weights, entity: str) -> list[tuple[str, float]]:
    plain = unreinforced(view, entity)
    weighed = (
        (other, weights.weight(entity, other, plain.get(other, 0)))
        for other in {*plain, *weights.partners(entity)}
    )
    return heapq.nsmallest(MAX_NEIGHBOURS, weighed, key=lambda each: (-each[1], each[0]))


def unreinforced(view: View, entity: str) -> dict[str, float]:
    """Maps an entity's neighbours to the weights that the kinds of their links give."""
    found = dict.fromkeys(view.linked_with(entity), LINKED)
    for key in view.edges_at(entity):
        weight = CAUSAL if key.is_causal else CONTAINING if key.parent else TYPED
        other = key.other_end(entity)
        found[other] = max(weight, found.get(other, 0))
    found.pop(entity, None)
    return found


def as_text(cards: list[Recalled]) -> str:
    """Lists the cards, one a line, within `TEXT_BUDGET`."""
    lines: list[str] = []
    room = TEXT_BUDGET
    for each in cards:
        about = ", ".join(
            filter(None, (each.type, each.date, *each.flags, each.via and f"via {each.via}"))
        )
        line = f"- {each.label}" + f" ({about})" * bool(about) + f": {each.gist}" * bool(each.gist)
        if (room := room - len(line) - 1) < 0:
            lines.append(f"… and {len(cards) - len(lines)} more.")
            break
        lines.append(" ".join(line.split()))
    return "\n".join(lines) or "Nothing comes to mind."


def _seeds(view: View, query: str, count: int) -> dict[str, tuple[float, str]]:
    """Maps the best text hits to their activation level and snippet."""
    find = view.find_briefly
    hits = find(query, count, any_word=True).cards or find(query, count).cards
    best = hits[0].score if hits else 0
    seeds = {}
    for hit in hits:
        for entity in view.entities_named(hit.id)[:1] or [hit.path or hit.id]:
            seeds[entity] = (hit.score / best if best else 1, hit.snippet if hit.path else "")
    return seeds


def _gist(view: View, entity: str, snippet: str) -> str:
    if is_memory(view, entity):
        gist = text_of(view, entity)
    else:
        stated = (each.field for each in view.folded(entity).winners.values())
        fields = (f for f in stated if f.key not in ("id", "type"))
        gist = snippet or "; ".join(f"{f.key}: {', '.join(members(f.value))}" for f in fields)
    gist = gist.strip()
    if gist.rstrip(".") == view.label(entity):
        return ""
    return gist if len(gist) <= MAX_GIST else gist[:MAX_GIST] + "…"
