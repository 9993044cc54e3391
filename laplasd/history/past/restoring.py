"""Bring back a version of a file, as a new commit."""

import os
from typing import NamedTuple

from laplasd.history.errors import HistoryError
from laplasd.history.past.past import Past, read_blob
from laplasd.history.session import RepoSession
from laplasd.history.trees import FILE, Version, is_safe_path, tree_of, version_at


class Restored(NamedTuple):
    sha: str | None
    path: str
    at: str


def restore(
    session: RepoSession, past: Past, path: str, at: str | None, copy: str | None
) -> Restored:
    """Without `at`, the version before the latest one, which for a deleted file is its last."""
    prefix, target = session.repository.prefix, copy or path
    if not is_safe_path(target):
        raise HistoryError(
            f"{target} is not a path inside the vault.",
            "Give one such as Notes/Copy.md.",
            cause="invalid",
        )
    if copy and os.path.lexists(f"{session.repository.top}/{prefix}{copy}"):
        raise HistoryError(f"{copy} exists already.", "Choose another name.", cause="invalid")
    head = past.position(session.contents, None)
    changes = past.change_index.versions(path, head.seq) if head else []
    at = at or next((c.commit.parent for c in changes if c.old and c.new not in c.old), None)
    tree = tree_of(session.store, at)
    names = dict.fromkeys([path, *(change.path for change in changes)])
    found = ((name, version_at(session.store, tree, prefix + name)) for name in names) if at else ()
    name, version = next(((name, version) for name, version in found if version), (path, None))
    if at is None or version is None:
        when = f"at {at[:7]}" if at else "in an earlier version"
        raise HistoryError(
            f"{path} did not exist {when}.",
            "`laplasd log` with its name lists its versions.",
            cause="not_found",
        )
    if session.contents.driver(prefix + name) != session.contents.driver(prefix + target):
        version = Version(
            FILE,
            session.contents.write(
                prefix + target, read_blob(session.contents, name, version.blob)
            ),
        )
    title = " ".join(target.removesuffix(".md").split())
    return Restored(
        session.replace({prefix + target: version}, f"Restore {title} from {at[:7]}"), target, at
    )
