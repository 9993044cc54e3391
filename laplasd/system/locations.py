"""Where things live on this device.

A query imports this on its way to the socket, so slow imports wait until they are needed.
"""

import hashlib
import os

from laplasd.errors import LaplasdError

MAX_SOCKET_PATH = 100


def vault_key(root: str) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def device_settings_file() -> str:
    return f"{_user_folder('config')}/config.yaml"


def data_folder() -> str:
    return _user_folder("data")


def cache_folder(root: str) -> str:
    return f"{_user_folder('cache')}/{vault_key(root)}"


def state_folder(root: str) -> str:
    return f"{_user_folder('state')}/{vault_key(root)}"


def log_file(root: str) -> str:
    return f"{state_folder(root)}/laplasd.log"


def socket_link(root: str) -> str:
    """Leads to the socket, for a caller whose runtime folder is not the daemon's."""
    return f"{state_folder(root)}/socket"


def socket_path(root: str) -> str:
    name = f"{vault_key(root)}.sock"
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    path = f"{runtime}/laplasd/{name}"
    if os.path.isdir(runtime) and len(os.fsencode(path)) <= MAX_SOCKET_PATH:
        return os.path.abspath(path)
    return f"/tmp/laplasd-{os.getuid()}/{name}"


def make_private(folder: str) -> None:
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.lstat(folder).st_uid != os.getuid():
        raise LaplasdError("forbidden", f"{folder} belongs to another user. Have it removed.")
    os.chmod(folder, 0o700)


def bundled(relative: str) -> str:
    """A file that ships with laplasd: in the installed package, else in the checkout."""
    package = os.path.dirname(os.path.abspath(__file__))
    root = f"{package}/_data" if os.path.isdir(f"{package}/_data") else os.path.dirname(package)
    return f"{root}/{relative}"


def _user_folder(kind: str) -> str:
    import platformdirs

    folder: str = getattr(platformdirs, f"user_{kind}_dir")("laplasd")
    return os.path.abspath(folder)
