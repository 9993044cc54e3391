"""Hybrid search: scales the scores by wording and by meaning to one range, and adds them."""

from collections.abc import Iterable

from msgspec import structs

from laplasd_indexer import View, paths
from laplasd_indexer.query import (
    LOW_RANK,
    WIDTH,
    Close,
    Near,
    Words,
    conjuncts,
    read_query,
    sought_words,
)
from laplasd_indexer.results import Hit, Hits

DEPTH = 30  # candidates from each side
MEANING = 0.5


def words_of(query: str) -> tuple[str, bool]:
    """Returns the words that the model reads, and whether the query has nothing else."""
    wanted = read_query(query)
    is_plain = all(isinstance(n, Words) and not n.is_quoted for n in conjuncts(wanted.tree))
    words = " ".join(each.text for each in sought_words(wanted.tree))
    return (wanted.text, True) if is_plain else (words, False)


def entities(view: View, nearest: Iterable[Near], count: int) -> list[Close]:
    """Returns the closest entities, each at its closest chunk."""
    found: dict[str, Close] = {}
    for each in view.closest(nearest):
        if len(found) == count:
            break
        found.setdefault(each.entity, each)
    return list(found.values())


def fused(view: View, query: str, nearest: Iterable[Near], k: int, offset: int) -> Hits:
    """Ranks by both scores. With operators or quotes, meaning only reorders the lexical hits."""
    depth, is_plain = max(DEPTH, offset + k), words_of(query)[1]
    worded = view.find(query, depth, any_word=is_plain)
    worded = worded if worded.cards else view.find(query, depth)
    hits = {hit.id: hit for hit in worded.cards}
    scores = _scaled({hit.id: hit.score for hit in worded.cards}, 1 - MEANING, depth)
    meant = {view.id(each.entity): each for each in entities(view, nearest, depth + DEPTH)}
    for name, score in _scaled(
        {n: each.cosine for n, each in meant.items()}, MEANING, DEPTH
    ).items():
        is_low = paths.is_listed(meant[name].document.path, view.settings.rank_lower)
        if is_plain or name in hits:
            scores[name] = scores.get(name, 0) + score * (LOW_RANK if is_low else 1)
    page = sorted(scores, key=lambda name: (-scores[name], name))[offset : offset + k]
    cards = [
        structs.replace(hits.get(name) or _hit(view, meant[name]), score=round(scores[name], 4))
        for name in page
    ]
    return Hits(cards, worded.notices)


def _scaled(scores: dict[str, float], top: float, depth: int) -> dict[str, float]:
    """Maps the best score to `top`, and the one at rank `depth` (else 0) to 0."""
    falling = sorted(scores.values(), reverse=True)
    low = falling[depth - 1] if len(falling) >= depth else min([0, *falling])
    span = (falling[0] - low if falling else 0) or 1
    return {
        name: top * max(score - low, (score - low) / 1000) / span for name, score in scores.items()
    }


def _hit(view: View, close: Close) -> Hit:
    document, chunk = close.document, close.chunk
    summary = structs.asdict(view.card(close.entity))
    summary["line"] = chunk.line if paths.is_note(document.path, view.settings) else 1
    return Hit(
        **summary,
        found_in=document.path,
        score=0,
        snippet=chunk.text.rpartition("\n")[2][:WIDTH],
        highlights=[],
        heading=document.heading_above(chunk.line),
        page=document.page or None,
        part=document.part,
        matched="meaning",
    )
