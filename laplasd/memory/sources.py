"""Reads the text of a file, a saved conversation or a web page, for `laplasd remember`."""

import json
import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from laplasd.errors import LaplasdError
from laplasd.memory.values import MAX_VALUE
from laplasd.vault import pdfs

MAX_BYTES = 50_000_000
TIMEOUT = 30


class SourceText(NamedTuple):
    title: str | None
    text: str


def from_file(file: str) -> list[SourceText]:
    name, ending = os.path.splitext(os.path.basename(file))
    if ending.lower() == ".pdf":
        if not pdfs.can_be_read():
            raise LaplasdError("unavailable", "To read a PDF, install `laplasd[pdf]`.")
        pages, problem = pdfs.extract_pages(file)
        if problem:
            raise LaplasdError("invalid", problem)
        return [SourceText(name, "\n\n".join(pages))]
    if os.path.getsize(file) > MAX_BYTES:
        raise _too_large(file)
    text = _read(file, file)
    if ending.lower() in (".html", ".htm"):
        return [_page(text, name)]
    is_json = ending.lower() in (".json", ".jsonl")
    return (is_json and list(_conversations(text, name))) or [SourceText(name, text)]


def piped() -> str:
    return _read(sys.stdin.fileno(), "The input").rstrip("\n")


def from_url(url: str) -> list[SourceText]:
    import httpx2

    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=TIMEOUT) as response:
            kind = response.raise_for_status().headers.get("content-type", "text/html")
            if not kind.startswith("text/") and "html" not in kind:
                raise LaplasdError("invalid", f"{url} is {kind}. Save it, and remember the file.")
            text = ""
            for piece in response.iter_text():
                if len(text := text + piece) > MAX_BYTES:
                    raise _too_large(url)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = str(error).partition("\n")[0]
        raise LaplasdError(
            "unavailable", f"{url} cannot be fetched ({cause}). Check it."
        ) from error
    return [_page(text, None) if "html" in kind else SourceText(None, text)]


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


def _read(file: str | int, name: str) -> str:
    try:
        with open(file, encoding="utf-8-sig") as stream:
            text = stream.read(MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise LaplasdError("invalid", f"{name} is not UTF-8 text. Save it as that.") from None
    if len(text) > MAX_BYTES:
        raise _too_large(name)
    return text


def _too_large(name: str) -> LaplasdError:
    return LaplasdError(
        "too_large", f"{name} is over {MAX_BYTES // 10**6} MB. Remember a part of it."
    )


def _page(html: str, name: str | None) -> SourceText:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    title = page.title.get_text().strip() if page.title else name
    for element in page(["head", "title", "script", "style", "nav", "footer", "img", "form"]):
        element.extract()
    try:
        text = MarkdownConverter(heading_style="ATX").convert_soup(page.main or page)
    except RecursionError:
        text = page.get_text("\n")
    return SourceText(title or None, text.strip())


def _conversations(text: str, name: str) -> Iterator[SourceText]:
    """Reads ChatGPT's and Claude's exports, and JSON messages with `role` and `content`."""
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
    except (ValueError, AttributeError, TypeError, RecursionError):
        return  # it is remembered as plain text


def _messages(chat: dict[str, Any]) -> list[Any]:
    if nodes := chat.get("mapping"):
        messages = [node["message"] for node in nodes.values() if node.get("message")]
        return sorted(messages, key=lambda message: message.get("create_time") or 0)
    return chat.get("chat_messages") or chat.get("messages") or []


def _turn(message: dict[str, Any]) -> str | None:
    message = message.get("message") or message
    role = message.get("role") or message.get("sender") or message.get("author", {}).get("role")
    text = _words(message.get("text") or message.get("content")).strip()
    return f"{role}: {text}" if text and role in ("user", "human", "assistant") else None


def _words(content: object) -> str:
    if isinstance(content, dict):
        return _words(content.get("parts") or content.get("text"))
    if isinstance(content, list):
        return "\n".join(filter(None, map(_words, content)))
    return content if isinstance(content, str) else ""
