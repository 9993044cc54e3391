"""Picks the sentences from notes that the sidebar shows beside a link or an entity."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct

from laplasd_indexer.errors import QueryError
from laplasd_indexer.graph import keys
from laplasd_indexer.graph.statements import EdgeKey
from laplasd_indexer.index.view import View
from laplasd_indexer.syntax import masking
from laplasd_indexer.syntax.links import LinkFinder
from laplasd_indexer.syntax.sentences import opening_lines, sentence_in

LINES_TRIED = 10


class Quote(Struct):
    """A sentence as plain text. `highlights` are the offsets of the links that it is shown for."""

    path: str
    line: int
    text: str
    highlights: list[tuple[int, int]]


class Quoter:
    """Finds quotes in the notes of one view, reading each note once."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._graph = view.graph
        self._lines: dict[str, list[str]] = {}

    def for_edge(self, edge: EdgeKey) -> Quote | None:
        """Quotes the sentence around an edge's link, or around another link to that entity."""
        path, (subject, written) = self._graph.stated(edge)[0]
        target = edge.other_end(subject)
        elsewhere = self.lines_linking(path, target) if subject == path else []
        return next(self.quotes(path, [written.line, *elsewhere], target, prose_only=True), None)

    def opening(self, entity: str) -> Quote | None:
        """Returns the first sentence of an entity's note."""
        if not keys.is_note(entity):
            return None
        openers = masking.LOGSEQ if self._view.flavor == "logseq" else masking.OBSIDIAN
        lines = opening_lines("\n".join(self._read(entity)), openers)
        return next(self.quotes(entity, lines, None, prose_only=True), None)

    def lines_linking(self, path: str, entity: str) -> list[int]:
        facts, denote = self._graph.files[path], self._graph.resolver.denote
        if facts is None:
            return []
        refs = {ref for ref in facts.refs if denote(ref, path) == entity}
        return sorted({link.line for link in facts.outline().links if link.ref in refs})

    def quotes(
        self, path: str, lines: Iterable[int], linked: str | None, *, prose_only: bool = False
    ) -> Iterator[Quote]:
        """Quotes a sentence from each of these lines: the one that links to `linked`, if any."""
        finder, text = LinkFinder(path, self._graph.settings), self._read(path)

        def is_wanted(ref: str) -> bool:
            return bool(linked and ref) and self._graph.resolver.denote(ref, path) == linked

        for line in islice((line for line in lines if line <= len(text)), LINES_TRIED):
            sentence = sentence_in(text[line - 1], finder, is_wanted)
            if sentence.is_prose or not prose_only:
                yield Quote(path, line, sentence.text, sentence.highlights)

    def _read(self, path: str) -> list[str]:
        if path not in self._lines:
            try:
                self._lines[path] = self._view.read(path).text.split("\n")
            except QueryError:  # it has changed since it was indexed, and a notice will follow
                self._lines[path] = []
        return self._lines[path]
