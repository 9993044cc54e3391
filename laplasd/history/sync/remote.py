"""Talk to the remote through the installed git: never a prompt, never a forced push."""

import os
import re

from laplasd.history.errors import GitFailed, HistoryError
from laplasd.history.git import Git
from laplasd.history.repository import Config, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.sync.diagnosis import diagnose

_NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_SECRET = re.compile(r"(?<=://)(?:[^/@\s]*:[^/@\s]*|(?:gh[pousr]_|github_pat_|glpat-)[^/@\s]*)@")
_BEHIND = (
    "fetch first",
    "non-fast-forward",
    "failed to update ref",
    "cannot lock ref",
    "incorrect old value",
)


def without_secrets(text: str) -> str:
    return _SECRET.sub("", text)


def remote_name(config: Config, branch: str) -> str | None:
    """The branch's own remote, else `origin`, else the only one."""
    names = list(config.remote_urls())
    choices = (
        config.get(f"branch.{branch}.remote"),
        "origin",
        names[0] if len(names) == 1 else None,
    )
    return next((name for name in choices if name in names), None)


class Remote:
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
        return f"{self.url} {self.branch}"

    def branches(self) -> list[str]:
        """The remote's default comes first."""
        listed = self._run("ls-remote", "--symref", "--", self.name, "HEAD", "refs/heads/*").decode(
            errors="replace"
        )
        return re.findall(r"refs/heads/\S+", listed)

    def fetch(self) -> str | None:
        """The remote branch's commit, or None if there is no such branch yet."""
        options = (
            "--no-tags",
            "--no-write-fetch-head",
            "--no-auto-maintenance",
            "--no-recurse-submodules",
        )
        try:
            self._run("fetch", *options, "--", self.name, f"+{self.branch}:{self.tracking}")
        except HistoryError as error:
            if "couldn't find remote ref" in error.reason:
                return None
            raise
        return commit_of(self._session.store, self.tracking)

    def push(self, commit: str) -> bool:
        """False if the remote has moved on since the fetch."""
        session = self._session
        if os.path.isdir(
            f"{session.repository.common_dir}/lfs/objects"
        ) and not session.author.runs_hook("pre-push"):
            self._run("lfs", "push", self.name, commit)  # which that hook would have done
        try:
            options = ("--no-follow-tags", "--recurse-submodules=check")
            self._run("push", *options, "--", self.name, f"{commit}:{self.branch}")
        except HistoryError as error:
            if any(sign in error.reason for sign in _BEHIND):
                return False
            raise
        return True

    def _run(self, *arguments: str) -> bytes:
        config = {"credential.interactive": "false", f"remote.{self.name}.mirror": "false"}
        try:
            with_hooks = not self._session.author.withheld_hooks
            return self._git(*arguments, env=_NO_PROMPTS, config=config, as_user=with_hooks)
        except GitFailed as failure:
            raise diagnose(
                without_secrets(failure.said), self.url, self._session.config
            ) from failure
