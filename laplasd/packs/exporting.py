"""Turns an open vault into a pack's tables: its notes, their commits and the graph."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

import yaml
from msgspec import Struct, to_builtins

from laplasd.device.settings import VAULT_SETTINGS
from laplasd.errors import LaplasdError
from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.past.change_index import Change
from laplasd.history.past.past import read_blob
from laplasd.history.repository import as_history_error
from laplasd.history.trees import is_safe_path
from laplasd.packs import writing
from laplasd.packs.compiling import in_utc
from laplasd.packs.content import Stamp, content_of
from laplasd.packs.file import MAX_BYTES, check_size
from laplasd.redaction.marks import may_be_marked
from laplasd.redaction.rules import Rules, salvage_rules
from laplasd.vault import Vault
from laplasd_indexer import APP_FILES, CORE_FILES, MAX_SETTINGS_BYTES, content_digest, paths

_SETTINGS = {VAULT_SETTINGS, *CORE_FILES}


def is_allowed(path: str) -> bool:
    """Tells whether a pack may hold a file: notes, weights and settings, but nothing that runs."""
    is_weights = path.startswith("laplas/weights/") and path.endswith(".jsonl")
    is_content = is_weights or paths.has_note_extension(path) or paths.is_canvas(path)
    is_plain = "\0" not in path and ".." not in path.split("\\") and is_safe_path(path)
    return path in _SETTINGS or (is_content and is_plain and not paths.is_invisible(path))


class Exported(Struct):
    notes: int
    entities: int
    edges: int
    commits: int
    left_out: list[str]
    cut: list[str]  # exported without their withheld text
    warnings: list[str]


def export(
    vault: Vault, file: str, name: str, owner: str, *, graph_only: bool, include_private: bool
) -> Exported:
    """Writes an unsealed pack to `file`, which must not exist yet."""
    exporter = _Exporter(vault, include_private=include_private)
    exporter.read_files()
    exporter.read_history()
    with vault.index.view() if include_private else vault.assistant_view.present() as view:
        content = content_of(view, exporter.stamps)
    commits, stamps = exporter.commits, exporter.stamps
    files = {} if graph_only else exporter.files | dict(exporter.settings())
    notes = ((path, *stamps.get(path, Stamp()), data) for path, data in files.items())
    newest = Stamp(*commits[0][:2]) if commits else Stamp()
    manifest = {"name": exporter.without_values(name), "owner": exporter.without_values(owner)}
    writing.write(file, content, newest, manifest, {"commits": commits, writing.NOTES: notes})
    count = sum(paths.is_note(path, vault.settings) for path in files)
    sizes = len(content.entities), len(content.edges), len(commits)
    return Exported(count, *sizes, exporter.left_out, exporter.cut, exporter.warnings)


class _Exporter:
    def __init__(self, vault: Vault, *, include_private: bool) -> None:
        self._vault = vault
        self._redacted = None if include_private else vault.assistant_view.files()
        self._withholds = bool(self._redacted and self._redacted.withholds)
        self.files: dict[str, bytes] = {}
        self._blobs: dict[str, str] = {}  # git's id for each file as it is on disk
        self.stamps: dict[str, Stamp] = {}
        self.commits: list[tuple[str, str, str, str]] = []
        self.left_out: list[str] = []
        self.cut: list[str] = []
        self.warnings: list[str] = []

    def read_files(self) -> None:
        with self._vault.index.view() as view:
            listed = sorted(filter(is_allowed, view.files))
        size = 0
        for path in listed:
            if self._withholds and paths.extension(path) == "jsonl":
                continue  # the weights of recall name notes that are left out
            try:
                data = self._vault.folder.read(path, MAX_BYTES + 1)
                shown = self._redacted.shown(path, data) if self._redacted else data
            except OSError:
                self.left_out.append(path)
                continue
            self.files[path], self._blobs[path] = shown, content_digest(data).hex()
            if shown != data:
                self.cut.append(path)
            check_size("The vault", size := size + len(shown))

    def read_history(self) -> None:
        """Stamps each file with its commit or, if it has none, with its time on disk."""
        try:
            with as_history_error():
                if self._vault.committer.locator.find():  # a vault may have no history yet
                    self._read_commits(self._vault.past.contents())
        except HistoryError as error:
            self.warnings.append(f"The pack lacks commits, since history cannot be read. {error}")
        for path in self.files.keys() - self.stamps.keys():
            with suppress(OSError):
                saved = os.stat(f"{self._vault.root}/{path}").st_mtime
                self.stamps[path] = Stamp(None, in_utc(saved))

    def without_values(self, text: str) -> str:
        return self._redacted.redactor.values.cut(text) if self._redacted else text

    def _read_commits(self, contents: Contents) -> None:
        """Lists the root commits, and those that changed an exported note while it was shown."""
        past = self._vault.past
        head = past.position(contents, None)
        if head is None:
            return
        changes = list(past.change_index.changes(head.seq))
        latest = {each.path: each for each in reversed(changes) if each.path in self.files}
        for path, change in latest.items():
            if change.new == self._blobs[path]:
                self.stamps[path] = Stamp(change.commit.sha, in_utc(change.commit.time))
        notes = {change.note for change in latest.values() if change.new}
        listed = {change.commit.sha for change in latest.values() if change.new}
        for change in changes:
            is_open = change.note in notes and change.commit.sha not in listed
            if is_open and not self._was_withheld(contents, change):
                listed.add(change.commit.sha)
        for commit in past.change_index.commits():
            if commit.sha in listed or not commit.parents:
                author, parents = self.without_values(commit.author), commit.parents.split()
                self.commits.append((commit.sha, in_utc(commit.time), author, json.dumps(parents)))

    def _was_withheld(self, contents: Contents, change: Change) -> bool:
        if not self._redacted:
            return False
        redactor, data = self._redacted.redactor, read_blob(contents, change.path, change.new)
        if redactor.rules.covers(change.path):
            return True
        return may_be_marked(data) and redactor.examine(change.path, data).data is None

    def settings(self) -> Iterator[tuple[str, bytes]]:
        """Yields the settings that the graph depends on, without lists that name private things."""
        settings, found = self._vault.settings, {}
        for path in (*APP_FILES, VAULT_SETTINGS):
            with suppress(OSError):
                found[path] = self._vault.folder.read(path, MAX_SETTINGS_BYTES)
        if settings.obsidian_links_too:
            found.setdefault(".obsidian/app.json", b"{}")
        # A backup's notes stay withheld where it is mounted, whichever files held the lists.
        lists = Rules()
        with suppress(LaplasdError):  # the damaged settings then go as they are
            lists = lists if self._redacted else self._vault.assistant_view.files().redactor.rules
        if lists.covers(""):  # no name stands for the whole vault
            lists = lists.with_folders(path.partition("/")[0] for path in self.files)
        written = salvage_rules(found.get(VAULT_SETTINGS, b""))
        lists |= written
        # Templater keeps its settings among the plugins, which a pack may not hold.
        if self._withholds or lists != written or any("templater" in path for path in found):
            reasons = {"records": settings.read_records, "prose": settings.read_prose}
            own = {
                "flavor": settings.flavor,
                "roles": dict(settings.roles),
                "knowing_types": settings.knowing_types,
                "reasons": reasons | {"wordings": dict(settings.wordings)},
                "template_folders": settings.template_folders,
            }
            if not self._withholds:
                own["rank_lower"] = settings.rank_lower
                own["hide_from_search"] = settings.hide_from_search
                own["redact"] = to_builtins(lists, order="sorted")
            found[VAULT_SETTINGS] = yaml.safe_dump(own, allow_unicode=True).encode()
        for path in filter(is_allowed, found):
            text = found[path].decode(errors="surrogateescape")
            yield path, self.without_values(text).encode(errors="surrogateescape")
