"""Keeps a file that has gained a private key or an access token out of commits."""

import os
from collections.abc import Mapping

from laplasd.history.blobs import FileChange
from laplasd.history.device_state import DeviceStateFile, PastedCredential
from laplasd.history.errors import Paused
from laplasd.history.session import RepoSession
from laplasd.history.trees import Version, content
from laplasd.redaction import find_credentials
from laplasd_indexer.paths import extension, looks_like_attachment

MAX_SCANNED_BYTES = 20_000_000

_PROGRAMS = ("js", "css")  # plugins and themes, which nobody pastes into
_TEXT_ATTACHMENTS = ("canvas", "base", "csv")


def hold(
    session: RepoSession, state_file: DeviceStateFile, changes: Mapping[str, FileChange]
) -> set[str]:
    """Returns the paths to leave out of a commit of all changes, and records them for review."""
    pasted = unaccepted(session, state_file, changes)
    if pasted or state_file.current.credentials:
        with state_file.edit() as state:
            state.credentials = {session.vault_path(path): pasted[path] for path in pasted}
    return set(pasted)


def refuse_unaccepted(
    session: RepoSession, state_file: DeviceStateFile, changes: Mapping[str, FileChange]
) -> None:
    """Raises `Paused` if `hold` would leave out any of these files."""
    if pasted := unaccepted(session, state_file, changes):
        reason = f"{session.vault_path(min(pasted))} seems to hold a key or a token."
        raise Paused(reason, "See `laplasd status`.", cause="held")


def record_verdict(state_file: DeviceStateFile, vault_path: str, *, is_accepted: bool) -> None:
    """Applies a verdict to the secrets that were shown for this file, and to no later one."""
    with state_file.edit() as state:
        for each in state.credentials[vault_path]:
            state.credential_verdicts[each.fingerprint] = is_accepted


def unaccepted(
    session: RepoSession, state_file: DeviceStateFile, changes: Mapping[str, FileChange]
) -> dict[str, list[PastedCredential]]:
    """Returns, by path, the secrets that these changes add and that nobody has accepted."""
    scanned = {
        path: change for path, change in changes.items() if _is_scanned(session, path, change)
    }
    found = {path: _credentials_in(session, change.new) for path, change in scanned.items()}
    if not any(found.values()):
        return {}
    known = {key for key, accepted in state_file.current.credential_verdicts.items() if accepted}
    for change in scanned.values():  # one that is only renamed or moved is in history already
        known.update(each.fingerprint for each in _credentials_in(session, change.old))
    gained = {
        path: [each for each in found[path] if each.fingerprint not in known] for path in found
    }
    return {path: pasted for path, pasted in gained.items() if pasted}


def _is_scanned(session: RepoSession, path: str, change: FileChange) -> bool:
    ending, file = extension(path), f"{session.repository.top}/{path}"
    is_text = ending in _TEXT_ATTACHMENTS or not (
        ending in _PROGRAMS or looks_like_attachment(path)
    )
    is_large = os.path.isfile(file) and os.path.getsize(file) > MAX_SCANNED_BYTES
    return is_text and not is_large and not change.is_filtered


def _credentials_in(session: RepoSession, version: Version | None) -> list[PastedCredential]:
    found = find_credentials(content(session.store, version))
    return [PastedCredential(each.kind, each.line, each.fingerprint) for each in found]
