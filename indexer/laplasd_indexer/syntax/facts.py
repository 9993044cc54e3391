"""The facts that the parser finds in one file, as they are cached and given to the graph.

A *ref* is a name as a file uses it, before the graph decides which entity it denotes. It is a
link's target, a block's `((uuid))`, a record's number, `SELF` for the note itself, or `LOCAL`
followed by the id of one of the file's own blocks.
"""

from sys import intern
from typing import Any, Literal

from msgspec import Struct, msgpack

from laplasd_indexer.names import LOCAL

SELF = ""

# The rules by which a text is read. A stream is a file under `laplas/`.
Dialect = Literal["markdown", "logseq", "org", "lmd", "stream"]

# How an edge was written. Where they disagree, an earlier one here wins over a later one.
Origin = Literal["notation", "record", "prose"]
ORIGINS: tuple[Origin, ...] = ("notation", "record", "prose")


class CompactStruct(Struct, array_like=True, gc=False):
    """The base of all facts. They are compact and untracked, since a large vault holds millions."""


class Link(CompactStruct):
    """A link, an embed or a tag in a note."""

    ref: str
    written: str  # the target with its anchor, without the label
    anchor: str
    line: int
    kind: str  # link, embed or tag


class Field(CompactStruct):
    """A statement that `subject` has `value` under `key`. `time` is when that was written."""

    subject: str
    key: str
    value: Any
    line: int
    time: float | None
    is_property: bool = False  # front matter or page properties
    accumulates: bool = False  # a Dataview field, whose repeats in one note form a list


class Edge(CompactStruct):
    """The edge `subject ->(role) target`, or with `inverse`, `target ->(role) subject`."""

    subject: str
    role: str
    target: str
    inverse: bool
    line: int
    time: float | None
    key: str = ""  # the field that stated it; empty for an arrow
    origin: Origin = "notation"
    quote: str = ""  # the sentence that stated it, unless that is notation
    fallbacks: tuple[str, ...] = ()  # refs to try in turn if `target` is no note


class Retraction(CompactStruct):
    """Removes the field `key`, or with a `target`, the edge whose role is `key`."""

    subject: str
    key: str
    target: str | None
    inverse: bool
    line: int
    time: float | None


class Think(CompactStruct):
    """A dated remark or todo on an entity, written between `@@type` and `@@`.

    LMD calls it a think.
    """

    subject: str
    type: str
    body: str
    attributes: dict[str, str]
    then: list[str]
    mentions: list[str]
    line: int
    time: float | None


class Block(CompactStruct):
    """A Logseq block that has an `id::`, or is an entity, or both."""

    line: int
    uuid: str
    ref: str  # SELF unless the block is an entity
    label: str


class Operation(CompactStruct):
    """A section of a file under `laplas/` that can be undone, or that undoes another."""

    id: str
    line: int
    last_line: int
    undoes: list[str]


class Heading(CompactStruct):
    text: str
    level: int
    line: int


class Problem(CompactStruct):
    """A mistake in a file, which `lint` shows."""

    line: int
    code: str
    message: str


class Outline(CompactStruct):
    """Where a file's links, headings and block ids are."""

    links: list[Link]
    headings: list[Heading]
    block_lines: dict[str, int]


_outline_decoder = msgpack.Decoder(Outline)
NO_OUTLINE = msgpack.encode(Outline([], [], {}))


class Facts(CompactStruct):
    """All that the graph needs to know about one file."""

    label: str
    time: float | None = None
    is_template: bool = False
    tags: tuple[str, ...] = ()
    refs: tuple[str, ...] = ()  # each name that the file mentions, once
    fields: tuple[Field, ...] = ()
    edges: tuple[Edge, ...] = ()
    retractions: tuple[Retraction, ...] = ()
    thinks: tuple[Think, ...] = ()
    blocks: tuple[Block, ...] = ()
    operations: tuple[Operation, ...] = ()
    problems: tuple[Problem, ...] = ()
    packed_outline: bytes = NO_OUTLINE  # kept encoded, since it is large and seldom needed
    title: str = ""  # the heading that names the note
    record_refs: tuple[str, ...] = ()  # a decision record's own names, such as its number
    suggested: tuple[Edge, ...] = ()  # doubtful edges, which count only once they are confirmed
    empty_fields: tuple[Field, ...] = ()  # the note's keys that have no value, for `[key]` searches
    links_in_comments: bool = False  # or tags; the graph leaves them out, but Obsidian does not
    may_have_tasks: bool = True  # if not, no list of tasks has to read the file

    def __post_init__(self) -> None:
        """Notes use the same names and keys over and over, so they share one copy of each."""
        self.refs = tuple(map(intern, self.refs))
        for field in self.fields:
            field.key = intern(field.key)

    @property
    def is_record(self) -> bool:
        return bool(self.record_refs)

    def outline(self) -> Outline:
        return _outline_decoder.decode(self.packed_outline)


class Document(Struct, gc=False):
    """A piece of a file that the text index stores, and that is about one entity."""

    subject: str
    line: int
    title: str
    text: str
    body_start: int = 0  # past the front matter
    aliases: str = ""
    properties: str = ""
    headings: list[Heading] = []
    tags: list[str] = []
    page: int = 0  # of an attachment
    summary: str = ""  # its `description` or `summary` property
    dialect: Dialect = "markdown"


def is_name(ref: str) -> bool:
    """Tells whether a ref names something outside its own file."""
    return ref != SELF and ref[0] != LOCAL
