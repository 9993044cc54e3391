"""Readers share a revision, and none of them holds up another reader or a save."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from laplasd_indexer.index.copy_on_write import CopyOnWrite
from laplasd_indexer.index.snapshot import MIN_DROPPED, Snapshot
from support import index_of, labels


@contextmanager
def slow_reader(open_view, ask):
    """Holds a view in another thread until the block ends, and only then asks its question."""
    has_view, may_ask = threading.Event(), threading.Event()

    def read():
        with open_view() as view:
            has_view.set()
            may_ask.wait()
            return ask(view)

    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(read)
        has_view.wait()
        try:
            yield answer
        finally:
            may_ask.set()


def reasons_and_hits(view):
    return labels(view.why("Plan")), labels(view.find("walrus"))


def test_a_slow_reader_keeps_its_revision_while_others_read_and_save():
    files = {"Plan.md": "because:: [[Old]]\nwalrus"}
    with index_of(files) as index:
        with slow_reader(index.view, reasons_and_hits) as slow:
            with index.view() as view:
                assert reasons_and_hits(view) == (["Old"], ["Plan"])
            files |= {"Plan.md": "because:: [[New]]", "Zoo.md": "walrus"}
            index.reconcile()
            with index.view() as view:
                assert reasons_and_hits(view) == (["New"], ["Zoo"])
        assert slow.result() == (["Old"], ["Plan"])


def test_a_snapshot_moves_to_another_version_under_a_slow_reader():
    with (
        index_of({"Plan.md": "live"}) as live,
        index_of({"Plan.md": "because:: [[Old]]\nwalrus"}) as old,
        index_of({"Plan.md": "because:: [[New]]"}) as new,
    ):
        snapshot = Snapshot(live)

        def version(index):
            with index.view() as view:
                return snapshot.view(view.source, index.digests())

        with slow_reader(lambda: version(old), reasons_and_hits) as slow, version(new) as view:
            assert reasons_and_hits(view) == (["New"], [])
        assert slow.result() == (["Old"], ["Plan"])


def test_a_snapshot_lets_go_of_the_text_of_versions_that_it_has_left():
    sizes = []
    with index_of({"Plan.md": "live"}) as live:
        snapshot = Snapshot(live)
        for word in ("walrus", "narwhal", "dugong", "beluga"):
            files = {f"{n}.md": word for n in range(MIN_DROPPED + 1)} | {"Plan.md": "manatee"}
            with (
                index_of(files) as past,
                past.view() as theirs,
                snapshot.view(theirs.source, past.digests()) as view,
            ):
                assert len(view.find(word, 100).cards) == MIN_DROPPED + 1
                assert labels(view.find("manatee")) == ["Plan"]
                sizes.append(snapshot._text.records.size)
    assert max(sizes) < 1.2 * sizes[0]


def test_a_value_that_nobody_reads_is_changed_in_place():
    shared = CopyOnWrite(first := [1], list)
    with shared.write(timeout=0) as value:
        value.append(2)
    with shared.read() as value:
        assert (value is first, value) == (True, [1, 2])
