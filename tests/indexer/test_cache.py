import random
import shutil
import sys

import pytest

from laplasd_indexer import Folder, Index, Settings
from laplasd_indexer.notes import Habits
from laplasd_indexer.search import text_index
from support import labels


@pytest.fixture
def cache(vault, tmp_path):
    for n in range(30):
        vault.write(f"n{n}.md", f"walrus word{n} >>because: [[n{n + 1}]]")
    with Index(Folder(vault.root), Settings(), tmp_path / "cache") as index:
        index.reconcile()
    return tmp_path / "cache"


def reopened(vault, cache, settings=None):
    with Index(Folder(vault.root), settings or Settings(), cache) as index:
        index.reconcile()
        with index.view() as view:
            assert len(view.find("walrus", k=100).cards) == view.counts()[0] == 30
            assert labels(view.why("n0", depth=2)) == ["n2", "n1"]
        return index


def test_a_restart_parses_only_what_changed(vault, cache):
    vault.write("n20.md", "walrus anew")
    (vault / "n21.md").touch()
    assert reopened(vault, cache).parsed == 1
    assert reopened(vault, cache).parsed == 0
    assert reopened(vault, cache, Settings(knowing_types=("risk",))).parsed == 30


def test_new_settings_rebuild_the_cache_while_it_is_open(vault, cache):
    with Index(Folder(vault.root), Settings(), cache) as index:
        index.reconcile()
        index.configure(settings := Settings(knowing_types=("risk",)))
        assert len(index.reconcile()) == 30
    del index
    assert reopened(vault, cache, settings).parsed == 0


def test_new_habits_apply_without_parsing_anything(vault, cache):
    settings = Settings(habits=Habits(link_format="relative"))
    with Index(Folder(vault.root), Settings(), cache) as index:
        index.reconcile()
        index.configure(settings)
        assert index.reconcile() == []
        with index.view() as view:
            assert view.settings == settings
    del index, view
    assert reopened(vault, cache, settings).parsed == 0


def test_an_index_that_is_reopened_while_it_runs_misses_no_save(vault, cache, monkeypatch):
    monkeypatch.setattr(text_index, "COMMITS_BEFORE_REOPENING", 2)
    with Index(Folder(vault.root), Settings(), cache) as index:
        for n in range(10, 15):
            vault.write(f"n{n}.md", "walrus narwhals")
            index.reconcile()
            with index.view() as view:
                assert len(view.find("narwhal").cards) == n - 9
        assert index.parsed == 5
    assert reopened(vault, cache).parsed == 0


def flip_bytes(file):
    data, rng = bytearray(file.read_bytes()), random.Random(0)
    for _ in range(len(data) // 100 + 1 if data else 0):
        data[rng.randrange(len(data))] ^= 0x55
    file.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        flip_bytes,
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    ],
)
def test_any_damaged_file_is_rebuilt(vault, cache, tmp_path, damage):
    files = [file.relative_to(cache) for file in cache.rglob("*") if file.is_file()]
    assert len(files) > 8
    for n, file in enumerate(files):
        copy = shutil.copytree(cache, tmp_path / f"copy{n}")
        damage(copy / file)
        reopened(vault, copy)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not delete files in use")
@pytest.mark.parametrize("part", ["", "text"])
def test_the_cache_can_be_deleted_while_in_use(vault, cache, part):
    with Index(Folder(vault.root), Settings(), cache) as index:
        index.reconcile()
        shutil.rmtree(cache / part)
        vault.write("n5.md", "walrus narwhal")
        index.reconcile(["n5.md"])
        with index.view() as view:
            assert labels(view.find("narwhal")) == ["n5"]
    reopened(vault, cache)


def test_a_first_index_answers_as_it_goes(vault):
    for n in range(600):
        vault.write(f"n{n}.md", "walrus")
    seen = []

    def look(done, total):
        if done in (0, 550):
            with index.view() as view:
                seen.append((view.ready, len(view.find("walrus", k=1000).cards)))

    with Index(Folder(vault.root), Settings()) as index:
        index.reconcile(progress=look)
    assert (seen, index.ready) == ([(False, 0), (False, 500)], True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux stores names that are not UTF-8")
def test_one_bad_note_stops_no_other(vault):
    vault.write("good.md", "walrus [[latin]]")
    vault.write("latin.md", b"one\ncaf\xe9")
    vault.write("huge.md", "walrus " * 200)
    vault.write("caf\udce9.md", "walrus")
    with Index(Folder(vault.root), Settings(max_note_bytes=1000)) as index, index.view():
        index.reconcile()
        with index.view() as view:
            assert (labels(view.find("walrus")), labels(view.find("huge"))) == (["good"], ["huge"])
            assert view.links("good").outgoing[0].path == "latin.md"
            assert [each.reason.split(".")[0] for each in view.unindexed()] == [
                "Its name is not UTF-8",
                "Larger than 0",
                "Not UTF-8 (line 2)",
            ]


def test_old_versions_are_dropped_while_a_reader_keeps_its_own(vault, cache, monkeypatch):
    monkeypatch.setattr(text_index, "MIN_COMPACTION", 0)
    with Index(Folder(vault.root), Settings(), cache) as index:
        index.reconcile()
        with index.view() as view:
            before = view.corpus
        for n in range(20):
            vault.write("n9.md", f"walrus version{n}\n" + "filler " * 2000)
            index.reconcile(["n9.md"])
        with index.view() as view:
            assert view.find("version19").cards[0].snippet == "walrus version19"
        assert before.documents_of("n9.md")[0].text.startswith("walrus word9")
    del index, view, before
    assert reopened(vault, cache).parsed == 0
    assert sum(file.stat().st_size for file in cache.glob("text*/records-*")) < 60_000


def test_a_record_that_a_crash_cut_short_costs_no_rebuild(vault, cache):
    (log,) = cache.glob("text*/records-*")
    log.write_bytes(log.read_bytes() + log.read_bytes()[:40])
    vault.write("n20.md", "walrus anew")
    assert reopened(vault, cache).parsed == 1
    assert reopened(vault, cache).parsed == 0
