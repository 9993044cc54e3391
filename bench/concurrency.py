"""`find`, `status` and a save on other connections, while a regex search runs to its time limit."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import arguments, daemon, isolate, report, seconds, unpack
from laplasd.serve.client import Client, connect

SLOW_NOTE = "a" * 5000 + "!"
SLOW_QUERY = "/^(a|aa)+$/ path:Slow"
HEAD_START = 0.2  # seconds, so that the regex is surely running
TARGET = 0.25


def slow_search(vault: Path) -> None:
    client = connect(str(vault))
    assert client
    with client:
        notices = client.call("find", {"query": SLOW_QUERY})["notices"]
    assert "stopped" in notices[0], notices


def save(client: Client, vault: Path) -> None:
    with (vault / "Saved.md").open("a") as note:
        note.write("walrus\n")
    assert client.call("find", {"query": "walrus path:Saved", "fresh": True})["cards"]


def main() -> None:
    given = arguments(__doc__, runs=5)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        isolate(work := Path(folder).resolve())
        vault = unpack(given.notes, work / "vault", 1)
        (vault / "Slow.md").write_text(SLOW_NOTE)
        with daemon(vault) as client:
            client.call("status")
            jobs: dict[str, Callable[[], object]] = {
                "find": lambda: client.call("find", {"query": "graph view"}),
                "status": lambda: client.call("status"),
                "save": lambda: save(client, vault),
            }
            for name, job in jobs.items():
                ours, regex = [], []
                for _ in range(given.runs):
                    searching = pool.submit(seconds, lambda: slow_search(vault))
                    time.sleep(HEAD_START)
                    ours.append(seconds(job))
                    regex.append(searching.result())
                report(f"{name}, against the regex search that it overlaps", ours, regex, TARGET)


if __name__ == "__main__":
    main()
