"""Tells what someone wrote in a note from what its template, its app or a habit put there.

A template changes over the years, and is often not in the vault at all. So a line counts as one of
a template's if many of the notes next to it in the order of paths have it too.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cached_property

from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.tree import Block, Tree

NEIGHBOURS = 12
SHARED_BY = 4  # of the neighbours, or by all if there are only two or three
MAX_TEMPLATES = 50
MAX_KEPT = 1000  # notes whose shapes stay in memory
MAX_NAVIGATION = 20  # letters beside the links, such as those of `previous` and `next`

_MARKS = re.compile(r"^[\s>#*+-]*(?:\d+[.)] )?(?:\[.?\] )?")
_DATE = re.compile(r"\d{4}(?:[-/._]W?\d\d?){1,2}|\{\{ ?(?:date|ti[mt])[^{}]*\}\}|<%[^<>]*%>")
_NOT_LETTERS = re.compile(r"[\W_]+")
_LINK = re.compile(r"\[\[[^\[\]]*\]\]|\[[^\[\]]*\]\([^():]*\)")  # to a note
_ARROW = re.compile("<<|>>|[←→«»◀▶⬅➡⏪⏩]")
_QUERY = re.compile(
    r"(?:```+|~~~+)\s*(?:dataview|tasks|query|base|button|tracker|todoist|meta-bind)"
    r"|\{\{(?:query|renderer|embed)|#\+BEGIN_QUERY|:LOGBOOK:|:PROPERTIES:|`\$?=",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\([^()]*\)|<?@[\w-]+>?|https?://\S+")


class Boilerplate:
    """Judges the lines of one view's notes."""

    def __init__(self, view: BaseView) -> None:
        self._view = view

    def own_lines(
        self, path: str, tree: Tree | None = None, among: Collection[int] | None = None
    ) -> set[int]:
        """Returns the lines of a note, or of another version of it, that are writing, from 1 on.

        Left out are headings, front matter, comments, queries, navigation, lines that many notes
        share, and the lists of names that those are mostly in. Only the lines `among` are sure to
        be judged.
        """
        tree = tree or self._view.tree(path)
        # "Ill" is the whole entry on each day of a week, and no template's.
        is_brief = len(tree.lines) < 5 and sum(map(_has_words, tree.lines)) == 1
        beside = [] if is_brief else self._neighbours(path)
        near = [self._view.kept(_shapes_in, each, MAX_KEPT) for each in beside]
        needed = max(2, min(SHARED_BY, len(near)))

        def is_shared(number: int) -> bool:
            shape = _shape(tree.lines[number])
            is_filled_in = bool(self._in_templates.fullmatch(shape))
            return is_filled_in or sum(hash(shape) in each for each in near) >= needed

        own: set[int] = set()
        for leaf in _text_leaves(tree):
            if among is not None and not any(number + 1 in among for number in leaf.lines):
                continue
            lines = [n for n in leaf.lines if _has_words(tree.lines[n])]
            shared = set(filter(is_shared, lines))
            if leaf.kind in ("fence", "math"):  # all or nothing
                own.update(leaf.lines if len(shared) < len(lines) else ())
            elif not (_is_names(tree.lines[leaf.first]) and any(map(is_shared, _roll(tree, leaf)))):
                own.update(set(lines) - shared)
        return {number + 1 for number in own}

    @cached_property
    def _notes(self) -> list[str]:
        return sorted(path for path, facts in self._view.files.items() if facts)

    @cached_property
    def _in_templates(self) -> re.Pattern[str]:
        """Matches the shapes of the templates' lines, whatever stands for their placeholders."""
        templates = [
            path for path, facts in self._view.files.items() if facts and facts.is_template
        ]
        lines = {
            each for p in sorted(templates)[:MAX_TEMPLATES] for each in self._view.tree(p).lines
        }
        shapes = {tuple(map(_shape, _DATE.split(each, 2))) for each in lines}
        # Beside a short label, what fills a placeholder may be the writer's.
        patterns = ((".{0,20}" if len("".join(s)) > 10 else "").join(s) for s in shapes)
        return re.compile("|".join(patterns) or "(?!)")

    def _neighbours(self, path: str) -> list[str]:
        middle = bisect_left(self._notes, path)
        start = max(0, min(middle - NEIGHBOURS // 2, len(self._notes) - NEIGHBOURS - 1))
        return [each for each in self._notes[start : start + NEIGHBOURS + 1] if each != path]


def _shapes_in(view: BaseView, path: str) -> frozenset[int]:
    return frozenset(hash(_shape(line)) for line in set(view.tree(path).lines))


def _text_leaves(tree: Tree) -> Iterator[Block]:
    for leaf in tree.leaves:
        is_field = leaf.kind == "property" and tree.dialect == "markdown" and tree.value(leaf)
        is_headline = leaf.kind == "heading" and tree.dialect == "org"  # Org's bullet
        if (
            is_field
            or is_headline
            or leaf.kind in ("paragraph", "row", "fence", "code", "math", "think")
        ):
            blocks = [each for each in leaf.outwards() if each is leaf or each.kind == "enclosure"]
            is_query = any(_QUERY.match(tree.lines[each.first], each.column) for each in blocks)
            if not is_query and leaf.first >= tree.body_start:
                yield leaf


def _shape(line: str) -> str:
    """Returns what stays the same when a template's line is filled in or ticked."""
    line = _DATE.sub("", _MARKS.sub("", line[:300], 1))
    label, colon, value = line.partition(": ")
    return _NOT_LETTERS.sub("", label if colon and _is_names(value) else line).casefold()


def _has_words(line: str) -> bool:
    """An empty bullet has none, and nor has a row of links to other days."""
    line = _MARKS.sub("", line[:1000], 1)
    rest = _DATE.sub("", _LINK.sub(lambda link: "" if _DATE.search(link[0]) else link[0], line))
    is_navigation = rest != line and _ARROW.search(line) and _LINK.search(line)
    return len(_NOT_LETTERS.sub("", rest)) > (MAX_NAVIGATION if is_navigation else 0)


def _is_names(line: str) -> bool:
    """Tells whether a line is only capitalised words, apart from handles and asides."""
    words = re.findall(r"[^\W\d_]+", _ASIDE.sub("", _MARKS.sub("", line[:300], 1)))
    return len(words) > 1 and all(word[0].isupper() or word in ("van", "de") for word in words)


def _roll(tree: Tree, leaf: Block) -> list[int]:
    """Returns the lines of the names in the list that a leaf is in, if it is mostly names."""
    item = leaf.parent
    if not (item and item.kind == "item" and item.parent):
        return []
    firsts = [each.first for each in item.parent.children[:40] if each.kind == "item"]
    names = [number for number in firsts if _is_names(tree.lines[number])]
    return names if 2 * len(names) > len(firsts) > 2 else []
