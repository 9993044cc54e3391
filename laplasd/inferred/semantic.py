"""The `semantic` layer: keeps a vector for every chunk, embedding only what has changed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress

from laplasd.errors import LaplasdError
from laplasd.inferred import catalog
from laplasd.inferred.layer import Layer
from laplasd.inferred.models import Models
from laplasd.inferred.vectors import EmbeddedNote, Vectors
from laplasd.system.waits import Wait
from laplasd.vault import Vault
from laplasd_indexer.query import Near

WORTH_WAITING = 50  # notes; with more pending, a question is answered by words alone
BATCH = 16  # notes; enough to keep every thread busy


class Semantic(Layer[EmbeddedNote]):
    name = "semantic"

    def __init__(self, vault: Vault, tier: str | None) -> None:
        super().__init__(vault, EmbeddedNote)
        stored = self._overlay.records
        self.models = Models(catalog.model_names(vault.device.semantic_models, tier))
        self._models = self.models.identity  # what made the vectors
        self._overlay.records = {p: n for p, n in stored.items() if n.models == self._models}
        if len(self._overlay.records) < len(stored):
            self.activity = "The model has changed, so every note is read again."
        self._vectors = Vectors({})

    @property
    def model(self) -> str:
        return ", ".join(self.models.names)

    def catch_up(self) -> None:
        """Embeds what is pending, unless that takes a download or a daemon has a long backlog."""
        is_brief = self._vault.socket is None or self.pending() <= WORTH_WAITING
        if is_brief and not catalog.to_download(self.models.names):
            with self.reporting():
                self._work(attachments=self._vault.socket is None)

    def catch_up_briefly(self) -> None:
        """Embeds the latest saves, if that is all that is pending. A failure is only recorded."""
        if 0 < self.pending() <= WORTH_WAITING:
            with suppress(LaplasdError):
                self.catch_up()

    def meaning(self, question: str) -> "Asked | None":
        """Returns what the models make of a question, if they have read the notes."""
        if self.models.is_ready and self.pending() <= WORTH_WAITING:
            with suppress(LaplasdError):
                return Asked(self, question)
        return None

    def hindrance(self) -> str | None:
        """Says why `meaning` gives nothing, if there is a reason."""
        if self.failure or (self.models.is_ready and self.pending() <= WORTH_WAITING):
            return self.failure
        cause = "has yet to read the notes" if self.models.is_ready else "is not here yet"
        return f"The model {cause}. Run `laplasd {'status' if self._vault.socket else 'start'}`."

    def vectors(self) -> Vectors:
        if self._vectors.notes is not self._overlay.records:
            self._vectors = Vectors(self._overlay.records)
        return self._vectors

    def close(self) -> None:
        super().close()
        self.models.close()

    def _work(self, attachments: bool = True) -> None:
        self.models.prepare()
        wait = Wait("the model")  # in a daemon nobody waits, and `status` tells of it
        with nullcontext() if self._vault.socket else wait:
            self._embed_stale(wait, attachments)
        with self._work_lock:
            self._forget_deleted()
        self.activity = None

    def _embed_stale(self, wait: Wait, attachments: bool) -> None:
        while stale := self._stale() or self._stale(attachments):  # notes come first
            known = {d: v for n in self._overlay.records.values() for d, v in n.chunks.items()}
            revision, newest_first = self._vault.index.revision, sorted(stale, key=self._age)
            for done in range(0, len(stale), BATCH):
                wait.what = f"the model: {done:,} of {len(stale):,} notes read"
                with self._work_lock:
                    self._embed_notes(newest_first[done : done + BATCH], known)
                if done >= WORTH_WAITING and revision != self._vault.index.revision:
                    break  # so that what was just saved comes next

    def _age(self, path: str) -> float:
        try:
            return -os.stat(f"{self._vault.root}/{path}").st_mtime
        except OSError:
            return 0

    def _embed_notes(self, paths: list[str], known: dict[bytes, tuple[bytes, ...]]) -> None:
        """Embeds and stores these notes. `known` has the vectors of chunks seen before."""
        self._check_open()
        stale = self._stale(True)  # first, so that a file which changes meanwhile is read again
        with self._vault.index.view() as view:
            found = {p: [chunk for _, chunk in view.chunks_of(p)] for p in paths if p in stale}
        new = {c.digest: c.text for each in found.values() for c in each if c.digest not in known}
        known.update(zip(new, self.models.documents(list(new.values())), strict=True))
        embedded = {p: {c.digest: known[c.digest] for c in each} for p, each in found.items()}
        self._overlay.store(
            {p: EmbeddedNote(stale[p], self._models, e) for p, e in embedded.items()}
        )


class Asked:
    """One question, as the models read it. This is the library's `Meaning`."""

    def __init__(self, layer: Semantic, question: str) -> None:
        self._layer, self._question, self._vectors = layer, question, layer.vectors()
        with layer.reporting():
            self._cosines = self._vectors.cosines(layer.models.query(question))

    def nearest(self) -> Iterator[Near]:
        return self._vectors.nearest(self._cosines)

    def cosines(self, path: str) -> dict[bytes, float]:
        return self._vectors.of_note(self._cosines, path)

    def rerank(self, texts: Sequence[str]) -> list[float]:
        models = self._layer.models
        with suppress(LaplasdError), self._layer.reporting():
            return models.rerank(self._question, texts) if models.can_rerank else []
        return []
