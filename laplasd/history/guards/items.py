"""Names and explains the items that wait for `laplasd review`."""

from laplasd.device.settings import Notice
from laplasd.history.device_state import DeviceState, PastedCredential
from laplasd.history.states import Held

DELETIONS = "deletions"
INCOMING_DELETIONS = "incoming-deletions"
REWRITTEN = "rewritten-remote"
OVERWRITTEN = "overwritten:"  # followed by a path, as is the next
SECRET = "secret:"

# For each kind of item, what happened, and what the two verdicts do.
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
        "A save undid the changes that had just arrived from another device.",
        "reject` brings them back; `accept` lets them go.",
    ),
    SECRET: (
        "It is not committed, because it seems to hold a secret: {found}.",
        "accept` commits it as it is; `reject` keeps it out. Removing the secret releases it too.",
    ),
}


def held_items(state: DeviceState) -> list[Held]:
    """Lists everything that waits for a verdict on this device."""
    found = [_held(kind, "", paths) for kind, paths in state.held.items()]
    found += (_held(OVERWRITTEN, path, [path]) for path in state.overwritten)
    return found + [
        _held(SECRET, path, [path], _described(pasted))
        for path, pasted in state.credentials.items()
        if not _is_rejected(state, pasted)
    ]


def kept_out(state: DeviceState) -> list[Notice]:
    """Lists the files whose secret a person has refused to commit."""
    return [
        Notice(path, f"Not backed up until you remove its secret: {_described(pasted)}.")
        for path, pasted in state.credentials.items()
        if _is_rejected(state, pasted)
    ]


def uncommitted_paths(state: DeviceState) -> set[str]:
    """Returns the vault paths whose changes a guard keeps out of commits."""
    return {*state.held.get(DELETIONS, ()), *state.credentials}


def _held(kind: str, path: str, paths: list[str], found: str = "") -> Held:
    reason, verdicts = _EXPLANATIONS[kind]
    argument = f'"{kind}{path}"' if path else kind
    return Held(
        kind + path, paths, reason.format(found=found), f"`laplasd review {argument} {verdicts}"
    )


def _is_rejected(state: DeviceState, pasted: list[PastedCredential]) -> bool:
    return all(each.fingerprint in state.credential_verdicts for each in pasted)


def _described(pasted: list[PastedCredential]) -> str:
    return ", ".join(f"{each.kind} on line {each.line}" for each in pasted[:3])
