"""The worker that turns a file into pages of text. A bad file can crash it, and nothing else.

It is run as a script, and answers each line of JSON with another.
"""

import ctypes
import faulthandler
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from pathlib import Path
from typing import Any

import anydoc
import chardet

from laplasd.system import resources

VERSION = 1  # raise it when a file would be read differently, so that the cache is not used
MAX_SECONDS = 120  # for a file, and again for each page that OCR reads
MAX_MEMORY, MAX_BYTES, MAX_UNPACKED = 500_000_000, 200_000_000, 1_000_000_000
PART = 50_000  # characters, of a file that has no pages
MAX_STAMP = 300  # characters that a scanner or a signature may add to a scanned page
OCR_PIXELS = 3300  # the longer side of a page at 300 dpi

DAMAGED = "Damaged, or not what its name says, so it cannot be read. Save a new copy."
LOCKED = "Protected by a password. Save a copy without one to search it."
TOO_LARGE = "Too large to read. Split it."
NO_TEXT = "A scan with no text. `laplasd enable ocr` reads scans."

# anydoc does not say where a slide ends, so a text box with this mark is added to each.
_MARK = "\U0010fffd"
_SLIDE_ENDS = {
    "</p:spTree>": f"<p:sp><p:txBody><a:p><a:r><a:t>{_MARK}</a:t></a:r></a:p></p:txBody></p:sp>",
    "</draw:page>": f"<draw:frame><draw:text-box><text:p>{_MARK}</text:p></draw:text-box>"
    "</draw:frame>",
}
_SHEET = re.compile(rb'<(?:sheet|table:table)\b(?![^>]*state="\w*[hH]idden)[^>]*[ :]name="([^"]*)')
# The parts that anydoc leaves out: comments, and the headers and footers of pages.
_MARGINS = re.compile(r"word/(?:header|footer|comments)\d*\.xml|xl/comments[^.]*\.xml|content\.xml")
_REMARK = re.compile(r"(?s)<(w:p|comment|office:annotation)[ >].*?</\1>")


class Unreadable(Exception):
    """Its message gives the cause and the remedy."""


def extract(file: str, kind: str, limit: int, ocr: str, cache: str | None) -> dict[str, Any]:
    """Returns a file's `pages`, up to `limit` characters, its `title`, and any `problem`.

    `ocr` names Tesseract's languages, if it may be used. `key` is the result's name in `cache`.
    """
    if os.path.getsize(file) > MAX_BYTES:
        return {"problem": f"Larger than {MAX_BYTES // 10**6} MB. Split it."}
    data = Path(file).read_bytes()
    key = f"{hashlib.sha256(data).hexdigest()}-{kind}-{ocr}-{VERSION}"
    with suppress(OSError, ValueError):
        if cache:
            return dict(json.loads(Path(cache, key).read_bytes()))
    found: dict[str, Any] = {"key": key, "pages": []}
    try:
        for page in _pages(data, kind, ocr, found) if data else ():
            text = re.sub("\r\n?|\f", "\n", page[:limit]).replace("\0", "")
            found["pages"].append(unicodedata.normalize("NFC", text))
            if (limit := limit - len(page)) < 0:
                raise Unreadable("Too long: only its beginning is read. Split it.")
    except (MemoryError, anydoc.ResourceLimitError):
        found["problem"] = TOO_LARGE
    except Unreadable as error:
        found["problem"] = str(error)
    except (subprocess.SubprocessError, FileNotFoundError):
        return {"problem": "Tesseract failed on it. `laplasd status` says if a part is missing."}
    except Exception as error:  # each library has errors of its own
        found["problem"] = LOCKED if re.search("password|encrypted", str(error)) else DAMAGED
    with suppress(OSError):  # it is then read again next time
        if cache:
            Path(cache, key).write_text(json.dumps(found))
    return found


