"""Reads the notes and the graph out of any writer's pack, trusting only what its seal covers."""

import json
from contextlib import suppress
from typing import Any

from laplasd.errors import LaplasdError
from laplasd.packs.compiling import SHARD, Compiler, in_utc, with_keys_restored
from laplasd.packs.content import Content, Entity, Stamp, content_of, entity_id
from laplasd.packs.file import Pack, as_text
from laplasd.packs.writing import NOTES, source_hash
from laplasd_indexer import Settings, View
from laplasd_indexer.dates import AmbiguousDate, leading_instant
from laplasd_indexer.names import listed, members, unescape
from laplasd_indexer.notes import ALIAS_KEYS, THINK_TYPES, UNNAMED_ROLE, Think, decode, parse

_THINK_COLUMNS = ("host", "type", "body", "think_id", "author", "at", "status", "due", "deleted")


def files(pack: Pack) -> list[tuple[str, bytes]]:
    """Returns the pack's notes or, if it has none, its graph as `.lmd` files."""
    notes = pack.rows(NOTES, "path", "content") if NOTES in pack.own_tables else ()
    found = [(as_text(p), c if isinstance(c, bytes) else as_text(c).encode()) for p, c in notes]
    return found or [(name, text.encode()) for name, text in _shards(pack)]


def graph(pack: Pack) -> View:
    settings = Settings()
    shards = ((name, decode(text.encode())) for name, text in _shards(pack))
    return View.of({name: parse(name, text, settings)[0] for name, text in shards}, settings)


def content(pack: Pack, its_graph: View) -> Content:
    """Returns the pack's entities and edges, for merging.

    Where no hash covers a row's own time, the time of the pack's latest commit is used.
    """
    latest = _latest_commit(pack)
    found = content_of(its_graph, dict.fromkeys(its_graph.files, latest))
    origins = {row[0]: row[1] for row in pack.texts("laplasd_origins", "id", "origin")}
    times = pack.texts("entities", "id", "commit_sha", "time")
    stamps = {key: Stamp(sha or None, time) if time else latest for key, sha, time in times}
    for entity in found.entities.values():
        entity.origin, entity.stamp = "", latest
    for key, label, fields in pack.texts("entities", "id", "label", "fields_json"):
        if held := found.entities.get(unescape(label) if pack.is_from_laplasd else label):
            held.conflicts = _object(_object(fields).get("_conflicts"))
            if pack.is_from_laplasd and key in stamps:
                held.origin, held.stamp = origins.get(key, ""), stamps[key]
    return found


def head(pack: Pack) -> str:
    """Returns the hash that identifies the pack's source."""
    return pack.manifest.get("head_sha") or source_hash(
        pack.texts("lmd_source", "shard_id", "content")
    )


def _latest_commit(pack: Pack) -> Stamp:
    rows = pack.texts("commits", "time", "sha") or [(pack.manifest.get("created_at", ""), "")]
    time, sha = max((_utc(row[0]), row[1]) for row in rows)
    return Stamp(sha or None, time)


def _shards(pack: Pack) -> list[tuple[str, str]]:
    """Returns the name and the text of each LMD file that the graph is read from."""
    rows = sorted(pack.texts("lmd_source", "shard_id", "content"))
    shards = [(name if name.endswith(".lmd") else f"{name}.lmd", text) for name, text in rows]
    if pack.is_from_laplasd:
        return [(name, with_keys_restored(text)) for name, text in shards]
    if pack.manifest.get("merged_from") or not shards:  # it is whole only in its tables
        return [(SHARD, with_keys_restored(Compiler(_from_tables(pack)).compile()[0]))]
    return shards


def _from_tables(pack: Pack) -> Content:
    if not pack.columns("entities"):
        raise LaplasdError(
            "invalid", f"{pack.file} has neither a source nor entities. Get a new copy."
        )
    found = Content()
    for label, kind, packed, stable_id in pack.texts(
        "entities", "label", "type", "fields_json", "stable_id"
    ):
        written = {"type": kind, "id": stable_id} | _object(packed)
        entity = found.entities[label] = Entity(
            label, conflicts=_object(written.pop("_conflicts", None))
        )
        for key, value in written.items():
            if key in ALIAS_KEYS:
                entity.aliases += listed(value)
            else:
                entity.fields[key] = ", ".join(members(value))
    for source, role, target in pack.texts("edges", "src", "role", "dst"):
        for end in (source, target):
            found.entities.setdefault(end, Entity(end))
        found.edges[source, role or UNNAMED_ROLE, target] = Stamp()
    hosts = {entity_id(label): entity for label, entity in found.entities.items()}
    for host, kind, body, *values in pack.texts("thinks", *_THINK_COLUMNS):
        attributes = dict(zip(("id", "by", "at", "status", "due", "deleted"), values, strict=True))
        if host in hosts:
            kind = kind if kind in THINK_TYPES else "note"
            think = Think("", kind, body, attributes, [], [], 0, _instant(attributes["at"]))
            hosts[host].thinks.append((think, Stamp()))
    return found


def _object(value: object) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        value = json.loads(value) if isinstance(value, str) else value
    return value if isinstance(value, dict) else {}


def _instant(text: str) -> float | None:
    with suppress(AmbiguousDate):
        return leading_instant(text)
    return None


def _utc(text: str) -> str:
    return "" if (time := _instant(text)) is None else in_utc(time)
