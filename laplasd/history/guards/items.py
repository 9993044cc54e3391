"""Names and explains the items that wait for `laplasd review`."""

from collections.abc import Sequence

from laplasd.device.settings import Notice
from laplasd.history import device_state
from laplasd.history.device_state import DeviceState, DeviceStateFile, PastedCredential
from laplasd.history.errors import Paused
from laplasd.history.states import Held
from laplasd_indexer.names import some_of

DELETIONS = "deletions"
INCOMING_DELETIONS = device_state.INCOMING_DELETIONS
REWRITTEN = "rewritten-remote"
REWRITTEN_HERE = "rewritten-here"
PUBLIC = "public-remote"
OVERWRITTEN = "overwritten:"  # followed by a path, as is the next
SECRET = "secret:"

# For each kind of item: what happened, what accepting and rejecting do, and what else to know.
_EXPLANATIONS = {
    DELETIONS: (
        "Many files were deleted or emptied at once.",
        ("Commit the deletions", "Bring the files back"),
        "",
    ),
    INCOMING_DELETIONS: (
        "Another device deleted many files at once.",
        ("Delete them here too", "Keep them everywhere"),
        "",
    ),
    REWRITTEN: (
        "The remote's history was rewritten.",
        ("Follow the new history", "Put the removed commits back on the remote"),
        "Following drops what was removed from {files}, and keeps what was written here "
        "since{found}.",
    ),
    REWRITTEN_HERE: (
        "The remote has commits that were removed from history here.",
        ("Remove them there too", "Take them back"),
        "Removing them drops what was removed from {files}, and keeps what other devices wrote "
        "since{found}.",
    ),
    PUBLIC: (
        "Anyone can read an address that the remote is pushed to, without a password. "
        "Nothing is pushed.",
        ("Publish the whole vault and its history there", "Stop syncing with it"),
        "Making the repository private releases it too.",
    ),
    f"{REWRITTEN}:": (
        "The history of this shared folder's remote was rewritten.",
        ("Drop from the folder what was removed there", "Send what was removed again"),
        "",
    ),
    f"{PUBLIC}:": (
        "Anyone can read this shared folder's remote, without a password. Nothing is pushed.",
        ("Publish the folder there", "Stop sharing it from this device"),
        "Making the repository private releases it too.",
    ),
    OVERWRITTEN: (
        "An editor's old buffer, or a phone's old file, has undone newer changes to this note.",
        ("Let the newer changes go", "Bring the newer changes back"),
        "",
    ),
    SECRET: (
        "It is not {step}, because it seems to hold a secret: {found}.",
        ("Back it up with the secret", "Keep it out of the backup"),
        "Removing the secret releases it too.",
    ),
}
_IN_HISTORY = " The commits that hold the secret stay here, and the remote gets the rest."


def held_items(state: DeviceState) -> list[Held]:
    """Lists everything that waits for a verdict on this device."""
    kept = f" ({named(state.kept_by_rewrite)})" if state.kept_by_rewrite else ""
    split = ((item.partition(":"), paths) for item, paths in state.held.items())
    found = [_held(kind + colon, folder, paths, kept) for (kind, colon, folder), paths in split]
    found += (_held(OVERWRITTEN, path, [path]) for path in state.overwritten)
    for path, pasted in state.secrets().items():
        if not _is_rejected(state, pasted):
            step = "committed" if path in state.credentials else "pushed"
            more = _IN_HISTORY * (path in state.unpushed_credentials)
            found.append(_held(SECRET, path, [path], _described(pasted), step, more))
    return found


def hold(state_file: DeviceStateFile, item: str, paths: list[str]) -> Paused:
    """Makes an item of sync wait, and returns the error that says so."""
    with state_file.edit() as state:
        state.held[item] = paths
    held = next(each for each in held_items(state) if each.item == item)
    return Paused(held.reason, held.remedy, cause="held")


def kept_out(state: DeviceState) -> list[Notice]:
    """Lists the files whose secret a person has refused to let go."""
    return [
        Notice(
            path,
            f"Not backed up until you remove its secret: {_described(pasted)}."
            + _IN_HISTORY * (path in state.unpushed_credentials),
        )
        for path, pasted in state.secrets().items()
        if _is_rejected(state, pasted)
    ]


def waiting_for_release(state: DeviceState, deferred: list[str]) -> list[Notice]:
    """Says which files lack an incoming change, unless an item names them already."""
    shown = set(state.held.get(INCOMING_DELETIONS, ()))
    reason = (
        "Another device has changed it. That is safe in history, and is merged in once the file "
        "is committed here and nobody is typing in it."
    )
    return [Notice(path, reason) for path in deferred if path not in shown]


def uncommitted_paths(state: DeviceState) -> set[str]:
    """Returns the vault paths whose changes a guard keeps out of commits."""
    return {*state.held.get(DELETIONS, ()), *state.credentials}


def named(paths: Sequence[str]) -> str:
    return some_of(paths, 3) or "no file"


def _held(
    kind: str, path: str, paths: list[str], found: str = "", step: str = "", more: str = ""
) -> Held:
    what, (accept, reject), note = _EXPLANATIONS[kind]
    reason, detail = (t.format(found=found, files=named(paths), step=step) for t in (what, note))
    argument, detail = f'"{kind}{path}"' if path else kind, detail + more
    remedy = f"Run `laplasd review {argument} accept` to {accept.lower()}, or `reject` to "
    remedy += f"{reject.lower()}. {detail}"
    return Held(kind + path, paths, reason, remedy.strip(), accept, reject, detail)


def _is_rejected(state: DeviceState, pasted: list[PastedCredential]) -> bool:
    return all(each.fingerprint in state.credential_verdicts for each in pasted)


def _described(pasted: list[PastedCredential]) -> str:
    return ", ".join(f"{each.kind} on line {each.line}" for each in pasted[:3])
