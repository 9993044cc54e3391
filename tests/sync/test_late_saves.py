"""A person saves or renames a note while sync swaps it, or after a crash in the middle of that."""

import errno
import os
import shutil
import sys

import pytest

from laplasd.history.blobs import BlobWriter
from laplasd.history.swap import SwapBatch
from laplasd.system import filesystem
from support import converge, token

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows always has an atomic move")

OLD = "".join(f"line number {n}\n" for n in range(8))
NEW = f"{OLD}from the laptop\n"


class Crash(BaseException):
    pass


def refuse(*_):
    raise OSError(errno.ENOTSUP, "refused")


def crash(*_):
    raise Crash


@pytest.fixture
def before(monkeypatch):
    """Runs each action before one call of a function, in order."""

    def patch(owner, name, *actions):
        real, left = getattr(owner, name), list(actions)

        def call(*arguments, **options):
            if left:
                left.pop(0)()
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, call)

    return patch


@pytest.fixture
def desk(devices):
    """A device whose next sync changes `n.md` from `OLD` to `NEW`."""
    desk, laptop = devices(f"== n.md\n{OLD}")
    laptop.write("n.md", NEW)
    converge(laptop)
    return desk


@pytest.fixture
def crash_in_move(desk, monkeypatch):
    """Syncs on a disk with no atomic move, and crashes once `size` bytes of the note are there."""
    monkeypatch.setattr(filesystem, "_rename", refuse)

    def run(size=None, *, has_links=False):
        real_link, real_copy = os.link, shutil.copyfileobj

        def link(source, target):
            real_link(source, target)
            return target.endswith("n.md") and crash()

        def copy(source, target):
            if "/swap/" not in source.name:
                return real_copy(source, target)
            target.write(source.read(size))
            return crash()

        if not has_links:
            monkeypatch.setattr(os, "link", refuse)
        with monkeypatch.context() as patch, pytest.raises(Crash):
            patch.setattr(*((os, "link", link) if has_links else (shutil, "copyfileobj", copy)))
            desk.sync()

    return run


@pytest.mark.parametrize(("size", "has_links"), [(None, False), (80, False), (None, True)])
def test_a_note_renamed_after_a_crash_is_there_once_and_whole(desk, crash_in_move, size, has_links):
    crash_in_move(size, has_links=has_links)
    (desk / "n.md").rename(desk / "m.md")
    desk.sync()
    assert desk.files() == {"m.md": NEW}


@pytest.mark.parametrize("name", ["n.md", "m.md"])
def test_an_edit_after_a_crash_is_an_edit_of_what_arrived(desk, crash_in_move, name):
    crash_in_move()
    (desk / "n.md").unlink()
    desk.write(name, edited := NEW.replace("the laptop", "the laptop, reworded"))
    desk.sync()
    assert desk.files() == {name: edited}


def test_a_save_that_replaces_a_copy_in_progress_loses_nothing(desk, monkeypatch):
    real = shutil.copyfileobj

    def copy(source, target):
        if "/swap/" in source.name and desk.read("n.md") == "":
            monkeypatch.setattr(shutil, "copyfileobj", real)
            desk.write("n.tmp", "typed\n")
            (desk / "n.tmp").rename(desk / "n.md")
        real(source, target)

    monkeypatch.setattr(filesystem, "_rename", refuse)
    monkeypatch.setattr(os, "link", refuse)
    monkeypatch.setattr(shutil, "copyfileobj", copy)
    desk.sync()
    assert sorted(desk.read("n.md").splitlines()) == sorted([*NEW.splitlines(), "typed"])


def test_a_second_crash_while_an_undone_swap_is_repeated(desk, crash_in_move, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Crash):
        real = SwapBatch.swap
        patch.setattr(SwapBatch, "swap", lambda batch: (real(batch), crash()))
        desk.sync()
    desk.write("n.md", OLD)
    crash_in_move(0)
    desk.sync()
    assert desk.files() == {"n.md": NEW}


def test_a_rename_while_a_late_save_is_merged(desk, before):
    before(
        SwapBatch,
        "swap",
        lambda: desk.write("n.md", f"late\n{OLD}"),
        lambda: (desk / "n.md").rename(desk / "m.md"),
    )
    desk.sync()
    assert desk.files() == {"m.md": f"late\n{NEW}"}


def test_a_second_rename_while_the_first_is_committed(desk, before):
    (desk / "n.md").rename(desk / "m.md")
    before(BlobWriter, "write", lambda: (desk / "m.md").rename(desk / "k.md"))
    desk.sync()
    assert desk.files() == {"k.md": NEW}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells that a file is open")
def test_a_rename_is_not_committed_as_a_deletion_while_the_note_is_being_saved(desk):
    (desk / "n.md").rename(desk / "m.md")
    with open(desk / "m.md", "a"):
        desk.sync()
        assert desk.committed() == ["n.md"]
    desk.sync()
    assert desk.files() == {"m.md": NEW}


def test_a_key_in_a_late_save_is_held_and_never_committed(desk, before):
    before(SwapBatch, "swap", lambda: desk.write("n.md", f"{token()}\n{OLD}"))
    desk.sync()
    desk.sync()
    (copy,) = desk.files().keys() - {"n.md"}
    assert desk.files() == {"n.md": NEW, copy: f"{token()}\n{OLD}"}
    assert list(desk.held()) == [f"secret:{copy}"]
    assert token() not in desk.git("log", "--all", "-m", "-p")


@pytest.mark.parametrize("name", ["n.md", "k.md"])
def test_a_save_or_rename_just_as_a_deferred_rename_arrives(devices, before, name):
    desk, laptop = devices(f"== n.md\n{OLD}")
    (laptop / "n.md").rename(laptop / "m.md")
    desk.write("n.md", f"{token()}\n{OLD}")
    converge(laptop, desk)
    desk.write("n.md", OLD)

    def save():
        (desk / "n.md").rename(desk / name)
        desk.write(name, f"late\n{OLD}")

    before(SwapBatch, "swap", save)
    desk.sync()
    assert desk.files() == {"m.md": f"late\n{OLD}"}
