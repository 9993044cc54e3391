"""Trails and answers in the web view, in Chromium against a real daemon."""

import re

from playwright.sync_api import expect

from stories import PHOTOS

NOTES = f"""{PHOTOS}
== Canoe.md
A green one, with two seats.
== Journal/2025-06-01.md
We decided to buy the [[Canoe]] because the <img src=x onerror=alert(1)> lake is close.
"""
OVERRIDES = "laplas/overrides.md"


def step(page, words):
    return page.locator(".lp-moment").filter(has_text=words)


def test_a_question_leads_to_the_trail_whose_steps_open_their_lines(notes, page, visit):
    visit(notes, query="why did we drop Dropbox")
    page.get_by_role("link", name="Follow the trail of “Dropbox”").click()
    expect(page.locator(".lp-lead")).to_contain_text(re.compile("2026-01-11.*reversed.*NAS"))
    days = ["2025-03-02", "2025-03-05", "2025-03-09", "2026-01-11"]
    expect(page.locator(".lp-moment time")).to_have_text(days)
    expect(step(page, "everyone already")).to_contain_text(re.compile("decision.*reversed"))
    step(page, "everyone already").get_by_role("link").first.click()
    expect(page.locator("article").get_by_text("everyone already")).to_be_in_viewport()
    assert page.url.endswith("2025-03-09.md&line=7")


def test_a_step_is_dismissed_for_good_and_comes_back_with_undo(notes, page, visit):
    visit(notes, "why", id="Dropbox")
    step(page, "spare disk").get_by_label("Dismiss this step").dblclick()
    expect(page.locator(".lp-moment")).to_have_count(3)
    assert notes.read(OVERRIDES).count("reject step:") == 1
    page.get_by_role("button", name="Undo").click()
    expect(step(page, "spare disk")).to_be_visible()


def test_a_confirmed_step_is_a_reason_in_the_note_and_joins_the_chain(notes, page, visit):
    before = notes.read("Canoe.md")
    visit(notes, "note", id="Canoe")
    bought = step(page, "<img src=x onerror=alert(1)>")
    expect(bought.locator(".lp-badge")).to_have_css("border-top-style", "dashed")
    bought.get_by_label("Confirm this step").click()
    expect(bought.locator(".lp-badge")).to_have_css("border-top-style", "solid")
    expect(bought.get_by_role("link", name="because", exact=True)).to_be_visible()
    expect(bought.get_by_label("Confirm this step")).to_have_count(0)
    assert notes.read("Canoe.md") == f'---\nbecause:\n  - "[[2025-06-01]]"\n---\n{before}'
    page.get_by_role("button", name="Undo").click()
    expect(bought.get_by_label("Confirm this step")).to_be_visible()
    assert notes.read("Canoe.md") == before


def test_a_notes_page_does_not_wait_for_its_trail(notes, page, visit):
    visit(notes)
    held = []
    asks_for_a_trail = re.compile('"(trail|recall_why)"')
    page.route(
        "**/rpc",
        lambda r: held.append(r) if asks_for_a_trail.search(r.request.post_data) else r.fallback(),
    )
    with page.expect_request(lambda each: bool(asks_for_a_trail.search(each.post_data or ""))):
        visit(notes, "note", id="Canoe")
    expect(page.locator("article")).to_contain_text("two seats")
    expect(page.get_by_label("Backlinks")).to_be_visible()
    assert held
    assert page.locator(".lp-moment").count() == 0
    for route in held:
        route.fallback()
    expect(step(page, "lake is close")).to_be_visible()


def test_the_past_has_the_trail_of_its_day_and_no_buttons(notes, page, visit):
    then = notes.commit() or notes.git("rev-parse", "HEAD")
    notes.write("Journal/2025-07-01.md", "We decided to buy a kettle because the pot is slow.")
    earlier = notes.commit()
    notes.write("Journal/2025-08-01.md", "We decided to return the kettle because it leaks.")
    notes.commit()
    visit(notes, "why", id="kettle", at=earlier)
    expect(page.locator(".lp-moment time")).to_have_text(["2025-07-01"])
    expect(page.get_by_label("Dismiss this step")).to_be_hidden()
    visit(notes, "why", id="kettle", at=then)
    expect(page.locator(".lp-moment")).to_have_count(0)
    expect(page.locator("main .lp-muted")).to_contain_text("No ")


def test_home_lists_a_decision_from_a_daily_note_which_opens_its_trail(notes, page, visit):
    visit(notes)
    rows = page.get_by_label("Latest decisions").get_by_role("listitem")
    expect(rows.filter(has_text="reversed")).to_contain_text("everyone already")
    rows.filter(has_text="NAS").get_by_role("link").first.click()
    expect(step(page, "outgrew the free plan")).to_be_visible()


def test_a_question_in_any_language_needs_no_question_mark(notes, page, visit):
    notes.write("Fahrrad.md", "Der Schlüssel für das Fahrrad liegt im Flur.")
    notes.write("自転車.md", "自転車の鍵は玄関にあります。")
    for question, answer in (
        ("wo liegt der Schlüssel für das Fahrrad", "im Flur"),
        ("自転車の鍵はどこにありますか", "玄関"),
    ):
        visit(notes, query=question)
        expect(page.get_by_label("Answer")).to_contain_text(answer)


def test_an_answer_that_the_notes_do_not_give_is_set_apart(notes, page, visit):
    visit(notes, query="Why do we keep the photos in RabbitMQ?")
    expect(page.get_by_label("Answer")).to_contain_text(re.compile("do not seem to say.*RabbitMQ"))
    expect(page.get_by_label("Answer")).not_to_contain_text("Dropbox")
    expect(page.get_by_label("Nearest passages")).to_contain_text("Dropbox")


def test_a_count_and_an_empty_period_are_said_in_words(notes, page, visit):
    for name in ("Dune", "Emma"):
        notes.write(f"Books/{name}.md", "---\ntype: book\n---\n")
    visit(notes, query="how many books do I have")
    expect(page.get_by_label("Answer").get_by_role("listitem").first).to_contain_text("2 ")
    visit(notes, query="what did I write in March 1999")
    expect(page.get_by_label("Answer")).to_contain_text("Nothing was written from 1999-03-01")
