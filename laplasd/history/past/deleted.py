"""Searches history for text that was once written and is now gone."""

import re
import sys
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

from rapidfuzz import process
from rapidfuzz.distance import OSA

from laplasd.history.contents import Contents
from laplasd.history.past.block_diff import BlockDiff
from laplasd.history.past.change_index import Change, ChangeIndex
from laplasd.history.past.past import read_blob
from laplasd_indexer import Settings, paths
from laplasd_indexer.notes import file_title
from laplasd_indexer.query import ParsedQuery, Phrase, Snippet, snippet, uncached_terms
from laplasd_indexer.results import Hit
from laplasd_indexer.tree import dialect_of

MAX_BLOCKS = 10  # hits in what one commit took out of one note
LETTERS_A_SLIP, MAX_SLIPS = 4, 2  # in a word, whose stem may be a letter short

Phrases = tuple[Phrase, ...]


class DeletedHit(Hit):
    """`path` and `line` are those of the old version. Pass `lines` and `at` to `restore`."""

    at: str  # the last commit that held the text
    deleted_by: dict[str, str]
    lines: tuple[int, int]  # the first and last line of the deleted block
    current_path: str | None  # where the note is today, or null if it is deleted


def deleted_text(
    contents: Contents,
    change_index: ChangeIndex,
    until: int,
    wanted: ParsedQuery,
    settings: Settings,
    holders: Callable[[str], list[str]],
    notices: list[str],
    pending: list[Change],
    on_disk: Callable[[str], bytes],
    has_slips: bool,
) -> Iterator[DeletedHit]:
    """Yields hits newest first. Every word must be in what one commit took out of one note.

    `holders` lists the notes that have a line today. What it has to skip, it names in `notices`.
    `pending` are the changes that await their commit, whose text is `on_disk`.
    """
    reported: dict[int, list[str]] = defaultdict(list)  # by note
    by_note, by_path = {c.note: c for c in pending}, {c.path: c for c in pending}

    def text(version: Change) -> bytes | None:
        if version.new and not version.commit.sha:
            return on_disk(version.path)
        return _read(contents, version.path, version.new, settings)

    def times(line: str, version: Change | None) -> int:
        return _times(line, (version and text(version)) or b"")

    def is_gone(line: str, change: Change, old: bytes, latest: Change | None) -> bool:
        """A line that was only half typed, came back, or was moved to another note is not."""
        if times(line, latest) >= _times(line, old):
            return False
        held = (by_path.get(p) or change_index.last_change(p, until) for p in holders(line))
        for now in filter(None, held):
            then = change_index.changes_of(now.note, change.commit.seq - 1)[:1]
            if now.note != change.note and times(line, now) > times(
                line, then[0] if then else None
            ):
                return False
        return True

    for change in (
        chain(pending, change_index.changes(until, added=False)) if wanted.phrases else ()
    ):
        path = change.from_path or change.path
        if len(change.old) != 1 or change.old[0] == change.new or not _is_searched(path, settings):
            continue
        title, versions = file_title(path, settings), (change.old[0], change.new or path)
        lost = change_index.lost_words.get(versions)
        if lost is not None and _sought(wanted.phrases, lost, has_slips) is None:
            continue
        old, new = _read(contents, path, change.old[0], settings), text(change)
        if old is None or new is None:
            notice = f"Versions of {path} that are larger than `max_note_mb` were not searched."
            notices += [notice] * (notice not in notices)
            continue
        name, gone = "" if change.new else title, _gone(old, new)
        lost = _words(f"{name} {b' '.join(gone).decode(errors='replace')}")
        if change.commit.sha:
            change_index.lost_words[versions] = lost
        phrases = _sought(wanted.phrases, lost, has_slips)
        if phrases is None or not _matches(name, gone, phrases, wanted):
            continue
        diff = BlockDiff(old, new, dialect_of(path, settings.flavor))
        blocks = _blocks(diff, gone, name, phrases, wanted)
        for found, block in blocks:
            latest = by_note.get(change.note) or change_index.latest_of(change.note)
            is_known = any(found.text.strip() in each for each in reported[change.note])
            line = _lines(old)[found.line - 1].decode(errors="replace") if found.highlights else ""
            if line and (is_known or not is_gone(line, change, old, latest)):
                continue
            reported[change.note].append(found.text)
            commit = change.commit
            yield DeletedHit(
                id=path,
                label=title,
                title=title,
                type=None,
                layer="subject",
                path=path,
                line=found.line,
                date=commit.iso_time[:10],
                fields={},
                aliases=[],
                tags=[],
                flags=["deleted"],
                confidence=0,
                stubs=[],
                provenance=None,
                abridged=True,
                found_in=path,
                score=0,
                snippet=found.text,
                highlights=found.highlights,
                heading=None,
                page=None,
                part=None,
                matched="typo" if has_slips else "exact",
                at=commit.parent,
                deleted_by={"commit": commit.sha, "author": commit.author, "time": commit.iso_time},
                lines=(block.start + 1, block.stop),
                current_path=latest.path if latest and latest.new else None,
            )


