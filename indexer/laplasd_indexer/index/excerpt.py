"""Reads a note's text: all of it, one section, or a range of lines."""

from laplasd_indexer.errors import NotFound, QueryError, TooLarge
from laplasd_indexer.graph.linking import AnchorFinder
from laplasd_indexer.index.answers import Text
from laplasd_indexer.settings import Settings
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.parse import decode, parse

MAX_CHARACTERS = 1_000_000


def excerpt(
    source: Source,
    path: str,
    settings: Settings,
    heading: str | None,
    lines: tuple[int, int] | None,
) -> Text:
    """Returns part of a note. `lines` are the first and the last, counted in the whole note."""
    text = note_text(source, path, settings)
    all_lines = text.split("\n")
    first, last = lines or (1, len(all_lines))
    if lines and not 1 <= first <= last:
        raise QueryError("`lines` is the first and the last line, counted from 1, such as [1, 20].")
    if heading:
        start, end = _section(path, text, heading, settings)
        first, last = max(first, start), min(last, end or last)
    part = "\n".join(all_lines[first - 1 : last]) + ("\n" if first <= last < len(all_lines) else "")
    return Text(part[:MAX_CHARACTERS], path, first, len(part) > MAX_CHARACTERS)


def note_text(source: Source, path: str, settings: Settings) -> str:
    try:
        data = source.read(path, settings.max_note_bytes + 1)
        if len(data) > settings.max_note_bytes:
            raise TooLarge(f"{path} is larger than `max_note_mb`. Open it in the editor.")
        return decode(data)
    except OSError as error:
        raise NotFound(f"{path} is unavailable: {error.strerror}. See `laplasd status`.") from error
    except UnicodeDecodeError as error:
        raise QueryError(f"{path} is not UTF-8. Save it as UTF-8.") from error


def _section(path: str, text: str, name: str, settings: Settings) -> tuple[int, int | None]:
    outline = parse(path, text, settings)[0].outline()
    heading = AnchorFinder(outline).heading(name)
    if heading is None:
        names = [each.text for each in outline.headings[:20]]
        raise NotFound(
            f"{path} has no heading “{name}”. It has: {'; '.join(names) or 'none'}.", names
        )
    later = (each for each in outline.headings if each.line > heading.line)
    return heading.line, next(
        (each.line - 1 for each in later if each.level <= heading.level), None
    )
