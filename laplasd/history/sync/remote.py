"""Fetches and pushes through the installed git. It never prompts, and never forces a push."""

import os
import re

from laplasd.history.errors import GitFailed, HistoryError
from laplasd.history.git import Git
from laplasd.history.repository import Config, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.sync.diagnosis import diagnose

_NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_LFS_PROGRESS = {"GIT_LFS_FORCE_PROGRESS": "1"}
_SECRET = re.compile(r"(?<=://)(?:[^/@\s]*:[^/@\s]*|(?:gh[pousr]_|github_pat_|glpat-)[^/@\s]*)@")
_BEHIND = (
    "fetch first",
    "non-fast-forward",
    "failed to update ref",
    "cannot lock ref",
    "incorrect old value",
)


def without_secrets(text: str) -> str:
    """Removes passwords and tokens from the URLs in a text."""
    return _SECRET.sub("", text)


def remote_name(config: Config, branch: str) -> str | None:
    """Returns the branch's own remote, else `origin`, else the only one."""
    names = list(config.remote_urls())
    choices = (
        config.get(f"branch.{branch}.remote"),
        "origin",
        names[0] if len(names) == 1 else None,
    )
    return next((name for name in choices if name in names), None)


class Remote:
    """The branch of a remote that the current branch is synced with."""

    def __init__(self, session: RepoSession, name: str, git: Git) -> None:
        self._session, self._git = session, git
        local = session.head.branch.removeprefix("refs/heads/")
        is_upstream = session.config.get(f"branch.{local}.remote") == name
        self.name = name
        self.branch = (
            is_upstream and session.config.get(f"branch.{local}.merge")
        ) or session.head.branch
        self.tracking = f"refs/remotes/{name}/{self.branch.removeprefix('refs/heads/')}"
        self.url = without_secrets(
            session.config.get(f"remote.{name}.pushurl") or session.config[f"remote.{name}.url"]
        )

    @property
    def key(self) -> str:
        """Names this remote and branch in the device's state."""
        return f"{self.url} {self.branch}"

    def branches(self) -> list[str]:
        """Lists the remote's branches, its default one first."""
        listed = self._run("ls-remote", "--symref", "--", self.name, "HEAD", "refs/heads/*").decode(
            errors="replace"
        )
        return re.findall(r"refs/heads/\S+", listed)

    def fetch(self, *, expects_much: bool) -> str | None:
        """Fetches the branch and returns its commit, or None if there is no such branch yet.

        git reports no progress while it unpacks a small number of objects, however large they
        are. `expects_much` makes it keep them as a pack, for which it does report.
        """
        options = (
            "--progress",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-auto-maintenance",
            "--no-recurse-submodules",
        )
        try:
            refspec = f"+{self.branch}:{self.tracking}"
            self._run("fetch", *options, "--", self.name, refspec, keeps_pack=expects_much)
        except HistoryError as error:
            if "couldn't find remote ref" in error.reason:
                return None
            raise
        return commit_of(self._session.store, self.tracking)

    def push(self, commit: str) -> bool:
        """Pushes the commit. Returns False if the remote has moved on since the fetch."""
        session = self._session
        if os.path.isdir(
            f"{session.repository.common_dir}/lfs/objects"
        ) and not session.author.runs_hook("pre-push"):
            self._run("lfs", "push", self.name, commit)  # which that hook would have done
        try:
            options = ("--progress", "--no-follow-tags", "--recurse-submodules=check")
            self._run("push", *options, "--", self.name, f"{commit}:{self.branch}")
        except HistoryError as error:
            if any(sign in error.reason for sign in _BEHIND):
                return False
            raise
        return True

    def _run(self, *arguments: str, keeps_pack: bool = False) -> bytes:
        config = {"credential.interactive": "false", f"remote.{self.name}.mirror": "false"}
        config |= {"fetch.unpackLimit": "1"} if keeps_pack else {}
        try:
            with_hooks = not self._session.author.untrusted_hooks
            return self._git(
                *arguments, env=_NO_PROMPTS | _LFS_PROGRESS, config=config, as_user=with_hooks
            )
        except GitFailed as failure:
            raise diagnose(
                without_secrets(failure.said), self.url, self._session.config
            ) from failure
