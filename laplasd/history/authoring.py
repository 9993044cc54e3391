"""Makes commits as the person's own git would: their name, their hooks, their signature."""

import os
import re
from collections.abc import Sequence

import pygit2

from laplasd.device import registry
from laplasd.history.errors import GitFailed, HistoryError
from laplasd.history.repository import Config, Repository
from laplasd.system import locations
from laplasd_indexer.paths import is_within

HOOKS = (
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-push",
    "reference-transaction",
)
_DEVICE = re.compile(rb"(?m)^Laplas-Device: (.+)")


class Author:
    """Writes commit objects. `untrusted_hooks` has the hooks that it refuses to run, by name."""

    def __init__(
        self,
        repository: Repository,
        store: pygit2.Repository,
        config: Config,
        *,
        trusts_synced_hooks: bool,
    ) -> None:
        self._repository = repository
        self._store = store
        self._config = config
        folder = os.path.expanduser(
            config.get("core.hookspath") or f"{repository.common_dir}/hooks"
        )
        files = {name: os.path.join(repository.top, folder, name) for name in HOOKS}
        present = {
            name: locations.real_path(file)
            for name, file in files.items()
            if os.access(file, os.X_OK)
        }
        # A hook among the synced files is someone else's program until this device consents.
        self.untrusted_hooks = {
            name: file
            for name, file in present.items()
            if not trusts_synced_hooks
            and is_within(file, repository.top)
            and not is_within(file, repository.common_dir)
        }
        self._hooks = present.keys() - self.untrusted_hooks.keys()

    def commit(
        self,
        tree: str,
        parents: Sequence[str | None],
        message: str,
        trailers: Sequence[str] = (),
        *,
        is_merge: bool = False,
        author: str | None = None,
        original: pygit2.Commit | None = None,
        written_as: pygit2.Commit | None = None,
    ) -> str:
        """Writes a commit that names this device, and moves no ref. A parent may be None, for none.

        As in git, a merge does not run the commit hooks. `author` replaces the author's name, while
        the person stays the committer. A commit that is made again keeps the `original`'s author
        and times. One that is `written_as` a commit of another history takes its author and device.
        """
        device, ids = registry.device_id(), list(dict.fromkeys(filter(None, parents)))
        devices = _DEVICE.findall(written_as.raw_message)[-1:] if written_as else [device.encode()]
        named = (f"Laplas-Device: {each.decode(errors='replace')}" for each in devices)
        message = "\n".join([message, "", *trailers, *named, ""])
        if self._hooks & set(HOOKS[:3]) and not is_merge:
            message = self._run_commit_hooks(tree, message)
        name = self._identity("name") or "laplasd"
        email = self._identity("email") or f"laplasd@{device}"
        committer = pygit2.Signature(name, email)
        writer = pygit2.Signature(_as_identity(author or "") or name, email)
        writer = written_as.author if written_as else writer
        if original:
            writer, committer = original.author, original.committer
        if self._config.is_true("commit.gpgsign"):
            return self._signed(tree, ids, message, writer, committer)
        return str(self._store.create_commit(None, writer, committer, message, tree, ids))

    def runs_hook(self, name: str) -> bool:
        return name in self._hooks and not self.untrusted_hooks

    def run_post_commit_hook(self) -> None:
        """As in git, this hook's exit code changes nothing."""
        if "post-commit" in self._hooks:
            self._repository.git(
                "hook", "run", "post-commit", as_user=True, allow=tuple(range(256))
            )

    def _identity(self, part: str) -> str:
        from_environment = os.environ.get(f"GIT_AUTHOR_{part.upper()}")
        return _as_identity(from_environment or self._config.get(f"user.{part}", ""))

    def _run_commit_hooks(self, tree: str, message: str) -> str:
        """Lets the hooks see the tree as staged, and returns the message as they leave it."""
        git, file = self._repository.git, f"{self._repository.scratch_dir()}/message"
        with open(file, "w", encoding="utf-8", newline="\n") as text:
            text.write(message)
        with self._repository.private_index("hooks") as env:
            git("read-tree", "--reset", tree, env=env)
            for name, arguments in zip(HOOKS, ((), (file, "message"), (file,)), strict=False):
                try:
                    if name in self._hooks:
                        git("hook", "run", name, "--", *arguments, env=env, as_user=True)
                except GitFailed as failure:
                    reason = f"The {name} hook refused the commit: {failure.said.rstrip('.')}."
                    raise HistoryError(
                        reason, "Mend what it reports, or remove the hook."
                    ) from failure
        with open(file, encoding="utf-8", errors="replace") as text:
            return text.read()

    def _signed(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        author: pygit2.Signature,
        committer: pygit2.Signature,
    ) -> str:
        env = {
            f"GIT_{who}_{part}": value
            for who, person in (("AUTHOR", author), ("COMMITTER", committer))
            for part, value in (("NAME", person.name), ("EMAIL", person.email))
        }
        arguments = ("-S", tree, *(part for parent in parents for part in ("-p", parent)))
        try:
            made = self._repository.git("commit-tree", *arguments, stdin=message.encode(), env=env)
        except GitFailed as failure:
            remedy = (
                "Unlock the signing key, or run `git config commit.gpgsign false` in the vault."
            )
            raise HistoryError(
                f"Signing the commit failed: {failure.said.rstrip('.')}.", remedy
            ) from failure
        return made.decode().strip()


def _as_identity(text: str) -> str:
    """Removes the characters that git does not allow in a name or an address."""
    return "".join(c for c in text if c.isprintable() and c not in "<>").strip(" .,:;'\"\\")
