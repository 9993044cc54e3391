"""Records the vaults that this device knows, chooses one for a command, and names the device."""

import json
import os
import socket

from laplasd.errors import LaplasdError
from laplasd.system import locations, state_files

_VAULT_MARKERS = (".obsidian", "logseq/config.edn", ".laplas")


class Space:
    """A vault that this device knows. If it was mounted from a pack, `source` names the pack."""

    def __init__(self, entry: dict[str, object]) -> None:
        self.path = locations.with_slashes(str(entry["path"]))
        self.name = os.path.basename(self.path)
        self.is_demo = bool(entry.get("demo"))
        self.source = str(entry.get("source") or "") or None
        self.sealed_by = str(entry.get("sealed_by") or "") or None
        self.read_only = bool(entry.get("read_only"))


def register(root: str, **entry: object) -> None:
    """Adds a vault to the known ones. `entry` has what a `Space` reads, as for a mounted pack."""
    if entry or root not in registered():
        written = {"version": 1, "path": root, "demo": False, **entry}
        state_files.write(file_of(root), json.dumps(written).encode())


def registered() -> dict[str, bool]:
    """Returns the path of each known vault that still exists, and whether it is a demo."""
    return {space.path: space.is_demo for space in _known_spaces()}


def spaces() -> list[Space]:
    """Lists the known vaults by name. Equal names are extended with their parent folders."""
    found = _known_spaces()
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
    """Returns the known vault with this name or path. Raises `LaplasdError`."""
    known = spaces()
    path = locations.real_path(name)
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
    """Returns a vault's entry. Each has its own file, so two daemons never write the same one."""
    return f"{locations.data_folder()}/vaults/{locations.vault_key(root)}.json"


def described(current: str | None) -> list[dict[str, object]]:
    """Lists the spaces, and the vault at `current` even if it is not registered."""
    found, keys = spaces(), ("name", "path", "source", "sealed_by", "read_only")
    if current and all(space.path != current for space in found):
        found.insert(0, Space({"path": current}))
    return [{key: getattr(s, key) for key in keys} | {"current": s.path == current} for s in found]


def _known_spaces() -> list[Space]:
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
    """Returns the vault that a command means. Raises `LaplasdError`.

    That is `given`, else `$LAPLASD_VAULT`, else the vault around the current folder, else the only
    known one.
    """
    if given := given or os.environ.get("LAPLASD_VAULT"):
        root = locations.real_path(given)
        if os.path.isdir(root):
            return root
        try:
            return space_named(given).path
        except LaplasdError:
            message = f"{given} is not a folder. Give the folder of your notes."
            raise LaplasdError("not_found", message) from None
    known = {space.path: space for space in _known_spaces()}
    if around := vault_around(locations.real_path(".")):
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
    """Returns the nearest vault that contains this folder, or None."""
    folder = locations.with_slashes(folder)
    while not is_vault(folder):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def is_vault(folder: str) -> bool:
    """Tells whether laplasd, Obsidian or Logseq has had this folder open."""
    return any(map(os.path.exists, (file_of(folder), *(f"{folder}/{m}" for m in _VAULT_MARKERS))))


def device_id() -> str:
    """Returns this device's id, which is made once from the host's name and a random part."""
    file = f"{locations.data_folder()}/device-id"
    if not os.path.exists(file):
        host = "".join(
            c for c in socket.gethostname().partition(".")[0].lower() if c.isalnum() and c.isascii()
        )
        state_files.write(file, f"{host[:20] or 'device'}-{os.urandom(3).hex()}\n".encode())
    with open(file, encoding="utf-8") as text:
        return text.read().strip()
