"""Lists the commits of the vault, of a note, or of an entity that several files describe."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby, islice

from msgspec import Struct

from laplasd.history.contents import Contents
from laplasd.history.past.change_index import Change, ChangeIndex
from laplasd.history.past.past import Past, read_blob
from laplasd_indexer import Settings
from laplasd_indexer.names import escape, normalize_name
from laplasd_indexer.notes import file_title, spell

MAX_PATHS = 50


class LogRow(Struct):
    """One commit. `change` and `path` describe the first of its `paths`."""

    sha: str
    time: str
    author: str
    device: str | None
    subject: str
    change: str  # added, edited, renamed or deleted
    path: str  # as it was then
    paths: list[str]


class Commits(Struct):
    commits: list[LogRow]
    truncated: bool


def page(changes: Iterable[Change], limit: int) -> Commits:
    """Groups changes, which must be newest first, into at most `limit` commits."""
    rows = []
    for commit, group in islice(groupby(changes, key=lambda change: change.commit), limit + 1):
        own = list(islice(group, MAX_PATHS))
        details = (commit.iso_time, commit.author, commit.device or None, commit.subject)
        paths = [each.path for each in own]
        rows.append(LogRow(commit.sha, *details, own[0].kind, own[0].path, paths))
    return Commits(rows[:limit], len(rows) > limit)


def former_path(change_index: ChangeIndex, name: str, settings: Settings) -> str | None:
    """Finds in history a file that the index does not know, such as a deleted note."""
    paths, wanted = change_index.paths(), normalize_name(name)
    if name in paths:
        return name
    for path in paths:
        if wanted in map(normalize_name, (file_title(path, settings), path.removesuffix(".md"))):
            return path
    return None


def changes_about(
    past: Past, contents: Contents, changes: Iterable[Change], names: list[str], settings: Settings
) -> list[Change]:
    """Keeps the changes that added or removed a field or an edge with one of these names."""
    links = [normalize_name(f"[[{escape(name)}]]") for name in names]

    @cache
    def stated(path: str, blob: str | None) -> set[str]:
        text = normalize_name(read_blob(contents, path, blob).decode(errors="replace"))
        is_named = any(normalize_name(name) in text for name in names)
        facts = past.facts(contents, path, blob, settings) if blob and is_named else None
        statements = spell(facts) if facts else ()
        return {each for each in statements if any(link in normalize_name(each) for link in links)}

    return [
        change
        for change in changes
        if all(
            stated(change.path, change.new) != stated(change.path, old)
            for old in change.old or [""]
        )
    ]
