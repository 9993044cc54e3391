"""Queries drawn in the web view, in a browser against a real daemon."""

import tarfile

import pytest
from playwright.sync_api import expect

from bookshelf import BOOKSHELF

NOTES = f"""{BOOKSHELF}
    == Hall.md
    ![[Shelf]]

    - ```base
      filters: rating == 5
      views: [{{type: table, order: [file.name]}}]
      ```
    == Chores.md
    - [ ] Sweep
    - [ ] Sweep
    - [ ] Water 🔁 every day

    ```tasks
    not done
    path includes Chores
    group by filename
    ```
    == Odd.base
    filters: shuffle(1)
    == Odd.md
    ![[Odd.base]]
    == Garden.md
    ```dataview
    LIST height FROM "Plants"
    ```
    == Plants/Fern.md
    height:: 1
"""


@pytest.mark.firefox
def test_queries_stand_in_their_places(notes, page, visit, photograph, serious_problems):
    visit(notes, "note", id="Hall")
    note = page.locator(".rendered")
    expect(note.locator(".embed p").first).to_have_text("Kept by Mina.")
    expect(note.locator("li td")).to_have_text(["Walden"])
    table = note.locator(".callout table")
    expect(table.locator("th")).to_have_text(["File", "rating", "author", "remark"])
    cells = ["Dune", "9", "Frank", "=1+1", "Emma", "7", "Jane", "x a | b"]
    expect(table.locator("td")).to_have_text(cells)
    expect(table.locator("a.unresolved")).to_have_text(["Jane"])
    refused = note.locator(".query", has=page.get_by_role("alert"))
    expect(refused.get_by_role("alert")).to_contain_text("JavaScript")
    expect(refused.locator("pre")).to_have_text("dv.list([1])")
    assert serious_problems() == []
    photograph("web-queries")

    table.get_by_role("link", name="Frank").click()
    expect(note.locator("td")).to_have_text(["Dune"])  # `this` is the note that embeds the base


def test_a_base_has_views_groups_and_summaries(notes, page, visit):
    visit(notes, "note", id="Books.base")
    rows = page.locator(".query tbody tr")
    expect(rows).to_have_text(
        ["essays", "Walden5", "Sum: 5", "fiction", "Dune9", "Emma7", "Sum: 16"]
    )
    page.get_by_role("button", name="Author").click()
    expect(page.locator(".query footer")).to_have_text("0 results")
    visit(notes, "note", id="Odd.md")
    expect(page.locator(".query").get_by_role("alert")).to_contain_text("shuffle")
    expect(page.locator(".query pre")).to_have_text("filters: shuffle(1)")


def test_rows_follow_the_notes_and_the_time_bar(notes, page, visit):
    before = notes.git("rev-parse", "HEAD")
    visit(notes, "note", id="Garden")
    expect(page.locator(".query li")).to_have_text(["Fern: 1"])
    notes.write("Plants/Oak.md", "height:: 30")
    expect(page.locator(".query li")).to_have_text(["Fern: 1", "Oak: 30"])
    visit(notes, "note", id="Garden", at=before)
    expect(page.locator(".query li")).to_have_text(["Fern: 1"])


def test_a_tick_is_one_change_that_can_be_undone(notes, page, visit):
    before, boxes = notes.read("Chores.md"), page.locator(".query").get_by_role("checkbox")
    visit(notes, "note", id="Chores", at=notes.git("rev-parse", "HEAD"))
    expect(boxes.first).to_be_disabled()
    visit(notes, "note", id="Chores")
    expect(boxes.last).to_be_enabled()
    boxes.nth(1).dblclick()
    expect(boxes).to_have_count(2)
    assert notes.read("Chores.md").startswith("- [ ] Sweep\n- [x] Sweep\n- [ ] Water")
    page.get_by_role("button", name="Undo").click()
    expect(boxes).to_have_count(3)
    assert notes.read("Chores.md") == before


def test_a_tick_makes_the_next_task_of_a_series(vault, page, visit):
    vault.write(".obsidian/community-plugins.json", '["obsidian-tasks-plugin"]')
    vault.write("Rent.md", "- [ ] Pay 🔁 every month 📅 2026-01-31\n\n```tasks\nnot done\n```\n")
    visit(vault.start("--no-sync"), "note", id="Rent")
    page.locator(".query").get_by_role("checkbox").click()
    expect(page.locator(".query")).to_contain_text("2026-02-28")
    assert "\n- [x] Pay 🔁 every month 📅 2026-01-31 ✅ " in vault.read("Rent.md")


def test_a_list_ticks_a_twin_by_its_line_and_shows_a_repeater_open_again(vault, page, visit):
    vault.write("logseq/config.edn", "{}")
    water = "- TODO Water\n  SCHEDULED: <2026-03-02 Mon +1w>\n"
    vault.write("pages/Home.md", f"- TODO Sweep\n- TODO Sweep\n{water}")
    visit(vault.start("--no-sync"), "open")
    page.get_by_role("checkbox", name="Sweep").first.click()
    expect(page.locator(".lp-done")).to_have_count(1)
    page.get_by_role("checkbox", name="Water").click()
    expect(page.get_by_text("due 2026-03-09")).to_be_visible()
    expect(page.get_by_role("checkbox", name="Water")).not_to_be_checked()
    expect(page.get_by_role("checkbox", name="Sweep").last).to_be_enabled()
    assert vault.read("pages/Home.md").startswith("- DONE Sweep\n- TODO Sweep\n- TODO Water")


def test_logseq_s_blocks_are_listed_and_ticked(vault, page, visit):
    vault.write("logseq/config.edn", "{}")
    vault.write("pages/Trip.md", "- LATER [#A] Ask [[Mina]]\n- DONE Pack\n")
    datalog = "- #+BEGIN_QUERY\n  {:query [:find ?b]}\n  #+END_QUERY\n"
    vault.write("pages/Open.md", f"- Still to do\n\t- {{{{query (task later)}}}}\n{datalog}")
    visit(vault.start("--no-sync"), "note", id="Open")
    expect(page.locator(".query a")).to_have_text(["Trip", "Mina", "↗"])
    expect(page.locator(".query a.unresolved")).to_have_text(["Mina"])
    expect(page.locator(".query").get_by_role("alert")).to_contain_text("Datalog")
    page.locator(".query").get_by_role("checkbox").click()
    expect(page.locator(".query li")).to_have_count(0)
    assert vault.read("pages/Trip.md") == "- DONE [#A] Ask [[Mina]]\n- DONE Pack\n"
    visit(vault, "note", id="Trip")
    page.locator(".rendered").get_by_role("checkbox", name="Pack").click()
    expect(page.locator(".rendered :checked")).to_have_count(1)
    assert not vault.read("pages/Trip.md").endswith("DONE Pack\n")


def test_every_category_of_a_real_vault_has_its_lists(shared, new_vault, tmp_path, page, visit):
    with tarfile.open(shared / "vaults/kepano-obsidian.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    vault = new_vault("kepano-obsidian").start("--no-sync")
    for file in sorted((vault / "Categories").iterdir()):
        path = f"Categories/{file.name}"
        totals = [each["result"]["total"] for each in vault.ask("queries", path=path)["queries"]]
        visit(vault, "note", id=path)
        page.locator("article header").get_by_text(path).wait_for()
        expect(page.locator(".query[aria-busy=false]")).to_have_count(
            vault.read(path).count(".base")
        )
        expect(page.locator(".query tr:has(a)")).to_have_count(sum(totals))
