"""What a view answers with. Operations return these as they are, so their keys are public."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct, structs

from laplasd_indexer.syntax import vocabulary
from laplasd_indexer.syntax.tasks import State

MAX_ROWS = 5000  # in any list; a `total` beside it says how many there are
MAX_SIMILAR = 10  # entities with a name like a given one

Direction = Literal["parent", "child", "neighbor"]
Cause = Literal["contradiction", "supersession", "edit", "undo", "decay"]
Origin = Literal["stated", "prose"]
StepRole = Literal["problem", "option", "decision", "reason", "later"]
Operator = Literal["recall_why", "recall_open", "recall_conflicts", "match", "recent", "find"]


# Entities and edges


class EdgeKey(NamedTuple):
    """The edge `source ->(role) target`, between two entity keys."""

    source: str
    role: str
    target: str

    @classmethod
    def of(cls, subject: str, role: str, target: str, inverse: bool) -> "EdgeKey":
        """The key of an edge as it is written. `contradicts` has no direction, so it is sorted."""
        if inverse or (role == "contradicts" and target < subject):
            return cls(target, role, subject)
        return cls(subject, role, target)

    @property
    def is_causal(self) -> bool:
        return self.role in vocabulary.CAUSAL_ROLES

    @property
    def parent(self) -> str | None:
        """The end that is the other's reason or container, if the role has one."""
        if self.role in vocabulary.TARGET_IS_REASON or self.role in vocabulary.TARGET_CONTAINS:
            return self.target
        if self.role in vocabulary.SOURCE_IS_REASON or self.role in vocabulary.SOURCE_CONTAINS:
            return self.source
        return None

    def other_end(self, entity: str) -> str:
        return self.target if self.source == entity else self.source

    def key_on(self, entity: str) -> str:
        """The property that would state the edge on one of its ends."""
        return vocabulary.key_for(self.role, on_source=self.source == entity)


class EdgeRow(Struct):
    """The edge `source role target`, and where it is written."""

    source: str
    source_label: str
    role: str
    target: str
    target_label: str
    path: str
    line: int
    source_title: str | None = None
    source_status: str | None = None  # of a decision


class Stub(Struct):
    """One edge of a card's entity, with enough about its other end to show it."""

    rel: str
    target_id: str
    target_label: str
    target_type: str | None
    direction: Direction  # what the target is to this entity
    outgoing: bool  # whether this entity is the `A` of `A ->(rel) B`
    key: str  # the property that would state the edge on this entity
    causal: bool


class Card(Struct, kw_only=True):
    """An entity with its fields, flags and edges. It is `abridged` if some were left out."""

    id: str
    label: str
    type: str | None
    layer: Literal["knowing", "subject"]
    path: str | None
    line: int | None
    date: str | None
    fields: dict[str, Any]
    aliases: list[str]
    tags: list[str]
    flags: list[str]
    confidence: float
    stubs: list[Stub]
    provenance: dict[str, str] | None
    abridged: bool
    title: str = ""  # the note's first heading, else the label
    status: str | None = None  # proposed, accepted, rejected, deprecated or superseded


class ThinkRow(Struct):
    """A think (a dated remark or todo) as it is shown. `host` is the entity that it is about."""

    host: str
    host_label: str
    type: str
    id: str | None
    body: str
    by: str | None
    at: str | None
    status: str | None
    due: str | None
    then: list[str]
    mentions: list[str]
    path: str
    line: int

    @property
    def is_open(self) -> bool:
        if self.status:
            return self.status.lower() not in vocabulary.SETTLED
        return self.type in ("question", "todo")


class Loss(Struct):
    """An event that lowered an entity's confidence, and the line that records it."""

    cause: Cause
    by: str  # the other entity's label, the undone operation, or a number of days
    path: str
    line: int


class WrittenValue(Struct):
    field: str
    value: Any
    path: str
    line: int


class Expanded(Struct):
    """All that is stated about one entity. `shadowed` are the values that others override."""

    card: Card
    sources: list[WrittenValue]  # where each winning value is written
    shadowed: list[WrittenValue]
    thinks: list[ThinkRow]
    losses: list[Loss]


class Outgoing(Struct):
    """A link in a note. `path` is null if no file has that name, and `target_line` if no anchor."""

    target: str
    kind: str
    path: str | None
    line: int
    target_line: int | None
    candidates: list[str]  # the other files that the name fits
    target_id: str | None


