"""Assembles one vault from its parts: settings, index, redaction, commits, sync and the past."""

import logging
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Literal

from msgspec import Struct

from laplasd import redaction
from laplasd.device.http_access import HttpControl
from laplasd.device.settings import VAULT_SETTINGS, DeviceSettings, Notice, index_settings
from laplasd.errors import LaplasdError
from laplasd.history.committer import Committer
from laplasd.history.past.past import Past
from laplasd.history.sync.syncer import Syncer
from laplasd.system import locations, login_session
from laplasd.vault.assistant_view import AssistantView
from laplasd.vault.attachments import Attachments
from laplasd.vault.change_feed import ChangeFeed
from laplasd_indexer import APP_FILES, Folder, Index, Settings, Snapshot
from laplasd_indexer.paths import attachment_kind, is_within

log = logging.getLogger(__name__)

Listener = Callable[[int, list[str]], None]

READING_SECONDS = 3.0  # what a command with no daemon spends on attachments
_SETTINGS_FILES = (VAULT_SETTINGS, *APP_FILES)


class Watching(Struct, kw_only=True):
    """How the daemon learns of saves, as `status` reports it."""

    mode: Literal["events", "polling", "off"] = "off"
    reason: str | None = None
    remedy: str | None = None
    last_rescan: str | None = None  # why the whole vault was last compared with the index


class Vault:
    """An open vault, for the holder of its lock.

    A command with no daemon uses this class, which works only when asked. The daemon's subclass
    follows saves by itself.
    """

    socket: str | None = None  # the daemon's address, or None in a command
    http: HttpControl | None = None
    syncs_by_itself = False

    def __init__(self, root: str, device: DeviceSettings, device_notices: list[Notice]) -> None:
        self.root = root
        self.device = device
        self.instance = os.urandom(6).hex()
        self.folder = Folder(root, follow_symlinks=device.follow_symlinks)
        self._device_notices = device_notices
        self.settings, self._settings_notices = self._read_settings()
        cache = locations.cache_folder(root)
        self.index = Index(self.folder, self.settings, Path(cache, "index"))
        self.attachments = Attachments(self.index, root)
        self.committer = Committer(root, device, lambda: self.assistant_view.for_commit())
        self.syncer = Syncer(self.committer, device, self._shown)
        self.past = Past(self.committer.locator, self.index, self.folder, cache)
        self.assistant_view = AssistantView(self.index, self.folder, self.past, device, cache)
        self.unsaved_view = Snapshot(self.index)  # with the text that an editor has not saved
        self.index_failure: str | None = None
        self.progress = (0, 0)  # files read, and to read, in the reconciliation under way
        self.watching = Watching()
        self.changes = ChangeFeed()
        self.listeners: set[Listener] = {self.changes.record, self.assistant_view.note_changes}

    @property
    def notices(self) -> list[Notice]:
        """The warnings about settings, hooks and HTTP that `status` shows."""
        http = [Notice("HTTP", self.http.problem)] if self.http and self.http.problem else []
        settings = [*self._device_notices, *self._settings_notices, *redaction.notices(self.root)]
        return [*settings, *self.committer.notices, *http]

    def catch_up(self, timeout: float | None = None) -> None:
        """Returns once every earlier save is indexed, or after `timeout` seconds."""
        if not self.index.ready:
            self.reconcile({""})
            self.read_attachments(READING_SECONDS)

    def read_attachments(self, seconds: float | None = None) -> None:
        """Indexes the text of those that are unread, or of as many as it can in `seconds`."""
        self.attachments.read(self.reconcile, seconds)

    def flush_file_events(self) -> None:
        """Returns once the committer has been told of every earlier save."""

    def wake(self) -> None:
        """Makes the daemon look for work to commit and sync."""

    def announce_change(self) -> None:
        """Makes the daemon send its clients a new revision, after a change that touched no file."""

    def stop(self) -> None:
        """Asks the daemon to shut down."""
        raise LaplasdError("invalid", "No daemon is running on this vault.")

    def reconcile(self, paths: Collection[str]) -> list[str]:
        """Brings the index up to date at or below these paths, and returns those that changed."""
        was_ready = self.index.ready
        try:
            if any(is_within(file, path) for file in _SETTINGS_FILES for path in paths):
                os.scandir(self.root).close()  # raises, so an unmounted vault keeps its settings
                self.settings, self._settings_notices = self._read_settings()
                self.index.configure(self.settings)
                redaction.notices(self.root)  # this also records the redaction lists in force
            changed = self.index.reconcile(paths, self.report_progress)
        except OSError as error:
            advice = isinstance(error, PermissionError) and login_session.privacy_advice(self.root)
            advice = advice or "Check that the vault is mounted and the disk has room."
            failure = f"Indexing has stopped: {error}. {advice}"
            if failure != self.index_failure:
                log.error("%s", failure)
            self.index_failure = failure
            raise LaplasdError("unavailable", failure) from error
        finally:
            self.progress = (0, 0)
        self.index_failure = None
        if not was_ready or any(map(attachment_kind, changed)):
            self.attachments.look()
        if changed or not was_ready:  # a client may have asked before the cache was read
            self._notify_listeners(changed)
        return changed

    def report_progress(self, done: int, total: int) -> None:
        """Records how many files the indexing that is under way has read."""
        self.progress = (done, total)

    def close(self) -> None:
        self.attachments.close()
        self.index.close()
        self.past.close()
        self.assistant_view.close()

    def _shown(self) -> redaction.Redacted:
        """Returns the vault without what is withheld, after all that a sync has brought in."""
        if self.socket:
            self.catch_up()
        else:
            self.reconcile({""})
        return self.assistant_view.files()

    def _notify_listeners(self, changed: list[str]) -> None:
        for listener in list(self.listeners):
            listener(self.index.revision, changed)

    def _read_settings(self) -> tuple[Settings, list[Notice]]:
        has_folder = os.path.isdir(f"{self.root}/.obsidian")
        return index_settings(self.folder, self.device, has_obsidian_folder=has_folder)
