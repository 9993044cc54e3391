"""Calls an operation for a command: through the daemon if one runs, else in this process."""

from __future__ import annotations

import gc
import json
import time

from laplasd import __version__
from laplasd.cli.output import Progress
from laplasd.device import registry
from laplasd.errors import OTHER_FAILURE, LaplasdError
from laplasd.serve.client import Client, connect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from laplasd.cli.output import Result

OUTDATED = "The daemon is of another version than this command. `laplasd start` replaces it."


def ask(vault: str | None, name: str, parameters: dict[str, object]) -> Result:
    """Chooses the vault, calls the operation and returns its result."""
    _require_text(parameters)
    root = registry.choose_vault(vault)
    if (client := connect(root)) is None:
        gc.disable()  # modules and a graph are many small objects, and this process is about to end
        from laplasd.cli.in_process import ask_alone
        from laplasd.daemon.access import daemon_or_lock

        holder = daemon_or_lock(root)
        if not isinstance(holder, Client):
            try:
                return ask_alone(root, name, parameters)
            finally:
                holder.release()
        client = holder
    with client:
        if parameters.get("fresh"):
            _wait_for_first_index(client)
        try:
            return client.call(name, parameters)
        except LaplasdError as failure:
            if failure.number != OTHER_FAILURE and is_outdated(client.call("ping")):
                raise LaplasdError(
                    failure.code, f"{failure} {OUTDATED}", number=failure.number
                ) from None
            raise


def is_outdated(answer: Result) -> bool:
    """Returns whether this `ping` or `status` came from a daemon of another version."""
    return answer.get("version") != __version__


def ask_for_server(root: str | None, name: str, parameters: dict[str, object]) -> Result:
    """Does what `ask` does, in a process that outlives the call. Raises only `LaplasdError`."""
    try:
        return ask(root, name, parameters)
    except OSError as error:
        raise LaplasdError.from_system(error) from error
    finally:
        gc.enable()


def _require_text(parameters: dict[str, object]) -> None:
    try:
        json.dumps(parameters, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise LaplasdError("invalid", "An argument is not UTF-8 text. Check the locale.") from None


def _wait_for_first_index(client: Client) -> None:
    progress = Progress()
    while not (pong := client.call("ping"))["ready"] and pong["indexing"]["state"] == "ok":
        progress.update(pong["indexing"]["done"], pong["indexing"]["total"])
        time.sleep(0.05)
    progress.finish()
