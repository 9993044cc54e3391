"""Dataview's query language: its grammar, its sources and its clauses."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from lark import Token, Tree, UnexpectedInput

from laplasd_indexer import paths
from laplasd_indexer.errors import QueryError, Unsupported
from laplasd_indexer.questions.queries import dataview_literals as literals
from laplasd_indexer.questions.queries import grammar, notes, pipeline
from laplasd_indexer.questions.queries.dataview_functions import DAY_WORDS, FUNCTIONS
from laplasd_indexer.questions.queries.dataview_operators import setting, text
from laplasd_indexer.questions.queries.dataview_pages import page, tagged, tasks
from laplasd_indexer.questions.queries.expressions import (
    Call,
    Evaluate,
    Lambda,
    Literal,
    Name,
    Node,
    Row,
    evaluator,
)
from laplasd_indexer.questions.queries.run import current, tick
from laplasd_indexer.questions.queries.values import Link, Value, cell, kind
from laplasd_indexer.results import Query, QueryResult, QueryRow
from laplasd_indexer.syntax.durations import DURATION

_RULES = grammar.expression_rules("BOOLEAN", "COMPARISON", "SIGN", "FACTOR")
_RULES += r"""
query: header [_FROM source] clause*
?header: _TABLE [WITHOUT_ID] [named ("," named)*] -> table | _LIST [WITHOUT_ID] [column] -> list
    | _TASK -> task | _CALENDAR named -> calendar
?clause: _WHERE expression -> where | _SORT order ("," order)* -> sort | _LIMIT expression -> limit
    | _GROUP_BY named -> group | _FLATTEN named -> flatten
named: column [_AS key]
column: expression
order: expression [DIRECTION]
?source: origin | source BOOLEAN origin -> both
?origin: TAG | STRING | LINK | "(" source ")" | ("-" | "!") origin -> without
    | "outgoing(" LINK ")" -> outgoing | "csv(" STRING ")" -> csv
