"""Runs Logseq's simple queries, such as `(and [[Garden]] (task todo doing))`.

A query lists blocks, unless all of its filters are about pages.
"""

import random
import re
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from lark import Token, Tree, UnexpectedInput

from laplasd_indexer.errors import QueryError, Unsupported
from laplasd_indexer.questions.queries import grammar, notes, pipeline
from laplasd_indexer.questions.queries.logseq_pages import (
    BUILT_IN,
    Page,
    PageBlock,
    mentioning,
    page_key,
    page_of,
    scalar,
)
from laplasd_indexer.questions.queries.pipeline import Filter, combined
from laplasd_indexer.questions.queries.run import current
from laplasd_indexer.questions.queries.task_dates import read_days
from laplasd_indexer.questions.queries.values import Value, padded
from laplasd_indexer.results import Query, QueryResult, QueryRow
from laplasd_indexer.syntax import titles
from laplasd_indexer.syntax.durations import Duration

Form = Tree[Token] | Token
Test = Callable[[PageBlock], object]

_GRAMMAR = r"""
    ?start: form
    ?form: "(" form* ")" -> call | "[" form* "]" -> vector | REF | TEXT | WORD
    REF.2: /#?\[\[(?:\[\[[^\[\]]*\]\]|(?!\[\[|\]\]).)*\]\]|#[^\s,()\[\]"]+/
    TEXT: /"(?:\\.|[^"\\])*"/
    WORD: /[^\s,()\[\]"]+/
    %ignore /[\s,]+/
"""
_OF_BLOCKS = ("between", "property", "task", "todo", "priority", "page")
_UNITS = {"y": "years", "m": "months", "w": "weeks"}
_STATUSES = {"": None, "DONE": "x", "CANCELED": "-", "CANCELLED": "-"}
_PROPERTY_LINE = re.compile(
    r"(?m)(^```(?s:.*?)^```)|^[^\s:]+:: .*\n?|^:LOGBOOK:\n(?:.*CLOCK: .*\n)*:END:\n?"
)


def run(query: Query) -> QueryResult:
    text = _unwrapped(query.text) if query.language == "datalog" else query.text
    plan = _Plan(_parse(re.sub(r"<%([^%<]*)%>", _variable, text).strip()))
    blocks = page_of(query.path).blocks if query.path and query.line else []
    own = next((each for each in reversed(blocks) if each.line <= (query.line or 0)), None)
    rows = pipeline.where([each for each in plan.rows() if each is not own], plan.test)
    if plan.sample is not None:
        rows = random.sample(rows, min(plan.sample, len(rows)))
    options = own.properties if own else {}
    is_table = not plan.lists_blocks or options.get("query-table") is True
    if is_table and "query-sort-by" in options:
        plan.order = str(options["query-sort-by"]), options.get("query-sort-desc") is not False
    if plan.order:
        rows = pipeline.sort(rows, [(partial(_sort_key, plan.order[0]), plan.order[1])])
    columns = re.findall(r":([^\s,\]]+)", str(options.get("query-properties", "")))
    if is_table and not columns:
        keys = dict.fromkeys(key for row in rows for key in row.properties)
        columns = ["block", "page", *(key for key in keys if not BUILT_IN.fullmatch(key))]
    columns = [key for key in columns if is_table and (plan.lists_blocks or key != "block")]

    def show(row: PageBlock) -> QueryRow:
        shown = QueryRow(row.page.path, row.line or None, [_value(key, row) for key in columns])
        shown.markdown = [_markdown(key, row) for key in columns]
        shown.groups = [] if is_table or plan.order else [_markdown("page", row)]
        if row.line:
            shown.text, shown.status = _value("block", row), _STATUSES.get(row.marker, " ")
        return shown

    result = pipeline.result(rows, show, columns=columns, shape="table" if is_table else "blocks")
    result.language = "logseq"
    return result


def _unwrapped(text: str) -> str:
    """Returns the text from the simple query on, if an advanced one holds nothing more."""
    found = re.search(r':query\s+(?=["(]|\[\[)', text)
    if not found or re.search(r":(?:find|result-transform|view)\s", text):
        raise Unsupported("Datalog (an advanced query)")
    return text[found.end() :]


def _variable(found: re.Match[str]) -> str:
    """Fills in `<% today %>`, `<% current page %>` and the like."""
    name, run = found[1].strip(), current()
    if name.lower() == "current page" and run.query.path:
        return f"[[{run.view.label(run.query.path)}]]"
    if days := read_days("", name, run.now):
        return f"[[{days[0]}]]"
    raise Unsupported(f"The variable `{found[0][:80]}`")


def _parse(text: str) -> Form:
    """As in Logseq, whatever follows the first form is passed over."""
    if text.startswith("#"):
        return Token("REF", text)
    try:
        parser, depth = grammar.parser(_GRAMMAR, lexer="basic"), 0
        for token in parser.lex(text):
            depth += (token in ("(", "[")) - (token in (")", "]"))
            if depth <= 0:
                return parser.parse(text[: token.end_pos])
    except UnexpectedInput:
        pass
    raise QueryError("The query is empty, or its brackets or quotation marks do not match.")


def _word(form: Form) -> str:
    """Returns what an argument says, without its quotation marks or a reference's brackets."""
    if isinstance(form, Tree):
        raise QueryError("A filter is given a list where it takes a word.")
    text = grammar.unquoted(form) if form.type == "TEXT" else str(form)
    return re.sub(r"^#?\[\[(.*)\]\]$|^#", r"\1", text).strip()


