"""What the tests of shared folders have in common."""

import subprocess

from support import git


def objects_in(remote):
    """Every object on the host, reachable or not."""
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, cwd=remote, capture_output=True).stdout.decode("latin-1")


def bare(path):
    git(path.parent, "init", "--bare", "--initial-branch=main", path.name)
    return path


def notes(device, folder=""):
    found = device.files().items()
    return {p.removeprefix(folder): t for p, t in found if p.startswith(folder) and p[-3:] == ".md"}


def sync(*devices):
    for device in devices:
        result = device.call("sync")
        assert result["state"] == "ok", result


def replace(device, path, old, new):
    assert old in device.read(path)
    device.write(path, device.read(path).replace(old, new))