%extend unary: PARAMETERS expression -> function
%extend atom: LINK | DATE | DURATION
key: NAME | STRING
%ignore COMMENT
"""
_NAME = rf"[\p{{L}}{literals.EMOJI}][0-9\p{{L}}_{literals.EMOJI}-]*"
_WORDS = {
    f"_{word}": word
    for word in ["TABLE", "LIST", "TASK", "CALENDAR", "FROM", "WHERE", "LIMIT", "FLATTEN", "AS"]
}
_WORDS |= {"WITHOUT_ID": r"WITHOUT\s+ID", "_GROUP_BY": r"GROUP\s+BY"}
_WORDS |= {"DIRECTION": "(?:ASC|DESC)(?:ENDING)?"}
_TERMINALS = {
    **{f"{name}.2": rf"(?i:{word})(?![\w-])" for name, word in _WORDS.items()},
    "_SORT.2": r"(?i:SORT(?=\s+(?!FROM\s|WHERE\s|AS\s)[^\s,]))",  # also a function, or a field
    "DATE.2": rf"date\(\s*(?:{DAY_WORDS}|{literals.DATE})\s*\)",
    "DURATION.2": rf"dur\(\s*{DURATION}\s*\)",
    "PARAMETERS.2": rf"\(\s*(?:{_NAME}\s*(?:,\s*{_NAME}\s*)*)?\)\s*=>",
    "LINK.2": literals.LINK,
    "COMMENT.2": r"//[^\n]*",
    "NAME": _NAME,
    "TAG": literals.TAG,
    "NUMBER": literals.NUMBER,
    "STRING": literals.STRING,
    "BOOLEAN": r"(?i:and|or)|&|\|",
    "COMPARISON": "[<>!]=|[<>=]",
    "SIGN": "[+-]",
    "FACTOR": "[*/%]",
}
_ESCAPED = {name: form.replace("/", r"\/") for name, form in _TERMINALS.items()}
_RULES += "\n".join(f"{name}: /{form}/" for name, form in _ESCAPED.items())
_CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "null": None}
_SYMBOLS = {"and": "&", "or": "|"}


@lru_cache(maxsize=64)
def _parsed(source: str, start: str) -> Any:
    parser = grammar.parser(_RULES, "query", "column", regex=True, propagate_positions=True)
    try:
        return parser.parse(source, start)
    except UnexpectedInput as error:
        is_over = getattr(error, "token", Token("", "")).type == "$END"
        rest = source[error.pos_in_stream or 0 :].partition("\n")[0][:40]
        place = "at its end" if is_over else f"on its line {error.line}, at “{rest}”"
        raise QueryError(f"The query cannot be read as Dataview {place}. Correct it.") from error


def _node(tree: Any) -> Node:
    if isinstance(tree, Token):
        return _leaf(tree.type, tree.value)
    match [tree.data, *tree.children]:
        case ["column", inner]:
            return _node(inner)
        case ["binary", left, symbol, right]:
            return Call(_SYMBOLS.get(symbol.lower(), symbol.value), [_node(left), _node(right)])
        case ["function", parameters, body]:
            return Lambda(parameters[1:].partition(")")[0].replace(",", " ").split(), _node(body))
        case ["member" | "index" as how, value, key]:
            inner = Name(None) if value == "row" else _node(value)
            return Call("[]", [inner, Literal(key.value) if how == "member" else _node(key)])
        case ["call", Token(type="NAME") as name, *arguments]:
            return Call(name.value, list(map(_node, arguments)))
        case ["prefixed", sign, operand]:
            return Call(sign.value, [_node(operand)])
        case ["key", _]:
            return Literal(_name(tree))
    function = {"call": "()", "array": "list", "object": "object"}[tree.data]
    return Call(function, list(map(_node, tree.children)))


def _leaf(type_: str, written: str) -> Node:
    path = current().query.path
    if type_ in ("DATE", "DURATION"):
        function, _, inside = written[:-1].partition("(")
        return Call(function, [Literal(inside.strip())])
    if type_ == "LINK":
        return Literal(literals.read_link(written, path or "", as_written=True))
    if type_ != "NAME":
        return Literal(float(written) if type_ == "NUMBER" else grammar.unquoted(written))
    if written == "this":
        return Literal(page(path) if path and current().view.exists(path) else {})
    return Literal(_CONSTANTS[written]) if written in _CONSTANTS else Name(written)


def _name(key: Any) -> str:
    (token,) = key.children
    return grammar.unquoted(token) if token.type == "STRING" else str(token)


def _expression(tree: Any) -> Evaluate:
    return evaluator(_node(tree), FUNCTIONS)


def _named(tree: Any) -> tuple[str, Evaluate]:
    """Without `AS`, an expression's name is its text."""
    column, name = tree.children if tree.data == "named" else (tree, None)
    written = current().query.text[column.meta.start_pos : column.meta.end_pos]
    name = _name(name) if name else "".join(map(str.strip, written.split("\n")))
    return name, _expression(column)


def _source(tree: Any) -> set[str]:
    tick()
    origin = current().query.path or ""
    match [tree.type, tree.value] if isinstance(tree, Token) else [tree.data, *tree.children]:
        case ["TAG", tag]:
            return tagged(tag)
        case ["STRING", written]:
            name = grammar.unquoted(written)
            if paths.is_hidden(f"{name}/", current().view.settings):
                raise Unsupported("A folder among Obsidian's excluded files")
            found = notes.in_folder("" if name == "/" else name)
            return set(found or notes.notes_among([name, f"{name}.md"])[:1])
        case ["LINK", written] if written[0] == "!":
            return _source(Tree("without", [Token("LINK", written[1:])]))
        case ["LINK", written]:
            return notes.linking_to(literals.read_link(written, origin).path)
        case ["outgoing", written]:
            return {link.path for _, link in notes.links(literals.read_link(written, origin).path)}
        case ["without", inner]:
            return set(notes.in_folder("")) - _source(inner)
        case ["both", left, symbol, right] if symbol.lower() in ("or", "|"):
            return _source(left) | _source(right)
        case ["both", left, _, Tree(data="without", children=[right])]:
            return _source(left) - _source(right)
        case ["both", left, _, right]:
            return _source(left) & _source(right)
    raise Unsupported("A `csv(…)` source")


