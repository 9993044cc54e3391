"""Finds things in the repository that hold nothing up, but that a person should know about."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from laplasd.device.settings import Notice
from laplasd.history import ignored
from laplasd.history.change_tracker import ChangeTracker
from laplasd.history.errors import HistoryError, Paused
from laplasd.history.guards.items import named
from laplasd.history.session import RepoSession
from laplasd.system import filesystem, locations, processes
from laplasd.system.file_names import NameRules
from laplasd_indexer.paths import ancestors

MAX_OF_A_KIND = 50

_MOST_DISKS = NameRules(ignores_case=True, ignores_unicode_form=True)
_WITHOUT_FILTER = {
    "lfs": (
        "only pointers are here, because Git LFS is not installed or set up.",
        "Install git-lfs, then run `git lfs install && git lfs pull` in the vault.",
    ),
    "git-crypt": ("locked by git-crypt.", "Run `git-crypt unlock` in the vault."),
}
_ANY_FILTER = ("this device cannot run {}, their filter.", "Install or unlock it.")
_UNTRUSTED_HOOK = (
    "This hook lies among the synced files, so it is not run. "
    "To run it, add the vault to `trust_hooks_in`."
)


class RepoWarnings:
    """Keeps the latest warnings, since listing a large repository's files is slow."""

    def __init__(self) -> None:
        self._about_hooks: list[Notice] = []
        self._about_files: list[Notice] = []
        self.unreadable: HistoryError | None = None
        self._checked: object = None

    @property
    def current(self) -> list[Notice]:
        return self._about_hooks + self._about_files

    def check_hooks(self, session: RepoSession) -> None:
        vault = f"{session.repository.top}/{session.repository.prefix}"
        self._about_hooks = [
            Notice(locations.with_slashes(os.path.relpath(file, vault)), _UNTRUSTED_HOOK)
            for file in session.author.untrusted_hooks.values()
        ]

    def check_files(self, session: RepoSession, tracker: ChangeTracker) -> None:
        """Looks for ignored files that are still tracked, and for names that may collide."""
        repository = session.repository
        rules = filesystem.signature(locations.real_path(repository.exclude_file))
        state = tracker.listing_version, rules
        if self._checked == state and not self.unreadable:
            return
        tracked = repository.tracked()
        excluded = repository.tracked("--cached", "--ignored", "--exclude-standard")
        present = {path for path in tracker.pending if os.path.lexists(f"{repository.top}/{path}")}
        files = present.union(path for path in tracked if path not in tracker.pending)
        self._about_files = [
            *_still_tracked([session.vault_path(path) for path in excluded]),
            *islice(_twins(map(session.vault_path, files)), MAX_OF_A_KIND),
        ]
        self.unreadable = _unreadable(session, tracked)
        self._checked = state


def _still_tracked(paths: list[str]) -> Iterator[Notice]:
    if not (paths := [path for path in paths if not ignored.is_noise(path)]):
        return
    one = f"git rm --cached -- {processes.shell_quoted(paths[0])}"
    every = "git ls-files -ciz --exclude-standard | git update-index -z --force-remove --stdin"
    yield Notice(
        paths[0],
        f"An ignore rule names {'it' if len(paths) == 1 else f'{len(paths):,} files like this'}, "
        "but git still tracks that, so edits are committed and pushed. To stop that, run "
        f"`{one if len(paths) == 1 else every} && git commit -m Untrack`. No device loses a file.",
    )


def _unreadable(session: RepoSession, tracked: list[str]) -> HistoryError | None:
    """Finds the files that need a filter which this device has not set up."""
    contents = session.contents
    drivers = {path: each.get("filter") for path, each in contents.conversions(tracked).items()}
    for driver in sorted(set(filter(None, drivers.values()))):
        paths = [path for path in drivers if drivers[path] == driver]
        if not (program := contents.program(driver)) or contents.without_program(paths[:1]):
            state, remedy = _WITHOUT_FILTER.get(driver, _ANY_FILTER)
            state = state.format(program or driver)
            reason = f"{named(list(map(session.vault_path, paths)))}: {state}"
            return Paused(f"{reason} All other files are in sync.", remedy, cause="filter")
    return None


def _twins(files: Iterable[str]) -> Iterator[Notice]:
    """Warns of files or folders whose names are the same to Windows and macOS."""
    names = set(files)
    names.update({folder for path in names for folder in ancestors(path)})
    first_seen: dict[tuple[str, str], str] = {}
    for path in sorted(names):
        folder, _, name = path.rpartition("/")
        if (twin := first_seen.setdefault((folder, _MOST_DISKS.key(name)), path)) != path:
            yield Notice(
                path,
                f"Its name differs from {twin} only in letter case or in how accents are encoded. "
                "Windows and macOS cannot hold both. Rename one.",
            )
