"""The `semantic` layer: keeps a vector for every section, embedding only what has changed."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from laplasd.errors import LaplasdError
from laplasd.inferred import consent, models
from laplasd.inferred.layer import Layer, low_priority, text_of
from laplasd.inferred.sections import sections
from laplasd.inferred.vectors import Embedded, EmbeddedNote, Encoder, Near, Vectors
from laplasd.system import resources, waits
from laplasd.vault import Vault

WORTH_WAITING = 50  # notes; with more pending, a fresh question is answered from the rest
MAX_THREADS = 4
BATCH = 16  # notes; enough to keep every thread busy


class Semantic(Layer[EmbeddedNote]):
    name = "semantic"

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault, EmbeddedNote)
        stored = self._overlay.records
        self._names = consent.semantic_models(vault.device)
        self._folders = [models.prepared_folder(name) for name in self._names]
        self._models = " ".join(folder.name for folder in self._folders)  # what made the vectors
        self._overlay.records = {p: n for p, n in stored.items() if n.models == self._models}
        if len(self._overlay.records) < len(stored):
            self.activity = "The model has changed, so every note is read again."
        self._vectors = Vectors({})
        self._encoders: list[Encoder] = []
        self._loading = threading.Lock()
        self._preparing: subprocess.Popen[str] | None = None
        self._pool = low_priority(min(MAX_THREADS, os.cpu_count() or 1))

    @property
    def model(self) -> str:
        return ", ".join(self._names)

    def catch_up(self) -> None:
        """Embeds what is pending, unless a daemon is working through a long backlog."""
        if self._vault.socket is None or self.pending() <= WORTH_WAITING:
            self.work()

    def nearest(self, text: str, count: int) -> list[Near]:
        """Returns the notes that are closest in meaning to a text."""
        if not self._encoders:
            with self._reporting():
                self._load()
        return self.vectors().nearest([each.query(text) for each in self._encoders], count)

    def like(self, path: str, count: int) -> list[Near]:
        """Returns the notes that are closest in meaning to this note."""
        return self.vectors().like(path, count)

    def vectors(self) -> Vectors:
        if self._vectors.notes is not self._overlay.records:
            self._vectors = Vectors(self._overlay.records)
        return self._vectors

    def close(self) -> None:
        super().close()
        self._pool.shutdown(wait=False, cancel_futures=True)
        if self._preparing:
            self._preparing.terminate()

    def _work(self) -> None:
        while stale := self._stale():
            self._load()
            known = {
                s.digest: s.vectors for n in self._overlay.records.values() for s in n.sections
            }
            revision, newest_first = self._vault.index.revision, sorted(stale, key=self._age)
            for done in range(0, len(stale), BATCH):
                with self._work_lock:
                    self._embed_notes(
                        {p: stale[p] for p in newest_first[done : done + BATCH]}, known
                    )
                if self._vault.socket is None:
                    self._vault.report_progress(done, len(stale))
                if done >= WORTH_WAITING and revision != self._vault.index.revision:
                    break  # so that what was just saved comes next
        with self._work_lock:
            self._forget_deleted()
        self.activity = None

    def _age(self, path: str) -> float:
        try:
            return -os.stat(f"{self._vault.root}/{path}").st_mtime
        except OSError:
            return 0

    def _embed_notes(
        self, digests: dict[str, bytes], known: dict[bytes, tuple[bytes, ...]]
    ) -> None:
        """Embeds and stores these notes. `known` has the vectors of sections seen before."""
        self._check_open()
        notes = self._overlay.records
        with self._vault.index.view() as view:
            texts = {
                path: text_of(view, path)
                for path, digest in digests.items()
                if path not in notes or notes[path].digest != digest
            }
        found = {path: sections(path, text, self._vault.settings) for path, text in texts.items()}
        new = {s.digest: s.text for each in found.values() for s in each if s.digest not in known}
        known.update(zip(new, self._pool.map(self._embed, new.values()), strict=True))
        embedded = {
            path: [Embedded(s.subject, s.digest, known[s.digest]) for s in each]
            for path, each in found.items()
        }
        self._overlay.store(
            {p: EmbeddedNote(digests[p], self._models, e) for p, e in embedded.items()}
        )

    def _embed(self, text: str) -> tuple[bytes, ...]:
        return tuple(encoder.document(text) for encoder in self._encoders)

    def _load(self) -> None:
        with self._loading:
            if not self._encoders:
                self._encoders = list(map(self._encoder, self._names, self._folders))
                resources.release_free_memory()  # loading leaves a copy of the weights behind

    def _encoder(self, name: str, folder: Path) -> Encoder:
        if not folder.exists():
            self._prepare(name)
        try:
            encoder = Encoder(folder)
            encoder.query("a first try")
        except Exception as error:  # neither library's errors have a common class
            shutil.rmtree(folder, ignore_errors=True)  # so that a damaged model is prepared again
            raise _unusable(name, str(error).partition("\n")[0]) from error
        return encoder

    def _prepare(self, name: str) -> None:
        self._check_open()
        command = [sys.executable, "-P", "-m", models.__name__, name]
        before, self.activity = self.activity, f"Fetching {name}."
        try:
            self._preparing = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
            )
            with waits.Wait(f"the model {name} to be fetched"):
                cause = self._preparing.communicate()[0].strip()
        finally:
            self.activity = before
        self._check_open()
        if self._preparing.returncode:
            raise _unusable(name, cause or "preparing it was cut short")


def _unusable(name: str, cause: str) -> LaplasdError:
    return LaplasdError(
        "unavailable",
        f"The model {name} cannot be loaded: {cause}. Check the connection, or give another "
        "name or a folder as `semantic_models` in the device's settings.",
    )
