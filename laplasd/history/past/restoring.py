"""Bring back a version of a file, as a new commit."""

import os
from typing import NamedTuple

from laplasd.history.desk import Desk
from laplasd.history.git import Trouble
from laplasd.history.past.past import Past, read_blob
from laplasd.history.trees import FILE, Version, is_safe_path, tree_of, version_at


class Restored(NamedTuple):
    sha: str | None
    path: str
    at: str


def restore(desk: Desk, past: Past, path: str, at: str | None, copy: str | None) -> Restored:
    """Without `at`, the version before the latest one, which for a deleted file is its last."""
    prefix, target = desk.repository.prefix, copy or path
    if not is_safe_path(target):
        raise Trouble(
            f"{target} is not a path inside the vault.",
            "Give one such as Notes/Copy.md.",
            cause="invalid",
        )
    if copy and os.path.lexists(f"{desk.repository.top}/{prefix}{copy}"):
        raise Trouble(f"{copy} exists already.", "Choose another name.", cause="invalid")
    head = past.position(desk.contents, None)
    changes = past.chronicle.versions(path, head.seq) if head else []
    at = at or next((c.commit.parent for c in changes if c.old and c.new not in c.old), None)
    tree = tree_of(desk.store, at)
    names = dict.fromkeys([path, *(change.path for change in changes)])
    found = ((name, version_at(desk.store, tree, prefix + name)) for name in names) if at else ()
    name, version = next(((name, version) for name, version in found if version), (path, None))
    if at is None or version is None:
        when = f"at {at[:7]}" if at else "in an earlier version"
        raise Trouble(
            f"{path} did not exist {when}.",
            "`laplasd log` with its name lists its versions.",
            cause="not_found",
        )
    if desk.contents.driver(prefix + name) != desk.contents.driver(prefix + target):
        version = Version(
            FILE, desk.contents.write(prefix + target, read_blob(desk.contents, name, version.blob))
        )
    title = " ".join(target.removesuffix(".md").split())
    return Restored(
        desk.replace({prefix + target: version}, f"Restore {title} from {at[:7]}"), target, at
    )
