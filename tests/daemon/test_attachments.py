"""The words in attachments: each kind, bad files, OCR, assistants and `remember`."""

import io
import json
import os
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from laplasd.inferred import ocr
from laplasd.memory import sources
from laplasd.system import locations
from laplasd.vault.attachments import Reader

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")


def saved(document, *options):
    document.save(data := io.BytesIO(), *options)
    return data.getvalue()


def word(*paragraphs):
    document = docx.Document()
    for text in paragraphs:
        paragraph = document.add_paragraph()
        for number, run in enumerate(text.split("*")):
            paragraph.add_run(run).bold = bool(number % 2)
    return saved(document)


def excel(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        book.create_sheet(name).append(cells)
    return saved(book)


def slides(*titles):
    deck = pptx.Presentation()
    for title in titles:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.notes_slide.notes_text_frame.text = title and f"spoken{title}"
        if not title:
            slide.element.set("show", "0")
    return saved(deck)


def picture(text, kind="PNG"):
    image = Image.new("RGB", (700, 120), "white")
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 18)
    ImageDraw.Draw(image).text((20, 40), text, "black", font)
    return saved(image, kind)


def hits(vault, query, **options):
    return vault.ask("find", query=query, **options)["cards"]


def cached(vault):
    return Path(locations.cache_folder(str(vault.root)), "attachments")


def test_a_word_is_found_in_each_kind_with_its_place(vault):
    sentence = "Zoë Müller zahlt für die {} 5 € – größer\r\n"
    files = {
        "a.docx": word("An aard*vark* digs."),
        "b.XLSX": excel(Costs=["x"], Empty=[], Plans=["badger", 3]),
        "c.xlsx": excel(Only=["caribou"]),
        "d.xlsx": excel(Empty=[], Second=["dingo"]),
        "e.pptx": slides("first", "", "emu", "last"),
        "f.txt": sentence.format("Fähre").encode("cp1252"),
        "g.csv": sentence.format("Gämse").encode("utf-16"),
        "h.html": b"<title>T</title><form><p>A heron</p></form><script>unseen</script>",
        "i.txt": b"filler line\n" * 6000 + b"ibex",
    }
    for path, data in files.items():
        vault.write(path, data)
    vault.start().call("index")
    for query, place in {
        "aardvark": ("a.docx", None),
        "badger": ("b.XLSX", "sheet Plans"),
        "caribou": ("c.xlsx", "sheet Only"),
        "dingo": ("d.xlsx", "sheet Second"),
        "emu": ("e.pptx", "slide 3"),
        "spokenemu": ("e.pptx", "slide 3"),
        "Fähre": ("f.txt", None),
        "Gämse": ("g.csv", None),
        "heron": ("h.html", None),
        "ibex": ("i.txt", "part 2"),
    }.items():
        hit = hits(vault, query)[0]
        assert (hit["found_in"], hit["part"], hit["matched"]) == (*place, "exact")
        assert query in vault.ask("read", entity=hit["found_in"], page=hit["page"])["text"]
    assert hits(vault, "unseen") == []
    assert "e.pptx, slide 3" in vault.text("ask", "emu")

    vault.write("Heron.md", "Of many birds, the heron is one that stands in water all day.")
    assert [hit["found_in"] for hit in hits(vault, "heron")] == ["Heron.md", "h.html"]


def test_text_is_cached_by_content_and_goes_with_its_file(vault):
    vault.write("a.txt", "walrus")
    assert "a.txt" in vault.text("find", "walrus")  # with no daemon
    (entry,) = cached(vault).iterdir()
    assert os.name == "nt" or cached(vault).stat().st_mode & 0o077 == 0
    entry.write_text(entry.read_text().replace("walrus", "narwhal"))
    os.rename(vault / "a.txt", vault / "b.txt")
    assert "b.txt" in vault.text("find", "narwhal")
    os.unlink(vault / "b.txt")
    vault.text("index")
    assert not entry.exists()


def test_each_bad_file_gets_its_cause_and_stops_no_other(tmp_path):
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" ")
        archive.filelist[0].file_size = 10**10
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
    with closing(Reader()) as reader:
        for name, data, cause in (
            ("cut.docx", word("text")[:3000], "Damaged"),
            ("bomb.docx", bomb.getvalue(), "unpacks to over"),
            ("far.pdf", pointer, "Git LFS pointer"),
            ("scan.pdf", picture("text", "PDF"), "enable ocr"),
            ("long.txt", b"word " * 300, "only its beginning"),
            ("noise.txt", bytes(range(256)) * 3, "Damaged"),
            ("empty.docx", b"", ""),
            ("good.docx", word("text"), ""),
        ):
            (tmp_path / name).write_bytes(data)
            problem = reader.read(str(tmp_path / name), 1000).problem
            assert cause in problem and bool(cause) == bool(problem), name


