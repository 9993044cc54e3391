"""Where laplasd keeps its files on this device.

Paths use `/` on every system, as git's do. A query imports this module on its way to the socket,
so slow imports wait until they are needed.
"""

import hashlib
import os
import sys

from laplasd.errors import LaplasdError

MAX_SOCKET_PATH = 100


def real_path(path: str) -> str:
    """Returns the absolute path with `~` and links resolved, and with `/` even on Windows."""
    return with_slashes(os.path.realpath(os.path.expanduser(path)))


def with_slashes(path: str) -> str:
    """Replaces the backslashes that `os.path` gives on Windows."""
    return path.replace(os.sep, "/")


def vault_key(root: str) -> str:
    """Returns the short hash that names a vault's files on this device."""
    return hashlib.sha256(os.fsencode(with_slashes(root))).hexdigest()[:16]


def device_settings_file() -> str:
    return f"{_user_folder('config')}/config.yaml"


def data_folder() -> str:
    return _user_folder("data")


def moved_folders() -> dict[str, str]:
    """Returns the variables that another program must set, to find the files that this one does."""
    if sys.platform == "win32":
        return {}
    names = (f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "STATE", "CACHE"))
    return {name: os.environ[name] for name in names if os.environ.get(name, "").strip()}


def usual_data_folder() -> str:
    """Returns where a program that was started without `moved_folders` looks for the data."""
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    return data_folder() if sys.platform == "win32" else os.path.expanduser(f"{usual}/laplasd")


def cache_folder(root: str) -> str:
    return f"{_user_folder('cache')}/{vault_key(root)}"


def state_folder(root: str) -> str:
    return f"{_user_folder('state')}/{vault_key(root)}"


def log_file(root: str) -> str:
    return f"{state_folder(root)}/laplasd.log"


def socket_link(root: str) -> str:
    """Returns the file that leads to the socket, whatever the caller's runtime folder is."""
    return f"{state_folder(root)}/socket"


def socket_path(root: str) -> str:
    """Returns the place for a vault's Unix socket: in the runtime folder, if there is one."""
    name = f"{vault_key(root)}.sock"
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    path = f"{runtime}/laplasd/{name}"
    if os.path.isdir(runtime) and len(os.fsencode(path)) <= MAX_SOCKET_PATH:
        return os.path.abspath(path)
    return f"/tmp/laplasd-{user_id()}/{name}"


def user_id() -> int:
    """Returns the `st_uid` of this user's files, which on Windows is always 0."""
    if sys.platform == "win32":
        return 0
    return os.getuid()


def make_private(folder: str) -> None:
    """Creates a folder that only this user can read. On Windows the profile is private already."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.lstat(folder).st_uid != user_id():
        raise LaplasdError("forbidden", f"{folder} belongs to another user. Have it removed.")
    os.chmod(folder, 0o700)


def bundled(relative: str) -> str:
    """Returns a file that ships with laplasd: in the installed package, else in the checkout."""
    package = with_slashes(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    root = f"{package}/_data" if os.path.isdir(f"{package}/_data") else os.path.dirname(package)
    return f"{root}/{relative}"


def _user_folder(kind: str) -> str:
    if sys.platform == "win32":  # the plugins read the same variable
        local = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
        return f"{real_path(local)}/laplasd/{kind}"
    import platformdirs

    folder: str = getattr(platformdirs, f"user_{kind}_dir")("laplasd")
    return os.path.abspath(folder)
