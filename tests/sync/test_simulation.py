"""Three devices and a phone edit and sync at random, are killed, and are saved to while they sync.

In a round, each device edits and then tries to sync. `bench/simulation.py` gives the long form.
Plain notes are edited by line, renamed and deleted. Structured ones get templated sections, tables,
properties and moved blocks. Tokens are pasted and removed, and passwords are pushed and purged.
Every other run is on a disk without hard links or atomic exchange. Some runs have an encrypted
remote, and so no phone.
"""

import errno
import json
import os
import random
import signal
import sys
from collections import Counter

import pytest

import structured_notes
from encrypted_host import decrypted, seen_by_host
from laplasd.device.settings import DeviceSettings
from laplasd.history import deferred
from laplasd.history.committer import Committer
from laplasd.history.errors import HistoryError
from laplasd.history.review import review
from laplasd.history.sync import encrypted
from laplasd.history.sync.connecting import Address
from laplasd.history.sync.syncer import Syncer
from laplasd.redaction import NoteRedactor
from laplasd.system import filesystem
from laplasd_indexer import Settings
from laplasd_indexer.paths import original_of_copy
from plain_git import Phone, purge
from support import everything_in, git, token

ROUNDS_A_SEED = 20
SEEDS = int(os.environ.get("SIMULATED_ROUNDS", "80")) // ROUNDS_A_SEED
NAMES = [f"{folder}{name}.md" for folder in ("", "one/", "two/") for name in "abc"]
WORDS = ["rice", "plumber", "ferry", "walrus", "Monday", "garden", "invoice", "bicycle", "tea"]
STEPS = (
    *("swap.py", "ref_update.py", "late_saves.py", "checkout.py", "exchange.py", "filesystem.py"),
    *("deferred.py", "encrypted.py", "bundle_store.py"),
)
MOST_STEPS = 1500
TOKEN = token()
STRUCTURED = "kept/deep/meetings.md"
MISSING_CALLS = [None, errno.ENOTSUP, None, errno.EPERM]


def lines_of(file):
    return file.read_text().splitlines() if file.exists() else []


def new_text(rng):
    return f"{' '.join(rng.sample(WORDS, 2))} {rng.getrandbits(48):012x}"


def edit(rng, root, journal):
    """One atomic change by a person. The journal gets each line that it wrote or deleted."""
    notes = sorted(p for p in root.glob("[!.]*/*.md") if not original_of_copy(p.name))
    notes += sorted(p for p in root.glob("*.md") if not original_of_copy(p.name))
    notes = [p for p in notes if "password" not in p.name]
    fresh = root / rng.choice(NAMES)
    kind = rng.choice(
        ["add"] * 6
        + ["create", "create", "change", "change", "cut", "move", "rename", "delete", "paste"]
    )
    file = fresh if kind == "create" or not notes else rng.choice(notes)
    if rng.random() < 0.4 and lines_of(root / STRUCTURED):
        kind, file = "structure", root / STRUCTURED
    before = lines_of(file)
    after, at = list(before), rng.randrange(len(before) or 1)
    text = new_text(rng)
    fresh.parent.mkdir(exist_ok=True)
    if kind == "rename" and before:
        return None if fresh.exists() else file.rename(fresh)
    if kind == "structure":
        after = structured_notes.edited(rng, before)
    elif kind == "delete" and before:
        after = None
    elif kind == "change" and before and TOKEN not in before[at]:
        after[at] += f" {text}"
    elif kind == "paste":
        after.insert(at, f"- {TOKEN}")
    elif kind == "cut" and before:
        del after[at]
    elif kind == "move" and before:
        after.insert(rng.randrange(len(before)), after.pop(at))
    else:
        after.insert(rng.randint(0, len(before)), "\t" * rng.randint(0, 1) + f"- {text}")
    with open(journal, "a") as log:
        log.writelines(f"wrote {line}\n" for line in set(after or ()) - set(before))
        log.writelines(f"deleted {line}\n" for line in set(before) - set(after or ()))
    if after is None:
        return file.unlink()
    written = file if rng.random() < 0.5 else file.with_suffix(".tmp")
    written.write_text("".join(f"{line}\n" for line in after))
    return written.rename(file)


def with_token(device):
    return {path: text for path, text in device.files().items() if TOKEN in text}


def remove_tokens(device):
    for path, text in with_token(device).items():
        device.write(path, "".join(line for line in text.splitlines(True) if TOKEN not in line))


