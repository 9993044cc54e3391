"""The live index of a vault, and the routine that makes it agree with the files.

Start-up, lost events and ordinary saves all go through `Index.reconcile`. It reads the changed
files in batches, stores each batch in the cache, and then publishes it as a new revision.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from laplasd_indexer.cache import Cache, CachedFile
from laplasd_indexer.errors import DamagedCache
from laplasd_indexer.folder import FileTimes, times_on_disk
from laplasd_indexer.graph.graph import GraphBuilder
from laplasd_indexer.index.copy_on_write import CopyOnWrite
from laplasd_indexer.index.reading import (
    EXTRACTED,
    NAME_ONLY,
    UNREAD,
    Extracted,
    outdated_by,
    read_file,
    read_pages,
    searchable,
)
from laplasd_indexer.index.workers import Workers
from laplasd_indexer.paths import ancestors, is_hidden, is_parsed, is_picture, may_need_ocr
from laplasd_indexer.questions.view import View
from laplasd_indexer.search.text_index import Corpus
from laplasd_indexer.settings import Settings
from laplasd_indexer.source import Listing, Source

log = logging.getLogger(__name__)

FIRST_BATCH = 500  # so that a first index soon has something to answer from
BATCH_GROWTH, BATCH = 4, 10_000
LIVE_BATCH = 100  # once the index is ready, so that no query waits long for a batch
MAX_LIVE_BATCHES = 20  # since each costs a commit of the text index

Progress = Callable[[int, int], None]
MIN_READER_TIMEOUT = 0.05
READER_TIMEOUT_PER_FILE = 10e-6  # about a third of what `copy` takes


@dataclass
class Revision:
    """Every file's facts, the graph that they make, and the searchable text."""

    graph: GraphBuilder
    files: dict[str, CachedFile] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # by path, why it is not indexed
    digests: dict[str, bytes] = field(default_factory=dict)  # of the notes
    corpus: Corpus = field(default_factory=lambda: Corpus([], ()))
    number: int = 0
    ready: bool = False  # whether every file has been looked at

    @classmethod
    def of(cls, settings: Settings, files: Mapping[str, CachedFile]) -> "Revision":
        revision = cls(GraphBuilder(settings))
        revision.apply(files, frozenset())
        return revision

    def apply(self, changed: Mapping[str, CachedFile], removed: Set[str]) -> None:
        self.files |= changed
        self.graph.apply({path: file.facts for path, file in changed.items()}, set(removed))
        for path in removed:
            del self.files[path]
        for path in (*changed, *removed):
            self.problems.pop(path, None)
            self.digests.pop(path, None)
        self.digests |= {path: file.digest for path, file in changed.items() if file.facts}
        self.problems |= {path: file.problem for path, file in changed.items() if file.problem}

    def configure(self, settings: Settings) -> None:
        """Takes the settings under which its files have been read."""
        if settings != self.graph.settings:
            self.graph.change_habits(settings)
            self.number += 1

    def copy(self) -> "Revision":
        """The copy shares the files' facts, which never change, and has a graph of its own."""
        new = Revision.of(self.graph.settings, self.files)
        new.problems = dict(self.problems)
        return replace(new, corpus=self.corpus, number=self.number, ready=self.ready)

    @property
    def reader_timeout(self) -> float:
        """How long a change waits for readers before it is made to a copy instead."""
        return max(MIN_READER_TIMEOUT, len(self.files) * READER_TIMEOUT_PER_FILE)


