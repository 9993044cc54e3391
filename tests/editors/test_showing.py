"""What the web view shows of names, records, diagrams and deletions."""

import json
import re

import pytest
from playwright.sync_api import expect


def record(number, title, status):
    name = f"adr/000{number}-{title.lower().replace(' ', '-')}.md"
    return (
        f"== {name}\n# {number}. {title} now\n\n## Status\n\n{status}\n\n## Decision\n\nSo be it.\n"
    )


NOTES = f"""
{record(1, "Use files", "Superseded by [2](0002-use-sqlite.md)")}
{record(2, "Use SQLite", "Superseded by [3](0003-use-postgres.md)")}
{record(3, "Use Postgres", "Accepted")}
== Week 12.md
# Monday

See [[Week 12 plans]] and [[Kyoto]].

- [[Tickets]] >>type: question

@@todo on="Tickets" at=2026-03-09 due=2026-04-01 id=t1
Book berths.
@@
== Week 12 plans.md
For [[Week 12]], [[Drawn]] and [[Kyoto]].
== Kyoto.md
---
rating: 7
---
Temples in the rain.

Noodles at the station.
== Osaka.md
---
rating: 8
---
== Drawn.md
```mermaid
%%{{init: {{"securityLevel": "loose", "themeCSS": "* {{ fill: url(https://example.com/a) }}"}}}}%%
flowchart LR
  A["Pack <img src='https://example.com/a.png' onerror='window.ran=1'>"] --> B{{Rain?}} --> C[Go]
  click A "javascript:window.ran=1"
```

```mermaid
sequenceDiagram
  Mina->>Ola: Tickets?
```

```mermaid
no such diagram
```
"""


def test_a_note_goes_by_its_name_and_a_record_leads_to_the_one_in_force(
    notes, page, visit, photograph
):
    visit(notes, "note", id="Week 12")
    expect(page.locator("article").get_by_role("heading")).to_have_text(["Week 12", "Monday"])
    expect(page.locator(".rendered")).to_contain_text(
        "Tickets type question todo on Tickets · due 2026-04-01 Book berths.", use_inner_text=True
    )
    assert "@@" not in page.locator(".rendered").inner_text()
    visit(notes, "note", id="adr/0001-use-files.md")
    for title, status in (("SQLite now", "superseded"), ("Postgres now", "accepted")):
        expect(page.locator(".box", has_text=title)).to_contain_text(status)
    photograph("web-successors")
    page.get_by_role("button", name="Add a reason").click()
    page.get_by_role("dialog").get_by_role("option").first.wait_for()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)

    visit(notes, "graph")
    for typed, first in (("week 12", "Week 12"), ("postgres now", "3. Use Postgres now")):
        page.get_by_label("Find in the graph").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator(".finder h3 a")).to_have_text(first)


@pytest.mark.firefox
def test_diagrams_are_pictures_whose_code_loads_only_where_there_is_one(
    notes, page, visit, serious_problems, photograph
):
    loaded = []
    page.on("request", lambda each: "diagrams" in each.url and loaded.append(each.url))
    visit(notes, "note", id="Week 12 plans")
    link = page.locator(".rendered").get_by_role("link", name="Drawn")
    link.wait_for()
    assert loaded == []
    link.click()
    expect(page.locator(".rendered pre img")).to_have_count(2)
    expect(page.locator(".refused + pre")).to_have_text("no such diagram")
    page.locator(".rendered pre img").first.click()
    assert (len(loaded), page.evaluate("window.ran")) == (1, None)
    assert serious_problems() == []
    photograph("web-diagrams")
    picture = page.locator(".rendered pre img").first
    page.get_by_role("button", name="Theme: system").click()
    light = picture.get_attribute("src")
    page.get_by_role("button", name="Theme: light").click()
    expect(picture).not_to_have_attribute("src", light)
    photograph("web-diagrams-switched")


def test_text_is_found_just_after_its_deletion_and_previewed_whole(notes, page, visit, photograph):
    kept, lost = "Before.\n", "\n```\na cassowary\n\nits last line\n```\n"
    notes.write("Birds.md", kept + lost)
    notes.commit()
    notes.write("Birds.md", kept)
    notes.ask("status")
    for query in ("cassowary", "casowary"):
        visit(notes, query=query, scope="Deleted text")
        expect(page.get_by_role("option").locator("mark")).to_have_text("cassowary")
    page.get_by_role("option").click()
    expect(page.locator(".banner > .lp-diff .lp-added")).to_contain_text("its last line")
    photograph("web-preview")
    page.get_by_role("button", name="Restore this paragraph").click()
    page.get_by_role("button", name="Undo").wait_for()
    assert notes.read("Birds.md") == kept + lost


