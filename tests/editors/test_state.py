"""The web view shows what the daemon knows now, and keeps the person's place."""

import pytest
from playwright.sync_api import expect

from support import token

FILLER = "".join(f"Paragraph {number}.\n\n" for number in range(80))
HITS = "".join(f"== Walks/Walk {number}.md\nA heron.\n" for number in range(45))
NOTES = f"""
== Long.md
[[#Far|to a heading]] [[#^end|to a block]] [by Markdown](#Far)

{FILLER}## Far

{FILLER}The last word. ^end

{FILLER}
== Chores.md
- [ ] Sweep
- [/] Paint
- [x] Shop

@@todo on="Chores" at=2020-03-09 status=open due=2020-04-01 id=t1
Book berths.
@@
{HITS}
"""


@pytest.mark.parametrize(
    ("link", "target"),
    [("to a heading", "Far"), ("to a block", "The last word."), ("by Markdown", "Far")],
)
def test_a_link_within_a_note_shows_its_target_each_time(notes, page, visit, link, target):
    visit(notes, "note", id="Long")
    note = page.locator(".rendered")
    for _ in range(2):
        note.get_by_role("link", name=link).click()
        expect(note.get_by_text(target, exact=True)).to_be_in_viewport()
        page.mouse.wheel(0, -50_000)
        expect(page.get_by_role("heading", name="Long").first).to_be_in_viewport()


def test_a_quote_from_the_note_on_show_leads_to_its_place(notes, page, visit):
    notes.write("Ferry.md", f"{FILLER}We chose the ferry because the bridge was shut.\n\n{FILLER}")
    visit(notes, "note", id="Ferry")
    target = page.locator(".rendered").get_by_text("the bridge was shut")
    expect(target).not_to_be_in_viewport()
    page.get_by_label("Details").get_by_role("link", name="the bridge was shut").first.click()
    expect(target).to_be_in_viewport()


@pytest.mark.firefox
def test_back_finds_the_query_the_selection_and_the_place(notes, page, visit):
    visit(notes, query="heron")
    page.get_by_role("button", name="Show more").click()
    hit = page.get_by_role("option").nth(40)
    hit.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    hit.click()
    page.locator(".rendered").wait_for()
    page.go_back()
    expect(hit).to_have_attribute("aria-selected", "true")
    expect(hit).to_be_in_viewport()
    expect(page.get_by_role("combobox")).to_have_value("heron")
    assert page.evaluate("scrollY") == place > 1000


def test_a_restart_keeps_the_place(vault, page, visit):
    visit(vault.fill(f"== Long.md\n{FILLER}").start("--no-sync"), "note", id="Long")
    middle = page.locator(".rendered").get_by_text("Paragraph 50.")
    middle.click()
    vault.stop()
    page.get_by_role("heading", name="laplasd is not running").wait_for()
    vault.write("Long.md", f"{FILLER}Written meanwhile.")
    vault.start("--no-sync")
    page.locator(".rendered").get_by_text("Written meanwhile.").wait_for()
    expect(middle).to_be_in_viewport()


def test_a_task_has_its_true_state_on_every_page(notes, page, visit):
    before = notes.read("Chores.md")
    visit(notes, "open")
    sweep = page.get_by_role("checkbox", name="Sweep")
    for is_unticked_on_disk in (True, False):
        sweep.click()
        expect(page.locator(".lp-done")).to_contain_text("Sweep")
        expect(sweep).to_be_checked()
        assert "- [x] Sweep" in notes.read("Chores.md")
        if is_unticked_on_disk:
            notes.write("Chores.md", before)
        else:
            sweep.click()
        expect(page.locator(".lp-done")).to_have_count(0)
        expect(sweep).not_to_be_checked()
        assert notes.read("Chores.md") == before
    expect(page.locator(".lp-task", has_text="Paint")).to_contain_text("in progress")
    expect(page.locator(".lp-overdue")).to_contain_text("due 2020-04-01, overdue")

    visit(notes, "note", id="Chores")
    expect(page.locator(".rendered .task:has(:checked)")).to_have_text(["Shop"])
    expect(page.locator(".rendered .task").nth(1)).to_have_text("in progress Paint")
    expect(page.get_by_label("Thoughts").locator(".lp-overdue")).to_be_visible()


def test_a_task_is_ticked_in_a_notes_text_and_in_an_embed(notes, page, visit):
    notes.write("Boat.md", "> [!todo]- Soon\n> - [ ] Tar\n> - [ ] Tar\n\n![[Oars]]\n")
    notes.write("Oars.md", "Two.\n\n- [x] Sand\n")
    before, boxes = notes.commit(), page.locator(".rendered").get_by_role("checkbox")
    visit(notes, "note", id="Boat")
    page.locator(".rendered").get_by_text("Soon").click()
    boxes.nth(1).press("Space")
    expect(boxes.nth(1)).to_be_checked()
    expect(boxes.nth(1)).to_be_focused()  # in a fold that is still open
    assert "> - [ ] Tar\n> - [x] Tar\n" in notes.read("Boat.md")
    boxes.last.click()
    expect(boxes.last).not_to_be_checked()
    assert notes.read("Oars.md") == "Two.\n\n- [ ] Sand\n"
    visit(notes, "note", id="Boat", at=before)
    expect(boxes.last).to_be_disabled()


