"""Fetches and pushes through the installed git. It never prompts."""

import os
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from laplasd.history import commits
from laplasd.history.errors import GitFailed, HistoryError
from laplasd.history.git import Git
from laplasd.history.repository import Config, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.sync import keys
from laplasd.history.sync.diagnosis import diagnose, ssh_host

STRANGERS_PATIENCE = 10  # seconds
ENCRYPTED = "laplasd-encrypted"  # the branch of an encrypted remote, and a file on it
UNPUSHABLE = f"{ENCRYPTED}::"  # before its address. git has no such helper, so it sends nothing
FOLDER_REMOTE = "laplasd-folder-"  # how the name of a shared folder's remote begins

_NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_LFS_PROGRESS = {"GIT_LFS_FORCE_PROGRESS": "1"}
# A password, a user name that can only be a token, or a token among the parameters.
_SECRET = re.compile(
    r"(?<=://)(?:[^/\s]*:[^/\s]*|(?:gh[pousr]_|github_pat_|glpat-)[^/@\s]*)@"
    r"|(?:(?<=http://)|(?<=https://))(?=[^/@\s]*\d)[\w.~%+=-]{20,}@"
    r"|[?&]\w*(?:token|key|password)=[^&\s']*",
    re.IGNORECASE,
)
_BEHIND = (
    *("fetch first", "non-fast-forward", "stale info", "incorrect old value"),
    *("failed to update ref", "cannot lock ref"),
)
# How to reach a host, as opposed to who is asking.
_ROUTE = re.compile(
    r"http\..*(?:proxy|sslca\w+|sslverify|sslbackend)|url\.https?://[^@]*\.insteadof"
)


class Behind(HistoryError):
    """The remote refused a push because its branch has moved, or is locked."""

    @staticmethod
    def seen_in(error: HistoryError) -> HistoryError:
        """Returns a push's error, as `Behind` if it is that."""
        is_behind = any(sign in error.reason for sign in _BEHIND)
        return Behind(error.reason, "Mend what the remote reports.") if is_behind else error


def without_secrets(text: str) -> str:
    """Removes passwords and tokens from the URLs in a text."""
    return _SECRET.sub("", text)


def remote_name(config: Config, branch: str) -> str | None:
    """Returns the branch's own remote, else `origin`, else the only one."""
    names = [name for name in config.remote_urls() if not name.startswith(FOLDER_REMOTE)]
    choices = (
        config.get(f"branch.{branch}.remote"),
        "origin",
        names[0] if len(names) == 1 else None,
    )
    return next((name for name in choices if name in names), None)


