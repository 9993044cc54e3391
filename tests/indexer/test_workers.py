"""A first index that workers share equals one that a single process makes."""

import subprocess
import sys

import pytest

from laplasd_indexer import Folder, Index, Settings
from laplasd_indexer.index import index as index_module
from laplasd_indexer.index import workers

NOTES = 40
HEADER = "---\naliases: [Nick {0}]\nrating: [{0}, 1.5, true]\n---\n"
BODY = "# Note {0}\nwalrus getUser 海象 >>because: [[n{1}]]\n- [ ] feed #zoo\n"


@pytest.fixture
def started(vault, monkeypatch):
    """Fills the vault, makes it count as large, and returns the workers as they start."""
    for n in range(NOTES):
        vault.write(f"n{n}.md", (HEADER + BODY).format(n, n + 1) + "walrus tusk\n" * 20 * n)
    (vault / "latin.md").write_bytes(b"caf\xe9")
    vault.write("pic.png", "")
    found = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            found.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    monkeypatch.setattr(index_module, "FIRST_BATCH", 1)
    monkeypatch.setattr(workers, "MIN_NOTES", 10)
    monkeypatch.setattr(workers, "_spare_cores", lambda: 2)
    return found


@pytest.fixture
def read_here(monkeypatch):
    paths, read = [], index_module.read_file
    monkeypatch.setattr(index_module, "read_file", lambda *a: paths.append(a[1]) or read(*a))
    return paths


class OwnSource(Folder):
    """Another process could not stand in for it."""


def contents(source, progress=None):
    with Index(source, Settings(hide_from_search=("n3.md",))) as index:
        changed = index.reconcile(progress=progress)
        with index.view() as view:
            hits = [view.find(query, k=99) for query in ("walrus", "user", "海象", "nick 7", "n3")]
            return changed, index.parsed, dict(view.files), dict(view.problems), hits


def test_workers_make_the_same_index_and_end_with_it(vault, started, read_here):
    shared = contents(Folder(vault.root))
    assert len(read_here) <= 3  # the first, the picture, and the one with a problem
    assert [each.returncode is not None for each in started] == [True, True]
    assert shared == contents(OwnSource(vault.root))
    assert len(started) == 2


@pytest.mark.parametrize(
    "program",
    [
        "raise SystemExit(1)",
        "print('a greeting from sitecustomize, of some length', flush=True)\n{}",
        # It dies in the middle of a note.
        "import os, sys, types\n"
        "write = lambda data: (os.write(1, data[:30_000]), os._exit(9))\n"
        "sys.stdout = types.SimpleNamespace(buffer=types.SimpleNamespace(write=write))\n{}",
    ],
    ids=["never works", "prints", "dies"],
)
def test_a_failing_worker_loses_no_note(vault, started, read_here, monkeypatch, program):
    monkeypatch.setattr(workers, "_PROGRAM", program.format(workers._PROGRAM))
    shared = contents(Folder(vault.root))
    assert len(started) == 2
    assert len(read_here) > 3
    assert shared == contents(OwnSource(vault.root))


def test_workers_end_when_indexing_is_given_up(vault, started):
    def give_up(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        contents(Folder(vault.root), give_up)
    assert [each.returncode is not None for each in started] == [True, True]


def test_a_worker_ends_once_its_parents_pipe_closes(vault, started):
    ahead = workers.Workers(Folder(vault.root), {f"n{n}.md": 0 for n in range(10)}, Settings())
    assert ahead.take("n0.md")
    started[0].stdin.close()
    assert started[0].wait(30) == 0
    ahead.close()


def test_few_notes_and_changed_ones_start_no_worker(vault, started, monkeypatch):
    with Index(Folder(vault.root), Settings()) as index:
        monkeypatch.setattr(workers, "MIN_NOTES", 2 * NOTES)
        index.reconcile()
        monkeypatch.setattr(workers, "MIN_NOTES", 10)
        for n in range(NOTES):
            vault.write(f"n{n}.md", "changed")
        assert len(index.reconcile()) == NOTES
    assert not started


def test_a_program_without_a_main_guard_runs_once(vault, started, tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import sys\n"
        "from laplasd_indexer import Folder, Index, Settings\n"
        "from laplasd_indexer.index import index, workers\n"
        "index.FIRST_BATCH, workers.MIN_NOTES, workers._spare_cores = 1, 10, lambda: 1\n"
        "print('ran', file=open(sys.argv[0] + '.log', 'a'), flush=True)\n"
        "print(len(Index(Folder(sys.argv[1]), Settings()).reconcile()))\n"
    )
    assert int(subprocess.check_output([sys.executable, script, vault.root])) == NOTES + 2
    assert (tmp_path / "script.py.log").read_text() == "ran\n"