def test_assistants_search_attachments_without_what_is_withheld(vault):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
    vault.write("Project Falcon.md", "---\nvisibility: secret\n---\n![[own.txt]] [[both.txt]]")
    vault.write("Open.md", "[[both.txt]]")
    vault.write("own.txt", "walrus alone")
    vault.write("both.txt", "walrus shared")
    vault.write("plan.docx", word("The walrus joins Project *Falcon* soon.", token))
    vault.write("wrapped.txt", "The walrus left Project\nFal\u00adcon early.\nLast line")
    vault.start().call("index")
    vault.commit()
    assert len(hits(vault, "walrus")) == 4

    def asked(name, **parameters):
        return vault.ask(name, by_assistant=True, **parameters)

    found = asked("find", query="walrus")
    assert {hit["found_in"] for hit in found["cards"]} == {"both.txt", "plan.docx", "wrapped.txt"}
    texts = [asked("read", entity=name) for name in ("plan.docx", "wrapped.txt")]
    assert texts[1]["text"].endswith("early.\nLast line")
    said = json.dumps([found, texts, asked("recall", query="walrus")])
    assert not any(each in said for each in ("Fal", "ghp_", "alone", "own.txt"))
    for at in ({}, {"at": "HEAD"}):
        for query in ("falcon", "alone", "own.txt", token):
            assert not any(
                hit["matched"] == "exact" for hit in asked("find", query=query, **at)["cards"]
            )


def test_a_credential_is_cut_in_a_vault_that_withholds_nothing_else(vault):
    vault.write("keys.txt", "walrus ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3")
    (hit,) = hits(vault.start(), "walrus", by_assistant=True)
    assert "ghp_" not in hit["snippet"]


@needs_tesseract
def test_ocr_finds_a_picture_a_scan_and_the_note_that_embeds_it(vault):
    vault.write("Trip.md", "![[shot.png]]")
    vault.write("shot.png", picture("The gazelle leaves at noon"))
    vault.write("scan.pdf", picture("Invoice for one walrus", "PDF"))
    vault.write("list.png", str(vault / "shot.png"))  # Tesseract itself would follow this
    vault.start().call("index")
    assert hits(vault, "gazelle") == []
    vault.text("enable", "ocr", "--yes")
    vault.call("index")
    assert [hit["path"] for hit in hits(vault, "gazelle")] == ["Trip.md", "shot.png"]
    assert hits(vault, "walrus")[0]["part"] == "page 1"
    assert list(vault.unindexed()) == ["list.png"]
    assert "Tesseract, eng" in vault.text("status")
    vault.text("disable", "ocr")
    vault.call("index")
    assert hits(vault, "gazelle") == hits(vault, "walrus") == []
    assert not any("gazelle" in each.read_text() for each in cached(vault).iterdir())


def test_ocr_takes_the_vaults_languages_and_says_what_is_missing(monkeypatch, tmp_path):
    wanted = ocr.languages({"de": 0.7, "zh": 0.28, "fr": 0.02})
    assert wanted == ["deu", "chi_sim", "eng"]
    (tmp_path / "apt-get").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    advice = ocr.what_to_install(wanted)
    assert "Tesseract is not installed" in advice
    assert os.name == "nt" or "tesseract-ocr-deu tesseract-ocr-chi-sim" in advice


@pytest.mark.parametrize("mark", ["\u00ad", "\u200b\u200d\u2060\ufeff"])
def test_an_invisible_character_splits_no_word(vault, mark):
    vault.write("Clip.md", f"First line\nThe steam{mark}ship{mark}yard closed.")
    (hit,) = vault.json("find", "steamshipyard")["cards"]
    assert (hit["matched"], hit["line"], hit["highlights"]) == (
        "exact",
        2,
        [[4, 17 + 2 * len(mark)]],
    )


def node(parent, role, text):
    return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}}}


def claude(uuid, parent, sender, text):
    return {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "text": text}


CHATGPT = {
    "current_node": "kept",
    "mapping": {
        "root": {"parent": None, "message": None},
        "asked": node("root", "user", "Q"),
        "kept": node("asked", "assistant", "A"),
        "dropped": node("asked", "assistant", "B"),
    },
}
CLAUDE = [
    claude(1, 9, "human", "Q"),
    claude(2, 1, "assistant", "B"),
    claude(3, 1, "assistant", "A"),
]
GEMINI = [
    {"role": "user", "parts": [{"text": "Q"}]},
    {"role": "model", "parts": [{"text": "B", "thought": True}, {"text": "A"}]},
]
NAMED = [{"role": r, "content": t} for r, t in (("system", "B"), ("Human", "Q"), ("AI", "A"))]


