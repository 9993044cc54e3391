"""Verdicts and added reasons in the web view, in Chromium against a real daemon."""

import pytest
from playwright.sync_api import expect

from shop import SHOP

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


def propose(notes, label, question):
    notes.write(f"Questions/{question}.md", "---\ntype: question\n---\n")
    notes.ask("status")
    links = [{"role": "closes", "target": question}]
    notes.call(
        "capture", label=label, type="decision", links=links, confirm_new=True, by_assistant=True
    )


def waiting(notes):
    return " ".join(item["title"] for item in notes.ask("checkin")["items"])


def card(page, text):
    return page.locator(".review li").filter(has_text=text)


def test_a_verdict_acts_once_stays_in_place_and_can_be_undone(
    notes, page, visit, serious_problems, photograph
):
    propose(notes, "Paint it red", "Which colour")
    visit(notes, "checkin")
    first = card(page, "Which colour")
    first.wait_for()
    place = first.bounding_box()
    propose(notes, "Open at nine", "What hours")
    card(page, "closes “What hours”").wait_for()  # for a moment, the question was an orphan
    page.get_by_label("Vitality").wait_for()
    assert first.bounding_box() == place

    first.get_by_role("button", name="Approve").dblclick(delay=150)
    first.get_by_text("Approved:").wait_for()
    assert serious_problems() == []
    photograph("web-checkin")
    assert ("Which colour" in waiting(notes), "What hours" in waiting(notes)) == (False, True)
    assert first.bounding_box() == place
    page.keyboard.press("u")
    first.get_by_role("button", name="Approve").wait_for()
    assert "Which colour" in waiting(notes)
    page.keyboard.press("r")
    first.get_by_text("Rejected:").wait_for()


@pytest.mark.parametrize("verdict", ["Approve", "Reject"])
def test_an_edit_says_what_it_will_do_and_its_verdict_is_undone(notes, page, visit, verdict):
    name = f"Till to {verdict.lower()}"
    notes.write(f"{name}.md", "The till is by the door.\n")
    visit(notes, "checkin")
    page.get_by_label("Vitality").wait_for()
    preview = notes.call("edit", text="It is at the back.", entity=name, by_assistant=True)
    row = card(page, name).first
    expect(row).to_contain_text("superseded")
    row.get_by_role("button", name=verdict).click()
    row.get_by_role("button", name="Undo").click()
    row.get_by_role("button", name=verdict).wait_for()
    assert notes.ask("expand", entity=name)["card"]["flags"] == []
    assert any(preview["preview_id"] in each["item"] for each in notes.ask("checkin")["items"])


def test_consolidation_offers_opposites_as_a_contradiction(notes, page, visit):
    sentences = [
        f"For the new tills we will {word}use the blue card reader." for word in ("", "not ")
    ]
    for sentence in sentences:
        notes.call("remember", text=sentence)
    visit(notes, "consolidation")
    page.get_by_role("button", name="Consolidate now").click()
    for text in ("contradiction", *sentences):
        expect(card(page, "card reader")).to_contain_text(text)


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
    page.locator(".review li").first.wait_for()
    photograph("web-foresight")

    visit(vault, "note", id="Tills")
    page.locator(".box.predicted").first.wait_for()
    row = page.get_by_label("Predictions (inferred)").get_by_role("listitem").first
    row.wait_for()
    source, target = row.locator(".lp-label").all_inner_texts()
    row.get_by_role("button", name="Accept").click()
    row.get_by_text("Accepted.").wait_for()
    stubs = vault.ask("expand", entity=source)["card"]["stubs"]
    assert [each["outgoing"] for each in stubs if each["target_label"] == target] == [True]


def test_disputes_name_their_devices_on_both_and_settle_singly(
    new_vault, remote, page, visit, serious_problems, photograph
):
    def plan(day, middle, place):
        return (
            f"We leave on {day}.\n\nA fixed line.\n\n{middle}\n\nAnother.\n\nWe sleep in {place}.\n"
        )

    one, two = new_vault("desk"), new_vault("laptop")
    one.write("Plan.md", plan("Monday", "Undisputed.", "a hotel"))
    for device in (one, two):
        device.env = {"XDG_DATA_HOME": f"{device.root}-data"}  # which holds the device's id
        device.start("--no-sync").call("sync_setup", url=str(remote))
    one.write("Plan.md", plan("Tuesday", "Undisputed, and edited.", "a tent"))
    two.write("Plan.md", plan("Friday", "Undisputed.", "a barn"))
    for device in (one, two, one):
        device.sync()
    for device, own in ((two, "Friday"), (one, "Tuesday")):
        visit(device, "conflicts")
        expect(page.locator(".review li")).to_have_count(2)
        expect(page.locator(".lp-side").filter(has_text="this device").first).to_contain_text(own)
        assert "Undisputed" not in page.locator("main").text_content()
    assert serious_problems() == []
    photograph("web-conflict")

    disputed = one.files()
    page.keyboard.press("m")
    page.get_by_text("Kept the words from").wait_for()
    page.keyboard.press("u")
    expect(page.locator(".review .answered")).to_have_count(0)
    assert one.files() == disputed
    page.keyboard.press("m")
    page.get_by_text("Kept the words from").wait_for()
    page.keyboard.press("t")
    page.get_by_text("No conflicts").wait_for()
    assert one.files() == {"Plan.md": plan("Tuesday", "Undisputed, and edited.", "a barn")}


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
    row.get_by_role("button", name="Undo").click()
    row.get_by_role("button", name="Accept").wait_for()
    assert notes.ask("recall_why", entity="Awning")["suggested"] == [suggested]


def test_versions_puts_back_each_block_and_reports_what_happened(notes, page, visit, photograph):
    fence = "```\nfirst code\n\nmore code\n```\n"
    for text in (f"one\ntwo\nthree\nfour\nfive\n\n{fence}", "one\nfive\n"):
        notes.write("Count.md", text)
        notes.commit()
    visit(notes, "note", id="Count.md")
    page.get_by_label("Versions").get_by_text("edited").click()
    buttons, toast = page.get_by_role("button", name="Put this back"), page.locator(".lp-toast")
    expect(buttons).to_have_count(4)
    photograph("web-versions")
    buttons.nth(2).click()
    toast.get_by_text("Put it back").wait_for()
    assert notes.read("Count.md") == "one\nfour\nfive\n"

    notes.write("Count.md", "one\nfour\nfive\n\nsix\n")
    toast.get_by_role("button", name="Undo").click()
    toast.get_by_text("Undone.").wait_for()
    assert notes.read("Count.md") == "one\nfive\n\nsix\n"

    buttons.nth(3).click()
    toast.get_by_text("Put it back").wait_for()
    assert fence in notes.read("Count.md")
    notes.write("Count.md", "one\nfive\n\nsix\n")
    toast.get_by_role("button", name="Undo").click()
    toast.get_by_text("Nothing changed: its lines have been").wait_for()
    photograph("web-undo-refused")

    notes.write("Count.md", "one\ntwo\nfive\n")
    buttons.nth(0).click()
    toast.get_by_text("Nothing changed: Count.md already has").wait_for()
    assert toast.get_by_role("alert").count() + toast.get_by_text("Undo").count() == 0
