"""From an open vault to a pack's tables: its notes, their history and the folded graph."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

import yaml
from msgspec import Struct

from laplasd.device.settings import VAULT_SETTINGS
from laplasd.history.errors import HistoryError
from laplasd.history.repository import as_history_error
from laplasd.packs import writing
from laplasd.packs.compiling import in_utc
from laplasd.packs.content import Content, Stamp
from laplasd.packs.file import MAX_BYTES, check_size
from laplasd.packs.mounting import is_allowed
from laplasd.redaction import Redacted
from laplasd.vault import Vault
from laplasd_indexer.apps import APP_FILES, MAX_SETTINGS_BYTES
from laplasd_indexer.index.reading import content_digest
from laplasd_indexer.syntax import paths


class Exported(Struct):
    notes: int
    entities: int
    edges: int
    commits: int
    left_out: list[str]
    cut: list[str]  # exported without their withheld text
    warnings: list[str]


class Export:
    """`redacted` is None for a personal backup."""

    def __init__(self, vault: Vault, redacted: Redacted | None) -> None:
        self._vault, self._redacted = vault, redacted
        self._withholds = bool(redacted and redacted.withholds)
        self._files: dict[str, bytes] = {}
        self._digests: dict[str, str] = {}  # as on disk
        self.stamps: dict[str, Stamp] = {}
        self._commits: list[tuple[str, str, str, str]] = []
        self._left_out: list[str] = []
        self._cut: list[str] = []
        self._warnings: list[str] = []

    def gather(self) -> None:
        with self._vault.index.view() as view:
            listed = sorted(filter(is_allowed, view.graph.files))
        size = 0
        for path in listed:
            self._take(path)
            check_size("The vault", size := size + len(self._files.get(path, b"")))
        try:
            with as_history_error():
                if self._vault.committer.locator.find():  # a vault may have no history yet
                    self._read_history()
        except HistoryError as error:
            self._warnings.append(f"The pack lacks commits, since history cannot be read. {error}")
        for path in self._files.keys() - self.stamps.keys():
            with suppress(OSError):
                self.stamps[path] = Stamp(in_utc(os.stat(f"{self._vault.root}/{path}").st_mtime))

    def write(
        self, content: Content, file: str, name: str, owner: str, *, graph_only: bool
    ) -> Exported:
        files = {} if graph_only else self._files | dict(self._settings())
        notes = ((p, *self.stamps.get(p, Stamp())[::-1], data) for p, data in files.items())
        newest = Stamp(self._commits[0][1], self._commits[0][0]) if self._commits else Stamp()
        manifest = {"name": self._shown(name), "owner": self._shown(owner)}
        writing.write(
            file, content, newest, manifest, {"commits": self._commits, writing.NOTES: notes}
        )
        count = sum(paths.is_note(path, self._vault.settings) for path in files)
        sizes = len(content.entities), len(content.edges), len(self._commits)
        return Exported(count, *sizes, self._left_out, self._cut, self._warnings)

    def _shown(self, text: str) -> str:
        return self._redacted.censor.values.cut(text) if self._redacted else text

    def _take(self, path: str) -> None:
        redacted = self._redacted
        if self._withholds and paths.extension(path) == "jsonl":
            return  # weights name what is left out
        try:
            data = self._vault.folder.read(path, MAX_BYTES + 1)
        except OSError:
            self._left_out.append(path)
            return
        digest, shown = (
            content_digest(data),
            data if not redacted or path in redacted.digests else None,
        )
        if redacted and shown is not None and digest != redacted.digests[path]:
            shown = (
                redacted.cut[path] if path in redacted.cut else redacted.censor.redact(path, data)
            )
        if shown is None:
            self._left_out.append(path)
            return
        self._files[path], self._digests[path] = shown, digest.hex()
        self._cut += [path] * (shown != data)

    def _read_history(self) -> None:
        """The commits that changed an exported file under any of its names, and the roots."""
        past = self._vault.past
        head = past.position(contents := past.contents(), None)
        if head is None:
            return
        names, touching, seen = set(self._files), set[str](), set[str]()
        for change in past.change_index.changes(head.seq):
            if change.path in names:
                names.update(filter(None, [change.from_path]))
                touching.add(change.commit.sha)
                if change.path not in seen and change.new == self._digests.get(change.path, ""):
                    self.stamps[change.path] = Stamp(in_utc(change.commit.time), change.commit.sha)
                seen.add(change.path)
        log = contents.repository.git("log", "--format=%H%x00%at%x00%aN%x00%P", head.sha, "--")
        for line in log.decode(errors="replace").split("\n")[:-1]:
            sha, time, author, parents = line.split("\0")
            if sha in touching or not parents:
                row = sha, in_utc(int(time or 0)), self._shown(author), json.dumps(parents.split())
                self._commits.append(row)

    def _settings(self) -> Iterator[tuple[str, bytes]]:
        """What the fold needs. Where something is withheld, the lists that name it stay behind."""
        settings, found = self._vault.settings, {}
        for path in (*APP_FILES, VAULT_SETTINGS):
            with suppress(OSError):
                found[path] = self._vault.folder.read(path, MAX_SETTINGS_BYTES)
        if settings.obsidian_links_too:
            found.setdefault(".obsidian/app.json", b"{}")
        if self._withholds or not all(map(is_allowed, found)):  # Templater's lie among the plugins
            own = {
                "flavor": settings.flavor,
                "roles": dict(settings.roles),
                "knowing_types": list(settings.knowing_types),
                "template_folders": list(settings.template_folders),
            }
            if not self._withholds:
                own["rank_lower"] = list(settings.rank_lower)
                own["hide_from_search"] = list(settings.hide_from_search)
            found[VAULT_SETTINGS] = yaml.safe_dump(own, allow_unicode=True).encode()
        for path in filter(is_allowed, found):
            text = found[path].decode(errors="surrogateescape")
            yield path, self._shown(text).encode(errors="surrogateescape")
