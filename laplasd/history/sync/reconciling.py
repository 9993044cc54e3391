"""Keeps the open conflicts true when two devices' histories meet.

A conflict is a pair of notes: the one on disk, and that one with the other side's words in each
dispute. So two conflicts of one note become one by merging their second halves.
"""

from laplasd.history import commits
from laplasd.history.git import records
from laplasd.history.merge.disputes import Keep, Resolver
from laplasd.history.merge.files import Conflict, copy_name, merge_file
from laplasd.history.merge.formats import merge_content
from laplasd.history.merge.renames import successors
from laplasd.history.session import RepoSession
from laplasd.history.sync import conflict_records
from laplasd.history.sync.conflict_records import REOPENED_TRAILER, SETTLED_TRAILER, find_record
from laplasd.history.sync.disputes import KEEPS, Dispute, OpenConflict
from laplasd.history.trees import Version
from laplasd_indexer.paths import original_of_copy


def reconciled(session: RepoSession, merge: str, mine: str, theirs: str) -> str:
    """Returns the merge of two commits, or a commit on top that puts its conflicts right."""
    commit = _reopened(session, merge, mine, theirs)
    message = commits.read(session.store, merge).message
    made = [c for c, _, new in session.changes(mine, merge) if new and f": {new.blob}" in message]
    newest = {original_of_copy(copy): copy for copy in made}
    for earlier in _copies(session, commit) if made else ():
        name = original_of_copy(earlier) or ""
        if earlier in made or (name not in newest and session.version(name, commit)):
            continue
        old = _opened(session, commit, earlier, session.version(earlier, commit))
        if old and old.path in newest:
            commit, newest[old.path] = _united(session, commit, old, newest[old.path])
    return commit


def _reopened(session: RepoSession, commit: str, mine: str, theirs: str) -> str:
    """Opens again each dispute that the two sides have settled differently since they parted."""
    contents, spans = session.contents, (f"{mine}...{theirs}", "--")
    said = conflict_records.log(contents, "--format=%B", f"--grep=^{SETTLED_TRAILER}", *spans)
    for mark in sorted({row[1] for row in conflict_records.verdicts(said)}):
        tips = mine, theirs, str(session.store.merge_base(mine, theirs) or mine)
        one, other, before = (find_record(contents, f" (conflict {mark})", tip) for tip in tips)
        found = one and other and conflict_records.last_copy(contents, mark, commit)
        if not (one and other and found and (conflict := _opened(session, commit, *found))):
            continue
        choices: dict[str, set[Keep]] = {name: set() for name in conflict.all_ids}
        for record, tip in ((one, mine), (other, theirs)):
            by_hand = "" if _copies(session, tip, mark) else "mine"  # the copy was just deleted
            for name, keeps in choices.items():
                keep = record.settled.get(name, by_hand)
                if keep in KEEPS and not (before and before.settled.get(name) == keep):
                    keeps.add(KEEPS[keep])
        copy, version = found
        if differing := {name: keeps for name, keeps in choices.items() if len(keeps) > 1}:
            blob = contents.write(conflict.path, conflict.unsettled(differing))
            versions = {copy: None, copy_name(conflict.path, f"conflict {mark}"): version}
            versions[conflict.path] = version._replace(blob=blob)
            trailers = [f"{REOPENED_TRAILER}: {mark} {name}" for name in differing]
            subject = "Reopen what two devices settled differently"
            commit = session.commit_on(commit, versions, subject, *trailers)
        elif not conflict.open_ids and session.version(copy, commit) == one.sides.theirs:
            commit = session.commit_on(commit, {copy: None}, "Remove a settled conflict's copy")
    return commit


