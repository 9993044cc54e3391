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


HEX = noise(40, "0123456789abcdef")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(
            (text, value)
            for value in (noise(50), HEX, noise(44, string.ascii_lowercase), f"{noise(30)}+/a==")
            for text in (
                '{"token": "@"}',
                '{\n  "openAIApiKey": "@",\n}',
                '{"apiKeys": {"first": "", "second": "@"}}',
                '{"tokens": ["@"]}',
                "export READWISE_TOKEN=@",
                "client_secret:: @",
                "**API key**: `@`",
                "| password | @ |",
                "curl -H 'Authorization: Bearer @'",
                "https://example.org/v1?access_token=@",
            )
        ),
        ('{"password": "@"}', "x7$Kq!9zR2w"),
        ("postgres://app:@@db.example.org/app".replace("@@", "@\0"), noise(16)),
    ],
)
def test_a_random_value_with_a_telling_name_is_found(text, value):
    data = text.replace("@", value).replace("\0", "@").encode()
    assert [data[each.start : each.end] for each in find_credentials(data)] == [value.encode()]


@pytest.mark.parametrize(
    "text",
    [
        f'{{"deviceId": "{HEX}", "hash": "{noise(50)}", "publicKey": "{noise(44)}"}}',
        '{"token": "", "apiKey": "YOUR_API_KEY_GOES_HERE_PLEASE", "maxTokens": 4096}',
        '{"tokenizer": "cl100k_base-multilingual-2024", "sortKey": "modified-time-descending"}',
        '{"apiKey": "process.env.OPENAI_API_KEY", "password": "${DATABASE_PASSWORD}"}',
        '{"secret": "Templates/Private/2026-03-04-meeting.md", "key": "ArrowDown"}',
        '{"lastToken": "2026-03-04T10-00-00-000Z"}',
        f"![](https://example.org/o/a.png?alt=media&token={HEX})",
        f"id:: 64f1c2aa-1b2c-4d3e-8f90-a1b2c3d4e5f6\ncitekey: smith2020{noise(14)}",
        "| `--password` | Ende-til-ende-krypteringspassord |",
        f'{{"js-tokens": {{"integrity": "sha512-{noise(60)}"}}}}',
        "postgres://user:yourpassword@localhost/app",
    ],
)
def test_ordinary_settings_raise_no_alarm(text):
    assert find_credentials(text.encode()) == []


def test_only_what_a_file_gained_is_new():
    old, other = private_key(noise(64)).encode(), private_key(noise(70)).encode()
    assert new_credentials(old, b"Moved down\n" + old.replace(b"\n", b"\r\n")) == []
    assert [each.line for each in new_credentials(old, old + b"\n" + other)] == [5]
