"""Verdicts and added reasons in the web view, in a browser against a real daemon."""

import base64
import re

import pytest
from playwright.sync_api import expect

from hosts import git_host
from shop import SHOP
from support import everything_in, git, script, token

NOTES = f"""{SHOP}
    == Plans/Rota.md
    ---
    because: [[Load test]]   # unquoted
    ---
    Who works when.
    == Archive/Lease.md
    The old lease.
    == Shops/Lease.md
    The new lease.
    == Lease.pdf
    %PDF
"""
GIF = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=")


def propose(notes, label, question):
    notes.write(f"Questions/{question}.md", "---\ntype: question\n---\n")
    notes.ask("status")
    links = [{"role": "closes", "target": question}]
    notes.call(
        "capture", label=label, type="decision", links=links, confirm_new=True, by_assistant=True
    )


def waiting(notes):
    return " ".join(item["title"] for item in notes.ask("checkin")["items"])


def card(page, text=""):
    return page.locator(".review ol > li").filter(has_text=text)


def recent(page, text=""):
    return page.locator(".recent li").filter(has_text=text)


@pytest.mark.chromium_only("the driver gives Firefox a double click as two single ones")
def test_a_verdict_acts_once_and_is_listed_with_its_undo(notes, page, visit, serious_problems):
    propose(notes, "Paint it red", "Which colour")
    propose(notes, "Open at nine", "What hours")
    visit(notes, "review")
    first = card(page, "closes “What hours”")
    first.get_by_role("button", name="Let it count").dblclick(delay=150)
    recent(page, "What hours").get_by_role("link", name="Open at nine").click()
    page.get_by_role("heading", name="Open at nine").first.wait_for()
    page.go_back()
    page.reload()
    expect(recent(page, "What hours")).to_be_in_viewport()
    assert ("Which colour" in waiting(notes), "What hours" in waiting(notes)) == (True, False)
    assert serious_problems() == []
    page.keyboard.press("u")
    expect(first).to_be_visible()
    expect(recent(page, "What hours")).to_have_count(0)
    assert "What hours" in waiting(notes)


@pytest.mark.firefox
@pytest.mark.parametrize("verdict", ["Mark the note superseded", "Discard it"])
def test_an_edit_says_what_it_will_do_and_its_verdict_is_undone(notes, page, visit, verdict):
    name = f"Till {len(verdict)}"
    notes.write(f"{name}.md", "The till is by the door.\n")
    visit(notes, "checkin")
    preview = notes.call("edit", text="It is at the back.", entity=name, by_assistant=True)
    row = card(page, name).first
    expect(row).to_contain_text("It is at the back.")
    row.get_by_role("button", name=verdict).click()
    recent(page, name).get_by_role("button", name="Undo").click()
    expect(recent(page, name)).to_have_count(0)
    expect(row).to_be_visible()
    assert notes.ask("expand", entity=name)["card"]["flags"] == []
    assert any(preview["preview_id"] in each["item"] for each in notes.ask("checkin")["items"])


def test_a_proposal_says_when_it_no_longer_applies(notes, page, visit):
    notes.write("Budget.md", "It is 100 euros.\n\nThat is all.\n")
    notes.commit()
    notes.call("edit_note", path="Budget.md", old="100", new="250", by_assistant=True)
    visit(notes, "review")
    row = card(page, "Budget.md")
    expect(row.locator(".fold")).to_have_text(["Budget.md", "line 1"])
    expect(row).not_to_contain_text("no longer applies")
    notes.write("Budget.md", "It is 900 euros.\n\nThat is all.\n")
    expect(row).to_contain_text("no longer applies: the same lines")
    expect(row.get_by_role("button")).to_have_text(["Discard it"])
    (notes / "Budget.md").unlink()
    expect(row).to_contain_text("no longer applies: the note is gone")


def test_a_card_follows_a_rename_and_forgets_that_the_daemon_was_down(notes, page, visit):
    notes.write("Budget.md", "It is 100 euros.\n\nThat is all.\n")
    notes.commit()
    notes.call("edit_note", path="Budget.md", old="100", new="250", by_assistant=True)
    visit(notes, "review")
    accept = card(page, "Budget").get_by_role("button", name="Make this change")
    accept.wait_for()
    notes.stop()
    accept.dispatch_event("click")
    expect(card(page, "Budget").get_by_role("alert")).to_contain_text("not running")
    notes.start("--no-sync")
    expect(page.get_by_role("alert")).to_have_count(0)
    (notes / "Budget.md").rename(notes / "Budget 2.md")
    expect(card(page, "Budget").locator(".fold").first).to_have_text("Budget 2.md")
    accept.click()
    expect(recent(page, "Budget")).to_be_visible()
    assert "250" in notes.read("Budget 2.md")