def test_a_failed_undo_is_readable_and_clears_with_the_next_action(notes, page, visit):
    notes.write("Shed.md", "Old words.\n")
    old = notes.commit()
    notes.write("Shed.md", "New words.\n")
    notes.commit()
    page.set_viewport_size({"width": 320, "height": 700})
    visit(notes, "note", id="Shed.md", at=old)
    page.get_by_role("button", name="Restore the whole note").click()
    toast = page.locator(".lp-toast")
    toast.get_by_role("button", name="Undo").wait_for()
    notes.write("Shed.md", "Other words.\n- [ ] Oil the hinge\n")
    page.locator(".rendered").get_by_text("Other words").wait_for()
    toast.get_by_role("button", name="Undo").click()
    assert toast.get_by_role("alert").bounding_box()["width"] > 200
    assert notes.read("Shed.md").startswith("Other words.")
    page.get_by_role("link", name="Open questions").click()
    page.get_by_role("checkbox", name="Oil the hinge").press("Space")
    page.locator(".lp-done").wait_for()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert "[x] Oil" in notes.read("Shed.md")


def test_a_hold_that_changes_no_file_shows_without_a_reload(vault, remote, page, visit):
    vault.fill("== Plain.md\nWords.").start("--no-sync")
    vault.call("sync_setup", url=str(remote))
    vault.write("Keys.md", token())
    visit(vault, "review")
    page.get_by_text("Nothing waits for you").wait_for()
    vault.commit()  # which holds the file back, and so changes neither it nor the history
    assert list(vault.held()) == ["secret:Keys.md"]
    expect(page.locator(".review ol > li")).to_contain_text("Keys.md", timeout=15_000)
    expect(page.locator(".menu .count")).to_have_text("1")


@pytest.mark.parametrize("width", [1280, 400])
def test_back_finds_the_list_of_commits_as_it_was_left(notes, page, visit, width):
    for number in range(30):
        notes.write("Log.md", f"Entry {number} at {width}.\n")
        notes.commit()
    page.set_viewport_size({"width": width, "height": 700})
    visit(notes, "history")
    commits = page.get_by_label("Commits")
    chosen = commits.get_by_role("link").nth(22)
    chosen.click()
    expect(chosen).to_have_attribute("aria-current", "true")
    place = commits.evaluate("list => list.scrollTop")
    page.get_by_role("link", name="Log.md", exact=True).click()
    page.locator(".rendered").wait_for()
    page.go_back()
    expect(chosen).to_be_in_viewport()
    expect(commits).to_have_js_property("scrollTop", place)
    assert place > 500


def test_back_finds_the_details_beside_a_note_as_they_were_left(notes, page, visit):
    notes.write("Hub.md", "The middle.\n")
    for number in range(12):
        notes.write(f"Spoke {number}.md", f"Spoke {number} leads to [[Hub]].\n")
    page.set_viewport_size({"width": 1280, "height": 400})
    visit(notes, "note", id="Hub")
    details = page.get_by_label("Details")
    link = details.get_by_role("link", name="leads to Hub").last
    link.scroll_into_view_if_needed()
    assert details.evaluate("pane => pane.scrollTop") > 100
    link.click()
    page.locator(".rendered").get_by_text("leads to").wait_for()
    page.go_back()
    expect(link).to_be_in_viewport()


def test_a_damaged_history_says_so(vault, page, visit, photograph):
    vault.fill("== Plain.md\nWords.").start("--no-sync")
    lost = vault.commit()
    vault.write("Plain.md", "Other words.\n")
    vault.commit()
    vault.stop()
    (vault / f".git/objects/{lost[:2]}/{lost[2:]}").unlink()
    vault.start("--no-sync")
    for name in ("history", "graph", "open"):
        visit(vault, name)
        expect(page.get_by_role("alert").first).to_be_in_viewport()
        expect(page.get_by_role("alert").first).to_contain_text("git")
        photograph(f"web-damaged-{name}")


@pytest.mark.parametrize(
    ("name", "operation"),
    [
        ("search", "anchors"),
        ("open", "recall_conflicts"),
        ("review", "verdicts"),
        ("review", "checkin"),
        ("note", "predictions"),
    ],
)
def test_a_failed_query_shows_once_on_its_page(notes, page, visit, name, operation):
    def answer(route):
        if route.request.post_data_json["method"] != operation:
            return route.fallback()
        return route.fulfill(json={"error": {"message": "The disk is `full`."}})

    page.route("**/rpc", answer)
    visit(notes, name, id="Chores")
    failure = page.get_by_role("alert").filter(has_text="The disk is full.")
    expect(failure).to_have_count(1)
    expect(failure).to_be_in_viewport()


def test_the_receipt_of_a_tick_says_what_became_of_a_repeating_task(vault):
    vault.write("logseq/config.edn", "{}")
    vault.write("pages/Lab.md", "- TODO Refill\n  SCHEDULED: <2027-01-01 Fri +1w>\n")
    receipt = vault.start().call("edit_note", path="pages/Lab.md", task="Refill", done=True)
    assert "“SCHEDULED: <2027-01-08 Fri +1w>”" in receipt["reason"]
    assert "<2027-01-08 Fri +1w>" in vault.read("pages/Lab.md")


def test_back_finds_a_long_query_as_far_open_as_it_was(vault, page, visit):
    for number in range(160):
        vault.write(f"Many/N{number:03}.md", f"Note {number}.\n")
    vault.write("All.md", '```dataview\nLIST FROM "Many"\n```\n')
    visit(vault.start(), "note", id="All.md")
    page.locator("article").get_by_role("button", name="Show more").click()
    page.get_by_role("link", name="N140").click()
    page.get_by_text("Note 140.").first.wait_for()
    page.go_back()
    expect(page.get_by_role("link", name="N140")).to_be_in_viewport()
