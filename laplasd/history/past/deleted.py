"""Find text that was once written and is gone."""

from collections.abc import Callable, Iterable, Iterator

from laplasd.history.contents import Contents
from laplasd.history.past.change_index import Change
from laplasd.history.past.past import read_blob
from laplasd_indexer import Settings
from laplasd_indexer.index.answers import Hit
from laplasd_indexer.search.analysis import Phrase, terms
from laplasd_indexer.search.query import Wanted
from laplasd_indexer.search.snippets import snippet
from laplasd_indexer.syntax import paths
from laplasd_indexer.syntax.titles import file_title


class Removed(Hit):
    at: str  # the last commit that held it
    deleted_by: dict[str, str]


def removed_text(
    contents: Contents,
    changes: Iterable[Change],
    wanted: Wanted,
    settings: Settings,
    still_stands: Callable[[str], bool],
) -> Iterator[Removed]:
    """Newest first. Every word must be among the lines that one commit took out of one note."""
    reported: list[str] = []
    for change in changes if wanted.phrases else ():
        path = change.from_path or change.path
        if len(change.old) != 1 or change.old[0] == change.new or not _is_searched(path, settings):
            continue
        old = read_blob(contents, path, change.old[0]).splitlines()
        kept = set(map(bytes.strip, read_blob(contents, change.path, change.new).splitlines()))
        gone = [b"" if line.strip() in kept else line for line in old]
        title = "" if change.new else file_title(path, settings)
        if not title and not any(gone):
            continue
        text = b"\n".join(gone).decode("utf-8-sig", errors="replace")
        words = f" {' '.join(terms.__wrapped__(f'{title} {text}'))} "
        if not all(_has(words, p) for p in wanted.phrases) or any(
            _has(words, p) for p in wanted.excluded
        ):
            continue
        offset, excerpt, highlights = snippet(text, 0, wanted.phrases)
        # A line that was moved, or was only half typed at that commit, is not gone.
        if highlights and (
            still_stands(excerpt) or any(excerpt.strip() in each for each in reported)
        ):
            continue
        reported.append(excerpt)
        commit = change.commit
        yield Removed(
            id=path,
            label=file_title(path, settings),
            type=None,
            layer="subject",
            path=path,
            line=text.count("\n", 0, offset) + 1,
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
            snippet=excerpt,
            highlights=highlights,
            heading=None,
            page=None,
            matched="exact",
            at=commit.parent,
            deleted_by={"commit": commit.sha, "author": commit.author, "time": commit.iso_time},
        )


def _has(words: str, phrase: Phrase) -> bool:
    return f" {' '.join(phrase)} " in words


def _is_searched(path: str, settings: Settings) -> bool:
    return (
        paths.is_note(path, settings)
        and not paths.is_invisible(path)
        and not paths.is_hidden(path, settings)
    )
