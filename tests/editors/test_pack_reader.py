"""The pack reader, opened from disk in a browser."""

import pytest
from playwright.sync_api import expect

from support import PLUGINS

NOTES = """
    == Trip.md
    ---
    because: "[[Tides]]"
    größe: 3
    ---
    > [!note] We go **by rail**, given the [[Tides#Noon|tides]].
    == Tides.md
    ## Noon
    Low water.
"""


@pytest.mark.firefox
def test_it_shows_notes_and_forgets_a_pack_when_another_file_is_opened(
    vault, page, tmp_path, serious_problems, photograph
):
    pack, other = tmp_path / "trip.laplaspack", tmp_path / "other.laplaspack"
    vault.fill(NOTES).text("pack", "export", str(pack))
    page.goto((PLUGINS / "reader/bundle/reader.html").as_uri())
    page.locator("input[type=file]").set_input_files(pack)
    expect(page.locator(".callout strong")).to_have_text("by rail")
    expect(page.get_by_label("Fields")).to_contain_text("größe")
    assert serious_problems() == []
    photograph("reader")
    page.locator(".rendered").get_by_role("link", name="tides", exact=True).click()
    expect(page.locator(".rendered [aria-current]")).to_have_text("Noon")

    for content in (b"Just words.", b"", pack.read_bytes()[:5000]):
        other.write_bytes(content)
        page.locator("input[type=file]").set_input_files(pack)
        expect(page.get_by_role("status")).to_contain_text("valid")
        page.locator("input[type=file]").set_input_files(other)
        expect(page.get_by_role("status")).to_contain_text("cannot be read")
        assert "valid" not in page.locator("main").inner_text()
        assert page.locator("article").count() == 0


def test_a_pack_that_is_chosen_again_is_read_again(vault, page, tmp_path):
    pack = tmp_path / "trip.laplaspack"
    vault.fill(NOTES).text("pack", "export", str(pack))
    page.goto((PLUGINS / "reader/bundle/reader.html").as_uri())
    page.locator("input[type=file]").set_input_files(pack)
    expect(page.get_by_role("status")).to_contain_text("The seal is valid")
    pack.write_bytes(pack.read_bytes().replace(b"Low water", b"Big water"))
    page.locator("input[type=file]").set_input_files(pack)
    expect(page.get_by_role("status")).to_contain_text("The seal is broken")
    assert page.locator("article").count() == 0


def test_links_and_the_finder_know_a_logseq_page_by_each_of_its_names(vault, page, tmp_path):
    links = ["term/Inset", "a, b", "SECOND", "C#", "tools/saw", "markdown"]
    vault.write("logseq/config.edn", "{:file/name-format :triple-lowbar}")
    vault.write("pages/Start.md", "".join(f"- [[{name}]]\n" for name in links))
    vault.write("pages/Embed.md", "alias:: [[term/inset]], [[a, b]], second\n\n- Inside\n")
    vault.write("pages/csharp.md", "title:: C#\n\n- Sharp\n")
    vault.write("pages/tools___saw.md", "- Teeth\n")
    vault.write("pages/Markdown.md", "- Marks\n")
    vault.write("pages/Export Markdown.md", "because:: [[Embed]]\n\n- Out\n")
    vault.text("pack", "export", str(pack := tmp_path / "graph.laplaspack"))
    page.goto((PLUGINS / "reader/bundle/reader.html").as_uri())
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a .laplaspack").press("Enter")
    chooser.value.set_files(pack)
    expect(page.locator("input[type=file]")).to_be_hidden()  # It would say "No file chosen".

    def find(name, text):
        page.get_by_role("combobox").fill(name)
        page.get_by_role("combobox").press("Enter")
        expect(page.locator(".rendered")).to_contain_text(text)

    for name, text in zip(links, ["Inside"] * 3 + ["Sharp", "Teeth", "Marks"], strict=True):
        find("start", "SECOND")
        page.locator(".rendered").get_by_role("link", name=name, exact=True).click()
        expect(page.locator(".rendered")).to_contain_text(text)
        find("start", "SECOND")
        find(name, text)
