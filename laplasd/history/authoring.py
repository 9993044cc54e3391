"""Make a commit as the person's own git would: their name, their hooks, their signature."""

import os
from collections.abc import Sequence

import pygit2

from laplasd.device import registry
from laplasd.history.errors import GitFailed, HistoryError
from laplasd.history.repository import Config, Repository
from laplasd.history.scratch import private_index, scratch_dir
from laplasd_indexer.folder import is_within

HOOKS = (
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-push",
    "reference-transaction",
)


class Author:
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
            name: os.path.realpath(file) for name, file in files.items() if os.access(file, os.X_OK)
        }
        # A hook among the synced files is someone else's program until this device consents.
        self.withheld_hooks = {
            name: file
            for name, file in present.items()
            if not trusts_synced_hooks
            and is_within(file, repository.top)
            and not is_within(file, repository.common_dir)
        }
        self._hooks = present.keys() - self.withheld_hooks.keys()

    def commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        trailers: Sequence[str] = (),
        *,
        is_merge: bool = False,
    ) -> str:
        """Moves no ref. As in git, a merge is not put to the commit hooks."""
        device = registry.device_id()
        message = "\n".join([message, "", *trailers, f"Laplas-Device: {device}", ""])
        if self._hooks & set(HOOKS[:3]) and not is_merge:
            message = self._past_hooks(tree, message)
        name = self._identity("name") or "laplasd"
        email = self._identity("email") or f"laplasd@{device}"
        if self._config.is_true("commit.gpgsign"):
            return self._signed(tree, parents, message, name, email)
        author = pygit2.Signature(name, email)
        return str(self._store.create_commit(None, author, author, message, tree, list(parents)))

    def runs_hook(self, name: str) -> bool:
        return name in self._hooks and not self.withheld_hooks

    def announce(self) -> None:
        """As in git, this hook's exit code changes nothing."""
        if "post-commit" in self._hooks:
            self._repository.git(
                "hook", "run", "post-commit", as_user=True, allow=tuple(range(256))
            )

    def _identity(self, part: str) -> str:
        written = os.environ.get(f"GIT_AUTHOR_{part.upper()}") or self._config.get(
            f"user.{part}", ""
        )
        return "".join(c for c in written if c.isprintable() and c not in "<>").strip(" .,:;'\"\\")

    def _past_hooks(self, tree: str, message: str) -> str:
        git, file = self._repository.git, f"{scratch_dir(self._repository)}/message"
        with open(file, "w", encoding="utf-8") as text:
            text.write(message)
        with private_index(self._repository, "hooks") as env:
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
        self, tree: str, parents: Sequence[str], message: str, name: str, email: str
    ) -> str:
        env = {
            f"GIT_{who}_{part}": value
            for who in ("AUTHOR", "COMMITTER")
            for part, value in (("NAME", name), ("EMAIL", email))
        }
        arguments = ("-S", tree, *(part for parent in parents for part in ("-p", parent)))
        try:
            durably = {"core.fsync": "loose-object"}
            made = self._repository.git(
                "commit-tree", *arguments, stdin=message.encode(), env=env, config=durably
            )
        except GitFailed as failure:
            remedy = (
                "Unlock the signing key, or run `git config commit.gpgsign false` in the vault."
            )
            raise HistoryError(
                f"Signing the commit failed: {failure.said.rstrip('.')}.", remedy
            ) from failure
        return made.decode().strip()
