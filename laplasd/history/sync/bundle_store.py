"""What the host of an encrypted remote holds: one branch of numbered, encrypted git bundles.

`docs/encryption.md` has the format. A bare repository inside the git directory mirrors the
branch, so the host never hears of the vault's own commits. That mirror is a cache.
"""

import os
import re
import threading
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pygit2

from laplasd.history.errors import HistoryError
from laplasd.history.git import Git
from laplasd.history.session import RepoSession
from laplasd.history.sync.keys import Key, needed
from laplasd.history.sync.remote import ENCRYPTED, Behind, transfer
from laplasd.system import filesystem, locations

VERSION = 1
PART_BYTES = 8 << 20  # far below what hosts allow for a file

_NO_SEARCH = pygit2.enums.RepositoryOpenFlag.NO_SEARCH
_PART = re.compile(r"(\d{8})\.\d{5}\.age")
_MIRROR_SETTINGS = {
    "core.bare": "true",
    "core.hooksPath": os.devnull,
    "core.logAllRefUpdates": "false",
    "core.bigFileThreshold": "1k",  # no delta is to be found in ciphertext
}
_REFILL = "Restore it on the host, or run `laplasd sync setup URL` with a new, empty repository."

_downloading = threading.Lock()  # `doctor` may ask during a sync


class Bundle(NamedTuple):
    number: int
    parts: list[pygit2.Oid]


