"""The operations that gather the passages and entities that bear on a subject."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.inferred.predictions import is_predicting, predicted
from laplasd.inferred.rows import Row, with_rows
from laplasd.memory import briefing, recall_counts, recalling, wider_search
from laplasd.memory.items import Mentioned
from laplasd.memory.recalling import Recalled
from laplasd.ops.now import Now, read_now
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Read, operation
from laplasd_indexer.answers import Passage, find_passages

MAX_INFERRED = 5
SHORT_PASSAGE = 60  # characters; it bounds how many passages an answer can need


class Recall(Read):
    query: Annotated[str, Meta(description="A subject or a question, in plain words.")]
    characters: Annotated[
        int, Meta(ge=200, le=100_000, description="About how long the answer may be.")
    ] = briefing.DEFAULT_CHARACTERS
    k: Annotated[int, Meta(ge=0, le=200, description="How many entities to list in `cards`.")] = 20
    include_forgotten: bool = False
    now: Now | None = None


class Recollection(Struct):
    cards: list[Recalled]
    text: str
    passages: list[Passage]
    inferred: list[Row] | UnsetType = UNSET  # only while such a layer is on


def recollect(context: ReadContext, given: Recall) -> Recollection:
    query, forgotten, now = given.query, given.include_forgotten, read_now(given.now)
    with context.view() as view:
        cards = recalling.recall(view, query, given.k, include_forgotten=forgotten)
        limit = given.characters // SHORT_PASSAGE
        found = find_passages(view, query, limit, now=now, include_forgotten=forgotten)
    passages = briefing.fitting(found, given.characters)
    text = briefing.as_text(passages, cards, has_more=len(passages) < len(found))
    return Recollection(cards, text, passages)


@operation(transports=EVERYONE)
def recall(context: ReadContext, given: Recall) -> Recollection:
    """Get the passages of notes, memories and PDFs that bear on a question or subject, best first.

    Start here. Each passage has its file, line number and date, and a question may name a time,
    such as "in March". What is flagged `superseded` is no longer true.
    """
    found = recollect(context, given)
    if not given.at:
        recall_counts.count(context.vault.root, [card.id for card in found.cards])
    return _with_inferred(context, given, found)


def _with_inferred(context: ReadContext, given: Recall, found: Recollection) -> Recollection:
    if given.at or not is_predicting(context):
        return found
    rows = predicted(context, [card.id for card in found.cards[:MAX_INFERRED]], MAX_INFERRED)
    notice, layers = None, context.vault.layers
    if layers.is_on("llm", "recall"):
        try:
            query = layers.llm().reworded(given.query)
        except LaplasdError as failure:
            notice = str(failure)
        else:
            known = {card.id for card in found.cards}
            more = recollect(context, structs.replace(given, query=query)).cards
            rows += [_extra_hit(card, query) for card in more if card.id not in known][
                :MAX_INFERRED
            ]
    return structs.replace(found, text=with_rows(found.text, rows, notice), inferred=rows)


def _extra_hit(card: Recalled, query: str) -> Row:
    text, source = recalling.as_text([card]).removeprefix("- "), Mentioned(card.id, card.label)
    reason = f"Found by “{query}”."
    return Row(
        layer="gll", kind="hit", source=source, confidence=card.score, text=text, reason=reason
    )


@operation(transports=EVERYONE)
def remind(context: ReadContext, given: Recall) -> Recollection:
    """Do the same as `recall`, under another name."""
    return recall(context, given)


@operation(transports=EVERYONE)
def dig_deeper(context: ReadContext, given: Recall) -> Recollection:
    """Do a `recall` that also searches file names and this device's other vaults.

    Use it when `recall` gives too little.
    """
    found = recollect(context, given)
    with context.view() as view:
        known = {card.id for card in found.cards}
        stages: dict[str, list[Recalled] | str] = {
            "This vault": list(found.cards),
            "File names": wider_search.in_file_names(view, given.query, given.k, known),
        }
    asked = {"query": given.query, "k": given.k, "by_assistant": given.by_assistant}
    for space in registry.spaces():
        if space.path != context.vault.root and not space.is_demo:
            title = f"Space {space.name}" + (f", from {space.source}" if space.source else "")
            stages[title] = wider_search.in_space(space, dict(asked))
    found.cards = [card for stage in stages.values() if isinstance(stage, list) for card in stage]
    texts = {
        title: stage if isinstance(stage, str) else recalling.as_text(stage)
        for title, stage in stages.items()
    }
    texts["This vault"] = found.text
    found.text = "\n\n".join(f"## {title}\n{text}" for title, text in texts.items())
    return _with_inferred(context, given, found)