def test_a_proposed_move_names_the_notes_that_have_linked_to_it_since(notes, page, visit):
    notes.write("Budget.md", "It is 100 euros.\n")
    notes.commit()
    notes.call("move_note", path="Budget.md", to="Costs.md", by_assistant=True)
    visit(notes, "review")
    expect(row := card(page, "Costs.md")).to_contain_text("Proposed by")
    notes.write("Lunch.md", "See the [[Budget]].\n")
    expect(row).to_contain_text("any link that it would break in Lunch.md")
    row.get_by_role("button", name="Make this change").click()
    expect(page.locator(".lp-toast")).to_contain_text("changed 2 files")
    assert notes.read("Lunch.md") == "See the [[Costs]].\n"


def test_the_person_says_which_of_two_statements_is_right(notes, page, visit, photograph):
    start = " ".join(f"Shelf {name} holds {name}s." for name in ["spoon", "kettle", "jar"] * 6)
    older, newer = (
        notes.call("remember", text=f"{start} The card reader is fitted on {day}.")["id"]
        for day in ("Monday", "Friday")
    )
    visit(notes, "consolidation")
    page.get_by_role("button", name="Consolidate now").click()
    row = card(page, "card reader")
    expect(row.locator(".kind")).to_have_text("contradiction")
    expect(row.locator("mark")).to_have_text(["Monday", "Friday"])
    photograph("web-contradiction")
    row.get_by_role("button", name="The older is right").click()
    expect(row).to_have_count(0)
    flags = [notes.ask("expand", entity=each)["card"]["flags"] for each in (older, newer)]
    assert flags == [[], ["superseded"]]


@pytest.mark.firefox
def test_a_key_acts_only_in_view_and_a_secret_asks_first(
    vault, remote, page, visit, serious_problems, photograph
):
    for number in range(12):
        vault.write(f"Idea {number}.md", "---\ntype: question\n---\n")
    vault.start("--no-sync").call("sync_setup", url=str(remote))
    vault.write("Keys.md", token())
    vault.commit()
    visit(vault)
    page.get_by_role("link", name="Waiting for you").click()
    secret = card(page, "Keys.md")
    expect(secret).to_have_attribute("aria-current", "true")
    expect(secret.get_by_role("link")).to_have_text("Keys.md")
    assert not any(word in page.inner_text("body") for word in ("`", "laplasd review"))
    page.mouse.move(600, 400)
    page.mouse.wheel(0, 900)
    expect(secret).not_to_be_in_viewport()
    page.keyboard.press("a")
    expect(recent(page)).to_contain_text(["Keep it as it is"])

    page.mouse.wheel(0, -5000)
    expect(secret).to_have_attribute("aria-current", "true")
    photograph("web-held")
    page.keyboard.type("aa")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    assert serious_problems() == []
    page.keyboard.press("Enter")  # which cancels
    expect(page.get_by_role("dialog")).to_have_count(0)
    vault.sync()
    assert list(vault.held()) == ["secret:Keys.md"] and token() not in str(everything_in(remote))

    page.keyboard.press("a")
    page.get_by_role("dialog").wait_for()
    vault.write("Keys.md", f"Another line comes first.\n{token()}")
    vault.commit()
    expect(page.locator(".lp-toast")).to_contain_text("has changed or gone, so nothing was done")
    expect(page.get_by_role("dialog")).to_have_count(0)

    secret.get_by_role("button", name="Back it up").click()
    page.get_by_role("dialog").get_by_role("button", name="Back it up").click()
    expect(recent(page, "Keys.md")).to_contain_text("This cannot be undone")
    assert "Keys.md" in vault.committed()


def test_a_second_mass_deletion_is_a_new_card(vault, page, visit, photograph):
    for number in range(100):
        vault.write(f"{number}.md", f"Note {number}.")
    vault.start("--no-sync").commit()
    visit(vault, "review")
    for numbers in (range(50), range(50, 100)):
        for number in numbers:
            (vault / f"{number}.md").unlink()
        vault.commit()
        expect(card(page, "50 files")).to_contain_text(f"{numbers[-1]}.md")
        photograph("web-deletions")
        card(page).get_by_role("button", name="Bring the files back").click()
        expect(card(page)).to_have_count(0)
        assert len(vault.files()) == 100
    expect(recent(page)).to_have_count(2)