class Backlink(Struct, order=True):
    path: str
    line: int


class Links(Struct):
    outgoing: list[Outgoing]
    backlinks: list[Backlink]


class Fact(Struct, kw_only=True, omit_defaults=True):
    """An entity, a field or an edge in a comparison. `before` is a changed field's old value."""

    kind: Literal["entity", "field", "edge"]
    entity: str
    label: str
    field: str | None = None
    value: Any = None
    before: Any = None
    role: str | None = None
    target: str | None = None
    target_label: str | None = None


# Text


class Text(Struct):
    """Part or all of a note's text, which starts at `line`."""

    text: str
    path: str
    line: int
    truncated: bool


class Hit(Card):
    """An entity that a search found. `line` is in `found_in`, its note or a file about it."""

    found_in: str
    score: float
    snippet: str
    highlights: list[tuple[int, int]]
    heading: str | None  # the one above the hit
    page: int | None  # of an attachment, as `read` takes it
    part: str | None  # its name, such as `page 2`, `slide 3` or `sheet Costs`
    matched: str  # exact, prefix, typo, inside, some (of the words) or meaning


class Hits(Struct):
    cards: list[Hit]
    notices: list[str] = []  # warnings that the query was not read as its writer may expect


class BriefHit(Struct):
    """The part of a `Hit` that a list of results shows."""

    id: str
    label: str
    path: str | None
    line: int
    score: float
    snippet: str
    highlights: list[tuple[int, int]]
    flags: list[str]


class BriefHits(Struct):
    cards: list[BriefHit]
    notices: list[str] = []


class Passage(Struct, kw_only=True):
    """Lines of a note as they are written. A long line is cut to a sentence or a few."""

    path: str
    line: int
    end_line: int
    text: str
    date: str | None = None
    flags: list[str] = []  # those of its note, such as `superseded`
    page: int | None = None  # in an attachment, where `line` is always 1
    part: str | None = None  # its name, such as `page 2`, `slide 3` or `sheet Costs`

    def repeats(self, other: "Passage") -> bool:
        """Tells whether one of the two holds the other."""
        shares_lines = self.line <= other.end_line and other.line <= self.end_line
        is_nested = self.text in other.text or other.text in self.text
        return self.path == other.path and shares_lines and is_nested


class Similar(Card):
    """A note that resembles the one asked about. `shared` names what both link to."""

    shared: list[str]  # the labels of what both link to


class UnlinkedMention(Struct, order=True):
    """A line that names an entity without linking to it."""

    path: str
    line: int
    label: str  # of the note at `path`
    text: str
    highlights: list[tuple[int, int]]


# Lists


class TaskRow(Struct):
    """A task as it is shown. Dates are ISO days."""

    path: str
    line: int
    note: str  # the note's label
    text: str
    status: str  # the checkbox's character, or Logseq's marker
    done: bool  # false if it is cancelled
    due: str | None
    state: State
    scheduled: str | None
    start: str | None
    completed: str | None
    priority: str | None  # highest, high, medium, low or lowest
    overdue: bool


class Matches(Struct):
    cards: list[Card]
    total: int


class MatchResult(Matches):
    """The answer to `match`. With `tasks`, `cards` are their notes and `total` counts tasks."""

    tasks: list[TaskRow] = []
    values: list[dict[str, Any]] = []  # for each card, the values that were compared or sorted
    notices: list[str] = []  # where a key or a value fits nothing


class Thinks(Matches):
    thinks: list[ThinkRow]


class OpenThings(Thinks):
    """The answer to `recall_open`: open questions and blockers, todos and unticked tasks."""

    tasks: list[TaskRow]  # overdue first
    tasks_total: int
    notices: list[str]  # where a task's date cannot be read


class Conflicts(Matches):
    edges: list[EdgeRow]


# Reasons and questions


class Suggested(Struct):
    """A doubtful edge, which reads as "child_label key parent_label". `review` takes its `item`."""

    item: str
    parent: str
    parent_label: str
    child: str
    child_label: str
    role: str
    key: str
    path: str
    line: int
    quote: str


class Ancestor(Card):
    """An entity that the one asked about came out of, `depth` steps back."""

    role: str
    depth: int
    reasons: list[Passage]


class Successor(Card):
    """An entity that supersedes the one asked about, with its own reasons."""

    reasons: list[Passage]


