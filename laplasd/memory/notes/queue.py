"""The writes that wait for the person. They are kept on this device, outside the vault."""

import os
import time

from msgspec import Struct

from laplasd.memory.notes import commits
from laplasd.memory.notes.changes import Write
from laplasd.memory.pending import PendingStore
from laplasd.vault import Vault

ITEM = "write:"
CLOCK_SLACK = 86_400  # seconds by which a clock may have been set back


class QueuedWrite(Struct, kw_only=True):
    version: int = 1
    id: str
    time: float
    assistant: str
    reason: str  # why it waits
    write: Write


def store(vault: Vault) -> PendingStore[QueuedWrite]:
    return PendingStore(vault.root, "writes", QueuedWrite)


def waiting(vault: Vault, rejected: set[str]) -> list[QueuedWrite]:
    """Lists the queued writes that have no verdict, oldest first."""
    queued = store(vault).all()
    log = commits.logged(vault, since=queued[0].time - CLOCK_SLACK) if queued else []
    settled = rejected | {each.settles for each in log if not each.is_undone}
    return [each for each in queued if ITEM + each.id not in settled]


def add(vault: Vault, rejected: set[str], write: Write, assistant: str, reason: str) -> str:
    """Queues a write, unless the same one is waiting. Returns its check-in item."""
    others = waiting(vault, rejected)
    queued = next((each for each in others if each.write == write), None)
    if queued is None:
        name = os.urandom(6).hex()
        queued = QueuedWrite(
            id=name, time=time.time(), assistant=assistant, reason=reason, write=write
        )
        store(vault).add(queued, waiting={each.id for each in others})
        vault.announce_change()
    return ITEM + queued.id
