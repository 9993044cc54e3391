"""What a base knows of a file: its own fields, and the properties in its front matter."""

import os
from collections.abc import Callable
from contextlib import suppress

from laplasd_indexer import paths
from laplasd_indexer.folder import Folder
from laplasd_indexer.questions.queries import notes
from laplasd_indexer.questions.queries.bases_values import NUMERAL, WIKILINK, Tag, as_date, text
from laplasd_indexer.questions.queries.run import current
from laplasd_indexer.questions.queries.values import Link, Value, member, with_texts_read


@notes.kept
def _properties(path: str) -> dict[str, Value]:
    def read(written: str) -> Value:
        inside = WIKILINK.fullmatch(written)
        return notes.link(inside[1], path) if inside else as_date(written) or written

    found = with_texts_read(notes.properties(path), read) if paths.has_note_extension(path) else {}
    for key, value in found.items():
        if key.lower() == "tags" and value is not None:
            written = filter(None, value if isinstance(value, list) else [value])
            found[key] = [Tag("#" + text(tag).removeprefix("#")) for tag in written]
    return dict(found)


def note_property(path: str, name: str) -> Value:
    """Returns a property, named in any case, as the type that the vault has assigned to it."""
    if (value := member(_properties(path), name)) is None or isinstance(value, list):
        return value
    assigned = dict(current().view.settings.habits.property_types).get(name.lower())
    if assigned == "number" and isinstance(value, str) and NUMERAL.fullmatch(value):
        return float(value)
    return [value] if assigned in ("multitext", "aliases") and value != "" else value


@notes.kept
def targets(path: str) -> set[str]:
    """Returns the files that a note links to or embeds, and the names that lead nowhere."""
    facts = current().view.facts(path) if current().view.exists(path) else None
    written = facts.outline().links if facts else ()
    return {notes.resolve(each.ref, path) for each in written if each.kind != "tag"}


def _size(path: str) -> int:
    source = current().view.source
    with suppress(OSError):
        if isinstance(source, Folder):
            return os.path.getsize(os.path.join(source.root, path))
        return len(source.read(path, 2**30))
    raise ValueError(f"the size of {path} is not known")


def _backlinks(path: str) -> list[Link]:
    linking = (each for each in sorted(notes.linking_to(path)) if path in targets(each))
    return [Link(each, paths.stem(each), written=each) for each in linking]


FIELDS: dict[str, Callable[[str], Value]] = {
    "file": Link,
    "path": str,
    "name": lambda path: path.rpartition("/")[2].removesuffix(".md"),
    "fullname": lambda path: path.rpartition("/")[2],
    "basename": paths.stem,
    "folder": lambda path: path.rpartition("/")[0] or "/",
    "ext": paths.extension,
    "extension": paths.extension,
    "size": _size,
    "ctime": lambda path: current().time(path, "created"),
    "mtime": lambda path: current().time(path, "mtime"),
    "properties": _properties,
    "tags": lambda path: list(map(Tag, notes.tags(path))) if current().view.exists(path) else [],
    "links": lambda path: [link for _, link in notes.links(path)],
    "embeds": lambda path: [link for _, link in notes.links(path) if link.embed],
    "backlinks": _backlinks,
}
