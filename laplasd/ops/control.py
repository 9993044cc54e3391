"""Operations that stop the daemon, commit, sync, and pause or resume those."""

import os
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct, structs

from laplasd.device.settings import Notice
from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.history.states import Held, SyncStatus
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.status import sync_status
from laplasd.ops.table import Name, Nothing, Parameters, operation


class Committed(Struct):
    sha: str | None
    skipped: list[Notice]
    held: list[Held]


@operation(transports=("socket",))
def subscribe(vault: ServedVault, given: Parameters) -> Nothing:
    """Ask for a `changed` notification on this connection whenever the index changes."""
    return Nothing()


@operation(effect="human write", transports=("socket",))
def stop(vault: ServedVault, given: Parameters) -> Nothing:
    """Commit and push what is pending, and exit. The connection closes once that is done."""
    vault.stop()
    return Nothing()


@operation(effect="human write")
def commit(vault: ServedVault, given: Parameters) -> Committed:
    """Commit every change that was saved before this call."""
    committer = vault.committer
    with suppress(LaplasdError):  # the message needs the graph, to know what is withheld
        if not vault.socket:
            vault.catch_up()
    return Committed(committer.commit(), committer.skipped, committer.held)


class Synced(SyncStatus, kw_only=True):
    skipped: list[Notice]
    held: list[Held]


class Sync(Parameters):
    ssh_agent: Annotated[Name, Meta(description="The caller's $SSH_AUTH_SOCK, to use.")] | None = (
        None
    )


class SetUp(Sync, kw_only=True):
    url: Annotated[Name, Meta(description="Any URL or folder that git can push to.")]


@operation(effect="human write")
def sync(vault: ServedVault, given: Sync) -> Synced:
    """Commit, fetch, merge and push now, and let the daemon sync with that remote from now on."""
    _use_ssh_agent(given)
    with suppress(HistoryError):  # the status says what went wrong
        vault.syncer.allow()
        vault.syncer.sync()
    git = vault.committer.status()  # first, as it finds the files that came without their filter
    return Synced(**structs.asdict(sync_status(vault)), skipped=git.skipped, held=git.held)


@operation(effect="human write")
def sync_setup(vault: ServedVault, given: SetUp) -> Synced:
    """Add a remote and sync with it."""
    _use_ssh_agent(given)
    vault.syncer.set_up(given.url)
    return sync(vault, given)


def _use_ssh_agent(given: Sync) -> None:
    """Lets the daemon use a key that the caller has unlocked."""
    if given.ssh_agent and os.path.exists(given.ssh_agent):
        os.environ["SSH_AUTH_SOCK"] = given.ssh_agent


class Pausing(Struct):
    paused: bool


@operation(effect="human write")
def pause(vault: ServedVault, given: Parameters) -> Pausing:
    """Stop committing and syncing until `resume`, even across restarts. Indexing goes on."""
    with vault.committer.state_file.edit() as entries:
        entries.is_paused = True
    with vault.committer.lock:  # a commit that is under way ends first
        return Pausing(paused=True)


@operation(effect="human write")
def resume(vault: ServedVault, given: Parameters) -> Pausing:
    """Start committing and syncing again after `pause`."""
    with vault.committer.state_file.edit() as entries:
        entries.is_paused = False
    vault.wake()
    return Pausing(paused=False)
