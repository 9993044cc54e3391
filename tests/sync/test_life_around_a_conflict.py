"""Whatever two devices do around a conflict, settling it changes only the disputed words."""

import os
import random

import pytest

from laplasd_indexer.paths import original_of_copy
from support import converge

DAYS = {"desk": "Tuesday", "laptop": "Friday"}
LINES = [
    "## Plan",
    "- [ ] Leave on Monday after the long breakfast",
    "- [ ] Pack the tent",
    "## Later",
    "- [ ] Send the postcards",
]


def note(device):
    (path,) = (path for path in device.files() if not original_of_copy(path))
    return device / path


def rename(file, target):
    target.parent.mkdir(exist_ok=True)
    file.rename(target)


def moved(text):
    line = next(line for line in text.splitlines(True) if "Leave" in line)
    return text.replace(line, "").replace("## Later\n", f"## Later\n{line}")


EDITS = [
    lambda text: text.replace("[ ] Leave", "[x] Leave"),
    lambda text: text.replace("the tent", "the tent and the stove"),
    lambda text: text + "- [ ] Water the plants\n",
    moved,
]
RENAMES = [
    lambda file: rename(file, file.with_name("Journey.md")),
    lambda file: rename(file.parent, file.parent.with_name(f"{file.parent.name}2")),
]


@pytest.mark.parametrize(
    "seed", sorted({*range(int(os.environ.get("SIMULATED_ROUNDS", "12"))), 24, 34, 61})
)
def test_one_note_is_left_with_every_edit_and_the_chosen_words(devices, seed):
    rng, expected = random.Random(seed), "".join(f"{line}\n" for line in LINES)
    pair = dict(zip(DAYS, devices(f"== Trips/Coast.md\n{expected}"), strict=True))
    for name, device in pair.items():
        device.write("Trips/Coast.md", expected.replace("Monday", DAYS[name]))
    converge(*pair.values())
    keep = rng.choice(list(DAYS))
    steps = [*rng.sample(EDITS + RENAMES, 4), "settle", "sync", "sync"]
    for step in rng.sample(steps, len(steps)):
        file = note(device := pair[rng.choice(list(pair))])
        if step == "settle":
            device.call("sync_resolve", path=str(file.relative_to(device.root)), keep=keep)
        elif step == "sync":
            device.sync()
        elif step in RENAMES:
            step(file)
        else:
            file.write_text(step(file.read_text()))
            expected = step(expected)
    converge(*rng.sample(list(pair.values()), 2))
    for device in pair.values():
        assert list(device.files().values()) == [expected.replace("Monday", DAYS[keep])]
