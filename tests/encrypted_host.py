"""Looks at an encrypted remote as its host can, and as the key's owner can without laplasd."""

import re
import shutil
import subprocess

import pygit2
import pyrage

from support import git

BRANCH = "laplasd-encrypted"


def seen_by_host(remote):
    """The name of every ref and the content of every object, reachable or not."""
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.check_output(dump, cwd=remote) + git(remote, "for-each-ref").encode()


def decrypted(remote, key_file):
    """Returns a bare repository with each bundle that is anywhere in the branch's history."""
    identity = pyrage.x25519.Identity.from_str(key_file.read_text().strip())
    store, plain = pygit2.Repository(remote), remote.with_suffix(".decrypted")
    commits = store.walk(store.branches[BRANCH].target)
    parts = {each.name: each for commit in commits for each in commit.tree}
    bundles = {}
    for name in sorted(filter(re.compile(r".*\.age").fullmatch, parts)):
        bundles.setdefault(name[:8], []).append(pyrage.decrypt(parts[name].data, [identity]))
    shutil.rmtree(plain, ignore_errors=True)
    git(remote.parent, "init", "--bare", "--initial-branch", "main", plain.name)
    for number, data in bundles.items():
        (plain / "bundle").write_bytes(b"".join(data))
        git(plain, "fetch", "bundle", "+refs/heads/*:refs/heads/*", f"HEAD:refs/bundles/{number}")
    return plain
