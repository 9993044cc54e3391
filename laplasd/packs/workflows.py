"""Mounting, merging and publishing packs, each from start to finish. None needs an open vault."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from laplasd.device import registry
from laplasd.device.settings import device_settings
from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.history.repository import create_repository
from laplasd.packs import hub, identity, merging, mounting, reading, seal, writing
from laplasd.packs.file import Pack, opened
from laplasd.system import locations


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
        stack.enter_context(_hub_errors_explained())
        if address:
            address, file = stack.enter_context(hub.fetched(device, address))
        pack, sealed_by = stack.enter_context(_verified(file))
        if address:
            hub.pin_key(device, address, sealed_by)
            if address.entity and (address.entity,) not in pack.texts("entities", "stable_id"):
                message = f"{address} has no {address.entity}. Check the address."
                raise LaplasdError("not_found", message)
        mounting.extract(reading.files(pack), root)
        create_repository(root, device.git_timeout)
    origin = str(address or os.path.abspath(source))
    registry.register_mounted(root, origin, sealed_by, read_only=bool(address))
    return Mounted(root, origin, sealed_by, bool(address), address.entity if address else None)


def merge(
    first: str, second: str, target: str, aliases: str | None, *, siblings: bool, timestamp: bool
) -> dict[str, int]:
    """Writes the union of two packs' graphs to a new sealed pack, and returns its counts."""
    with (
        _verified(first) as (one, _),
        _verified(second) as (other, _),
        writing.sealed_into(target, timestamp=timestamp) as unsealed,
    ):
        sides = merging.PackSide(one), merging.PackSide(other)
        return merging.merge(*sides, merging.read_aliases(aliases), unsealed, siblings=siblings)


def propose_aliases(first: str, second: str, target: str) -> int:
    """Drafts a map of the entities that two packs seem to share, and returns how many it pairs."""
    with _verified(first) as (one, _), _verified(second) as (other, _):
        text, count = merging.proposed_aliases(merging.PackSide(one), merging.PackSide(other))
    with open(target, "x", encoding="utf-8") as stream:
        stream.write(text)
    return count


def publish(file: str, slug: str) -> hub.Address:
    """Puts a pack that this user sealed on the hub, as the next version of `slug`."""
    with _verified(file) as (_, sealed_by), _hub_errors_explained():
        if sealed_by != identity.public_id():
            message = f"{file} is not sealed by you. Mount it, and export that."
            raise LaplasdError("forbidden", message)
        return hub.publish(device_settings()[0], file, slug, sealed_by)


def copy_reader(folder: str) -> tuple[str, str]:
    """Copies the web page and the Node command that check packs, and returns their paths."""
    os.makedirs(folder, exist_ok=True)
    page, command = (
        shutil.copy(locations.bundled(f"plugins/reader/bundle/{name}"), folder)
        for name in ("reader.html", "verify.cjs")
    )
    return page, command


@contextmanager
def _verified(file: str) -> Iterator[tuple[Pack, str | None]]:
    """Opens a pack unless its seal is broken. Yields it with the key that sealed it, if any."""
    with opened(file) as pack:
        verdict = seal.verdict(pack)
        if verdict["reason"]:
            message = f"{file} has a broken seal. {verdict['reason']} Get a new copy."
            raise LaplasdError("invalid", message)
        yield pack, verdict["sealed_by"]


@contextmanager
def _hub_errors_explained() -> Iterator[None]:
    try:
        yield
    except HistoryError as error:
        message = f"{error.reason} Check `hub`, and your access to it."
        raise LaplasdError("unavailable", message) from error
