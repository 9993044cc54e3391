"""Finds private keys and access tokens in a text.

Only formats that announce themselves with a vendor's prefix are recognised, because a guess from
entropy alone would raise an alarm for every hash and block id in a vault.
"""

import hashlib
import re
import string
from typing import NamedTuple

_FORMATS = {
    # The key's body must follow, so that a note which only mentions the header raises no alarm.
    "private key": (
        rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,300}?"
        rb"[A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\s>\\]|-(?!-))*+(?:-----END [A-Z0-9 ]{0,50}-----)?"
    ),
    "age secret key": rb"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "GitHub token": rb"g(?:h[pousr]_[A-Za-z0-9]{36,}+|ithub_pat_\w{82,}+)",
    "GitLab token": rb"gl(?:pat|ptt|dt|rt|oas)-[\w-]{20,}+",
    "AWS access key": rb"A(?:KIA|SIA)[A-Z0-9]{16}\b",
    "Google API key": rb"AIza[\w-]{35}(?![\w-])",
    "Google client secret": rb"GOCSPX-[\w-]{28}",
    "Anthropic key": rb"sk-ant-[a-z]{3,8}\d\d-[\w-]{32,}+",
    "OpenAI key": rb"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{40,}+|[A-Za-z0-9]{48}\b)",
    "Hugging Face token": rb"hf_[A-Za-z0-9]{34}\b",
    "Slack token": rb"x(?:ox[abeprs]|app)-\d++-[A-Za-z0-9-]{20,}+",
    "Slack webhook": rb"hooks\.slack\.com/services/T\w++/B\w++/[A-Za-z0-9]{20,}+",
    "Stripe key": rb"[sr]k_live_[A-Za-z0-9]{24,}+",
    "SendGrid key": rb"SG\.[\w-]{22}\.[\w-]{43}",
    "npm token": rb"npm_[A-Za-z0-9]{36}\b",
    "PyPI token": rb"pypi-AgE[\w-]{60,}+",
    "DigitalOcean token": rb"do[por]_v1_[a-f0-9]{64}",
    "Docker token": rb"dckr_pat_[\w-]{27,}+",
    "Notion token": rb"ntn_\d{11}[A-Za-z0-9]{35}",
    "Shopify token": rb"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}",
    "Tailscale key": rb"tskey-[a-z]{3,8}-\w++-[A-Za-z0-9]{20,}+",
}
_ANY_FORMAT = b"|".join(_FORMATS.values())

# Every format holds a long run of these characters, and most notes hold none.
_TOKEN_CHARACTERS = f"{string.ascii_letters}{string.digits}_-+".encode()
_AS_RUNS = bytes(ord("x") if byte in _TOKEN_CHARACTERS else ord(" ") for byte in range(256))
_LONG_RUN = b"x" * 20
_PLACEHOLDER = re.compile(rb"(?i)EXAMPLE$|x{12}|0{16}|your[_-]")


class Credential(NamedTuple):
    kind: str  # such as "GitHub token"
    line: int
    start: int  # byte offsets
    end: int
    fingerprint: str  # identifies the credential without disclosing it, so it may be stored


def find_credentials(data: bytes) -> list[Credential]:
    """Returns the credentials in `data` in order, apart from documentation's placeholders."""
    if not _may_hold_credential(data):
        return []
    matches = sorted(
        (match.start(), match.end(), kind)
        for kind, pattern in _FORMATS.items()
        for match in re.finditer(pattern, data)
        if _begins_a_word(data, match.start()) and not _is_placeholder(match[0])
    )
    found: list[Credential] = []
    line, position = 1, 0
    for start, end, kind in matches:
        if found and start < found[-1].end:
            continue
        line += data.count(b"\n", position, start)
        position = start
        fingerprint = hashlib.sha256(b"".join(data[start:end].split())).hexdigest()[:16]
        found.append(Credential(kind, line, start, end, fingerprint))
    return found


def new_credentials(before: bytes, after: bytes) -> list[Credential]:
    """Returns the credentials that a file gained between two of its versions."""
    found = find_credentials(after)
    known = {each.fingerprint for each in find_credentials(before)} if found else set()
    return [each for each in found if each.fingerprint not in known]


def without_credentials(text: str, replacement: str) -> str:
    """Replaces each credential. Every line keeps its number."""
    data = text.encode()
    pieces: list[bytes] = []
    position = 0
    for each in find_credentials(data):
        line_breaks = b"\n" * data.count(b"\n", each.start, each.end)
        pieces += (data[position : each.start], replacement.encode(), line_breaks)
        position = each.end
    return b"".join([*pieces, data[position:]]).decode()


def _may_hold_credential(data: bytes) -> bool:
    """Tests cheaply for a credential, in only the lines with a long run of token characters."""
    runs, line_end = data.translate(_AS_RUNS), 0
    while (run := runs.find(_LONG_RUN, line_end)) >= 0:
        line_end = data.find(b"\n", run) + 1 or len(data)
        if re.search(_ANY_FORMAT, data[data.rfind(b"\n", 0, run) + 1 : line_end]):
            return True
    return line_end > 0 and b"PRIVATE KEY" in data


def _begins_a_word(data: bytes, start: int) -> bool:
    """Tells whether a match starts a word. Inside base64, a vendor's prefix turns up by chance."""
    before = data[max(0, start - 2) : start]
    is_inside = before[-1:].isalnum() or before[-1:] == b"+"
    return not is_inside or before == b"\\n" or data.startswith(b"-----", start)


def _is_placeholder(token: bytes) -> bool:
    return not token.startswith(b"-----") and _PLACEHOLDER.search(token) is not None
