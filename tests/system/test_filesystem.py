"""Swaps and file names on every kind of disk."""

import errno
import itertools
import os
import shutil
import sys
import threading
from types import SimpleNamespace

import pytest

from laplasd.system import filesystem
from laplasd.system.file_names import NameRules

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows renames in its own way")


@pytest.fixture
def swap(tmp_path):
    """A note, an incoming version of it, and a call that swaps the two."""
    (batch := tmp_path / "batch").mkdir()
    (note := tmp_path / "note.md").write_text("old")
    (new := batch / "0").write_text("incoming")
    numbers = itertools.count()
    return SimpleNamespace(
        note=note,
        run=lambda: filesystem.swap_in(str(new), str(note), lambda: f"{batch}/0-{next(numbers)}"),
        displaced=lambda: sorted(file.read_text() for file in batch.iterdir()),
    )


@pytest.fixture(params=[errno.ENOTSUP, errno.EPERM])
def no_links_or_exchange(request, monkeypatch):
    def refuse(*_):
        raise OSError(request.param, "refused")

    monkeypatch.setattr(filesystem, "_rename", refuse)
    monkeypatch.setattr(os, "link", refuse)


def test_a_swap_keeps_what_it_replaces(swap):
    swap.run()
    assert (swap.note.read_text(), swap.displaced()) == ("incoming", ["old"])


def test_a_swap_can_create_the_note(swap, no_links_or_exchange):
    swap.note.unlink()
    swap.run()
    assert (swap.note.read_text(), swap.displaced()) == ("incoming", [])


def test_a_save_while_the_note_is_moved_aside_is_kept(swap, no_links_or_exchange, monkeypatch):
    saves, real = ["incom", "saved"], filesystem.move_unless_taken

    def save_first(source, target):
        if saves:
            swap.note.write_text(saves.pop())
        real(source, target)

    monkeypatch.setattr(filesystem, "move_unless_taken", save_first)
    swap.run()
    assert (swap.note.read_text(), swap.displaced()) == ("incoming", ["incom", "old", "saved"])


@posix_only
@pytest.mark.parametrize("fault", [SystemExit, OSError(errno.ENOSPC, "full")])
def test_half_a_copy_is_never_taken_for_a_save(swap, no_links_or_exchange, monkeypatch, fault):
    def copy_half(source, target):
        monkeypatch.setattr(shutil, "copyfileobj", real)
        target.write(source.read(3))
        raise fault

    real = shutil.copyfileobj
    monkeypatch.setattr(shutil, "copyfileobj", copy_half)
    with pytest.raises((SystemExit, OSError)):
        swap.run()
    assert swap.note.read_text() == ("inc" if fault is SystemExit else "old")
    swap.run()
    assert (swap.note.read_text(), swap.displaced()) == ("incoming", ["old"])


@posix_only
def test_macos_is_asked_for_rename_swap(swap, monkeypatch):
    calls = []
    libc = SimpleNamespace(renamex_np=lambda old, new, flags: calls.append((new, flags)))
    monkeypatch.setattr(filesystem, "_libc", lambda: libc)
    swap.run()
    assert calls == [(bytes(swap.note), 2)]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows lets a reader block a rename")
def test_a_swap_waits_for_a_program_that_holds_the_note(swap, monkeypatch):
    with swap.note.open() as scanner:
        with monkeypatch.context() as patch, pytest.raises(PermissionError):
            patch.setattr(filesystem, "HELD_FILE_TIMEOUT", 0)
            swap.run()
        assert (swap.note.read_text(), swap.displaced()) == ("old", ["incoming"])
        has_waited = threading.Event()
        monkeypatch.setattr("time.sleep", lambda _: (scanner.close(), has_waited.set()))
        swap.run()
    assert has_waited.is_set()
    assert (swap.note.read_text(), swap.displaced()) == ("incoming", ["old"])


def test_a_tree_with_read_only_files_is_removed(tmp_path):
    (tmp_path / "objects/ab").mkdir(parents=True)
    (tmp_path / "objects/ab/cd").touch(0o444)
    filesystem.remove_tree(str(tmp_path / "objects"))
    assert not (tmp_path / "objects").exists()


def test_names_that_windows_cannot_store():
    refused = ["a:b.md", "CON.md", "aux/n.md", "Lpt1 .tar.gz", "end.", "end /n.md", "a\\b", "why?"]
    fine = [
        "Console.md",
        "a.b.md",
        "COM10.md",
        "icon.md",
        "語" * 200,
        "Plan.md",
        "Straße",
        "Strasse",
    ]
    rules = NameRules(windows_names=True, ignores_case=True)
    found = rules.unstorable([*refused, *fine, "plan.md", "Kept.md", "kept.md"], ["kept.md"])
    assert sorted(found) == sorted([*refused, "plan.md", "Kept.md"])
    assert "Plan.md" in found["plan.md"]
    assert list(NameRules().unstorable([*refused, "語" * 200, "A", "a"])) == ["語" * 200]


def test_composed_and_decomposed_names_are_twins_on_a_mac():
    rules = NameRules(ignores_case=True, ignores_unicode_form=True)
    assert list(rules.unstorable(["Cre\u0300me.md"], ["cr\u00e8me.md"])) == ["Cre\u0300me.md"]


def test_the_probe_agrees_with_the_disk_and_leaves_nothing(tmp_path):
    (folder := tmp_path / "probed").mkdir()
    rules = NameRules.probe(str(folder))
    assert list(folder.iterdir()) == []
    assert rules.ignores_case == (tmp_path / "PROBED").exists()
    assert rules.windows_names == (sys.platform == "win32")
