"""Hybrid search: scales the scores by wording and by meaning to one range, and adds them."""

from collections.abc import Iterator
from itertools import islice

from msgspec import structs

from laplasd.inferred.layer import text_of
from laplasd.inferred.sections import Section, sections
from laplasd.inferred.vectors import Near
from laplasd_indexer import View, paths
from laplasd_indexer.query import LOW_RANK, WIDTH, Words, conjuncts, read_query, sought_words
from laplasd_indexer.results import Hit, Hits

DEPTH = 30  # candidates from each side
MEANING = 0.5


def words_of(query: str) -> tuple[str, bool]:
    """Returns the words that the model reads, and whether the query has nothing else."""
    wanted = read_query(query)
    is_plain = all(isinstance(n, Words) and not n.is_quoted for n in conjuncts(wanted.tree))
    words = " ".join(each.text for each in sought_words(wanted.tree))
    return (wanted.text, True) if is_plain else (words, False)


def fused(view: View, query: str, near: list[Near], k: int, offset: int) -> Hits:
    """Ranks by both scores. With operators or quotes, meaning only reorders the lexical hits."""
    depth, is_plain = max(DEPTH, offset + k), words_of(query)[1]
    worded = view.find(query, depth, any_word=is_plain)
    worded = worded if worded.cards else view.find(query, depth)
    hits = {hit.id: hit for hit in worded.cards}
    scores = _scaled({hit.id: hit.score for hit in worded.cards}, 1 - MEANING, depth)
    meant: dict[str, tuple[str, Near]] = {}
    for each in near:
        if entity := entity_of(view, each):
            meant.setdefault(view.id(entity), (entity, each))
    cosines = {name: each.cosine for name, (_, each) in meant.items()}
    for name, score in _scaled(cosines, MEANING, DEPTH).items():
        is_low = paths.is_listed(meant[name][1].path, view.settings.rank_lower)
        if is_plain or name in hits:
            scores[name] = scores.get(name, 0) + score * (LOW_RANK if is_low else 1)

    def in_order() -> Iterator[Hit]:
        for name in sorted(scores, key=lambda name: (-scores[name], name)):
            if hit := hits.get(name) or _by_meaning(view, *meant[name]):
                yield structs.replace(hit, score=round(scores[name], 4))

    return Hits(list(islice(in_order(), offset, offset + k)), worded.notices)


def entity_of(view: View, near: Near) -> str | None:
    path, subject = near.path, near.subject
    if not view.files.get(path) or paths.is_listed(path, view.settings.hide_from_search):
        return None
    return view.denote(subject, path) if subject else path


def section_of(view: View, near: Near) -> Section | None:
    """Returns the matching section, or None if this view has other text or withholds it."""
    path = near.path
    found = sections(path, text_of(view, path), view.settings)
    standing = (each for each in found if not view.is_undone(path, each.line))
    return next((each for each in standing if each.digest == near.section), None)


def _scaled(scores: dict[str, float], top: float, depth: int) -> dict[str, float]:
    """Maps the best score to `top`, and the one at rank `depth` (else 0) to 0."""
    falling = sorted(scores.values(), reverse=True)
    low = falling[depth - 1] if len(falling) >= depth else min([0, *falling])
    span = (falling[0] - low if falling else 0) or 1
    return {
        name: top * max(score - low, (score - low) / 1000) / span for name, score in scores.items()
    }


def _by_meaning(view: View, entity: str, near: Near) -> Hit | None:
    section = section_of(view, near)
    if section is None:
        return None
    path = near.path
    summary = structs.asdict(view.card(entity))
    summary["line"] = section.line if paths.is_note(path, view.settings) else 1
    return Hit(
        **summary,
        found_in=path,
        score=0,
        snippet=" ".join(section.body[:WIDTH].split()),
        highlights=[],
        heading=section.heading or None,
        page=None,
        matched="meaning",
    )
