"""Applies the lists of other vaults to the files that they share with this one.

A folder of a vault can be opened as a vault of its own, and so can the folder above it. A symbolic
link can lead into another vault. A file is withheld under each of its paths all the same.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile

from laplasd.device import registry
from laplasd.device.settings import VAULT_SETTINGS
from laplasd.redaction import settings
from laplasd.redaction.moves import MoveTracker, WithheldMove
from laplasd.redaction.rules import Rules
from laplasd.redaction.settings_files import is_settings_folder, vault_of
from laplasd.system.locations import real_path, with_slashes
from laplasd_indexer import Folder
from laplasd_indexer.names import normalize_name
from laplasd_indexer.paths import ancestors, is_invisible, is_within


class Neighbours:
    """The vaults inside, around and linked into one vault."""

    def __init__(self, folder: Folder) -> None:
        self.root = folder.root
        self.has_news = True  # whether a scan has met settings since `rules` was last called
        self.around: list[str] = []  # those that hold it, or the target of one of its links
        self._trackers: dict[str, MoveTracker] = {}  # of those, and of the vaults inside it
        self._parts = {"": self.root}  # where its root, and each link that it follows, really is
        # Both only grow, and are checked on the disk: a scan under way must not make them shorter.
        self._candidates: frozenset[str] = frozenset()
        self._links: frozenset[str] = frozenset()
        folder.on_unusual = self._notice

    def rules(self) -> Rules:
        """Returns all lists that apply, this vault's own too. Raises `LaplasdError` if unknown."""
        self.has_news = False
        self._find()
        rules = settings.rules_in_force(self.root)
        lists = {root: settings.rules_in_force(root) for root in self._trackers}
        settings.known_neighbours(self.root, filter(lists.__getitem__, lists))
        for root, each in lists.items():
            rules |= each.with_folders(p for f in each.folders for p in self.local(root, f))
        for root in {self.root, *lists, *registry.registered()}:
            is_near = root == self.root or root in lists
            for name in settings.folders_as_written(root, on_device=is_near):
                places = self._places(root, name, may_guess=is_near)
                rules |= Rules().with_folders(p for each in places for p in self.local(each, ""))
        return rules

    def _places(self, root: str, name: str, *, may_guess: bool) -> list[str]:
        """Returns what else a listed name leads to: a link's target, or what it may have meant."""
        if os.path.lexists(place := f"{root}/{name}"):
            return [target] if (target := real_path(place)) != place else []
        # The file may lie in the wrong folder, or the name be a note's or a longer path.
        starts = (self.root, os.path.dirname(root), "")
        guesses = (f"{place}.md", os.path.expanduser(name), *(f"{s}/{name}" for s in starts))
        found = (real_path(each) for each in guesses if os.path.isabs(each) and may_guess)
        return [each for each in found if each.startswith(f"{self.root}/") and os.path.exists(each)]

    def moved(self) -> dict[str, WithheldMove]:
        """Returns what the other vaults withhold here, because of where its text came from."""
        found: dict[str, WithheldMove] = {}
        for root, tracker in self._trackers.items():
            tracker.load()
            for path, move in tracker.moved.items():
                origin = with_slashes(os.path.relpath(f"{root}/{move.origin}", self.root))
                found |= dict.fromkeys(self.local(root, path), WithheldMove(origin))
        return found

    def release(self, paths: Collection[str]) -> None:
        """Lets the other vaults show these of the `moved` paths."""
        for root, tracker in self._trackers.items():
            tracker.release([p for p in tracker.moved if set(self.local(root, p)) & set(paths)])

    def local(self, root: str, path: str) -> Iterator[str]:
        """Yields this vault's paths for whatever it has of a file or folder of another vault."""
        real = f"{root}/{path}".rstrip("/")
        for local, part in self._parts.items():
            if is_within(normalize_name(part), normalize_name(real)):
                yield local
            elif is_within(normalize_name(real), normalize_name(part)):
                yield "/".join([local, *real.split("/")[part.count("/") + 1 :]]).lstrip("/")

    def notice_files(self, paths: Iterable[str]) -> None:
        """Looks among the indexed files for the settings of a vault inside this one."""
        for path in (each for each in paths if each.endswith((".yaml", ".yml", ".edn"))):
            if folder := vault_of(path.replace("logseq/config.edn", VAULT_SETTINGS)):
                self._candidates |= {folder}

    def _find(self) -> None:
        self._parts = {"": self.root} | {p: real_path(f"{self.root}/{p}") for p in self._links}
        parts = set(self._parts.values())
        above = {each for part in parts for each in (part, *ancestors(part))} - {self.root}
        self.around = sorted(filter(_is_vault, above))
        known = {*registry.registered(), *settings.known_neighbours(self.root)}
        known.update(real_path(f"{self.root}/{each}") for each in self._candidates)
        below = (each for each in known - parts if any(is_within(each, part) for part in parts))
        roots = (*self.around, *sorted(filter(_is_vault, below)))
        self._trackers = {root: self._trackers.get(root) or MoveTracker(root) for root in roots}

    def _notice(self, path: str) -> None:
        names = path.split("/")
        folder = "/".join(takewhile(lambda name: not name.startswith("."), names))
        if not is_invisible(path):
            self._links |= {path}
        elif folder == path or not any(map(is_settings_folder, names)):
            return
        elif folder and folder not in self._candidates:
            self._candidates |= {folder}
        self.has_news = True


def _is_vault(folder: str) -> bool:
    return registry.is_vault(folder) or settings.has_lists(folder)
