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

from laplasd.device.settings import DeviceSettings, Notice
from laplasd.history import commits, deferred, repair, untracking
from laplasd.history.checkout import Checkout
from laplasd.history.committer import QUIET_BEFORE_INCOMING, Committer
from laplasd.history.errors import HistoryError, Interrupted, Paused, PausedByPerson
from laplasd.history.git import Git
from laplasd.history.guards import deletions, items, purged, stale_buffers
from laplasd.history.merge.files import merge_commits
from laplasd.history.repository import as_history_error, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.states import SyncStatus
from laplasd.history.sync import markers, outgoing, rewrites
from laplasd.history.sync.remote import Behind, Remote, remote_name, without_secrets
from laplasd.history.trees import Difference, tree_of, write_tree

log = logging.getLogger(__name__)

ROUNDS = 8
PRIVATE_FOR = 3600  # seconds after which a remote is checked again, since it may be made public

_MAIN_BRANCHES = {"main", "master", "trunk"}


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
        self._has_fetched_anew = False
        self.notices: list[Notice] = []
        self._git = Git(committer.locator.root, device.sync_timeout, waits_on_progress=True)

    def interrupt(self, timeout: float) -> None:
        """Ends any wait for the network, and gives each later transfer this long in all."""
        interrupted, self._git = self._git, Git(self._git.folder, min(timeout, self._git.timeout))
        interrupted.abort()

    def set_up(self, url: str) -> None:
        """Adds the remote, and makes the current branch follow its main one."""
        if without_secrets(url) != url:
            remedy = f"Run `laplasd sync setup {without_secrets(url)}`, and git asks for it once."
            raise HistoryError("That address holds a secret.", remedy)
        with self._lock, as_history_error():
            session = self._committer.adopt()
            git, head = session.repository.git, session.head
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
            is_there = not branches or (head.commit and head.branch in branches)
            branch = head.branch if is_there else branches[0]
            if head.commit is None:
                git("symbolic-ref", "HEAD", branch)
            Remote(self._committer.adopt(), name, self._git).follow(branch)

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
        return Remote(session, name, self._git)

    def sync(self, *, in_background: bool = False, verdict: Verdict | None = None) -> None:
        """Brings both branches to the same commit, or raises `HistoryError`.

        In the background, it changes no note that is being typed in, and it leaves uncommitted
        saves to their quiet period if nothing is coming in.
        """
        with self._lock, self._recording_failure():
            try:
                with as_history_error():
                    self._exchange(in_background, verdict)
            except HistoryError as error:
                if error.cause != "damaged" or not self._repair(in_background):
                    raise
                self._exchange(in_background, verdict)

    def _exchange(self, in_background: bool, verdict: Verdict | None) -> None:
        refused: tuple[str | None, Behind] | None = None
        for _ in range(ROUNDS):
            if self._state_file.current.is_paused:
                raise PausedByPerson
            if in_background and not self._state_file.current.allowed_remotes:
                raise Off("No remote is allowed yet.", "Run `laplasd sync` once.")
            if not in_background:
                self._committer.commit()  # whatever the network does
            remote = self._allowed_remote(self._committer.adopt())
            tip = self._fetch(remote)
            if refused and refused[0] == tip:
                raise refused[1]  # nobody pushed first, so the remote's branch is locked
            is_held_back = in_background and self._device.push == "manual"
            try:
                if self._take_in(remote, tip, in_background, verdict):
                    continue
                outside = [] if is_held_back else self._push(remote, tip)
            except Behind as refusal:
                refused = tip, refusal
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
                status.remote, status.unpushed = remote.url, _unpushed(session, remote)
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
        except HistoryError as error:
            status.report(error)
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

    def _fetch(self, remote: Remote) -> str | None:
        """Fetches, and turns to the remote's main branch if it has none of our branch's name."""
        state, session = self._state_file.current, self._committer.session()
        known = state.remote_tips.get(remote.key)
        if state.remote_tips and not any(
            key.startswith(f"{remote.url} ") for key in state.remote_tips
        ):
            # Where the old address's branch once stood says nothing of this one.
            session.repository.git("update-ref", "-d", remote.tracking)
        tip = remote.fetch(expects_much=not known or "timeout" in (state.failure or ()))
        if tip is None and (others := remote.other_branches()):
            branch = remote.branches()[0]
            if tip := others.get(branch.removeprefix("refs/heads/")):
                remote.follow(branch)
                self._remember_tip(remote, known)
        return tip

    def _repair(self, in_background: bool) -> bool:
        """Mends what it can, and fetches the rest again. Unasked, it does that only once."""
        if not (repository := self._committer.locator.repository):
            return False
        with self._committer.lock:
            is_mended = repair.mend(repository)
        with suppress(HistoryError), as_history_error():
            remote = self._allowed_remote(self._committer.session())
            may_fetch = not (in_background and self._has_fetched_anew)
            if may_fetch and repair.is_fetch_needed(repository, remote.name):
                repair.forget_remote(repository, remote.name)
                remote.fetch(expects_much=True, is_damaged=True)
                is_mended = self._has_fetched_anew = True
        return is_mended

    def _take_in(
        self, remote: Remote, tip: str | None, in_background: bool, verdict: Verdict | None
    ) -> bool:
        """Merges the remote's commit `tip` into the branch. Returns True if it replaced `tip`."""
        with self._committer.lock:
            session = self._committer.adopt()
            rewrite = self._reviewed_rewrite(session, remote, tip, verdict)
            is_ours = rewrite and rewrite.item == items.REWRITTEN_HERE
            if not (rewrite and is_ours and verdict and verdict.is_accepted):
                merge = partial(self._merge, remote, tip, rewrite, in_background, verdict)
                is_idle = tip is None or session.contains(session.head.commit, tip)
                if (
                    in_background
                    and is_idle
                    and not deferred.read(session.repository, session.store)
                ):
                    merge(session)
                else:
                    self._committer.after_commit(merge, yield_to_person=in_background)
                if tip:
                    untracking.announce(session, tip)
                return False
            commit, left_out = rewrites.follow(session, rewrite)
            for path in left_out:
                rewrites.keep_beside(session, path, session.version(path, tip))
            self._committer.note([""])
            withheld = self._check(session, commit, tip)
        if withheld:
            reason = (
                f"The rewritten history has {items.named([*withheld.outside, *withheld.secrets])}."
            )
            raise Paused(reason, "See `laplasd status`, or push it yourself.", cause="held")
        self._send(remote, commit, replacing=tip)
        return True

    def _reviewed_rewrite(
        self, session: RepoSession, remote: Remote, tip: str | None, verdict: Verdict | None
    ) -> rewrites.Rewrite | None:
        """Holds a rewrite and raises `Paused`, unless the verdict is about just that rewrite."""
        rewrite = rewrites.find(session, remote, tip)
        paths, kept = rewrites.affected(session, rewrite) if rewrite else ([], [])
        with self._state_file.edit() as state:
            state.held.pop(items.REWRITTEN, None)
            state.held.pop(items.REWRITTEN_HERE, None)
            state.kept_by_rewrite = kept
        if rewrite and not (verdict and (verdict.item, verdict.paths) == (rewrite.item, paths)):
            self._hold(rewrite.item, paths)
            self._raise_if_held(rewrite.item)
        if rewrite and verdict and verdict.is_accepted and tip is None:
            self._hold(rewrite.item, paths)
            remedy = "Push the new history first, or reject this to fill the remote from here."
            raise HistoryError("The remote is empty, so there is nothing to follow.", remedy)
        return rewrite

    def _merge(
        self,
        remote: Remote,
        tip: str | None,
        rewrite: rewrites.Rewrite | None,
        in_background: bool,
        verdict: Verdict | None,
        session: RepoSession,
    ) -> None:
        head, known = session.head, self._state_file.current.remote_tips.get(remote.key)
        commit, saved, untracked = head.commit, dict[str, deferred.Deferred](), set[str]()
        is_following = bool(rewrite and verdict and verdict.is_accepted)
        if rewrite and head.commit and is_following:
            commit, saved = rewrites.follow(session, rewrite._replace(stale=head.commit))
        elif tip and not session.contains(head.commit, tip):
            commit = markers.as_conflicts(session, head.commit, tip)
            if head.commit and not session.contains(commit, head.commit):
                merged = merge_commits(session.contents, head.commit, commit)
                merged.tree = untracking.without_untracked(session, merged.tree, head.commit, tip)
                parents = [head.commit, commit]
                commit = session.commit_merge(merged, parents, f"Merge from {remote.name}")
            if head.commit:
                stale_buffers.check_incoming(session, head.commit, tip)
            untracked = untracking.keep_on_disk(session, head.commit, commit)
            log.info("merging %s", tip[:7])
        if commit is None:
            return
        if commit != head.commit or items.INCOMING_DELETIONS in self._state_file.current.held:
            if not is_following:  # its item has named the files
                changes = Checkout(session.contents, head, commit, untracked=untracked).changes
                commit = self._guard_deletions(session, changes, commit, verdict)
            quiet_for = QUIET_BEFORE_INCOMING if in_background else 0
            session.take_in(head, commit, quiet_for, saved, untracked)
        if rewrite and not is_following:
            purged.forget(session, commit)
        elif known and not rewrite and not session.contains(commit, known):
            purged.record(session, known, commit)  # both sides were rewritten by hand
        self._remember_tip(remote, tip)

    def _guard_deletions(
        self, session: RepoSession, changes: list[Difference], commit: str, verdict: Verdict | None
    ) -> str:
        """Holds a mass deletion. Returns `commit`, or one on top that keeps the rejected files."""
        lost = {session.vault_path(path): path for path in deletions.lost_paths(changes)}
        is_reviewed = verdict and verdict.item == items.INCOMING_DELETIONS
        reviewed = lost.keys() & (verdict.paths if verdict and is_reviewed else ())
        unreviewed = sorted(lost.keys() - reviewed)
        was_held = self._state_file.current.held.get(items.INCOMING_DELETIONS, ())
        is_held = not set(was_held).isdisjoint(unreviewed) or deletions.is_mass_deletion(
            session, len(unreviewed)
        )
        self._hold(items.INCOMING_DELETIONS, unreviewed if is_held else None)
        if not reviewed or not verdict or verdict.is_accepted:
            return commit
        kept = {path: old for path, old, _ in changes if session.vault_path(path) in reviewed}
        tree = write_tree(session.store, tree_of(session.store, commit), kept)
        return session.author.commit(
            tree, [commit], f"Keep {len(kept):,} files that another device deleted", is_merge=True
        )

    def _push(self, remote: Remote, tip: str | None) -> list[str]:
        """Pushes all that may leave. Returns the changed files that lie outside the vault."""
        session = self._committer.session()
        commit = commit_of(session.store, "HEAD")
        if commit is None:
            return []
        if not session.contains(commit, tip) and tip:
            raise Paused("History is being changed by hand.", "It is tried again.")
        if withheld := self._check(session, commit, tip):
            with self._committer.lock:
                session = self._committer.adopt()
                withheld = self._check(session, session.head.commit or commit, tip)
                commit = outgoing.stand_in(session, tip, withheld)
        if commit and commit != tip:
            self._send(remote, commit)
        return withheld.outside

    def _check(self, session: RepoSession, commit: str, tip: str | None) -> outgoing.Withheld:
        withheld = outgoing.check(session, commit, tip)
        with self._state_file.edit() as state:
            state.unpushed_credentials = withheld.secrets
        return withheld

    def _send(self, remote: Remote, commit: str, replacing: str | None = None) -> None:
        """Pushes a commit that was checked, unless strangers would be able to read it."""
        is_agreed = remote.url in self._state_file.current.public_remotes
        checked = self._state_file.current.found_private.get(remote.url, 0)
        is_public = (
            not is_agreed and abs(time.time() - checked) > PRIVATE_FOR and remote.is_public()
        )
        self._hold(items.PUBLIC, [] if is_public else None)
        self._raise_if_held(items.PUBLIC)
        with self._state_file.edit() as state:
            if abs(time.time() - checked) > PRIVATE_FOR and not is_agreed:
                state.found_private = {remote.url: time.time()}
        if self._state_file.current.is_paused:
            raise PausedByPerson
        remote.push(commit, replacing)
        self._remember_tip(remote, None if replacing else commit)  # which is not merged yet
        log.info("pushed %s", commit[:7])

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
        self._raise_if_held(items.INCOMING_DELETIONS)
        if branch in _MAIN_BRANCHES and _MAIN_BRANCHES.intersection(apart):
            raise Paused(reason, remedy, cause="other_branch")
        with self._state_file.edit() as state:
            state.failure = None

    def _hold(self, item: str, paths: list[str] | None) -> None:
        """Holds the item for review, or releases it if `paths` is None."""
        with self._state_file.edit() as state:
            state.held.pop(item, None)
            if paths is not None:
                state.held[item] = paths

    def _raise_if_held(self, item: str) -> None:
        for held in items.held_items(self._state_file.current):
            if held.item == item:
                raise Paused(held.reason, held.remedy, cause="held")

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
        except HistoryError as raised:
            error = self._committer.explained(raised)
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
            raise error from raised.__cause__


def _unpushed(session: RepoSession, remote: Remote) -> int:
    """Counts the commits to push. Those that stay here for good, behind a stand-in, are not."""
    head, tip = session.head.commit, commit_of(session.store, remote.tracking)
    if head is None or head == tip or outgoing.is_stood_in_for(session, head, tip):
        return 0
    return len(commits.between(session, [head], tip))
