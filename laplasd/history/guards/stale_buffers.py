"""Notices an old version that is saved over newer changes.

An editor that has not reloaded a note saves its old buffer, and a phone's git commits its old files
after a reset. Nothing can prevent that, so the person is offered the lost changes back.
"""

import re
import time
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from rapidfuzz import fuzz, process

from laplasd.history import commits
from laplasd.history.device_state import GUARDED_FOR, MAX_EARLIER, Arrival
from laplasd.history.errors import HistoryError
from laplasd.history.merge.files import merge_trees
from laplasd.history.merge.stamps import is_stamp_line
from laplasd.history.session import RepoSession
from laplasd.history.trees import FILE, Difference, Version, tree_of, write_tree
from laplasd_indexer.paths import has_note_extension

MAX_NOTES = 200
MAX_COMMITS = 200  # how far back another device's old files are recognised
MAX_UNTOUCHED = 5  # files that changed since such a commit, and that the device has left alone
MAX_COMPARED = 200  # lines among which rewordings are looked for
MAX_RETYPED = 3  # lines of a short note that one save may change and still be the old version
SAME_WORD = 75  # percent similarity, which lets a corrected typo pass

_TASK_MARK = re.compile(r"^[\s>*+-]*(?:\[.\]|TODO|DOING|DONE|NOW|LATER|WAITING|CANCELL?ED)(?!\S)")
_EMPTY_PROPERTY = re.compile(r"\s*[\w-]+::?$")  # any value for its key would resemble it
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # a Chinese character counts as one


def check_saves(session: RepoSession, saved: list[Difference]) -> None:
    """Flags each note whose first save since laplasd changed it was made from an older version."""
    arrivals = session.state_file.current.arrivals
    guarded = [(path, new) for path, _, new in saved if session.vault_path(path) in arrivals]
    if not guarded:
        return
    moved_away = _lines_added(session, saved)
    with session.state_file.edit() as state:
        for path, new in guarded:
            arrival = state.arrivals.pop(name := session.vault_path(path))
            if not new or time.time() - arrival.time >= GUARDED_FOR:
                continue
            for before, _ in arrival.steps():
                if _undoes(session, path, (before, arrival.after, new.blob), moved_away):
                    typed = set(_lines(session, path, new.blob)) - set(
                        _lines(session, path, before)
                    )
                    arrival.before, arrival.is_doubtful = before, not typed
                    _flag(state.overwritten, name, arrival)
                    break


def check_incoming(session: RepoSession, head: str, tip: str) -> None:
    """Flags the files that a plain git has put back to how it last knew them."""
    for commit in commits.between(session, [tip], head)[:MAX_COMMITS]:
        made = commits.read(session.store, commit)
        if not commits.is_plain(made) or b"This reverts commit" in made.raw_message:
            continue
        for parent in map(str, made.parent_ids):
            undone = _undone_by(session, commit, parent)
            with session.state_file.edit() as state:
                for path, old, new in undone:
                    if session.version(path, tip) != new:
                        arrival = Arrival(_blob(old), _blob(new), parent, time.time())
                        _flag(state.overwritten, session.vault_path(path), arrival)


def _undone_by(session: RepoSession, commit: str, parent: str) -> list[Difference]:
    """Finds other devices' changes before `parent` that the commit takes back.

    One edit alone counts only while it is recent. Otherwise all that happened since some earlier
    commit must be undone, which nobody does on purpose.
    """
    store, author = session.store, commits.read(session.store, commit).author
    changes = session.changes(parent, commit)
    now, moved_away = {path: new for path, _, new in changes}, _lines_added(session, changes)
    added = {path: new for path, old, new in changes if not old}

    def is_undone(
        path: str, old: Version | None, new: Version | None, renamed: set[Version | None]
    ) -> bool:
        if path not in now or now[path] == old:
            return path in now and (bool(old) or new not in renamed)
        blobs = (_blob(old), _blob(new), _blob(now[path]))
        return has_note_extension(path) and all(blobs) and _undoes(session, path, blobs, moved_away)

    recent: dict[str, Difference] = {}
    whole: list[list[Difference]] = []
    queue = [parent]
    for later in islice(queue, MAX_COMMITS):
        made = commits.read(store, later)
        if commits.is_plain(made) and made.author.name == author.name:
            continue  # it knew of its own commit
        for earlier in (each for each in map(str, made.parent_ids) if each not in queue):
            since = session.changes(earlier, parent)
            if sum(path not in now for path, *_ in since) > MAX_UNTOUCHED:
                continue
            queue.append(earlier)
            # A file that went to a name which it never had was renamed, and not taken back.
            renamed = {added[path] for path in added.keys() - {each[0] for each in since}}
            undone = [each for each in since if is_undone(*each, renamed)]
            if len(undone) == len(since):
                whole.append(undone)
            elif abs(time.time() - made.commit_time) < GUARDED_FOR:
                recent = {each[0]: each for each in undone if all(each)} | recent
    # The device's files are those of the commit which it matches most exactly.
    best = max(
        whole, key=lambda each: (sum(now[p] == old for p, old, _ in each), len(each)), default=[]
    )
    found = recent | {each[0]: each for each in best}
    return [each for each in found.values() if each[0].startswith(session.repository.prefix)]


def _flag(overwritten: dict[str, Arrival], vault_path: str, lost: Arrival) -> None:
    unreviewed = overwritten.get(vault_path)
    steps = unreviewed.steps() if unreviewed and not unreviewed.is_doubtful else []
    lost.earlier = [step for step in steps if step != (lost.before, lost.after)][:MAX_EARLIER]
    overwritten[vault_path] = lost


