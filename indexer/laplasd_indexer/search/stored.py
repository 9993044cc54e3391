"""What the text index keeps of each document, so that a hit is shown without reading its file."""

from bisect import bisect_right
from functools import cached_property

from msgspec import Struct, msgpack

from laplasd_indexer.syntax.facts import Document
from laplasd_indexer.tree import Dialect, Tree


class StoredDocument(Struct, array_like=True, dict=True):
    """The text stays in UTF-8, since a snippet needs only a few of its lines decoded."""

    path: str
    subject: str
    line: int
    page: int
    body_start: int  # in `text`
    body_start_in_data: int
    names: str  # the title and the aliases, one a line
    heading_lines: list[int]
    heading_data: bytes  # one heading a line
    data: bytes
    dialect: Dialect

    @classmethod
    def of(cls, path: str, document: Document) -> "StoredDocument":
        return cls(
            path,
            document.subject,
            document.line,
            document.page,
            document.body_start,
            len(document.text[: document.body_start].encode()),
            "\n".join([document.title, *document.aliases.splitlines()]),
            [heading.line for heading in document.headings],
            "\n".join([heading.text for heading in document.headings]).encode(),
            document.text.encode(),
            document.dialect,
        )

    @cached_property
    def text(self) -> str:
        return self.data.decode()

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.text, self.dialect)

    def headings(self) -> list[tuple[int, str]]:
        """Returns each heading's line and text."""
        return list(zip(self.heading_lines, self.heading_data.decode().split("\n"), strict=False))

    def heading_above(self, line: int) -> str | None:
        above = bisect_right(self.heading_lines, line)
        return self.heading_data.split(b"\n", above)[above - 1].decode() if above else None


decode_stored = msgpack.Decoder(StoredDocument).decode
