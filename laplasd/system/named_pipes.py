"""Windows named pipes that only this user can open, with the few socket methods that we use.

All I/O is overlapped, because Windows would otherwise make a write wait for another thread's read,
and a subscriber is sent notifications while the daemon waits for its next request.
"""

import io
import sys
from contextlib import suppress
from typing import Any

if sys.platform != "win32":
    raise ImportError("named pipes exist only on Windows")

import _winapi

import pywintypes
import win32api
import win32pipe
import win32security

_BUFFER_BYTES = 1 << 16
_BUSY_TIMEOUT_MS = 10_000
_REJECT_REMOTE_CLIENTS = 0x8
_NO_IMPERSONATION = 0x110000  # SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION
_ERROR_PIPE_NOT_CONNECTED = 233


class PipeConnection(io.RawIOBase):
    """One end of a connected pipe."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        self._timeout: float | None = None

    def settimeout(self, seconds: float | None) -> None:
        self._timeout = seconds

    def recv(self, size: int) -> bytes:
        return self.read(size) or b""

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self, _BUFFER_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            reading, _ = _winapi.ReadFile(self._handle, len(buffer), overlapped=True)
            count = _finish(reading, self._timeout)
        except OSError as error:
            if error.winerror in (_winapi.ERROR_BROKEN_PIPE, _ERROR_PIPE_NOT_CONNECTED):
                return 0
            raise
        buffer[:count] = reading.getbuffer()
        return count

    def sendall(self, data: bytes) -> None:
        while data:
            if self.closed:  # Windows may have given the handle's number to another file
                raise BrokenPipeError
            writing, _ = _winapi.WriteFile(self._handle, data, overlapped=True)
            data = data[_finish(writing) :]

    def shutdown(self, _how: int) -> None:
        """Drops the client, which ends any read or write that waits for it."""
        with suppress(pywintypes.error):
            win32pipe.DisconnectNamedPipe(self._handle)

    def close(self) -> None:
        if not self.closed:
            super().close()
            _winapi.CloseHandle(self._handle)


class PipeListener:
    """Accepts clients. A pipe instance serves one client, so a spare one is always waiting."""

    def __init__(self, name: str) -> None:
        self._name = name
        user = win32security.ConvertSidToStringSid(_current_user())
        self._security = pywintypes.SECURITY_ATTRIBUTES()
        self._security.bInheritHandle = False
        self._security.SECURITY_DESCRIPTOR = (
            win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
                f"O:{user}D:P(A;;GA;;;{user})", win32security.SDDL_REVISION_1
            )
        )
        self._spare = self._new_instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)

    def accept(self) -> tuple[PipeConnection, str]:
        with suppress(OSError):  # a client that has already left reads as an empty connection
            _finish(_winapi.ConnectNamedPipe(self._spare, overlapped=True))
        connected, self._spare = self._spare, self._new_instance()
        return PipeConnection(connected), self._name

    def _new_instance(self, flags: int = 0) -> int:
        try:
            handle = win32pipe.CreateNamedPipe(
                self._name,
                _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags,
                _REJECT_REMOTE_CLIENTS,
                _winapi.PIPE_UNLIMITED_INSTANCES,
                _BUFFER_BYTES,
                _BUFFER_BYTES,
                0,
                self._security,
            )
        except pywintypes.error as error:
            raise OSError(None, error.strerror, self._name, error.winerror) from error
        return int(handle.Detach())


def connect(name: str) -> PipeConnection:
    """Raises `OSError` unless a pipe of this name exists and belongs to this user."""
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _NO_IMPERSONATION
    while True:
        try:
            handle = _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
            break
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        _winapi.WaitNamedPipe(name, _BUSY_TIMEOUT_MS)
    connection = PipeConnection(handle)
    security = win32security.GetKernelObjectSecurity(
        handle, win32security.OWNER_SECURITY_INFORMATION
    )
    if security.GetSecurityDescriptorOwner() != _current_user():
        connection.close()
        raise PermissionError(name)
    return connection


def _current_user() -> Any:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    return win32security.GetTokenInformation(token, win32security.TokenUser)[0]


def _finish(operation: Any, timeout: float | None = None) -> int:
    """Waits for an operation in a way that Ctrl-C can interrupt, and returns its byte count."""
    limit = _winapi.INFINITE if timeout is None else int(timeout * 1000)
    is_late = (
        _winapi.WaitForMultipleObjects([operation.event], False, limit) == _winapi.WAIT_TIMEOUT
    )
    if is_late:
        operation.cancel()
    count = int(operation.GetOverlappedResult(True)[0])
    if is_late and not count:
        raise TimeoutError
    return count
