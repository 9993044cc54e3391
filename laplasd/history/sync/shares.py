"""Which folders are shared: what the vault offers its devices, and what this one has agreed to."""

import hashlib
import os
import posixpath
import re
import shlex
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Literal

import msgspec

from laplasd.history import ignored
from laplasd.history.committer import Committer
from laplasd.history.device_state import Share
from laplasd.history.errors import GitFailed, HistoryError, Paused
from laplasd.history.git import Git, records
from laplasd.history.guards import items
from laplasd.history.merge.files import TreeMerge
from laplasd.history.repository import commit_of
from laplasd.history.session import RepoSession
from laplasd.history.sync.conflict_records import log
from laplasd.history.sync.connecting import Address, connect, is_encrypted, open_remote
from laplasd.history.sync.remote import FOLDER_REMOTE, Remote, transfer
from laplasd.history.sync.shared_history import SharedHistory
from laplasd.history.trees import FILE, Version, entry_at, is_safe_path
from laplasd.system import filesystem, locations
from laplasd_indexer.names import normalize_name
from laplasd_indexer.paths import is_invisible, is_within

OFFERS = ".laplas/sharing/folders.json"  # one level up, it would pass for misnamed settings


class Offer(msgspec.Struct):
    folder: str
    url: str
    is_encrypted: bool = False

    @property
    def command(self) -> str:
        return shlex.join(["laplasd", "sync", "setup", self.url, "--folder", self.folder])


class _Offers(msgspec.Struct):
    version: Literal[1]
    folders: dict[str, Offer]


def offers(root: str) -> dict[str, Offer]:
    """Reads the vault's list, by key. It is synced, so it can end a sharing but never begin one."""
    try:
        with open(f"{root}/{OFFERS}", encoding="utf-8-sig") as file:
            return msgspec.json.decode(file.read(), type=_Offers).folders
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        remedy = "Mend it, or upgrade laplasd if a newer one wrote it."
        raise HistoryError(f"{OFFERS} cannot be read ({error}).", remedy) from error


def prefixes(committer: Committer) -> tuple[str, ...]:
    """Returns the repository paths, each with a final slash, of the folders that are shared."""
    folders = [each.folder for each in committer.state_file.current.shares.values()]
    with suppress(HistoryError):  # `status` reports it
        folders += (each.folder for each in offers(committer.locator.root).values())
    return tuple({f"{committer.locator.prefix}{each}/" for each in folders})


def check_adopted(session: RepoSession, incoming: str) -> None:
    """Keeps files out of a nested repository until its base and its ignores are known."""
    top, prefix = session.repository.top, session.repository.prefix
    text = session.contents.read(OFFERS, session.version(prefix + OFFERS, incoming))
    with suppress(ValueError):  # there is none, or `status` reports it
        for key, each in msgspec.json.decode(text, type=_Offers).folders.items():
            files = SharedHistory(session, key, each.folder, None).files
            is_nested = os.path.lexists(f"{top}/{prefix}{each.folder}/.git")
            if is_nested and not files(session.head.commit) and files(incoming):
                reason = f"Another device shares {each.folder}, which is a repository here."
                raise Paused(reason, f"Run `{each.command}` here too, or move it out of the vault.")


def remote_of(session: RepoSession, key: str, git: Git) -> Remote:
    if FOLDER_REMOTE + key not in session.config.remote_urls():
        remedy = "Run `laplasd sync setup URL --folder FOLDER` again."
        raise HistoryError("The folder's remote is missing from git's settings.", remedy)
    return open_remote(session, FOLDER_REMOTE + key, git, f"refs/laplasd/{key}")


def about_folder(error: HistoryError, folder: str) -> HistoryError:
    """Adds `--folder` to a suggested command, which would otherwise send the whole vault there."""
    command = r"`laplasd sync setup (?:(?!--folder)[^`])+(?=`)"
    remedy = re.sub(command, lambda m: f"{m[0]} --folder {shlex.quote(folder)}", error.remedy)
    return (
        error if remedy == error.remedy else HistoryError(error.reason, remedy, cause=error.cause)
    )