def test_a_reason_is_added_once_beside_the_one_that_is_there(
    notes, page, visit, serious_problems, photograph
):
    before = notes.read("Plans/Rota.md")
    visit(notes, "note", id="Rota")
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Add a reason").click()
    dialog.wait_for()
    page.keyboard.press("Escape")
    dialog.wait_for(state="detached")
    page.get_by_role("button", name="Add a reason").click()
    expect(dialog).to_contain_text("This changes Plans/Rota.md")
    dialog.get_by_role("option").filter(has_text="because").dblclick()
    dialog.get_by_placeholder("because").fill("lease")
    expect(dialog.get_by_role("option")).to_have_count(2)
    assert serious_problems() == []
    photograph("web-add-reason")
    dialog.get_by_role("option").filter(has_text="Shops/Lease.md").dblclick()
    page.get_by_text("Added “because Lease”").wait_for()
    parents = {each["path"] for each in notes.ask("recall_why", entity="Rota", depth=1)["cards"]}
    assert parents == {"Findings/Load test.md", "Shops/Lease.md"}
    assert notes.read("Plans/Rota.md").count("Lease") == 1
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("Undone.").wait_for()
    assert notes.read("Plans/Rota.md") == before


def test_a_prediction_needs_consent_and_is_written_as_shown(vault, page, visit, photograph):
    vault.fill(SHOP).write("Tills.md", "Forty tills at once, and the slowest checkout.")
    visit(vault.start("--no-sync"), "foresight")
    page.get_by_role("switch", name="Link prediction").click()
    page.get_by_text("Nothing is sent").wait_for()
    assert vault.status()["layers"] == {}
    page.get_by_role("button", name="Turn on").click()
    card(page).first.wait_for()
    photograph("web-foresight")
    first, *others = card(page).locator("h3").all_inner_texts()
    details = [each["detail"] for each in vault.ask("checkin", kinds=["prediction"])["items"]]
    card(page).first.get_by_role("button", name="Record this link").click()
    recent(page).wait_for()
    vault.ask("gnn_neighbors", entity="Tills")  # which waits for the layer's work
    guesses = vault.ask("checkin", kinds=["prediction"])["items"]
    assert [f"prediction {each['title']}" for each in guesses] == others
    assert [each["detail"] for each in guesses] == details[1:]
    expect(card(page).locator("h3")).to_have_text(others)
    recent(page).get_by_role("button", name="Undo").click()
    expect(card(page).locator("h3")).to_have_text([first, *others])

    visit(vault, "note", id="Tills")
    page.locator(".box.predicted").first.wait_for()
    row = page.get_by_label("Predictions (inferred)").get_by_role("listitem").first
    row.wait_for()
    source, target = row.locator(".lp-label").all_inner_texts()
    row.get_by_role("button", name="Accept").click()
    page.get_by_text("You chose “Accept”.").wait_for()
    stubs = vault.ask("expand", entity=source)["card"]["stubs"]
    assert [each["outgoing"] for each in stubs if each["target_label"] == target] == [True]

    visit(vault, "foresight")
    card(page).first.wait_for()
    page.get_by_role("switch", name="Link prediction").click()
    page.get_by_role("button", name="Turn off").click()
    page.get_by_text("Nothing waits for you").wait_for()
    assert (card(page).count(), vault.status()["layers"]) == (0, {})


