"""Operations of the inferred layers, which are the optional features that use a model.

The `semantic` layer searches by meaning, `gnn` predicts links, and `llm` asks a local language
model. A person turns each on with `set_layer`.
"""

from typing import Annotated

from msgspec import Meta, Struct, structs

from laplasd.changes.items import Mentioned
from laplasd.errors import LaplasdError
from laplasd.inferred import consent, ocr, prompts
from laplasd.inferred.consent import LayerName, Switch
from laplasd.inferred.layers import LayerStatus
from laplasd.inferred.predictions import predicted
from laplasd.inferred.rows import Row, with_rows
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import recalling
from laplasd.memory.recalling import Recalled
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Name, Parameters, Read, operation
from laplasd_indexer.results import Card

MAX_DISTILLED = 12_000

Few = Annotated[int, Meta(ge=0, le=200)]


class SwitchRow(Struct):
    name: str
    on: bool
    summary: str


class LayerRow(LayerStatus, kw_only=True):
    name: str
    on: bool
    summary: str
    consent: str  # what a person agrees to by turning it on
    installed: bool
    switches: list[SwitchRow]


class LayerList(Struct):
    layers: list[LayerRow]


@operation()
def layers(vault: ServedVault) -> LayerList:
    """List the optional features that use a model, with the state and switches of each.

    `consent` is the text that a person agrees to by turning one on.
    """
    _learn_languages(vault)
    return _listed(vault)


def _learn_languages(vault: ServedVault) -> None:
    """Waits for the first index, since the notes' languages decide which models are offered."""
    if not vault.index.ready:
        vault.catch_up()


def _listed(vault: ServedVault) -> LayerList:
    known, tier = vault.layers, vault.layers.suitable_tier()
    switches = [SwitchRow(s, known.is_on("llm", s), text) for s, text in consent.SWITCHES.items()]
    return LayerList(
        [
            LayerRow(
                **structs.asdict(known.status(name)),
                name=name,
                on=known.is_on(name),
                summary=summary,
                consent=consent.consent_text(name, vault.device, tier),
                installed=bool(ocr.installed())
                if name == "ocr"
                else not consent.what_to_install(name),
                switches=switches if name == "llm" else [],
            )
            for name, summary in consent.SUMMARIES.items()
        ]
    )


class SetLayer(Parameters):
    name: LayerName
    on: bool
    switches: dict[Switch, bool] = {}
    consent: bool = False


@operation(effect="human write")
def set_layer(vault: ServedVault, given: SetLayer) -> LayerList:
    """Turn an optional feature, or some of its switches, on or off on this device.

    Turning anything on needs `consent`.
    """
    known, wants_meaning = vault.layers, given.on and given.name == "semantic"
    if wants_meaning or given.name == "ocr":
        _learn_languages(vault)
    if given.switches and given.name != "llm":
        raise LaplasdError("invalid", "Only the llm layer has switches. Leave them out.")
    is_more = not known.is_on(given.name) or any(given.switches.values())
    if given.on and is_more and not given.consent:
        text = consent.consent_text(given.name, vault.device, known.suitable_tier())
        raise LaplasdError("forbidden", f"{text} To agree, send `consent: true`.")
    if not given.on:
        known.disable(given.name)
    elif given.name == "llm" and not given.switches and not known.is_on("llm"):
        known.enable("llm", dict.fromkeys(consent.ON_REQUEST, True))
    elif given.consent or not wants_meaning:  # enabling that again may bring other models
        known.enable(given.name, given.switches)
    if wants_meaning and vault.socket is None:
        known.semantic().work()  # no daemon will, and no question may wait for a download
    return _listed(vault)


class Predictions(Struct):
    inferred: list[Row]


@operation(tier="non-deterministic")
def predictions(context: ReadContext, entity: Name | None = None, k: Few = 20) -> Predictions:
    """List the predicted links and insights that wait for the person's verdict.

    The list is empty while the `gnn` and `llm` layers are off.
    """
    names = [entity] if entity else None
    return Predictions([] if context.commit else predicted(context, names, k))


class SubjectRequest(Read):
    """The parameters of an operation that works on a subject, which may be given in three ways."""

    query: Annotated[str | None, Meta(description="A subject or a question.")] = None
    entity: Name | None = None
    text: Annotated[str | None, Meta(description="In place of `query`.")] = None
    k: Few = 12

    @property
    def subject(self) -> str:
        if not (subject := self.query or self.text or self.entity):
            raise LaplasdError("invalid", "Send `query`, `entity` or `text`.")
        return subject


class Inference(Struct):
    """The recalled entities, with the model's prose in `text` and its claims in `inferred`."""

    cards: list[Card]
    text: str
    inferred: list[Row]
    model: str | None


