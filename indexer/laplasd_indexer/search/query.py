"""Parses a search query into a tree, and walks it. What is not well-formed counts as words."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from msgspec import Struct, structs

from laplasd_indexer.search.analysis import Phrase, terms
from laplasd_indexer.search.literals import without_leading_repeat
from laplasd_indexer.syntax import periods
from laplasd_indexer.syntax.comparisons import day_range

if TYPE_CHECKING:
    import regex

# The operators that look at parts of the text. The others look at a note's name and facts.
TEXT_SCOPES = ("content", "line", "block", "section", "task", "task-todo", "task-done")

Sort = Literal["relevance", "newest", "oldest", "path"]

MAX_QUERY = 2000
MAX_NESTING = 20
MAX_DATE_WORDS = 4
MAX_REPEATS = 20_000  # the regex compiler writes counted repeats out in full

FLAGS = ("open", "superseded", "contradicted")
_DATES = {"date": "", "after": ">", "before": "<"}
_OPERATORS = (
    *(*TEXT_SCOPES, "file", "path", "tag", "type", "is", *_DATES),
    *("sort", "match-case", "ignore-case"),
)
_ENDED = r"(?=[\s)\]]|$)"
_TOKEN = re.compile(
    rf"""(?P<minus>-(?=[^\s)-]))
    | (?P<operator>(?i:{"|".join(_OPERATORS)})):(?!:)[ ]?(?=[^\s)])
    | (?P<open>\() | (?P<close>\)) | (?P<either>OR(?=[\s(]))
    | ["“„](?P<quoted>(?:\\"|[^"“”])*)(?:["“”]|$)
    | /(?P<regex>(?:\\.|\[(?:\\.|[^\]\\])*+\]|[^/\\])++)/{_ENDED}
    | \[(?![xX\d]\])(?P<key>"[^"]++"|[^\s\[\]:"][^\[\]:]*+)
      (?::(?P<value>(?:\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]|[^\[\]])*+))?\]{_ENDED}
    | (?P<word>(?:[^\s()]|\([^\s()]*+\))++)""",
    re.VERBOSE | re.ASCII,
)
_VERSION = re.compile(r"([vV]?)(\d+(?:\.\d+)+)[?,.]?")
_UNTYPABLE = re.compile(r"[\0\ud800-\udfff]|[^\S ]")


class Words(Struct, frozen=True):
    """One word or quoted phrase. A text matches if it has any of the `spellings`."""

    text: str
    spellings: tuple[Phrase, ...]
    is_quoted: bool = False
    start: str = ""  # a word that starts with this matches too
    inside: str = ""  # so does a word that contains this


class Pattern(Struct, frozen=True):
    compiled: "regex.Pattern[str]"
    quick: "regex.Pattern[str]"  # finds something in the same texts, but not the same span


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


def respelled(node: Node, changes: Mapping[Words, Node]) -> Node:
    """Returns the tree with these changes to its sought words that are not in quotes."""
    if isinstance(node, All | Either):
        return type(node)(tuple(respelled(each, changes) for each in node.nodes))
    if isinstance(node, Within) and node.scope in TEXT_SCOPES:
        return structs.replace(node, node=respelled(node.node, changes))
    return changes.get(node, node) if isinstance(node, Words) and not node.is_quoted else node


@dataclass(frozen=True)
class ParsedQuery:
    text: str
    tree: Node
    sort: Sort | None = None
    notices: tuple[str, ...] = ()  # warnings that it was not read as its writer may expect

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        return tuple(dict.fromkeys(words.spellings[0] for words in sought_words(self.tree)))

    @property
    def excluded(self) -> tuple[Phrase, ...]:
        unwanted = sought(self.tree, unwanted=True)
        return tuple(each.spellings[0] for each in unwanted if isinstance(each, Words))


def read_query(text: str, *, operators: bool = True, now: datetime | None = None) -> ParsedQuery:
    """Relative dates count from `now`, or from the clock."""
    reader = _Reader(now)
    if len(text) > MAX_QUERY:
        reader.notices.append(f"Only the first {MAX_QUERY:,} characters were searched for.")
    text = cleaned(text)
    if operators:
        tree = reader.read(text, "", 0)
    else:
        tree = All(tuple(Words(word, _spellings(word)) for word in text.split() if terms(word)))
    return ParsedQuery(text, tree, reader.sort, tuple(dict.fromkeys(reader.notices)))


def cleaned(text: str) -> str:
    """Cuts a query to the longest allowed, and puts spaces for what cannot be searched for."""
    return _UNTYPABLE.sub(" ", text[:MAX_QUERY])


def _spellings(word: str) -> tuple[Phrase, ...]:
    """A version number matches with or without its `v`."""
    if version := _VERSION.fullmatch(word):
        return terms(word), terms(version[2] if version[1] else f"v{word}")
    return (terms(word),)


class _Reader:
    """A recursive-descent parser. `scope` is the innermost operator that is not about the text."""

    def __init__(self, now: datetime | None) -> None:
        self._now = now
        self.sort: Sort | None = None
        self.notices: list[str] = []
        self._tokens: list[re.Match[str]] = []  # the next is last
        self._matches_case = False

    def read(self, text: str, scope: str, depth: int) -> Node:
        outer, self._tokens = self._tokens, list(_TOKEN.finditer(text))[::-1]
        node = self._alternatives(scope, depth, in_brackets=False)
        self._tokens = outer
        return node

    def _alternatives(self, scope: str, depth: int, *, in_brackets: bool) -> Node:
        branches: list[list[Node]] = [[]]
        symbols: list[str] = []
        while self._tokens:
            token = self._tokens.pop()
            if token.lastgroup == "close":
                if in_brackets:
                    break
            elif token.lastgroup == "either" and branches[-1]:
                branches.append([])
            elif token.lastgroup == "word" and not scope and not terms(token[0]):
                symbols.append(token[0])
            else:
                branches[-1] += conjuncts(self._operand(token, scope, depth))
        nodes = [each[0] if len(each) == 1 else All(tuple(each)) for each in branches if each]
        if not nodes:  # punctuation and emoji count only where there is nothing else
            return All(tuple(map(self._literal, dict.fromkeys(symbols))))
        return nodes[0] if len(nodes) == 1 else Either(tuple(nodes))

    def _operand(self, token: re.Match[str], scope: str, depth: int) -> Node:
        kind = token.lastgroup
        if kind == "quoted":
            return self._words(token["quoted"].replace('\\"', '"'), scope, is_quoted=True)
        if kind == "regex":
            return self._regex(token["regex"], scope)
        if kind in ("word", "either"):
            return self._words(token[0], scope)
        if depth >= MAX_NESTING:
            self.notices.append(f"Brackets and operators more than {MAX_NESTING} deep are ignored.")
            return ANYTHING
        if kind == "open":
            return self._alternatives(scope, depth + 1, in_brackets=True)
        if kind in ("key", "value"):
            value = self.read(token["value"] or "", "property", depth + 1)
            return Within("property", value, token["key"].strip('" '))
        if kind == "close" or not self._tokens:
            return ANYTHING
        if kind == "minus":
            node = self._operand(self._tokens.pop(), scope, depth + 1)
            return node if node == ANYTHING else Not(node)
        return self._operator(token["operator"].lower(), scope, depth + 1)

    def _operator(self, name: str, scope: str, depth: int) -> Node:
        token = self._tokens.pop()
        value = token["word"] or token["quoted"] or ""
        if name.endswith("-case"):
            outer, self._matches_case = self._matches_case, name == "match-case"
            node = self._operand(token, scope, depth)
            self._matches_case = outer
            return node
        if name == "sort":
            for order in get_args(Sort):
                if value.lower().replace("date", "newest") == order:
                    self.sort = order
                    return ANYTHING
            advice = f"`sort:` takes {', '.join(get_args(Sort))}"
        elif name in _DATES:
            if condition := self._date_condition(_DATES[name], value, token):
                return Within("date", Words(condition, ()))
            advice = f"`{name}:` takes a date such as {periods.EXAMPLES}"
        elif name == "is" and value and value.lower() not in FLAGS:
            advice = f"`is:` takes {', '.join(FLAGS)}"
        else:
            return Within(name, self._operand(token, scope if name in TEXT_SCOPES else name, depth))
        self.notices.append(f"{advice}, so “{name}:{token[0]}” was searched for as words.")
        self._tokens.append(token)
        return self._words(name, scope)

    def _date_condition(self, comparison: str, value: str, token: re.Match[str]) -> str | None:
        """Reads a date. Without quotes, `last week` or `3 days ago` takes the next words too."""
        if day_range(comparison + value):
            return comparison + value
        following = self._tokens[:-MAX_DATE_WORDS:-1] if token["word"] else []
        words = [value, *takewhile(bool, (each["word"] for each in following))]
        for count in range(len(words), 0, -1):
            if period := periods.read_period(" ".join(words[:count]), self._now or datetime.now()):
                del self._tokens[len(self._tokens) - count + 1 :]
                return period.condition(comparison)
        return None

    def _words(self, text: str, scope: str, *, is_quoted: bool = False) -> Node:
        if not text.strip():
            return ANYTHING
        if self._matches_case or not (scope or terms(text)):
            return self._literal(text)
        return Words(text, _spellings(text), is_quoted)

    def _literal(self, text: str) -> Node:
        return self._regex(re.escape(text), "")

    def _regex(self, source: str, scope: str) -> Node:
        import regex

        flags = regex.MULTILINE | (0 if self._matches_case else regex.IGNORECASE)
        repeats = re.findall(r"(?<!\\)\{\s*(\d+)", source)
        try:
            if math.prod(int(count) or 1 for count in repeats) > MAX_REPEATS:
                raise ValueError("its counted repeats are too large")
            sources = source, without_leading_repeat(source)
            return Pattern(*(regex.compile(each, flags, cache_pattern=False) for each in sources))
        except Exception as error:  # the compiler raises errors of many kinds
            self.notices.append(f"/{source}/ was searched for as words, not as a regex: {error}.")
        return Words(source, (terms(source),), True) if scope or terms(source) else Either(())
