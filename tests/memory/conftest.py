import json

import pytest

from laplasd import ops
from laplasd.device.settings import DeviceSettings
from laplasd.inferred.served_vault import ServedVault


@pytest.fixture
def opened():
    """Opens a vault in this process, and gives a function that calls its operations."""
    vaults = []

    def open_vault(folder):
        vaults.append(vault := ServedVault(str(folder.root), DeviceSettings(), []))

        def call(name, /, **parameters):
            vault.reconcile({""})
            vault.committer.note([""])
            return json.loads(ops.encode(ops.call(vault, name, parameters, "command")))

        return call

    yield open_vault
    for vault in vaults:
        vault.close()