def opened(root):
    committer = Committer(str(root), DeviceSettings(), lambda: NoteRedactor(Settings()))
    return committer, Syncer(committer, DeviceSettings(), pytest.fail)


def answer(root, kind, verdict):
    """Gives a verdict on each item of this kind, and returns how many there were."""
    committer, syncer = opened(root)
    items = [each for each in committer.held if each.item.startswith(kind)]
    for each in items:
        review(committer, syncer, each.item, each.paths, is_accepted=verdict == "accept")
    return len(items)


def sync(root, address=None):
    """Syncs, and follows any rewrite."""
    _, syncer = opened(root)
    if address:
        syncer.set_up(address)
        syncer.allow()
    try:
        syncer.sync()
    except HistoryError:
        if not answer(root, "rewritten", "accept"):
            raise


def troubled_sync(rng, root, journal, is_offline):
    """In a child, which may be killed or saved to before any line of the steps in `STEPS`."""
    save_at = {rng.randrange(MOST_STEPS) for _ in range(rng.choice([0, 1, 3, 8]))}
    kill_at = rng.randrange(MOST_STEPS) if rng.random() < 0.5 else None
    own_rng, steps = random.Random(rng.random()), iter(range(10**9))

    def trace(frame, *_):
        if not frame.f_code.co_filename.endswith(STEPS):
            return None
        step = next(steps)
        if step in save_at:
            edit(own_rng, root, journal)
            with open(journal, "a") as log:
                log.write("event save during sync\n")
        if step == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    if not (child := os.fork()):
        status = 1
        try:
            if is_offline:
                os.environ["GIT_ALLOW_PROTOCOL"] = "none"
            sys.settrace(trace)
            sync(root)
            status = 0
        except HistoryError as error:
            status = 2 if is_offline or error.state == "paused" else print(error) or 1
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: "synced", 2: "offline" if is_offline else "put off", -9: "killed"}[status]


def remove_links_and_exchange(monkeypatch, number):
    def refuse(*_, **__):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(filesystem, "_rename", refuse)
    monkeypatch.setattr(os, "link", refuse)


class World:
    """What happens between the rounds. Each method returns the name of what it did."""

    def __init__(self, rng, devices, remote, journal, key_file=None):
        self.rng, self.devices, self.remote, self.journal = rng, devices, remote, journal
        self.purged, self.leaked = [TOKEN], None
        self.chances = {
            self.password_leaks_or_is_purged: 0.15,
            self.all_but_held_files_arrive: 0.25,
        }
        self.key_file = key_file
        self.phone = None if key_file else Phone(remote.parent / "phone", remote, rng, journal)
        if self.phone:
            self.chances = {
                self.phone_backs_up: 0.6,
                self.phone_pushes_old_files: 0.1,
                self.branch_is_renamed: 0.03,
            } | self.chances

    def readable_remote(self):
        return decrypted(self.remote, self.key_file) if self.key_file else self.remote

    def phone_backs_up(self):
        return self.phone.back_up(new_text(self.rng))

    def phone_pushes_old_files(self):
        sync((device := self.rng.choice(self.devices)).root)
        remove_tokens(device)
        sync(device.root)
        answer(device.root, "overwritten", "accept")  # lines that were cut on purpose
        self.phone.push_old_files(new_text(self.rng))
        sync(device.root)
        answer(device.root, "overwritten", "reject")
        sync(device.root)
        return "phone pushed old files"

    def branch_is_renamed(self):
        git(self.remote, "branch", "--move", self.phone.branch, f"b{self.rng.getrandbits(16)}")
        return "branch renamed"

    def password_leaks_or_is_purged(self):
        device = self.rng.choice(self.devices)
        if not self.leaked:
            self.leaked = f"password{len(self.purged)}.md", f"the safe: {new_text(self.rng)}"
            device.write(*self.leaked)
            sync(device.root)
            return "password pushed"
        (path, text), self.leaked = self.leaked, None
        self.purged.append(text)
        if not self.phone:
            sync(device.root)
            purge(device, path)
            sync(device.root)
            return "purged on a device"
        self.phone.start_again()
        if self.rng.random() < 0.5:
            purge(self.phone, path)
            self.phone.push((), "--force")
            return "purged on the phone"
        sync(device.root)
        purge(device, path)
        self.phone.back_up(new_text(self.rng))
        sync(device.root)
        self.phone.start_again()
        return "purged on a device"

    def all_but_held_files_arrive(self):
        one, other = self.rng.sample(self.devices, 2)
        held = set()
        for device in (one, other, one):
            sync(device.root)
            if with_token(device):
                session = opened(device.root)[0].adopt()
                held |= uncommitted(device)
                held |= deferred.read(session.repository, session.store).keys()
        assert {path for path, _ in one.files().items() ^ other.files().items()} <= held
        return "arrival checked with a hold" if held else "arrival checked"