def _recalled(context: ReadContext, given: SubjectRequest) -> tuple[list[Recalled], str]:
    """Recalls the entities that bear on the subject, and returns them as cards and as text."""
    with context.view() as view:
        label = view.label(view.find_entity(given.entity)) if given.entity else ""
        words = " ".join(filter(None, (label, given.query, given.text))) or given.subject
        cards = recalling.recall(view, words, given.k)
    return cards, recalling.as_text(cards)


def _prompt_notes(context: ReadContext, given: SubjectRequest) -> str:
    """Returns the notes for a prompt, without what is withheld from assistants."""
    notes = _recalled(ReadContext(context.vault, given.at, by_assistant=True), given)[1]
    return f"Notes:\n{notes}\n\nSubject: {given.subject[:2000]}"


def _with_prose(
    context: ReadContext, given: SubjectRequest, task: str, *, is_optional: bool
) -> Inference:
    """Recalls the subject, and adds the model's answer to `task`.

    If the model `is_optional`, the recalled notes are returned alone when it is off or fails.
    """
    known = context.vault.layers
    is_off = is_optional and not known.is_on("llm", "insights")
    llm = None if is_off else known.llm()
    cards, text = _recalled(context, given)
    if llm is None:
        return Inference(list(cards), text, [], None)
    try:
        prose = llm.prose(task, _prompt_notes(context, given))
    except LaplasdError as failure:
        if not is_optional:
            raise
        return Inference(list(cards), with_rows(text, [], str(failure)), [], None)
    return Inference(list(cards), with_rows(text, [], prose), [], llm.model)


@operation(tier="mixed", transports=EVERYONE)
def develop(context: ReadContext, given: SubjectRequest) -> Inference:
    """Gather the notes that a plan for a subject should build on.

    If the llm layer is on, the local model adds a plan.
    """
    return _with_prose(context, given, prompts.PLAN, is_optional=True)


@operation(tier="mixed", transports=EVERYONE)
def predict(context: ReadContext, given: SubjectRequest) -> Inference:
    """Gather the notes that bear on a subject's risks.

    If the llm layer is on, the local model adds its view of those risks.
    """
    return _with_prose(context, given, prompts.RISKS, is_optional=True)


@operation(tier="non-deterministic", transports=EVERYONE)
def llm_query(context: ReadContext, given: SubjectRequest) -> Inference:
    """Have the local model answer a question from what `recall` finds. It needs the llm layer."""
    return _with_prose(context, given, prompts.ANSWER, is_optional=False)


@operation(tier="non-deterministic", transports=EVERYONE)
def insights(context: ReadContext, given: SubjectRequest) -> Inference:
    """Have the local model draw conclusions from several notes. It needs the llm layer."""
    llm = context.vault.layers.llm("insights")
    if not (given.query or given.text or given.entity):
        with context.view() as view:
            given.query = " ".join(each.label for each in view.anchors(5).cards) or "notes"
    cards, text = _recalled(context, given)
    about = Mentioned(cards[0].id, cards[0].label) if cards else None
    found = llm.insights(_prompt_notes(context, given), about) if about else []
    return Inference(list(cards), with_rows(text, found), found, llm.model)


@operation(tier="non-deterministic", transports=EVERYONE)
def llm_distill(context: ReadContext, given: SubjectRequest) -> Inference:
    """Have the local model list the facts in a text or a note. It needs the llm layer.

    Nothing is saved.
    """
    llm, text = context.vault.layers.llm("distill"), given.subject
    if given.entity and text == given.entity:
        with ReadContext(context.vault, given.at, by_assistant=True).view() as view:
            text = view.read(given.entity).text
    if len(text) > MAX_DISTILLED:
        raise LaplasdError(
            "too_large", f"It can read {MAX_DISTILLED:,} characters. Send it in parts."
        )
    found = llm.facts(prompts.DISTILL, text)
    return Inference([], with_rows("", found), found, llm.model)


@operation(tier="non-deterministic", transports=EVERYONE)
def gnn_neighbors(context: ReadContext, given: SubjectRequest) -> Inference:
    """List what an entity is not linked to, but probably should be. It needs the gnn layer."""
    gnn = context.vault.layers.gnn()
    context.vault.catch_up()
    gnn.work()
    with context.view() as view:
        if given.entity:
            names = [view.id(view.find_entity(given.entity))]
        else:
            names = [hit.id for hit in view.find(given.subject, 1, any_word=True).cards]
    found = [row for row in predicted(context, names, given.k, least=0) if row.layer == "gnn"]
    with context.view() as view:
        cards = [view.card(view.find_entity(row.target.id)) for row in found if row.target]
    return Inference(cards, with_rows("", found), found, gnn.model)
