"""The endpoint through which a user reaches their daemon: a Unix socket, or a Windows named pipe.

A file in the vault's state folder leads to the endpoint. For a socket it is a symbolic link, which
helps a caller that has another runtime folder than the daemon. For a pipe it holds the name, which
is random so that no other user can take it first.
"""

import os
import socket
import sys

from laplasd.system import locations

if sys.platform == "win32":
    from laplasd.system import named_pipes

    Connection = named_pipes.PipeConnection
else:
    Connection = socket.socket

_LOCAL_PEERPID = (0, 2)  # macOS's level and option


def connect(root: str) -> Connection | None:
    """Connects to the daemon of this vault. Returns None if none is listening."""
    if sys.platform == "win32":
        try:
            with open(locations.socket_link(root), encoding="ascii") as name:
                return named_pipes.connect(name.read())
        except OSError:
            return None
    for locate in (locations.socket_path, locations.socket_link):
        connection = socket.socket(socket.AF_UNIX)
        try:
            path = os.readlink(file) if os.path.islink(file := locate(root)) else file
            if os.stat(path).st_uid == locations.user_id():
                connection.settimeout(1)  # a suspended daemon's queue of clients may be full
                connection.connect(path)
                connection.settimeout(None)
                return connection
        except OSError:
            pass
        connection.close()
    return None


def peer_pid(connection: Connection) -> int | None:
    """Returns the id of the process at the other end of a Unix socket."""
    if sys.platform == "linux":
        return connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED)
    if sys.platform == "darwin":
        return connection.getsockopt(*_LOCAL_PEERPID)
    return None


class Listener:
    """Listens for a vault's clients. The caller holds the vault's lock, so nobody else does."""

    def __init__(self, root: str, backlog: int) -> None:
        from laplasd.system import filesystem  # a client must not wait for this import

        self._link = locations.socket_link(root)
        locations.make_private(os.path.dirname(self._link))
        if sys.platform == "win32":
            self.address = rf"\\.\pipe\laplasd-{os.urandom(16).hex()}"
            self._files = [self._link]
            self._server = named_pipes.PipeListener(self.address)
            filesystem.write_durably(self._link, self.address.encode())
        else:
            self.address = locations.socket_path(root)
            self._files = [self.address, self._link]
            locations.make_private(os.path.dirname(self.address))
            self.unpublish()  # what a crash has left
            self._server = socket.socket(socket.AF_UNIX)
            self._server.bind(self.address)
            os.chmod(self.address, 0o600)
            self._server.listen(backlog)
            os.symlink(self.address, self._link)

    def accept(self) -> Connection:
        return self._server.accept()[0]

    def is_published(self) -> bool:
        """Returns whether clients can still find it. A logout removes the runtime folder."""
        return all(map(os.path.exists, self._files))

    def unpublish(self) -> None:
        """Removes the files through which new clients find it."""
        from laplasd.system import filesystem

        for file in self._files:
            filesystem.remove(file)
