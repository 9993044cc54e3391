"""Keeps the Ed25519 key that seals this user's packs. Its public half is the user's id."""

import os
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from laplasd.errors import LaplasdError
from laplasd.system import filesystem, locations


def key_file() -> str:
    return f"{locations.data_folder()}/identity.key"


def private_key() -> Ed25519PrivateKey:
    """Reads the key. It is generated on first use, and never replaced."""
    if not os.path.lexists(file := key_file()):
        filesystem.write_durably(file, f"{os.urandom(32).hex()}\n".encode(), private=True)
    try:
        return Ed25519PrivateKey.from_private_bytes(
            bytes.fromhex(Path(file).read_text("utf-8-sig"))
        )
    except ValueError:
        advice = "Restore it from a backup, or move it away to get a new id."
        raise LaplasdError("invalid", f"{file} is not a key of 64 hex digits. {advice}") from None


def public_id() -> str:
    return private_key().public_key().public_bytes_raw().hex()
