"""The syntax tree of a search query, and functions that walk it."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct, structs

from laplasd_indexer.search.analysis import Phrase

if TYPE_CHECKING:
    import regex

# The operators that look at parts of the text. The others look at a note's name and facts.
TEXT_SCOPES = ("content", "line", "block", "section", "task", "task-todo", "task-done")


class Words(Struct, frozen=True):
    """One word or quoted phrase. A text matches if it has any of the `spellings`."""

    text: str
    spellings: tuple[Phrase, ...]
    is_quoted: bool = False
    start: str = ""  # a word that starts with this matches too
    inside: str = ""  # so does a word that contains this


class Pattern(Struct, frozen=True):
    compiled: "regex.Pattern[str]"


class All(Struct, frozen=True):
    nodes: "tuple[Node, ...]"


class Either(Struct, frozen=True):
    nodes: "tuple[Node, ...]"


class Not(Struct, frozen=True):
    node: "Node"


class Within(Struct, frozen=True):
    """An operator and its operand: `scope:node`, or `[key:node]` with the scope "property"."""

    scope: str
    node: "Node"
    key: str = ""


Node: TypeAlias = Words | Pattern | All | Either | Not | Within
Leaf: TypeAlias = Words | Pattern | Within

ANYTHING = All(())


def holds(node: Node, test: Callable[[Leaf], bool]) -> bool:
    """Evaluates a tree, with `test` deciding each leaf."""
    if isinstance(node, All):
        return all(holds(each, test) for each in node.nodes)
    if isinstance(node, Either):
        return any(holds(each, test) for each in node.nodes)
    return not holds(node.node, test) if isinstance(node, Not) else test(node)


def conjuncts(node: Node) -> tuple[Node, ...]:
    """Returns the parts of a query that must all hold."""
    return node.nodes if isinstance(node, All) else (node,)


def sought(node: Node, *, unwanted: bool = False) -> Iterator[Words | Pattern]:
    """Yields the words and regexes that a text should have or, with `unwanted`, should lack."""
    if isinstance(node, All | Either):
        for each in node.nodes:
            yield from sought(each, unwanted=unwanted)
    elif isinstance(node, Not):
        yield from sought(node.node, unwanted=not unwanted)
    elif isinstance(node, Within):
        if node.scope in TEXT_SCOPES:
            yield from sought(node.node, unwanted=unwanted)
    elif not unwanted:
        yield node


def sought_words(node: Node) -> list[Words]:
    return [each for each in sought(node) if isinstance(each, Words)]


def asks_for_names(node: Node) -> bool:
    """Tells whether a query seeks something that a file's name alone could match."""
    if isinstance(node, All | Either):
        return any(map(asks_for_names, node.nodes))
    return node.scope in ("file", "path") if isinstance(node, Within) else not isinstance(node, Not)


def is_only_words(node: Node) -> bool:
    """Tells whether the text index alone can decide a query."""
    if isinstance(node, All | Either):
        return all(map(is_only_words, node.nodes))
    return is_only_words(node.node) if isinstance(node, Not) else isinstance(node, Words)


def respelled(node: Node, change: Callable[[Words], Node]) -> Node:
    """Returns the tree with `change` applied to each sought word that is not in quotes."""
    if isinstance(node, All | Either):
        return type(node)(tuple(respelled(each, change) for each in node.nodes))
    if isinstance(node, Within) and node.scope in TEXT_SCOPES:
        return structs.replace(node, node=respelled(node.node, change))
    return change(node) if isinstance(node, Words) and not node.is_quoted else node
