"""Devices that sync in this process, with no daemon, which keeps their tests quick."""

import json
import os

import pytest

from laplasd import ops
from laplasd.device.settings import DeviceSettings
from laplasd.inferred.served_vault import ServedVault
from support import Vault, git


class Device(Vault):
    """A vault with a data folder and a device name of its own."""

    def __init__(self, root, monkeypatch):
        super().__init__(root)
        self._monkeypatch = monkeypatch
        self.env = {"XDG_DATA_HOME": f"{root}-data"}
        os.makedirs(f"{root}-data/laplasd")
        with open(f"{root}-data/laplasd/device-id", "w") as file:
            file.write(f"{root.name}\n")
        self.opened = None

    def call(self, name, /, **parameters):
        self._monkeypatch.setenv("XDG_DATA_HOME", self.env["XDG_DATA_HOME"])
        self.opened = self.opened or ServedVault(str(self.root), DeviceSettings(), [])
        self.opened.committer.note([""])
        return json.loads(ops.encode(ops.call(self.opened, name, parameters, "command")))

    def review(self, item, verdict):
        return self.call("review", item=item, verdict=verdict)

    def sync_in_background(self):
        self._monkeypatch.setenv("XDG_DATA_HOME", self.env["XDG_DATA_HOME"])
        self.opened.committer.note([""])
        self.opened.syncer.sync(in_background=True)

    def warnings(self):
        return {each["path"]: each["reason"] for each in self.status()["warnings"]}


class Phone(Vault):
    """A clone that has only git."""

    def push(self, description="", *options):
        self.fill(description).git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "vault backup", "--author", "Phone <p@x.invalid>")
        self.git("push", *options, "origin", "HEAD")
        return self

    def pull(self):
        self.git("pull", "--no-rebase", "--no-edit", check=False)
        return self


@pytest.fixture
def new_phone(tmp_path, remote):
    def make(name="phone"):
        git(tmp_path, "clone", str(remote), name)
        return Phone(tmp_path / name)

    return make


@pytest.fixture
def new_device(tmp_path, monkeypatch):
    """Makes a device in a folder of that name, which has not synced yet."""
    made = []

    def make(name):
        made.append(Device(tmp_path / name, monkeypatch))
        return made[-1]

    yield make
    for device in made:
        if device.opened:
            device.opened.close()


@pytest.fixture
def devices(new_device, remote):
    """Makes devices, by default `desk` and `laptop`, that share some notes through `remote`."""

    def make(files, names=("desk", "laptop")):
        made = [new_device(name) for name in names]
        made[0].fill(files)
        for device in made:
            assert device.call("sync_setup", url=str(remote))["state"] == "ok"
        return made

    return make
