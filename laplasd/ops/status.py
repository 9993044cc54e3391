"""Whether the writing is indexed, committed, backed up and kept private, and if not, why."""

import os
from contextlib import suppress

from msgspec import Struct

from laplasd import __version__, redaction
from laplasd.device.settings import Notice
from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.history.ignored import LOGSEQ_DATABASE
from laplasd.history.states import ConflictCopy, GitStatus, State, SyncStatus
from laplasd.history.sync import conflicts
from laplasd.inferred.layers import LayerStatus
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.table import operation
from laplasd.redaction.report import Withheld
from laplasd.system import locations, waits
from laplasd.vault import Watching
from laplasd_indexer.paths import original_of_copy
from laplasd_indexer.results import Unindexed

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


class Indexing(Struct):
    """The state of the index. `done` and `total` count the files of a scan that is under way."""

    state: State
    reason: str | None
    done: int
    total: int
    parsed: int  # notes that this process has parsed
    pdfs_unread: int  # attachments of every kind


class Pong(Struct):
    pid: int
    indexing: Indexing
    waiting_for: str | None  # such as `git fetch`, once that has lasted a few seconds
    version: str = __version__


class Indexed(Struct):
    indexing: Indexing
    notes: int
    entities: int
    edges: int
    unindexed: list[Unindexed]
    warnings: list[Notice]


class Status(Indexed, kw_only=True):
    running: bool
    version: str = __version__
    pid: int | None
    socket: str | None
    vault: str
    log: str
    flavor: str
    watching: Watching
    layers: dict[str, LayerStatus]
    git: GitStatus
    sync: SyncStatus


@operation()
def ping(vault: ServedVault) -> Pong:
    """Check that the daemon is alive. It answers at once, even during a first index."""
    return Pong(os.getpid(), _indexing(vault), waits.lasting())


@operation()
def index(vault: ServedVault, fresh: bool = False) -> Indexed:
    """Bring the index up to date. Writes nothing to git or the vault."""
    vault.catch_up()
    vault.read_attachments()
    with vault.index.view() as view:
        return Indexed(_indexing(vault), *view.counts(), view.unindexed(), vault.notices)


@operation()
def status(vault: ServedVault, fresh: bool = False) -> Status:
    """Report what is indexed, committed and backed up, and the cause and remedy of what is not."""
    running, layers = vault.socket is not None, vault.layers
    with suppress(LaplasdError):  # it is reported below
        if fresh or not running:
            vault.catch_up()
        elif vault.index.ready:
            vault.catch_up(CATCH_UP_TIMEOUT)
    vault.flush_file_events()
    git = vault.committer.status()
    if git.state == "ok" and not running:
        git.turn_off("The daemon is not running.", "Run `laplasd start`.")
    git.skipped += (
        Notice(link, "A symbolic link: git holds only the link, not the files behind it.")
        for link in sorted(vault.folder.symlinks)
    )
    with vault.index.view() as view:
        flavor, indexed = view.flavor, (*view.counts(), view.unindexed())
    return Status(
        _indexing(vault),
        *indexed,
        warnings(vault, is_patient=fresh or not running),
        running=running,
        pid=os.getpid() if running else None,
        socket=vault.socket,
        vault=vault.root,
        log=locations.log_file(vault.root),
        flavor=flavor,
        watching=vault.watching,
        layers={name: layers.status(name) for name in layers.enabled()},
        git=git,
        sync=_sync_in_status(vault),
    )


def sync_status(vault: ServedVault) -> SyncStatus:
    """Returns the state of sync, with the conflict copies of every tool."""
    found = vault.syncer.status()
    found.conflicts = open_conflicts(vault)
    return found


def open_conflicts(vault: ServedVault, only: str | None = None) -> list[ConflictCopy]:
    """Describes the conflict copies that are on disk, committed or not."""
    with vault.index.view() as view:
        paths = {each.path for each in view.unindexed()}
    with suppress(HistoryError, OSError):  # the state of sync says why
        if repository := vault.committer.locator.repository or vault.committer.locator.find():
            paths.update(conflicts.committed_copies(repository))
    copies = (p for p in paths if original_of_copy(p) and os.path.lexists(f"{vault.root}/{p}"))
    return conflicts.described(vault.root, vault.past, sorted(copies), only)


def _sync_in_status(vault: ServedVault) -> SyncStatus:
    found = sync_status(vault)
    reason = "It was started with --no-sync." if vault.socket else "The daemon is not running."
    for each in (found, *found.folders):
        if each.state == "ok" and not vault.syncs_by_itself:
            each.turn_off(reason, "Run `laplasd sync` to sync now.")
    return found


def warnings(vault: ServedVault, *, is_patient: bool = True) -> list[Notice]:
    """Lists what a person should know about the vault, though it holds nothing up."""
    return (
        vault.notices
        + vault.syncer.notices
        + _synced_git_folder(vault)
        + _database_graph(vault)
        + vault.assistant_view.warnings(is_patient=is_patient)
    )


def _database_graph(vault: ServedVault) -> list[Notice]:
    is_graph = os.path.isfile(f"{vault.root}/{LOGSEQ_DATABASE}")
    if not is_graph or os.path.isdir(f"{vault.root}/.obsidian"):
        return []
    reason = (
        "This is a Logseq database graph, whose pages are not files. laplasd cannot search them, "
        "and never commits the live database. Assets and Markdown files in this folder are still "
        "backed up and searched: export the graph as Markdown into it, or use a file graph."
    )
    return [Notice(LOGSEQ_DATABASE, reason)]


def _indexing(vault: ServedVault) -> Indexing:
    failure = vault.index_failure
    counts = *vault.progress, vault.index.parsed, len(vault.attachments.unread)
    return Indexing("failing" if failure else "ok", failure, *counts)


def _synced_git_folder(vault: ServedVault) -> list[Notice]:
    """Warns if the git directory lies in a folder that another tool syncs."""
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


class Privacy(Struct):
    withheld: list[Withheld]
    warnings: list[Notice]


@operation()
def privacy(
    vault: ServedVault,
    fresh: bool = False,  # accepted like any read's; the answer always includes every save
) -> Privacy:
    """List what is withheld from assistants, models, packs and commit messages, and by which rule.

    `warnings` name the accidents, such as a damaged header or a renamed folder, with their remedy.
    """
    vault.catch_up()
    try:
        withheld = vault.assistant_view.withheld()
    except LaplasdError:  # nothing at all is shared, and the warnings say why
        with vault.index.view() as view:
            rule = "it is not known what to withhold"
            withheld = [Withheld(path, 1, rule, whole=True) for path in sorted(view.files)]
    return Privacy(withheld, [*redaction.notices(vault.root), *vault.assistant_view.warnings()])
