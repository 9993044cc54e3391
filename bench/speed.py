"""Measures speed and memory against peers, at one and ten copies of a vault.

It needs Node, git and ripgrep.
"""

import itertools
import random
import shutil
import statistics
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import history
from common import (
    LAPLASD,
    arguments,
    cpu_seconds,
    daemon,
    isolate,
    report,
    resident,
    run,
    seconds,
    unpack,
)
from laplasd.serve.client import Client
from laplasd.system import locations
from peers import Fts5, MiniSearch
from queries import wide_set

QUERIES = ("sync", "internal links", "graph view", "plugin", "daily notes", "publish site")
SAVES, BURST, IDLE = 40, 5000, 20
TARGETS = {  # at 1x and 10x
    "cold": (0.5, 0.5),
    "warm": (0.15, 0.1),
    "find": (0.5, 0.2),
    "wide": (1, 0.33),
    "save": (0.5, 0.07),
    "commit": (0.75, 0.33),
    "memory": (0.33, 0.33),
}
_words = (f"zq{number}x" for number in itertools.count())


def indexing(vault: Path, mini: MiniSearch, runs: int, targets: dict[str, float]) -> float:
    """Returns MiniSearch's resident memory."""
    index = partial(run, *LAPLASD, "index", "--vault", vault)
    run(*LAPLASD, "--version")
    cold, warm, theirs = [], [], []
    for _ in range(runs):
        shutil.rmtree(locations.cache_folder(str(vault)), ignore_errors=True)
        cold.append(seconds(index))
        warm.append(seconds(index))
        theirs.append(mini.index(vault))
    report(
        "Cold index, against MiniSearch's", cold, [e["seconds"] for e in theirs], targets["cold"]
    )
    report("Index with nothing changed, against a cold one", warm, cold, targets["warm"])
    return statistics.median(each["bytes"] for each in theirs)


def finding_widely(client: Client, fts5: Fts5, vault: Path, target: float) -> None:
    """Asks each query once. Brief and full cards have different sets, so that neither is warm."""
    for is_brief in (True, False):
        asked = [(q, kind) for kind, its in wide_set(vault, seed=is_brief).items() for q in its]
        random.Random(0).shuffle(asked)
        ours, theirs = [], []
        for query, kind in asked:
            ours.append(seconds(partial(client.call, "find", {"query": query, "brief": is_brief})))
            theirs.append(seconds(partial(fts5.with_snippets, fts5.translated(query, kind))))
        name = f"find on {len(asked)} distinct queries, {'brief' if is_brief else 'full cards'}"
        medians = [[statistics.median(side)] for side in (ours, theirs)]
        report(f"{name}, median", medians[0], medians[1], target if is_brief else 2 * target)
        slowest = [[statistics.quantiles(side, n=100)[98]] for side in (ours, theirs)]
        report(f"{name}, 99th percentile", slowest[0], slowest[1], None)


def finding(client: Client, vault: Path, targets: dict[str, float]) -> None:
    fts5 = Fts5(vault)
    finding_widely(client, fts5, vault, targets["wide"])
    ours, theirs = [], []
    for _ in range(30):
        ours.append(seconds(lambda: [client.call("find", {"query": q}) for q in QUERIES]))
        theirs.append(seconds(lambda: [fts5.with_snippets(query) for query in QUERIES]))
    each = [[total / len(QUERIES) for total in side] for side in (ours, theirs)]
    report("find of six common queries, repeated, against FTS5", each[0], each[1], targets["find"])
    command = partial(run, *LAPLASD, "find", "sync", "--vault", vault)
    pairs = [(seconds(command), seconds(partial(run, sys.executable, "-c", ""))) for _ in range(30)]
    report(
        "laplasd find, against a bare Python start", [a for a, _ in pairs], [b for _, b in pairs], 3
    )


