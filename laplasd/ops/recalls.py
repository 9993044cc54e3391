"""Operations that bring to mind what bears on a subject."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.inferred.predictions import is_predicting, predicted
from laplasd.inferred.rows import Row, with_rows
from laplasd.memory import digging, recalling, tally
from laplasd.memory.items import Mentioned
from laplasd.memory.recalling import Recalled
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Read, operation

INFERRED = 5


class Recall(Read):
    query: Annotated[str, Meta(description="A subject or a question, in plain words.")]
    k: Annotated[int, Meta(ge=0, le=200)] = 20
    include_forgotten: bool = False


class Recollection(Struct):
    cards: list[Recalled]
    text: str
    inferred: list[Row] | UnsetType = UNSET  # only while such a layer is on


def recollect(context: ReadContext, given: Recall) -> Recollection:
    with context.view() as view:
        cards = recalling.recall(
            view, given.query, given.k, include_forgotten=given.include_forgotten
        )
    return Recollection(cards, recalling.as_text(cards))


@operation(transports=EVERYONE)
def recall(context: ReadContext, given: Recall) -> Recollection:
    """What bears on a subject: the notes and memories that speak of it, and what is linked to them.

    Start here for context. `text` is a short briefing. Something `superseded` is no longer true.
    """
    found = recollect(context, given)
    if not given.at:
        tally.count(context.vault.root, [card.id for card in found.cards])
    return _with_inferred(context, given, found)


def _with_inferred(context: ReadContext, given: Recall, found: Recollection) -> Recollection:
    if given.at or not is_predicting(context):
        return found
    rows = predicted(context, [card.id for card in found.cards[:INFERRED]], INFERRED)
    notice, layers = None, context.vault.layers
    if layers.is_on("llm", "recall"):
        try:
            query = layers.llm().reworded(given.query)
        except LaplasdError as failure:
            notice = str(failure)
        else:
            known = {card.id for card in found.cards}
            more = recollect(context, structs.replace(given, query=query)).cards
            rows += [_extra_hit(card, query) for card in more if card.id not in known][:INFERRED]
    return Recollection(found.cards, with_rows(found.text, rows, notice), rows)


def _extra_hit(card: Recalled, query: str) -> Row:
    text, source = recalling.as_text([card]).removeprefix("- "), Mentioned(card.id, card.label)
    reason = f"Found by “{query}”."
    return Row(
        layer="gll", kind="hit", source=source, confidence=card.score, text=text, reason=reason
    )


@operation(transports=EVERYONE)
def remind(context: ReadContext, given: Recall) -> Recollection:
    """The same as `recall`."""
    return recall(context, given)


@operation(transports=EVERYONE)
def dig_deeper(context: ReadContext, given: Recall) -> Recollection:
    """When `recall` gives too little: also look in the names of files, and in the other spaces."""
    found = recollect(context, given)
    with context.view() as view:
        known = {card.id for card in found.cards}
        stages: dict[str, list[Recalled] | str] = {
            "This vault": list(found.cards),
            "File names": digging.in_file_names(view, given.query, given.k, known),
        }
    asked = {"query": given.query, "k": given.k, "by_assistant": given.by_assistant}
    for space in registry.spaces():
        if space.path != context.vault.root and not space.is_demo:
            title = f"Space {space.name}" + (f", from {space.source}" if space.source else "")
            stages[title] = digging.in_space(space, dict(asked))
    found.cards = [card for stage in stages.values() if isinstance(stage, list) for card in stage]
    found.text = "\n\n".join(
        f"## {title}\n{stage if isinstance(stage, str) else recalling.as_text(stage)}"
        for title, stage in stages.items()
    )
    return _with_inferred(context, given, found)
