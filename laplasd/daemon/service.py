"""A login service for one vault: a systemd user unit, or a launchd agent."""

import os
import plistlib
import re
import shlex
import sys
from typing import NamedTuple

from laplasd.system import filesystem, locations, services

# Where laplasd finds git and its own files, if the installing shell has moved them.
_CARRIED = ("PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
STOP_SECONDS = 180


class Service(NamedTuple):
    name: str
    files: list[str]  # its definition, and any link that enables it
    start_command: str


def service_of(root: str) -> Service:
    slug = re.sub(r"[^a-z0-9]+", "-", os.path.basename(root).lower()).strip("-")[:30] or "vault"
    name = f"laplasd-{slug}-{locations.vault_key(root)[:6]}"
    if services.service_manager() == "launchd":
        file = os.path.expanduser(f"~/Library/LaunchAgents/{name}.plist")
        return Service(name, [file], f"launchctl bootstrap gui/{os.getuid()} {shlex.quote(file)}")
    folder = f"{os.path.dirname(os.path.dirname(locations.device_settings_file()))}/systemd/user"
    files = [f"{folder}/{name}.service", f"{folder}/default.target.wants/{name}.service"]
    start = f"systemctl --user daemon-reload && systemctl --user start {name}.service"
    return Service(f"{name}.service", files, start)


def install_service(root: str) -> Service:
    service = service_of(root)
    file, *links = service.files
    carried = {key: os.environ[key] for key in _CARRIED if key in os.environ}
    if agent := services.lasting_ssh_agent():
        carried["SSH_AUTH_SOCK"] = agent
    describe = _agent if services.service_manager() == "launchd" else _unit
    filesystem.write_durably(file, describe(service.name, root, carried))
    for link in links:
        os.makedirs(os.path.dirname(link), exist_ok=True)
        filesystem.remove(link)
        os.symlink(file, link)
    return service


def _agent(name: str, root: str, environment: dict[str, str]) -> bytes:
    return plistlib.dumps(
        {
            "Label": name,
            "ProgramArguments": [sys.executable, "-P", "-m", "laplasd", "run", "--vault", root],
            "EnvironmentVariables": environment,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ExitTimeOut": STOP_SECONDS,
        }
    )


def _unit(name: str, root: str, environment: dict[str, str]) -> bytes:
    """Made from the one that ships with laplasd."""
    arguments = f"-P -m laplasd run --vault {_quoted(root).replace('$', '$$')}"
    replaced = {
        "Description": name.removesuffix(".service"),
        "ExecStart": f"{_quoted(sys.executable)} {arguments}",
        "Environment": " ".join(_quoted(f"{key}={value}") for key, value in environment.items()),
    }
    with open(locations.bundled("systemd/laplasd@.service"), encoding="utf-8") as template:
        lines = [line.rstrip("\n").partition("=") for line in template if not line.startswith("#")]
    unit = "".join(f"{key}{equals}{replaced.get(key, value)}\n" for key, equals, value in lines)
    return os.fsencode(unit.lstrip())


def _quoted(text: str) -> str:
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\x{ord(found[0]):02x}", text)
    return f'"{escaped.replace("%", "%%")}"'
