"""Reading and moving about in the web view, in a browser against a real daemon."""

import io
import json
from base64 import b64decode

import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from playwright.sync_api import expect

from laplasd.errors import LaplasdError
from shop import HOSTILE, HOSTILE_NAME, SHOP

PARAGRAPHS = "".join(f"    Paragraph {number} of a long note.\n\n" for number in range(80))
HERONS = "".join(f"    == Herons/{number}.md\n    A heron.\n" for number in range(35))
CARDS = [
    {"id": "a", "type": "text", "text": "Ask [[Mina]]", "x": 0, "y": 0},
    {"id": "b", "type": "text", "text": "Buy a **zeppelin**", "x": 400, "y": 120},
]
NOTES = f"""{SHOP}{HOSTILE}{HERONS}
    == Tour.md
    ---
    author: "[[Mina]]"
    tags: [travel]
    ---
    > [!tip]- Folded
    > See [[Long#End|the end]].[^1]

    ![[dot.svg|40]] ![far](https://example.com/far.png) ![[Load test]]

    - [ ] Pack the tent 📅 2020-01-01
    - [x] Book $x^2$ seats

    [^1]: A footnote.
    == dot.svg
    <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>
    == Long.md
{PARAGRAPHS}    ## End
    An albatross, and [[Mina]].
    == Board.canvas
    {json.dumps({"nodes": CARDS, "edges": [{"fromNode": "a", "toNode": "b", "label": "then"}]})}
    == Suppliers.md
    Some prose.

    [[Acme]]
    >>phone: 555 0100
    == .hidden/secret.md
    Not served.
"""


def test_a_note_reads_as_in_its_app(notes, page, visit, photograph):
    visit(notes, "note", id="Tour")
    note = page.locator(".rendered")
    expect(note.locator(".embed")).to_contain_text("Forty tills at once")
    expect(note.locator("img")).to_have_js_property("complete", True)
    expect(note.get_by_role("img", name="dot.svg")).to_have_css("width", "40px")
    expect(note.get_by_role("link", name="far (example.com)")).to_be_visible()
    assert (note.locator("math").count(), note.get_by_role("checkbox").count()) == (1, 2)
    assert "[[" not in note.text_content()
    note.get_by_text("Folded").click()
    photograph("web-note")
    note.get_by_role("link", name="[1]").click()
    assert "id=Tour" in page.url
    note.get_by_role("link", name="the end").click()
    expect(page.locator(".rendered [aria-current]")).to_have_text("End")
    expect(page.locator(".rendered [aria-current]")).to_be_in_viewport()


def test_a_logseq_block_reference_shows_its_text_as_a_link(vault, page, visit):
    uuid = "60ab3eb7-c1e8-47ad-8a18-770896a10c5c"
    vault.fill(f"== logseq/config.edn\n{{}}\n== pages/Trip.md\n- Mind (({uuid}))\n")
    vault.write("pages/Tides.md", f"- First\n- Low at noon\n  id:: {uuid}\n")
    visit(vault.start(), "note", id="Trip")
    page.locator(".rendered").get_by_role("link", name="Low at noon").click()
    expect(page.locator(".rendered [aria-current]")).to_have_text("Low at noon")


def test_a_notes_html_never_runs(notes, page, visit):
    for name, route in (("note", {"id": HOSTILE_NAME}), ("search", {"query": "walrus"})):
        visit(notes, name, **route)
        page.locator("main").get_by_text("walrus").first.wait_for()
        assert page.locator("main :is(img, iframe, script, [onload])").count() == 0
    assert page.evaluate("window.ran") is None


def test_hits_open_at_their_line_or_card(notes, page, visit, serious_problems, photograph):
    for word, text in (("albatross", "An albatross, and Mina."), ("zeppelin", "Buy a zeppelin")):
        visit(notes, query=word)
        page.get_by_role("option").filter(has_text=word).click()
        expect(page.locator(".rendered [aria-current]")).to_have_text(text)
        expect(page.locator(".rendered [aria-current]")).to_be_in_viewport()
    assert serious_problems() == []
    photograph("web-canvas")


