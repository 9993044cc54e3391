"""One round of a sync: takes in what was fetched, and pushes what may leave."""

import logging
import time
from functools import cache, partial
from typing import NamedTuple

from laplasd.history import deferred, untracking
from laplasd.history.checkout import Checkout
from laplasd.history.commit_writer import QUIET_BEFORE_INCOMING
from laplasd.history.committer import Committer
from laplasd.history.errors import HistoryError, Paused, PausedByPerson
from laplasd.history.guards import deletions, items, purged, stale_buffers
from laplasd.history.merge.files import MayMove, merge_commits
from laplasd.history.repository import commit_of
from laplasd.history.session import RepoSession
from laplasd.history.sync import markers, outgoing, rewrites, shares
from laplasd.history.sync.reconciling import reconciled
from laplasd.history.sync.remote import Remote
from laplasd.history.sync.shared_history import SharedHistory
from laplasd.redaction.rules import salvage_rules

log = logging.getLogger(__name__)

PRIVATE_FOR = 3600  # seconds after which a remote is checked again, since it may be made public


class Verdict(NamedTuple):
    """A person's answer to a held sync, which applies only to the paths that they were shown."""

    item: str = ""
    is_accepted: bool = False
    paths: list[str] = []


class Exchange:
    """Fetches on creation. `tip` is the remote's commit, or None if it has no such branch."""

    def __init__(
        self, committer: Committer, remote: Remote, verdict: Verdict, *, in_background: bool
    ) -> None:
        self._committer, self._state_file = committer, committer.state_file
        self._remote, self._verdict, self._in_background = remote, verdict, in_background
        self._rewrite: rewrites.Rewrite | None = None
        self._public_item = items.PUBLIC
        self.shared: list[SharedHistory] = []  # through which two devices may have met already
        state = self._state_file.current
        self._known = state.remote_tips.get(remote.key)
        urls = {key.rpartition(" ")[0] for key in state.remote_tips}
        if urls and remote.url not in urls:
            # Where the old address's branch once stood says nothing of this one.
            committer.session().repository.git("update-ref", "-d", remote.tracking)
        self.tip = remote.fetch(expects_much=not self._known or "timeout" in (state.failure or ()))
        if self.tip is None and (others := remote.other_branches()):
            default = remote.branches()[0]
            if tip := others.get(default.removeprefix("refs/heads/")):
                remote.follow(default)
                self._remember(self._known)
                self.tip = tip

    def take_in(self) -> bool:
        """Merges `tip` into the branch. Returns False if it replaced the remote's instead."""
        with self._committer.lock:
            session = self._committer.adopt()
            if not self._known and any(each.is_related(self.tip) for each in self.shared):
                reason = f"{self._remote.url} is a shared folder's remote."
                raise HistoryError(reason, "Give the vault its own, with `laplasd sync setup URL`.")
            rewrite = self._rewrite = self._reviewed_rewrite(session)
            if not (rewrite and rewrite.item == items.REWRITTEN_HERE and self._verdict.is_accepted):
                is_news = self.tip and not session.contains(session.head.commit, self.tip)
                is_behind = deferred.read(session.repository, session.store)
                if not self._in_background or is_news or is_behind:
                    self._committer.after_commit(self._merge, yield_to_person=self._in_background)
                else:
                    self._merge(session)
                if self.tip:
                    untracking.announce(session, self.tip)
                return True
            commit, left_out = rewrites.follow(session, rewrite)
            for path in left_out:
                rewrites.keep_beside(session, path, session.version(path, self.tip))
            self._committer.note([""])
        if withheld := outgoing.check(session, commit, self.tip):
            reason = f"The new history has {items.named([*withheld.outside, *withheld.secrets])}."
            raise Paused(reason, "See `laplasd status`, or push it yourself.", cause="held")
        self._send(commit, replacing=self.tip)
        return False

    def push(self) -> list[str]:
        """Pushes all that may leave. Returns the changed files that lie outside the vault."""
        session = self._committer.session()
        if (commit := commit_of(session.store, "HEAD")) is None:
            return []
        if self.tip and not session.contains(commit, self.tip):
            raise Paused("History is being changed by hand.", "It is tried again.")
        if withheld := outgoing.check(session, commit, self.tip):
            with self._committer.lock:
                session = self._committer.adopt()
                withheld = outgoing.check(session, session.head.commit or commit, self.tip)
                commit = outgoing.stand_in(session, self.tip, withheld)
        if commit and commit != self.tip:
            self._send(commit)
        return withheld.outside

    def _reviewed_rewrite(self, session: RepoSession) -> rewrites.Rewrite | None:
        """Holds a rewrite and raises `Paused`, unless the verdict is about just that rewrite."""
        rewrite, verdict = rewrites.find(session, self._remote, self.tip), self._verdict
        paths, kept = rewrites.affected(session, rewrite) if rewrite else ([], [])
        is_reviewed = rewrite and (verdict.item, verdict.paths) == (rewrite.item, paths)
        has_nothing_to_follow = verdict.is_accepted and self.tip is None
        with self._state_file.edit() as state:  # in one step, since a verdict may come at any time
            state.held.pop(items.REWRITTEN, None)
            state.held.pop(items.REWRITTEN_HERE, None)
            state.kept_by_rewrite = kept
            if rewrite and (not is_reviewed or has_nothing_to_follow):
                state.held[rewrite.item] = paths
        if rewrite and not is_reviewed:
            raise items.hold(self._state_file, rewrite.item, paths)
        if rewrite and has_nothing_to_follow:
            remedy = "Push the new history first, or reject this to fill the remote from here."
            raise HistoryError("The remote is empty, so there is nothing to follow.", remedy)
        return rewrite

    def _merge(self, session: RepoSession) -> None:
        if (commit := self._merge_in(session, self.tip, self._remote.name)) is None:
            return
        if self._rewrite and not self._verdict.is_accepted:
            purged.forget(session, commit)
        elif self._known and not self._rewrite and not session.contains(commit, self._known):
            purged.record(session, self._known, commit)  # both sides were rewritten by hand
        self._remember(self.tip)

    def _merge_in(self, session: RepoSession, tip: str | None, source: str) -> str | None:
        """Merges a commit into the branch and the files, and returns the branch's commit."""
        head, rewrite = session.head, self._rewrite
        commit, saved, untracked = head.commit, dict[str, deferred.Deferred](), set[str]()
        is_following = rewrite and self._verdict.is_accepted
        if rewrite and head.commit and is_following:
            commit, saved = rewrites.follow(session, rewrite._replace(stale=head.commit))
        elif tip and not session.contains(head.commit, tip):
            shares.check_adopted(session, tip)
            commit = markers.as_conflicts(session, head.commit, tip)
            if head.commit and not session.contains(commit, head.commit):
                sides, shared = (head.commit, commit), shares.prefixes(self._committer)
                rules = self._may_move(session, commit, shared), partial(self._completed, *sides)
                merged = merge_commits(session.contents, *sides, *rules, shared)
                merged.tree = untracking.without_untracked(session, merged.tree, head.commit, tip)
                subject = f"Merge from {source}"
                commit = reconciled(
                    session, session.commit_merge(merged, [*sides], subject), *sides
                )
            if head.commit:
                stale_buffers.check_incoming(session, head.commit, tip)
            untracked = untracking.keep_on_disk(session, head.commit, commit)
            log.info("merging %s", tip[:7])
        is_held = items.INCOMING_DELETIONS in self._state_file.current.held
        if commit and (commit != head.commit or is_held):
            if not is_following:  # its item has named the files
                changes = Checkout(session.contents, head, commit, untracked=untracked).changes
                commit = deletions.hold_incoming(session, changes, commit, *self._verdict)
            quiet_for = QUIET_BEFORE_INCOMING if self._in_background else 0
            session.take_in(head, commit, quiet_for, saved, untracked)
        return commit

    def _completed(self, mine: str, theirs: str, base: str) -> str:
        for history in self.shared:
            base = history.common_base(base, mine, theirs)
        return base

    def _may_move(self, session: RepoSession, incoming: str, shared: tuple[str, ...]) -> MayMove:
        """A merge moves no file out of the vault, or into or out of a withheld or shared folder."""
        prefix, censor = session.repository.prefix, cache(self._committer.censor)
        settings = f"{prefix}.laplas/config.yaml"

        def may_move(*ends: str) -> bool:
            if not (redactor := censor()) or not all(end.startswith(prefix) for end in ends):
                return False
            listed = session.contents.read(settings, session.version(settings, incoming))
            rules = redactor.rules | salvage_rules(listed)
            kinds = {
                (rules.covers(session.vault_path(e)), *map(e.startswith, shared)) for e in ends
            }
            return len(kinds) == 1

        return may_move

    def _send(self, commit: str, replacing: str | None = None) -> None:
        """Pushes a commit that was checked, unless strangers would be able to read it."""
        state, url = self._state_file.current, self._remote.url
        is_due = abs(time.time() - state.found_private.get(url, 0)) > PRIVATE_FOR
        if is_due and url not in state.public_remotes:
            if self._remote.is_public():
                raise items.hold(self._state_file, self._public_item, [])
            with self._state_file.edit() as state:
                state.held.pop(self._public_item, None)
                state.found_private[url] = time.time()
        if self._state_file.current.is_paused:
            raise PausedByPerson
        self._remote.push(commit, replacing)
        self._remember(None if replacing else commit)  # a replacement is not merged yet
        log.info("pushed %s", commit[:7])

    def _remember(self, tip: str | None) -> None:
        with self._state_file.edit() as state:
            state.remote_tips.pop(self._remote.key, None)
            if tip:
                state.remote_tips[self._remote.key] = tip
