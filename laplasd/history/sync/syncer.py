"""Syncs with the remote: commit, fetch, merge, check out, push.

The committer's lock is never held while waiting for the network.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from laplasd.device.settings import DeviceSettings
from laplasd.history import untracking
from laplasd.history.checkout import check_quiet, file_signatures
from laplasd.history.committer import Committer
from laplasd.history.errors import HistoryError, Interrupted, Paused, PausedByPerson
from laplasd.history.git import Git
from laplasd.history.guards import deletions, items, stale_buffers
from laplasd.history.merge.files import merge_commits
from laplasd.history.repository import as_history_error, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.states import SyncStatus
from laplasd.history.sync.remote import Remote, remote_name, without_secrets
from laplasd.history.trees import Difference, tree_of, write_tree

log = logging.getLogger(__name__)

ROUNDS = 8
QUIET_BEFORE_INCOMING = 5.0


class Off(HistoryError):
    """Sync is not set up or not allowed, which `status` shows as `off` and not as a failure."""

    cause = "off"


class Verdict(NamedTuple):
    """A person's answer to a held sync, which applies only to the paths that they were shown."""

    item: str
    is_accepted: bool
    paths: list[str]


class Syncer:
    """Runs one sync at a time, and records its outcome for `status`."""

    def __init__(self, committer: Committer, device: DeviceSettings) -> None:
        self._committer = committer
        self._state_file = committer.state_file
        self._device = device
        self._lock = threading.RLock()
        self._git = Git(committer.locator.root, device.sync_timeout, waits_on_progress=True)

    def interrupt(self, timeout: float) -> None:
        """Ends any wait for the network, and gives each later transfer this long in all."""
        interrupted, self._git = self._git, Git(self._git.folder, min(timeout, self._git.timeout))
        interrupted.abort()

    def set_up(self, url: str) -> None:
        """Adds the remote, and makes the current branch follow its main one."""
        if without_secrets(url) != url:
            raise HistoryError(
                "That address holds a secret.", "Leave it out, and use a credential helper or SSH."
            )
        with self._lock, as_history_error():
            session = self._committer.adopt()
            git, local = session.repository.git, session.head.branch.removeprefix("refs/heads/")
            urls = session.config.remote_urls()
            name = next(
                (name for name in urls if urls[name] == url),
                "laplasd" if "origin" in urls else "origin",
            )
            git("remote", "set-url" if name in urls else "add", "--", name, url)
            try:
                branches = Remote(self._committer.adopt(), name, self._git).branches()
            except HistoryError:
                git(
                    "remote",
                    *(("set-url", "--", name, urls[name]) if name in urls else ("remove", name)),
                )
                raise
            branch = (
                session.head.branch
                if not branches or (session.head.commit and session.head.branch in branches)
                else branches[0]
            )
            if session.head.commit is None:
                git("symbolic-ref", "HEAD", branch)
                local = branch.removeprefix("refs/heads/")
            git("config", f"branch.{local}.remote", name)
            git("config", f"branch.{local}.merge", branch)

    def allow(self) -> None:
        """Records a person's consent to push to the present remote from this device."""
        with self._recording_failure():
            url = self.remote(self._committer.adopt()).url
            with self._state_file.edit() as state:
                state.allowed_remotes = sorted({*state.allowed_remotes, url})

    def remote(self, session: RepoSession) -> Remote:
        name = remote_name(session.config, session.head.branch.removeprefix("refs/heads/"))
        if name is None:
            raise Off(
                "History is on this disk only.", "Add a remote with `laplasd sync setup URL`."
            )
        return Remote(session, name, self._git)

    def sync(self, *, in_background: bool = False, verdict: Verdict | None = None) -> None:
        """Brings both branches to the same commit, or raises `HistoryError`.

        In the background, it raises `RecentlySaved` instead of changing a note that is being
        written, and it leaves uncommitted saves to their quiet period if nothing is coming in.
        """
        with self._lock, self._recording_failure():
            for _ in range(ROUNDS):
                if self._state_file.current.is_paused:
                    raise PausedByPerson
                if in_background and not self._state_file.current.allowed_remotes:
                    raise Off("No remote is allowed yet.", "Run `laplasd sync` once.")
                if not in_background:
                    self._committer.commit()  # whatever the network does
                remote = self._allowed_remote(self._committer.adopt())
                tip = remote.fetch(expects_much=self._expects_much(remote))
                head = self._take_in(remote, tip, in_background, verdict)
                is_held_back = in_background and self._device.push == "manual"
                if head is None or head == tip or is_held_back or self._push(remote, head):
                    with self._state_file.edit() as state:
                        state.failure = None
                        if head == tip or not is_held_back:
                            state.last_success = time.time()
                    return
            raise Paused("Other devices keep pushing first.", "It is tried again.")

    def status(self) -> SyncStatus:
        """Reports the outcome of the last sync, without contacting the remote."""
        state, status = self._state_file.current, SyncStatus()
        if state.last_success:
            status.last_success = datetime.fromtimestamp(state.last_success, UTC).isoformat(
                timespec="seconds"
            )
        try:
            with as_history_error():
                if not self._committer.locator.repository:
                    raise Off("There is no history yet.", "Run `laplasd start`.")
                session = self._committer.session()
                remote = self.remote(session)
                status.remote, status.unpushed = remote.url, _unpushed(session, remote)
                self._allowed_remote(session)
                if state.is_paused:
                    raise PausedByPerson
                if state.failure:
                    kind, cause, reason, remedy = state.failure
                    raise (Paused if kind == "paused" else HistoryError)(
                        reason, remedy, cause=cause
                    )
        except Off as off:
            status.turn_off(off.reason, off.remedy)
        except HistoryError as error:
            status.report(error)
            status.cause, status.error = error.cause, error.reason
        if status.state == "ok" and status.unpushed and self._device.push == "manual":
            status.report(Paused("Pushing is set to manual.", "Run `laplasd sync` to push."))
        return status

    def _allowed_remote(self, session: RepoSession) -> Remote:
        remote = self.remote(session)
        if remote.url not in self._state_file.current.allowed_remotes:
            raise Off(
                f"Nothing goes to {remote.url} until you allow it.", "Run `laplasd sync` once."
            )
        return remote

    def _expects_much(self, remote: Remote) -> bool:
        """Whether this is the first fetch from the remote, or the last one ran out of time."""
        state = self._state_file.current
        return remote.key not in state.remote_tips or "timeout" in (state.failure or ())

    def _take_in(
        self, remote: Remote, tip: str | None, in_background: bool, verdict: Verdict | None
    ) -> str | None:
        """Merges the remote's commit `tip` into the branch, and returns the commit to push."""
        merge = partial(
            self._merge, remote=remote, tip=tip, in_background=in_background, verdict=verdict
        )
        with self._committer.lock:
            session = self._committer.adopt()
            if in_background and (tip is None or session.contains(session.head.commit, tip)):
                merge(session)
            else:
                if in_background and tip:
                    # Or each try would commit the half-written note, and merge it in vain.
                    signatures = file_signatures(session.repository, _incoming(session, tip))
                    check_quiet(signatures, QUIET_BEFORE_INCOMING)
                self._committer.after_commit(merge, yield_to_person=in_background)
            if tip:
                untracking.announce(session, tip)
            return commit_of(session.store, "HEAD")

    def _merge(
        self,
        session: RepoSession,
        remote: Remote,
        tip: str | None,
        in_background: bool,
        verdict: Verdict | None,
    ) -> None:
        head = session.head
        known = self._state_file.current.remote_tips.get(remote.key)
        is_rewritten = (
            known and not session.contains(tip, known) and session.contains(head.commit, known)
        )
        self._hold(
            items.REWRITTEN,
            [] if is_rewritten and verdict != (items.REWRITTEN, True, []) else None,
        )
        if tip is None or session.contains(head.commit, tip):
            self._hold(items.INCOMING_DELETIONS, None)
            self._remember_tip(remote, tip)
            return
        commit = tip
        if head.commit and not session.contains(tip, head.commit):
            merged = merge_commits(session.contents, head.commit, tip)
            merged.tree = untracking.without_untracked(session, merged.tree, head.commit, tip)
            commit = session.commit_merge(merged, [head.commit, tip], f"Merge from {remote.name}")
        untracked = untracking.keep_on_disk(session, head.commit, commit)
        changes = [
            each for each in session.changes(head.commit, commit) if each[0] not in untracked
        ]
        commit = self._guard_deletions(session, changes, commit, verdict)
        quiet_for = QUIET_BEFORE_INCOMING if in_background else 0
        changes = session.check_out(head, commit, quiet_for=quiet_for, untracked=untracked)
        log.info("merged %s: %d file(s)", tip[:7], len(changes))
        self._remember_tip(remote, tip)
        stale_buffers.record_arrivals(session, self._state_file, changes, commit)

    def _guard_deletions(
        self, session: RepoSession, changes: list[Difference], commit: str, verdict: Verdict | None
    ) -> str:
        """Holds a mass deletion. Returns `commit`, or one on top that keeps the rejected files."""
        lost = set(deletions.lost_paths(changes))
        reviewed = (
            set(verdict.paths) if verdict and verdict.item == items.INCOMING_DELETIONS else set()
        )
        unreviewed = [path for path in lost if session.vault_path(path) not in reviewed]
        is_held = deletions.is_mass_deletion(session, len(unreviewed))
        self._hold(
            items.INCOMING_DELETIONS,
            sorted(session.vault_path(p) for p in lost) if is_held else None,
        )
        kept = {
            path: old
            for path, old, _ in changes
            if path in lost and session.vault_path(path) in reviewed
        }
        if not kept or not verdict or verdict.is_accepted:
            return commit
        tree = write_tree(session.store, tree_of(session.store, commit), kept)
        return session.author.commit(
            tree, [commit], f"Keep {len(kept):,} files that another device deleted", is_merge=True
        )

    def _hold(self, item: str, paths: list[str] | None) -> None:
        """Holds the item for review and raises `Paused`, or releases it if `paths` is None."""
        with self._state_file.edit() as state:
            state.held.pop(item, None)
            if paths is not None:
                state.held[item] = paths
        for held in items.held_items(self._state_file.current):
            if held.item == item:
                raise Paused(held.reason, held.remedy, cause="held")

    def _push(self, remote: Remote, commit: str) -> bool:
        if self._state_file.current.is_paused:
            raise PausedByPerson
        if is_pushed := remote.push(commit):
            self._remember_tip(remote, commit)
            log.info("pushed %s", commit[:7])
        return is_pushed

    def _remember_tip(self, remote: Remote, tip: str | None) -> None:
        with self._state_file.edit() as state:
            state.remote_tips.pop(remote.key, None)
            if tip:
                state.remote_tips[remote.key] = tip

    @contextmanager
    def _recording_failure(self) -> Iterator[None]:
        """Stores a failure for `status`, and logs it once."""
        try:
            with as_history_error():
                yield
        except (Off, PausedByPerson, Interrupted):
            raise
        except HistoryError as error:
            failure = (
                error.state,
                error.cause,
                error.reason.encode(errors="replace").decode(),
                error.remedy.encode(errors="replace").decode(),
            )
            if failure != self._state_file.current.failure:
                log.warning("not syncing: %s", error)
            with suppress(OSError), self._state_file.edit() as state:  # the disk may be full
                state.failure = failure
            raise


def _incoming(session: RepoSession, tip: str) -> list[Difference]:
    """Lists the files that the remote's branch has changed since it parted from ours."""
    head = session.head.commit
    base = session.store.merge_base(head, tip) if head else None
    return session.changes(str(base) if base else None, tip)


def _unpushed(session: RepoSession, remote: Remote) -> int:
    head, tip = session.head.commit, commit_of(session.store, remote.tracking)
    if head is None or head == tip:
        return 0
    return int(
        session.repository.git("rev-list", "--count", head, *([f"^{tip}"] if tip else []), "--")
    )