def _apply(clause: Any, rows: Sequence[Row]) -> Sequence[Row]:
    first = clause.children[0]
    if clause.data == "where":
        return pipeline.where(rows, _expression(first))
    if clause.data == "sort":
        keys = (each.children for each in clause.children)
        return pipeline.sort(
            rows, [(_expression(e), "d" in (way or "a")[0].lower()) for e, way in keys]
        )
    if clause.data == "limit":
        if kind(count := _value(first)) != "number":
            raise QueryError(f"LIMIT takes a number, not a {kind(count)}.")
        return rows[: int(count)]
    name, evaluate = _named(first)
    if clause.data == "flatten":
        return pipeline.flatten(rows, evaluate, name)
    return [
        Row({"key": key, "rows": held, name: key}) for key, held in pipeline.group(rows, evaluate)
    ]


def _value(tree: Any) -> Value:
    return next(iter(list(pipeline.evaluated([Row({})], _expression(tree)))))[1]


def _shown(path: str | None, values: list[Value]) -> QueryRow:
    return QueryRow(path, None, list(map(cell, values)), list(map(text, values)))


def _tasks_in(rows: Sequence[Row], groups: list[str]) -> Iterator[QueryRow]:
    above: list[tuple[str | None, int]] = []
    for row in rows:
        tick()
        if row.path is None:
            held = row["rows"] if isinstance(row["rows"], list) else [row["rows"]]
            inner = [each for each in held if isinstance(each, Row)]
            yield from _tasks_in(inner, [*groups, text(row["key"])])
            continue
        while above and above[-1] != (row.path, row.get("parent")):
            above.pop()
        words, status = text(row.get("visual") or row.get("text")), text(row.get("status"))
        yield QueryRow(row.path, row.line, [], [], groups, words, status, len(above))
        above.append((row.path, row.get("line")))


def run(query: Query) -> QueryResult:
    if query.inline:
        value = _value(_parsed(query.text, "column"))
        return pipeline.result([[value]], lambda values: _shown(None, values), shape="value")
    header, source, *clauses = _parsed(query.text, "query").children
    columns = [_named(each) for each in header.children if isinstance(each, Tree)]
    columns = [(name, dict(columns)[name]) for name, _ in columns]  # of one name, the last counts
    found = notes.in_folder("") if source is None else notes.notes_among(_source(source))
    is_tasks = header.data == "task"
    rows: Sequence[Row]
    rows = [task for path in found for task in tasks(path)] if is_tasks else list(map(page, found))
    for clause in clauses:
        rows = _apply(clause, rows)
    groups = [_named(each.children[0])[0] for each in clauses if each.data == "group"]
    if is_tasks and groups:
        once: dict[object, QueryRow] = {}
        for task in _tasks_in(rows, []):
            once.setdefault((task.path, task.line), task)
        return pipeline.result(list(once.values()), lambda task: task, shape="tasks")
    if is_tasks:
        shown = list(_tasks_in(rows[: current().limit], []))
        return QueryResult(query.language, shown, len(rows), current().notices, shape="tasks")
    has_id = not any(isinstance(each, Token) for each in header.children)
    if groups and (has_id or not columns):
        columns.insert(0, (groups[-1], lambda row: row["key"]))
    elif not has_id and not columns:
        columns = [(setting("tableIdColumnName"), lambda row: Link(row.path))]
    return pipeline.result(
        rows,
        lambda row: _shown(row.path if has_id else None, [value(row) for _, value in columns]),
        columns=[name for name, _ in columns],
        shape="list" if header.data == "list" else "table",
        path_column=setting("tableIdColumnName") if has_id and not groups else None,
    )