@pytest.mark.parametrize(
    ("chat", "text"),
    [
        ([CHATGPT], "user: Q\n\nassistant: A"),
        ([{"chat_messages": CLAUDE}], "human: Q\n\nassistant: A"),
        ({"contents": GEMINI}, "user: Q\n\nmodel: A"),
        (GEMINI, "user: Q\n\nmodel: A"),
        (NAMED, "Human: Q\n\nAI: A"),
        ({"not": "a chat"}, '{"not": "a chat"}'),
    ],
)
def test_a_chat_keeps_every_speaker_and_one_branch(tmp_path, chat, text):
    (file := tmp_path / "chat.json").write_text(json.dumps(chat))
    assert sources.from_file(str(file)) == [("chat", text)]


def test_a_takeout_of_gemini_gives_each_exchange(tmp_path):
    rows = [{"title": "Prompted Q", "safeHtmlItem": [{"html": "<p>An <b>A</b></p>"}]}]
    (file := tmp_path / "MyActivity.json").write_text(json.dumps(rows))
    assert sources.from_file(str(file)) == [("Prompted Q", "user: Prompted Q\n\nmodel: An A")]


def test_remember_reads_what_search_reads(vault, tmp_path):
    for name, data in (
        ("page.html", b"<form><p>The walrus sleeps.</p></form>"),
        ("memo.docx", word("The narwhal dives.")),
        ("talk.txt", "Human: Which seal?\r\nAssistant: The harp seal.".encode("utf-16")),
    ):
        (tmp_path / name).write_bytes(data)
        vault.text("remember", "--file", str(tmp_path / name))
    vault.start()
    assert all(vault.found(each) for each in ("walrus", "narwhal", '"Assistant: The harp seal"'))


def test_a_withheld_value_is_cut_however_a_program_sets_it(vault):
    vault.write(".laplas/config.yaml", "redact: {secret: [code], masked: [salary]}")
    vault.write("Me.md", "---\ncode: Blue-Heron-Lodge\nsalary: 87500\n---\n")
    vault.write("a.txt", "Blue-Heron\xadLodge, Blue-\nHeron-Lod-\nge, 87,500 or 87 500.00 walrus")
    vault.start().call("index")
    text = vault.ask("read", entity="a.txt", by_assistant=True)["text"]
    assert "walrus" in text
    assert not any(part in text for part in ("Heron", "87", "500"))


def test_an_assistants_link_uncovers_no_attachment(vault):
    vault.write("Me.md", "---\nvisibility: secret\n---\n![[passport.txt]]")
    vault.write("passport.txt", "walrus")
    vault.start().call("index")
    options = {"by_assistant": True, "write_in": ["Inbox"]}
    vault.call("write_note", path="Inbox/Try.md", text="![[passport.txt]]", **options)
    assert hits(vault, "walrus", by_assistant=True) == []


@pytest.mark.parametrize("name", ["a.csv", "a.xls"])
def test_an_answer_is_the_row_that_has_it(vault, name):
    rows = [f"thing{n},Ikea,May 2027" for n in range(300)]
    rows[0], rows[200] = "Item,Shop,Warranty ends", "dishwasher,Saturn,June 2029"
    vault.write(name, "\r\n".join(rows).replace(",", "\t" if name == "a.xls" else ","))
    assert "June 2029" in vault.text("ask", "when does the dishwasher warranty end")[:400]


@needs_tesseract
def test_a_scan_is_read_whichever_way_up_it_lies(tmp_path):
    page = Image.new("RGB", (1400, 900), "white")
    lines = "The giraffe is the tallest animal that lives on the plains of Africa.\n" * 12
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 32)
    ImageDraw.Draw(page).text((60, 60), lines, "black", font, spacing=20)
    (tmp_path / "a.pdf").write_bytes(saved(page.rotate(180), "PDF"))
    with closing(Reader()) as reader:
        assert "giraffe" in reader.read(str(tmp_path / "a.pdf"), 9000, "eng").pages[0]


def test_comments_and_a_pages_footer_are_read(tmp_path):
    book, document = openpyxl.Workbook(), docx.Document()
    book.active["A1"] = "Rent"
    book.active["A1"].comment = openpyxl.comments.Comment("Agreed & signed", "me")
    document.sections[0].footer.paragraphs[0].text = "Wombat Ltd"
    with closing(Reader()) as reader:
        for name, data, last in (
            ("a.xlsx", saved(book), "comments\nAgreed & signed"),
            ("a.docx", saved(document), "Wombat Ltd"),
            ("a.xls", b"Rent\t900", "1\nRent\t900"),
        ):
            (tmp_path / name).write_bytes(data)
            assert reader.read(str(tmp_path / name), 1000).pages[-1].strip() == last