class BundleStore:
    """The bundles at one address, as of the last `download`. They have passed its checks."""

    def __init__(self, session: RepoSession, name: str, git: Git, url: str, key: Key) -> None:
        self._session, self._network, self._url, self._key = session, git, url, key
        self._folder = f"{session.repository.own_dir}/encrypted/{locations.vault_key(name)}"
        self.bundles: list[Bundle] = []
        self._branch = f"refs/heads/{ENCRYPTED}"
        self._tip: pygit2.Commit | None = None

    def download(self) -> None:
        """Raises `HistoryError` unless the host holds nothing, or just what this key sealed."""
        with _downloading:
            try:
                self._download()
            except (HistoryError, pygit2.GitError, KeyError, OSError) as error:
                if getattr(error, "cause", "damaged") != "damaged":
                    raise
                filesystem.remove_tree(self._folder)
                self._download(is_anew=True)

    def parts(self, bundle: Bundle) -> Iterator[bytes]:
        return (self._key.decrypt(self._mirror[part].read_raw()) for part in bundle.parts)

    def size(self, bundle: Bundle) -> int:
        """Is exact for one part, and a little more for several."""
        *full, last = bundle.parts
        return len(full) * PART_BYTES + self._mirror.odb.read_header(last)[1]

    def upload(self, parts: Iterable[bytes], keeping: int, *, must_erase: bool = False) -> None:
        """Adds a bundle in place of all but the first `keeping`, or raises `Behind`.

        The others leave the branch's history too, unless the host forbids that and they may stay.
        """
        mirror, kept, tip = self._mirror, self.bundles[:keeping], self._tip
        number = self.bundles[-1].number + 1 if self.bundles else 1
        new = Bundle(number, [mirror.create_blob(self._key.encrypt(part)) for part in parts])
        bundles = [*kept, new] if new.parts else kept
        if keeping == len(self.bundles):
            self._push(bundles, tip)
            return
        assert tip
        tree = None if must_erase else self._tree(kept)
        parent = next((each for each in mirror.walk(tip.id) if each.tree_id == tree), None)
        try:
            self._push(bundles, parent, f"--force-with-lease={self._branch}:{tip.id}")
        except HistoryError as error:
            if must_erase or "remote rejected" not in error.reason:
                raise
            self._push(bundles, tip)
        self._drop_unused(is_thorough=not kept)

    def _download(self, *, is_anew: bool = False) -> None:
        if not os.path.isdir(self._folder):
            pygit2.init_repository(self._folder, bare=True)
        self._mirror = mirror = pygit2.Repository(self._folder, _NO_SEARCH)
        before = [mirror.references[name].peel(pygit2.Commit) for name in mirror.references]
        options = ("--progress", "--prune", "--no-tags", "--no-auto-maintenance")
        try:
            refspec, pack = "+refs/heads/*:refs/heads/*", {"fetch.unpackLimit": "1"}
            self._git("fetch", *options, "--", self._url, refspec, **({} if before else pack))
        except HistoryError as error:
            if is_anew and error.cause == "damaged":  # so the fault is not on this side
                raise HistoryError(error.reason, _REFILL, cause="altered") from error
            raise
        self._tip, self.bundles = None, []
        if not (branches := list(mirror.references)):
            return
        self._branch = self._branch if self._branch in branches else branches[0]
        tip = mirror.references[self._branch].peel(pygit2.Commit)
        self.bundles, self._tip = self._checked(tip), tip
        if others := [name for name in branches if name != self._branch]:
            reason = f"Another program has pushed {others[0]} to {self._url}, without encryption."
            raise HistoryError(reason, "Stop it, and delete that branch there.", cause="altered")
        if any(old.id != tip.id and not mirror.descendant_of(tip.id, old.id) for old in before):
            self._drop_unused(is_thorough=len(self.bundles) == 1)

    def _checked(self, tip: pygit2.Commit) -> list[Bundle]:
        """One seal covers the name and the content of every file, and so their order too."""
        tree, numbered = tip.tree, dict[int, list[pygit2.Oid]]()
        if ENCRYPTED not in tree and self._branch != f"refs/heads/{ENCRYPTED}":
            filesystem.remove_tree(self._folder)
            raise not_encrypted(self._url)
        marker = tree[ENCRYPTED].read_raw() if ENCRYPTED in tree else b""
        if (found := re.match(rb"version (\d{1,9})\n", marker)) and int(found[1]) > VERSION:
            reason = f"{self._url} was written by a later release."
            raise HistoryError(reason, "Upgrade laplasd.", cause="newer_format")
        for entry in tree:
            if part := _PART.fullmatch(entry.name or ""):
                numbered.setdefault(int(part[1]), []).append(entry.id)
        if tip.raw_message == self._message(tree.id).encode():
            return [Bundle(*each) for each in numbered.items()]
        samples = [self._mirror[parts[-1]].read_raw() for parts in list(numbered.values())[-3:]]
        if any(map(self._key.opens, samples)):
            reason = f"What {self._url} holds was altered there, so nothing is taken from it."
            raise HistoryError(reason, _REFILL, cause="altered")
        reason = (
            f"The key does not open {self._url}: it is the wrong one, or the files are altered."
        )
        raise needed(self._url, reason)

    def _tree(self, bundles: list[Bundle]) -> pygit2.Oid:
        mirror, mode = self._mirror, pygit2.enums.FileMode.BLOB
        builder = mirror.TreeBuilder()
        builder.insert(ENCRYPTED, mirror.create_blob(f"version {VERSION}\n".encode()), mode)
        builder.insert(".gitattributes", mirror.create_blob(b"* binary\n"), mode)
        for number, parts in bundles:
            for index, part in enumerate(parts):
                builder.insert(f"{number:08}.{index:05}.age", part, mode)
        return builder.write()

    def _message(self, tree: pygit2.Oid) -> str:
        return f"{self._key.seal(f'{ENCRYPTED} {tree}')}\n"

    def _push(self, bundles: list[Bundle], parent: pygit2.Commit | None, *options: str) -> None:
        mirror, tree = self._mirror, self._tree(bundles)
        nobody = pygit2.Signature("laplasd", "laplasd@invalid", int(time.time()), 0)
        parents = [parent.id] if parent else []
        commit = mirror.create_commit(None, nobody, nobody, self._message(tree), tree, parents)
        options += ("--progress", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
        try:
            self._git("push", *options, "--", self._url, f"{commit}:{self._branch}")
        except HistoryError as error:
            raise Behind.seen_in(error) from error.__cause__
        mirror.references.create(self._branch, commit, force=True)
        self.bundles, self._tip = bundles, mirror[commit].peel(pygit2.Commit)

    def _drop_unused(self, *, is_thorough: bool) -> None:
        self._git(*(("gc", "--prune=now") if is_thorough else ("prune",)))

    def _git(self, *arguments: str, **settings: str) -> None:
        """Runs git in the mirror, with the vault's settings for reaching the host."""
        session = self._session
        config = {"include.path": f"{session.repository.common_dir}/config"} | _MIRROR_SETTINGS
        env = {"GIT_DIR": self._folder}
        transfer(session, self._network, self._url, *arguments, config=config | settings, env=env)


def not_encrypted(url: str) -> HistoryError:
    return HistoryError(
        f"{url} holds files that are not encrypted.",
        "Only an empty repository can be encrypted, so make a new one. To sync without "
        "encryption, give no key, and `git remote remove` any encrypted remote.",
        cause="not_encrypted",
    )
