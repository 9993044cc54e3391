"""What is searched of files that are not notes: their names, and the text of bases and drawings."""

from collections.abc import Callable

import msgspec

from laplasd_indexer import paths
from laplasd_indexer.syntax.facts import SELF, Document


class _Element(msgspec.Struct, rename="camel"):
    text: str | None = None
    is_deleted: bool = False


class _Drawing(msgspec.Struct):
    elements: list[_Element] = []


def _text_of_drawing(text: str) -> str:
    """Returns the labels in an Excalidraw file, and none of the JSON around them."""
    try:
        drawing = msgspec.json.decode(text, type=_Drawing)
    except (msgspec.DecodeError, RecursionError):
        return ""
    return "\n\n".join(each.text for each in drawing.elements if each.text and not each.is_deleted)


# By extension, how to get the searchable text from the file's own.
TEXT_READERS: dict[str, Callable[[str], str]] = {"base": str, "excalidraw": _text_of_drawing}


def attachment_document(path: str, text: str = "") -> Document:
    """Makes the document for such a file. It is found by its name with or without the extension."""
    return Document(SELF, 1, paths.stem(path), text, aliases=path.rpartition("/")[2])
