"""Runs the installed git, with no terminal and under a time limit."""

import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import IO

from laplasd.history.errors import GitFailed, HistoryError, Interrupted
from laplasd.system import processes, waits

# Left over from a calling git or hook, these would aim git at another repository.
_INHERITED_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "NOTIFY_SOCKET"),
)
# For plumbing: no hook, no monitor, no index refresh, and paths that are never patterns.
_PLUMBING_OPTIONS = (
    *("--no-optional-locks", "--literal-pathspecs"),
    *("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"),
)
# By default git flushes neither loose objects nor refs, and libgit2 knows no replaced commits.
# A checked signature would add lines to a log that we parse.
_ALWAYS = {
    "core.longpaths": "true",
    "core.fsync": "committed,reference",
    "core.useReplaceRefs": "false",
    "log.showSignature": "false",
}
_PROGRESS_LINE = re.compile(
    r"^(?:remote: )?(?:[A-Z][\w ]+: +\d+[%, ]|Total \d|Delta compression).*\n?", re.MULTILINE
)


class Git:
    """Runs git commands in one folder.

    With `waits_on_progress`, the time limit applies to silence and not to the whole command, so a
    transfer over a slow link goes on for as long as git reports progress.
    """

    def __init__(self, folder: str, timeout: float, *, waits_on_progress: bool = False) -> None:
        self.folder = folder
        self.timeout = timeout
        self._waits_on_progress = waits_on_progress
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_aborted = False

    def at(self, folder: str) -> "Git":
        return Git(folder, self.timeout)

    def abort(self) -> None:
        """Ends the commands that are running, and any that is started later."""
        self._is_aborted = True
        for process in list(self._running):
            processes.end_with_children(process)

    def __call__(
        self,
        *arguments: str,
        stdin: bytes | IO[bytes] = b"",
        stdout: IO[bytes] | None = None,
        config: Mapping[str, str] = {},
        env: Mapping[str, str] = {},
        as_user: bool = False,
        allow: tuple[int, ...] = (),
    ) -> bytes:
        """Returns the command's output, or raises `GitFailed`.

        `as_user` leaves the person's hooks on, and lets paths be patterns. `allow` lists the exit
        codes that are no failure. What is too large for memory goes through files.
        """
        settings = _ALWAYS | dict(config)
        options = [part for pair in settings.items() for part in ("-c", "=".join(pair))]
        command = [*(() if as_user else _PLUMBING_OPTIONS), *options, *arguments]
        data, source = (stdin, None) if isinstance(stdin, bytes) else (b"", stdin)
        process = self._start(command, env, source, stdout)
        self._running.add(process)
        try:
            with waits.Wait(f"git {arguments[0]}"):
                output, errors = self._wait(process, data)
        except subprocess.TimeoutExpired:
            processes.end_with_children(process)
            if self._is_aborted:
                raise Interrupted from None
            raise GitFailed(arguments[0], f"no answer within {self.timeout:g} seconds") from None
        finally:
            self._running.discard(process)
        if process.returncode and self._is_aborted:
            raise Interrupted
        if process.returncode and process.returncode not in allow:
            said = (errors or output or b"").decode(errors="replace").replace("\r", "\n")
            said = _PROGRESS_LINE.sub("", said) or f"exit code {process.returncode}"
            raise GitFailed(arguments[0], said)
        return output

    def _start(
        self,
        arguments: list[str],
        env: Mapping[str, str],
        stdin: IO[bytes] | None,
        stdout: IO[bytes] | None,
    ) -> subprocess.Popen[bytes]:
        inherited = {key: os.environ[key] for key in os.environ if key not in _INHERITED_VARIABLES}
        try:
            return subprocess.Popen(
                ["git", *arguments],
                cwd=self.folder,
                env=inherited | {"LANGUAGE": "en", "GIT_TERMINAL_PROMPT": "0", **env},
                stdin=stdin or subprocess.PIPE,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE,
                **processes.DETACHED,
            )
        except FileNotFoundError as error:
            if shutil.which("git"):
                raise
            raise HistoryError(
                "git is not on the daemon's PATH.", "Install git 2.36 or later."
            ) from error

    def _wait(self, process: subprocess.Popen[bytes], stdin: bytes) -> tuple[bytes, bytes]:
        """Returns standard output and standard error, or raises `TimeoutExpired`."""
        if not self._waits_on_progress or self._is_aborted:
            return process.communicate(stdin, 0 if self._is_aborted else self.timeout)
        assert process.stderr
        progress = _ProgressReader(process.stderr)
        process.stderr = None  # so that `communicate` leaves it to the reader
        while True:
            try:
                output, _ = process.communicate(stdin or None, self.timeout - progress.silence())
                return output, progress.text()
            except subprocess.TimeoutExpired:
                if progress.silence() >= self.timeout:
                    raise
                stdin = b""


class _ProgressReader:
    """Collects a pipe's output in a thread, and knows when the last of it came."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._chunks: list[bytes] = []
        self._last_heard = time.monotonic()
        self._thread = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._thread.start()

    def silence(self) -> float:
        return time.monotonic() - self._last_heard

    def text(self) -> bytes:
        self._thread.join(1)  # a shared ssh connection can keep the pipe open after git has ended
        return b"".join(self._chunks)

    def _read(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                self._chunks.append(chunk)
                self._last_heard = time.monotonic()


def records(output: bytes) -> list[str]:
    """Splits the output of a command that was run with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def as_records(texts: Iterable[str]) -> bytes:
    """Joins texts into the input of a command that is run with `-z --stdin`."""
    return os.fsencode("".join(f"{text}\0" for text in texts))
