"""`status`: whether the writing is indexed, committed and backed up, and if not, why."""

import os
from contextlib import suppress

from msgspec import Struct

from laplasd import __version__
from laplasd.device.settings import Notice
from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.history.states import GitStatus, State, SyncStatus
from laplasd.history.sync import conflicts
from laplasd.inferred.layers import LayerStatus
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.table import Parameters, operation
from laplasd.system import locations
from laplasd.vault import Watching, pdfs
from laplasd_indexer.index.answers import Unindexed

CATCH_UP_TIMEOUT = 1.0

# A file or folder that marks the root of what another tool syncs.
_SYNC_MARKS = {
    ".stfolder": "Syncthing",
    ".dropbox": "Dropbox",
    ".dropbox.cache": "Dropbox",
    ".sync/ID": "Resilio",
    ".nextcloudsync.log": "Nextcloud",
}
_SYNC_FOLDERS = {
    "Mobile Documents": "iCloud",
    "iCloudDrive": "iCloud",
    "CloudStorage": "A cloud drive",
    "Dropbox": "Dropbox",
    "OneDrive": "OneDrive",
    "Google Drive": "Google Drive",
}


class Asked(Parameters):
    fresh: bool = False


class Indexing(Struct):
    state: State
    reason: str | None
    done: int
    total: int
    parsed: int  # notes that this process has parsed
    pdfs_unread: int


class Pong(Struct):
    pid: int
    indexing: Indexing
    version: str = __version__


class Indexed(Struct):
    indexing: Indexing
    notes: int
    entities: int
    edges: int
    unindexed: list[Unindexed]
    warnings: list[Notice]


class Status(Struct, kw_only=True):
    running: bool
    version: str = __version__
    pid: int | None
    socket: str | None
    vault: str
    log: str
    flavor: str
    notes: int
    entities: int
    edges: int
    indexing: Indexing
    watching: Watching
    unindexed: list[Unindexed]
    warnings: list[Notice]
    layers: dict[str, LayerStatus]
    git: GitStatus
    sync: SyncStatus


@operation()
def ping(vault: ServedVault, given: Parameters) -> Pong:
    """Answers at once."""
    return Pong(os.getpid(), _indexing(vault))


@operation()
def index(vault: ServedVault, given: Asked) -> Indexed:
    """Bring the index up to date. Writes nothing to git or the vault."""
    vault.catch_up()
    vault.read_pdfs()
    with vault.index.view() as view:
        return Indexed(_indexing(vault), *view.counts(), view.unindexed(), vault.notices)


@operation()
def status(vault: ServedVault, given: Asked) -> Status:
    """What is indexed, committed and backed up; what is not, with its cause and remedy."""
    running, layers = vault.socket is not None, vault.layers
    with suppress(LaplasdError):  # it is reported below
        if given.fresh or not running:
            vault.catch_up()
        elif vault.index.ready:
            vault.catch_up(CATCH_UP_TIMEOUT)
    vault.hear_saves()
    git = vault.committer.status()
    if git.state == "ok" and not running:
        git.turn_off("The daemon is not running.", "Run `laplasd start`.")
    git.skipped += (
        Notice(link, "A symbolic link: git holds only the link, not the files behind it.")
        for link in sorted(vault.folder.symlinks)
    )
    with vault.index.view() as view:
        notes, entities, edges = view.counts()
        flavor, unindexed = view.flavor, view.unindexed()
    return Status(
        running=running,
        pid=os.getpid() if running else None,
        socket=vault.socket,
        vault=vault.root,
        log=locations.log_file(vault.root),
        flavor=flavor,
        notes=notes,
        entities=entities,
        edges=edges,
        indexing=_indexing(vault),
        watching=vault.watching,
        unindexed=unindexed,
        warnings=warnings(vault),
        layers={name: layers.status(name) for name in layers.consent.on},
        git=git,
        sync=_sync_in_status(vault),
    )


def sync_status(vault: ServedVault) -> SyncStatus:
    found = vault.syncer.status()
    with vault.index.view() as view:
        copies = [each.path for each in view.unindexed()]
    with suppress(HistoryError, OSError):  # the state says why
        if repository := vault.committer.locator.repository:
            copies += conflicts.committed_copies(repository)
    found.conflicts = conflicts.described(vault.root, copies)
    return found


def _sync_in_status(vault: ServedVault) -> SyncStatus:
    found = sync_status(vault)
    if found.state == "ok" and not vault.syncs_by_itself:
        reason = "It was started with --no-sync." if vault.socket else "The daemon is not running."
        found.turn_off(reason, "Run `laplasd sync` to sync now.")
    return found


def warnings(vault: ServedVault) -> list[Notice]:
    return vault.notices + _synced_git_folder(vault) + _unsearched_pdfs(vault)


def _unsearched_pdfs(vault: ServedVault) -> list[Notice]:
    if not vault.index.pdfs_unread or pdfs.can_be_read():
        return []
    return [Notice("*.pdf", "PDFs are not searched. To search them, install `laplasd[pdf]`.")]


def _indexing(vault: ServedVault) -> Indexing:
    failure = vault.index_failure
    counts = *vault.progress, vault.index.parsed, vault.index.pdfs_unread
    return Indexing("failing" if failure else "ok", failure, *counts)


def _synced_git_folder(vault: ServedVault) -> list[Notice]:
    repository = vault.committer.locator.repository
    folder = repository.common_dir if repository else "/"
    while folder != (folder := os.path.dirname(folder)):
        marked = (tool for mark, tool in _SYNC_MARKS.items() if os.path.exists(f"{folder}/{mark}"))
        is_home = folder == os.path.expanduser("~")  # where Dropbox keeps its own settings
        if tool := _SYNC_FOLDERS.get(os.path.basename(folder)) or (
            not is_home and next(marked, None)
        ):
            reason = (
                f"{tool} syncs this folder, which can damage a git repository. Exclude `.git` "
                "there, or move it out with `git init --separate-git-dir DIR`."
            )
            return [Notice(".git", reason)]
    return []
