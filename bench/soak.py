"""A soak test: two devices under edits, queries, sync and time travel.

Memory, descriptors and threads must stay flat, and the index must equal a rebuilt one.
"""

import argparse
import glob
import os
import random
import re
import shutil
import statistics
import tempfile
from contextlib import suppress
from pathlib import Path

from common import LAPLASD, anonymous, isolate, resident, run, unpack
from laplasd.errors import LaplasdError
from laplasd.serve.client import connect
from laplasd.system import locations
from laplasd_indexer.paths import original_of_copy

WORDS = ("sync", "graph view", "plugin", "how do I link notes?", "tag:x OR them", "vualt")
QUERIES_PER_SAVE, SAVES_PER_COMMIT, SAVES_PER_SYNC = 5, 50, 100
QUERY_WEIGHTS = {
    "find": 84,
    "recall_why": 12,
    "panel": 1,
    "route_recall": 1,
    "recall": 1,
    "related": 0.4,
    "history": 0.3,
    "the past": 0.3,
}
MAX_GROWTH = 0.05


def call(vault: Path, name: str, /, **given: object) -> dict[str, object]:
    """On a connection of its own, as a command would."""
    client = connect(str(vault))
    assert client
    with client:
        return client.call(name, given)


def notes_in(vault: Path) -> list[str]:
    paths = glob.glob("**/*.md", root_dir=vault, recursive=True)  # unlike `rglob`, not in `.git`
    return sorted(path for path in paths if not path.startswith("laplas/"))


def settle_conflicts(vault: Path) -> None:
    """Both devices rewrite the same lines. Left alone, the copies would double a small vault."""
    for copy in filter(original_of_copy, notes_in(vault)):
        call(vault, "sync_resolve", path=copy, keep="mine")


def save(rng: random.Random, vault: Path, notes: list[str], number: int) -> None:
    """Mostly edits a note. Now and then it renames one, or adds a memory."""
    note, other = (vault / path for path in rng.sample(notes, 2))
    with suppress(FileNotFoundError):  # it has just been renamed
        if number % 200 == 1:
            note.rename(note.with_name(f"Renamed {number}.md"))
        elif number % 200 == 2:
            call(vault, "remember", text=f"Step {number} was about {other.stem}.")
        else:
            kept = note.read_text().partition("\n\nSoak ")[0]
            note.write_text(f"{kept}\n\nSoak {number} >>because: [[{other.stem}]]\n")


def query(rng: random.Random, vault: Path, notes: list[str], words: list[str], age: int) -> None:
    """Asks one question. History is at least `age` commits deep."""
    start, note = rng.randrange(len(words)), rng.choice(notes)
    text = " ".join(words[start : start + rng.randint(1, 3)])
    name = rng.choices(list(QUERY_WEIGHTS), list(QUERY_WEIGHTS.values()))[0]
    try:
        if name == "the past":
            at = f"HEAD~{rng.randint(0, age)}"
            call(vault, "find", query=text, at=at)
            call(vault, "recall_why", entity=note, at=at)
        elif name in ("find", "recall", "route_recall"):
            call(vault, name, query=text)
        else:
            call(vault, name, entity=note)
    except LaplasdError as failure:
        if failure.code != "not_found":  # a renamed note
            raise


def answers(vault: Path) -> list[object]:
    found = [call(vault, "find", query=query, k=30, fresh=True)["cards"] for query in WORDS]
    return [call(vault, "match", limit=5000)["cards"], call(vault, "lint")["problems"], *found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, help="a vault, as a folder or a tar archive")
    parser.add_argument("--saves", type=int, default=20_000)
    given, rng = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        isolate(work := Path(folder).resolve())
        one, two = unpack(given.notes, work / "one", 1), work / "two"
        texts = ((one / path).read_text() for path in notes_in(one))
        words = [word for text in texts for word in re.findall(r"[^\W\d_]{3,}", text)]
        run("git", "init", "--bare", remote := work / "remote.git")
        run(*LAPLASD, "sync", "setup", remote, "--vault", one)
        run(*LAPLASD, "clone", remote, two)
        for vault in (one, two):
            pace = ("--commit-after", "3600", "--sync-every", "30")
            run(*LAPLASD, "start", "--vault", vault, *pace)
        pid, samples = int(str(call(one, "ping")["pid"])), list[tuple[float, ...]]()
        try:
            for number in range(given.saves):
                if number and number % SAVES_PER_SYNC == 0:
                    save(rng, two, notes_in(two), 0)
                    # At this pace no note is ever quiet, so the background would merge nothing.
                    for vault in (two, one, two):
                        call(vault, "sync")
                if number % SAVES_PER_COMMIT == 0:
                    call(one, "commit")
                    settle_conflicts(one)
                    notes = [path for path in notes_in(one) if not original_of_copy(path)]
                save(rng, one, notes, number)
                call(one, "find", query=f"Soak {number}", k=1, fresh=True)
                for _ in range(QUERIES_PER_SAVE - 1):
                    query(rng, one, notes, words, number // SAVES_PER_COMMIT)
                counts = (len(os.listdir(f"/proc/{pid}/{kind}")) for kind in ("fd", "task"))
                samples.append((resident(pid) / 1e6, anonymous(pid) / 1e6, *counts))
                if number % 500 == 499:
                    print(f"{number + 1:,} saves: {samples[-1][0]:.1f} MB", end=", ")
                    print(f"{samples[-1][1]:.1f} of them anonymous", flush=True)
            states = [call(vault, "sync")["state"] for vault in (one, two, one)]
            grown = answers(one)
            run(*LAPLASD, "stop", "--vault", one)
            shutil.rmtree(locations.cache_folder(str(one)))
            run(*LAPLASD, "start", "--vault", one)
            is_same = grown == answers(one)
        finally:
            for vault in (one, two):
                run(*LAPLASD, "stop", "--vault", vault)
        size = len(samples) // 10
        for name, values in zip(
            ("MB", "Anonymous MB", "descriptors", "threads"),
            zip(*samples, strict=True),
            strict=True,
        ):
            tenths = [statistics.median(values[n * size : (n + 1) * size]) for n in range(10)]
            print(f"{name}, by tenth of the run: {' '.join(f'{each:.0f}' for each in tenths)}")
            if name.endswith("MB"):
                growth = tenths[-1] / statistics.median(values[size - size // 10 : size]) - 1
                verdict = "met" if growth < MAX_GROWTH else "MISSED"
                print(f"After the first tenth: {growth:+.1%}, target {MAX_GROWTH:.0%}: {verdict}")
        heads = {run("git", "rev-parse", "HEAD", cwd=vault) for vault in (one, two)}
        commits = run("git", "rev-list", "--count", "HEAD", cwd=one).strip()
        merges = run("git", "rev-list", "--count", "--merges", "HEAD", cwd=one).strip()
        print(f"{len(samples):,} saves, {commits} commits, of which {merges} are merges")
        print(f"Sync: {states}, in step: {len(heads) == 1}")
        print(f"The index equals a rebuild: {is_same}")


if __name__ == "__main__":
    main()
