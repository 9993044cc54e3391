"""Merges the graphs of two packs.

Two entities are joined only if an id, a shared history or an alias map says that they are one.
"""

import hashlib
import json
import time
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import Struct, structs

from laplasd.errors import LaplasdError
from laplasd.packs import reading, seal, writing
from laplasd.packs.compiling import in_utc
from laplasd.packs.content import Content, Entity, Stamp, claim_label, label_key
from laplasd.packs.file import OWN_HASH, OWN_TABLES, Pack, quoted
from laplasd_indexer.names import comparable, some_of
from laplasd_indexer.notes import field_identity

MAX_NAMED = 10
_NOT_CARRIED = (*writing.SCHEMA, "timestamps")

_PROPOSAL = """\
# `same` maps a label in the second pack to the same thing's label in the first. Delete a line that
# is wrong. If two different things have one name, move the line to `rename`, with a new label.
"""


class Aliases(Struct, forbid_unknown_fields=True):
    """An alias map. Its keys are labels in the second pack."""

    same: dict[str, str] | None = None
    rename: dict[str, str] | None = None


class PackSide:
    """One of the two packs, with its graph and its commits."""

    def __init__(self, pack: Pack) -> None:
        self.pack, self.graph, self.head = pack, reading.graph(pack), reading.head(pack)
        self.content = reading.content(pack, self.graph)
        self.commits = pack.texts("commits", "sha", "time", "author", "parents")
        self.roots = {row[0] for row in self.commits if row[3] == "[]"}


def merge(
    first: str, second: str, target: str, aliases: str | None, *, siblings: bool, timestamp: bool
) -> dict[str, int]:
    """Writes the union of two packs' graphs to a new sealed pack, and returns its counts."""
    with (
        seal.verified(first) as (one, _),
        seal.verified(second) as (other, _),
        writing.sealed_into(target, timestamp=timestamp) as unsealed,
    ):
        sides = PackSide(one), PackSide(other)
        return _merge(*sides, _read_aliases(aliases), unsealed, siblings=siblings)


def propose_aliases(first: str, second: str, target: str) -> int:
    """Drafts a map of the entities that two packs seem to share, and returns how many it pairs."""
    with seal.verified(first) as (one, _), seal.verified(second) as (other, _):
        same = _similar_labels(PackSide(one), PackSide(other))
    with open(target, "x", encoding="utf-8") as stream:
        stream.write(_PROPOSAL + yaml.safe_dump({"same": same}, allow_unicode=True) + "rename:\n")
    return len(same)


def _read_aliases(file: str | None) -> Aliases:
    try:
        written = yaml.load(Path(file).read_bytes(), yaml.BaseLoader) if file else None
        return msgspec.convert({k: v or None for k, v in dict(written or {}).items()}, Aliases)
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise LaplasdError("invalid", f"{file} is no alias map ({cause}). Correct it.") from error


def _similar_labels(one: PackSide, other: PackSide) -> dict[str, str]:
    """Pairs the labels that are alike, among those that nothing else has paired."""
    declared = _known_pairs(one, other)
    by_name = {label_key(label): label for label in one.content.entities}
    free = one.content.entities.keys() - declared.values()
    same = {}
    for label in (each for each in other.content.entities if each not in declared):
        alike = (one.graph.label(entity) for entity in one.graph.similar_entities(label))
        if match := by_name.get(label_key(label)) or next((e for e in alike if e in free), None):
            same[label] = match
    return same


def _merge(
    one: PackSide, other: PackSide, aliases: Aliases, file: str, *, siblings: bool
) -> dict[str, int]:
    """Writes the merged pack, unless two entities have one name and nothing says they are one."""
    same, renamed = _known_pairs(one, other) | (aliases.same or {}), aliases.rename or {}
    _refuse_unclear_names(one, other, same, renamed)
    merged, taken = Content(), set[str]()
    entities = _without_thinks(one.content)
    heads = dict.fromkeys(entities, one.head)
    losers: list[tuple[Entity, str, str]] = []
    targets = {label: same.get(label, f"\0{label}") for label in other.content.entities}
    for label, entity in _without_thinks(other.content).items():
        entity.label = renamed.get(label, label)
        key, rivals = targets[label], [(entity, other.head)]
        rivals += [(entities[key], heads[key])] if key in entities else []
        *older, (entities[key], heads[key]) = sorted(rivals, key=lambda r: (r[0].stamp.time, r[1]))
        for loser in older:
            losers += ((entities[key], *lost) for lost in _absorb(entities[key], *loser))
    for entity in entities.values():
        entity.label = claim_label(entity.label, taken)
        merged.entities[entity.label] = entity
    for side, key_of in ((one, {label: label for label in one.content.entities}), (other, targets)):
        _copy_edges_and_thinks(
            side.content, {label: entities[key].label for label, key in key_of.items()}, merged
        )
    for winner, key, value in losers if siblings else ():
        if field_identity(key) in ("what", "why"):
            label = claim_label(f"{winner.label} (other {key})", taken)
            fields = {key: value} | ({"type": winner.type} if winner.type else {})
            merged.entities[label] = Entity(
                label, fields, [], winner.type, winner.is_knowing, "", winner.stamp
            )
            merged.edges[label, "contradicts", winner.label] = winner.stamp
    _write(one, other, merged, file)
    sizes = {"entities": len(merged.entities), "edges": len(merged.edges)}
    return sizes | {"unified": len(same), "conflicts": len(losers)}


