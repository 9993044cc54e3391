import queue

from laplasd.daemon import scheduled_job
from laplasd.daemon.background_jobs import BackupNotifier
from laplasd.history.errors import HistoryError
from laplasd.system import login_session, resources


def test_a_job_falls_due_on_waking_and_survives_a_fault(monkeypatch):
    now, runs = [0.0], queue.Queue()
    monkeypatch.setattr(resources, "uptime", lambda: now[0])
    monkeypatch.setattr(scheduled_job, "_LONGEST_WAIT", 0.01)
    monkeypatch.setattr(scheduled_job, "_RETRY_AFTER_FAULT", 0)

    def job():
        runs.put(now[0])
        if now[0] == 3600:
            now[0] += 1
            raise RuntimeError("a fault")

    timed = scheduled_job.ScheduledJob("test", job)
    timed.run_within(3000)
    now[0] = 3600  # an hour asleep
    assert [runs.get(timeout=30), runs.get(timeout=30)] == [3600, 3601]
    timed.stop()


def test_being_offline_is_notified_once_and_only_when_it_lasts(monkeypatch):
    now, notified = [0.0], []
    monkeypatch.setattr(resources, "uptime", lambda: now[0])
    monkeypatch.setattr(login_session, "notify_desktop", lambda *_: notified.append(now[0]))
    notifier, offline = (
        BackupNotifier("/notes", grace_period=100),
        HistoryError("No route.", "Wait.", cause="offline"),
    )
    for now[0] in range(0, 700, 50):
        notifier.report("sync", None if now[0] == 300 else offline)
    assert notified == [100, 450]
