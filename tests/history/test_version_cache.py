"""No past version of a note is parsed twice, and the cache of their facts can be lost."""

import subprocess
from pathlib import Path

import pytest

from laplasd.history.contents import Contents
from laplasd.history.past.read_ahead import ReadAhead
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.repository import find_repository
from laplasd_indexer import Settings
from laplasd_indexer.index.snapshot import Snapshot, VersionCache
from support import fields, index_of

ROUNDS = range(3)


@pytest.fixture
def trees(vault):
    vault.git("init")
    commits = []
    for number in ROUNDS:
        vault.fill(f"== a.md\nround:: {number}\n== Same.md\nNever changed.\n").git("add", "-A")
        vault.git("commit", "-m", "Edit")
        commits.append(vault.git("rev-parse", "HEAD"))
    repository = find_repository(str(vault.root), 60)
    return [TreeSource(Contents(repository, repository.open()), commit) for commit in commits]


def parsed_to_read(trees, vault, folder: Path):
    """Reads every commit twice through a new cache, and returns how many notes that parsed."""
    cache = VersionCache(folder)
    with index_of(vault.files()) as live:
        snapshot = Snapshot(live, cache)
        for number in (*ROUNDS, *ROUNDS):
            with snapshot.view(trees[number], trees[number].digests) as view:
                assert fields(view, "a") == {"round": str(number)}
    cache.close()
    return cache.parsed


def test_a_version_is_parsed_once_across_runs_unless_the_cache_is_damaged(trees, vault, tmp_path):
    folder = tmp_path / "versions"
    assert [parsed_to_read(trees, vault, folder) for _ in range(2)] == [2, 0]
    (file,) = folder.glob("*.db")
    file.write_bytes(file.read_bytes().replace(b"round", b"wrong"))
    assert parsed_to_read(trees, vault, folder) == 2
    file.write_bytes(b"damaged" * 1000)
    assert [parsed_to_read(trees, vault, folder) for _ in range(2)] == [2, 0]


def test_other_settings_get_other_facts(trees, tmp_path):
    cache, (tree, *_) = VersionCache(tmp_path / "versions"), trees
    for settings in (Settings(), Settings(template_folders=("a",))):
        facts = cache.read(tree, tree.digests, settings)["a.md"].facts
        assert facts.is_template == bool(settings.template_folders)
    cache.close()


def test_a_child_process_reads_history_ahead(trees, vault, tmp_path, monkeypatch):
    children, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: children.append(start(*a, **k)) or children[-1]
    )
    reader = ReadAhead(str(vault.root), tmp_path / "versions")
    with index_of(vault.files()) as live, live.view() as view:
        reader.start(view.settings)
    assert children[0].wait() == 0
    reader.stop()
    assert parsed_to_read(trees, vault, tmp_path / "versions") == 0