def _without_thinks(content: Content) -> dict[str, Entity]:
    return {label: deepcopy(replace(e, thinks=[])) for label, e in content.entities.items()}


def _known_pairs(one: PackSide, other: PackSide) -> dict[str, str]:
    """Maps labels in the second pack to those in the first that have the same id or path."""
    mine = one.content.entities.values()
    by_id = {each.stable_id: each.label for each in mine if each.stable_id}
    by_origin = {
        each.origin: each.label for each in mine if each.origin and one.roots & other.roots
    }
    found = (
        (each.label, by_id.get(each.stable_id or "") or by_origin.get(each.origin))
        for each in other.content.entities.values()
    )
    return {label: match for label, match in found if match}


def _refuse_unclear_names(
    one: PackSide, other: PackSide, same: dict[str, str], renamed: dict[str, str]
) -> None:
    mine, theirs = one.content.entities, other.content.entities
    if unknown := [*({*same, *renamed} - theirs.keys()), *({*same.values()} - mine.keys())]:
        raise LaplasdError(
            "invalid", f"The alias map names “{min(unknown)}”, which that pack lacks. Correct it."
        )
    names = set(map(label_key, mine))
    if clashing := [n for n in theirs if n not in same and label_key(renamed.get(n, n)) in names]:
        named = some_of(clashing, MAX_NAMED)
        raise LaplasdError(
            "ambiguous",
            f"Both packs have {named}, and nothing says that they are the same. "
            "Draft a map with --propose-aliases FILE, edit it, and pass --aliases.",
            clashing,
        )


def _absorb(winner: Entity, loser: Entity, source: str) -> list[tuple[str, str]]:
    """Adds the older entity's fields and names to the newer. Returns the values that lost."""
    keys, lost = {field_identity(key): key for key in winner.fields}, []
    for key, rows in loser.conflicts.items():
        known = winner.conflicts.setdefault(key, [])
        known += (row for row in rows if row not in known)
    for key, value in loser.fields.items():
        kept = winner.fields.setdefault(keys.get(field_identity(key), key), value)
        if comparable(kept) != comparable(value):
            row: dict[str, Any] = {"value": value, "from": source, "time": loser.stamp.time}
            winner.conflicts.setdefault(key, []).append(row)
            lost.append((key, value))
    names = dict.fromkeys([*winner.aliases, *loser.aliases, loser.label])
    winner.aliases = [name for name in names if name != winner.label]
    if not winner.type:
        winner.type, winner.is_knowing = loser.type, loser.is_knowing
    return lost


def _copy_edges_and_thinks(content: Content, labels: dict[str, str], merged: Content) -> None:
    """Copies one side's edges and dated remarks into `merged`, under their new labels."""
    for (source, role, target), stamp in content.edges.items():
        ends = [labels[source], labels[target]]
        first, second = sorted(ends) if role == "contradicts" else ends
        if first != second:
            merged.edges.setdefault((first, role, second), stamp)
    for label, entity in content.entities.items():
        thinks = merged.entities[labels[label]].thinks
        for think, stamp in entity.thinks:
            carried = structs.replace(think, mentions=[labels[name] for name in think.mentions])
            if all(carried != known for known, _ in thinks):
                thinks.append((carried, stamp))


def _write(one: PackSide, other: PackSide, merged: Content, file: str) -> None:
    heads = json.dumps([one.head, other.head])
    sha, now = hashlib.sha256(heads.encode()).hexdigest(), in_utc(time.time())
    manifest = other.pack.manifest | one.pack.manifest | {"merged_from": heads}
    for key in (*seal.SEAL_KEYS, OWN_HASH, OWN_TABLES):
        manifest.pop(key, None)
    commits = {row[0]: row for row in (*one.commits, *other.commits)}
    commits[sha] = (sha, now, manifest.get("owner", ""), heads)
    writing.write(file, merged, Stamp(sha, now), manifest, {"commits": commits.values()})
    unknown = {
        table: side.pack
        for side in (other, one)
        for table in side.pack.tables
        if table not in _NOT_CARRIED and not table.startswith(("entities_fts", "sqlite_"))
    }
    with writing.editing(file) as database:
        for table, pack in unknown.items():
            columns = pack.columns(table)
            writing.add_table(
                database, table, list(map(quoted, columns)), pack.rows(table, *columns)
            )