def test_each_dispute_has_a_card_that_tells_it_from_the_others(
    new_vault, remote, page, visit, serious_problems, photograph
):
    towns = ["Oslo", "Bergen", "Molde", "Narvik", "Alta"]

    def plan(*days):
        stops = zip(towns, days, strict=True)
        return "".join(f"# {town}\n\nSee {town}.\n\nWe leave on {day}.\n\n" for town, day in stops)

    def write(device, day, colour):
        device.write("Plan.md", plan(*[day] * 5))
        (device / "Map.gif").write_bytes(GIF[:13] + colour + GIF[16:])

    one, two = new_vault("desk"), new_vault("laptop")
    write(one, "Monday", b"\0\0\0")
    for device in (one, two):
        device.env = {"XDG_DATA_HOME": f"{device.root}-data"}  # which holds the device's id
        device.start("--no-sync").call("sync_setup", url=str(remote))
    write(one, "Tuesday", b"\xff\0\0")
    write(two, "Friday", b"\0\0\xff")
    for device in (one, two, one):
        device.sync()
    disputes = card(page, "Plan.md")
    for device, own in ((two, "Friday"), (one, "Tuesday")):
        visit(device, "conflicts")
        expect(disputes.get_by_role("link")).to_contain_text(towns)
        expect(disputes.locator(".lp-own mark")).to_have_text([own] * 5)
    pictures = card(page, "Map.gif").get_by_role("img")
    expect(pictures).to_have_count(2)
    assert len(set(pictures.evaluate_all("all => all.map((each) => each.src)"))) == 2
    assert serious_problems() == []
    photograph("web-conflict")

    disputed = one.read("Plan.md")
    page.keyboard.type("jjt")
    expect(disputes).to_have_count(4)
    assert "See Bergen.\n\nWe leave on Friday" in one.read("Plan.md")
    expect(recent(page)).to_contain_text(re.compile(r"line 11, under Bergen.*Keep (?!what).+’s"))
    expect(disputes.first).to_contain_text("(1 of 4)")
    recent(page).get_by_role("button", name="Undo").click()
    expect(disputes).to_have_count(5)
    assert one.read("Plan.md") == disputed
    disputes.first.get_by_role("heading").click()
    for done, key in enumerate("mtmmt", 1):
        page.keyboard.press(key)
        expect(recent(page)).to_have_count(done)
        expect(disputes).to_have_count(5 - done)
    assert one.read("Plan.md") == plan("Tuesday", "Friday", "Tuesday", "Tuesday", "Friday")


def test_what_is_withheld_or_shared_is_named(vault, remote, page, visit, photograph):
    diary = "The okapi ate all of my tulips on the first warm morning, and I told nobody."
    vault.fill(f"== .laplas/config.yaml\nredact:\n  folders: [Diary]\n== Diary/May.md\n{diary}\n")
    vault.write("Team/Rota.md", "Who works when.")
    vault.start("--no-sync").call("sync_setup", url=str(remote), folder="Team")
    (vault / "Diary/May.md").rename(vault / "May.md")
    vault.write("Copy.md", diary)
    visit(vault, "review")
    card(page, "Copy.md").get_by_role("button", name="Go on withholding").click()
    expect(card(page, "Copy.md")).to_have_count(0)
    expect(page.locator(".lp-backup")).to_contain_text("Team: ")
    card(page, "May.md is withheld").get_by_role("button", name="Let assistants").click()
    photograph("web-moved")
    assert [each["path"] for each in vault.call("privacy")["withheld"]] == ["Copy.md", "May.md"]
    page.get_by_role("dialog").get_by_role("button", name="Let assistants").click()
    expect(recent(page)).to_contain_text("cannot be undone")
    assert [each["path"] for each in vault.call("privacy")["withheld"]] == ["Copy.md"]

    vault.write("Team/Slip.md", "A slip.")
    vault.sync()
    git(remote, "update-ref", "HEAD", "HEAD^")
    vault.call("sync")
    page.reload()
    rewritten = card(page, "Team: The history of this shared folder")
    rewritten.get_by_role("button", name="Drop from the folder").click()
    page.get_by_role("dialog").get_by_role("button", name="Drop from the folder").click()
    expect(rewritten).to_have_count(0)
    assert "Team/Slip.md" not in vault.files()


def test_going_on_withholding_ends_the_question_until_the_lists_change_again(vault, page, visit):
    def withhold(folders):
        vault.write(".laplas/config.yaml", f"redact:\n  folders: [{folders}]\n")

    withhold("Diary, Health")
    vault.fill("== Diary/May.md\nTulips.\n== Health/Knee.md\nSore.").start("--no-sync")
    visit(vault, "review")
    for folders in ("Health", ""):
        withhold(folders)
        card(page, "The lists").get_by_role("button", name="Go on withholding").click()
        expect(card(page)).to_have_count(0)
        withheld = [each["path"] for each in vault.call("privacy")["withheld"]]
        assert withheld == ["Diary/May.md", "Health/Knee.md"]


