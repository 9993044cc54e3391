"""Fetches and checks RFC 3161 time stamps, which prove that a pack existed by some time."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from cryptography import x509
from rfc3161_client import (
    HashAlgorithm,
    TimestampRequestBuilder,
    TimeStampResponse,
    VerificationError,
    VerifierBuilder,
    decode_timestamp_response,
)

from laplasd.device.settings import device_settings
from laplasd.errors import LaplasdError
from laplasd.system import locations, waits

TIMEOUT = 30


def fetch(signature: bytes) -> bytes:
    """Asks the configured server for a token. It is sent only a hash of the signature."""
    import httpx2

    if not (server := device_settings()[0].timestamp_server):
        raise LaplasdError(
            "invalid", f"Name a `timestamp_server` in {locations.device_settings_file()}."
        )
    builder = TimestampRequestBuilder().data(signature).hash_algorithm(HashAlgorithm.SHA256)
    request = builder.cert_request(cert_request=True).build()
    headers = {"Content-Type": "application/timestamp-query"}
    try:
        with waits.Wait("the timestamp server"):
            reply = httpx2.post(
                server, content=request.as_bytes(), headers=headers, timeout=TIMEOUT
            )
        token = reply.raise_for_status().content
        if decode_timestamp_response(token).tst_info.nonce != request.nonce:
            raise ValueError("it answered another request")
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        cause = str(error).partition("\n")[0]
        advice = "Try again, or export without --timestamp."
        raise LaplasdError(
            "unavailable", f"{server} gave no time stamp ({cause}). {advice}"
        ) from error
    return token


def verdict(token: object, signature: bytes) -> dict[str, str | None]:
    """Checks a token. One from an unknown authority proves nothing, but leaves the pack valid."""
    trusted = _trusted_roots()
    with suppress(ValueError, TypeError, x509.InvalidVersion):
        response = decode_timestamp_response(token if isinstance(token, bytes) else b"")
        time = response.tst_info.gen_time.isoformat()
        carried = list(map(x509.load_der_x509_certificate, response.signed_data.certificates))
        own_roots = [each for each in carried if each.issuer == each.subject]
        if _verifies(response, signature, trusted):
            return {"timestamp": "trusted", "existed_by": time}
        is_known = {each.issuer for each in carried} & {each.subject for each in trusted}
        fits = response.tst_info.message_imprint.message == hashlib.sha256(signature).digest()
        if fits and not is_known and (not own_roots or _verifies(response, signature, own_roots)):
            return {"timestamp": "untrusted"}
    reason = "Its time stamp is damaged, or belongs to another pack."
    return {"timestamp": "invalid", "signature": "invalid", "reason": reason, "sealed_by": None}


def _verifies(response: TimeStampResponse, signature: bytes, roots: list[x509.Certificate]) -> bool:
    with suppress(VerificationError):
        return bool(roots) and VerifierBuilder(roots=roots).build().verify_message(
            response, signature
        )
    return False


def _trusted_roots() -> list[x509.Certificate]:
    if not (file := device_settings()[0].timestamp_roots):
        return []
    try:
        return x509.load_pem_x509_certificates(Path(os.path.expanduser(file)).read_bytes())
    except (OSError, ValueError) as error:
        raise LaplasdError(
            "invalid", f"{file} holds no certificates. Correct `timestamp_roots`."
        ) from error
