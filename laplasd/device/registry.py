"""The vaults that this device knows, the default among them, and the device's id."""

import json
import os
import socket

from laplasd.errors import LaplasdError
from laplasd.system import locations, state_files

_VAULT_MARKS = (".obsidian", "logseq/config.edn", ".laplas")


class Space:
    """A known vault. One that came from a pack has a `source`: the file or the address."""

    def __init__(self, entry: dict[str, object]) -> None:
        self.path = str(entry["path"])
        self.name = os.path.basename(self.path)
        self.is_demo = bool(entry.get("demo"))
        self.source = str(entry.get("source") or "") or None
        self.sealed_by = str(entry.get("sealed_by") or "") or None
        self.read_only = bool(entry.get("read_only"))


def register(root: str, *, demo: bool = False) -> None:
    if demo or root not in registered():
        _enter(root, demo=demo)


def register_mounted(root: str, source: str, sealed_by: str | None, *, read_only: bool) -> None:
    _enter(root, demo=False, source=source, sealed_by=sealed_by, read_only=read_only)


def registered() -> dict[str, bool]:
    """Each vault that still exists, and whether it is a demo."""
    return {space.path: space.is_demo for space in _entries()}


def spaces() -> list[Space]:
    """By name. Namesakes are told apart by the folders above them."""
    found = _entries()
    names = [space.name.casefold() for space in found]
    for space in found:
        if names.count(space.name.casefold()) > 1:
            others = [other.path.casefold() for other in found if other is not space]
            parts = space.path.split("/")
            tails = ("/".join(parts[-count:]) for count in range(2, len(parts)))
            unique = (t for t in tails if not any(o.endswith(f"/{t.casefold()}") for o in others))
            space.name = next(unique, space.path)
    return sorted(found, key=lambda space: space.name.casefold())


def space_named(name: str) -> Space:
    """Takes a name or a path."""
    known = spaces()
    path = os.path.realpath(os.path.expanduser(name))
    found = [space for space in known if space.name.casefold() == name.strip().casefold()]
    if found := found or [space for space in known if space.path == path]:
        return found[0]
    names = [space.name for space in known]
    raise LaplasdError("not_found", f"No space is called “{name}”. See `laplasd spaces`.", names)


def space_at(root: str) -> Space | None:
    return _read(file_of(root))


def refuse_if_read_only(root: str) -> None:
    if (space := space_at(root)) and space.read_only:
        message = f"This space is a read-only copy of {space.source}. Write to a vault of your own."
        raise LaplasdError("forbidden", message)


def file_of(root: str) -> str:
    """A file for each vault, so that two daemons never write the same one."""
    return f"{locations.data_folder()}/vaults/{locations.vault_key(root)}.json"


def _enter(root: str, **entry: object) -> None:
    state_files.write(file_of(root), json.dumps({"version": 1, "path": root, **entry}).encode())


def _entries() -> list[Space]:
    folder = f"{locations.data_folder()}/vaults"
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else ()
    found = []
    for name in names:
        try:
            found.append(_read(f"{folder}/{name}") if name.endswith(".json") else None)
        except state_files.NewerFormat:
            continue  # a command on that vault says so, and the other vaults keep working
    return [space for space in found if space and os.path.isdir(space.path)]


def _read(file: str) -> Space | None:
    try:
        return Space(json.loads(state_files.read(file)))
    except (OSError, ValueError, KeyError, TypeError):
        return None  # starting on that vault writes it again


def choose_vault(given: str | None) -> str:
    """`--vault`, `$LAPLASD_VAULT`, the vault around the current folder, or the only known one."""
    if given := given or os.environ.get("LAPLASD_VAULT"):
        root = os.path.realpath(os.path.expanduser(given))
        if os.path.isdir(root):
            return root
        try:
            return space_named(given).path
        except LaplasdError:
            message = f"{given} is not a folder. Give the folder of your notes."
            raise LaplasdError("not_found", message) from None
    known = {space.path: space for space in _entries()}
    if around := vault_around(os.getcwd()):
        return around
    real = [root for root, space in known.items() if not space.is_demo]
    choices = [root for root in real if not known[root].source] or real or list(known)
    if len(choices) == 1:
        return choices[0]
    if choices:
        message = f"There are several vaults: {', '.join(choices)}. Choose one with --vault."
        raise LaplasdError("ambiguous", message, choices)
    message = "This folder is in no vault. Name one with `--vault DIR`, or try `laplasd demo`."
    raise LaplasdError("not_found", message)


def vault_around(folder: str) -> str | None:
    known = registered()
    while folder not in known and not any(os.path.exists(f"{folder}/{m}") for m in _VAULT_MARKS):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def device_id() -> str:
    """Made once, from the host's name and a random part."""
    file = f"{locations.data_folder()}/device-id"
    if not os.path.exists(file):
        host = "".join(
            c for c in socket.gethostname().partition(".")[0].lower() if c.isalnum() and c.isascii()
        )
        state_files.write(file, f"{host[:20] or 'device'}-{os.urandom(3).hex()}\n".encode())
    with open(file, encoding="utf-8") as text:
        return text.read().strip()