class _Plan:
    """What a query asks for. A page is tested as a block at line 0."""

    def __init__(self, form: Form) -> None:
        self.lists_blocks = self._needs_names = False
        self.order: tuple[str, bool] | None = None
        self.sample: int | None = None
        if not (found := self._read(form)):
            raise Unsupported(f"A query with no known filter, `{current().query.text[:80]}`,")
        self.test, self._source = found

    def rows(self) -> list[PageBlock]:
        """Returns what is to be tested. Journals come first, from the newest."""
        paths = notes.in_folder("") if self._source is None else notes.notes_among(self._source)
        pages = sorted(map(page_of, paths), key=lambda page: page.day or date.min, reverse=True)
        if self.lists_blocks:
            return [block for page in pages for block in page.blocks]
        if self._needs_names:
            names = {key: name for page in pages for key, name in page.mentioned.items()}
            pages += (
                Page(names[key], key) for key in sorted(names.keys() - {p.key for p in pages})
            )
        return [PageBlock(page, 0, "", page.properties, frozenset(), "", "") for page in pages]

    def _read(self, form: Form) -> Filter | None:
        """Returns None for a part that filters nothing."""
        if isinstance(form, Token):
            return self._read_token(form)
        head, *arguments = form.children or [Token("WORD", "")]
        name = _word(head).lower()
        self.lists_blocks |= name in _OF_BLOCKS
        self._needs_names |= name in ("not", "namespace", "all-page-tags")
        if name in ("and", "or", "not"):
            if not (parts := list(filter(None, map(self._read, arguments)))):
                return None
            # `(not a b)` leaves out only what is both, as in Datalog.
            return combined(name, [combined("and", parts)] if name == "not" else parts)
        if arguments and isinstance(arguments[0], Tree):
            arguments = arguments[0].children
        if not (test := self._read_filter(name, words := list(map(_word, arguments)))):
            return None
        return Filter(test, mentioning(page_key(words[0])) if name == "page" else None)

    def _read_token(self, token: Token) -> Filter:
        self.lists_blocks = True
        if token.type == "WORD":
            raise Unsupported(f'A search for the bare word `{token[:80]}`, and not "{token[:80]}",')
        if token.type == "TEXT" and not re.fullmatch(r'"\[\[.*\]\]"', token):
            text = grammar.unquoted(token)
            return Filter(lambda row: text and text in row.content)
        key = page_key(_word(token))
        return Filter(lambda row: key in row.refs, mentioning(key))

    def _read_filter(self, name: str, words: list[str]) -> Test | None:
        keys = list(map(page_key, words))
        match name, *words:
            case "task" | "todo" | "priority", _, *_:
                wanted = {word.lstrip(":").upper() for word in words} - {""}
                return lambda row: (row.priority if name == "priority" else row.marker) in wanted
            case "property" | "page-property", key, *values if len(values) < 2:
                key = key.lstrip(":").replace("_", "-")
                if name == "property":
                    return lambda row: _holds(row.properties.get(key), values)
                return lambda row: _holds(row.page.properties.get(key), values)
            case "between", start, end:
                first, last = sorted((_day(start), _day(end)))
                return lambda row: row.page.day and first <= row.page.day <= last
            case "between", key, _, _:
                raise Unsupported(f"`between` for the property `{key[:80]}`")
            case "page", _, *_:
                return lambda row: row.page.key == keys[0]
            case "namespace", _, *_:
                return lambda row: row.page.key.rpartition("/")[0] == keys[0] != ""
            case "page-tags", _, *_:
                return lambda row: not row.page.tags.isdisjoint(keys)
            case "all-page-tags", *_:
                tags = {tag for path in notes.in_folder("") for tag in page_of(path).tags}
                return lambda row: row.page.key in tags
            case "sample", count if count.isdecimal():
                self.sample = int(count)
            case "sort-by", key, *order:
                self.order = key.lstrip(":"), order[:1] not in (["asc"], [":asc"])
            case _:
                written = " ".join([name, *words])[:80]
                current().notices.append(f"`({written})` is no filter, and Logseq passes it over.")
        return None


def _holds(value: Value, wanted: list[str]) -> bool:
    """Tells whether a property is set, or has the wanted value. Letter case counts."""
    if not wanted:
        return value is not None and value is not False
    if isinstance(value, list):
        return wanted[0] in value
    return type(value) is type(scalar(wanted[0])) and bool(value == scalar(wanted[0]))


def _day(written: str) -> date:
    """Reads a journal's name, `today`, or a distance such as `-2w`. Other units count as days."""
    run, word = current(), written.lstrip(":").lower()
    word = {"today": "0d", "now": "0d", "yesterday": "-1d", "tomorrow": "1d"}.get(word, word)
    if distance := re.fullmatch(r"([-+]?\d+)([a-z])", word):
        duration = Duration.of(**{_UNITS.get(distance[2], "days"): int(distance[1])})
        return duration.after(run.now).date()
    if day := titles.day_named(written, run.view.settings):
        return day
    raise Unsupported(f"The day `{written[:80]}`")


def _value(key: str, row: PageBlock) -> Any:
    if key == "block":
        return _PROPERTY_LINE.sub(r"\1", row.content).strip() or row.content
    return row.page.name if key == "page" else row.properties.get(key)


def _markdown(key: str, row: PageBlock) -> str:
    value = _value(key, row)
    if key == "page":
        return f"[[{value}]]"
    if isinstance(value, list):
        return ", ".join(f"[[{name}]]" for name in value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _sort_key(key: str, row: PageBlock) -> Value:
    """Journals' names sort by their days, and numbers in a text by their size."""
    value = _value(key, row)
    text = ", ".join(sorted(value)) if isinstance(value, list) else str(value)
    return (
        None
        if value is None
        else padded(str(titles.day_named(text, current().view.settings) or text))
    )