def _united(session: RepoSession, commit: str, old: OpenConflict, copy: str) -> tuple[str, str]:
    """Joins an earlier conflict to a note's new one. Returns the commit, and the copy's name."""
    contents, path = session.contents, old.path
    new = _opened(session, commit, copy, session.version(copy, commit))
    note, earlier = (session.version(each, commit) for each in (path, old.copy_path))
    if not (new and new.record and old.record and note and earlier):
        return commit, copy
    halves = [each.settled_alike("theirs") or b"" for each in (old, new)]
    resolver = Resolver("theirs")
    other = merge_content(path, contents.read(path, note), halves[0], halves[1], resolver)
    is_edited = earlier.blob != old.record.sides.theirs.blob
    base, then = (contents.read(path, each) for each in (new.record.sides.base, old.record.result))
    as_made = OpenConflict(
        contents, path, old.copy_path, then, contents.read(path, earlier), commit
    )
    if is_edited or (resolver.disputes and not _supersedes(new, old, as_made, base)):
        return commit, copy  # the earlier copy has words that are nowhere else
    versions: dict[str, Version | None] = {old.copy_path: None}
    trailers = [f"{SETTLED_TRAILER}: {old.record.mark} {each}" for each in old.open_ids]
    if other != halves[1]:
        theirs = note._replace(blob=contents.write(path, other))
        pairs = [Conflict(each.sides.base, note, theirs) for each in (old.record, new.record)]
        # With the note as its own base, the whole difference is one dispute.
        pair = next((p for p in pairs if _fits(session, path, p)), Conflict(note, note, theirs))
        versions[copy] = None
        versions[copy := copy_name(path, f"conflict {theirs.blob[:7]}")] = theirs
        trailers.append(pair.trailer(note))
    return session.commit_on(commit, versions, "Join a note's conflicts", *trailers), copy


def _supersedes(new: OpenConflict, old: OpenConflict, as_made: OpenConflict, base: bytes) -> bool:
    """Whether each device whose words the old copy loses has written newer ones in their place.

    A device's name is not enough, since a copied home folder gives it to two machines. So the
    words must be neither side of the old dispute, and the new conflict's `base` must have one.
    """
    text = base.decode(errors="replace").replace("\r\n", "\n")
    earlier = {each.dispute: {side.text for side in each.sides} for each in as_made.disputes()}
    later = {each.line: each.sides for each in new.disputes()}

    def is_replaced(dispute: Dispute) -> bool:
        words, (one, other) = earlier.get(dispute.dispute, set()), later[dispute.line]
        writers = {side.device for side in (one, other) if side.text not in words - {""}}
        is_built_on = any(each in text for each in words)
        return is_built_on and one.device != other.device and dispute.sides[1].device in writers

    met = [each for each in old.disputes() if each.line in later]
    return bool(met) and all(map(is_replaced, met))


def _fits(session: RepoSession, path: str, pair: Conflict) -> bool:
    """Whether, from this base, every difference between the two sides is a dispute."""
    keeps: tuple[Keep, Keep] = ("mine", "theirs")
    return pair[1:] == tuple(merge_file(session.contents, path, pair, Resolver(k)) for k in keeps)


def _opened(
    session: RepoSession, commit: str, copy: str, version: Version | None
) -> OpenConflict | None:
    """Reads one of our conflicts as it is in a commit, wherever its note has gone."""
    contents = session.contents
    if not (record := find_record(contents, copy, commit)):
        return None
    path = record.path
    changes = {each: (old, new) for each, old, new in session.changes(record.commit, commit)}
    if path in changes:
        path = successors(contents, session.tree(record.commit), changes, [path]).get(path, "")
    if not (note := session.version(path, commit)):
        return None
    texts = contents.read(path, note), contents.read(copy, version)
    return OpenConflict(contents, path, copy, *texts, tip=commit)


def _copies(session: RepoSession, commit: str, mark: str = "") -> list[str]:
    listed = records(session.repository.git("ls-tree", "-rz", "--name-only", commit))
    return [path for path in listed if f" (conflict {mark}" in path and original_of_copy(path)]
