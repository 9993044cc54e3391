"""Adds remotes to a repository and opens them, each as the kind that it is."""

from typing import NamedTuple

from laplasd.history.errors import HistoryError
from laplasd.history.git import Git
from laplasd.history.session import RepoSession
from laplasd.history.sync.remote import Remote, without_secrets


class Address(NamedTuple):
    """A remote as a person names it."""

    url: str
    encrypt: bool = False
    key_file: str | None = None


def open_remote(session: RepoSession, name: str, git: Git, local: str = "") -> Remote:
    """Returns the remote of this name in git's settings. `git` is used for the network."""
    return Remote(session, name, git, local)


def connect(session: RepoSession, name: str, address: Address, git: Git) -> list[str]:
    """Gives a remote this address and returns its branches, or else changes nothing."""
    url, repository = address.url, session.repository
    if without_secrets(url) != url:
        remedy = f"Run `laplasd sync setup {without_secrets(url)}`, and git asks for it once."
        raise HistoryError("That address holds a secret.", remedy)
    if address.encrypt or address.key_file:
        raise HistoryError("This remote cannot be encrypted.", "", cause="invalid")
    before = session.config.remote_urls().get(name)
    repository.git("remote", "set-url" if before else "add", "--", name, url)
    session.config[f"remote.{name}.url"] = url
    try:
        return open_remote(session, name, git).branches()
    except HistoryError:
        repository.git("remote", *(("set-url", "--", name, before) if before else ("remove", name)))
        raise


def name_for(session: RepoSession, url: str) -> str | None:
    """Returns the name of the remote that has this address already."""
    return next((name for name, each in session.config.remote_urls().items() if each == url), None)