def test_a_public_remote_of_a_folder_is_named_and_gets_nothing_unasked(
    vault, remote, tmp_path, monkeypatch, page, visit
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    helper = script(tmp_path / "helper", "echo username=me; echo password=word")
    git(tmp_path, "config", "--global", "credential.helper", str(helper))
    vault.fill("== Team/Plan.md\nOurs.").start("--no-sync")
    with git_host(tmp_path, [remote.name]) as port:
        vault.call("sync_setup", url=f"http://me@127.0.0.1:{port}/{remote.name}", folder="Team")
        visit(vault, "review")
        card(page, "Team: Anyone can read").get_by_role("button", name="Publish").click()
        confirm = page.get_by_role("dialog").locator(".primary")
        confirm.wait_for()
        assert git(remote, "for-each-ref") == ""
        confirm.click()
        expect(recent(page, "Team")).to_contain_text("This cannot be undone")
        expect(card(page)).to_have_count(0)
        vault.call("sync")
    assert "Ours." in str(everything_in(remote))


def test_a_suggested_link_is_accepted_with_one_click(notes, page, visit, photograph):
    notes.fill(
        "== Awning.md\n== Parasol.md\n== Diary.md\n[[Parasol]] was replaced by [[Awning]].\n"
    )
    (suggested,) = notes.ask("recall_why", entity="Awning")["suggested"]
    visit(notes, "note", id="Awning")
    row = page.get_by_label("Suggested links")
    expect(row).to_contain_text("Parasol was replaced by Awning")
    row.get_by_role("button", name="Accept").click()
    page.locator(".box").get_by_text("Parasol").wait_for()
    photograph("web-suggested")
    page.get_by_role("button", name="Undo").click()
    row.get_by_role("button", name="Accept").wait_for()
    assert notes.ask("recall_why", entity="Awning")["suggested"] == [suggested]


@pytest.mark.firefox
def test_versions_puts_back_each_block_and_reports_what_happened(vault, page, visit, photograph):
    fence = "```\nfirst code\n\nmore code\n```\n"
    vault.start("--no-sync")
    for text in (f"one\ntwo\nthree\nfour\nfive\n\n{fence}", "one\nfive\n"):
        vault.write("Count.md", text)
        vault.commit()
    visit(vault, "note", id="Count.md")
    page.get_by_label("Versions").get_by_text("edited").click()
    buttons, toast = page.get_by_role("button", name="Put this back"), page.locator(".lp-toast")
    expect(buttons).to_have_count(4)
    photograph("web-versions")
    buttons.nth(2).click()
    toast.get_by_text("Put it back").wait_for()
    assert vault.read("Count.md") == "one\nfour\nfive\n"

    vault.write("Count.md", "one\nfour\nfive\n\nsix\n")
    toast.get_by_role("button", name="Undo").click()
    toast.get_by_text("Undone.").wait_for()
    assert vault.read("Count.md") == "one\nfive\n\nsix\n"

    buttons.nth(3).click()
    toast.get_by_text("Put it back").wait_for()
    assert fence in vault.read("Count.md")
    vault.write("Count.md", "one\nfive\n\nsix\n")
    toast.get_by_role("button", name="Undo").click()
    toast.get_by_text("Nothing changed: its lines have been").wait_for()
    photograph("web-undo-refused")

    vault.write("Count.md", "one\ntwo\nfive\n")
    buttons.nth(0).click()
    toast.get_by_text("Nothing changed: Count.md already has").wait_for()
    assert toast.get_by_role("alert").count() + toast.get_by_text("Undo").count() == 0


def test_a_verdict_is_refused_if_its_card_has_changed(vault, page, visit):
    for number in range(60):
        vault.write(f"Note {number}.md", f"Words of note {number}.\n")
    before = vault.start("--no-sync").commit()
    for number in range(55):
        (vault / f"Note {number}.md").unlink()
    vault.commit()
    visit(vault, "review")
    expect(card(page)).to_contain_text("55 files")

    def delete_one_more(route):
        if route.request.post_data_json["method"] == "review":
            (vault / "Note 55.md").unlink()
            vault.commit()
        route.continue_()

    page.route("**/rpc", delete_one_more)
    card(page).locator("[data-key=a]").click()
    expect(page.locator(".lp-toast")).to_contain_text("nothing was written")
    expect(card(page)).to_contain_text("56 files")
    assert vault.held() and git(vault.root, "rev-parse", "HEAD").strip() == before
