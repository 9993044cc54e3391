"""Finds private keys and access tokens in a text.

A value counts if it has a vendor's prefix, or if it is random and its name calls it a secret.
Randomness alone would raise an alarm for every hash and block id in a vault.
"""

import hashlib
import re
import string
from collections.abc import Iterator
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
    "signed token": rb"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}+",
    "Telegram token": rb"\d{8,10}:AA[\w-]{33}\b",
    "Discord webhook": rb"discord(?:app)?\.com/api/webhooks/\d++/[\w-]{60,}+",
    "Groq key": rb"gsk_[A-Za-z0-9]{52}\b",
    "Perplexity key": rb"pplx-[A-Za-z0-9]{48}\b",
    "Linear key": rb"lin_api_[A-Za-z0-9]{40}\b",
    "Atlassian token": rb"ATATT3[\w=-]{100,}+",
    "Vault token": rb"hvs\.[\w-]{90,}+",
}
_ANY_FORMAT = b"|".join(_FORMATS.values())

# Every format holds a long run of these characters, and most notes hold none.
_TOKEN_CHARACTERS = f"{string.ascii_letters}{string.digits}_-+".encode()
_AS_RUNS = bytes(ord("x") if byte in _TOKEN_CHARACTERS else ord(" ") for byte in range(256))
_LONG_RUN = b"x" * 20
_PLACEHOLDER = re.compile(rb"(?i)EXAMPLE$|x{12}|0{16}|your[_-]|\.{3}|^sha\d+-")

_HARMLESS_KEYS = (b"public", b"pub", b"cache", b"hot", b"sort", b"primary", b"storage", b"host")
_CITATION_KEYS = (b"cite", b"citation", b"item", b"zotero", b"attachment")
_KEY = b"".join(b"(?<!%b)" % name for name in (*_HARMLESS_KEYS, *_CITATION_KEYS))
_NAME = (
    rb"(?:token|secret|pass(?:word|wd|phrase|code|wort)|pwd|credential|bearer|cookie|authorization"
    rb"|(?<![a-z])(?:auth|pat|pass)|(?-i:Auth|PAT|Pass)|(?<=[a-z\d])%b(?:[_-]key|(?-i:Key))"
    rb"|(?:api|access|secret|private|licen[cs]e|encryption|signing|master) ?key)" % _KEY
)
# The name stands right before the value, or is a plural that names its list or table.
_NAMED = re.compile(
    rb"""(?i)%b(?:s?(?:[ _-]?(?:value|\d))?[\s"'`*:=|>\\]{1,30}"""
    rb"""(?:(?:is|bearer|basic|token)[\s"'`:]{1,4})?"""
    rb"""|s["']?\s*[:=]\s*(?:\[[^\]{]*|\{[^{}]*(?<!id)["']\s*:\s*)["'])\Z""" % _NAME
)
_HINTS = (
    b"token",
    b"secret",
    b"pass",
    b"pwd",
    b"credential",
    b"bearer",
    b"cookie",
    b"auth",
    b"pat",
    b"key",
)
_IN_A_LINK = re.compile(rb"(?i)[?&;](?!access_|private_|api_?key)[\w.-]*=\Z")
_VALUE = re.compile(rb"[\w+/~-][\w+/.~-]{19,}(?<!\.)={0,2}")
# A program's own password field, or the one in an address, may be shorter and hold any sign.
_PASSWORD = re.compile(
    rb"""(?:[Pp]ass(?:word|phrase)"\s*:\s*"([^"\s]{10,200})"|://[\w.%+-]*:([^\s/@:]{10,200})@)"""
)
_SYLLABLES = re.compile(rb"[A-Z]?[a-z]{3,}|[A-Z]{3,}")
_UNSPEAKABLE = re.compile(rb"(?i)[^aeiouy]{6}|\A[^aeiouy]*\Z|q[^u]|.{28}")
_JUMBLE = re.compile(rb"\d[A-Za-z]|[A-Z]{2}[a-z]")
_LOOK_BACK = 300  # bytes


class Credential(NamedTuple):
    kind: str  # such as "GitHub token"
    line: int
    start: int  # byte offsets
    end: int
    fingerprint: str  # identifies the credential without disclosing it, so it may be stored


def find_credentials(data: bytes) -> list[Credential]:
    """Returns the credentials in `data` in order, apart from documentation's placeholders."""
    matches = sorted(
        (start, -end, is_guessed, kind)
        for is_guessed, each in enumerate((_by_prefix(data), _by_name(data)))
        for start, end, kind in each
        if not _is_placeholder(data[start:end])
    )
    found: list[Credential] = []
    line, position = 1, 0
    for start, length, _, kind in matches:
        end = -length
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


def _by_prefix(data: bytes) -> Iterator[tuple[int, int, str]]:
    """Tries each format, but only if a line with a long run of token characters holds one."""
    lines = (data[start:end] for start, end in _lines_with_long_runs(data))
    if any(re.search(_ANY_FORMAT, line) for line in lines) or b"PRIVATE KEY" in data:
        for kind, pattern in _FORMATS.items():
            for match in re.finditer(pattern, data):
                if _begins_a_word(data, match.start()):
                    yield match.start(), match.end(), kind


def _by_name(data: bytes) -> Iterator[tuple[int, int, str]]:
    lowered = data.lower()
    is_hinted = any(hint in lowered for hint in _HINTS)
    for line in _lines_with_long_runs(data) if is_hinted else ():
        for match in _VALUE.finditer(data, *line):
            start = match.start()
            before = data[max(0, start - _LOOK_BACK) : start]
            if before[-1:] not in b" \t\n\"'`=:*|>" or not any(map(before.lower().count, _HINTS)):
                continue
            if _is_random(match[0]) and _NAMED.search(before) and not _IN_A_LINK.search(before):
                yield start, match.end(), "key or token"
    for match in (
        _PASSWORD.finditer(data) if (b'"' in data and b"pass" in lowered) or b"@" in data else ()
    ):
        value = match[group := match.lastindex or 0]
        if _is_random(value) and not re.match(rb"[$<{%*]", value):
            yield *match.span(group), "password"


def _is_random(value: bytes) -> bool:
    """Tells a generated value from a name, a path or a date, most of which can be read out."""
    signs = value[:200].translate(None, string.punctuation.encode())
    words = (each for each in _SYLLABLES.findall(value[:200]) if not _UNSPEAKABLE.search(each))
    is_varied = len(set(signs)) >= 8 and len(signs.translate(None, b"0123456789")) >= 3
    is_jumbled = len(_JUMBLE.findall(value[:200])) >= 3
    return is_varied and (is_jumbled or sum(map(len, words)) < 0.6 * len(signs))


def _lines_with_long_runs(data: bytes) -> Iterator[tuple[int, int]]:
    runs, end = data.translate(_AS_RUNS), 0
    while (run := runs.find(_LONG_RUN, end)) >= 0:
        end = data.find(b"\n", run) + 1 or len(data)
        yield data.rfind(b"\n", 0, run) + 1, end


def _begins_a_word(data: bytes, start: int) -> bool:
    """Tells whether a match starts a word. Inside base64, a vendor's prefix turns up by chance."""
    before = data[max(0, start - 2) : start]
    is_inside = before[-1:].isalnum() or before[-1:] == b"+"
    return not is_inside or before == b"\\n" or data.startswith(b"-----", start)


def _is_placeholder(token: bytes) -> bool:
    return not token.startswith(b"-----") and _PLACEHOLDER.search(token) is not None