def _pages(data: bytes, kind: str, ocr: str, found: dict[str, Any]) -> Iterator[str]:
    if data.startswith(b"version https://git-lfs."):
        raise Unreadable("A Git LFS pointer, and not the file. Run `git lfs pull` in the vault.")
    if data.startswith(b"\0GITCRYPT\0"):
        raise Unreadable("Locked by git-crypt. Run `git-crypt unlock` in the vault.")
    if kind == "pdf":
        return _pdf(data, ocr)
    if kind == "picture":
        return _picture(data, ocr)
    if data.startswith(b"\xd0\xcf") and "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable(LOCKED)
    name = ""  # a sheet's first line
    if kind not in ("text", "html"):
        if data.startswith((b"PK", b"\xd0\xcf", b"{\\rtf")):
            return _office(data, kind)
        # A bank's export is often a web page or plain text under one of Office's endings.
        name, kind = (
            "1\n" * (kind == "sheets"),
            "html" if re.search(rb"(?i)<(?:html|table)", data[:5000]) else "text",
        )
    detected = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data), prefer_superset=True
    )
    text = data.decode(detected["encoding"] or "utf-8")
    if kind == "html":
        found["title"], text = _web_page(text)
    return (name + each for each in _parts(text))


def _parts(text: str) -> Iterator[str]:
    return (each[0] for each in re.finditer(f"(?s).{{1,{PART}}}(?:\n|\\Z)|.{{{PART}}}", text))


def _web_page(html: str) -> tuple[str | None, str]:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    title = page.title and page.title.get_text().strip()
    for element in page(["head", "title", "script", "style", "nav", "footer", "img", "button"]):
        element.extract()
    for element in page(["b", "strong", "i", "em"]):  # their marks would hide a withheld value
        element.name = "span"
    for element in page(["summary", "label", "legend", "option", "textarea", "address", "aside"]):
        element.append("\n")
    plain = MarkdownConverter(heading_style="ATX", escape_underscores=False, escape_asterisks=False)
    try:
        text = plain.convert_soup(page.main or page)
    except RecursionError:
        text = page.get_text("\n")
    return title or None, text.strip()


def _pdf(data: bytes, ocr: str) -> Iterator[str]:
    import pypdfium2

    has_text = False
    for page in pypdfium2.PdfDocument(data):
        # PDFium marks a hyphen that ends a line.
        text = re.sub("[\x02\ufffe]", "\xad", page.get_textpage().get_text_bounded())
        text = "\n".join([text, *_annotations(page)])
        pictures = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
        if ocr and len(text.strip()) < MAX_STAMP and (len(text) < 50 or any(pictures)):
            scan = page.render(OCR_PIXELS / max(page.get_size()), grayscale=True).to_pil()
            text = max(text, _recognized(scan, ocr), key=len)
        has_text |= bool(text.strip())
        yield text
    if not has_text:
        raise Unreadable("OCR finds no text in it." if ocr else NO_TEXT)


def _annotations(page: Any) -> Iterator[str]:
    """Yields what was typed into a page: comments, text boxes and the fields of a form."""
    from pypdfium2 import raw

    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        for key in (b"Contents", b"V"):
            size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
            value = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(annotation, key, value, size)
            if (text := bytes(value)[:-2].decode("utf-16-le", "replace")) not in ("", "Off"):
                yield text
        raw.FPDFPage_CloseAnnot(annotation)


