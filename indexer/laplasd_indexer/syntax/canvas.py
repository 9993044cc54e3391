"""Reads the text and links of an Obsidian canvas (jsoncanvas.org). A canvas states no fields."""

import msgspec
from msgspec import Struct, msgpack, structs

from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax import masking
from laplasd_indexer.syntax.draft import Draft, mentioned
from laplasd_indexer.syntax.facts import SELF, Document, Facts, Link, Outline
from laplasd_indexer.syntax.links import obsidian_tags


class NotCanvas(ValueError):
    pass


class _Item(Struct):
    text: str | None = None
    label: str | None = None
    url: str | None = None
    file: str | None = None
    subpath: str | None = None


class _Canvas(Struct):
    nodes: list[_Item] = []
    edges: list[_Item] = []


def read_canvas(path: str, text: str, settings: Settings) -> tuple[Facts, list[Document]]:
    """Reads a canvas's cards. They have no line that an editor could open, so all are on line 1."""
    try:
        canvas = msgspec.json.decode(text.strip() or "{}", type=_Canvas)
    except (msgspec.DecodeError, RecursionError) as error:
        raise NotCanvas(error) from error
    links: list[Link] = []
    tags: list[str] = []
    texts: list[str] = []
    for item in (*canvas.nodes, *canvas.edges):
        texts += filter(None, (item.text, item.label, item.url, item.file))
        if item.file:
            anchor = item.subpath or ""
            links.append(Link(f"/{item.file}", item.file + anchor, anchor.lstrip("#"), 1, "embed"))
        if item.text:  # each alone, so that one card's open fence hides nothing of the next
            draft = Draft(path, item.text.replace("\0", "\ufffd"), settings)
            draft.masked = masking.mask(draft.text, "markdown")
            draft.find_links()
            links += (structs.replace(link, line=1) for link in draft.links if link.ref)
            tags += obsidian_tags(draft.masked)
    name = path.rpartition("/")[2]
    facts = Facts(
        name,
        tags=tuple(dict.fromkeys(tags)),
        refs=mentioned(links, (), ()),
        packed_outline=msgpack.encode(Outline(links, [], {})),
    )
    return facts, [Document(SELF, 1, name[:-7], "\n\n".join(texts), tags=tags)]
