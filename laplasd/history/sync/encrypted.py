"""A remote whose host cannot read it. Each push is an encrypted git bundle of the new commits."""

import os
import tempfile
from itertools import chain
from typing import NamedTuple

from laplasd.history.errors import MEND_HISTORY, GitFailed, HistoryError
from laplasd.history.git import Git
from laplasd.history.guards import items
from laplasd.history.repository import commit_of
from laplasd.history.session import RepoSession
from laplasd.history.sync import bundle_store, keys
from laplasd.history.sync.bundle_store import Bundle, BundleStore
from laplasd.history.sync.remote import Behind, Remote

FOLD_AFTER = 32  # bundles
MAX_FOLD_BYTES = 64 << 20  # so that saving a note never uploads a whole vault of attachments
MAX_LOOSE_BYTES = 20_000  # a larger bundle stays a pack

_STREAMING = {"core.bigFileThreshold": "32m"}  # or git holds a whole attachment in memory


class Header(NamedTuple):
    """The start of a bundle: the commits that it builds on, and all branches, the default first."""

    needs: list[str]
    branches: dict[str, str]

    @staticmethod
    def read(data: bytes) -> "Header":
        _, *lines = os.fsdecode(data[: data.index(b"\n\n")]).split("\n")
        refs = {line[41:]: line[:40] for line in lines if line[41:].startswith("refs/heads/")}
        return Header([line[1:41] for line in lines if line.startswith("-")], refs)

    def encoded(self) -> bytes:
        refs = {"HEAD": next(iter(self.branches.values()))} | self.branches
        lines = [*(f"-{each}" for each in self.needs), *(f"{refs[ref]} {ref}" for ref in refs)]
        return os.fsencode("\n".join(["# v2 git bundle", *lines, "\n"]))


class EncryptedRemote(Remote):
    """Keeps the same tracking refs as a plain remote, so the exchange cannot tell them apart."""

    _store: BundleStore | None = None

    @property
    def key(self) -> str:
        """Under a new key it is a new remote, even at the old address."""
        return f"{super().key}:{self._session.config.get(f'remote.{self.name}.laplasdkey')}"

    def branches(self) -> list[str]:
        return list(branches_in(self._download()))

    def fetch(self, *, expects_much: bool, is_damaged: bool = False) -> str | None:
        session, store, folder = self._session, self._download(), f"refs/remotes/{self.name}/"
        refs = session.store.references
        had = {ref: commit_of(session.store, ref) for ref in refs if ref.startswith(folder)}
        branches, missing = branches_in(store), list[Bundle]()
        needs = list(branches.values())
        for bundle in reversed(store.bundles):
            # Only a ref proves that a commit is whole: unpacking may have been cut short.
            is_had = all(any(session.contains(tip, each) for tip in had.values()) for each in needs)
            if is_had and not is_damaged:
                break
            missing.append(bundle)
            needs = Header.read(next(store.parts(bundle))).needs
        for bundle in reversed(missing):
            self._unpack(store, bundle, as_pack=is_damaged)
        tracked = {folder + ref.removeprefix("refs/heads/"): branches[ref] for ref in branches}
        for ref in had.keys() - tracked.keys():
            refs.delete(ref)
        for ref, commit in tracked.items() - had.items():
            refs.create(ref, commit, force=True)
        return branches.get(self.branch)

    def push(self, commit: str, replacing: str | None = None) -> None:
        session, store = self._session, self._store or self._download()
        branches = branches_in(store)
        tip = branches.get(self.branch)
        if tip != replacing and not session.contains(commit, tip):
            raise Behind("Another device has pushed first.", "It is tried again.")
        refuse_lfs(session, self._git, commit)
        keeping = 0 if replacing else fold_from([store.size(each) for each in store.bundles])
        base = Header.read(next(store.parts(store.bundles[keeping - 1]))) if keeping else None
        needs = sorted({*base.branches.values()} if base else ())
        header = Header(needs, branches | {self.branch: commit})
        revisions = "\n".join([*header.branches.values(), *(f"^{each}" for each in needs), ""])
        with tempfile.TemporaryFile(dir=session.repository.scratch_dir(), buffering=0) as file:
            file.write(header.encoded())
            options = ("--revs", "--thin", "--delta-base-offset", "--stdout", "--all-progress")
            self._git(
                "pack-objects", *options, stdin=revisions.encode(), stdout=file, config=_STREAMING
            )
            file.seek(0)
            parts = iter(lambda: file.read(bundle_store.PART_BYTES), b"")
            store.upload(parts, keeping, must_erase=bool(replacing))
        session.store.references.create(self.tracking, commit, force=True)

    def is_public(self) -> bool:
        return False  # a stranger learns no more than the host does

    def _download(self) -> BundleStore:
        if not (file := keys.kept_for(self._session.config, self.name)):
            raise keys.needed(self.url, f"This device has no key for {self.url}.")
        store = BundleStore(self._session, self.name, self._git, self.url, keys.read(file))
        store.download()
        self._store = store
        return store

    def _unpack(self, store: BundleStore, bundle: Bundle, *, as_pack: bool) -> None:
        parts = store.parts(bundle)
        with tempfile.TemporaryFile(dir=self._session.repository.scratch_dir()) as file:
            file.writelines(chain([next(parts).partition(b"\n\n")[2]], parts))
            is_small = file.tell() <= MAX_LOOSE_BYTES and not as_pack
            file.seek(0)
            command = (
                ["unpack-objects"] if is_small else ["index-pack", "--stdin", "--fix-thin", "-v"]
            )
            try:
                self._git(*command, stdin=file, config=_STREAMING)
            except GitFailed as error:
                if "delta" not in error.said:  # the seal has vouched for it, so its base is lost
                    raise
                raise HistoryError(error.reason, MEND_HISTORY, cause="damaged") from error


def fold_from(sizes: list[int]) -> int:
    """Returns how many bundles stay as they are. The next push has the others' commits too.

    A bundle is folded only with as many bytes again, so no byte is uploaded often.
    """
    start, later = len(sizes), 0
    for index in reversed(range(len(sizes))):
        if later + sizes[index] > MAX_FOLD_BYTES:
            break
        start = index if sizes[index] <= later else start
        later += sizes[index]
    return start if len(sizes) - start >= FOLD_AFTER else len(sizes)


def refuse_lfs(session: RepoSession, git: Git, commit: str | None) -> None:
    """LFS would upload these files as they are, and without it only their pointers would go."""
    uses_lfs = commit and os.path.isdir(f"{session.repository.common_dir}/lfs/objects")
    if uses_lfs and (listed := git("lfs", "ls-files", "--name-only", str(commit))):
        raise HistoryError(
            f"Git LFS holds {items.named(os.fsdecode(listed).splitlines())}, and cannot encrypt.",
            "Run `git lfs untrack PATTERN`, `git add --renormalize .` and `git commit -m Unpack`. "
            "An encrypted remote takes files of any size, if you raise `max_file_mb`.",
            cause="lfs",
        )


def branches_in(store: BundleStore) -> dict[str, str]:
    return Header.read(next(store.parts(store.bundles[-1]))).branches if store.bundles else {}