def _same_address(one: str, other: str) -> bool:
    urls = (each.removeprefix("file://") for each in (one, other))
    places = (locations.real_path(each) if os.path.isabs(each) else each for each in urls)
    return len({each.rstrip("/").removesuffix(".git").rstrip("/") for each in places}) == 1


def check_unshared(committer: Committer, url: str) -> None:
    """Refuses to make a folder's remote that of the whole vault."""
    urls = [each.url for each in committer.state_file.current.shares.values()]
    urls += (each.url for each in offers(committer.locator.root).values())
    if any(_same_address(each, url) for each in urls):
        raise _refusal("That is a shared folder's remote.", "Add `--folder`, or name another.")


def check_joinable(session: RepoSession, remote: Remote) -> None:
    """Refuses to join a vault with notes of its own to a folder that someone has shared."""
    root, head = session.repository.top, session.head.commit
    names = os.listdir(f"{root}/{session.repository.prefix}")
    own = sorted(name for name in names if not (is_invisible(name) or ignored.is_noise(name)))
    if not own or not (tip := remote.fetch(expects_much=True)):
        return
    own = [name for name in own if not entry_at(session.store, session.tree(tip), name)]
    is_related = head and session.store.merge_base(head, tip)
    if own and not is_related and log(session.contents, "-1", "--grep=^Laplas-Source: ", tip, "--"):
        reason = f"That is a shared folder, and all its readers would get {items.named(own)}."
        raise _refusal(reason, "Add `--folder NAME`, or use `laplasd clone` with a new folder.")


def set_up(committer: Committer, address: Address, name: str, git: Git) -> None:
    """Gives a folder a remote on this device, and offers it to the vault's other devices."""
    root, session = committer.locator.root, committer.committed()
    folder, listed = _checked_folder(root, name), offers(root)
    agreed, head = committer.state_file.current.shares, session.head.commit
    for each in session.config.remote_urls():
        url = open_remote(session, each, git).url
        if not each.startswith(FOLDER_REMOTE) and _same_address(url, address.url):
            raise _refusal(f"{url} is a remote of the whole vault.", "Give the folder its own.")

    def is_gone(key: str, folder: str) -> bool:
        with suppress(HistoryError):
            tip = commit_of(session.store, remote_of(session, key, git).tracking)
            match = (history := SharedHistory(session, key, folder, tip)).match(head)
            return history.is_gone(head, match.shared if match else None)
        return False

    key = ""
    for each, other in list(listed.items()):
        is_same = _same_address(agreed[each].url if each in agreed else other.url, address.url)
        names = sorted(map(normalize_name, (folder, other.folder)), key=len)
        has_files = SharedHistory(session, each, other.folder, None).files(head)
        if other.folder == folder or (is_same and (not has_files or is_gone(each, other.folder))):
            del listed[each]
            if other.is_encrypted and not is_encrypted(session, FOLDER_REMOTE + each):
                address = address._replace(encrypt=True)  # as it is on the device that set it up
            key = "" if is_gone(each, folder) else each
        elif is_same or is_within(names[1], names[0]):
            remedy = f"Choose another folder and remote, or take it out of {OFFERS} first."
            raise _refusal(f"{other.folder} is shared with {other.url} already.", remedy)
    if not key:  # two devices that set it up independently get the same one
        path = session.repository.prefix + OFFERS
        last = session.repository.git("rev-list", "-1", head, "--", path) if head else b""
        key = hashlib.sha256(os.fsencode(address.url) + last).hexdigest()[:12]
    branches = connect(session, FOLDER_REMOTE + key, address, git)
    # If it is the only remote, a plain `git push` would send the whole vault there.
    session.repository.git("config", f"remote.{FOLDER_REMOTE}{key}.push", "refs/laplasd/nothing")
    remote = remote_of(committer.adopt(), key, git)
    remote.follow(branches[0] if branches else _unborn_branch(session, remote.url, git))
    is_nested = os.path.lexists(f"{root}/{folder}/.git")
    if is_nested and not SharedHistory(session, key, folder, None).files(head):
        own = git("-C", folder, "branch", "--show-current").decode().strip()
        if branches and remote.branch != f"refs/heads/{own}":
            wanted = remote.branch.removeprefix("refs/heads/")
            reason = f"{folder} is not on {wanted}, so another branch's work would be pushed to it."
            raise _refusal(reason, f"Run `git switch {wanted}` there first.")
        _adopt_nested(committer, key, folder, remote.fetch(expects_much=True))
    offer = Offer(folder, remote.url, is_encrypted(committer.adopt(), remote.name))
    text = msgspec.json.encode(_Offers(1, listed | {key: offer}))
    filesystem.write_durably(f"{root}/{OFFERS}", msgspec.json.format(text) + b"\n")
    committer.note([""])
    with committer.state_file.edit() as state:
        if key not in state.shares:
            state.remote_tips.pop(remote.key, None)
        state.shares = {each: share for each, share in state.shares.items() if each in listed}
        state.shares[key] = Share(folder, remote.url)


