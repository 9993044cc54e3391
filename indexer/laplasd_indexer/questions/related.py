"""Finds notes that are like an entity, and lines that name it without a link, with no model."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import structs

from laplasd_indexer import paths
from laplasd_indexer.names import WIKILINK
from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.finding import Search
from laplasd_indexer.results import Similar, UnlinkedMention
from laplasd_indexer.search.analysis import UNSPACED
from laplasd_indexer.syntax import masking

KEY_WORDS = 24
MAX_TEXT_READ = 20_000  # characters of the entity's own note
LINKS_COMPARED = 100
MAX_SHARING_NOTES = 100  # a link that more notes than this share says nothing about two of them
NAMES_SOUGHT = 8
NOTES_SEARCHED = 40  # for each name
MAX_MENTIONS = 50
MENTION_CONTEXT = 100  # characters on each side of a mention

_FUSION = 10  # reciprocal rank fusion's constant
_WORD = lazy_pattern(rf"(?=([{UNSPACED}]{{2}}))|([^\W\d_{UNSPACED}]{{3,30}})")
_ADDRESS = lazy_pattern(r"\]\([^()\n]*\)|\b[a-z]{2,10}://\S+")
_LINK = lazy_pattern(rf"{WIKILINK.pattern}|\[[^\[\]\n]*(?=\]\()|(?<!\S)#[^\s#]+|{_ADDRESS.pattern}")
_SPACED_LETTER = rf"[^\W{UNSPACED}]"


def similar(view: BaseView, entity: str, k: int) -> list[Similar]:
    """Ranks notes once by their wording and once by shared links, and fuses the two rankings."""
    own = view.find_entity(entity)
    alike = Search(view, _key_words(view, own), any_word=True).matches(k + 5)
    by_words = [each.document.path for each in alike]
    weights, shared = _shared_links(view, own)
    by_links = sorted(weights, key=lambda path: (-weights[path], path))[: k + 5]
    scores: dict[str, float] = {}
    for ranking in (by_words, by_links):
        notes = (path for path in ranking if path != own and _is_ordinary_note(view, path))
        for rank, path in enumerate(notes):
            scores[path] = scores.get(path, 0) + 1 / (_FUSION + rank)
    best = sorted(scores, key=lambda path: -scores[path])[:k]
    return [
        Similar(**structs.asdict(view.card(path)), shared=shared.get(path, [])[:5]) for path in best
    ]


def unlinked_mentions(view: BaseView, entity: str) -> list[UnlinkedMention]:
    """Returns the lines of other notes whose prose has the entity's label or an alias."""
    own = view.find_entity(entity)
    spellings = dict.fromkeys([view.label(own), *view.folded(own).aliases])
    names = [name for name in spellings if 1 < len(name) <= 200 and name.strip()][:NAMES_SOUGHT]
    phrases = ('"' + re.sub('["“”]', " ", name) + '"' for name in names)
    found = dict.fromkeys(
        hit.document.path for each in phrases for hit in Search(view, each).matches(NOTES_SEARCHED)
    )
    pattern = re.compile("|".join(map(_whole_name, sorted(names, key=len)[::-1])), re.IGNORECASE)
    mentions = (
        mention
        for path in found
        if path != own and _is_ordinary_note(view, path)
        for mention in _mentions_in(view, path, pattern)
    )
    return sorted(islice(mentions, MAX_MENTIONS))


def _is_ordinary_note(view: BaseView, path: str) -> bool:
    facts = view.facts(path)
    return facts is not None and not facts.is_template and paths.is_entity(path)


def _key_words(view: BaseView, entity: str) -> str:
    """Returns an entity's name and its note's frequent long words, as a query for similar notes.

    Length stands in for a stop list, since in any language the common words are short.
    """
    prose = "\n".join(view.tree(entity).masked)[:MAX_TEXT_READ]
    counts = Counter(_words(masking.blank_matches(_ADDRESS, prose)))

    def weight(word: str) -> float:
        return (1 + math.log(counts[word])) * min(len(word.encode()) - 2, 6)

    words = [*_words(view.label(entity)), *sorted(counts, key=weight, reverse=True)]
    return " ".join(islice(dict.fromkeys(words), KEY_WORDS))


def _words(text: str) -> list[str]:
    """Returns a text's words or, in a script without spaces, its pairs of characters."""
    return [pair or word for pair, word in _WORD.findall(text.lower())]


def _shared_links(view: BaseView, entity: str) -> tuple[dict[str, float], dict[str, list[str]]]:
    """Finds the notes that share link targets with it: their Adamic-Adar weights and the labels."""
    facts = view.facts(entity)
    refs = facts.refs[:LINKS_COMPARED] if facts else ()
    targets = {view.denote(ref, entity): ref for ref in refs}
    weights: dict[str, float] = {}
    shared: dict[str, list[str]] = {}
    for target, ref in targets.items():
        if target is None or target == entity:
            continue
        linking = {
            path for path, _ in islice(view.mentions.of(target, [ref]), MAX_SHARING_NOTES + 1)
        }
        for path in linking - {entity} if len(linking) <= MAX_SHARING_NOTES else ():
            weights[path] = weights.get(path, 0) + 1 / math.log(1 + len(linking))
            shared.setdefault(path, []).append(view.label(target))
    return weights, shared


def _whole_name(name: str) -> str:
    before = f"(?<!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, name[0]) else ""
    after = f"(?!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, name[-1]) else ""
    return before + r"[ \t\xa0]+".join(map(re.escape, name.split())) + after


def _mentions_in(view: BaseView, path: str, names: re.Pattern[str]) -> Iterator[UnlinkedMention]:
    label, tree = view.label(path), view.tree(path)
    for line, (written, prose) in enumerate(zip(tree.lines, tree.masked, strict=True), 1):
        if found := names.search(prose) and names.search(masking.blank_matches(_LINK, prose)):
            start, end = found.span()
            before = written[:start].lstrip()
            before = before if len(before) <= MENTION_CONTEXT else "…" + before[-MENTION_CONTEXT:]
            after = written[end:].rstrip()
            after = after if len(after) <= MENTION_CONTEXT else after[:MENTION_CONTEXT] + "…"
            span = (len(before), len(before) + end - start)
            yield UnlinkedMention(path, line, label, before + written[start:end] + after, [span])
