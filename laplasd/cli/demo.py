"""The sample vault."""

import os
import shutil

from laplasd import places, registry
from laplasd.errors import Failure

DECISION = "Take the night train"


def write_demo(folder: str | None) -> tuple[str, str]:
    """Returns the vault, and the decision to ask about. An earlier demo is left as it is."""
    from laplasd.history.git import Trouble
    from laplasd.history.repository import create_repository
    from laplasd.settings import DeviceSettings

    root = os.path.realpath(os.path.expanduser(folder or f"{places.data_folder()}/demo"))
    if os.path.exists(root) and os.listdir(root):
        if not registry.registered().get(root):
            raise Failure("invalid", f"{root} is not empty. Give the demo a new folder.")
        return root, DECISION
    shutil.copytree(
        os.path.join(os.path.dirname(__file__), "demo_vault"),
        root,
        dirs_exist_ok=True,
        copy_function=shutil.copyfile,
    )
    registry.register(root, demo=True)
    try:  # its own, so that it never commits to a repository around it
        create_repository(root, DeviceSettings().git_timeout)
    except Trouble as trouble:
        raise Failure(trouble.state, str(trouble)) from trouble
    return root, DECISION
