"""The block of LMD that one operation appends. A caller's text is escaped, so it stays text."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from laplasd.errors import LaplasdError
from laplasd_indexer.answers import Graph, keys
from laplasd_indexer.names import escape
from laplasd_indexer.notes import STABLE_ID_PREFIX, LinkFinder

# What `escape` leaves, but the parser would trim or read as notation in that place.
_IN_VALUE = r"\A\s|\s\Z|\((?=\()"
_IN_NAME = rf"{_IN_VALUE}|\A[^\w\s]|[#|\"“”]|\\\Z|:(?=//)|(?<=\Afile):|(?<=\Amailto):"
_IN_BODY = rf"{_IN_VALUE}|\A[^\w\s]|(?<=\Athen)>|[-=]\Z"


class Named(NamedTuple):
    """An entity with the label by which a block refers to it."""

    label: str
    entity: str | None = None  # None for a name that is new

    @classmethod
    def of(cls, graph: Graph, entity: str) -> "Named":
        return cls(graph.label(entity), entity)


@dataclass
class MemoryBlock:
    """Collects the statements of one operation, for a stream or for the override file."""

    kind: str
    subject: Named | None = None
    is_override: bool = False
    settles: str = ""  # the check-in item that it answers
    lines: list[Sequence[str | Named]] = field(default_factory=list)

    def set(self, subject: Named, key: str, value: str) -> None:
        self.lines.append(("[[", subject, f"]] >>{key}: {as_text(value)}"))

    def mint_id(self, subject: Named) -> None:
        self.set(subject, "id", STABLE_ID_PREFIX + os.urandom(6).hex())

    def link(self, source: Named, role: str, target: Named) -> None:
        self.lines.append(("[[", source, f"]] ->({role}) [[", target, "]]"))

    def retract(self, subject: Named, key: str, target: Named | None = None) -> None:
        ending = (" [[", target, "]]") if target else ()
        self.lines.append(("[[", subject, f"]] >>retract: {key}", *ending))

    def think(
        self, host: Named, kind: str, body: str, attributes: Mapping[str, str | None]
    ) -> None:
        """Adds a dated remark. Its host is a link, so that the apps update it after a rename."""
        written = "".join(
            f' {key}="{as_name(value)}"' for key, value in attributes.items() if value
        )
        self.lines.append(
            (f'@@{kind} on="[[', host, f']]"{written}\n{as_text(body, _IN_BODY)}\n@@')
        )

    def undo(self, operation: str) -> None:
        self.lines.append((f">>undoes: {operation}",))

    def spelled(self, graph: Graph, path: str) -> str:
        """Returns the statements as LMD for the file at `path`."""
        names = {part for line in self.lines for part in line if isinstance(part, Named)}
        refs = {name: _ref(graph, path, name) for name in names}
        return "".join(
            "".join(part if isinstance(part, str) else refs[part] for part in line) + "\n"
            for line in self.lines
        )


def as_name(name: str) -> str:
    """Escapes a name for use between `[[` and `]]`."""
    return as_text(name, _IN_NAME)


def as_text(text: str, special: str = _IN_VALUE) -> str:
    """Escapes notation, and whatever `special` matches, as character references."""
    pieces = re.split(f"({special})", text)
    return "".join(f"&#{ord(p)};" if odd % 2 else escape(p) for odd, p in enumerate(pieces))


def _ref(graph: Graph, path: str, name: Named) -> str:
    """Returns a spelling of the name that, in this file, denotes that entity and no other."""
    finder = LinkFinder(path, graph.settings)
    spellings = [name.label]
    if name.entity and keys.is_note(name.entity):
        spellings += (name.entity.removesuffix(".md"), f"/{name.entity}")
    elif name.entity and not keys.path_of(name.entity):
        spellings.append(name.entity[1:])
    written = [as_name(spelling) for spelling in spellings]
    if name.entity and (logseq_block := graph.block(name.entity)) and logseq_block.uuid:
        written.append(f"(({logseq_block.uuid}))")
    for text in written:
        found = finder.find(link := f"[[{text}]]", link)
        entity = graph.resolver.denote(found[0].ref, path) if found and found[0].ref else None
        if entity and (entity == name.entity if name.entity else not graph.exists(entity)):
            return text
    advice = "Give it a name of its own first." if name.entity else "Send another name."
    raise LaplasdError("invalid", f"“{name.label[:80]}” cannot be written as a link here. {advice}")
