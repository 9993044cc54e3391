"""JSON files that carry the version of their format, which a later release may have raised."""

import json

from laplasd.errors import LaplasdError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Stored = TypeVar("Stored")

VERSION = 1


class NewerFormat(LaplasdError):
    """A later release wrote this file, so this one must neither use it nor change it."""

    def __init__(self, file: str) -> None:
        message = f"{file} was written by a later release, so it is left as it is. Upgrade laplasd."
        super().__init__("unavailable", message)


def read(file: str) -> bytes:
    """Returns the file's bytes. Raises `NewerFormat`, or `OSError` as `open` does."""
    with open(file, "rb") as stream:
        data = stream.read()
    try:
        is_newer = json.loads(data)["version"] > VERSION
    except (ValueError, KeyError, TypeError):
        is_newer = False  # each caller reports damage in its own way
    if is_newer:
        raise NewerFormat(file)
    return data


def load(file: str, kind: "type[Stored]") -> "Stored | None":
    """Returns None if the file is missing. Raises as `read` does, or `msgspec.DecodeError`."""
    import msgspec

    try:
        return msgspec.json.decode(read(file), type=kind)
    except FileNotFoundError:
        return None


def write(file: str, data: bytes | None, *, private: bool = False) -> None:
    """Replaces the file, or removes it if `data` is None. Raises `NewerFormat`."""
    from contextlib import suppress  # a query reads state, and must not wait for these imports

    from laplasd.system import filesystem

    with suppress(FileNotFoundError):
        read(file)
    if data is None:
        filesystem.remove(file)
    else:
        filesystem.write_durably(file, data, private=private)
