"""Turns git's message about a failed fetch or push into a cause and a remedy."""

import os
import re
import subprocess

from laplasd.history.errors import (
    MAKE_ROOM,
    MEND_HISTORY,
    HistoryError,
    Paused,
    says_disk_is_full,
    says_repository_is_damaged,
)
from laplasd.history.repository import Config
from laplasd.history.sync.login import ADVICE
from laplasd.system import processes

_SSH = re.compile(r"(?:git\+)?ssh://([^/:]+)(?::\d+)?(/.*)|([^/:\\]{2,}):(?!//)(.*)")
_CAUSES = (
    (
        "host_key",
        r"Host key verification failed",
        "Connect once with `ssh` in a terminal, and check the host's key.",
    ),
    (
        "refused",
        r"remote rejected|hook declined",
        "Mend what the remote reports. Nothing is lost here.",
    ),
    (
        "credentials",
        r"Permission denied \(|Authentication failed"
        r"|could not read (?:Username|Password)|error: 40[13]",
        "Give git an SSH key that the host knows, and run `laplasd sync setup {url}`.",
    ),
    ("timeout", r"no answer within", "It is tried again. To wait longer, raise `sync_timeout`."),
    (
        "offline",
        r"Could not resolve|Failed to connect|Couldn't connect"
        r"|Connection (?:refused|timed out|reset|closed)"
        r"|Network is unreachable|No route to host",
        "Commits go on, and it is tried again.",
    ),
    (
        "missing",
        r"not appear to be a git repository|not found",
        "Check the address, and that the repository has been made there.",
    ),
)


def diagnose(said: str, url: str, config: Config) -> HistoryError:
    if "Permission denied (publickey" in said and (key := _locked_key(url, config)):
        agent = "" if os.environ.get("SSH_AUTH_SOCK") else 'eval "$(ssh-agent)" && '
        remedy = f"Run `{agent}ssh-add {processes.shell_quoted(key)} && laplasd sync`."
        return Paused(f"The SSH key {key} is locked.", remedy, cause="locked_key")
    reason = f"Syncing with {url} failed: {said.rstrip('.')}."
    if "git-lfs" in said or "'lfs' is not" in said:
        return HistoryError(
            reason, "Install Git LFS, and put it on the daemon's PATH.", cause="filter"
        )
    if says_disk_is_full(said) and not re.search(r"remote(?::| rejected| unpack)", said):
        return HistoryError(reason, MAKE_ROOM, cause="disk_full")
    if says_repository_is_damaged(said):
        return HistoryError(reason, MEND_HISTORY, cause="damaged")
    for cause, pattern, remedy in _CAUSES:
        if re.search(pattern, said):
            remedy = ADVICE if cause == "credentials" and url.startswith("http") else remedy
            return HistoryError(reason, remedy.format(url=url), cause=cause)
    return HistoryError(reason, "Run `git push` in the vault to see all that git says.")


def ssh_host(url: str, config: Config) -> tuple[str, str] | None:
    """Returns an SSH address's real host name, behind any alias, and its path."""
    if not (found := _SSH.fullmatch(url)):
        return None
    named = re.search(r"^hostname (.+)", _ssh_settings(url, config), re.MULTILINE)
    return named[1] if named else (found[1] or found[3]).rpartition("@")[2], found[2] or found[4]


def _ssh_settings(url: str, config: Config) -> str:
    if not (found := _SSH.fullmatch(url)):
        return ""
    ssh = os.environ.get("GIT_SSH_COMMAND") or config.get("core.sshcommand") or "ssh"
    return _ask("sh", "-c", f'{ssh} -G -- "$0"', found[1] or found[3]).stdout


def _locked_key(url: str, config: Config) -> str | None:
    """Returns the first key that ssh would offer which needs a passphrase."""
    settings = _ssh_settings(url, config)
    keys = (
        os.path.expanduser(key) for key in re.findall(r"^identityfile (.+)", settings, re.MULTILINE)
    )
    return next(
        (
            key
            for key in keys
            if "passphrase" in _ask("ssh-keygen", "-y", "-P", "", "-f", key).stderr
        ),
        None,
    )


def _ask(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=5,
            **processes.DETACHED,
        )
    except (OSError, subprocess.TimeoutExpired):
        return subprocess.CompletedProcess(command, 1, "", "")
