"""A cold index against MiniSearch's, and save-to-found at two sizes of vault. Needs Node."""

import itertools
import shutil
import tempfile
from pathlib import Path

from common import LAPLASD, arguments, daemon, isolate, report, run, seconds, unpack
from laplasd import places
from laplasd.serve.client import Client

SAVES = 100
_words = (f"zq{number}x" for number in itertools.count())


def cold_index(vault: Path, work: Path, runs: int) -> None:
    peer = shutil.copy(Path(__file__).with_name("minisearch.mjs"), work)
    run("npm", "install", "--prefix", work, "minisearch@7.2")
    index = (*LAPLASD, "index", "--vault", str(vault))
    run(*index)
    cold, warm, theirs = [], [], []
    for _ in range(runs):
        shutil.rmtree(places.cache_folder(str(vault)))
        cold.append(seconds(lambda: run(*index)))
        warm.append(seconds(lambda: run(*index)))
        theirs.append(float(run("node", peer, vault)))
    report("Cold index, whole process, against MiniSearch's indexing", cold, theirs, 0.6)
    report("Index with nothing changed, against a cold one", warm, cold, None)


def save_to_found(client: Client, note: Path) -> float:
    word, text = next(_words), note.read_bytes()

    def save_and_find() -> None:
        note.write_bytes(text + f"\n{word} [[{word} page]]\n".encode())
        assert len(client.call("find", {"query": word, "fresh": True})["cards"]) == 1

    return seconds(save_and_find)


def saves(small: Path, large: Path) -> None:
    notes = sorted(small.rglob("*.md"))
    twins = sorted((large / "copy0").rglob("*.md"))
    with daemon(small) as one, daemon(large) as ten:
        pairs = [
            (save_to_found(ten, twins[number]), save_to_found(one, notes[number]))
            for number in range(0, len(notes), max(1, len(notes) // SAVES))
        ]
    at_ten, at_one = zip(*pairs, strict=True)
    report("Save until found, ten copies against one", at_ten, at_one, 1.25)


def main() -> None:
    given = arguments(__doc__, runs=5)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        isolate(work)
        small = unpack(given.notes, work / "one", 1)
        cold_index(small, work, given.runs)
        saves(small, unpack(given.notes, work / "ten", 10))


if __name__ == "__main__":
    main()
