"""Operations that steer the daemon: its commits, its sync, its HTTP server and its clients."""

import os
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct, structs

from laplasd.device.settings import Notice
from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.history.states import Held, SyncStatus
from laplasd.history.sync.connecting import Address
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.status import sync_status
from laplasd.ops.table import DAEMON, Name, Nothing, operation

SshAgent = Annotated[Name | None, Meta(description="The caller's $SSH_AUTH_SOCK, to use.")]
MAX_WAIT = 300


class Committed(Struct):
    sha: str | None
    skipped: list[Notice]
    held: list[Held]


@operation(transports=("socket",))
def subscribe(vault: ServedVault) -> Nothing:
    """Ask for a `changed` notification on this connection whenever the index changes."""
    return Nothing()


@operation(effect="human write", transports=("socket",))
def stop(vault: ServedVault) -> Nothing:
    """Commit and push what is pending, and exit. The connection closes once that is done."""
    vault.stop()
    return Nothing()


@operation(effect="human write")
def commit(vault: ServedVault) -> Committed:
    """Commit every change that was saved before this call."""
    committer = vault.committer
    with suppress(LaplasdError):  # the message needs the graph, to know what is withheld
        if not vault.socket:
            vault.catch_up()
    return Committed(committer.commit(), committer.skipped, committer.held)


class Synced(SyncStatus, kw_only=True):
    skipped: list[Notice]
    held: list[Held]


@operation(effect="human write")
def sync(vault: ServedVault, ssh_agent: SshAgent = None) -> Synced:
    """Commit, fetch, merge and push now, and let the daemon sync with that remote from now on."""
    _use_ssh_agent(ssh_agent)
    with suppress(HistoryError):  # the status says what went wrong
        vault.syncer.allow()
        vault.syncer.sync()
    git = vault.committer.status()  # first, as it finds the files that came without their filter
    return Synced(
        **structs.asdict(sync_status(vault).overall()), skipped=git.skipped, held=git.held
    )


@operation(effect="human write")
def sync_setup(
    vault: ServedVault,
    url: Annotated[Name, Meta(description="Any URL or folder that git can push to.")],
    ssh_agent: SshAgent = None,
    encrypt: Annotated[bool, Meta(description="Encrypt the remote, if it is empty.")] = False,
    key_file: Annotated[
        Name | None, Meta(description="The file with its key, or for a new one. A full path.")
    ] = None,
    folder: Annotated[Name | None, Meta(description="Exchange only this folder with it.")] = None,
    undecided: Annotated[
        bool, Meta(description="Refuse a new, empty remote, so that you can offer to encrypt it.")
    ] = False,
) -> Synced:
    """Add a remote and sync with it."""
    _use_ssh_agent(ssh_agent)
    vault.syncer.set_up(Address(url, encrypt, key_file, undecided), folder)
    return sync(vault)


def _use_ssh_agent(socket: str | None) -> None:
    """Lets the daemon use a key that the caller has unlocked."""
    if socket and os.path.exists(socket):
        os.environ["SSH_AUTH_SOCK"] = socket


class Pausing(Struct):
    paused: bool


@operation(effect="human write")
def pause(vault: ServedVault) -> Pausing:
    """Stop committing and syncing until `resume`, even across restarts. Indexing goes on."""
    with vault.committer.state_file.edit() as entries:
        entries.is_paused = True
    with vault.committer.lock:  # a commit that is under way ends first
        return Pausing(paused=True)


@operation(effect="human write")
def resume(vault: ServedVault) -> Pausing:
    """Start committing and syncing again after `pause`."""
    with vault.committer.state_file.edit() as entries:
        entries.is_paused = False
    vault.wake()
    return Pausing(paused=False)


class Waited(Struct):
    revision: int  # the last one that `paths` covers, which may be behind the index's
    paths: list[str]
    truncated: bool


@operation(transports=DAEMON)
def wait(
    vault: ServedVault,
    instance: Annotated[
        Name | None, Meta(description="The `instance` of an earlier answer.")
    ] = None,
    after: Annotated[int, Meta(ge=0, description="Default: the present revision.")] | None = None,
    timeout: Annotated[float, Meta(ge=0, description="Seconds to wait, at most 300.")] = 25,
) -> Waited:
    """Wait until the index moves past the revision `after`, and list the paths that changed.

    It returns after `timeout` seconds at the latest. If `instance` is not this run of the daemon,
    it returns at once with `truncated`, and the caller should read everything again.
    """
    if instance not in (None, vault.instance):
        return Waited(vault.index.revision, [], truncated=True)
    after = vault.index.revision if after is None else after
    return Waited(*vault.changes.since(after, min(timeout, MAX_WAIT)))


class HttpAddress(Struct):
    url: str
    origin: str
    token: str
    once: str  # an address without the token, which leads to `url` only once


@operation(effect="human write", transports=("socket",))
def serve_http(vault: ServedVault) -> HttpAddress:
    """Turn the local HTTP server on, now and at later starts, and get its address and token."""
    assert vault.http
    http_access = vault.http.turn_on()
    origin, token = http_access.origin, http_access.token
    return HttpAddress(
        f"{origin}/#token={token}", origin, token, f"{origin}/open/{vault.http.ticket()}"
    )


@operation(effect="human write", transports=("socket",))
def stop_http(vault: ServedVault) -> Nothing:
    """Turn the local HTTP server off, and forget its port and token."""
    assert vault.http
    vault.http.turn_off()
    return Nothing()
