"""Syncs with the remote: commit, fetch, merge, check out, push.

The committer's lock is never held while waiting for the network.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from laplasd.device.settings import DeviceSettings, Notice
from laplasd.history import commits, repair
from laplasd.history.committer import Committer
from laplasd.history.errors import HistoryError, Interrupted, Paused, PausedByPerson
from laplasd.history.git import Git
from laplasd.history.guards import items
from laplasd.history.repository import as_history_error, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.states import SyncStatus
from laplasd.history.sync.connecting import Address, connect, name_for, open_remote
from laplasd.history.sync.exchange import Exchange, Verdict
from laplasd.history.sync.remote import Behind, Remote, remote_name, without_secrets

log = logging.getLogger(__name__)

ROUNDS = 8

_MAIN_BRANCHES = {"main", "master", "trunk"}


class Off(HistoryError):
    """Sync is not set up or not allowed, which `status` shows as `off` and not as a failure."""

    cause = "off"


class Syncer:
    """Runs one sync at a time, and records its outcome for `status`."""

    def __init__(self, committer: Committer, device: DeviceSettings) -> None:
        self._committer = committer
        self._state_file = committer.state_file
        self._device = device
        self._lock = threading.RLock()
        self._has_fetched_anew = False
        self.notices: list[Notice] = []
        self._git = Git(committer.locator.root, device.sync_timeout, waits_on_progress=True)

    def interrupt(self, timeout: float) -> None:
        """Ends any wait for the network, and gives each later transfer this long in all."""
        interrupted, self._git = self._git, Git(self._git.folder, min(timeout, self._git.timeout))
        interrupted.abort()

    def set_up(self, address: Address) -> None:
        """Adds the remote, and makes the current branch follow its main one."""
        with self._lock, as_history_error():
            session = self._committer.adopt()
            git, head = session.repository.git, session.head
            is_taken = "origin" in session.config.remote_urls()
            name = name_for(session, address.url) or ("laplasd" if is_taken else "origin")
            branches = connect(session, name, address, self._git)
            is_there = not branches or (head.commit and head.branch in branches)
            branch = head.branch if is_there else branches[0]
            if head.commit is None:
                git("symbolic-ref", "HEAD", branch)
            open_remote(self._committer.adopt(), name, self._git).follow(branch)

    def allow(self) -> None:
        """Records a person's consent to push to the present remote from this device."""
        with self._recording_failure():
            url = self.remote(self._committer.adopt()).url
            with self._state_file.edit() as state:
                state.allowed_remotes = sorted({*map(without_secrets, state.allowed_remotes), url})

    def remote(self, session: RepoSession) -> Remote:
        name = remote_name(session.config, session.branch.removeprefix("refs/heads/"))
        if name is None:
            raise Off(
                "History is on this disk only.", "Add a remote with `laplasd sync setup URL`."
            )
        return open_remote(session, name, self._git)

    def sync(self, *, in_background: bool = False, verdict: Verdict | None = None) -> None:
        """Brings both branches to the same commit, or raises `HistoryError`.

        In the background, it changes no note that is being typed in, and it leaves uncommitted
        saves to their quiet period if nothing is coming in.
        """
        verdict = verdict or Verdict()
        with self._lock, self._recording_failure():
            try:
                with as_history_error():
                    self._exchange(in_background, verdict)
            except HistoryError as error:
                if error.cause != "damaged" or not self._repair(in_background):
                    raise
                self._exchange(in_background, verdict)

    def _exchange(self, in_background: bool, verdict: Verdict) -> None:
        refused: tuple[str | None, Behind] | None = None
        for _ in range(ROUNDS):
            if self._state_file.current.is_paused:
                raise PausedByPerson
            if in_background and not self._state_file.current.allowed_remotes:
                raise Off("No remote is allowed yet.", "Run `laplasd sync` once.")
            if not in_background:
                self._committer.commit()  # whatever the network does
            remote = self._allowed_remote(self._committer.adopt())
            exchange = Exchange(self._committer, remote, verdict, in_background=in_background)
            if refused and refused[0] == exchange.tip:
                raise refused[1]  # nobody pushed first, so the remote's branch is locked
            is_held_back = in_background and self._device.push == "manual"
            try:
                if not exchange.take_in():
                    continue
                outside = [] if is_held_back else exchange.push()
            except Behind as refusal:
                refused = exchange.tip, refusal
                continue
            self._finish(remote, outside, is_held_back=is_held_back)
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
                head, tip = session.head.commit, commit_of(session.store, remote.tracking)
                status.remote = remote.url
                status.unpushed = len(commits.between(session, [head] if head else [], tip))
                self._allowed_remote(session)
                if state.is_paused:
                    raise PausedByPerson
                if state.failure:
                    kind, cause, reason, remedy = state.failure
                    raise (Paused if kind == "paused" else HistoryError)(
                        reason, remedy, cause=cause
                    )
                if unreadable := self._committer.unreadable:
                    raise unreadable
        except Off as off:
            status.turn_off(off.reason, off.remedy)
        except HistoryError as raised:
            status.report(error := self._committer.explained(raised))
            status.cause, status.error = error.cause, error.reason
        if status.state == "ok" and status.unpushed and self._device.push == "manual":
            status.report(Paused("Pushing is set to manual.", "Run `laplasd sync` to push."))
        return status

    def _allowed_remote(self, session: RepoSession) -> Remote:
        remote = self.remote(session)
        if remote.url not in map(without_secrets, self._state_file.current.allowed_remotes):
            raise Off(
                f"Nothing goes to {remote.url} until you allow it.", "Run `laplasd sync` once."
            )
        return remote

    def _repair(self, in_background: bool) -> bool:
        """Mends what it can, and fetches the rest again. Unasked, it does that only once."""
        if not (repository := self._committer.locator.repository):
            return False
        with self._committer.lock:
            is_mended = repair.mend(repository)
        if in_background and self._has_fetched_anew:
            return is_mended
        with as_history_error():
            session = self._committer.session()
            remote = self._allowed_remote(session)
            if not repair.is_incomplete(repository):
                return is_mended
            for is_last in (False, True):
                try:
                    remote.fetch(expects_much=True, is_damaged=True)
                except HistoryError as error:  # git also stumbles over our own lost commit
                    if error.cause != "damaged" or is_last:
                        raise
                with self._committer.lock:
                    if not repair.step_back(repository, session.branch):
                        break
        self._has_fetched_anew = True
        return True

    def settle_public(self, *, is_accepted: bool) -> None:
        """Records whether the present remote may be pushed to though anyone can read it."""
        url = self.remote(self._committer.adopt()).url
        with self._lock, self._state_file.edit() as state:
            state.held.pop(items.PUBLIC, None)
            state.failure = None
            state.public_remotes += [url] if is_accepted else []
            state.allowed_remotes = [e for e in state.allowed_remotes if is_accepted or e != url]

    def _finish(self, remote: Remote, outside: list[str], *, is_held_back: bool) -> None:
        """Records the success, and raises `Paused` for whatever the exchange had to leave out."""
        session = self._committer.session()
        head = commit_of(session.store, "HEAD")
        with self._state_file.edit() as state:
            if not is_held_back or head == commit_of(session.store, remote.tracking):
                state.last_success = time.time()
        others = remote.other_branches()
        apart = sorted(name for name in others if not session.contains(head, others[name]))
        reason = f"The remote also has commits on {items.named(apart)}, which is not synced here."
        branch = remote.branch.removeprefix("refs/heads/")
        remedy = (
            f"If a device writes there, run `git merge {remote.name}/{''.join(apart[:1])}` in "
            f"the vault, and switch that device to {branch}."
        )
        self.notices = [Notice("Branches", f"{reason} {remedy}")] if apart else []
        if outside:
            raise Paused(
                f"Commits here change {items.named(outside)}, outside the vault. laplasd pushes "
                "only the vault's files.",
                "To publish the rest as well, run `git push` yourself.",
                cause="outside",
            )
        if paths := self._state_file.current.held.get(items.INCOMING_DELETIONS):
            raise items.hold(self._state_file, items.INCOMING_DELETIONS, paths)
        if branch in _MAIN_BRANCHES and _MAIN_BRANCHES.intersection(apart):
            raise Paused(reason, remedy, cause="other_branch")
        with self._state_file.edit() as state:
            state.failure = None

    @contextmanager
    def _recording_failure(self) -> Iterator[None]:
        """Stores a failure for `status`, and logs it once."""
        try:
            with as_history_error():
                yield
        except (Off, PausedByPerson, Interrupted):
            raise
        except HistoryError as raised:
            error = self._committer.explained(raised)
            failure = (
                error.state,
                error.cause,
                error.reason.encode(errors="replace").decode(),
                error.remedy.encode(errors="replace").decode(),
            )
            if failure != self._state_file.current.failure:
                log.info("sync: %s", error)
            with suppress(OSError), self._state_file.edit() as state:  # the disk may be full
                state.failure = failure
            raise error from raised.__cause__
