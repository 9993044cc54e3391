"""An owner's two devices and a colleague edit a shared folder, sync at random, and are killed.

Either remote may be away, and the folder's may be encrypted.
`SHARED_SEEDS=50` runs it for longer.
"""

import os
import random
import signal
import sys
from collections import Counter

import pytest

from encrypted_host import decrypted
from laplasd_indexer.paths import original_of_copy
from shared_folders import bare, notes, objects_in
from support import git

ROUNDS = 8
STEPS = ("exchange.py", "syncer.py", "ref_update.py", "swap.py")
WORDS = ["rice", "plumber", "ferry", "Monday", "garden", "invoice", "bicycle", "tea"]
PLANTED = "walrus"


def edit(rng, device, folder, wrote, deleted):
    """Changes one note in the folder, or writes the planted word where it must stay."""
    text = f"{' '.join(rng.sample(WORDS, 2))} {rng.getrandbits(48):012x}"
    kinds = ["add"] * 5 + ["change", "change", "cut", "rename"]
    kind = rng.choice(kinds + ["outside", "secret", "pin"] * (folder == "Team/"))
    path, other = (f"{folder}{rng.choice('abcde')}.md" for _ in "12")
    if kind == "rename":
        if (device / path).exists() and not (device / other).exists():
            (device / path).rename(device / other)
        return
    if kind in ("outside", "secret"):
        path = f"{'Team/HR/' * (kind == 'secret')}{PLANTED}.md"
    before = device.read(path).splitlines() if (device / path).exists() else []
    after, at = list(before), rng.randrange(len(before) or 1)
    if kind == "pin":
        after.insert(at, f"- pin:: {PLANTED}{text[-12:]}")
    elif kind == "change" and before and "pin" not in before[at]:
        after[at] += f" {text[-12:]}"
    elif kind == "cut" and before:
        del after[at]
    else:
        after.insert(at, f"- {text}" + f" {PLANTED}" * (PLANTED in path))
    wrote.update(set(after) - set(before))
    deleted.update(set(before) - set(after))
    device.write(path, "".join(f"{line}\n" for line in after))


def apart(device, kill_at, name="sync", **parameters):
    """Runs an operation in a child, which is killed before that line of the steps in `STEPS`."""
    steps = iter(range(10**9))

    def trace(frame, *_):
        if not frame.f_code.co_filename.endswith(STEPS):
            return None
        if next(steps) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    if not (child := os.fork()):
        status = 1
        try:
            sys.settrace(None if kill_at is None else trace)
            result = device.call(name, **parameters)
            status = 0 if result["state"] == "ok" else print(result["reason"], flush=True) or 2
            device.opened.close()
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: "synced", 2: "failed", -9: "killed"}[status]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHARED_SEEDS", "2"))))
def test_all_converge_with_every_line_once_and_nothing_private_on_the_host(
    seed, new_device, remote, tmp_path
):
    rng, host, events = random.Random(seed), bare(tmp_path / "team.git"), Counter()
    desk, laptop, colleague = map(new_device, ("desk", "laptop", "colleague"))
    folders = {desk: "Team/", laptop: "Team/", colleague: "Work/" * (seed % 2)}
    wrote, deleted = {"- first"}, set()
    desk.write(".laplas/config.yaml", "redact: {folders: [Team/HR], secret: [pin]}\n")
    for text in (f"- {PLANTED} of the past\n", "- first\n"):
        desk.write("Team/a.md", text)
        assert apart(desk, None, "sync_setup", url=str(remote)) == "synced"
    assert apart(laptop, None, "sync_setup", url=str(remote)) == "synced"
    key = tmp_path / "key" if seed % 4 in (1, 2) else None
    where = {"url": str(host), "key_file": key and str(key), "encrypt": bool(key)}
    for device, folder in folders.items():
        assert apart(device, None, "sync_setup", folder=folder or None, **where) == "synced"

    for _ in range(ROUNDS):
        for device in rng.sample(list(folders), 3):
            for _ in range(rng.randint(0, 3)):
                edit(rng, device, folders[device], wrote, deleted)
            missing = rng.choice([remote, host, *[None] * 6])
            away = missing and missing.rename(tmp_path / "away")
            outcome = apart(device, rng.randrange(1200) if rng.random() < 0.5 else None)
            assert missing or outcome != "failed"
            events[outcome] += 1
            if away:
                away.rename(missing)
    for device in [*folders] * 2:
        assert apart(device, None) == "synced"
    tips = [git(each, "for-each-ref") for each in (remote, host)]
    for device in folders:
        assert apart(device, None) == "synced"
    assert [git(each, "for-each-ref") for each in (remote, host)] == tips
    print("\ncounts:", dict(events))

    assert PLANTED not in objects_in(decrypted(host, key) if key else host)
    final = notes(desk)
    assert notes(laptop) == final
    lines = [(path, line) for path, text in final.items() for line in text.splitlines() if line]
    theirs = notes(colleague, folders[colleague]).items()
    at_home = {p for p in final if original_of_copy(p) and PLANTED in final[p]}
    at_home -= {f"Team/{p}" for p, _ in theirs}
    at_home |= set(map(original_of_copy, at_home))  # its note waits until it is settled
    public = {(p[5:], line) for p, line in lines if PLANTED not in line and p not in at_home}
    there = {(p, line) for p, text in theirs for line in text.splitlines() if line}
    assert public == {(p, line) for p, line in there if f"Team/{p}" not in at_home}
    anywhere = {line for _, line in lines}
    assert (wrote - deleted - anywhere, anywhere - wrote) == (set(), set())
    begun = Counter(tuple(line.split()[:4]) for path, line in lines if not original_of_copy(path))
    assert [line for line, count in begun.items() if count > 1] == []
