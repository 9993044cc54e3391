"""Compares an encrypted remote with a plain one after 5,000 pushes: sync, clone and size."""

import random
import shutil
import tempfile
from functools import partial
from pathlib import Path

import pygit2

from common import LAPLASD, arguments, daemon, isolate, report, run, seconds, unpack
from laplasd.device.settings import DeviceSettings
from laplasd.history.committer import Committer
from laplasd.history.sync.connecting import open_remote

PUSHES = 5000
SYNCS_TIMED = 64  # enough to include folds


def push_edits(vault: Path) -> None:
    """Commits one line at a time, and hands each commit to the remote as a sync would."""
    rng, notes, store = random.Random(0), sorted(vault.rglob("*.md")), pygit2.Repository(vault)
    session = Committer(str(vault), DeviceSettings(), lambda: None).adopt()
    remote, author = open_remote(session, "origin", session.repository.git), store.default_signature
    for number in range(PUSHES):
        note = rng.choice(notes)
        note.write_bytes(note.read_bytes() + b"\nLine %d." % number)
        store.index.add(note.relative_to(vault))
        tree, parents = store.index.write_tree(), [store.head.target]
        remote.push(
            str(store.create_commit("HEAD", author, author, f"Edit {note.stem}", tree, parents))
        )
    store.index.write()


def packed(remote: Path) -> int:
    run("git", "repack", "-adf", cwd=remote)
    return sum(pack.stat().st_size for pack in remote.glob("objects/pack/*.pack"))


def main() -> None:
    given = arguments(__doc__, runs=3)
    with tempfile.TemporaryDirectory() as folder:
        isolate(work := Path(folder).resolve())
        ours, plain = (unpack(given.notes, work / "encrypted", 1), work / "plain")
        hosts, key = (work / "encrypted.git", work / "plain.git"), ("--key-file", str(work / "key"))
        for host in hosts:
            run("git", "init", "--bare", "--initial-branch=main", host)
            run("git", "config", "receive.autoGc", "false", cwd=host)
        run(*LAPLASD, "sync", "setup", hosts[0], "--encrypt", *key, "--vault", ours)
        push_edits(ours)
        run("git", "gc", cwd=ours)
        run("git", "clone", ours, plain)
        run("git", "remote", "remove", "origin", cwd=plain)
        run(*LAPLASD, "sync", "setup", hosts[1], "--vault", plain)

        report("Size of the remote", [packed(hosts[0])], [packed(hosts[1])], 3, "MB")

        clones: tuple[list[float], list[float]] = [], []
        for number in range(given.runs):
            for times, host, options in zip(clones, hosts, (key, ()), strict=True):
                copy = work / f"{host.stem}-{number}"
                times.append(seconds(partial(run, *LAPLASD, "clone", host, copy, *options)))
                shutil.rmtree(copy)
        report(f"Clone after {PUSHES:,} pushes", *clones, 3)

        syncs: tuple[list[float], list[float]] = [], []
        with daemon(ours) as one, daemon(plain) as other:
            for number in range(SYNCS_TIMED):
                for times, vault, client in zip(syncs, (ours, plain), (one, other), strict=True):
                    (vault / "Timed.md").write_text("A line.\n" * (number + 1))
                    client.call("index")
                    times.append(seconds(partial(client.call, "sync")))
                    assert client.call("status")["sync"]["unpushed"] == 0
        report("Sync of one note", *syncs, 1.5)
        report("All those syncs together", [sum(syncs[0])], [sum(syncs[1])], 1.5)


if __name__ == "__main__":
    main()
