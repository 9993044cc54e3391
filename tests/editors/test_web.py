"""The web view's frame and its drawings, in a browser against a real daemon."""

import pytest
from playwright.sync_api import expect

from shop import SHOP, chain

NOTES = f"""{SHOP}
    == Tour.md
    ---
    tags: [travel]
    ---
    > [!warning]+ Mind the [[Load test]]
    > ==Marked== `code` #tag [[No such note]] ![[missing.png]]

    - [ ] A task 📅 2020-01-01

    ```python
    def f(x): return "text"  # comment
    ```
"""

MENU_FITS = "(list = document.querySelector('.menu ul')).scrollWidth <= list.clientWidth"
# Each page, and something that shows once it has loaded.
PAGES = [
    ("search", {}, "[aria-label='Most connected']"),
    ("search", {"query": "Why store orders in PostgreSQL?"}, "[aria-label=Answer]"),
    ("note", {"id": "Store orders in PostgreSQL", "line": 12}, ".box"),
    ("note", {"id": "Tour"}, ".callout"),
    ("why", {"id": "Store orders in PostgreSQL"}, ".lp-moment"),
    ("why", {"id": "tills"}, ".lp-reading"),
    ("open", {}, ".lp-task"),
    ("graph", {}, ".graph[aria-busy=false]"),
    ("history", {}, ".rows, .lines"),
    ("review", {}, ".vitality"),
    ("conflicts", {}, ".review .empty"),
    ("consolidation", {}, ".review .primary"),
    ("foresight", {}, ".layer"),
    ("note", {"id": "No such thing"}, ".page > .links"),
    ("nowhere", {}, "main > .empty"),
]


@pytest.mark.firefox
def test_every_page_is_accessible_and_fits_a_phone(
    notes, page, visit, serious_problems, photograph
):
    for number, (name, route, loaded) in enumerate(PAGES):
        page.set_viewport_size({"width": 1280, "height": 860})
        visit(notes, name, **route)
        page.locator(loaded).first.wait_for()
        assert serious_problems() == [], name
        photograph(f"page-{number}-{name}")
        page.set_viewport_size({"width": 320, "height": 700})
        photograph(f"phone-{number}-{name}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, name
        assert page.evaluate(MENU_FITS), name
    page.keyboard.press("?")
    page.get_by_role("dialog").wait_for()
    assert serious_problems() == []
    page.keyboard.press("Escape")
    page.get_by_role("dialog").wait_for(state="detached")


@pytest.mark.firefox
def test_keys_lead_from_a_search_to_a_chain_that_follows_saves(notes, page, visit):
    visit(notes)
    page.get_by_text("Latest decisions").wait_for()
    page.keyboard.type("orders postgre")
    page.keyboard.press("Enter")
    page.locator(".box").get_by_text("Load test").wait_for()
    notes.write("Findings/Two shops share one stock.md", '---\nbecause: "[[A new lease]]"\n---\n')
    page.locator(".box").get_by_text("A new lease").wait_for()
    page.keyboard.press("2")
    page.get_by_role("heading", name="Open questions").wait_for()
    page.get_by_role("link", name="Who runs the backups").wait_for()


def test_the_slider_shows_the_past(notes, page, visit):
    notes.write("People/Mina.md", "Rewritten since.")
    notes.commit()
    visit(notes, "note", id="Mina")
    page.locator("article").get_by_text("Rewritten since").wait_for()
    page.get_by_role("slider").press("Home")
    page.locator(".rendered").get_by_text("Looks after the tills").wait_for()


# Counts the strongly coloured pixels, which only dots have, on the graph's next frame.
COLOURED_PIXELS = """() => new Promise((done) => {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
  requestAnimationFrame(() => {
    const canvas = document.querySelector("canvas");
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    const spread = (rgb) => Math.max(...rgb) - Math.min(...rgb);
    done(data.filter((_, at) => at % 4 === 0 && spread(data.subarray(at, at + 3)) > 60).length);
  });
})"""


@pytest.mark.chromium_only("a headless Firefox has no WebGL")
def test_the_graphs_dots_stay_when_one_is_selected(notes, page, visit, photograph):
    page.emulate_media(reduced_motion="reduce")
    visit(notes, "graph")
    page.locator(".graph[aria-busy=false]").wait_for()
    for name in ("Mina", "Store orders in SQLite"):
        page.get_by_label("Find in the graph").fill(name)
        page.keyboard.press("Enter")
        page.locator(".labels .strong").get_by_text(name).first.wait_for()
        assert page.evaluate(COLOURED_PIXELS) > 100
    photograph("web-graph")


@pytest.mark.firefox
def test_without_webgl_the_graph_says_so_and_still_finds_a_note(notes, page, visit):
    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    visit(notes, "graph")
    expect(page.locator(".graph[aria-busy=false]")).to_contain_text("It needs WebGL")
    page.get_by_label("Find in the graph").fill("load test")
    page.locator(".finder button").first.click()
    page.locator(".finder").get_by_role("link", name="Load test").click()
    page.locator(".rendered").get_by_text("Forty tills").wait_for()


def test_a_chain_of_200(vault, page, visit):
    visit(vault.fill(chain(200)).start(), "note", id="Step 200")
    page.get_by_label("Steps back").select_option("2000")
    page.locator(".box").nth(199).wait_for()
    subject = page.locator(".box[aria-current=true]")
    expect(subject).to_be_in_viewport()
    width = subject.bounding_box()["width"]
    subject.press("+")
    assert subject.bounding_box()["width"] == pytest.approx(1.25 * width, abs=1)
    page.keyboard.press("ArrowUp")
    expect(page.locator(".box:focus")).to_contain_text("Step 199")
    page.get_by_role("button", name="Fit").click()
    expect(page.locator(".box", has_text="Step 100")).to_be_in_viewport()


def test_empty_without_a_key_and_down(vault, page, visit, serious_problems):
    visit(vault.start())
    page.get_by_text("This vault has no notes yet").wait_for()
    vault.stop()
    page.get_by_role("heading", name="laplasd is not running").wait_for()
    assert serious_problems() == []
    vault.start()
    page.get_by_text("This vault has no notes yet").wait_for()
    page.evaluate("localStorage.clear()")
    page.reload()
    page.get_by_text("no key to the vault").wait_for()


@pytest.mark.chromium_only("a headless Firefox has no WebGL")
def test_the_graph_stays_in_view_when_the_selected_note_is_not_in_it(vault, page, visit):
    vault.fill("== Ant.md\n[[Bee]]\n== Bee.md\nHum.").start("--no-sync").commit()
    vault.write("plan-de-año.md", "Alone.\n")
    vault.commit()
    page.emulate_media(reduced_motion="reduce")
    visit(vault, "graph")
    page.get_by_label("Find in the graph").fill("plan de ano")
    page.keyboard.press("Enter")
    expect(page.locator(".labels .strong")).to_have_text("plan-de-año")
    for _ in range(15):
        page.keyboard.press("+")

    def shows_the_rest(words):
        expect(page.locator(".finder")).to_contain_text(f"plan-de-año {words}")
        for name in ("Ant", "Bee"):
            expect(page.locator(".labels").get_by_text(name).first).to_be_in_viewport()

    page.get_by_label("Commit", exact=True).fill("-2")
    shows_the_rest("did not exist at this time")
    page.get_by_role("button", name="Back to now").click()
    expect(page.locator(".labels .strong:visible")).to_have_text("plan-de-año")
    (vault / "plan-de-año.md").unlink()
    shows_the_rest("has been renamed or deleted")