class Step(Struct):
    """An edge of the chain. Reads as "child key parent"."""

    parent: str
    child: str
    role: str
    path: str
    line: int
    date: str | None
    key: str
    origin: Origin
    quote: str  # the sentence or line that states it


class TrailStep(Passage, kw_only=True):
    """A passage that is part of a subject's story. Its `key` outlasts edits elsewhere."""

    key: str
    role: StepRole | None
    stated: bool  # an edge or a decision record gives the role, which is otherwise only a reading
    label: str  # of its note
    heading: str | None  # the heading or list item that it stands under
    gist: str  # its most telling sentence, as plain text
    reversed_by: str | None = None  # the key of the step that took this decision back


class Trail(Struct):
    """The story of a subject, oldest step first."""

    subject: str
    trail: list[TrailStep]
    stands: str | None  # the key of the decision that holds today
    reversed: list[str]  # the keys of the decisions that a later one undid
    notices: list[str]  # such as that no decision was found


class Decided(TrailStep, kw_only=True):
    """A decision, with the subject whose trail it is part of."""

    subject: str


class Decisions(Struct):
    decisions: list[Decided]


class WhyChain(Trail):
    """A trail and, for an entity, its reasons, ancestors, and what replaces or contradicts them."""

    entity: Card | None = None  # null for a subject that is only words
    reasons: list[Passage] = []  # the entity's own, best first
    superseded_by: list[Successor] = []
    cards: list[Ancestor] = []
    edges: list[Step] = []
    beside: list[EdgeRow] = []  # what contradicts or supersedes a member of the chain
    suggested: list[Suggested] = []
    thinks: list[ThinkRow] = []
    truncated: bool = False


class RecentNote(Struct):
    path: str
    label: str
    time: str  # of its last change in the period
    change: str  # added, edited, renamed or deleted
    passages: list[Passage]  # what was added
    truncated: bool = False  # whether more was added
    at: str | None = None  # a commit that has the text, if the note no longer does


class Answer(Struct):
    """The answer to a question in plain words. `operator` tells how it was read."""

    operator: Operator
    cards: Sequence[Card]
    rows: list[str]  # what the graph or the history says, a line each
    passages: list[Passage] = []
    tasks: list[TaskRow] = []
    notices: list[str] = []  # such as which of the answer's notes are superseded, and by what
    shown: int = 0  # how many of the first passages a person should see; the rest are evidence
    answered: bool = True  # false if the notes probably do not say; the passages are the nearest
    ranked_by: Literal["words", "meaning"] = "words"
    subject: str | None = None  # of a why-question; `recall_why` gives its trail


# The whole vault


class Anchor(Card):
    """A much-linked entity. `degree` is the number of others that it is joined to."""

    degree: int


class Anchored(Struct):
    cards: list[Anchor]


class GraphNode(Struct, array_like=True):
    id: str
    label: str
    type: str | None
    folder: str | None  # the topmost; empty at the root, and null without a note
    degree: int


class WholeGraph(Struct):
    """A graph to draw. `links` and `causal` are flat lists of pairs of positions in `nodes`."""

    nodes: list[GraphNode]
    titles: list[str | None]  # of the nodes' notes
    links: list[int]
    causal: list[int]
    total: int
    truncated: bool


class Overview(Struct, kw_only=True):
    notes: int
    decisions: int
    decisions_with_reasons: int
    superseded: int
    broken_links: int
    example_decision: str | None
    example_note: str | None


class Diagnostic(Struct, frozen=True, order=True):
    """A problem at a line, with a stable `code` and a message that says what to do."""

    path: str
    line: int
    code: str
    message: str


class Problems(Struct):
    problems: list[Diagnostic]
    total: int


class Unindexed(Struct):
    """A file whose text is not indexed, with the reason."""

    path: str
    reason: str


# Editors and the sidebar


class Completion(Struct):
    """A key or a role, with what it means and how often the vault uses it."""

    text: str
    meaning: str | None
    causal: bool
    uses: int


class Suggestion(Struct):
    """A completion. `closer` is what ends it, such as `]]`."""

    text: str
    kind: Literal["entity", "heading", "key", "role"]
    detail: str | None
    closer: str


class Symbol(Struct):
    """A heading of a file, or an entity that the file gives fields to."""

    name: str
    line: int
    level: int  # of a heading; 0 for an entity
    detail: str | None = None