class Remote:
    """The branch of a remote that a local ref is synced with, by default the current branch.

    A ref that is no branch is synced with `main`, until it follows another.
    """

    def __init__(self, session: RepoSession, name: str, git: Git, local: str = "") -> None:
        self._session, self._git, local = session, git, local or session.branch
        self._local = local.removeprefix("refs/heads/")
        is_upstream = session.config.get(f"branch.{self._local}.remote") == name
        self.name = name
        self.branch = (is_upstream and session.config.get(f"branch.{self._local}.merge")) or (
            local if local.startswith("refs/heads/") else "refs/heads/main"
        )
        self.url = without_secrets(
            session.config.get(f"remote.{name}.pushurl") or session.config[f"remote.{name}.url"]
        ).removeprefix(UNPUSHABLE)

    @property
    def key(self) -> str:
        """Names this remote and branch in the device's state."""
        return f"{self.url} {self.branch}"

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self.name}/{self.branch.removeprefix('refs/heads/')}"

    def branches(self) -> list[str]:
        """Lists the remote's branches, its default one first."""
        return list_branches(self._session, self._git, self.url, self.name)

    def other_branches(self) -> dict[str, str]:
        """Returns the fetched branches that no branch here stands for, each with its commit."""
        store, config, start = self._session.store, self._session.config, "refs/heads/"
        refs, folder = store.listall_references(), f"refs/remotes/{self.name}/"
        own = [ref for ref in refs if ref.startswith(start)]
        taken = {config.get(f"branch.{ref.removeprefix(start)}.merge", ref) for ref in own}
        names = (ref.removeprefix(folder) for ref in refs if ref.startswith(folder))
        return {
            name: commit
            for name in names
            if name != "HEAD" and start + name not in (*taken, self.branch)
            if (commit := commit_of(store, folder + name))
        }

    def follow(self, branch: str) -> None:
        """Makes this the branch that the local ref is synced with."""
        git, self.branch = self._session.repository.git, branch
        git("config", f"branch.{self._local}.remote", self.name)
        git("config", f"branch.{self._local}.merge", branch)

    def fetch(self, *, expects_much: bool, is_damaged: bool = False) -> str | None:
        """Fetches every branch, and returns our one's commit, or None if there is no such branch.

        git reports no progress while it unpacks a small number of objects, however large they
        are. `expects_much` makes it keep them as a pack, for which it does report.
        """
        options = (
            *("--progress", "--prune", "--no-tags", "--no-write-fetch-head"),
            *("--no-auto-maintenance", "--no-recurse-submodules"),
            *(["--refetch"] if is_damaged else []),
        )
        refspec = f"+refs/heads/*:refs/remotes/{self.name}/*"
        config = {"core.logAllRefUpdates": "true", "fetch.pruneTags": "false"}
        config |= {"fetch.unpackLimit": "1"} if expects_much else {}
        self._run("fetch", *options, "--", self.name, refspec, config=config)
        store = self._session.store
        tip = commit_of(store, self.tracking)
        for commit in (tip, *self.other_branches().values()):
            if commit and ENCRYPTED in commits.read(store, commit).tree:
                raise keys.needed(self.url, f"{self.url} is encrypted.")
        return tip

    def push(self, commit: str, replacing: str | None = None) -> None:
        """Pushes the commit, or raises `Behind`. Only the commit `replacing` may be overwritten."""
        session = self._session
        if os.path.isdir(
            f"{session.repository.common_dir}/lfs/objects"
        ) and not session.author.runs_hook("pre-push"):
            self._run("lfs", "push", self.name, commit)  # which that hook would have done
        options = ["--progress", "--no-follow-tags", "--recurse-submodules=check"]
        options += [f"--force-with-lease={self.branch}:{replacing}"] if replacing else []
        try:
            self._run("push", *options, "--", self.name, f"{commit}:{self.branch}")
        except HistoryError as error:
            raise Behind.seen_in(error) from error.__cause__

    def is_public(self) -> bool:
        """Whether a stranger can read it over the network. An SSH address is tried as HTTPS."""
        listed = self._session.repository.git("remote", "get-url", "--push", "--all", self.name)
        return any(map(self._answers_a_stranger, without_secrets(os.fsdecode(listed)).splitlines()))

    def _answers_a_stranger(self, url: str) -> bool:
        session, parts = self._session, urlsplit(url)
        if is_web := parts.scheme in ("http", "https", "git"):
            url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        elif found := ssh_host(url, session.config):
            url = f"https://{found[0]}/{found[1].lstrip('/')}"
        else:
            return False
        # An empty home and no repository leave git without a helper, a header or a `.netrc`.
        empty = session.repository.scratch_dir()
        env = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "GIT_DIR", "NETRC"), empty) | _NO_PROMPTS
        env |= {
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_COUNT": "0",
        }
        config = {key: value for key, value in session.config.items() if _ROUTE.fullmatch(key)}
        git = self._git if is_web else Git(empty, STRANGERS_PATIENCE)
        try:
            git("ls-remote", "--", url, "HEAD", env=env, config=config)
        except GitFailed as failure:
            error = diagnose(failure.said, url, session.config)
            if is_web and error.cause in ("offline", "timeout"):
                raise error from failure  # it has not refused
            return False
        return True

    def _run(self, *arguments: str, config: Mapping[str, str] = {}) -> bytes:
        config = {f"remote.{self.name}.mirror": "false", **config}
        return transfer(self._session, self._git, self.url, *arguments, config=config)


def list_branches(session: RepoSession, git: Git, url: str, name: str) -> list[str]:
    """`name` is that of the remote with this address, or the address again."""
    listed = transfer(
        session, git, url, "ls-remote", "--symref", "--", name, "HEAD", "refs/heads/*"
    )
    return re.findall(r"refs/heads/\S+", listed.decode(errors="replace"))


def transfer(
    session: RepoSession,
    git: Git,
    url: str,
    *arguments: str,
    config: Mapping[str, str] = {},
    env: Mapping[str, str] = {},
) -> bytes:
    """Runs a git command that talks to `url`, and explains its failure."""
    try:
        return git(
            *arguments,
            env={**_NO_PROMPTS, **_LFS_PROGRESS, **env},
            config={"credential.interactive": "false", **config},
            as_user=not session.author.untrusted_hooks,
        )
    except GitFailed as failure:
        raise diagnose(without_secrets(failure.said), url, session.config) from failure
