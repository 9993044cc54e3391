"""Carries out a person's verdict on something that a guard has held."""

import os
from contextlib import suppress

from laplasd import redaction
from laplasd.device.settings import VAULT_SETTINGS
from laplasd.history.committer import Committer
from laplasd.history.errors import HistoryError
from laplasd.history.git import as_records, records
from laplasd.history.guards import credentials, items, stale_buffers
from laplasd.history.session import RepoSession
from laplasd.history.sync.syncer import Syncer, Verdict


def review(committer: Committer, syncer: Syncer, item: str, *, is_accepted: bool) -> list[str]:
    """Settles an item that `status` lists as held, and returns the vault paths it was about."""
    if item == redaction.REVIEW_ITEM:
        if not is_accepted:
            remedy = f"Put it back on its list in {VAULT_SETTINGS}."
            raise HistoryError(
                "What left a `redact` list is still withheld.", remedy, cause="invalid"
            )
        redaction.confirm(committer.locator.root)
        return [VAULT_SETTINGS]
    state = committer.state_file.current
    held = {each.item: each.paths for each in committer.held}
    rejected_earlier = {items.SECRET + path: [path] for path in state.credentials}
    if (paths := (rejected_earlier | held).get(item)) is None:
        others = f"These are: {', '.join(held)}." if held else "Nothing is."
        raise HistoryError(f"“{item}” is not waiting for review.", others, cause="not_found")
    if item == items.DELETIONS:
        with committer.lock:
            if not is_accepted:
                _restore_deleted(committer.adopt(), set(paths))
            committer.note([""])
            committer.commit(accepted=paths if is_accepted else ())
    elif item.startswith(items.SECRET):
        credentials.record_verdict(committer.state_file, paths[0], is_accepted=is_accepted)
        committer.commit()
    elif item.startswith(items.OVERWRITTEN):
        lost = state.overwritten[paths[0]]
        if not is_accepted:
            committer.after_commit(lambda session: stale_buffers.redo(session, paths[0], lost))
        with committer.state_file.edit() as edited:
            edited.overwritten.pop(paths[0], None)
    elif item == items.REWRITTEN and not is_accepted:
        remedy = "Reset this clone to the remote's branch with git."
        raise HistoryError("laplasd never drops commits.", remedy, cause="invalid")
    else:
        syncer.sync(verdict=Verdict(item, is_accepted, paths))
    return paths


def _restore_deleted(session: RepoSession, vault_paths: set[str]) -> None:
    """Writes back those files that are still missing or empty, and overwrites nothing."""
    git, top = session.repository.git, session.repository.top
    paths = [p for p in records(git("ls-files", "-z")) if session.vault_path(p) in vault_paths]
    for path in paths:
        with suppress(OSError):
            if os.lstat(f"{top}/{path}").st_size == 0:
                os.unlink(f"{top}/{path}")
    missing = as_records(path for path in paths if not os.path.lexists(f"{top}/{path}"))
    git("checkout-index", "-z", "--stdin", stdin=missing)