@pytest.mark.firefox
def test_a_deleted_note_is_told_as_removed_and_comes_back_whole(
    notes, page, visit, serious_problems, photograph
):
    before = notes.read("Kyoto.md")
    notes.commit()
    (notes / "Kyoto.md").unlink()
    notes.commit()
    visit(notes, "history")
    rows = page.get_by_label("In the graph").get_by_role("listitem")
    expect(rows).to_have_text(["removedKyoto", "removedKyotorating: 7"])
    notes.write("Osaka.md", "---\nrating: 8\nbest_season: May\n---\n")
    notes.commit()
    visit(notes)
    expect(page.get_by_label("Changed lately")).to_contain_text(
        re.compile("changed: .*best season")
    )

    visit(notes, query="noodles", scope="Deleted text")
    page.get_by_role("option").click()
    expect(page.locator(".banner")).to_contain_text("This file was deleted.")
    expect(page.locator(".banner button")).to_have_text(["Restore it"])

    visit(notes, "note", id="Week 12")
    page.locator(".rendered").get_by_role("link", name="Kyoto").click()
    expect(page.locator(".rendered")).to_contain_text("Temples")
    expect(page.get_by_label("Backlinks")).to_contain_text("Week 12 plans")
    assert serious_problems() == []
    photograph("web-deleted-note")
    page.get_by_role("button", name="Restore it").click()
    page.get_by_role("button", name="Undo").wait_for()
    assert notes.read("Kyoto.md") == before


def test_a_displayed_formula_within_a_line_is_drawn(vault, page, visit):
    vault.write("Sums.md", "So $$a^2$$ holds, but not `$$b$$`.\n")
    visit(vault.start(), "note", id="Sums.md")
    expect(page.locator(".rendered math")).to_have_text(["a2"])
    expect(page.locator(".rendered code")).to_have_text("$$b$$")


@pytest.mark.parametrize(
    ("settings", "breaks"),
    [
        ({".obsidian/app.json": "{}"}, 2),
        ({".obsidian/app.json": '{"strictLineBreaks": true}'}, 0),
        ({"logseq/config.edn": "{}"}, 2),
        ({}, 1),
    ],
)
def test_line_breaks_follow_the_apps_setting(vault, page, visit, settings, breaks):
    long = "The first line of this verse runs on for over fifty letters,\nand the next is short"
    for path, text in {**settings, "Poem.md": f"{long}\n\nMina\n12 Quay Street\n"}.items():
        vault.write(path, text)
    visit(vault.start("--no-sync"), "note", id="Poem.md")
    expect(page.locator(".rendered")).to_contain_text("Quay Street")
    assert page.locator(".rendered br").count() == breaks


def test_a_canvas_has_its_colours_and_arrows(vault, page, visit, photograph):
    size = {"type": "text", "width": 200, "height": 80}
    nodes = [
        {"id": "a", "text": "Cause", "x": 0, "y": 0, "color": "1", **size},
        {"id": "b", "text": "Effect", "x": 300, "y": 200, "color": "#0000ff", **size},
    ]
    edge = {"fromNode": "a", "fromSide": "bottom", "toNode": "b", "toSide": "left", "label": "so"}
    vault.write("Map.canvas", json.dumps({"nodes": nodes, "edges": [edge]}))
    visit(vault.start("--no-sync"), "note", id="Map.canvas")
    cause, effect = (page.locator(".canvas-card", has_text=each) for each in ("Cause", "Effect"))
    expect(cause).to_have_css("border-top-color", "rgb(224, 72, 79)")
    expect(effect).to_have_css("border-top-color", "rgb(0, 0, 255)")
    line = page.locator(".canvas-line")
    ends = "line => ['::before', '::after'].map(end => getComputedStyle(line, end).content)"
    assert line.evaluate(ends) == ["none", '""']
    drawn, start, end = (each.bounding_box() for each in (line, cause, effect))
    assert drawn["y"] == pytest.approx(start["y"] + start["height"], abs=3)
    assert drawn["x"] + drawn["width"] == pytest.approx(end["x"], abs=3)
    photograph("web-canvas-arrows")


def test_a_cancelled_block_is_reopened_by_its_box(vault, page, visit):
    vault.fill("== logseq/config.edn\n{}\n== pages/Yard.md\n- CANCELED Rake\n").start("--no-sync")
    visit(vault, "note", id="Yard")
    page.locator(".rendered").get_by_role("checkbox").click()
    expect(page.locator(".lp-toast")).to_contain_text("Unticked")
    assert vault.read("pages/Yard.md").startswith("- TODO Rake")


def test_logseqs_symbols_are_drawn(vault, page, visit):
    text = "- Turn by \\alpha and \\Omega{}s in C:\\notes, not `\\beta`"
    vault.fill(f"== logseq/config.edn\n{{}}\n== pages/Greek.md\n{text}\n").start("--no-sync")
    visit(vault, "note", id="Greek")
    expect(page.locator(".rendered")).to_have_text("Turn by α and Ωs in C:\\notes, not \\beta")


def test_a_past_version_shows_what_restoring_it_would_change(vault, page, visit, photograph):
    vault.write("Plan.md", "Take the ferry.\n")
    first = vault.start("--no-sync").commit()
    visit(vault, "note", id="Plan.md", at=first)
    restore = page.get_by_role("button", name="Restore the whole note")
    expect(page.locator(".banner")).to_contain_text("It read as it does now")
    expect(restore).to_be_disabled()
    vault.write("Plan.md", "Take the ferry.\n\nThen walk.\n")
    vault.commit()
    page.get_by_text("What restoring the whole note changes").click()
    expect(page.locator(".banner .lp-removed")).to_contain_text(["Then walk."])
    photograph("web-restore-whole")
    restore.click()
    expect(page.locator(".lp-toast")).to_contain_text("Restored that version")
    assert vault.read("Plan.md") == "Take the ferry.\n"
