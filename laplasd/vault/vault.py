"""One open vault: its index and its history. The holder of the vault's lock makes one."""

import logging
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Literal

from msgspec import Struct

from laplasd import redaction
from laplasd.device.http_access import HttpSwitch
from laplasd.device.settings import VAULT_SETTINGS, DeviceSettings, Notice, index_settings
from laplasd.errors import LaplasdError
from laplasd.history.committer import Committer
from laplasd.history.past.past import Past
from laplasd.history.sync.syncer import Syncer
from laplasd.redaction import Redactor
from laplasd.system import locations
from laplasd.vault import pdfs
from laplasd.vault.assistant_view import AssistantView
from laplasd.vault.change_feed import ChangeFeed
from laplasd_indexer import Folder, Index, Settings
from laplasd_indexer.apps import APP_FILES
from laplasd_indexer.folder import is_within
from laplasd_indexer.index.snapshot import Snapshot

log = logging.getLogger(__name__)

Listener = Callable[[int, list[str]], None]

_SETTINGS_FILES = (VAULT_SETTINGS, *APP_FILES)


class Watching(Struct, kw_only=True):
    mode: Literal["events", "polling", "off"] = "off"
    reason: str | None = None
    remedy: str | None = None
    last_rescan: str | None = None  # why the whole vault was last compared with the index


class Vault:
    """As a command uses it with no daemon. The daemon's own is a subclass."""

    socket: str | None = None
    http: HttpSwitch | None = None
    syncs_by_itself = False

    def __init__(self, root: str, device: DeviceSettings, device_notices: list[Notice]) -> None:
        self.root = root
        self.device = device
        self.instance = os.urandom(6).hex()
        self.folder = Folder(root, follow_symlinks=device.follow_symlinks)
        self._device_notices = device_notices
        self.settings, self._settings_notices = self._read_settings()
        self.index = Index(self.folder, self.settings, Path(locations.cache_folder(root), "index"))
        self.redactor = Redactor(root)
        self.committer = Committer(
            root, device, lambda: self.redactor.censor(self.index, self.folder, self.settings)
        )
        self.syncer = Syncer(self.committer, device)
        self.past = Past(self.committer.locator, self.index)
        self.assistant_view = AssistantView(self.index, self.folder, self.redactor, self.past)
        self.unsaved_view = Snapshot(self.index)  # with the text that an editor has not saved
        self.index_failure: str | None = None
        self.progress = (0, 0)  # files read, and to read, in the reconciliation under way
        self.watching = Watching()
        self.changes = ChangeFeed()
        self.listeners: set[Listener] = {self.changes.note}

    @property
    def notices(self) -> list[Notice]:
        http = [Notice("HTTP", self.http.problem)] if self.http and self.http.problem else []
        settings = [*self._device_notices, *self._settings_notices, *redaction.notices(self.root)]
        return [*settings, *self.committer.notices, *http]

    def catch_up(self, timeout: float | None = None) -> None:
        """Return once every earlier save is indexed, or after `patience` seconds."""
        if not self.index.ready:
            self.reconcile({""})
            self.read_pdfs()

    def read_pdfs(self) -> None:
        for path in pdfs.supply(self.index, self.root):
            self.reconcile([path])

    def hear_saves(self) -> None:
        """Return once the committer has been told of every earlier save."""

    def wake(self) -> None:
        """Look for work to commit and sync."""

    def stop(self) -> None:
        raise LaplasdError("invalid", "No daemon is running on this vault.")

    def reconcile(self, paths: Collection[str]) -> list[str]:
        was_ready = self.index.ready
        try:
            if any(is_within(file, path) for file in _SETTINGS_FILES for path in paths):
                os.scandir(self.root).close()  # a vault that is away has not lost its settings
                self.settings, self._settings_notices = self._read_settings()
                self.index.configure(self.settings)
                redaction.notices(self.root)  # which takes note of the lists
            changed = self.index.reconcile(paths, self.advance)
        except OSError as error:
            failure = (
                f"Indexing has stopped: {error}. "
                "Check that the vault is mounted and the disk has room."
            )
            if failure != self.index_failure:
                log.error("%s", failure)
            self.index_failure = failure
            raise LaplasdError("unavailable", failure) from error
        finally:
            self.progress = (0, 0)
        self.index_failure = None
        if changed or not was_ready:  # a client may have asked before the cache was read
            for listener in list(self.listeners):
                listener(self.index.revision, changed)
        return changed

    def advance(self, done: int, total: int) -> None:
        self.progress = (done, total)

    def close(self) -> None:
        self.index.close()
        self.past.change_index.close()

    def _read_settings(self) -> tuple[Settings, list[Notice]]:
        has_folder = os.path.isdir(f"{self.root}/.obsidian")
        return index_settings(self.folder, self.device, has_obsidian_folder=has_folder)
