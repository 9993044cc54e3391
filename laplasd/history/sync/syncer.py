"""Commit, fetch, merge, apply, push. The network is never waited for during a turn."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from laplasd.device.settings import DeviceSettings
from laplasd.history import guards
from laplasd.history.committer import Committer, PausedByPerson
from laplasd.history.errors import HistoryError, Interrupted, Paused
from laplasd.history.git import Git
from laplasd.history.merge.files import merge_commits
from laplasd.history.repository import as_history_error, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.states import SyncStatus
from laplasd.history.sync.remote import Remote, remote_name, without_secrets
from laplasd.history.trees import tree_of, write_tree

log = logging.getLogger(__name__)

ROUNDS = 8
QUIET_BEFORE_INCOMING = 5.0


class Off(HistoryError):
    cause = "off"


class Verdict(NamedTuple):
    item: str
    is_accepted: bool
    paths: list[str]


class Syncer:
    def __init__(self, committer: Committer, device: DeviceSettings) -> None:
        self._committer = committer
        self._state_file = committer.state_file
        self._device = device
        self._turn = threading.RLock()
        self._git = Git(committer.locator.root, device.sync_timeout)

    def interrupt(self, timeout: float) -> None:
        """End any wait for the network, and give later ones this long."""
        interrupted, self._git = self._git, Git(self._git.folder, min(timeout, self._git.timeout))
        interrupted.abort()

    def set_up(self, url: str) -> None:
        """Add the remote, follow its main branch, and allow syncing with it."""
        if without_secrets(url) != url:
            raise HistoryError(
                "That address holds a secret.", "Leave it out, and use a credential helper or SSH."
            )
        with self._turn, as_history_error():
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
        """A person's consent to push to the present remote from this device."""
        with self._recording():
            url = self.remote(self._committer.adopt()).url
        with self._state_file.edit() as entries:
            entries.allowed_remotes = sorted({*entries.allowed_remotes, url})

    def remote(self, session: RepoSession) -> Remote:
        name = remote_name(session.config, session.head.branch.removeprefix("refs/heads/"))
        if name is None:
            raise Off(
                "History is on this disk only.", "Add a remote with `laplasd sync setup URL`."
            )
        return Remote(session, name, self._git)

    def sync(self, *, in_background: bool = False, verdict: Verdict | None = None) -> None:
        """Raises `HistoryError`, or in the background, `RecentlySaved`."""
        with self._turn, self._recording():
            for _ in range(ROUNDS):
                if self._state_file.current.is_paused:
                    raise PausedByPerson
                if in_background and not self._state_file.current.allowed_remotes:
                    raise Off("No remote is allowed yet.", "Run `laplasd sync` once.")
                if not in_background:
                    self._committer.commit()  # whatever the network does
                remote = self._allowed_remote(self._committer.adopt())
                tip = remote.fetch()
                merge = partial(
                    self._merge,
                    remote=remote,
                    tip=tip,
                    in_background=in_background,
                    verdict=verdict,
                )
                head = self._merged(merge, tip, in_background)
                is_held_back = in_background and self._device.push == "manual"
                if head is None or head == tip or is_held_back or self._push(remote, head):
                    with self._state_file.edit() as entries:
                        entries.failure = None
                        if head == tip or not is_held_back:
                            entries.last_success = time.time()
                    return
            raise Paused("Other devices keep pushing first.", "It is tried again.")

    def status(self) -> SyncStatus:
        """Contacts nobody."""
        entries, status = self._state_file.current, SyncStatus()
        if entries.last_success:
            status.last_success = datetime.fromtimestamp(entries.last_success, UTC).isoformat(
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
                if entries.is_paused:
                    raise PausedByPerson
                if entries.failure:
                    state, cause, reason, remedy = entries.failure
                    raise (Paused if state == "paused" else HistoryError)(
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

    def _merged(
        self, merge: "partial[str | None]", tip: str | None, in_background: bool
    ) -> str | None:
        """In the background with nothing coming in, the quiet period is left to run."""
        with self._committer.lock:
            session = self._committer.adopt()
            if in_background and (tip is None or session.contains(session.head.commit, tip)):
                return merge(session)
            self._committer.after_commit(merge, yield_to_person=in_background)
            return commit_of(session.store, "HEAD")

    def _merge(
        self,
        session: RepoSession,
        remote: Remote,
        tip: str | None,
        in_background: bool,
        verdict: Verdict | None,
    ) -> str | None:
        head = session.head
        known = self._state_file.current.remote_tips.get(remote.key)
        is_rewritten = (
            known and not session.contains(tip, known) and session.contains(head.commit, known)
        )
        self._hold(
            guards.REWRITTEN,
            [] if is_rewritten and verdict != (guards.REWRITTEN, True, []) else None,
        )
        if tip is None or session.contains(head.commit, tip):
            self._hold(guards.INCOMING_DELETIONS, None)
            self._remember_tip(remote, tip)
            return head.commit
        commit = tip
        if head.commit and not session.contains(tip, head.commit):
            merged = merge_commits(session.contents, head.commit, tip)
            commit = session.commit_merge(merged, [head.commit, tip], f"Merge from {remote.name}")
        commit = self._past_deletion_guard(session, head.commit, commit, verdict)
        changes = session.check_out(
            head, commit, quiet_for=QUIET_BEFORE_INCOMING if in_background else 0
        )
        log.info("merged %s: %d file(s)", tip[:7], len(changes))
        self._remember_tip(remote, tip)
        guards.record_arrivals(session, self._state_file, changes, commit)
        return commit

    def _past_deletion_guard(
        self, session: RepoSession, head: str | None, commit: str, verdict: Verdict | None
    ) -> str:
        changes = session.changes(head, commit)
        lost = set(guards.losses(changes))
        reviewed = (
            set(verdict.paths) if verdict and verdict.item == guards.INCOMING_DELETIONS else set()
        )
        unreviewed = [path for path in lost if guards.shown(session, path) not in reviewed]
        is_held = guards.is_mass_deletion(session, len(unreviewed))
        self._hold(
            guards.INCOMING_DELETIONS,
            sorted(guards.shown(session, p) for p in lost) if is_held else None,
        )
        kept = {
            path: old
            for path, old, _ in changes
            if path in lost and guards.shown(session, path) in reviewed
        }
        if not kept or not verdict or verdict.is_accepted:
            return commit
        tree = write_tree(session.store, tree_of(session.store, commit), kept)
        return session.author.commit(
            tree, [commit], f"Keep {len(kept):,} files that another device deleted", is_merge=True
        )

    def _hold(self, item: str, paths: list[str] | None) -> None:
        """None releases it."""
        with self._state_file.edit() as entries:
            entries.held.pop(item, None)
            if paths is not None:
                entries.held[item] = paths
        for held in guards.held_items(self._state_file.current):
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
        with self._state_file.edit() as entries:
            entries.remote_tips.pop(remote.key, None)
            if tip:
                entries.remote_tips[remote.key] = tip

    @contextmanager
    def _recording(self) -> Iterator[None]:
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
            with self._state_file.edit() as entries:
                entries.failure = failure
            raise


def _unpushed(session: RepoSession, remote: Remote) -> int:
    head, tip = session.head.commit, commit_of(session.store, remote.tracking)
    if head is None or head == tip:
        return 0
    return int(
        session.repository.git("rev-list", "--count", head, *([f"^{tip}"] if tip else []), "--")
    )
