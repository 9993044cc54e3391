"""A folder on this device with one file for each change that was proposed to the person.

A file outlives its verdict by some weeks, so that undoing the verdict can bring the proposal back.
"""

import re
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec

from laplasd.errors import LaplasdError
from laplasd.system import locations, state_files

MAX_WAITING = 500
SECONDS_KEPT = 30 * 86_400


class Proposal(Protocol):
    id: str
    time: float


Stored = TypeVar("Stored", bound=Proposal)


class PendingStore(Generic[Stored]):
    def __init__(self, root: str, name: str, kind: type[Stored]) -> None:
        self._folder = Path(locations.data_folder(), name, locations.vault_key(root))
        self._kind = kind

    def all(self) -> list[Stored]:
        """Lists the proposals, settled or not, oldest first."""
        found = (self.get(file.stem) for file in self._folder.glob("*.json"))
        return sorted(filter(None, found), key=lambda proposal: proposal.time)

    def get(self, name: str) -> Stored | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            if re.fullmatch(r"\w{1,64}", name):
                return msgspec.json.decode(state_files.read(self._file(name)), type=self._kind)
        return None

    def add(self, proposal: Stored, waiting: Collection[str]) -> None:
        """Stores a proposal and removes old settled ones. `waiting` has the ids of the others."""
        if len(waiting) >= MAX_WAITING:
            advice = "Ask the person to settle some in their check-in."
            raise LaplasdError("too_large", f"{MAX_WAITING} changes are waiting already. {advice}")
        for old in self.all():
            if old.id not in waiting and old.time < time.time() - SECONDS_KEPT:
                self.remove(old.id)
        locations.make_private(str(self._folder))
        state_files.write(self._file(proposal.id), msgspec.json.encode(proposal), private=True)

    def remove(self, name: str) -> None:
        state_files.write(self._file(name), None)

    def _file(self, name: str) -> str:
        return f"{self._folder}/{name}.json"