class LineSpan(Struct):
    """A part of a line, given as text since editors count columns in several ways."""

    path: str
    line: int
    before: str = ""
    text: str = ""


class Quote(Struct):
    """A sentence as plain text. `highlights` are the offsets of the links that it is shown for."""

    path: str
    line: int
    text: str
    highlights: list[tuple[int, int]]


class Location(Struct):
    """The line at which something is stated, and the rank of its file."""

    path: str
    line: int
    rank: str  # seed, stream, note or override


class PanelRow(Struct, kw_only=True):
    """A related entity, with the edge that relates it and a sentence that tells how."""

    id: str
    label: str
    type: str | None
    path: str | None
    line: int | None
    date: str | None
    flags: list[str]
    title: str
    status: str | None
    key: str | None = None  # how the row above it would state the edge
    depth: int = 1
    repeated: bool = False
    written: Location | None = None
    sentence: Quote | None = None
    origin: Origin | None = None  # of the edge
    reasons: list[Passage] = []  # the best one, for an ancestor or a successor


class PanelRows(Struct):
    """A list that was cut at the limit if `more` is true."""

    rows: list[PanelRow]
    more: bool


class PropertyLinks(PanelRows):
    """The entities that one non-causal property links to, or that link here by it."""

    key: str
    incoming: bool
    total: int


class Value(Location):
    field: str
    text: str


class FieldRow(Value):
    """A field's winning value, and the values that lost to it."""

    shadowed: list[Value]


class LinkingNote(Struct):
    """A note that links to the entity, with the sentences in which it does."""

    path: str
    label: str
    quotes: list[Quote]


class Backlinks(Struct):
    rows: list[LinkingNote]
    more: bool


class Panel(Struct):
    """An entity with its reasons, consequences, open questions, tasks, fields and backlinks."""

    entity: Card
    written: Location | None  # for an entity with no note, a place that speaks of it
    reasons: list[Passage]
    suggested: list[Suggested]
    superseded_by: PanelRows
    contradictions: PanelRows
    why: PanelRows
    consequences: PanelRows
    open: PanelRows
    tasks: list[TaskRow]  # the open ones, overdue first
    thinks: list[ThinkRow]
    fields: list[FieldRow]
    properties: list[PropertyLinks]
    backlinks: Backlinks


class Shown(Struct):
    note: str | None  # the file that was asked about, wherever the cursor is
    panel: Panel | None
    reason: str | None = None  # why there is no panel


class Outlined(Struct):
    symbols: list[Symbol]
    problems: list[Diagnostic]


class SuggestionList(Struct):
    typed: str
    items: list[Suggestion]


class Inspected(Struct):
    link: LineSpan | None = None
    definition: LineSpan | None = None
    panel: Panel | None = None
    references: list[LineSpan] = []


# The vault's own queries


class Query(Struct, frozen=True):
    """A query's text, and where it stands. `path` is the note that it calls `this`."""

    language: str
    text: str
    path: str | None = None
    line: int | None = None
    last_line: int | None = None
    written: str = ""  # its characters, if it is only a part of its line
    inline: bool = False  # an expression, such as `= this.due`
    view: str | None = None
    file: str | None = None  # the `.base` that holds its text

    def replace(self, **changes: Any) -> "Query":
        return structs.replace(self, **changes)


class QueryRow(Struct):
    """A note, a task or a block, or else a group or bare values, which have no `path`."""

    path: str | None
    line: int | None = None
    cells: list[Any] = []
    markdown: list[str] = []  # each cell as the app would show it
    groups: list[str] = []  # the headings above it in Markdown, outermost first
    text: str | None = None  # of a task or a block, in Markdown
    status: str | None = None  # what a task's checkbox holds
    depth: int = 0  # how many of the rows above it are its ancestors
    closed: bool | None = None  # in a Tasks query: whether its status is done or cancelled


class QueryResult(Struct):
    language: str
    rows: list[QueryRow]
    total: int
    notices: list[str] = []
    columns: list[str] = []  # a name for each cell
    shape: Literal["table", "list", "tasks", "blocks", "value"] = "table"
    path_column: str | None = None  # the heading of a first column with each row's note, if any
    view: str | None = None  # of a base
    views: list[str] = []
    summaries: list[QueryRow] = []  # of a base's columns: for each group, and then for all rows
