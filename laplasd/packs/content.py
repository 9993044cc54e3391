"""The graph as a pack holds it: each entity with a unique label and its fields' final values."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any, NamedTuple

from msgspec import structs

from laplasd_indexer import View
from laplasd_indexer.names import bare_name, is_whole_note, members, normalize_name, path_of
from laplasd_indexer.notes import ALIAS_KEYS, LOCAL, STABLE_ID_PREFIX, Think


class Stamp(NamedTuple):
    """The last change to something, in the order of the columns `commit_sha` and `time`."""

    commit: str | None = None
    time: str = ""  # in UTC, so that it sorts as text


@dataclass
class Entity:
    label: str
    fields: dict[str, str] = field(default_factory=dict)  # without its aliases
    aliases: list[str] = field(default_factory=list)
    type: str | None = None
    is_knowing: bool = False
    origin: str = ""  # its path in the vault, or its name where it has no note
    stamp: Stamp = field(default_factory=Stamp)
    thinks: list[tuple[Think, Stamp]] = field(default_factory=list)
    conflicts: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def stable_id(self) -> str | None:
        written = self.fields.get("id", "")
        return written if written.startswith(STABLE_ID_PREFIX) else None


@dataclass
class Content:
    entities: dict[str, Entity] = field(default_factory=dict)  # by label
    edges: dict[tuple[str, str, str], Stamp] = field(default_factory=dict)  # source, role, target


def entity_id(label: str) -> str:
    """Returns the `id` that the format gives to a label."""
    return label.strip().lower().replace(" ", "_")


def label_key(label: str) -> str:
    """Returns a key that is equal for labels which any reader would take for one entity."""
    return entity_id(normalize_name(bare_name(label)))


def claim_label(label: str, taken: set[str]) -> str:
    """Returns `label`, numbered if it is taken, and adds its key to `taken`."""
    numbered = (f"{label} ({number})" for number in count(2))
    free = next(each for each in chain([label], numbered) if label_key(each) not in taken)
    taken.add(label_key(free))
    return free


def content_of(view: View, stamps: dict[str, Stamp]) -> Content:
    """Copies a graph. An edge that waits for approval is left out, since a pack cannot say so."""

    def latest(paths: Iterable[str | None]) -> Stamp:
        found = (stamps[path] for path in paths if path in stamps)
        return max(found, key=lambda stamp: (stamp.time, stamp.commit or ""), default=Stamp())

    labels, content = _labels(view), Content()
    for key, label in labels.items():
        folded = view.folded(key)
        winners = {
            name: stated for name, stated in folded.winners.items() if name not in ALIAS_KEYS
        }
        entity = content.entities[label] = Entity(
            label,
            {
                stated.field.key: ", ".join(members(stated.field.value))
                for stated in winners.values()
            },
            list(folded.aliases),
            view.type_of(key),
            folded.is_knowing,
            key.removeprefix(LOCAL).replace(LOCAL, "#"),
            latest([path_of(key), *(stated.path for stated in winners.values())]),
        )
        if entity.stable_id not in (None, view.id(key)):
            del entity.fields["id"]  # another entity has it
        for path, think in view.stated_thinks.rows(key):
            named = (labels.get(view.denote(ref, path) or "") for ref in think.mentions)
            own = structs.replace(think, subject="", line=0, mentions=list(filter(None, named)))
            entity.thinks.append((own, latest([path])))
    for edge in sorted(view.edges()):
        is_whole = edge.source in labels and edge.target in labels and edge.source != edge.target
        if is_whole and not view.is_waiting(edge):
            ends = labels[edge.source], edge.role, labels[edge.target]
            content.edges[ends] = latest(path for path, _ in view.stated(edge))
    return content


def _labels(view: View) -> dict[str, str]:
    """Gives each entity a unique label. Namesakes are told apart by path, or by a number."""
    entities = view.by_label(view.entities())
    plain = {each: bare_name(view.label(each)).strip() or "Untitled" for each in entities}
    uses, taken = Counter(map(label_key, plain.values())), set[str]()
    labels = {}
    for entity in sorted(entities, key=lambda each: uses[label_key(plain[each])] > 1):
        is_shared = uses[label_key(plain[entity])] > 1 and is_whole_note(entity)
        labels[entity] = claim_label(
            entity.rpartition(".")[0] if is_shared else plain[entity], taken
        )
    return {entity: labels[entity] for entity in entities}
