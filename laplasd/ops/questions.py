"""The operations that take a question in plain words.

All of them get one `Answer`, by one path. `route_recall` words it for a person. `recall` fits it to
a model's budget and adds the entities that come to mind, and `dig_deeper` looks further.
"""

import json
import subprocess
from typing import Annotated

from msgspec import UNSET, Meta, UnsetType, convert, structs

from laplasd.changes.items import Mentioned
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.inferred.predictions import is_predicting, predicted
from laplasd.inferred.rows import Row, with_rows
from laplasd.memory import briefing, recalling, weights
from laplasd.memory.recalling import Recalled
from laplasd.ops.read_context import ReadContext
from laplasd.ops.recent import edits_asked_about
from laplasd.ops.table import EVERYONE, Count, Now, Read, encode, operation, read_now
from laplasd.system import processes
from laplasd_indexer.query import MAX_QUERY
from laplasd_indexer.results import Answer

MAX_INFERRED = 5
SHORT_PASSAGE = 60  # characters; it bounds how many passages an answer can need
SPACE_SECONDS = 60


class Question(Read):
    query: Annotated[str, Meta(max_length=MAX_QUERY)]
    k: Annotated[Count, Meta(description="The most passages to return.")] = 30
    now: Now | None = None


class Recall(Read):
    query: Annotated[str, Meta(description="A subject or a question, in plain words.")]
    characters: Annotated[
        int, Meta(ge=200, le=100_000, description="About how long the answer may be.")
    ] = 4000
    k: Annotated[int, Meta(ge=0, le=200, description="How many entities to list in `cards`.")] = 20
    include_forgotten: bool = False
    now: Now | None = None


class Routed(Answer, kw_only=True):
    text: str  # the notices, the rows and the passages together


class Recollection(Routed, kw_only=True):
    cards: list[Recalled]
    inferred: list[Row] | UnsetType = UNSET  # only while such a layer is on


def _answer(context: ReadContext, given: Question | Recall, k: int, **options: bool) -> Answer:
    now = read_now(given.now)
    written = edits_asked_about(context, given.query, now)
    layers = context.vault.layers
    semantic = layers.semantic() if layers.is_usable("semantic") else None
    if semantic and (given.fresh or context.vault.socket is None):
        semantic.catch_up_briefly()
    unread = context.unread_attachments(given.fresh)
    with context.view_with_meaning() as view:
        found = view.ask(given.query, k, now=now, written=written, **options)
    found.notices += unread
    if semantic and found.ranked_by == "words" and (hindrance := semantic.hindrance()):
        found.notices.append(f"Only words were compared. {hindrance}")
    return found


@operation(tier="conditional", transports=EVERYONE)
def route_recall(context: ReadContext, given: Question) -> Routed:
    """Answer a question in plain words with the lines that bear on it, best first.

    It also understands questions about reasons, open tasks and what was written when.
    """
    found = _answer(context, given, given.k)
    if not (found.rows or found.passages):
        found.rows = [f"{each.label} ({each.path})" for each in found.cards] or ["Nothing found."]
    return Routed(**structs.asdict(found), text=briefing.in_full(found))


@operation(tier="conditional", transports=EVERYONE)
def recall(context: ReadContext, given: Recall) -> Recollection:
    """Get the passages of notes, memories and files that bear on a question or subject, best first.

    Start here. Each passage has its file, line number and date, and a question may name a time,
    such as "in March". It also lists reasons, open tasks or what was written, if asked for those.
    What is flagged `superseded` is no longer true.
    """
    found = _recollection(context, given)
    if not given.at:
        weights.count_recall(context.vault.root, [card.id for card in found.cards])
    return _with_inferred(context, given, found)


@operation(tier="conditional", transports=EVERYONE)
def remind(context: ReadContext, given: Recall) -> Recollection:
    """Do the same as `recall`, under another name."""
    return recall(context, given)


@operation(tier="conditional", transports=EVERYONE)
def dig_deeper(context: ReadContext, given: Recall) -> Recollection:
    """Do a `recall` that also searches file names and this device's other vaults.

    Use it when `recall` gives too little.
    """
    found = _recollection(context, given)
    with context.view() as view:
        by_name = recalling.by_file_name(view, given.query, given.k, {e.id for e in found.cards})
    stages = {"This vault": (found.cards, found.text), "File names": (by_name, "")}
    for space in registry.spaces():
        if space.path != context.vault.root and not space.is_demo:
            title = f"Space {space.name}" + (f", from {space.source}" if space.source else "")
            stages[title] = _in_space(space, given)
    found.cards = [card for cards, _ in stages.values() for card in cards]
    found.text = "\n\n".join(
        f"## {title}\n{text or recalling.as_text(cards)}" for title, (cards, text) in stages.items()
    )
    return _with_inferred(context, given, found)


def _recollection(context: ReadContext, given: Recall) -> Recollection:
    forgotten, most = given.include_forgotten, given.characters // SHORT_PASSAGE
    whole = _answer(context, given, most, include_forgotten=forgotten, brief=True)
    cards = _cards(context, given, given.query)
    found = briefing.fitted(whole, given.characters)
    text = briefing.in_brief(found, cards, has_more=found.passages != whole.passages)
    return Recollection(**structs.asdict(structs.replace(found, cards=cards)), text=text)


def _cards(context: ReadContext, given: Recall, query: str) -> list[Recalled]:
    with context.view() as view:
        return recalling.recall(view, query, given.k, include_forgotten=given.include_forgotten)


def _in_space(space: registry.Space, given: Recall) -> tuple[list[Recalled], str]:
    """Recalls in another space by running a command. Returns its cards, or why there are none."""
    command = processes.laplasd_command("call", "recall", "-", "--vault", space.path)
    asked = encode({"query": given.query, "k": given.k, "by_assistant": given.by_assistant})
    try:
        done = subprocess.run(command, input=asked, capture_output=True, timeout=SPACE_SECONDS)
    except subprocess.TimeoutExpired:
        return [], f"No answer in {SPACE_SECONDS} seconds. Run `laplasd start` there."
    if done.returncode:
        return [], done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    cards = convert(json.loads(done.stdout)["cards"], list[Recalled])
    return [structs.replace(each, stage="spaces", space=space.name) for each in cards], ""


def _with_inferred(context: ReadContext, given: Recall, found: Recollection) -> Recollection:
    if given.at or not is_predicting(context):
        return found
    known = [card.id for card in found.cards]
    rows = predicted(context, known[:MAX_INFERRED], MAX_INFERRED)
    notice, layers = None, context.vault.layers
    if layers.is_on("llm", "recall"):
        try:
            query = layers.llm().reworded(given.query)
        except LaplasdError as failure:
            notice = str(failure)
        else:
            more = [card for card in _cards(context, given, query) if card.id not in known]
            rows += [_extra_hit(card, query) for card in more[:MAX_INFERRED]]
    return structs.replace(found, text=with_rows(found.text, rows, notice), inferred=rows)


def _extra_hit(card: Recalled, query: str) -> Row:
    text, source = recalling.as_text([card]).removeprefix("- "), Mentioned(card.id, card.label)
    reason = f"Found by “{query}”."
    return Row(
        layer="gll", kind="hit", source=source, confidence=card.score, text=text, reason=reason
    )
