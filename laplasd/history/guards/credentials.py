"""Finds what must not leave this device in a file: a key, a token, or text that was purged."""

import codecs
from collections.abc import Iterable, Mapping
from functools import lru_cache

import pygit2

from laplasd.history.blobs import FileChange
from laplasd.history.device_state import DeviceState, DeviceStateFile, PastedCredential
from laplasd.history.errors import Paused
from laplasd.history.guards import purged
from laplasd.history.merge.renames import with_renames
from laplasd.history.session import RepoSession
from laplasd.history.trees import SUBMODULE, Version, content
from laplasd.redaction import find_credentials

MAX_REMEMBERED = 200_000

_without_credentials: set[str] = set()  # blobs, so that commits which wait are not read again


def hold(session: RepoSession, changes: Mapping[str, FileChange]) -> set[str]:
    """Returns the paths to leave out of a commit of all changes, and records them for review."""
    pasted = unaccepted(session, changes)
    if pasted or session.state_file.current.credentials:
        with session.state_file.edit() as state:
            state.credentials = {session.vault_path(path): pasted[path] for path in pasted}
    if not pasted:
        return set()
    # A note whose new name is held would otherwise vanish from the other devices.
    new_words = {
        word
        for path in pasted
        if not changes[path].old
        for word in content(session.store, changes[path].new).split()
    }
    held = set(pasted)
    for path, change in changes.items():
        words = set(content(session.store, change.old).split()) if not change.new else set()
        if 2 * len(words & new_words) > len(words):
            held.add(path)
    listed = [(path, each.old, each.new) for path, each in changes.items()]
    return with_renames(session.contents, session.tree(session.head.commit), listed, held)


def refuse_unaccepted(session: RepoSession, changes: Mapping[str, FileChange]) -> None:
    """Raises `Paused` if `hold` would leave out any of these files."""
    if pasted := unaccepted(session, changes):
        reason = f"{session.vault_path(min(pasted))} seems to hold a key or a token."
        raise Paused(reason, "See `laplasd status`.", cause="held")


def record_verdict(state_file: DeviceStateFile, vault_path: str, *, is_accepted: bool) -> None:
    """Applies a verdict to the secrets that were shown for this file, and to no later one."""
    with state_file.edit() as state:
        for each in state.secrets()[vault_path]:
            state.credential_verdicts[each.fingerprint] = is_accepted


def unaccepted(
    session: RepoSession, changes: Mapping[str, FileChange]
) -> dict[str, list[PastedCredential]]:
    """Returns, by path, the secrets that these changes add and that nobody has accepted."""
    new = [(path, each.new) for path, each in changes.items() if not each.is_filtered]
    found = gained(session, new, (session.version(path) for path in changes))
    return {path: pasted for (path, _), pasted in found.items()}


def gained(
    session: RepoSession,
    files: Iterable[tuple[str, Version | None]],
    before: Iterable[Version | None],
) -> dict[tuple[str, Version | None], list[PastedCredential]]:
    """Returns the secrets in these files that are neither accepted nor in any version `before`."""
    store, state = session.store, session.state_file.current
    found = {file: each for file in files if (each := _secrets(store, state, file[1]))}
    if not found:
        return {}
    known = {key for key, accepted in state.credential_verdicts.items() if accepted}
    known.update(each.fingerprint for old in before for each in _secrets(store, state, old))
    new = {file: [each for each in found[file] if each.fingerprint not in known] for file in found}
    return {file: pasted for file, pasted in new.items() if pasted}


def in_text(data: bytes, state: DeviceState) -> list[PastedCredential]:
    return _credentials(data) + _purged(data, state)


def _secrets(
    store: pygit2.Repository, state: DeviceState, version: Version | None
) -> list[PastedCredential]:
    if not version or version.mode == SUBMODULE:
        return []
    if version.blob in _without_credentials and not state.purged:
        return []
    data = content(store, version)
    if not (found := _credentials(data)) and len(_without_credentials) < MAX_REMEMBERED:
        _without_credentials.add(version.blob)
    return found + _purged(data, state)


def _credentials(data: bytes) -> list[PastedCredential]:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    start = data[:8000]  # a text may have stray NULs, as after a crash, but is UTF-8 otherwise
    is_binary = b"\0" in start and "\ufffd" in start.decode(errors="replace")[:-1]
    found = [] if is_binary else find_credentials(data)
    return [PastedCredential(each.kind, each.line, each.fingerprint) for each in found]


def _purged(data: bytes, state: DeviceState) -> list[PastedCredential]:
    if not (removed := _unpacked(tuple(state.purged.values()))):
        return []
    return [
        PastedCredential(purged.KIND, line, mark)
        for mark, line in purged.fingerprints(data).items()
        if mark in removed
    ]


@lru_cache(maxsize=1)
def _unpacked(joined: tuple[str, ...]) -> frozenset[str]:
    return frozenset(mark for each in joined for mark in each.split())