def test_a_hit_in_a_pdf_opens_its_page(notes, page, visit):
    with PdfPages(data := io.BytesIO()) as pdf:
        for text in ("The cover", "A cormorant dives"):
            (figure := Figure()).text(0.1, 0.5, text)
            pdf.savefig(figure)
    notes.write("Guide.pdf", data.getvalue())
    visit(notes, query="cormorant")
    page.get_by_role("option").click()
    expect(page.locator("article")).to_contain_text("A cormorant dives")
    page.get_by_role("button", name="Previous").click()
    expect(page.locator("article")).to_contain_text("The cover")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_bytes() == data.getvalue()


def test_the_first_page_lists_decision_records_with_their_status(notes, page, visit):
    parts = ["# 7. Use card readers", "Date: 2030-01-01", "## Status", "Accepted", "## Decision"]
    notes.write("adr/0007-use-card-readers.md", "\n\n".join([*parts, "We will."]))
    visit(notes)
    latest = page.get_by_label("Latest decisions").get_by_role("listitem").first
    expect(latest).to_contain_text("Use card readers accepted")


def test_an_entity_without_a_note_shows_the_lines_that_define_it(notes, page, visit):
    visit(notes, "note", id="Acme")
    expect(page.locator("article .rendered")).to_contain_text("555 0100")
    assert "Some prose" not in page.locator("article").text_content()


def test_more_hits_load_on_demand_and_back_returns_to_the_place(notes, page, visit):
    visit(notes, query="heron")
    expect(page.get_by_role("option")).to_have_count(30)
    page.get_by_role("button", name="Show more").click()
    page.get_by_role("option").nth(34).click()
    page.locator(".rendered p").wait_for()
    page.go_back()
    expect(page.get_by_role("option").nth(34)).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.get_by_role("option")).to_have_count(0)

    visit(notes, "note", id="Long")
    page.locator(".rendered").get_by_role("link", name="Mina").click()
    expect(page.get_by_text("Looks after the tills").first).to_be_in_viewport()
    page.go_back()
    expect(page.locator(".rendered").get_by_text("An albatross")).to_be_in_viewport()


def test_the_page_follows_a_rename_and_a_restore_changes_the_renamed_note(notes, page, visit):
    for ending in ("first", "second"):
        notes.write("Old.md", f"A line that stays.\nAnother one.\nThe {ending} ending.\n")
        notes.commit()
    visit(notes, "note", id="Old.md")
    page.locator(".rendered").get_by_text("second ending").wait_for()
    (notes / "Old.md").rename(notes / "New.md")
    page.wait_for_url("**id=New.md")
    page.get_by_label("Versions").get_by_text("added").click()
    page.get_by_text("Go back to this version").click()
    page.get_by_role("button", name="Restore", exact=True).click()
    page.get_by_text("Restored the version of").wait_for()
    assert ("first" in notes.read("New.md"), (notes / "Old.md").exists()) == (True, False)
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("Undone.").wait_for()
    assert "second" in notes.read("New.md")


def test_a_deleted_paragraph_is_found_shown_and_put_back(
    notes, page, visit, serious_problems, photograph
):
    for text in ("Before.\n\nThe lost pelican.\n\nAfter.\n", "Before.\n\nAfter.\n\nNewer.\n"):
        notes.write("Birds.md", text)
        notes.commit()
    visit(notes, query="pelican")
    page.get_by_role("button", name="Deleted text").click()
    page.get_by_role("option").click()
    expect(page.locator(".rendered [aria-current]")).to_have_text("The lost pelican.")
    assert serious_problems() == []
    photograph("web-deleted-text")
    page.get_by_role("button", name="Restore this paragraph").click()
    page.locator(".rendered").get_by_text("Newer.").wait_for()
    assert notes.read("Birds.md") == "Before.\n\nThe lost pelican.\n\nAfter.\n\nNewer.\n"


