"""The sources of file events. macOS is a stand-in here, unless these tests run on a Mac."""

import errno
import queue
import sys
from types import SimpleNamespace

import pytest
from watchdog import events
from watchdog.observers.api import ObservedWatch

from laplasd.system import file_events, locations


class Heard(queue.Queue):
    on_change = queue.Queue.put

    def on_events_lost(self, reason):
        self.put("lost")

    def on_failure(self, error):
        self.put(error.errno)


def heard_for(root, *happenings):
    idle = SimpleNamespace(schedule=lambda *_, **__: None, start=lambda: None)
    source = file_events.ObserverEvents(root, heard := Heard(), idle)
    for event in happenings:
        source.dispatch(event)
    return list(heard.queue)


def test_this_system_reports_a_save(vault):
    (vault / "a").mkdir()
    source = file_events.watch(locations.real_path(vault.root), heard := Heard(), lambda _: True)
    vault.write("a/é.md", "text")
    while heard.get(timeout=60) != "a/é.md":
        pass
    source.close()


def test_the_root_may_be_reported_in_another_case_or_unicode_form():
    saved = events.FileModifiedEvent("/Users/ann/Cre\u0300me/Trips/n.md")
    assert heard_for("/users/ann/cr\u00e8me", saved) == ["Trips/n.md"]
    assert heard_for("/users/ann/other", saved) == [""]


def test_what_each_kind_of_event_asks_for():
    assert heard_for(
        "/v",
        events.FileMovedEvent("/v/a/plan.md", "/v/a/Plan.md"),
        events.FileAttribEvent("/v/copied over.md"),
        events.DirModifiedEvent("/v/a"),
        events.FileMovedEvent("/v/.git/index.lock", "/v/.git/index"),
        events.EventsLostEvent("/v"),
        events.DirDeletedEvent("/v"),
    ) == ["a", "a", "copied over.md", "lost", errno.ENOENT]


@pytest.mark.skipif(sys.platform == "darwin", reason="a Mac cannot be made to drop events")
@pytest.mark.parametrize(("flags", "is_lost"), [(0x1, True), (0x4, True), (0x11000, False)])
def test_fsevents_drops_are_reported(monkeypatch, flags, is_lost):
    native = SimpleNamespace(Stream=lambda *_, **__: None, NativeEvent=lambda *_: None)
    monkeypatch.setitem(sys.modules, "_watchdog_fsevents", native)
    from laplasd.system.fsevents import DropReportingEmitter

    emitter = DropReportingEmitter(sent := queue.Queue(), ObservedWatch("/v", recursive=True))
    emitter.queue_events = lambda *_: None
    emitter.events_callback(["/v/a"], [1], [flags], [1])
    assert [type(event) for event, _ in sent.queue] == [events.EventsLostEvent] * is_lost
