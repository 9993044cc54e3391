"""Copies the sample notes into a new vault, for `laplasd demo`."""

import os
import shutil

from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.system import locations

DECISION = "Take the night train"


def write_demo(folder: str | None) -> tuple[str, str]:
    """Returns the vault, and the decision to ask about. An earlier demo is left as it is."""
    from laplasd.device.settings import DeviceSettings
    from laplasd.history.repository import create_repository

    root = locations.real_path(folder or f"{locations.data_folder()}/demo")
    if os.path.exists(root) and os.listdir(root):
        if not registry.registered().get(root):
            raise LaplasdError("invalid", f"{root} is not empty. Give the demo a new folder.")
        return root, DECISION
    shutil.copytree(
        os.path.join(os.path.dirname(__file__), "demo_vault"),
        root,
        dirs_exist_ok=True,
        copy_function=shutil.copyfile,
    )
    registry.register(root, demo=True)
    # It gets a repository of its own, so that it never commits to one around it.
    create_repository(root, DeviceSettings().git_timeout)
    return root, DECISION
