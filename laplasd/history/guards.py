"""What waits for a person: mass deletions, and saves that dropped what had just arrived."""

import os
import posixpath
import time
from collections import Counter
from collections.abc import Iterable

from laplasd.history.device_state import Arrival, DeviceState, DeviceStateFile
from laplasd.history.git import records
from laplasd.history.session import RepoSession
from laplasd.history.states import Held
from laplasd.history.trees import FILE, Difference, Version
from laplasd_indexer.syntax.paths import has_note_extension

DELETIONS, INCOMING_DELETIONS, REWRITTEN, OVERWRITTEN = (
    "deletions",
    "incoming-deletions",
    "rewritten-remote",
    "overwritten:",
)

HOUR = 3600
FEW, MANY, SHARE = 20, 200, 0.25
MAX_ARRIVALS = 200

_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_EXPLANATIONS = {
    DELETIONS: (
        "Many files were deleted or emptied at once.",
        "accept` commits that; `reject` brings them back.",
    ),
    INCOMING_DELETIONS: (
        "Another device deleted many files at once.",
        "accept` deletes them here too; `reject` keeps them everywhere.",
    ),
    REWRITTEN: (
        "The remote's history was rewritten.",
        "accept` merges, which pushes the removed commits back. "
        "To drop them, reset this clone with git.",
    ),
    OVERWRITTEN: (
        "A save dropped the lines that had just arrived from another device.",
        "reject` brings them back; `accept` lets them go.",
    ),
}


def held_items(entries: DeviceState) -> list[Held]:
    items = entries.held | {OVERWRITTEN + path: [path] for path in entries.overwritten}
    found = []
    for item, paths in items.items():
        reason, choices = _EXPLANATIONS[OVERWRITTEN if item.startswith(OVERWRITTEN) else item]
        quoted = f'"{item}"' if item.startswith(OVERWRITTEN) else item
        found.append(Held(item, paths, reason, f"`laplasd review {quoted} {choices}"))
    return found


def shown(session: RepoSession, path: str) -> str:
    """A repository path as the ledger and `status` give it."""
    return os.fsencode(path.removeprefix(session.repository.prefix)).decode(errors="replace")


def losses(changes: Iterable[Difference]) -> list[str]:
    """The files deleted or emptied. One that turns up under its name or content was moved."""
    changes = list(changes)
    added = [
        (path, new) for path, old, new in changes if new and not old and new.blob != _EMPTY_BLOB
    ]
    blobs, names = (
        Counter(new.blob for _, new in added),
        Counter(posixpath.basename(p) for p, _ in added),
    )
    lost = []
    for path, old, new in changes:
        if not old or old.blob == _EMPTY_BLOB or (new and new.blob != _EMPTY_BLOB):
            continue
        name = posixpath.basename(path)
        if not new and (blobs[old.blob] > 0 or names[name] > 0):
            blobs[old.blob] -= 1
            names[name] -= 1
        else:
            lost.append(path)
    return lost


def is_mass_deletion(session: RepoSession, count: int, already_gone: int = 0) -> bool:
    count += already_gone
    if count <= FEW or count >= MANY:
        return count >= MANY
    files = records(
        session.repository.git("ls-files", "-z", "--", session.repository.prefix or ".")
    )
    return count > SHARE * (len(files) + already_gone)


def deletions_to_hold(
    session: RepoSession, state_file: DeviceStateFile, changes: list[Difference], accepted: set[str]
) -> list[str]:
    """Once held, they stay held until they are reviewed or the files come back."""
    lost = [path for path in losses(changes) if shown(session, path) not in accepted]
    if not lost and not accepted and DELETIONS not in state_file.current.held:
        return []
    with state_file.edit() as entries:
        now = time.time()
        recent = (
            [] if accepted else [each for each in entries.deletions if abs(now - each[0]) < HOUR]
        )
        names = sorted(shown(session, path) for path in lost)
        was_held = not set(entries.held.pop(DELETIONS, ())).isdisjoint(names)
        if lost and (
            was_held or is_mass_deletion(session, len(lost), sum(count for _, count in recent))
        ):
            entries.held[DELETIONS], entries.deletions = names, recent
            return lost
        entries.deletions = [*recent, (now, len(lost))] if lost else recent
        return []


def record_arrivals(
    session: RepoSession, state_file: DeviceStateFile, changes: list[Difference], commit: str
) -> None:
    now = time.time()
    with state_file.edit() as entries:
        for path, old, new in changes:
            if old and new and has_note_extension(path):
                entries.arrivals[shown(session, path)] = Arrival(old.blob, new.blob, commit, now)
        recent = [each for each in entries.arrivals.items() if now - each[1].time < HOUR]
        entries.arrivals = dict(recent[-MAX_ARRIVALS:])


def notice_overwrites(
    session: RepoSession, state_file: DeviceStateFile, changes: list[Difference]
) -> None:
    """No swap can stop an editor from saving an older buffer over lines that it never showed."""
    saved = [
        (path, new)
        for path, _, new in changes
        if shown(session, path) in state_file.current.arrivals
    ]
    if not saved:
        return
    with state_file.edit() as entries:
        for path, new in saved:
            arrival = entries.arrivals.pop(shown(session, path))
            if new and time.time() - arrival.time < HOUR and arrival.before in session.store:
                before, after, present = (
                    {
                        *map(
                            bytes.strip,
                            session.contents.read(path, Version(FILE, blob)).splitlines(),
                        ),
                        b"",
                    }
                    for blob in (arrival.before, arrival.after, new.blob)
                )
                arrived = after - before
                if arrived and not any(
                    line in kept for line in arrived for kept in present - before
                ):
                    entries.overwritten[shown(session, path)] = arrival
