"""Turns git's message about a failed fetch or push into a cause and a remedy."""

import os
import re
import subprocess

from laplasd.history.errors import MAKE_ROOM, HistoryError, Paused, says_disk_is_full
from laplasd.history.repository import Config
from laplasd.system import processes

_SSH_HOST = re.compile(r"ssh://([^/:]+)|([^/:]+):(?!//)")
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
        "Give git an SSH key or a credential helper, check "
        "`git fetch` in the vault, then run `laplasd sync`.",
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
        "Check the address with `git remote -v`.",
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
    for cause, pattern, remedy in _CAUSES:
        if re.search(pattern, said):
            return HistoryError(reason, remedy, cause=cause)
    return HistoryError(reason, "Run `git push` in the vault to see all that git says.")


def _locked_key(url: str, config: Config) -> str | None:
    """Returns the first key that ssh would offer which needs a passphrase."""
    if not (host := _SSH_HOST.match(url)):
        return None
    ssh = os.environ.get("GIT_SSH_COMMAND") or config.get("core.sshcommand") or "ssh"
    settings = _ask("sh", "-c", f'{ssh} -G -- "$0"', host[1] or host[2]).stdout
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