class Index(AbstractContextManager["Index"]):
    """Keeps a graph and a text index equal to a source of files.

    One thread calls `reconcile` and `close`; any may call `view`. `cache` is a folder that the
    index owns and may empty. Without one, the index lives in memory.
    """

    def __init__(self, source: Source, settings: Settings, cache: Path | None = None) -> None:
        self.parsed = 0  # how many notes this instance has parsed
        self._source = source
        self._settings = settings
        self._folder = cache
        self._cache = Cache(None, settings)
        self._is_open = False
        self._revisions = CopyOnWrite(Revision(GraphBuilder(settings)), Revision.copy)
        self._folders = {""}
        self._times: dict[str, tuple[int, FileTimes | None]] = {}
        self._pages: dict[str, tuple[int | None, Extracted, str]] = {}
        self._outdated: set[str] = set()  # the files that were read under other settings

    @property
    def revision(self) -> int:
        return self._revisions.latest.number

    @property
    def ready(self) -> bool:
        """Whether every file has been looked at."""
        return self._revisions.latest.ready

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cache.close()

    def configure(self, settings: Settings) -> None:
        """New habits apply at once. For other changes, `reconcile` reads their files again."""
        old, self._settings = self._settings, settings
        if not self._is_open or settings == old:
            return
        if settings.for_indexing() != old.for_indexing():
            self._is_open = False
            if (outdated := outdated_by(old, settings, self._revisions.latest.files)) is None:
                return
            with suppress(DamagedCache):  # it is then rebuilt
                self._cache.adopt(settings, outdated)
                self._outdated, self._is_open = self._outdated | outdated, True
        if self._is_open and not self._outdated:
            with self._revisions.write(self._revisions.latest.reader_timeout) as revision:
                revision.configure(settings)

    @contextmanager
    def view(self) -> Iterator[View]:
        """Yields a `View` of one whole revision, which does not change until the block ends."""
        with self._revisions.read() as now:
            yield View(
                now.graph, lambda: now.corpus, self._source, now.problems, now.number, now.ready
            )

    def bump_revision(self) -> None:
        """Raises the revision with no file changed, so that clients read their state again."""
        with self._revisions.write(self._revisions.latest.reader_timeout) as revision:
            revision.number += 1

    def digests(self) -> dict[str, bytes]:
        """Maps each note to a digest of its bytes."""
        with self._revisions.read() as now:
            return now.digests.copy()

    def digest(self, path: str) -> bytes | None:
        file = self._revisions.latest.files.get(path)
        return file.digest if file else None

    def extracted(self) -> dict[str, bytes]:
        """Maps each attachment that has been read to a digest of its text."""
        with self._revisions.read() as now:
            others = {
                path: now.files[path].digest for path in now.files.keys() - now.digests.keys()
            }
        return {path: digest for path, digest in others.items() if digest.startswith(EXTRACTED)}

    def times(self, path: str) -> FileTimes | None:
        """Returns a file's times. The disk is asked again once its stamp has changed."""
        file, known = self._revisions.latest.files.get(path), self._times.get(path)
        if file is None or file.stamp is None:
            return times_on_disk(self._source, path)
        if known is None or known[0] != file.stamp:
            known = self._times[path] = file.stamp, times_on_disk(self._source, path)
        return known[1]

    def unread_attachments(self, ocr: str = "") -> dict[str, int | None]:
        """Returns the stamp of each that is unread, or was read with other languages of `ocr`.

        Reading one is slow, so that is left to the caller.
        """
        current = EXTRACTED + f"{ocr}:".encode()

        def is_unread(path: str, file: CachedFile) -> bool:
            if file.digest.startswith(EXTRACTED):
                return not file.digest.startswith(current) and may_need_ocr(path)
            if ocr and file.digest == NAME_ONLY and not file.problem and is_picture(path):
                return not is_hidden(path, self._settings)
            return file.digest == UNREAD

        files = self._revisions.latest.files.copy()
        return {p: file.stamp for p, file in files.items() if not file.facts and is_unread(p, file)}

    def supply_text(self, path: str, stamp: int | None, found: Extracted, ocr: str = "") -> None:
        """Gives a text to the next `reconcile` of its path, which drops it if it is stale."""
        self._pages[path] = stamp, found, ocr

    def reconcile(
        self, paths: Iterable[str] = ("",), progress: Progress | None = None
    ) -> list[str]:
        """Makes the index agree with the files at or below `paths`. Returns those that changed.

        `progress(done, total)` is called for each file that is read, and may raise to give up.
        """
        try:
            try:
                if not self._is_open:
                    self._open(fresh=False)
                return self._reconcile({*paths, *self._outdated} if self.ready else {""}, progress)
            except DamagedCache as damage:
                log.info("rebuilding the cache: %s", damage)
                self._open(fresh=True)
                return self._reconcile({""}, progress)
        except DamagedCache as damage:
            self._is_open = False
            raise OSError(f"cannot write the cache in {self._folder} ({damage})") from damage

    def _open(self, *, fresh: bool) -> None:
        self._is_open, self._outdated = False, set()
        self._cache.close()
        self._cache = Cache(self._folder, self._settings, fresh=fresh)
        entries = self._cache.load()
        loaded = Revision.of(self._settings, entries)
        loaded.number = self.revision
        self._publish_text(loaded)
        self._revisions.replace(loaded)
        self._remember_folders(entries)
        self._is_open = True

    def _reconcile(self, hints: set[str], progress: Progress | None) -> list[str]:
        files = self._revisions.latest.files
        tops = {""} if "" in hints else {h for h in hints if hints.isdisjoint(ancestors(h))}
        listing = Listing()
        for top in sorted(tops):
            found = self._source.scan(top)
            listing.stamps |= found.stamps
            listing.skipped |= found.skipped
            listing.modified |= found.modified
        stale = [
            path
            for path, stamp in listing.stamps.items()
            if stamp is None
            or path not in files
            or files[path].stamp != stamp
            or path in self._pages
            or path in self._outdated
        ]
        known = files if tops & self._folders else tops & files.keys()
        removed = {p for p in known if p not in listing.stamps and _is_covered(p, tops)}
        self._remember_folders(stale)
        # People mostly look for what they wrote last, so a long run makes that searchable first.
        stale.sort(key=lambda path: -listing.modified.get(path, 0))
        # This process reads the first notes itself, while the workers start.
        new = (p for p in stale[FIRST_BATCH:] if p not in files and is_parsed(p, self._settings))
        ahead = {path: listing.stamps[path] for path in new}
        with closing(Workers(self._source, ahead, self._settings)) as self._workers:
            return self._apply(stale, removed, listing, tops, progress)

    def _apply(
        self,
        stale: list[str],
        removed: set[str],
        listing: Listing,
        tops: set[str],
        progress: Progress | None,
    ) -> list[str]:
        """Reads, stores and publishes the changes, a batch at a time."""
        changed: list[str] = []
        usual = max(LIVE_BATCH, len(stale) // MAX_LIVE_BATCHES) if self.ready else BATCH
        done, size = 0, usual if self._revisions.latest.files else FIRST_BATCH
        while True:
            batch = stale[done : done + size]
            is_last = done + size >= len(stale)
            written, altered = self._read(batch, listing, progress, done, len(stale))
            gone = removed if is_last else set()
            self._store(written, gone)
            with self._revisions.write(self._revisions.latest.reader_timeout) as revision:
                revision.files |= written
                if altered or gone:
                    revision.apply({path: written[path] for path in altered}, gone)
                    self._publish_text(revision)
                if is_last:
                    _record_skipped(revision, listing, tops)
                    revision.configure(self._settings)
                    revision.ready, self._outdated = True, set()
            changed += [*altered, *sorted(gone)]
            if is_last:
                return changed
            done, size = done + size, min(usual, size * BATCH_GROWTH)

    def _read(
        self, batch: list[str], listing: Listing, progress: Progress | None, done: int, total: int
    ) -> tuple[dict[str, CachedFile], list[str]]:
        """Reads a batch. Returns the entries to store, and the paths whose content is new."""
        self._is_open = False  # until it is stored, the text writer holds half a batch
        written, altered = {}, []
        for count, path in enumerate(batch, done):
            if progress:
                progress(count, total)
            if prepared := self._workers.take(path):
                written[path], analysed = prepared
                self._cache.text.replace(path, analysed, is_new=True)
                altered.append(path)
                self.parsed += written[path].facts is not None
                continue
            known = self._revisions.latest.files.get(path)
            stamp = listing.stamps[path]
            if (supplied := self._pages.pop(path, None)) and supplied[0] == stamp:
                entry, documents = read_pages(path, *supplied)
            else:
                valid = None if path in self._outdated else known
                entry, documents = read_file(self._source, path, stamp, valid, self._settings)
            if documents is not None:
                shown = searchable(path, documents, self._settings)
                self._cache.text.replace(path, shown, is_new=known is None)
                altered.append(path)
                self.parsed += entry.facts is not None
            if documents is not None or (known and known.stamp != entry.stamp):
                written[path] = entry
        return written, altered

    def _store(self, written: dict[str, CachedFile], removed: set[str]) -> None:
        for path in removed:
            self._cache.text.replace(path, [])
            self._times.pop(path, None)
        if written or removed:
            self._cache.commit(written, removed)
        self._is_open = True

    def _publish_text(self, revision: Revision) -> None:
        revision.corpus = Corpus([self._cache.text.latest], revision.files)
        revision.number += 1

    def _remember_folders(self, paths: Iterable[str]) -> None:
        for path in paths:
            while (path := path.rpartition("/")[0]) not in self._folders:
                self._folders.add(path)


def _record_skipped(revision: Revision, listing: Listing, tops: set[str]) -> None:
    for path in [p for p in revision.problems if p not in revision.files and _is_covered(p, tops)]:
        del revision.problems[path]
    revision.problems |= listing.skipped


def _is_covered(path: str, tops: set[str]) -> bool:
    return "" in tops or path in tops or not tops.isdisjoint(ancestors(path))
