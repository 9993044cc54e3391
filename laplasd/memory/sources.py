"""Reads the text of a file, a saved conversation or a web page, for `laplasd remember`.

The command imports this for every plain text too, so the readers are imported only when used.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from laplasd.errors import LaplasdError

MAX_VALUE = 200_000  # characters in one memory
MAX_BYTES = 50_000_000
TIMEOUT = 30


class SourceText(NamedTuple):
    title: str | None
    text: str


def from_file(file: str) -> list[SourceText]:
    name, ending = os.path.splitext(os.path.basename(file))
    title, text = _read(file, file)
    is_json = ending.lower() in (".json", ".jsonl")
    return (is_json and list(_conversations(text, name))) or [SourceText(title or name, text)]


def piped() -> str:
    try:
        with open(sys.stdin.fileno(), encoding="utf-8-sig") as stream:
            text = stream.read(MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise LaplasdError("invalid", "The input is not UTF-8 text. Give it as --file.") from None
    if len(text) > MAX_BYTES:
        raise _too_large("The input")
    return text.rstrip("\n")


def from_url(url: str) -> list[SourceText]:
    import mimetypes
    import tempfile

    import httpx2

    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=TIMEOUT) as response:
            kind = response.raise_for_status().headers.get("content-type", "text/html")
            ending = ".html" if "html" in kind else mimetypes.guess_extension(kind.split(";")[0])
            data = bytearray()
            for piece in response.iter_bytes():
                data += piece
                if len(data) > MAX_BYTES:
                    raise _too_large(url)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = str(error).partition("\n")[0]
        raise LaplasdError(
            "unavailable", f"{url} cannot be fetched ({cause}). Check it."
        ) from error
    is_text = kind.startswith("text/") and response.charset_encoding
    with tempfile.TemporaryDirectory() as folder:
        with open(file := f"{folder}/page{ending or ''}", "wb") as saved:
            saved.write(
                data.decode(response.encoding or "", "replace").encode() if is_text else data
            )
        return [_read(file, url)]


def in_parts(document: SourceText) -> Iterator[SourceText]:
    """Splits a document at line ends into parts that each fit in one memory."""
    title, text = document.title and document.title[:180], document.text
    if len(text) <= MAX_VALUE:
        yield SourceText(title, text)
        return
    number = 0
    while text:
        end = (
            MAX_VALUE if len(text) <= MAX_VALUE else text.rfind("\n", 0, MAX_VALUE) + 1 or MAX_VALUE
        )
        number, part, text = number + 1, text[:end], text[end:]
        if part.strip():
            yield SourceText(title and f"{title}, part {number}", part)


def _read(file: str, name: str) -> SourceText:
    from laplasd.vault.attachments import Reader
    from laplasd_indexer.paths import attachment_kind, is_picture

    if os.path.getsize(file) > MAX_BYTES:
        raise _too_large(name)
    if is_picture(file):
        raise LaplasdError("invalid", f"{name} is a picture. Put it in the vault, and enable ocr.")
    with closing(Reader()) as reader:
        found = reader.read(file, MAX_BYTES)
    if found.problem:
        raise LaplasdError("invalid", f"{name}: {found.problem}")
    gap = "" if attachment_kind(file) in (None, "text", "html", "document") else "\n\n"
    return SourceText(found.title, gap.join(found.pages))


def _too_large(name: str) -> LaplasdError:
    return LaplasdError(
        "too_large", f"{name} is over {MAX_BYTES // 10**6} MB. Remember a part of it."
    )


def _conversations(text: str, name: str) -> Iterator[SourceText]:
    """Reads the exports of ChatGPT, Claude and Gemini, and JSON messages that have a `role`."""
    try:
        try:
            saved = json.loads(text)
        except ValueError:
            saved = [json.loads(line) for line in text.splitlines() if line.strip()]
        rows = [
            row for row in (saved if isinstance(saved, list) else [saved]) if isinstance(row, dict)
        ]
        for chat in [row for row in rows if _messages(row)] or [{"messages": rows}]:
            if said := "\n\n".join(filter(None, map(_turn, _messages(chat)))):
                yield SourceText(str(chat.get("title") or chat.get("name") or name), said)
    except (ValueError, AttributeError, TypeError, IndexError, RecursionError):
        return  # it is remembered as plain text


def _messages(chat: dict[str, Any]) -> list[Any]:
    """Returns the messages that the person kept: those on the way to the last that they saw."""
    if replies := chat.get("safeHtmlItem"):  # Google Takeout has one exchange a row
        from bs4 import BeautifulSoup

        reply = BeautifulSoup(replies[0].get("html", ""), "html.parser").get_text()
        return [{"role": "user", "text": chat.get("title")}, {"role": "model", "text": reply}]
    chat = chat.get("chunkedPrompt") or chat
    lists = ("chat_messages", "messages", "contents", "chunks", "history", "conversations")
    listed: list[Any] = next(filter(None, map(chat.get, lists)), [])
    nodes = dict(chat.get("mapping") or {each.get("uuid"): each for each in listed})
    parents = {key: n.get("parent") or n.get("parent_message_uuid") for key, n in nodes.items()}
    if not any(parents.values()):
        return list(listed or nodes.values())
    last = chat.get("current_node") or chat.get("current_leaf_message_uuid")
    answered = set(parents.values())
    last = last if last in nodes else [key for key in nodes if key not in answered][-1]
    kept = []
    while last in nodes:
        kept.append(nodes.pop(last))
        last = parents[last]
    return kept[::-1]


def _turn(message: dict[str, Any]) -> str | None:
    message = message.get("message") or message
    author = next(filter(None, map(message.get, ("role", "sender", "author", "from"))), "system")
    role = author.get("role") if isinstance(author, dict) else author
    text = re.sub("\ue200[^\ue201]*\ue201", "", _words(message)).strip()  # ChatGPT's citations
    is_said = str(role).lower() not in ("system", "developer", "tool", "function")
    return f"{role}: {text}" if text and is_said else None


def _words(content: object) -> str:
    if isinstance(content, dict):
        is_aside = content.get("thought") or content.get("isThought") or "tool_use_id" in content
        said = filter(None, map(content.get, ("parts", "text", "content", "value")))
        return "" if is_aside else _words(next(said, ""))
    if isinstance(content, list):
        return "\n".join(filter(None, map(_words, content)))
    return content if isinstance(content, str) else ""
