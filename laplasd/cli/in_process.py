"""Runs an operation in the command's own process, for when no daemon is running."""

import json
from typing import Any

from laplasd import ops
from laplasd.cli.output import Progress
from laplasd.device.settings import device_settings
from laplasd.inferred.served_vault import ServedVault


class _VaultWithProgress(ServedVault):
    bar = Progress()

    def report_progress(self, done: int, total: int) -> None:
        self.bar.update(done, total)


def ask_alone(root: str, name: str, parameters: dict[str, object]) -> dict[str, Any]:
    """Opens the vault, calls one operation and closes it. The caller holds the vault's lock."""
    vault = _VaultWithProgress(root, *device_settings())
    try:
        result: dict[str, Any] = json.loads(
            ops.encode(ops.call(vault, name, parameters, "command"))
        )
        return result
    finally:
        vault.close()
        vault.bar.finish()
