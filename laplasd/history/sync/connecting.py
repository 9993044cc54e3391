"""Adds remotes to a repository and opens them, each as the kind that it is."""

import os
from typing import NamedTuple

from laplasd.history.errors import HistoryError
from laplasd.history.git import Git
from laplasd.history.session import RepoSession
from laplasd.history.sync import keys
from laplasd.history.sync.bundle_store import BundleStore, not_encrypted
from laplasd.history.sync.encrypted import EncryptedRemote, branches_in, refuse_lfs
from laplasd.history.sync.remote import (
    ENCRYPTED,
    FOLDER_REMOTE,
    UNPUSHABLE,
    Behind,
    Remote,
    list_branches,
    remote_name,
    without_secrets,
)


class Address(NamedTuple):
    """A remote as a person names it."""

    url: str
    encrypt: bool = False
    key_file: str | None = None
    is_undecided: bool = False  # refuse it if it is new and empty, so that the person can be asked


def open_remote(session: RepoSession, name: str, git: Git, local: str = "") -> Remote:
    """Returns the remote of this name in git's settings. `git` is used for the network."""
    url = session.config.get(f"remote.{name}.url", "")
    if is_encrypted(session, name) and not url.startswith(UNPUSHABLE):
        reason = "The address of an encrypted remote was changed by hand."
        remedy = f"Run `laplasd sync setup {without_secrets(url)}` to go on encrypted there."
        raise HistoryError(reason, remedy, cause="not_encrypted")
    return (EncryptedRemote if is_encrypted(session, name) else Remote)(session, name, git, local)


def connect(session: RepoSession, name: str, address: Address, git: Git) -> list[str]:
    """Gives a remote this address and returns its branches, or else changes nothing.

    A remote that was encrypted stays so at its new address.
    """
    url, local, urls = address.url, session.repository.git, session.config.remote_urls()
    if without_secrets(url) != url:
        remedy = f"Run `laplasd sync setup {without_secrets(url)}`, and git asks for it once."
        raise HistoryError("That address holds a secret.", remedy)
    if address.key_file:
        keys.check_place(address.key_file, git.folder)
    branches = list_branches(session, git, url, name if urls.get(name) == url else url)
    settings, has_bundles = {"url": url}, f"refs/heads/{ENCRYPTED}" in branches
    if has_bundles or address.encrypt or address.key_file or is_encrypted(session, name):
        refuse_lfs(session, local, session.head.commit)
        key = _key_for(session, name, address, branches)
        users = [n for n in urls if session.config.get(f"remote.{n}.laplasdkey") == key.name]
        if not branches and any(n != name and FOLDER_REMOTE in n + name for n in users):
            reason = "That key opens another of this vault's remotes, also for whoever gets it."
            raise HistoryError(reason, "Name a new file for this one's key.", cause="invalid")
        store = BundleStore(session, name, git, url, key)
        store.download()
        key.write(keys.kept_at(key.name))
        if not branches:
            try:
                store.upload([], 0)  # from now on, no device can take it for a plain remote
            except Behind as error:
                raise keys.needed(url, f"Another device has just set {url} up.") from error
        settings = {"url": UNPUSHABLE + url, "laplasdkey": key.name}
        branches = list(branches_in(store))
    elif address.is_undecided and not branches and urls.get(name) != url:
        raise HistoryError(keys.UNDECIDED, "", cause="invalid")
    if name not in urls:
        local("remote", "add", "--", name, settings["url"])
    for each in {name, *(other for other in urls if urls[other] == url)}:
        if "laplasdkey" in settings:
            local("config", "--unset-all", f"remote.{each}.pushurl", allow=(5,))
            session.config.pop(f"remote.{each}.pushurl", None)
        for setting, value in settings.items():
            if session.config.get(full := f"remote.{each}.{setting}") != value:
                local("config", "--replace-all", "--", full, value)
                session.config[full] = value
    return branches


def name_for(session: RepoSession, url: str) -> str | None:
    """Returns the name of the remote that has this address already."""
    urls = session.config.remote_urls()
    return next((name for name in urls if urls[name] in (url, UNPUSHABLE + url)), None)


def name_for_vault(session: RepoSession, address: Address) -> str:
    """An encrypted remote takes the place of the one before, so that nothing goes there still."""
    present = remote_name(session.config, session.branch.removeprefix("refs/heads/"))
    is_own = not session.repository.prefix  # else the remote is that of a larger project
    is_wanted = address.encrypt or address.key_file
    if present and (is_encrypted(session, present) or (is_own and is_wanted)):
        return present
    is_taken = "origin" in session.config.remote_urls()
    return name_for(session, address.url) or ("laplasd" if is_taken else "origin")


def is_encrypted(session: RepoSession, name: str) -> bool:
    has_key = f"remote.{name}.laplasdkey" in session.config
    return has_key or session.config.get(f"remote.{name}.url", "").startswith(UNPUSHABLE)


def _key_for(session: RepoSession, name: str, address: Address, branches: list[str]) -> keys.Key:
    """A new key is in the person's hands before anything depends on it."""
    file, is_new = address.key_file, address.encrypt and not branches
    if is_new and not file:
        raise HistoryError(keys.NO_PLACE, "", cause="invalid")
    if address.encrypt and branches and file and not os.path.lexists(file):
        reason = f"{address.url} is not empty, so it cannot get a new key."
        raise HistoryError(reason, "Name the file with its key, or an empty remote.", cause="key")
    if is_new and file and not os.path.lexists(file):
        keys.Key().write(file)
    if file or (file := keys.kept_for(session.config, name)):
        return keys.read(file)
    if branches and f"refs/heads/{ENCRYPTED}" not in branches:
        raise not_encrypted(address.url)
    raise keys.needed(address.url, f"{address.url} is encrypted.")
