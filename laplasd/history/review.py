"""Carries out a person's verdict on something that a guard has held, and takes one back."""

import os
from contextlib import suppress

from msgspec import Struct

from laplasd.history import deferred
from laplasd.history.committer import Committer
from laplasd.history.device_state import Arrival
from laplasd.history.errors import HistoryError
from laplasd.history.git import as_records
from laplasd.history.guards import credentials, items, stale_buffers
from laplasd.history.session import RepoSession
from laplasd.history.sync.exchange import Verdict
from laplasd.history.sync.syncer import Syncer
from laplasd.history.trees import Difference
from laplasd.system import filesystem
from laplasd_indexer.paths import original_of_copy


class Outcome(Struct, omit_defaults=True):
    """What a verdict did, which is enough to take it back. Paths are relative to the vault."""

    item: str
    is_accepted: bool
    paths: list[str] = []
    before: str | None = None  # the last commit before it, and the last one after it
    after: str | None = None
    lost: Arrival | None = None  # the changes that a save had undone
    secrets: list[str] = []  # the fingerprints that it decided on


def review(
    committer: Committer, syncer: Syncer, item: str, paths: list[str], *, is_accepted: bool
) -> Outcome:
    """Settles an item that `status` lists as held, for the paths that it lists."""
    state, outcome = committer.state_file.current, Outcome(item, is_accepted, paths)
    if item.startswith(items.OVERWRITTEN) and not is_accepted:
        committer.commit()  # or its undo would take back the latest save too
    outcome.before = committer.adopt().head.commit
    if item == items.INCOMING_DELETIONS:
        outcome.before = _as_on_disk(committer.session())
    if item == items.DELETIONS:
        with committer.lock:
            if not is_accepted:
                _restore_deleted(committer.adopt(), set(paths))
            committer.note([""])
            committer.commit(accepted=paths if is_accepted else ())
    elif item.startswith(items.SECRET):
        outcome.secrets = [each.fingerprint for each in state.secrets()[paths[0]]]
        credentials.record_verdict(committer.state_file, paths[0], is_accepted=is_accepted)
        committer.commit()
    elif item.startswith(items.OVERWRITTEN):
        lost = outcome.lost = state.overwritten[paths[0]]
        if not is_accepted:
            committer.after_commit(lambda session: stale_buffers.redo(session, paths[0], lost))
        with committer.state_file.edit() as edited:
            edited.overwritten.pop(paths[0], None)
    elif item.startswith(items.PUBLIC):
        syncer.settle_public(item, is_accepted=is_accepted)
        if is_accepted:
            syncer.sync()
    else:
        syncer.sync(verdict=Verdict(item, is_accepted, paths))
    outcome.after = committer.session().head.commit
    return outcome


def is_final(item: str, *, is_accepted: bool) -> bool:
    """Whether a verdict lets something out, or changes the remote, so that it cannot be undone."""
    if item.startswith(items.SECRET):
        return is_accepted
    is_deletion = item in (items.DELETIONS, items.INCOMING_DELETIONS)
    return not (is_deletion or item.startswith(items.OVERWRITTEN))


def changes_made(session: RepoSession, outcome: Outcome) -> list[Difference]:
    """Lists what a verdict committed to its files. Raises if it cannot be taken back."""
    item, named, before, after = outcome.item, set(outcome.paths), outcome.before, outcome.after
    if item.startswith(items.SECRET) and outcome.is_accepted:
        remedy = "Revoke the secret, and remove it from history as docs/history.md shows."
        raise HistoryError("That cannot be undone: it is committed.", remedy, cause="invalid")
    if is_final(item, is_accepted=outcome.is_accepted):
        reason = "That cannot be undone: the remote has been synced with since."
        raise HistoryError(reason, "`laplasd restore` brings a note back.", cause="invalid")
    if not after or not session.contains(session.head.commit, after):
        reason = "That cannot be undone: history has been rewritten since."
        raise HistoryError(reason, "`laplasd restore` brings a note back.", cause="invalid")
    if item == items.INCOMING_DELETIONS and not outcome.is_accepted:
        before = None  # it added the files again, after the merge that deleted them
    elif outcome.secrets or (outcome.lost and outcome.is_accepted):
        return []
    changes = ((session.vault_path(each[0]), each) for each in session.changes(before, after))
    return [
        each
        for path, each in changes
        if path in named or (outcome.lost and original_of_copy(path) in named)
    ]


def hold_again(committer: Committer, outcome: Outcome) -> Outcome:
    """Makes the item of a verdict wait again, unless the verdict committed a deletion."""
    with committer.state_file.edit() as state:
        if outcome.lost:
            state.overwritten[outcome.paths[0]] = outcome.lost
        for fingerprint in outcome.secrets:
            state.credential_verdicts.pop(fingerprint, None)
    if outcome.item == items.DELETIONS and not outcome.is_accepted:
        committer.commit()
        session = committer.session()
        prefix, top = session.repository.prefix, session.repository.top
        edited = {path for path, *_ in session.changes(outcome.after, session.head.commit or "")}
        paths = [p for p in outcome.paths if prefix + p not in edited and committer.is_committed(p)]
        with committer.state_file.edit() as state:
            state.held[items.DELETIONS] = sorted({*paths, *state.held.get(items.DELETIONS, ())})
        for path in paths:
            filesystem.remove(f"{top}/{prefix}{path}")
        committer.note([""])
        committer.commit()
    return Outcome(outcome.item, outcome.is_accepted, outcome.paths)


def _as_on_disk(session: RepoSession) -> str | None:
    """Returns a commit that has each deferred file in its version on disk."""
    behind, head = deferred.read(session.repository, session.store), session.head.commit
    if len(origins := {each.origin for each in behind.values()}) < 2:
        return next(iter(origins), head)
    versions = {path: each.version for path, each in behind.items()}
    return session.author.commit(
        session.tree(head, versions), [], "The files on disk", is_merge=True
    )


def _restore_deleted(session: RepoSession, vault_paths: set[str]) -> None:
    """Writes back those files that are still missing or empty, and overwrites nothing."""
    git, top = session.repository.git, session.repository.top
    paths = [p for p in session.repository.tracked() if session.vault_path(p) in vault_paths]
    for path in paths:
        with suppress(OSError):
            if os.lstat(f"{top}/{path}").st_size == 0:
                os.unlink(f"{top}/{path}")
    missing = as_records(path for path in paths if not os.path.lexists(f"{top}/{path}"))
    git("checkout-index", "-z", "--stdin", stdin=missing)
