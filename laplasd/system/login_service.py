"""Starts the daemon at login, as a systemd user unit, a launchd agent or a Startup shortcut."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from typing import NamedTuple

from laplasd.system import filesystem, locations, login_session, processes

_SECONDS_TO_STOP = 180
_SECONDS_BETWEEN_STARTS = 300  # an agent that macOS keeps out of the vault notifies at each start


class Service(NamedTuple):
    name: str
    files: list[str]  # its definition, and any link that enables it
    start_command: str  # what a person runs to start it now


def service_of(root: str) -> Service:
    """Describes this vault's service, whether or not it is installed."""
    slug = re.sub(r"[^a-z0-9]+", "-", os.path.basename(root).lower()).strip("-")[:30] or "vault"
    name = f"laplasd-{slug}-{locations.vault_key(root)[:6]}"
    if sys.platform == "win32":
        roaming = locations.real_path(os.environ.get("APPDATA") or "~/AppData/Roaming")
        file = f"{roaming}/Microsoft/Windows/Start Menu/Programs/Startup/{name}.lnk"
        return Service(name, [file], f"laplasd start --vault {processes.shell_quoted(root)}")
    if sys.platform == "darwin":
        file = os.path.expanduser(f"~/Library/LaunchAgents/{name}.plist")
        return Service(name, [file], f"launchctl bootstrap gui/{os.getuid()} {shlex.quote(file)}")
    # systemd looks in the usual folder if only the shell has moved it, so both get the unit.
    own = os.path.dirname(os.path.dirname(locations.device_settings_file()))
    files = [
        f"{config}/systemd/user/{below}{name}.service"
        for config in dict.fromkeys(map(locations.real_path, (own, "~/.config")))
        for below in ("", "default.target.wants/")
    ]
    start = f"systemctl --user daemon-reload && systemctl --user start {name}.service"
    return Service(f"{name}.service", files, start)


def install_service(root: str) -> Service:
    """Writes and enables this vault's service. It first runs at the next login."""
    service = service_of(root)
    file, *links = service.files
    if sys.platform == "win32":
        _write_shortcut(file, root)
    elif sys.platform == "darwin":
        filesystem.write_durably(file, _launchd_agent(service.name, root))
    else:
        filesystem.write_durably(file, _systemd_unit(service.name, root))
    for link in links:
        os.makedirs(os.path.dirname(link), exist_ok=True)
        filesystem.remove(link)
        os.symlink(file, link)
    return service


def _write_shortcut(file: str, root: str) -> None:
    import pythoncom
    from win32com.shell import shell

    program, *arguments = processes.laplasd_command("start", "--vault", root, windowless=True)
    shortcut = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    shortcut.SetPath(program)
    shortcut.SetArguments(subprocess.list2cmdline(arguments))
    os.makedirs(os.path.dirname(file), exist_ok=True)
    shortcut.QueryInterface(pythoncom.IID_IPersistFile).Save(os.path.normpath(file), False)


def _launchd_agent(name: str, root: str) -> bytes:
    return plistlib.dumps(
        {
            "Label": name,
            "ProgramArguments": processes.laplasd_command("run", "--vault", root),
            "EnvironmentVariables": _environment(),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": _SECONDS_BETWEEN_STARTS,
            "ExitTimeOut": _SECONDS_TO_STOP,
        }
    )


def _systemd_unit(name: str, root: str) -> bytes:
    """Fills in the unit template that ships with laplasd."""
    program, *arguments = processes.laplasd_command("run", "--vault")
    variables = (f"{key}={value}" for key, value in _environment().items())
    replaced = {
        "Description": name.removesuffix(".service"),
        "ExecStart": " ".join([_quoted(program), *arguments, _quoted(root).replace("$", "$$")]),
        "Environment": " ".join(map(_quoted, variables)),
    }
    with open(locations.bundled("systemd/laplasd@.service"), encoding="utf-8") as template:
        lines = [line.rstrip("\n").partition("=") for line in template if not line.startswith("#")]
    unit = "".join(f"{key}{equals}{replaced.get(key, value)}\n" for key, equals, value in lines)
    return os.fsencode(unit.lstrip())


def _environment() -> dict[str, str]:
    """Lets a service find git and laplasd's own files where the installing shell does."""
    environment = {"PATH": os.environ.get("PATH", os.defpath), **locations.moved_folders()}
    if agent := login_session.lasting_ssh_agent():
        environment["SSH_AUTH_SOCK"] = agent
    return environment


def _quoted(text: str) -> str:
    """Quotes a word for a systemd unit."""
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\x{ord(found[0]):02x}", text)
    return f'"{escaped.replace("%", "%%")}"'