def _unborn_branch(session: RepoSession, url: str, git: Git) -> str:
    """Returns the branch that a plain clone of an empty remote expects. Only a clone tells."""
    with suppress(HistoryError), TemporaryDirectory(dir=session.repository.scratch_dir()) as clone:
        transfer(session, git, url, "clone", "--bare", "--template=", "--", url, clone)
        if not git("--git-dir", clone, "for-each-ref"):  # else it is encrypted
            return git("--git-dir", clone, "symbolic-ref", "HEAD").decode().strip()
    return "refs/heads/main"


def _adopt_nested(committer: Committer, key: str, folder: str, tip: str | None) -> None:
    """Makes a nested repository's files the vault's. Its own `.git` is left as it is.

    The last commit that it shares with the remote is committed without touching the disk, so that
    all else is an ordinary edit. git enters a nested repository once it tracks a file there.
    """
    with committer.lock:
        session = committer.adopt()
        history, head = SharedHistory(session, key, folder, tip), session.head
        nested = session.repository.git.at(f"{committer.locator.root}/{folder}")
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        private = [history.prefix + each for each in records(nested("ls-files", *options))]
        ignored.add_paths(session.repository.exclude_file, private, "A nested repository's own.")
        base, tree = None, session.tree(head.commit)
        with suppress(GitFailed):  # it has no commit yet
            own = nested("rev-list", "--topo-order", "HEAD", "--").decode().split()
            base = next((each for each in own if each in history.ages), None)
        keep = f"{history.prefix}.gitkeep"
        open(f"{session.repository.top}/{keep}", "a").close()
        versions = {
            history.prefix[:-1]: None,
            keep: Version(FILE, session.contents.write(keep, b"")),
        }
        versions |= history.placed(tree, base)
        if base:
            commit = history.commit_as(
                base, TreeMerge(session.tree(head.commit, versions)), head.commit
            )
        else:
            commit = session.commit_on(head.commit, versions, "Add a nested repository")
        session.ref_update.apply(head, commit, versions)


def _checked_folder(root: str, name: str) -> str:
    """Returns a folder's vault path as the disk spells it. It need not exist yet."""
    name = os.path.relpath(locations.real_path(name), root) if os.path.isabs(name) else name
    wanted, folder = posixpath.normpath(name.replace("\\", "/")), ""
    is_reserved = is_invisible(wanted) or is_within(normalize_name(wanted), "laplas")
    if not is_safe_path(wanted) or is_reserved or ignored.is_noise(wanted):
        raise _refusal(f"“{name}” cannot be shared.", "Name a folder of notes inside the vault.")
    for part in wanted.split("/"):
        present = os.listdir(f"{root}/{folder}") if os.path.isdir(f"{root}/{folder}") else []
        alike = (each for each in present if normalize_name(each) == normalize_name(part))
        folder = posixpath.join(folder, part if part in present else next(alike, part))
        if os.path.islink(f"{root}/{folder}") or os.path.isfile(f"{root}/{folder}"):
            raise _refusal(f"{folder} is a file or a symbolic link.", "Name a folder.")
    return folder


def _refusal(reason: str, remedy: str) -> HistoryError:
    return HistoryError(reason, remedy, cause="invalid")