def redo(session: RepoSession, vault_path: str, lost: Arrival) -> None:
    """Merges the undone changes into the note again. A line edited since becomes a conflict."""
    path, store = session.repository.prefix + vault_path, session.store
    for before, after in lost.steps():
        head, present = session.head, session.version(path)
        assert head.commit
        if before and after and present is None:
            remedy = f"Use `laplasd restore` with `--at {lost.commit[:7]}`, then accept this."
            reason = f"{vault_path} has been moved or deleted since."
            raise HistoryError(reason, remedy, cause="not_found")
        if before and after and present and has_note_extension(path):
            after = _without_retyped_lines(session, path, before, after, present.blob)
        mine, mode = tree_of(store, head.commit), present.mode if present else FILE
        base, theirs = (
            write_tree(store, mine, {path: Version(mode, blob) if blob else None})
            for blob in (before, after)
        )
        merged = merge_trees(session.contents, base, mine, theirs)
        if merged.tree != mine:
            subject = "Bring back changes that a save undid"
            session.check_out(head, session.commit_merge(merged, [head.commit], subject))


def _blob(version: Version | None) -> str:
    return version.blob if version else ""


def _undoes(
    session: RepoSession, path: str, blobs: tuple[str, str, str], moved_away: set[str]
) -> bool:
    if not all(blob in session.store for blob in blobs):
        return False
    before, after, saved = (_lines(session, path, blob) for blob in blobs)
    return undoes_change(before, after, saved, moved_away)


def _without_retyped_lines(
    session: RepoSession, path: str, before: str, after: str, present: str
) -> str:
    """Returns the blob `after`, less the added lines that the person has put back or reworded."""
    old, new, now = (Counter(_lines(session, path, blob)) for blob in (before, after, present))
    incoming, missing = list(islice(new - old, MAX_COMPARED)), list(islice(old - now, MAX_COMPARED))
    retyped = Counter(
        _source_of(line, incoming + missing) for line in islice(now - old, MAX_COMPARED)
    )
    kept = []
    for line in session.contents.read(path, Version(FILE, after)).splitlines(keepends=True):
        text = line.decode("utf-8-sig", errors="replace").rstrip().expandtabs(4)
        if retyped[text] and text not in old:
            retyped[text] -= 1
        else:
            kept.append(line)
    return session.contents.write(path, b"".join(kept))


def undoes_change(
    before: list[str], after: list[str], saved: list[str], added_to_any_note: Iterable[str] = ()
) -> bool:
    """Whether `saved` looks like an edit of `before` by someone who never saw `after`."""
    old, new, now = Counter(before), Counter(after), Counter(saved)
    added, removed, written = new - old, old - new, now - old
    if (old - now).total() > max(MAX_RETYPED, old.total() // 2):
        return False  # the save is a rewrite, and resembles neither version
    if not added and not removed:
        return _is_order_undone(before, after, saved)
    if added.keys() & written.keys() or any(
        now[line] < old[line] and line in now for line in removed
    ):
        return False  # the save has some of the change, so the editor had loaded it
    if not removed and {line.strip() for line in added} & set(added_to_any_note):
        return False
    if any(line in now for line in removed):
        return True
    # What is left is to tell rewordings of the incoming lines from edits of the old ones.
    incoming = list(islice(added, MAX_COMPARED))
    missing = [line for line in islice(old - now, MAX_COMPARED) if not _EMPTY_PROPERTY.match(line)]
    sources = {_source_of(line, incoming + missing) for line in islice(written, MAX_COMPARED)}
    if sources & added.keys():
        return 2 * len(sources & added.keys()) < len(incoming) and not removed
    return bool(sources & removed.keys()) or not removed


def _is_order_undone(before: list[str], after: list[str], saved: list[str]) -> bool:
    shared = set(before) & set(saved)
    old, new, now = ([line for line in each if line in shared] for each in (before, after, saved))
    return now == old != new


def _source_of(line: str, candidates: list[str]) -> str | None:
    """Returns the candidate of which this line keeps most words. On a tie, it is the first."""
    words = _words(line)

    def shared_words(candidate: str) -> int:
        """Returns 0 unless most are kept, and otherwise more for each word that is unchanged."""
        source = _words(candidate)
        similar = sum(
            bool(process.extractOne(word, words, scorer=fuzz.ratio, score_cutoff=SAME_WORD))
            for word in source
        )
        return 1 + len(set(source) & set(words)) if 2 * similar > len(source) else 0

    nearest = sorted(process.extract(line, candidates, scorer=fuzz.ratio), key=lambda each: each[2])
    best = max((each[0] for each in nearest), key=shared_words, default=None)
    return best if best and shared_words(best) else None


def _words(line: str) -> list[str]:
    return _WORD.findall(_TASK_MARK.sub("", line[:2000]).lower())


def _lines_added(session: RepoSession, saved: list[Difference]) -> set[str]:
    added: set[str] = set()
    for path, old, new in saved[:MAX_NOTES]:
        if new and has_note_extension(path):
            before = set(_lines(session, path, old.blob)) if old else set()
            added.update(map(str.strip, set(_lines(session, path, new.blob)) - before))
    return added


def _lines(session: RepoSession, path: str, blob: str) -> list[str]:
    """Returns the lines that have words, except time stamps, which every save changes."""
    text = session.contents.read(path, Version(FILE, blob)).decode("utf-8-sig", errors="replace")
    lines = map(str.rstrip, text.expandtabs(4).splitlines())  # editors convert tabs unasked
    return [line for line in lines if _WORD.search(line) and not is_stamp_line(line)]
