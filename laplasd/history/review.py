"""A person's verdict on something that was held."""

import os
from contextlib import suppress

from laplasd import redaction
from laplasd.device.settings import VAULT_SETTINGS
from laplasd.history import guards
from laplasd.history.committer import Committer
from laplasd.history.device_state import Arrival
from laplasd.history.errors import HistoryError
from laplasd.history.git import as_records, records
from laplasd.history.merge.files import Conflict, merge_file
from laplasd.history.session import RepoSession
from laplasd.history.sync.syncer import Syncer, Verdict
from laplasd.history.trees import tree_of, version_at


def review(committer: Committer, syncer: Syncer, item: str, *, is_accepted: bool) -> list[str]:
    """Returns the paths that the item was about."""
    if item == redaction.REVIEW_ITEM:
        if not is_accepted:
            remedy = f"Put it back on its list in {VAULT_SETTINGS}."
            raise HistoryError(
                "What left a `redact` list is still withheld.", remedy, cause="invalid"
            )
        redaction.confirm(committer.locator.root)
        return [VAULT_SETTINGS]
    held = {each.item: each for each in committer.held}
    if item not in held:
        others = f"These are: {', '.join(held)}." if held else "Nothing is."
        raise HistoryError(f"“{item}” is not waiting for review.", others, cause="not_found")
    paths = held[item].paths
    if item == guards.DELETIONS:
        with committer.lock:
            if not is_accepted:
                _bring_back(committer.adopt(), set(paths))
            committer.note([""])
            committer.commit(accepted=paths if is_accepted else ())
    elif item.startswith(guards.OVERWRITTEN):
        arrival = committer.state_file.current.overwritten[paths[0]]
        if not is_accepted:
            committer.after_commit(lambda session: _merge_back(session, paths[0], arrival))
        with committer.state_file.edit() as entries:
            entries.overwritten.pop(paths[0], None)
    elif item == guards.REWRITTEN and not is_accepted:
        raise HistoryError(
            "laplasd never drops commits.",
            "Reset this clone to the remote's branch with git.",
            cause="invalid",
        )
    else:
        syncer.sync(verdict=Verdict(item, is_accepted, paths))
    return paths


def _bring_back(session: RepoSession, shown_paths: set[str]) -> None:
    """Only where a file is still missing or empty: git overwrites nothing here."""
    git, top = session.repository.git, session.repository.top
    paths = [
        path
        for path in records(git("ls-files", "-z"))
        if guards.shown(session, path) in shown_paths
    ]
    for path in paths:
        with suppress(OSError):
            if os.lstat(f"{top}/{path}").st_size == 0:
                os.unlink(f"{top}/{path}")
    missing = as_records(path for path in paths if not os.path.lexists(f"{top}/{path}"))
    git("checkout-index", "-z", "--stdin", stdin=missing)


def _merge_back(session: RepoSession, shown_path: str, arrival: Arrival) -> None:
    path = session.repository.prefix + shown_path
    present = version_at(session.store, tree_of(session.store, session.head.commit), path)
    if present is None:
        remedy = f"Use `laplasd restore` with `--at {arrival.commit[:7]}`, then accept this."
        raise HistoryError(
            f"{shown_path} has been moved or deleted since.", remedy, cause="not_found"
        )
    sides = Conflict(
        present._replace(blob=arrival.before), present, present._replace(blob=arrival.after)
    )
    session.replace(
        {path: merge_file(session.contents, path, sides, "both")[0]},
        "Bring back lines that a save dropped",
    )
