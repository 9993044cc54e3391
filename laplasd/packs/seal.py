"""Computes what a pack's signature covers, and checks that signature."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from laplasd.errors import LaplasdError
from laplasd.packs.file import OWN_HASH, Cell, Pack, opened

SEAL_KEYS = ("sig_alg", "sig_pubkey", "sig", "sig_digest_v")
EXIT_CODES = {"valid": 0, "invalid": 1, "unsigned": 2}

_DIGESTED = {
    "manifest": "key value",
    "lmd_source": "shard_id content",
    "entities": "id label type layer fields_json stable_id",
    "edges": "src dst role kind",
    "thinks": "host think_id type title body author at status due deleted",
    "commits": "sha time author parents",
}

Verdict = dict[str, str | None]


def digest(pack: Pack) -> bytes:
    """Returns the bytes that are signed, as version 1 of the format's digest defines them."""
    hashed = hashlib.sha256()
    for table, columns in _DIGESTED.items():
        rows = sorted(pack.texts(table, *columns.split()))
        kept = (row for row in rows if table != "manifest" or row[0] not in SEAL_KEYS)
        hashed.update("\x1e".join([f"\x1d{table}", *map("\x1f".join, kept)]).encode())
    return hashed.digest()


def own_hash(pack: Pack, tables: Iterable[str]) -> str:
    """Hashes every cell of these tables, including those that the digest leaves out."""
    hashed = hashlib.sha256()
    for table in tables:
        columns = pack.columns(table)
        rows = sorted(map(_row_hash, pack.rows(table, *columns)))
        hashed.update(b"".join([_row_hash([table, len(rows), *columns]), *rows]))
    return hashed.hexdigest()


def verdict(pack: Pack) -> Verdict:
    """Checks the seal and any time stamp. The key `signature` is valid, invalid or unsigned."""
    signed, manifest = digest(pack), pack.manifest
    reason = _fault(pack, signed)
    state = "invalid" if reason else "valid" if manifest.get("sig") else "unsigned"
    found: Verdict = {"digest": signed.hex(), "signature": state, "reason": reason}
    found["sealed_by"] = manifest["sig_pubkey"] if state == "valid" else None
    found["existed_by"] = found["timestamp"] = None
    if state == "valid" and (tokens := [row[0] for row in pack.rows("timestamps", "token")]):
        from laplasd.packs import timestamps

        found |= timestamps.verdict(tokens[0], bytes.fromhex(manifest["sig"]))
    return found


@contextmanager
def verified(file: str) -> Iterator[tuple[Pack, str | None]]:
    """Opens a pack unless its seal is broken. Yields it with the key that sealed it, if any."""
    with opened(file) as pack:
        found = verdict(pack)
        if found["reason"]:
            message = f"{file} has a broken seal. {found['reason']} Get a new copy."
            raise LaplasdError("invalid", message)
        yield pack, found["sealed_by"]


def _fault(pack: Pack, signed: bytes) -> str | None:
    manifest = pack.manifest
    if manifest.get("sig"):
        if (manifest.get("sig_alg"), manifest.get("sig_digest_v")) != ("ed25519", "1"):
            return "Its seal is of an unknown kind."
        try:
            key, signature = (_from_hex(manifest.get(name, "")) for name in ("sig_pubkey", "sig"))
            Ed25519PublicKey.from_public_bytes(key).verify(signature, signed)
        except (ValueError, InvalidSignature):
            return "It has changed since it was sealed."
    if pack.is_from_laplasd and own_hash(pack, pack.own_tables) != manifest[OWN_HASH]:
        return "Its notes or tables have changed since it was written."
    return None


def _from_hex(text: str) -> bytes:
    if not text.isalnum():  # `fromhex` would skip spaces
        raise ValueError(text)
    return bytes.fromhex(text)


def _row_hash(cells: Iterable[Cell]) -> bytes:
    parts: list[bytes] = []
    for cell in cells:
        if isinstance(cell, str):
            kind, data = b"t", cell.encode()
        elif isinstance(cell, bytes):
            kind, data = b"b", cell
        else:
            kind, data = b"n", b"" if cell is None else str(cell).encode()
        parts += (b"%b%d:" % (kind, len(data)), data)
    return hashlib.sha256(b"".join(parts)).digest()
