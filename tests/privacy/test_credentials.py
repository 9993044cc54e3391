import random
import string

import pytest

from laplasd.redaction import NoteRedactor, find_credentials, new_credentials
from laplasd_indexer import Settings


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def private_key(body, line_break="\n"):
    kind = "OPENSSH PRIVATE KEY"
    return line_break.join([f"-----BEGIN {kind}-----", body, noise(20), f"-----END {kind}-----"])


CREDENTIALS = [
    f"ghp_{noise(36)}",
    f"github_pat_{noise(22)}_{noise(59)}",
    f"glpat-{noise(20)}",
    f"AKIA{noise(16, string.ascii_uppercase)}",
    f"AIza{noise(35)}",
    f"sk-ant-api03-{noise(93)}AA",
    f"sk-proj-{noise(120)}",
    f"xoxb-1234567890-1234567890-{noise(24)}",
    f"sk_live_{noise(24)}",
    *(private_key(noise(64), line_break) for line_break in ("\n", "\r\n  ", "\n> ", "\\n")),
]


@pytest.mark.parametrize("credential", CREDENTIALS, ids=range(len(CREDENTIALS)))
def test_a_credential_is_found_and_cut(credential):
    data = f"Café\n```\nKEY='{credential}'\n```\nLast".encode()
    (found,) = find_credentials(data)
    assert (found.line, data[found.start : found.end]) == (3, credential.encode())
    shown = NoteRedactor(Settings()).redact("a.md", data).decode()
    assert shown.split() == ["Café", "```", *shown.split()[2:-2], "```", "Last"]
    assert "".join(shown.split()[2:-2]) == "KEY='(withheld)'"


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "A key begins with -----BEGIN RSA PRIVATE KEY----- and goes on for a while.",
        f"data:image/png;base64,{noise(30)}AIza{noise(35)}/{noise(30)}",
        f"commit {noise(40, '0123456789abcdef')}, a-task-list-with-a-long-slug-in-its-address",
    ],
)
def test_a_placeholder_or_a_chance_likeness_raises_no_alarm(text):
    assert find_credentials(text.encode()) == []


def test_only_what_a_file_gained_is_new():
    old, other = private_key(noise(64)).encode(), private_key(noise(70)).encode()
    assert new_credentials(old, b"Moved down\n" + old.replace(b"\n", b"\r\n")) == []
    assert [each.line for each in new_credentials(old, old + b"\n" + other)] == [5]
