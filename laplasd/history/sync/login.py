"""Lets git ask a person at a terminal for a remote's credentials, and keeps them for the daemon."""

import os
import shlex
import subprocess
from urllib.parse import urlsplit

from laplasd.errors import LaplasdError
from laplasd.system import locations

ADVICE = (
    "Run `laplasd sync setup {url}` in a terminal, where git asks for your name and token once. "
    "Or store them with a git credential helper."
)


def log_in(root: str, url: str) -> str:
    """Asks, hands the answer to the person's credential helper, and says where it is kept.

    With no helper that outlasts a restart, git's own file is used, for this host and vault only.
    """

    def git(*arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", *arguments]
        return subprocess.run(command, cwd=root, input=stdin, stdout=subprocess.PIPE).stdout

    parts = urlsplit(url)
    host, file = f"{parts.scheme}://{parts.netloc}", f"{locations.data_folder()}/git-credentials"
    helper = git("config", "--get-urlmatch", "credential.helper", url).decode().strip()
    git("credential", "reject", stdin=f"url={url}\n\n".encode())  # the host has just refused it
    if not (answer := git("credential", "fill", stdin=f"url={url}\n\n".encode())):
        raise LaplasdError("invalid", f"No name and token were given for {host}.")
    if not helper or helper.startswith("cache"):
        os.makedirs(os.path.dirname(file), exist_ok=True)
        git("config", f"credential.{host}.helper", helper := f"store --file {shlex.quote(file)}")
    git("credential", "approve", stdin=answer)
    place = f"{file}, which only you can read" if file in helper else "your git credential helper"
    return f"The token is kept in {place}."
