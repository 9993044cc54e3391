"""Install a systemd user service for one vault, made from the unit that ships with laplasd."""

import os
import re
import sys

from laplasd import places, system
from laplasd.errors import Failure

# Where laplasd and git look for their files, if the installing shell has moved them.
_CARRIED = ("PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


def install_service(root: str) -> tuple[str, str]:
    """Writes and enables the unit. Returns its name and its file."""
    if sys.platform != "linux":
        raise Failure("invalid", "Only systemd is supported. Run `laplasd start` at login instead.")
    slug = re.sub(r"[^a-z0-9]+", "-", os.path.basename(root).lower()).strip("-")[:30] or "vault"
    name = f"laplasd-{slug}-{places.vault_key(root)[:6]}.service"
    program = _quoted(sys.executable)
    arguments = f"-P -m laplasd run --vault {_quoted(root).replace('$', '$$')}"
    environment = " ".join(
        _quoted(f"{key}={os.environ[key]}") for key in _CARRIED if key in os.environ
    )
    replaced = {
        "Description": f"laplasd for {slug}",
        "ExecStart": f"{program} {arguments}",
        "Environment": environment,
    }
    with open(places.bundled("systemd/laplasd@.service"), encoding="utf-8") as template:
        lines = [line.rstrip("\n").partition("=") for line in template if not line.startswith("#")]
    unit = "".join(f"{key}{equals}{replaced.get(key, value)}\n" for key, equals, value in lines)

    folder = f"{os.path.dirname(os.path.dirname(places.device_settings_file()))}/systemd/user"
    system.write_durably(f"{folder}/{name}", os.fsencode(unit.lstrip()))
    os.makedirs(wanted := f"{folder}/default.target.wants", exist_ok=True)
    system.remove(f"{wanted}/{name}")
    os.symlink(f"{folder}/{name}", f"{wanted}/{name}")
    return name, f"{folder}/{name}"


def _quoted(text: str) -> str:
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\x{ord(found[0]):02x}", text)
    return f'"{escaped.replace("%", "%%")}"'
