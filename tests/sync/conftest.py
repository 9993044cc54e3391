"""Devices that sync in this process, with no daemon, which keeps their tests quick."""

import json
import os

import pytest

from laplasd import ops
from laplasd.device.settings import DeviceSettings
from laplasd.inferred.served_vault import ServedVault
from support import Vault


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

    def warnings(self):
        return {each["path"]: each["reason"] for each in self.status()["warnings"]}


@pytest.fixture
def devices(tmp_path, remote, monkeypatch):
    """Makes devices, by default `desk` and `laptop`, that share some notes through `remote`."""
    made = []

    def make(files, names=("desk", "laptop")):
        made.extend(Device(tmp_path / name, monkeypatch) for name in names)
        made[0].fill(files)
        for device in made:
            assert device.call("sync_setup", url=str(remote))["state"] == "ok"
        return made

    yield make
    for device in made:
        device.opened.close()