def _gone(old: bytes, new: bytes) -> list[bytes]:
    """Returns the old lines, with blanks for those that the new version has as often."""
    lost = _counted(old) - _counted(new)
    return [line if line.strip() in lost else b"" for line in _lines(old)]


def _words(text: str) -> tuple[str, ...]:
    words = {*re.findall(r"\w+", text.casefold()), *uncached_terms(text)}
    return tuple(map(sys.intern, sorted(words)))


def _sought(phrases: Phrases, words: Sequence[str], has_slips: bool) -> Phrases | None:
    """Returns the phrases to seek in a text that has these words, or None if it lacks any.

    With slips, each single word gives way to the one that is a slip or two away, if any is.
    """

    def nearest(word: str) -> Phrase:
        slips = min((len(word) + 1) // LETTERS_A_SLIP, MAX_SLIPS) * word.isalpha()
        found = process.extractOne(word, words, scorer=OSA.distance, score_cutoff=slips)
        return tuple(uncached_terms(found[0])) if found and found[1] else (word,)

    if has_slips and words:
        phrases = tuple(nearest(each[0]) if len(each) == 1 else each for each in phrases)
    return phrases if all(term in words for each in phrases for term in each) else None


def _blocks(
    diff: BlockDiff, gone: list[bytes], title: str, phrases: Phrases, wanted: ParsedQuery
) -> Iterator[tuple[Snippet, range]]:
    """Yields the matching deleted blocks, best first. A deleted note has a `title` and one hit."""
    # The diff tells which of several equal lines went.
    gone = [line if n in diff.missing else b"" for n, line in enumerate(gone)]
    for _ in range(1 if title else MAX_BLOCKS if any(gone) else 0):
        found = snippet(b"\n".join(gone).decode(errors="replace"), phrases)
        yield found, (block := diff.block_around(found.line - 1))
        gone[block.start : block.stop] = [b""] * len(block)
        if not _matches(title, gone, phrases, wanted):
            return


def _matches(title: str, lines: list[bytes], phrases: Phrases, wanted: ParsedQuery) -> bool:
    text = b"\n".join(lines).decode(errors="replace")
    has = partial(_has, f" {' '.join(uncached_terms(f'{title} {text}'))} ")
    return all(map(has, phrases)) and not any(map(has, wanted.excluded))


def _read(contents: Contents, path: str, blob: str | None, settings: Settings) -> bytes | None:
    """Returns None, without reading it, for a version that is too large."""
    is_large = blob and contents.store.odb.read_header(blob)[1] > settings.max_note_bytes
    return None if is_large else read_blob(contents, path, blob)


def _times(line: str, data: bytes) -> int:
    """Counts how often a text has the words of a line."""
    phrase, words = ("  ".join(uncached_terms(t)) for t in (line, data.decode(errors="replace")))
    return f" {words} ".count(f" {phrase} ")


def _counted(data: bytes) -> Counter[bytes]:
    return Counter(filter(None, map(bytes.strip, _lines(data))))


def _lines(data: bytes) -> list[bytes]:
    return data.removeprefix(BOM_UTF8).splitlines()


def _has(words: str, phrase: Phrase) -> bool:
    return f" {' '.join(phrase)} " in words


def _is_searched(path: str, settings: Settings) -> bool:
    return (
        paths.is_note(path, settings)
        and not paths.is_invisible(path)
        and not paths.original_of_copy(path)
        and not paths.is_hidden(path, settings)
    )
