"""Measures attachments: saves while 2,000 are read, a restart, a zip bomb, and OCR's recall.

The OCR part needs Tesseract with German.
"""

import io
import random
import re
import shutil
import tempfile
import time
import zipfile
from contextlib import closing
from pathlib import Path

import docx
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

import common
from laplasd.serve.client import Client
from laplasd.system import locations
from laplasd.vault.attachments import Reader

FILES, SAVES = 2000, 40
SENTENCES = {
    "eng": "The committee approved another budget for repairing the northern bridge before winter, "
    "although several members wanted quieter streets and cheaper tickets instead",
    "deu": "Der Ausschuss genehmigte größere Ausgaben für die nördliche Brücke, obwohl mehrere "
    "Mitglieder ruhigere Straßen und günstigere Fahrkarten wünschten",
}


def saves(client: Client, vault: Path) -> list[float]:
    times = []
    for number in range(SAVES):
        began = time.perf_counter()
        (vault / "Note.md").write_text(word := f"word{time.time_ns()}x{number}")
        assert client.call("find", {"query": word, "fresh": True})["cards"]
        times.append(time.perf_counter() - began)
        time.sleep(0.05)
    return times


def backlog(vault: Path) -> None:
    vault.mkdir()
    (vault / "Note.md").write_text("A note")
    docx.Document().save(blank := io.BytesIO())
    staged = vault.with_name("staged")
    staged.mkdir()
    for number in range(FILES):
        document = docx.Document(blank)
        document.add_paragraph(f"{SENTENCES['eng']} {number}. " * 30)
        document.save(str(staged / f"{number}.docx"))
    with common.daemon(vault) as client:
        alone = saves(client, vault)
        staged.rename(vault / "files")
        began = time.perf_counter()
        while not 0 < client.call("ping")["indexing"]["pdfs_unread"] < FILES:
            time.sleep(0.05)
        common.report("save to searchable", saves(client, vault), alone, None)
        print("unread after those saves:", client.call("ping")["indexing"]["pdfs_unread"])
        client.call("index")
        print(f"{FILES:,} Word files read in {time.perf_counter() - began:.1f} s")
    cached = Path(locations.cache_folder(str(vault.resolve())), "attachments")
    shutil.rmtree(cached)  # so that any file that is read again leaves a trace
    with common.daemon(vault):
        print("read again after a restart:", len(list(cached.glob("*"))))


def bomb(file: Path, reader: Reader) -> None:
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w", force_zip64=True) as part,
    ):
        for _ in range(1000):
            part.write(b" " * 10**7)
    began = time.perf_counter()
    problem = reader.read(str(file), 10**6).problem
    print(f"10 GB archive: {time.perf_counter() - began:.1f} s, {problem}")


def recall(work: Path, reader: Reader) -> None:
    """Renders pages as PDFs, and screenshots as small light or dark pictures."""
    rng, found, total = random.Random(1), 0, 0
    for number in range(20):
        is_page, is_dark = number < 10, number >= 16
        words = SENTENCES[("eng", "deu")[number % 2]].split()
        lines = [" ".join(rng.sample(words, 6)) for _ in range(3)]
        font = font_manager.findfont(rng.choice(["DejaVu Sans", "DejaVu Serif", "STIXGeneral"]))
        size, letters = ((1240, 1754), 22) if is_page else ((900, 500), rng.randint(12, 16))
        paper, ink = ("#1e1e1e", "#cccccc") if is_dark else ("white", "#222222")
        image = Image.new("RGB", size, paper)
        ImageDraw.Draw(image).text(
            (60, 80), "\n".join(lines), ink, ImageFont.truetype(font, letters)
        )
        image.save(file := work / f"{number}.{'pdf' if is_page else 'png'}")
        read = set(re.findall(r"\w+", " ".join(reader.read(str(file), 10**6, "deu+eng").pages)))
        planted = set(re.findall(r"\w+", " ".join(lines)))
        found, total = found + len(planted & read), total + len(planted)
    print(f"OCR: {found} of {total} words, {found / total:.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Reader()) as worker:
        common.isolate(Path(folder))
        backlog(Path(folder, "vault"))
        recall(Path(folder), worker)
        bomb(Path(folder, "bomb.docx"), worker)
