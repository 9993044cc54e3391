"""Checks the conditions that the text index cannot: those on facts, on scopes and on regexes."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise

from laplasd_indexer.graph.matching import has_tag, has_type
from laplasd_indexer.names import comparable, members, normalize_name, unlink
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.search.literals import required_literals
from laplasd_indexer.search.query import (
    ANYTHING,
    TEXT_SCOPES,
    Leaf,
    Node,
    Pattern,
    Within,
    Words,
    conjuncts,
    holds,
    is_only_words,
)
from laplasd_indexer.search.ranking import Candidate
from laplasd_indexer.search.record_log import StoredDocument
from laplasd_indexer.search.snippets import (
    RegexBudget,
    Span,
    WordFinder,
    lower_case,
    unusual_spellings,
)
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.comparisons import compares, conditions, day_range, is_in, is_same
from laplasd_indexer.syntax.tasks import tasks_in
from laplasd_indexer.syntax.vocabulary import field_identity
from laplasd_indexer.tree import Tree

MAX_NAMED = 5
_TEXT = ("paragraph", "property")  # these are one block where no blank line parts them


class Conditions:
    """The parts of one query that are checked for each candidate."""

    def __init__(self, view: BaseView, tree: Node, regex_budget: RegexBudget) -> None:
        self._view, self._regex_budget = view, regex_budget
        undecided = [node for node in conjuncts(tree) if not is_only_words(node)]
        self._of_text = [node for node in undecided if not _is_of_facts(node)]
        self._of_facts = [node for node in undecided if _is_of_facts(node)]
        patterns = (node.compiled.pattern for node in undecided if isinstance(node, Pattern))
        self._literals = [each for source in patterns for each in required_literals(source)]
        self._found: dict[Words, list[int]] = {}  # the offsets of each word in the current document
        self._scope: Span | None = None

    def facts_fit(self, candidate: Candidate, entity: str) -> bool:
        nodes = self._of_facts
        return not nodes or all(self._holds(node, candidate, entity, None) for node in nodes)

    def text_fits(self, candidate: Candidate, entity: str) -> tuple[bool, Span | None]:
        """Tells whether the text fits, and which line, block, section or task does."""
        if not self._of_text:
            return True, None
        if self._literals:
            lowered = (candidate.document.data + candidate.document.names.encode()).lower()
            if not all(any(map(lowered.__contains__, each)) for each in self._literals):
                return False, None
        self._found, self._scope = {}, None
        fits = all(self._holds(node, candidate, entity, None) for node in self._of_text)
        return fits, self._scope

    def _holds(self, node: Node, candidate: Candidate, entity: str, span: Span | None) -> bool:
        def test(leaf: Leaf) -> bool:
            if not isinstance(leaf, Within):
                return self._occurs(leaf, candidate.document, span)
            if leaf.scope not in TEXT_SCOPES:
                return self._is_fact(leaf, candidate.path, entity)
            document = candidate.document
            whole = span or (0, len(document.text))
            for scope in spans_of(leaf.scope, document, self._view.settings, *whole):
                if self._holds(leaf.node, candidate, entity, scope):
                    self._scope = self._scope or scope
                    return True
            return False

        return holds(node, test)

    def _occurs(self, leaf: Words | Pattern, document: StoredDocument, span: Span | None) -> bool:
        text = document.text
        start, end = span or (0, len(text))
        if isinstance(leaf, Pattern):
            in_names = span is None and self._matches(leaf, document.names)
            return in_names or self._matches(leaf, text[start:end])
        if leaf not in self._found:
            finder = WordFinder(leaf)
            finder.learn_spellings(unusual_spellings(searched := f"{text}\n{document.names}"))
            spans = finder.spans(searched, lower_case(searched), 0, len(searched))
            self._found[leaf] = [at for at, _ in spans]
        if span is None:
            return bool(self._found[leaf])
        return bisect_left(self._found[leaf], start) < bisect_left(self._found[leaf], end)

    def _matches(self, pattern: Pattern, text: str) -> bool:
        return self._regex_budget.search(pattern.quick, text, 0, len(text)) is not None

    def _is_fact(self, fact: Within, path: str, entity: str) -> bool:
        view, scope = self._view, fact.scope
        value = view.value_of(entity, fact.key) if scope == "property" else None
        if scope == "property" and value is None:
            return self._is_empty_property(fact, entity)
        if scope == "property" and fact.node == ANYTHING:
            return True

        def texts() -> list[str]:
            if scope in ("path", "file"):
                return [path if scope == "path" else path.rpartition("/")[2]]
            if scope == "tag":
                return list(facts.tags) if (facts := view.facts(entity)) else []
            if scope == "is":
                return view.flags(entity)
            return list(view.folded(entity).types) if scope == "type" else members(value)

        def test(leaf: Leaf) -> bool:
            if isinstance(leaf, Within):
                return False
            if isinstance(leaf, Pattern):
                return any(self._matches(leaf, text) for text in texts())
            if scope == "date":
                return is_in(view.date_of(entity), day_range(leaf.text))
            if scope == "tag":
                return has_tag(view, entity, leaf.text)
            if scope == "type":
                return has_type(view, entity, leaf.text)
            if scope == "property" and not leaf.is_quoted:
                if leaf.text == "null":
                    return False
                if asked := conditions(leaf.text):
                    return any(all(compares(v, *c) for c in asked) for v in comparable(value))
                if is_same(value, leaf.text):
                    return True
            return any(
                normalize_name(unlink(leaf.text)) in normalize_name(text) for text in texts()
            )

        return holds(fact.node, test)

    def _is_empty_property(self, fact: Within, entity: str) -> bool:
        """Tells whether an empty property fits the query, as it does `[key]` and `[key:null]`."""
        facts, key = self._view.facts(entity), field_identity(fact.key)
        values = [
            f.value for f in (facts.empty_fields if facts else ()) if field_identity(f.key) == key
        ]

        def test(leaf: Leaf) -> bool:
            is_null = isinstance(leaf, Words) and not leaf.is_quoted and leaf.text == "null"
            return is_null and None in values

        return bool(values) and holds(fact.node, test)


def compared_keys(node: Node) -> Iterator[str]:
    """Yields the properties that a query asks about."""
    if isinstance(node, Within):
        yield from [node.key] if node.scope == "property" else ()
    elif not isinstance(node, Words | Pattern):
        for each in node.nodes if hasattr(node, "nodes") else [node.node]:
            yield from compared_keys(each)


def ambiguous_values(
    view: BaseView, keys: Iterable[str], notes: Iterable[str] | None = None
) -> list[str]:
    """Names the first values of these keys that can be read in two ways."""
    wanted = set(map(field_identity, keys))
    found = sorted(
        (path, problem.line, problem.message)
        for path in (
            view.with_problems if notes is None else view.with_problems.intersection(notes)
        )
        if (facts := view.files.get(path))
        for problem in facts.problems
        if problem.code in ("ambiguous-date", "ambiguous-number")
        and any(f.line == problem.line and field_identity(f.key) in wanted for f in facts.fields)
    )
    more = [f"`lint` lists {len(found) - MAX_NAMED:,} more such values."] * (len(found) > MAX_NAMED)
    return [f"{path}:{line}: {message}" for path, line, message in found[:MAX_NAMED]] + more


def _is_of_facts(node: Node) -> bool:
    """Tells whether a condition can be decided without the text."""
    if isinstance(node, Words | Pattern):
        return False
    if isinstance(node, Within):
        return node.scope not in TEXT_SCOPES
    return all(map(_is_of_facts, node.nodes)) if hasattr(node, "nodes") else _is_of_facts(node.node)


def spans_of(
    scope: str, document: StoredDocument, settings: Settings, start: int, end: int
) -> Iterator[Span]:
    """Yields the parts between two offsets that a scope such as `line:` or `task:` looks at."""
    if scope == "content":
        yield max(start, document.body_start), end
    elif scope.startswith("task"):
        for task in tasks_in(document.text[start:end], document.dialect, settings):
            if scope in ("task", "task-todo" if task.is_open else f"task-{task.state}"):
                yield start + task.start, start + task.end
    else:
        tree = document.tree
        first, last = tree.line_at(start), tree.line_at(end)
        if scope == "line":
            lines: Iterable[int] = range(first + 1, last + 1)
        elif scope == "section":  # the index has stored these, which spares building the tree
            lines = (line - document.line for line in document.heading_lines)
        else:
            lines = _block_starts(tree)
        cuts = [tree.plain_starts[line] for line in dict.fromkeys(lines) if first < line <= last]
        yield from ((begin, stop - 1) for begin, stop in pairwise([start, *cuts, end + 1]))


def _block_starts(tree: Tree) -> Iterator[int]:
    """As in Obsidian, an item is a block without its children, and a table or a fence is one."""
    above = "blank"
    for block in tree.root.walk():
        parent = block.parent or block  # what stands under an Org headline is part of its block
        is_outermost = parent.kind in ("note", "section") and not parent.in_outline
        goes_on = above in _TEXT and block.kind in _TEXT
        is_block = is_outermost and block.kind not in ("blank", "note", "section") and not goes_on
        if is_block or block.in_outline or block.kind == "item":
            yield block.first
        above = block.kind if is_outermost else above
