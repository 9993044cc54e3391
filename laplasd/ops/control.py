"""Operations on the daemon, on history and on sync."""

import os
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from laplasd.device.settings import Notice
from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.history.states import Held, SyncStatus
from laplasd.history.sync import conflicts
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.status import sync_status
from laplasd.ops.table import Name, Nothing, Parameters, operation


class Committed(Struct):
    sha: str | None
    skipped: list[Notice]
    held: list[Held]


@operation(transports=("socket",))
def subscribe(vault: ServedVault, given: Parameters) -> Nothing:
    """From now on, send `changed` notifications on this connection."""
    return Nothing()


@operation(effect="human write", transports=("socket",))
def stop(vault: ServedVault, given: Parameters) -> Nothing:
    """Commit and push what is pending, and exit. The connection closes once that is done."""
    vault.stop()
    return Nothing()


@operation(effect="human write")
def commit(vault: ServedVault, given: Parameters) -> Committed:
    """Commit every earlier save now."""
    committer = vault.committer
    with suppress(LaplasdError):  # the message needs the graph, to know what is withheld
        if not vault.socket:
            vault.catch_up()
    return Committed(committer.commit(), committer.skipped, committer.held)


class Sync(Parameters):
    ssh_agent: Name | None = None  # the caller's $SSH_AUTH_SOCK, which the daemon then uses


class SetUp(Sync, kw_only=True):
    url: Name


@operation(effect="human write")
def sync(vault: ServedVault, given: Sync) -> SyncStatus:
    """Commit every earlier save, fetch, merge and push. It also allows syncing with that remote."""
    _adopt_agent(given)
    with suppress(HistoryError):  # the status says what went wrong
        vault.syncer.allow()
        vault.syncer.sync()
    return sync_status(vault)


@operation(effect="human write")
def sync_setup(vault: ServedVault, given: SetUp) -> SyncStatus:
    """Add a remote and sync with it."""
    _adopt_agent(given)
    vault.syncer.set_up(given.url)
    return sync(vault, given)


def _adopt_agent(given: Sync) -> None:
    if given.ssh_agent and os.path.exists(given.ssh_agent):
        os.environ["SSH_AUTH_SOCK"] = given.ssh_agent


class Resolve(Parameters):
    path: Name
    keep: Literal["mine", "theirs", "both"]


class Changed(Struct):
    sha: str | None


@operation(effect="human write")
def sync_resolve(vault: ServedVault, given: Resolve) -> Changed:
    """Settle a conflict. `mine` is what the note says now, and `theirs` what its copy says."""
    path = given.path.removeprefix("./")
    return Changed(
        vault.committer.after_commit(lambda session: conflicts.resolve(session, path, given.keep))
    )


class Pausing(Struct):
    paused: bool


@operation(effect="human write")
def pause(vault: ServedVault, given: Parameters) -> Pausing:
    """Hold commits and sync until `resume`, across restarts. Indexing goes on."""
    with vault.committer.state_file.edit() as entries:
        entries.is_paused = True
    with vault.committer.lock:  # a commit that is under way ends first
        return Pausing(paused=True)


@operation(effect="human write")
def resume(vault: ServedVault, given: Parameters) -> Pausing:
    """Let commits and sync go on."""
    with vault.committer.state_file.edit() as entries:
        entries.is_paused = False
    vault.wake()
    return Pausing(paused=False)
