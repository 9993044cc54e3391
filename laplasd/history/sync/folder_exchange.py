"""One round of a shared folder's sync: replays what was fetched, and sends what may be shown."""

import os
from collections import Counter
from collections.abc import Callable
from functools import cache

from laplasd.history import deferred
from laplasd.history.committer import Committer
from laplasd.history.errors import HistoryError, Paused
from laplasd.history.guards import credentials, items
from laplasd.history.merge.files import merge_commits
from laplasd.history.session import RepoSession
from laplasd.history.sync.exchange import Exchange, Verdict
from laplasd.history.sync.remote import Remote
from laplasd.history.sync.shared_history import Match, SharedHistory
from laplasd.history.trees import Version, content, folder_at, tree_of, version_at
from laplasd.redaction import Redacted, new_credentials
from laplasd.redaction.fingerprints import has_text
from laplasd_indexer import content_digest
from laplasd_indexer.paths import is_parsed, original_of_copy


class FolderExchange(Exchange):
    """`key` names the sharing in the device's state and in history."""

    def __init__(
        self, committer: Committer, remote: Remote, verdict: Verdict, key: str, in_background: bool
    ) -> None:
        super().__init__(committer, remote, verdict, in_background=in_background)
        self.key, self._folder = key, self._state_file.current.shares[key].folder
        self._public_item = f"{items.PUBLIC}:{self._folder}"
        session = committer.session()
        self.history = SharedHistory(session, key, self._folder, self.tip)
        self.history.censor = cache(committer.censor)
        if not self._known and self.history.is_related(session.head.commit):
            reason = f"{remote.url} holds this vault's own history."
            raise HistoryError(reason, "Give the folder another remote.", cause="invalid")

    def look(self, shown: Callable[[], Redacted]) -> None:
        """Learns what is withheld now, if there is news. That cannot wait under the lock."""
        if self.tip != self._known:
            redactor = shown().redactor
            self.history.censor = lambda: redactor

    def take_in(self) -> bool:
        with self._committer.lock:
            session = self._committer.adopt()
            base = self._base(session)
            is_behind = deferred.read(session.repository, session.store)
            if is_behind or not self._in_background or self.tip != (base and base.shared):
                self._committer.after_commit(self._merge, yield_to_person=self._in_background)
            self._remember(self.tip)
            self._known = self.tip
        return True

    def send(self, commit: str, shown: Callable[[], Redacted]) -> list[str]:
        """Pushes the folder as a commit has it. Returns the files that stay here, or partly so."""
        session, history, tip = self._committer.session(), self.history, self.tip
        store, base = session.store, self._base(session, commit)
        if tip != (base and base.shared):
            raise Paused("History is being changed by hand.", "It is tried again.")
        self._check_present(session, commit, tip)
        changes = history.differences(tree_of(store, commit), tip)
        redacted = shown() if any(new for *_, new in changes) else None
        session.contents.conversions([history.prefix + path for path, *_ in changes])
        versions: dict[str, Version | None] = {}
        withheld = []
        for path, old, new in changes:
            if new and redacted:
                data = session.contents.read(history.prefix + path, new)
                public = self._public(session, redacted, path, data)
                withheld += [f"{self._folder}/{path}"] if public != data else []
                new = old if public is None else new._replace(blob=str(store.create_blob(public)))
            if new != old:
                versions[path] = new
        for path, old, new in changes:  # the colleague's words stay while their copy cannot go
            if new and not old and path not in versions and (note := original_of_copy(path)):
                versions.pop(note, None)
        before = (old for _, old, _ in changes)
        for path, _ in credentials.gained(session, versions.items(), before):
            withheld.append(f"{self._folder}/{path}")
            del versions[path]
        tree = session.tree(tip, versions)
        if tree != tree_of(store, tip):
            added = [(path, versions.get(path)) for path, old, _ in changes if not old]
            trailers = history.conflict_trailers(added, tree, base.own if base else None, commit)
            subject = f"Change {len(versions):,} file{'s' * (len(versions) != 1)}"
            trailers.append(history.sent_trailer(commit))
            self._send(session.author.commit(tree, [tip], subject, trailers, is_merge=True))
        return sorted(set(withheld))

    def _public(
        self, session: RepoSession, redacted: Redacted, path: str, data: bytes
    ) -> bytes | None:
        """Returns what may go out of a file, or None if the remote's version has to stay."""
        redactor, in_vault = redacted.redactor, f"{self._folder}/{path}"
        tree = session.tree(self.tip)
        there = content(
            session.store,
            version_at(session.store, tree, path)
            or version_at(session.store, tree, original_of_copy(path) or path),
        )
        # What is withheld is worked out from the disk, so a file that has left it is unknown.
        is_there = os.path.lexists(f"{session.repository.top}/{self.history.prefix}{path}")
        if not is_there or redactor.hides(in_vault):
            return None
        if not has_text(path) and not is_parsed(in_vault, redactor.settings):
            return None if new_credentials(there, data) else data
        is_whole = redacted.digests.get(in_vault) == content_digest(data)
        if data == there or (is_whole and not redactor.may_concern(data)):
            return data
        shown = redactor.redact(in_vault, data)
        shown = shown and _without_gaps(data, shown, there)
        # A copy's name has a hash of all its text, against which guesses could be tested.
        return None if shown != data and original_of_copy(path) else shown

    def _merge(self, session: RepoSession) -> None:
        head, tip, history = session.head.commit, self.tip, self.history
        base, incoming = self._base(session), None
        if tip and not base and head and history.files(head):
            # What both sides have already is merged like a copied folder. The replayed commits
            # lack the rest of the vault, so they stay out of its past.
            sides = head, history.replayed(None, None, tip)
            merged = merge_commits(session.contents, *sides, lambda *_: False)
            incoming = history.commit_as(tip, merged, head)
        elif tip and not base:
            incoming = history.replayed(head, None, tip)
        elif tip and base and base.shared != tip:
            self._check_present(session, head, base.shared)
            # The later the branch begins, the less of the vault's other edits its commits lack.
            sent = self._state_file.current.shares[self.key].sent
            is_later = session.contains(head, sent) and session.contains(sent, base.own)
            start = sent if is_later else base.own
            then, now = (
                folder_at(session.store, session.tree(each), history.prefix)
                for each in (start, head)
            )
            is_branch = then != now and not history.is_gone(start, base.shared)
            incoming = history.replayed(start if is_branch else head, base.shared, tip)
        self._merge_in(session, incoming, self._folder)

    def _base(self, session: RepoSession, head: str | None = None) -> Match | None:
        """Returns what the next merge starts from. A rewritten remote waits for a verdict."""
        head, known = head or session.head.commit, self._known
        match, item = self.history.match(head), f"{items.REWRITTEN}:{self._folder}"
        is_rewritten = known and known not in self.history.ages
        is_answered = self._verdict.item == item and (self.tip or not self._verdict.is_accepted)
        if is_rewritten and not is_answered:
            raise items.hold(self._state_file, item, [])
        with self._state_file.edit() as state:
            state.held.pop(item, None)
        if not known or not head or known not in session.store:
            return match
        if is_rewritten:
            return Match(known, head) if self._verdict.is_accepted else match
        # A purge gives the vault's commits new ids, so that they no longer match.
        is_purged = state.purged or os.path.isdir(f"{session.repository.common_dir}/filter-repo")
        is_unmatched = is_purged and not (match and session.contains(match.shared, known))
        return Match(known, head) if is_unmatched else match

    def _check_present(self, session: RepoSession, head: str | None, shared: str | None) -> None:
        history, top = self.history, session.repository.top
        if history.is_gone(head, shared):
            was_last = len(history.differences(session.tree(None), shared)) == 1
            if not (was_last and os.path.isdir(f"{top}/{history.prefix}")):
                raise Paused(
                    f"The shared files have all left {self._folder}. They stay on the remote.",
                    f"Run `laplasd sync setup {self._remote.url} --folder FOLDER` with its new "
                    "name, or with the old one to get them back.",
                    cause="folder_gone",
                )


def _without_gaps(data: bytes, shown: bytes, there: bytes) -> bytes:
    """Drops the lines that redaction has emptied. One that the remote has already stays whole."""
    lines, cut = (each.splitlines(keepends=True) for each in (data, shown))
    if len(lines) != len(cut):
        return shown
    public = Counter(map(bytes.strip, there.splitlines())) - Counter(map(bytes.strip, cut))
    kept = []
    for line, rest, below in zip(lines, cut, [*cut[1:], b""], strict=True):
        is_parent = len(below) - len(below.lstrip(b" \t")) > len(rest) - len(rest.lstrip(b" \t"))
        if line != rest and public[line.strip()] > 0:
            public[line.strip()] -= 1
            kept.append(line)
        elif line == rest or rest.strip(None if is_parent else b"-*+ \t\r\n"):
            kept.append(rest)
    return b"".join(kept)
