"""Writes a graph as plain LMD, which any reader can parse, and as the table rows that match it."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from laplasd.packs.content import Content, Entity, entity_id, label_key
from laplasd.packs.file import Cell
from laplasd_indexer import Settings
from laplasd_indexer.names import WIKILINK, escape
from laplasd_indexer.notes import CAUSAL_ROLES, Think, role_of

# laplasd reads character references only in files under `laplas/`.
SHARD = "laplas/graph.lmd"

Rows = dict[str, list[tuple[Cell, ...]]]

_OUTER_SPACE = r"\A\s|\s\Z"
_IN_LABEL = re.compile(rf"{_OUTER_SPACE}|\A[!?*>@~^]")
_IN_QUOTES = re.compile(rf'{_IN_LABEL.pattern}|["“”]')
_IN_VALUE = re.compile(_OUTER_SPACE)
_IN_BODY = re.compile(rf"{_OUTER_SPACE}|\A(?:[`~<%#@]|[-=](?=[-=]))|(?<=\Athen)>")
_IN_KEY = re.compile(r"\A[^A-Za-z]|[^A-Za-z0-9_-]|U(?=[0-9A-F]{4,6}_)")
_ESCAPED_IN_KEY = re.compile(r"U([0-9A-F]{4,5}|10[0-9A-F]{4})_")
_KEYED = re.compile(r"(?:(?<=^>>)|(?<=\]\] →\())[A-Za-z0-9_-]+", re.MULTILINE)
_READABLE_KEY = re.compile(r"[^\W\d_][\w-]*")
_ATTRIBUTES = ("by", "at", "status", "due", "id", "deleted")
_PLAIN = Settings()


def in_utc(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def with_keys_restored(source: str) -> str:
    """Unescapes the keys and roles in a pack's source, since laplasd reads them in any script."""

    def restored(key: re.Match[str]) -> str:
        plain = _ESCAPED_IN_KEY.sub(lambda code: chr(int(code[1], 16)), key[0])
        return plain if _READABLE_KEY.fullmatch(plain) else key[0]

    return _KEYED.sub(restored, source)


class Compiler:
    """Spells a graph, and escapes whatever another reader would take for notation."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._taken = set(map(label_key, content.entities))
        self._names = {
            label: _as_text(label, _IN_QUOTES if entity.thinks else _IN_LABEL)
            for label, entity in content.entities.items()
        }

    def compile(self) -> tuple[str, Rows]:
        """Returns the LMD source, and the rows of each table that is derived from it."""
        names, lines = self._names, list[str]()
        rows: Rows = {"entities": [], "edges": [], "thinks": [], "laplasd_origins": []}
        refs = Counter(end for edge in self._content.edges for end in edge[::2])
        for label, entity in self._content.entities.items():
            name, fields = names[label], dict(self._fields(entity))
            lines += (f"[[{name}]]", *(f">>{key}: {value}" for key, value in fields.items()), "")
            layer, stamp = "knowing" if entity.is_knowing else "subject", entity.stamp
            packed = json.dumps(fields, ensure_ascii=False)
            rows["entities"].append(
                (
                    entity_id(name),
                    name,
                    entity.type,
                    None,
                    layer,
                    refs[label],
                    packed,
                    *stamp,
                    entity.stable_id,
                )
            )
            rows["laplasd_origins"] += [(entity_id(name), entity.origin)] * bool(entity.origin)
            for think, its_stamp in entity.thinks:
                text, row = self._think(name, think)
                lines += (text, "")
                rows["thinks"].append((*row, *its_stamp))
        for (source, role, target), its_stamp in self._content.edges.items():
            lines.append(f"[[{names[source]}]] →({_key(role)}) [[{names[target]}]]")
            kind = "knowing" if role in CAUSAL_ROLES else "subject"
            rows["edges"].append((names[source], names[target], _key(role), kind, *its_stamp))
        kinds = {
            each.type: each.is_knowing for each in self._content.entities.values() if each.type
        }
        rows["schema_types"] = [
            (kind, kind, None, None, "knowing" if kinds[kind] else "subject")
            for kind in sorted(kinds)
        ]
        return "\n".join([*lines, ""]), rows

    def _fields(self, entity: Entity) -> Iterator[tuple[str, str]]:
        for key, value in entity.fields.items():
            if value.strip():
                yield _key(key), self._value(entity.label, key, value)
        # An alias that is another entity's label would merge the two entities.
        if aliases := [each for each in entity.aliases if label_key(each) not in self._taken]:
            yield (
                "aka",
                _as_text(", ".join(f"[[{a}]]" if re.search("[,，]", a) else a for a in aliases)),
            )
        if entity.conflicts:
            yield (
                "_conflicts",
                json.dumps(entity.conflicts).replace("]]", "] ]").replace("[[", "\\u005b["),
            )

    def _value(self, label: str, key: str, value: str) -> str:
        """Spells a value. A link stays one only if every reader takes it for an existing edge."""
        pieces, role = WIKILINK.split(value), role_of(key, _PLAIN)
        if (
            role
            and not role.inverse
            and _key(key) == key
            and all(
                (label, role.name, t) in self._content.edges and self._names[t] == t
                for t in pieces[1::2]
            )
        ):
            joined = "".join(f"[[{p}]]" if n % 2 else escape(p) for n, p in enumerate(pieces))
            return _IN_VALUE.sub(_reference, joined)
        return _as_text(value)

    def _think(self, host: str, think: Think) -> tuple[str, tuple[Cell, ...]]:
        given = {key: think.attributes.get(key, "") for key in _ATTRIBUTES}
        given["by"] = given["by"].removeprefix("@")
        given["at"] = in_utc(think.time) if think.time is not None else ""
        given["deleted"] = "true" * (given["deleted"].lower() in ("true", "1", "yes"))
        said = {key: _as_text(value, _IN_QUOTES) for key, value in given.items() if value}
        prose = [_as_text(line, _IN_BODY) for line in think.body.split("\n")]
        mentions = [self._names[label] for label in think.mentions]
        then = [escape(each) for each in think.then]
        body = "\n".join([*prose, *(f"then> {t}" for t in then), *(f"@[[{m}]]" for m in mentions)])
        attributes = "".join(f' {key}="{value}"' for key, value in said.items())
        row = (
            *(entity_id(host), said.get("id"), think.type, prose[0][:200], body.strip()),
            *(said.get(key) for key in ("by", "at", "status", "due")),
            *(json.dumps(mentions, ensure_ascii=False), json.dumps(then), int("deleted" in said)),
        )
        return f'@@{think.type} on="{host}"{attributes}\n{body}\n@@', row


def _reference(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"


def _as_text(text: str, special: re.Pattern[str] = _IN_VALUE) -> str:
    return special.sub(_reference, escape(text))


def _key(written: str) -> str:
    return _IN_KEY.sub(lambda found: f"U{ord(found[0]):04X}_", written.replace(" ", "-"))