def _picture(data: bytes, ocr: str) -> Iterator[str]:
    from PIL import Image, ImageOps, ImageSequence

    Image.MAX_IMAGE_PIXELS = None  # the limit on memory refuses it, with the true cause
    picture = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP", "TIFF", "BMP", "AVIF"])
    picture.draft("L", (OCR_PIXELS // 2,) * 2)  # a large photo is decoded smaller
    for frame in ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]:
        upright = ImageOps.exif_transpose(frame).convert("LA")
        flat = Image.new("L", upright.size, "white")
        flat.paste(upright, mask=upright)
        # The letters of a screenshot are too small for Tesseract as they are.
        yield _recognized(ImageOps.scale(flat, 2) if max(flat.size) < 2000 else flat, ocr)


def _recognized(picture: Any, languages: str) -> str:
    faulthandler.dump_traceback_later(MAX_SECONDS + 5, exit=True)
    picture.save(data := io.BytesIO(), "PPM")
    return subprocess.check_output(
        ["tesseract", "stdin", "stdout", "-l", languages, "--psm", "1"],  # it turns a page upright
        input=data.getvalue(),
        timeout=MAX_SECONDS,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    ).decode()


def _office(data: bytes, kind: str) -> Iterator[str]:
    """Yields each slide, each sheet with its name as the first line, or the parts of a text."""
    sheet, margins = None, ""
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED:
            raise Unreadable(f"Too large: it unpacks to over {MAX_UNPACKED // 10**9} GB. Split it.")
        if {"META-INF/rights.xml", "META-INF/sinf.xml"}.intersection(archive.namelist()):
            raise Unreadable("Copy-protected, so only its shop's app can read it.")
        margins = "\n".join(_margins(archive))
        data = _with_slides_marked(archive) if kind == "slides" else data
        listing = {"xl/workbook.xml", "content.xml"}.intersection(archive.namelist())
        sheet = kind == "sheets" and _SHEET.search(b"".join(map(archive.read, listing)))
    document = anydoc.to_document(data)
    pages = [""]
    for block in [*document.blocks, *(each for note in document.notes for each in note.blocks)]:
        if (text := _text(block)).strip() == _MARK:
            pages.append("")
        elif kind == "sheets" and block.kind == "heading":
            pages[len(pages) - (not pages[-1]) :] = [text]
        else:  # a speaker's notes come after the mark
            is_notes = kind == "slides" and block.kind == "block_quote" and len(pages) > 1
            pages[-1 - is_notes] += f"{text}\n"
    if kind == "sheets" and document.blocks and document.blocks[0].kind != "heading":
        name = unescape(sheet[1].decode()) if sheet else "1"  # an only sheet comes without it
        pages[0] = f"{name}\n{pages[0]}"
    pages += [f"comments\n{margins}"] if margins and kind == "sheets" else []
    return _parts(pages[0] + margins) if kind == "document" else iter(pages)


def _margins(archive: zipfile.ZipFile) -> Iterator[str]:
    for name in filter(_MARGINS.fullmatch, archive.namelist()):
        for remark in _REMARK.finditer(archive.read(name).decode()):
            spaced = re.sub(r"</(?:text:p|dc:\w+)>|<w:(?:tab|br)/>", " ", remark[0])
            yield unescape(re.sub("<[^>]*>", "", spaced))


def _with_slides_marked(archive: zipfile.ZipFile) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w") as marked:
        for name in archive.namelist():
            part = b"" if re.match("ppt/media/|Pictures/", name) else archive.read(name)
            for end, mark in _SLIDE_ENDS.items() if re.match("ppt/slides/|content", name) else ():
                part = part.replace(end.encode(), f"{mark}{end}".encode())
            marked.writestr(name, part)
    return data.getvalue()


def _text(node: Any) -> str:
    """Returns plain text. anydoc's Markdown has escapes, which would hide a withheld value."""
    if isinstance(node, anydoc.Inline):
        inner = node.text or node.alt or "".join(map(_text, node.content or ()))
        return "\n" if node.kind == "line_break" else inner
    if table := getattr(node, "table", None):
        rows = ([_text(slot.cell).strip() for slot in row if slot.cell] for row in table.grid)
        return "".join("\t".join(row).rstrip() + "\n" for row in rows)
    if inner := node.list.items if getattr(node, "list", None) else node.blocks:
        return "".join(map(_text, inner))
    return "".join(map(_text, getattr(node, "content", None) or ())) + (
        f"{getattr(node, 'text', None) or ''}\n"
    )


if __name__ == "__main__":
    resources.lower_process_priority()
    resources.limit_memory(MAX_MEMORY)
    for line in sys.stdin:
        faulthandler.dump_traceback_later(MAX_SECONDS, exit=True)  # even within a library's code
        try:
            answer = extract(*json.loads(line))
        except OSError as error:
            answer = {"problem": f"Unavailable: {error.strerror}. Check its permissions."}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)
