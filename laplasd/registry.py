"""The vaults that this device has started on, the default among them, and the device's id."""

import json
import os
import socket

from laplasd import places
from laplasd.errors import Failure

_VAULT_MARKS = (".obsidian", "logseq/config.edn", ".laplas")


def register(root: str, *, demo: bool = False) -> None:
    """A file for each vault, so that two daemons never write the same one."""
    file = f"{places.data_folder()}/vaults/{places.vault_key(root)}.json"
    if demo or root not in registered():
        _write(file, json.dumps({"version": 1, "path": root, "demo": demo}).encode())


def registered() -> dict[str, bool]:
    """Each vault that still exists, and whether it is a demo."""
    folder = f"{places.data_folder()}/vaults"
    vaults = {}
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        try:
            with open(f"{folder}/{name}", "rb") as file:
                entry = json.load(file)
            if name.endswith(".json") and os.path.isdir(entry["path"]):
                vaults[entry["path"]] = bool(entry.get("demo"))
        except (OSError, ValueError, KeyError, TypeError):
            continue  # starting on that vault writes it again
    return vaults


def choose_vault(given: str | None) -> str:
    """`--vault`, `$LAPLASD_VAULT`, the vault around the current folder, or the only known one."""
    if given := given or os.environ.get("LAPLASD_VAULT"):
        root = os.path.realpath(os.path.expanduser(given))
        if not os.path.isdir(root):
            raise Failure("not_found", f"{given} is not a folder. Give the folder of your notes.")
        return root
    known = registered()
    if around := _vault_around(os.getcwd(), known):
        return around
    choices = [root for root, is_demo in known.items() if not is_demo] or list(known)
    if len(choices) == 1:
        return choices[0]
    if choices:
        message = f"There are several vaults: {', '.join(choices)}. Choose one with --vault."
        raise Failure("ambiguous", message, choices)
    message = "This folder is in no vault. Name one with `--vault DIR`, or try `laplasd demo`."
    raise Failure("not_found", message)


def _vault_around(folder: str, known: dict[str, bool]) -> str | None:
    while folder not in known and not any(os.path.exists(f"{folder}/{m}") for m in _VAULT_MARKS):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def device_id() -> str:
    """Made once, from the host's name and a random part."""
    file = f"{places.data_folder()}/device-id"
    if not os.path.exists(file):
        host = "".join(
            c for c in socket.gethostname().partition(".")[0].lower() if c.isalnum() and c.isascii()
        )
        _write(file, f"{host[:20] or 'device'}-{os.urandom(3).hex()}\n".encode())
    with open(file, encoding="utf-8") as text:
        return text.read().strip()


def _write(file: str, data: bytes) -> None:
    from laplasd import system  # too slow to import on a query's way to the socket

    system.write_durably(file, data)
