"""Makes a vault of a pack: verifies it, and extracts all of its files or none."""

import os
import tempfile
from contextlib import ExitStack
from typing import NamedTuple

from laplasd.device import registry
from laplasd.device.settings import device_settings
from laplasd.errors import LaplasdError
from laplasd.history.repository import create_repository
from laplasd.packs import hub, reading, seal
from laplasd.packs.exporting import is_allowed
from laplasd.system import locations
from laplasd.system.file_names import NameRules


class Mounted(NamedTuple):
    path: str
    source: str  # the pack's address, or its file
    sealed_by: str | None
    read_only: bool
    entity: str | None  # the id that the address points at


def mount(source: str, folder: str) -> Mounted:
    """Verifies the pack in a file or at an address, and makes a registered vault of it."""
    root, device = locations.real_path(folder), device_settings()[0]
    address, file = hub.Address.parse(source) if "://" in source else None, source
    with ExitStack() as stack:
        if address:
            address, file = stack.enter_context(hub.fetched(device, address))
        pack, sealed_by = stack.enter_context(seal.verified(file))
        if address:
            hub.pin_key(device, address, sealed_by)
            if address.entity and (address.entity,) not in pack.texts("entities", "stable_id"):
                message = f"{address} has no {address.entity}. Check the address."
                raise LaplasdError("not_found", message)
        extract(reading.files(pack), root)
    create_repository(root, device.git_timeout)
    origin = str(address or os.path.abspath(source))
    registry.register(root, source=origin, sealed_by=sealed_by, read_only=bool(address))
    return Mounted(root, origin, sealed_by, bool(address), address.entity if address else None)


def extract(files: list[tuple[str, bytes]], folder: str) -> None:
    if refused := [path for path, _ in files if not is_allowed(path)]:
        message = f"The pack holds {refused[0][:200]!r}, which is no note inside its folder."
        raise LaplasdError("forbidden", f"{message} Do not trust this pack.")
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise LaplasdError("invalid", f"{folder} is not empty. Give a new folder.")
    os.makedirs(parent := os.path.dirname(folder), exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".laplasd-", dir=parent) as scratch:
        for path, why in NameRules.probe(scratch).unstorable(path for path, _ in files).items():
            message = f"The pack holds {path[:200]!r}. {why} Mount it on another disk."
            raise LaplasdError("invalid", message)
        os.mkdir(unfinished := f"{scratch}/vault")
        for path, data in files:
            os.makedirs(os.path.dirname(f"{unfinished}/{path}"), exist_ok=True)
            with open(f"{unfinished}/{path}", "xb") as file:
                file.write(data)
        if os.path.isdir(folder):  # it may be the shell's working folder
            for name in os.listdir(unfinished):
                os.rename(f"{unfinished}/{name}", f"{folder}/{name}")
        else:
            os.rename(unfinished, folder)
