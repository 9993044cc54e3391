"""What only this device keeps of changes: those that wait, and verdicts on what it held back.

Each is a file, which outlives its verdict by some weeks, so that the verdict can be undone.
"""

import os
import re
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self

import msgspec
from msgspec import Struct, field

from laplasd.changes.change import Change, Edit
from laplasd.changes.items import Mentioned
from laplasd.history.review import Outcome
from laplasd.system import locations, state_files
from laplasd.vault import Vault

SECONDS_KEPT = 30 * 86_400


class Stored(Struct, kw_only=True):
    folder: ClassVar[str]
    kind: ClassVar[str]
    version: int = 1
    id: str = field(default_factory=lambda: os.urandom(6).hex())
    time: float = field(default_factory=time.time)

    @property
    def item(self) -> str:
        return f"{self.kind}:{self.id}"

    @classmethod
    def all(cls, vault: Vault) -> list[Self]:
        """Lists those of this kind, oldest first."""
        found = (cls.get(vault, file.stem) for file in cls._folder(vault).glob("*.json"))
        return sorted(filter(None, found), key=lambda each: each.time)

    @classmethod
    def get(cls, vault: Vault, name: str) -> Self | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            if re.fullmatch(r"\w{1,64}", name):
                data = state_files.read(f"{cls._folder(vault)}/{name}.json")
                return msgspec.json.decode(data, type=cls)
        return None

    def save(self, vault: Vault, waiting: Collection[str] = ()) -> None:
        """Also removes the old ones of its kind, except those whose ids are `waiting`."""
        for old in self.all(vault):
            if old.id not in waiting and old.time < time.time() - SECONDS_KEPT:
                old.remove(vault)
        locations.make_private(folder := str(self._folder(vault)))
        state_files.write(f"{folder}/{self.id}.json", msgspec.json.encode(self), private=True)

    def remove(self, vault: Vault) -> None:
        state_files.write(f"{self._folder(vault)}/{self.id}.json", None)

    @classmethod
    def _folder(cls, vault: Vault) -> Path:
        return Path(locations.data_folder(), cls.folder, locations.vault_key(vault.root))


class Write(Struct, omit_defaults=True):
    kind: str
    changes: list[Edit]
    undoes: str | None = None
    request: tuple[str, str] | None = None


class ProposedWrite(Stored, kw_only=True):
    """An assistant's change to notes."""

    folder, kind = "writes", "write"
    assistant: str
    reason: str  # why it waits
    write: Write

    @property
    def change(self) -> Change:
        write = self.write
        return Change(write.kind, write.changes, undoes=write.undoes, request=write.request)


class DeviceVerdict(Stored, kw_only=True):
    """A verdict that concerns only this device, or the undo of one. `id` is its operation."""

    folder, kind = "verdicts", "verdict"
    outcome: Outcome
    undoes: str | None = None


class Answer(Stored, kw_only=True):
    """What the person was asked and what they chose, in words. `id` is the verdict's operation."""

    folder, kind = "answers", "answer"
    item_kind: str
    title: str
    choice: str
    detail: str | None = None  # kept for what is held, to know the same question again
    entities: list[Mentioned] = []
    path: str | None = None
    is_final: bool = False
