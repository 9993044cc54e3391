"""Syncs with the remote: commit, fetch, merge, check out, push.

The committer's lock is never held while waiting for the network.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime

from laplasd.device.settings import DeviceSettings, Notice
from laplasd.history import commits, repair
from laplasd.history.committer import Committer
from laplasd.history.device_state import DeviceState, Share
from laplasd.history.errors import HistoryError, Interrupted, Paused, PausedByPerson
from laplasd.history.git import Git
from laplasd.history.guards import items
from laplasd.history.repository import as_history_error, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.states import FolderStatus, RemoteStatus, SyncStatus
from laplasd.history.sync import shares
from laplasd.history.sync.connecting import Address, connect, name_for_vault, open_remote
from laplasd.history.sync.exchange import Exchange, Verdict
from laplasd.history.sync.folder_exchange import FolderExchange
from laplasd.history.sync.remote import Behind, Remote, remote_name, without_secrets
from laplasd.history.sync.shared_history import SharedHistory
from laplasd.redaction import Redacted
from laplasd_indexer.paths import is_within

log = logging.getLogger(__name__)

ROUNDS = 8

_MAIN_BRANCHES = {"main", "master", "trunk"}
_UNREACHABLE = ("offline", "timeout")


class Off(HistoryError):
    """Sync is not set up or not allowed, which `status` shows as `off` and not as a failure."""

    cause = "off"


class Syncer:
    """Runs one sync at a time, and records its outcome for `status`."""

    def __init__(
        self, committer: Committer, device: DeviceSettings, shown: Callable[[], Redacted]
    ) -> None:
        """`shown` returns the vault without what is withheld, for its shared folders."""
        self._committer, self._shown = committer, shown
        self._state_file = committer.state_file
        self._device, self._root = device, committer.locator.root
        self._lock = threading.RLock()
        self._has_fetched_anew = False
        self.notices: list[Notice] = []
        self._git = Git(committer.locator.root, device.sync_timeout, waits_on_progress=True)

    def interrupt(self, timeout: float) -> None:
        """Ends any wait for the network, and gives each later transfer this long in all."""
        interrupted, self._git = self._git, Git(self._git.folder, min(timeout, self._git.timeout))
        interrupted.abort()

    def set_up(self, address: Address, folder: str | None = None) -> None:
        """Adds the remote, and makes the current branch, or a folder, follow its main branch."""
        with self._lock, as_history_error():
            if folder is not None:
                try:
                    shares.set_up(self._committer, address, folder, self._git)
                except HistoryError as error:
                    raise shares.about_folder(error, folder) from error.__cause__
                return
            session = self._committer.adopt()
            shares.check_unshared(self._committer, address.url)
            git, head = session.repository.git, session.head
            name = name_for_vault(session, address)
            is_new = name not in session.config.remote_urls()
            branches = connect(session, name, address, self._git)
            if branches and is_new:
                remote = open_remote(self._committer.adopt(), name, self._git)
                remote.branch = branches[0]
                try:
                    shares.check_joinable(session, remote)
                except HistoryError:
                    git("remote", "remove", name)
                    raise
            is_there = not branches or (head.commit and head.branch in branches)
            branch = head.branch if is_there else branches[0]
            if head.commit is None:
                git("symbolic-ref", "HEAD", branch)
            open_remote(self._committer.adopt(), name, self._git).follow(branch)

    def allow(self) -> None:
        """Records a person's consent to push to the present remote from this device."""
        with self._recording_failure(), suppress(Off):  # a folder may have the only remote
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
        with self._lock:
            for _ in range(ROUNDS):
                outcomes = self._sync_all(in_background, verdict)
                if not any(isinstance(error, Behind) for key, error in outcomes.items() if key):
                    break
        works = None in outcomes.values()
        for error in sorted(filter(None, outcomes.values()), key=lambda each: each.cause == "off"):
            if works and error.cause in _UNREACHABLE:
                raise Paused(error.reason, error.remedy)  # the others must not be tried less often
            if not (works and isinstance(error, Off)):
                raise error

    def _sync_all(self, in_background: bool, verdict: Verdict) -> dict[str, HistoryError | None]:
        """Returns how it went with each remote, by its folder's key, and as `""` the vault's own.

        The vault's remote gets a commit before a folder's does, and is read after it. So another
        device knows a commit by the time that it sees the folder's copy of it.
        """
        if self._state_file.current.is_paused:
            raise PausedByPerson
        outcomes: dict[str, HistoryError | None] = {"": None}
        exchanges, shared = list[FolderExchange](), list[SharedHistory]()

        @contextmanager
        def step(key: str) -> Iterator[None]:
            try:
                with self._recording_failure(key) if key else nullcontext():
                    yield
                outcomes[key] = None
            except HistoryError as error:
                outcomes[key] = error

        for key, share in self._state_file.current.shares.items():
            with step(key):
                session = self._committer.adopt()
                if not in_background and key not in shares.offers(self._root):
                    self._end_sharing(share.folder)  # until now, `status` has said so
                remote = self._allowed_folder(session, key)
                tip = commit_of(session.store, remote.tracking)
                shared.append(SharedHistory(session, key, share.folder, tip))  # if the fetch fails
                each = FolderExchange(self._committer, remote, verdict, key, in_background)
                exchanges.append(each)
                shared[-1] = each.history
        with step(""):
            self._sync_vault(in_background, verdict, shared)
        held = self._state_file.current.held
        if not exchanges or items.REWRITTEN in held or items.REWRITTEN_HERE in held:
            return outcomes  # until the verdict, it is not known which commits count
        before = self._head()
        for each in exchanges:
            with step(each.key):
                self._allowed_folder(self._committer.session(), each.key)  # that may have changed
                each.look(self._shown)
                each.take_in()
        head, failure = self._head(), outcomes[""]
        if head != before and not (failure and failure.cause in _UNREACHABLE):
            with step(""):
                self._sync_vault(in_background, Verdict(), shared)
        is_held_back = in_background and self._device.push == "manual"
        for each in (each for each in exchanges if not outcomes[each.key]):
            with step(each.key):
                withheld = each.send(head, self._shown) if head and not is_held_back else None
                with self._state_file.edit() as state:
                    share = state.shares[each.key]
                    share.failure = None
                    if withheld is not None:
                        share.last_success, share.sent, share.withheld = time.time(), head, withheld
                paths = state.held.get(items.INCOMING_DELETIONS, [])
                if any(is_within(path, share.folder) for path in paths):
                    raise items.hold(self._state_file, items.INCOMING_DELETIONS, paths)
        return outcomes

    def _head(self) -> str | None:
        with as_history_error():
            return commit_of(self._committer.adopt().store, "HEAD")

    def _sync_vault(
        self, in_background: bool, verdict: Verdict, shared: list[SharedHistory]
    ) -> None:
        with self._recording_failure():
            try:
                with as_history_error():
                    self._exchange(in_background, verdict, shared)
            except HistoryError as error:
                if error.cause != "damaged" or not self._repair(in_background):
                    raise
                self._exchange(in_background, verdict, shared)

    def _exchange(self, in_background: bool, verdict: Verdict, shared: list[SharedHistory]) -> None:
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
            exchange.shared = shared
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
        """Reports the outcome of the last sync, without contacting a remote."""
        state, status = self._state_file.current, SyncStatus()
        with self._reporting(status, state):
            session = self._found_session()
            remote = self.remote(session)
            head, tip = session.head.commit, commit_of(session.store, remote.tracking)
            status.remote = remote.url
            status.unpushed = len(commits.between(session, [head] if head else [], tip))
            self._allowed_remote(session)
        offered: dict[str, shares.Offer] = {}
        with suppress(HistoryError):  # the folders of this device say so
            offered = shares.offers(self._root)
        for key in offered | state.shares:
            share = state.shares.get(key) or Share(offered[key].folder, offered[key].url)
            folder = FolderStatus(folder=share.folder, remote=share.url, withheld=share.withheld)
            status.folders.append(folder)
            with self._reporting(folder, share):
                self._allowed_folder(session := self._found_session(), key)
                head = session.head.commit
                span = f"{share.sent}..{head}" if session.contains(head, share.sent) else "HEAD"
                count = ("--count", span, "--", session.repository.prefix + share.folder)
                folder.unpushed = int(session.repository.git("rev-list", *count)) if head else 0
        return status

    @contextmanager
    def _reporting(self, status: RemoteStatus, last: DeviceState | Share) -> Iterator[None]:
        """Gives a remote's status the error that is raised, or else that of its last sync."""
        if last.last_success:
            moment = datetime.fromtimestamp(last.last_success, UTC)
            status.last_success = moment.isoformat(timespec="seconds")
        try:
            with as_history_error():
                yield
                if self._state_file.current.is_paused:
                    raise PausedByPerson
                if last.failure:
                    kind, cause, reason, remedy = last.failure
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

    def _found_session(self) -> RepoSession:
        if not self._committer.locator.repository:
            raise Off("There is no history yet.", "Run `laplasd start`.")
        return self._committer.session()

    def _allowed_folder(self, session: RepoSession, key: str) -> Remote:
        offer, share = shares.offers(self._root).get(key), self._state_file.current.shares.get(key)
        if not offer:
            raise Off(f"It is no longer listed in {shares.OFFERS}, so it is not shared.", "")
        if share and share.folder == offer.folder:
            remote = shares.remote_of(session, key, self._git)
            if remote.url == share.url:
                return remote
        raise Off("This device does not share it yet.", f"To do so, run `{offer.command}`.")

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

    def settle_public(self, item: str, *, is_accepted: bool) -> None:
        """Records whether the item's remote may be pushed to though anyone can read it."""
        folder, agreed = item.partition(":")[2], self._state_file.current.shares
        urls = [share.url for share in agreed.values() if share.folder == folder]
        urls = urls if folder else [self.remote(self._committer.adopt()).url]
        with self._lock, self._state_file.edit() as state:
            state.held.pop(item, None)
            state.failure = state.failure if folder else None
            state.public_remotes += urls if is_accepted else []
            state.allowed_remotes = [
                e for e in state.allowed_remotes if is_accepted or e not in urls
            ]
        if not is_accepted:
            self._end_sharing(folder)

    def _end_sharing(self, folder: str) -> None:
        with self._lock, self._state_file.edit() as state:
            state.shares = {key: e for key, e in state.shares.items() if e.folder != folder}
            state.held = {
                k: paths for k, paths in state.held.items() if not k.endswith(f":{folder}")
            }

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
    def _recording_failure(self, key: str = "") -> Iterator[None]:
        """Stores a failure for `status`, and logs it once. `key` is a shared folder's."""
        try:
            with as_history_error():
                yield
        except (Off, PausedByPerson, Interrupted):
            raise
        except HistoryError as raised:
            error = self._committer.explained(raised)
            if share := self._state_file.current.shares.get(key):
                error = shares.about_folder(error, share.folder)
            failure = (
                error.state,
                error.cause,
                error.reason.encode(errors="replace").decode(),
                error.remedy.encode(errors="replace").decode(),
            )
            with suppress(OSError), self._state_file.edit() as state:  # the disk may be full
                last = state.shares[key] if key else state
                if failure != last.failure:
                    log.info("sync: %s", error)
                last.failure = failure
            raise error from raised.__cause__
