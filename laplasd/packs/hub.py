"""Publishes and fetches packs by their `laplas://` addresses.

A hub is a git repository that holds each pack as `PUBLISHER/SLUG/VERSION.laplaspack`.
"""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from laplasd.device.settings import DeviceSettings, device_settings
from laplasd.errors import LaplasdError
from laplasd.history.errors import GitFailed, HistoryError
from laplasd.history.git import Git
from laplasd.packs import identity, seal
from laplasd.system import locations, state_files

SCHEME = "laplas://"
ATTEMPTS = 3

_NAME = r"[a-z0-9][a-z0-9_.-]{0,63}"
_ADDRESS = re.compile(
    rf"{SCHEME}({_NAME})/({_NAME})(?:@0*([1-9]\d{{0,8}}))?/?(?:#(\S+))?", re.I | re.A
)


class Address(NamedTuple):
    publisher: str
    slug: str
    version: int | None = None
    entity: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Address":
        if not (found := _ADDRESS.fullmatch(text.strip())):
            shape = f"{SCHEME}publisher/slug[@version][#id], in letters, digits and dashes"
            raise LaplasdError("invalid", f"{text[:200]} is no address. Write {shape}.")
        return cls(
            found[1].lower(), found[2].lower(), int(found[3]) if found[3] else None, found[4]
        )

    def __str__(self) -> str:
        return f"{SCHEME}{self.publisher}/{self.slug}" + f"@{self.version}" * bool(self.version)

    @property
    def stem(self) -> str:
        return f"{self.publisher}/{self.slug}/{self.version}"


class _Pins(Struct):
    """The state file with each publisher's key and each version's hash, as they were first seen."""

    version: int = 1
    seen: dict[str, str] = {}


def publish(file: str, slug: str) -> Address:
    """Pushes a pack that this user sealed as the next version of `slug`."""
    device = device_settings()[0]
    with seal.verified(file) as (_, sealed_by):
        if sealed_by != identity.public_id():
            message = f"{file} is not sealed by you. Mount it, and export that."
            raise LaplasdError("forbidden", message)
    if not device.publisher:
        raise LaplasdError(
            "invalid", f"Give your name as `publisher` in {locations.device_settings_file()}."
        )
    address = Address.parse(f"{SCHEME}{device.publisher}/{slug}")
    if address.version or address.entity:
        raise LaplasdError("invalid", "The hub numbers the versions. Give only a slug.")
    attempts = ATTEMPTS
    while True:
        with _clone(device) as git:
            published = _commit(git, file, address, sealed_by)
            try:
                git("push", "origin", "HEAD")
                return published
            except GitFailed:  # another push may have come first
                if not (attempts := attempts - 1):
                    raise


@contextmanager
def fetched(device: DeviceSettings, address: Address) -> Iterator[tuple[Address, str]]:
    """Downloads a pack and checks its hash. Yields the address with its version, and the file."""
    with _clone(device) as git:
        versions = _versions(git, address)
        address = address._replace(version=address.version or max(versions, default=None))
        if address.version not in versions:
            others = (
                f"Its versions are {', '.join(map(str, versions))}." if versions else "Check it."
            )
            raise LaplasdError("not_found", f"The hub has no {address}. {others}")
        data = git("cat-file", "blob", f"HEAD:{address.stem}.laplaspack")
        listed = git("cat-file", "blob", f"HEAD:{address.stem}.sha256", allow=(128,))
        if (found := hashlib.sha256(data).hexdigest()).encode() != listed[:64]:
            raise LaplasdError(
                "invalid", f"{address} does not have its SHA-256. Tell its publisher."
            )
        _pin(device, str(address), found, f"{address} has changed, though a version never does.")
        Path(file := f"{git.folder}/.git/fetched.laplaspack").write_bytes(data)
        yield address, file


def pin_key(device: DeviceSettings, address: Address, key: str | None) -> None:
    """Trusts a publisher's key on first use, and refuses any other key after that."""
    if key is None:
        raise LaplasdError(
            "forbidden", f"{address} is not sealed. Ask its publisher to export it again."
        )
    _pin(device, address.publisher, key, f"{address} is sealed by another key than before ({key}).")


def _commit(git: Git, file: str, address: Address, key: str) -> Address:
    """Commits a pack to a clone of the hub, and returns its address with the new version."""
    key_file = f"{address.publisher}/key"
    known_key = git("cat-file", "blob", f"HEAD:{key_file}", allow=(128,)).strip()
    if known_key and known_key != key.encode():
        message = f"On this hub, {address.publisher} has another key. Choose another `publisher`."
        raise LaplasdError("forbidden", message)
    address = address._replace(version=max(_versions(git, address), default=0) + 1)
    os.makedirs(f"{git.folder}/{address.publisher}/{address.slug}")
    copy = shutil.copyfile(file, f"{git.folder}/{address.stem}.laplaspack")
    with open(copy, "rb") as stream:
        listed = f"{hashlib.file_digest(stream, 'sha256').hexdigest()}  {os.path.basename(copy)}\n"
    Path(git.folder, f"{address.stem}.sha256").write_bytes(listed.encode())
    Path(git.folder, key_file).write_bytes(f"{key}\n".encode())
    git("read-tree", "HEAD", allow=(128,))  # a new hub has no commit
    git("add", "--force", "--", key_file, f"{address.stem}.laplaspack", f"{address.stem}.sha256")
    author = {"user.name": address.publisher, "user.email": f"{address.publisher}@laplas.invalid"}
    git("commit", "--no-gpg-sign", "-m", f"Publish {address}", config=author)
    return address


@contextmanager
def _clone(device: DeviceSettings) -> Iterator[Git]:
    """Clones the hub into a scratch folder, downloading only the packs that are asked for."""
    if not device.hub:
        raise LaplasdError(
            "invalid", f"Name a git repository as `hub` in {locations.device_settings_file()}."
        )
    with tempfile.TemporaryDirectory() as folder:
        git = Git(folder, device.sync_timeout)
        options = ("--no-checkout", "--depth=1", "--filter=blob:none")
        try:
            git("clone", *options, "--", os.path.expanduser(device.hub), ".")
            yield git
        except HistoryError as error:
            message = f"{error.reason} Check `hub`, and your access to it."
            raise LaplasdError("unavailable", message) from error


def _versions(git: Git, address: Address) -> list[int]:
    folder = f"HEAD:{address.publisher}/{address.slug}"
    names = git("ls-tree", "--name-only", folder, allow=(128,))
    return sorted(map(int, re.findall(rb"^(\d{1,9})\.laplaspack$", names, re.MULTILINE)))


def _pin(device: DeviceSettings, name: str, value: str, complaint: str) -> None:
    """Records `value` under `name`, or raises `complaint` if another value is recorded."""
    file = f"{locations.data_folder()}/pins.json"
    try:
        pins = state_files.load(file, _Pins) or _Pins()
    except msgspec.DecodeError as error:
        raise LaplasdError("invalid", f"{file} is damaged. Restore it, or delete it.") from error
    if pins.seen.setdefault(f"{device.hub} {name}", value) != value:
        advice = f"If its publisher confirms that, delete the line for {name} from {file}."
        raise LaplasdError("forbidden", f"{complaint} {advice}")
    state_files.write(file, msgspec.json.format(msgspec.json.encode(pins)))
