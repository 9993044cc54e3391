"""The operation that reads a note's text."""

from laplasd.ops.table import EVERYONE, Name, OneEntity, operation
from laplasd_indexer.index import answers
from laplasd_indexer.index.view import InternalView


class ReadText(OneEntity):
    heading: Name | None = None
    lines: tuple[int, int] | None = None


@operation(transports=EVERYONE)
def read(view: InternalView, given: ReadText) -> answers.Text:
    """A note's text: all of it, the section under `heading`, or `lines` as [first, last]."""
    return view.read(given.entity, given.heading, given.lines)