def uncommitted(device):
    """The files that hold a token, and those that may be their old names."""
    changed = device.git("status", "--porcelain", "-z", "-uall").split("\0")[:-1]
    return {line[3:] for line in changed if line[1] == "D"} | with_token(device).keys()


@pytest.mark.parametrize(
    ("seed", "kind"),
    [(seed, "plain") for seed in range(SEEDS)]
    + [(seed, "encrypted") for seed in range(SEEDS // 2)],
)
def test_devices_converge_keep_every_line_once_and_in_its_place_and_leak_nothing(
    seed, kind, new_vault, remote, tmp_path, monkeypatch
):
    rng, journal, events = random.Random(seed), tmp_path / "journal", Counter()
    if error := MISSING_CALLS[seed % len(MISSING_CALLS)]:
        remove_links_and_exchange(monkeypatch, error)
    key_file = tmp_path / "key" if kind == "encrypted" else None
    address = Address(str(remote), bool(key_file), key_file and str(key_file))
    monkeypatch.setattr(encrypted, "FOLD_AFTER", 4)
    devices = [new_vault(name) for name in "abc"]
    offline_until = dict.fromkeys(devices, 0)
    first = structured_notes.new_note(rng)
    devices[0].write(STRUCTURED, "".join(f"{line}\n" for line in first))
    journal.write_text("".join(f"wrote {line}\n" for line in first))
    for device in devices:
        edit(rng, device.root, journal)
        sync(device.root, address)
    world = World(rng, devices, remote, journal, key_file)
    for now in range(ROUNDS_A_SEED):
        for device in rng.sample(devices, 3):
            for _ in range(rng.randint(0, 3)):
                edit(rng, device.root, journal)
            if rng.random() < 0.2:
                remove_tokens(device)
            if rng.random() < 0.08:
                offline_until[device] = now + rng.randint(1, 5)
            events["syncs with a hold"] += bool(with_token(device))
            events[troubled_sync(rng, device.root, journal, now < offline_until[device])] += 1
        events.update(happen() for happen, chance in world.chances.items() if rng.random() < chance)
        pushed = everything_in(world.readable_remote())
        assert [secret for secret in world.purged if secret in pushed] == []
    for device in devices * 3:
        remove_tokens(device)
        sync(device.root)
    if key_file:
        seen = seen_by_host(remote)
        planted = (*(word for word in WORDS if len(word) > 5), "meetings", "password", "Laplas-")
        assert [word for word in planted if word.encode() in seen] == []
        git(remote, "fsck", "--strict")
    remote = world.readable_remote()
    assert [secret for secret in world.purged if secret in everything_in(remote)] == []

    final = devices[0].files()
    for device in devices:
        assert (device.files(), device.git("status", "--porcelain")) == (final, "")
        assert device.git("rev-parse", "HEAD") == git(remote, "rev-parse", "HEAD")
        device.git("fsck", "--strict")
    git(remote, "fsck", "--strict")
    # Indentation is not compared, since a child follows a list item that is indented anew.
    entries = [entry.split(maxsplit=1) for entry in lines_of(journal) if entry.split()[1:]]
    wrote, deleted = (
        {line for verb, line in entries if verb == each and TOKEN not in line}
        for each in ("wrote", "deleted")
    )
    wrote.update(world.leaked[1:] if world.leaked else ())
    in_notes = Counter(
        line
        for path, text in final.items()
        if not original_of_copy(path) and path != STRUCTURED
        for line in map(str.strip, text.splitlines())
    )
    anywhere = {line.strip() for text in final.values() for line in text.splitlines() if line}
    events.update(line for verb, line in entries if verb == "event")
    events.update(lines=len(wrote), copies=sum(bool(original_of_copy(p)) for p in final))
    print("\ncounts:", json.dumps(events))
    assert {"lost": wrote - deleted - anywhere, "invented": anywhere - wrote} == {
        "lost": set(),
        "invented": set(),
    }
    assert [line for line, count in in_notes.items() if count > 1] == []
    structured = final[STRUCTURED].splitlines()
    ids = structured_notes.own_ids(structured)
    assert (structured_notes.misplaced(structured), len(ids)) == ([], len(set(ids)))
