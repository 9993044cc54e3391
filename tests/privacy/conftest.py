import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from laplasd import ops
from laplasd.device.settings import DeviceSettings
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault


class Device:
    """A vault that is open in this process, with the ways in which text can leave it."""

    def __init__(self, folder, **settings):
        self.folder = folder
        self.open = ServedVault(os.path.realpath(folder.root), DeviceSettings(**settings), [])

    def __getattr__(self, name):
        return getattr(self.folder, name)

    def restart(self):
        self.open.close()
        self.open = ServedVault(self.open.root, self.open.device, [])

    def move(self, old, new):
        os.renames(self.root / old, self.root / new)

    def copy(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        copy = shutil.copytree if (self.root / old).is_dir() else shutil.copy
        copy(self.root / old, self.root / new)

    def remove(self, path):
        (self.root / path).unlink()

    def notice_saves(self):
        self.open.reconcile({""})
        self.open.committer.note([""])

    def answer(self, name, parameters):
        return json.loads(ops.encode(ops.call(self.open, name, parameters, "command")))

    def call(self, name, /, **parameters):
        self.notice_saves()
        return self.answer(name, parameters)

    def commit(self):
        self.call("commit")
        return self.git("rev-parse", "HEAD")

    def told(self, name, parameters):
        """The whole of what an assistant gets for a call, be it an answer or an error."""
        try:
            return json.dumps(self.answer(name, parameters | {"by_assistant": True}))
        except LaplasdError as error:
            return json.dumps([error.code, str(error), error.candidates])

    def shown(self, at=None):
        """By path, the text that an assistant can read."""
        self.notice_saves()
        files = ops.table.ReadContext(self.open, at, by_assistant=True).files()
        return {path: files.read(path, 10**6).decode() for path in files.scan("").stamps}

    def pack(self):
        """Every cell of an exported pack, as text."""
        file = Path.home() / f"{os.urandom(4).hex()}.laplaspack"
        self.call("write_pack", file=str(file))
        with closing(sqlite3.connect(file)) as database:
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return repr([database.execute(f"SELECT * FROM {t}").fetchall() for (t,) in tables])

    def discloses(self, word, at=None):
        """Whether the word comes out through `find`, `read`, `recall` or a pack."""
        said = [repr(self.shown(at)), "" if at else self.pack()]
        for name in ("find", "recall"):
            said.append(repr(self.call(name, query=word, at=at, by_assistant=True)["cards"]))
        return word in " ".join(said).lower()

    def rules(self):
        return {row["path"]: row["rule"] for row in self.call("privacy")["withheld"]}

    def warnings(self):
        return " ".join(f"{w['path']}: {w['reason']}" for w in self.call("status")["warnings"])


@pytest.fixture
def new_device(new_vault):
    made = []

    def make(name, description="", **settings):
        made.append(Device(new_vault(name).fill(description), **settings))
        return made[-1]

    yield make
    for device in made:
        device.open.close()


@pytest.fixture
def device(new_device):
    return new_device("vault")
