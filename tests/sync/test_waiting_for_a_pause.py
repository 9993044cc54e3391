"""In the background, an incoming change waits while its note is being written."""

import os

import pytest

from laplasd.daemon.background_jobs import BackgroundJobs
from laplasd.history.blobs import BlobWriter
from laplasd.history.errors import RecentlySaved
from laplasd.history.sync import syncer
from laplasd.system import notifications, resources
from support import converge

OLD = "".join(f"line number {n}\n" for n in range(8))


@pytest.fixture
def desk(devices, monkeypatch):
    """A device whose next sync adds a line to `n.md`. Any save in the test counts as recent."""
    monkeypatch.setattr(syncer, "QUIET_BEFORE_INCOMING", 3600)
    desk, laptop = devices(f"== n.md\n{OLD}== other.md\n")
    laptop.write("n.md", f"{OLD}from the laptop\n")
    converge(laptop)
    return desk


def sync_in_background(device):
    device.opened.committer.note([""])
    device.opened.syncer.sync(in_background=True)


def test_waiting_commits_nothing_and_ends_with_a_pause_in_that_note(desk):
    head = desk.git("rev-parse", "HEAD")
    desk.write("n.md", f"half a sen\n{OLD}")
    with pytest.raises(RecentlySaved):
        sync_in_background(desk)
    assert desk.git("rev-parse", "HEAD") == head
    os.utime(desk / "n.md", (0, 0))
    desk.write("other.md", "still being written")
    sync_in_background(desk)
    assert desk.read("n.md") == f"half a sen\n{OLD}from the laptop\n"


def test_saves_that_outrun_each_commit_are_no_failure(desk, monkeypatch):
    (desk / "n.md").rename(desk / "renamed.md")
    write = BlobWriter.write

    def write_and_save(*arguments, **options):
        written = write(*arguments, **options)
        desk.write("renamed.md", "more\n" + desk.read("renamed.md"))
        return written

    monkeypatch.setattr(BlobWriter, "write", write_and_save)
    with pytest.raises(RecentlySaved, match=r"renamed\.md"):
        sync_in_background(desk)
    assert desk.opened.syncer.status().state == "ok"


def test_a_wait_that_lasts_is_notified_with_the_notes_name(desk, monkeypatch):
    now, notified = [0.0], []
    monkeypatch.setattr(resources, "uptime", lambda: now[0])
    monkeypatch.setattr(notifications, "notify_desktop", lambda _, text: notified.append(text))
    jobs = BackgroundJobs(desk.opened, syncs=True)
    jobs._sync()
    assert notified == []
    now[0] = desk.opened.device.notify_after
    jobs._sync()
    assert len(notified) == 1
    assert "n.md keeps being saved" in notified[0]
