"""The installed git, run with no terminal and under a time limit."""

import os
import signal
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress

from laplasd.history.errors import GitFailed, HistoryError, Interrupted

# Left over from a calling git or hook, these would aim git at another repository.
_MISDIRECTING = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "NOTIFY_SOCKET"),
)
# For plumbing: no hook, no monitor, no index refresh, and paths that are never patterns.
_QUIET = (
    *("--no-optional-locks", "--literal-pathspecs"),
    *("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"),
)


class Git:
    def __init__(self, folder: str, timeout: float) -> None:
        self.folder = folder
        self.timeout = timeout
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_aborted = False

    def at(self, folder: str) -> "Git":
        return Git(folder, self.timeout)

    def abort(self) -> None:
        """End what runs now, and whatever is started later."""
        self._is_aborted = True
        for process in list(self._running):
            _end(process)

    def __call__(
        self,
        *arguments: str,
        stdin: bytes = b"",
        config: Mapping[str, str] = {},
        env: Mapping[str, str] = {},
        as_user: bool = False,
        allow: tuple[int, ...] = (),
    ) -> bytes:
        """`as_user` leaves the person's hooks on. `allow` lists exit codes that are no failure."""
        options = [part for pair in config.items() for part in ("-c", "=".join(pair))]
        environment = {key: value for key, value in os.environ.items() if key not in _MISDIRECTING}
        environment |= {"LANGUAGE": "en", "GIT_TERMINAL_PROMPT": "0", **env}
        try:
            process = subprocess.Popen(
                ["git", *(() if as_user else _QUIET), *options, *arguments],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except FileNotFoundError as error:
            if error.filename != "git":
                raise
            raise HistoryError(
                "git is not on the daemon's PATH.", "Install git 2.36 or later."
            ) from error
        self._running.add(process)
        with process:
            try:
                output, errors = process.communicate(stdin, 0 if self._is_aborted else self.timeout)
            except subprocess.TimeoutExpired:
                _end(process)
                if self._is_aborted:
                    raise Interrupted from None
                raise GitFailed(
                    arguments[0], f"no answer within {self.timeout:g} seconds"
                ) from None
            finally:
                self._running.discard(process)
        if process.returncode and self._is_aborted:
            raise Interrupted
        if process.returncode and process.returncode not in allow:
            said = (errors or output).decode(errors="replace") or f"exit code {process.returncode}"
            raise GitFailed(arguments[0], said)
        return output


def _end(process: subprocess.Popen[bytes]) -> None:
    """SIGTERM first, so that git removes its lock files."""
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, ending)
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)


def records(output: bytes) -> list[str]:
    """The output of a command run with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def as_records(texts: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{text}\0" for text in texts))
