"""Finds the lines that were added to a note, and cuts them into passages to show."""

from collections import Counter
from collections.abc import Iterator

from laplasd.history.past.comparison import hunks_between, text_lines
from laplasd_indexer.answers import Passage

MAX_PASSAGE = 600  # characters


def added_lines(before: bytes, after: bytes) -> set[str]:
    """Returns the lines that `after` gained, stripped. A line that only moved is not new."""
    old, new = (Counter(map(str.strip, text_lines(data))) for data in (before, after))
    return set(new - old) - {"", "-"}  # Logseq leaves empty bullets


def passages_of(path: str, before: bytes, text: bytes, added: set[str]) -> Iterator[Passage]:
    """Yields the stretches of `text` that differ from `before` and hold only `added` lines.

    Front matter is left out unless nothing else is new.
    """
    lines = text_lines(text)
    numbers = [
        number
        for hunk in hunks_between(path, before, text)
        for number, line in enumerate(hunk.added, hunk.line)
        if line.strip() in added
    ]
    header_end = lines.index("---", 1) + 1 if lines[:1] == ["---"] and "---" in lines[1:] else 0
    passage = None
    for number in [each for each in numbers if each > header_end] or numbers:
        if passage:
            *between, line = lines[passage.end_line : number]
            longer = "\n".join([passage.text, *between, line])
            is_whole = passage.text.endswith(lines[passage.end_line - 1])
            if is_whole and len(longer) <= MAX_PASSAGE and not "".join(between).strip():
                passage.text, passage.end_line = longer, number
                continue
            yield passage
        passage = Passage(path=path, line=number, end_line=number, text=_cut(lines[number - 1]))
    if passage:
        yield passage


def _cut(line: str) -> str:
    """Shortens a long line to its first sentences, or else to its first words."""
    if len(line) <= MAX_PASSAGE:
        return line
    sentence_end = max(line.rfind(mark, 0, MAX_PASSAGE) for mark in (". ", "! ", "? ", "。"))
    return line[: sentence_end + 1 or line.rfind(" ", 1, MAX_PASSAGE) + 1 or MAX_PASSAGE]