def save_to_found(client: Client, note: Path) -> float:
    word, text = next(_words), note.read_bytes()

    def save_and_find() -> None:
        note.write_bytes(text + f"\n{word} [[{word} page]]\n".encode())
        assert len(client.call("find", {"query": word, "fresh": True})["cards"]) == 1

    return seconds(save_and_find)


def saving(client: Client, vault: Path, target: float) -> None:
    notes = sorted(vault.rglob("*.md"))
    ours, theirs = [], []
    for note in notes[:: max(1, len(notes) // SAVES)]:
        ours.append(save_to_found(client, note))
        theirs.append(seconds(partial(run, "rg", "-il", "sync", vault)))
    report("Save until found, against one ripgrep scan", ours, theirs, target)


def idling(pid: int) -> None:
    time.sleep(5)
    before = cpu_seconds(pid)
    time.sleep(IDLE)
    print(f"Idle, share of one core: {(cpu_seconds(pid) - before) / IDLE:.2%}  target 0.2%")


def bursting(client: Client, vault: Path) -> None:
    """Times queries at a person's pace, while another process rewrites many notes."""

    def percentile(is_over: threading.Event) -> float:
        times = []
        for query in itertools.cycle(QUERIES):
            times.append(seconds(partial(client.call, "find", {"query": query})))
            if is_over.wait(0.01) and len(times) > 1:
                break
        return statistics.quantiles(times, n=100, method="inclusive")[98]

    def burst(is_over: threading.Event) -> None:
        notes = f"find . -name '*.md' -print0 | head -zn {BURST}"
        run("sh", "-c", f"{notes} | xargs -0 sed -i '$a {next(_words)}'", cwd=vault)
        run(*LAPLASD, "index", "--vault", vault)
        is_over.set()

    busy, idle = [], []
    for _ in range(3):
        threading.Timer(4, (is_over := threading.Event()).set).start()
        idle.append(percentile(is_over))
        threading.Thread(target=burst, args=[is_over := threading.Event()]).start()
        busy.append(percentile(is_over))
    report(f"99th percentile of find while {BURST:,} files change, against idle", busy, idle, 10)


def why(vault: Path) -> None:
    """Times `recall_why` among 100,000 edges: chains six deep, and four times as many others."""
    rng = random.Random(0)
    vault.mkdir()
    for file in range(100):
        lines = []
        for n in range(file * 207, (file + 1) * 207):
            lines += [f"[[E{n}]] ->(derived-from) [[E{n + 1}]]"] * (n % 7 < 6)
            lines += (f"[[E{n}]] ->(uses) [[E{rng.randrange(20_700)}]]" for _ in range(4))
        (vault / f"{file}.lmd").write_text("\n".join(lines))
    with daemon(vault) as client:
        asked = ({"entity": f"E{7 * n}"} for n in range(500))
        ours = [seconds(partial(client.call, "recall_why", each)) for each in asked]
        pings = [seconds(partial(client.call, "ping")) for _ in ours]
    report("recall_why, six deep among 100,000 edges, against ping", ours, pings, 5)


def measure(vault: Path, mini: MiniSearch, runs: int, targets: dict[str, float]) -> None:
    theirs = indexing(vault, mini, runs, targets)
    history.commits(vault, targets["commit"])
    with daemon(vault) as client:
        pid = client.call("ping")["pid"]
        finding(client, vault, targets)
        saving(client, vault, targets["save"])
        report(
            "Resident memory, against MiniSearch's",
            [resident(pid)],
            [theirs],
            targets["memory"],
            "MB",
        )
        idling(pid)
        bursting(client, vault)


def main() -> None:
    given = arguments(__doc__, runs=5, copies=[1, 10])
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        isolate(work)
        mini = MiniSearch(work)
        for copies in given.copies:
            print(f"{copies}×", flush=True)
            targets = {name: pair[copies > 1] for name, pair in TARGETS.items()}
            vault = unpack(given.notes, work / f"x{copies}", copies)
            measure(vault, mini, given.runs if copies == 1 else max(1, given.runs // 2), targets)
        why(work / "graph")


if __name__ == "__main__":
    main()
