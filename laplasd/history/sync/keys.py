"""The keys of encrypted remotes. A key is an age identity, which is passed around only in files."""

import hashlib
import hmac
import os
import re
from collections.abc import Mapping
from pathlib import Path

from laplasd.history.errors import HistoryError
from laplasd.system import filesystem, locations

# A command at a terminal knows from these what to ask.
NEEDED = "in a terminal, which asks for the key, or add `--key-file FILE`."
UNDECIDED = "The remote is empty. Say whether to encrypt it."
NO_PLACE = "Name a file for the new key."

IDENTITY = re.compile(r"AGE-SECRET-KEY-1[0-9A-Z]{58}", re.IGNORECASE)


class Key:
    """Encrypts, decrypts and seals. Without a text, it is a new key."""

    def __init__(self, text: str | None = None) -> None:
        import pyrage

        self._age, identity = pyrage, pyrage.x25519.Identity
        self._identity = identity.generate() if text is None else identity.from_str(text)
        self.text = str(self._identity)
        self.name = hashlib.sha256(self.text.encode()).hexdigest()[:16]

    def encrypt(self, data: bytes) -> bytes:
        return bytes(self._age.encrypt(data, [self._identity.to_public()]))

    def decrypt(self, data: bytes) -> bytes:
        return bytes(self._age.decrypt(data, [self._identity]))

    def opens(self, data: bytes) -> bool:
        try:
            self.decrypt(data)
        except self._age.DecryptError:
            return False
        return True

    def seal(self, text: str) -> str:
        """Anyone who knows the public key can encrypt, so age alone does not prove who wrote."""
        return hmac.new(self.text.encode(), text.encode(), "sha256").hexdigest()

    def write(self, file: str) -> None:
        try:
            filesystem.write_durably(file, f"{self.text}\n".encode(), private=True)
        except OSError as error:
            raise _unusable(file, error) from None


def parse(text: str) -> Key:
    """Reads a key as age-keygen writes it. No error repeats the text."""
    import pyrage

    found = IDENTITY.findall(re.sub(r"#.*", "", text))
    try:
        (only,) = {each.upper() for each in found}
        return Key(only)
    except (ValueError, pyrage.IdentityError):
        remedy = "Give exactly one, whole: 74 characters that start with AGE-SECRET-KEY-1."
        raise HistoryError("That is not a valid key.", remedy, cause="invalid") from None


def read(file: str) -> Key:
    try:
        with open(file, encoding="utf-8", errors="replace") as opened:
            return parse(opened.read(100_000))
    except OSError as error:
        raise _unusable(file, error) from None


def check_place(file: str, vault: str) -> None:
    """Refuses a key file that would be synced, and a key where its file's name belongs."""
    if IDENTITY.search(file) or not os.path.isabs(file):
        raise HistoryError("That names no key file.", "Give the file's path.", cause="invalid")
    folders = (*Path(os.path.abspath(file)).parents, *Path(os.path.realpath(file)).parents)
    if any(folder.exists() and folder.samefile(vault) for folder in folders):
        remedy = "Keep it somewhere else, where it outlasts the vault and is never pushed."
        raise HistoryError(f"The key file {file} is inside the vault.", remedy, cause="invalid")


def kept_at(name: str) -> str:
    """Returns where this device keeps a key. None is ever deleted or replaced."""
    locations.make_private(folder := f"{locations.data_folder()}/remote-keys")
    return f"{folder}/{name}.txt"


def kept_for(config: Mapping[str, str], remote: str) -> str | None:
    """Returns the file with a remote's key, if this device has it."""
    name = config.get(f"remote.{remote}.laplasdkey")
    return file if name and os.path.exists(file := kept_at(name)) else None


def needed(url: str, reason: str) -> HistoryError:
    return HistoryError(reason, f"Run `laplasd sync setup {url}` {NEEDED}", cause="key")


def _unusable(file: str, error: OSError) -> HistoryError:
    reason = f"The key file {file} cannot be used: {error.strerror}."
    return HistoryError(reason, "Check its path.", cause="key")