def test_a_deleted_row_is_offered_as_a_row(notes, page, visit):
    table = "| Bird | Seen |\n|---|---|\n| Wren | 2 |\n| Hoopoe | 1 |\n| Rook | 9 |\n"
    for text in (table, table.replace("| Hoopoe | 1 |\n", "")):
        notes.write("Tally.md", text)
        notes.commit()
    visit(notes, query="hoopoe", scope="Deleted text")
    page.get_by_role("option").click()
    page.get_by_role("button", name="Restore this row").click()
    page.get_by_role("button", name="Undo").wait_for()
    assert notes.read("Tally.md") == table


def test_a_deleted_note_is_marked_readable_and_offered_back(notes, page, visit, photograph):
    notes.write("Gone.md", "Words worth keeping.\n")
    notes.commit()
    (notes / "Gone.md").unlink()
    notes.commit()
    visit(notes)
    row = page.get_by_label("Changed lately").get_by_role("listitem").filter(has_text="Gone")
    expect(row).to_contain_text("deleted")
    photograph("web-home")
    row.get_by_role("link", name="Gone").click()
    page.locator(".rendered").get_by_text("Words worth keeping").wait_for()
    page.get_by_role("button", name="Restore it").click()
    page.get_by_text("Show in the graph").wait_for()
    assert notes.read("Gone.md") == "Words worth keeping.\n"


def test_deleted_text_comes_back_beside_a_new_note_of_its_name(notes, page, visit):
    old = "An old recipe with quince and much sugar.\n"
    notes.write("Jam.md", old)
    notes.commit()
    (notes / "Jam.md").unlink()
    notes.commit()
    notes.write("Jam.md", "Traffic stood still.\n")
    notes.commit()
    visit(notes, query="quince", scope="Deleted text")
    page.get_by_role("option").click()
    expect(page.locator(".banner")).to_contain_text("Another note has its name now")
    expect(page.locator(".banner").get_by_role("button")).to_have_text(["Restore the whole note"])
    page.get_by_role("button", name="Restore the whole note").click()
    expect(page.locator(".lp-toast")).to_contain_text("all of it is back as Jam (version")
    [copy] = notes.root.glob("Jam (version *).md")
    assert (copy.read_text(), notes.read("Jam.md")) == (old, "Traffic stood still.\n")


def test_an_earlier_picture_is_shown_and_restored(notes, page, visit):
    old = notes.read("dot.svg")
    notes.write("Logo.svg", old)
    before = notes.commit()
    notes.write("Logo.svg", old.replace("circle", "rect"))
    notes.commit()
    visit(notes, "note", id="Logo.svg", at=before)
    picture = page.get_by_role("img", name="Logo.svg")
    assert b64decode(picture.get_attribute("src").partition(",")[2]).decode() == old
    page.get_by_role("button", name="Restore the whole file").click()
    page.get_by_role("button", name="Undo").wait_for()
    assert notes.read("Logo.svg") == old


def test_open_tasks_are_listed_and_can_be_ticked_and_unticked(notes, page, visit):
    before = notes.read("Tour.md")
    visit(notes, "open")
    box = page.get_by_role("checkbox", name="Pack the tent")
    box.dblclick()
    expect(page.locator(".lp-done")).to_have_count(1)
    assert "- [x] Pack the tent" in notes.read("Tour.md")
    box.click()
    expect(page.locator(".lp-done")).to_have_count(0)
    assert notes.read("Tour.md") == before


def test_a_question_is_answered_with_a_passage(notes, page, visit):
    visit(notes, query="How long did the slowest checkout take?")
    page.get_by_label("Answer").get_by_text("nine seconds").click()
    expect(page.locator(".rendered [aria-current]")).to_contain_text("nine seconds")


@pytest.mark.parametrize("path", ["../outside.md", ".hidden/secret.md", ".git/config"])
def test_only_files_that_the_index_lists_are_served(notes, path):
    (notes.root.parent / "outside.md").write_text("Not served.")
    assert b64decode(notes.ask("attachment", path="dot.svg")["content"]).startswith(b"<svg")
    for operation in ("attachment", "document"):
        with pytest.raises(LaplasdError, match="has no file"):
            notes.ask(operation, path=path)
