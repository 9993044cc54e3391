"""The built plugin in Chromium against a real daemon, hosted by Logseq's own code.

The published `@logseq/libs` has the part of Logseq's loader that makes a plugin's frame and
carries its messages, and the tests use that. With $LOGSEQ_SOURCE naming a checkout of Logseq,
they use its whole loader.
"""

import json
import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from shop import HOSTILE, HOSTILE_NAME, SHOP, chain
from stories import PHOTOS
from support import PLUGINS, token

GRAPH = """
== logseq/config.edn
{}
== pages/Train.md
type:: decision
because:: [[Tides]]

- First
- We go by rail, given the [[Tides]] that week.
== pages/Tides.md
- Low at noon.
"""
COLOURS = "primary-background", "primary-text", "link-text", "border"
THEMES = {  # Logseq's own
    "light": ("rgb(255, 255, 255)", "#433f38", "#106ba3", "#ccc"),
    "dark": ("rgb(0, 43, 54)", "#a4b5b6", "#8abbbb", "#0e5263"),
}
# @logseq/libs addresses its messages to an origin, which plain Chromium gives as "null" for a file.
ANY_ORIGIN = """
for (const { prototype } of [MessageEvent, HTMLAnchorElement])
  Object.defineProperty(prototype, "origin", { get: () => "*" });
"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def add_loader(folder):
    published = PLUGINS / "node_modules/@logseq/libs/dist/lsplugin.user.js"
    if source := os.environ.get("LOGSEQ_SOURCE"):
        core = Path(source, "resources/js/lsplugin.core.js").read_bytes()
        Path(folder, "loader.js").write_bytes(b"window.__LSP__HOST__ = true;" + core)
    elif published.exists():
        shutil.copy(published, Path(folder, "loader.js"))
    else:
        pytest.skip("run `npm ci` in plugins/")
    shutil.copy(Path(__file__).with_name("logseq_host.html"), folder)


@pytest.fixture
def plugin(vault, page):
    """Loads the plugin in a frame of another origin, and shows it for one page of a graph."""
    servers = []

    def load(notes, name, theme="light", colours=(), from_disk=False, graph=None):
        vault.fill(notes).start("--no-sync").commit()
        vault.ask("status")
        folder = vault.json("install", "logseq")["path"]
        add_loader(folder)
        if from_disk:
            host = inner = Path(folder).as_uri()
            page.add_init_script(ANY_ORIGIN)
        else:
            servers.append(ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)))
            threading.Thread(target=servers[0].serve_forever, args=[0.02], daemon=True).start()
            host, inner = (
                f"http://{h}:{servers[0].server_port}" for h in ("127.0.0.1", "localhost")
            )
        manifest = Path(folder, "package.json").read_text()
        named = zip(COLOURS, colours, strict=False)
        given = {
            "plugin": inner,
            "manifest": manifest,
            "graph": graph or vault.root,
            "theme": theme,
            "colours": json.dumps({f"--ls-{k}-color": v for k, v in named}),
        }
        page.set_viewport_size({"width": 320, "height": 1100})
        page.goto(f"{host}/logseq_host.html?{urlencode(given)}")
        page.frame_locator("iframe").get_by_text("Today").wait_for()
        page.evaluate("name => visit(name)", name)
        return page.frame_locator("iframe")

    yield load
    for server in servers:
        server.shutdown()
        server.server_close()


def overflows(frame):
    return frame.locator("main, .lp-pane").evaluate_all(
        "boxes => boxes.some(box => box.scrollWidth > box.clientWidth)"
    )


def called(page, method):
    return page.wait_for_function(f"calls.findLast(([name]) => name === '{method}')").json_value()[
        1:
    ]


def test_it_follows_a_save_opens_blocks_adds_a_reason_and_says_when_it_is_down(
    plugin, vault, page, photograph
):
    frame = plugin(GRAPH, "Train")
    contents = [
        "type:: decision\nbecause:: [[Tides]]",
        "First",
        "We go by rail, given the [[Tides]] that week.",
    ]
    blocks = [{"uuid": f"u{n}", "content": text} for n, text in enumerate(contents)]
    page.evaluate("blocks => answers.getPageBlocksTree = blocks", blocks)
    frame.get_by_text("We go by rail").first.click()
    assert called(page, "pushState")[:2] == ["page", {"name": "Train"}]
    assert "u2" in called(page, "pushState")[2]["anchor"]

    vault.write("pages/Tides.md", "because:: [[The moon]]\n")
    frame.get_by_label("Why").get_by_text("The moon").wait_for()

    frame.get_by_text("Add a reason").click()
    page.keyboard.type("supported")
    page.keyboard.press("Enter")
    frame.get_by_placeholder("supported-by").fill("tides")
    frame.get_by_role("option").filter(has_text="Tides").dblclick()
    frame.get_by_text("Added “supported by Tides”").wait_for()
    assert vault.read("pages/Train.md").count("supported-by:: [[Tides]]\n") == 1

    vault.stop()
    frame.get_by_text("laplasd is not running").first.wait_for()
    page.wait_for_function("JSON.stringify(calls.slice(-20)).includes('Not running')")
    photograph("sidebar-down")
    vault.start()
    frame.get_by_label("Why").get_by_text("The moon").wait_for()
    frame.get_by_role("button", name="Undo").click()
    frame.get_by_text("Undone.").wait_for()
    assert "supported-by" not in vault.read("pages/Train.md")


def test_the_sidebar_fits_takes_the_theme_and_works_by_keyboard(plugin, page, photograph):
    frame = plugin(SHOP, "Store orders in PostgreSQL", "dark")
    for title in ("Why", "Contradictions", "Still open", "Fields", "owner →", "Versions"):
        frame.get_by_label(title, exact=True).wait_for()
    photograph("sidebar-dark")
    expect(frame.locator("body")).to_have_css("background-color", "rgb(22, 23, 29)")
    assert not overflows(frame)
    frame.get_by_label("Why", exact=True).locator("summary").focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    nearest = frame.locator(".lp-step .lp-label").first.inner_text()
    assert called(page, "pushState")[1] == {"name": nearest}

    frame.get_by_role("button", name="Search").click()
    page.keyboard.type("How long did the slowest checkout take?")
    frame.get_by_label("Answer").get_by_text("nine seconds").wait_for()
    photograph("sidebar-answer")
    frame.get_by_role("button", name="Today").click()
    frame.get_by_label("Latest decisions").wait_for()
    photograph("sidebar-today")
    assert not overflows(frame)


@pytest.mark.parametrize("theme", THEMES)
def test_axe_finds_nothing_serious_in_the_default_themes(plugin, vault, page, photograph, theme):
    vault.fill(PHOTOS).write("Rota.md", "To do.\n")
    frame = plugin(SHOP, "Store orders in PostgreSQL", theme, THEMES[theme])
    vault.write("Rota.md", "- [ ] Sweep 📅 2020-01-01\n- [ ] Mop\n- [ ] Lock up\n")
    vault.commit()
    page.set_viewport_size({"width": 320, "height": 2000})
    page.frames[1].evaluate((PLUGINS / "node_modules/axe-core/axe.min.js").read_text())
    expect(frame.locator("body")).to_have_css("background-color", THEMES[theme][0])

    def check(name, *parts):
        for part in parts:
            frame.locator(f"{part} >> visible=true").first.wait_for()
        faults = page.frames[1].evaluate("axe.run().then((result) => result.violations)")
        serious = [each for each in faults if each["impact"] in ("serious", "critical")]
        assert [(n["html"], n["failureSummary"]) for each in serious for n in each["nodes"]] == []
        photograph(f"logseq-{theme}-{name}")

    frame.locator(".lp-version summary").click()
    check("note", ".lp-trail", ".lp-diff", "[aria-label='Similar notes']")
    frame.get_by_text("Add a reason").click()
    check("picker", "[role=option]")
    frame.get_by_role("button", name="Search").click()
    page.keyboard.type("Why do we store orders in PostgreSQL?")
    check("search", ".lp-answer", "[role=option]")
    frame.get_by_role("button", name="Today").click()
    check("today", ".lp-overdue", "[aria-label='Changed lately']")
    frame.get_by_label("Latest decisions").locator(".lp-label", has_text="Dropbox").click()
    frame.locator(".lp-moment", has_text="spare disk").get_by_label("Dismiss this step").click()
    check("trail", ".lp-toast")
    vault.stop()
    check("down", ".lp-empty h3")
    expect(frame.locator(".lp-toast")).to_be_hidden()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pages/Boat.md", "because::\n\n- Row.\n"),
        ("pages/Boat.md", "---\ntitle: Boat\n---\n- Row.\n"),
        ("pages/Boat.org", "#+TITLE: Boat\n* Row.\n"),
    ],
    ids=["empty property", "front matter", "org"],
)
def test_a_reason_is_added_in_the_pages_own_form(plugin, vault, page, path, text):
    frame = plugin(f"{GRAPH}== {path}\n{text}", "Boat")
    frame.get_by_text("Add a reason").click()
    frame.get_by_role("option").filter(has_text="because").click()
    frame.get_by_placeholder("because").fill("tides")
    page.keyboard.press("Enter")
    frame.get_by_label("Why", exact=True).get_by_text("Tides", exact=True).wait_for()
    added = set(vault.read(path).splitlines()) ^ set(text.splitlines())
    assert all("because" in line.lower() or "Tides" in line for line in added - {""})


def test_selected_words_and_the_link_under_the_cursor_have_their_trails(
    plugin, vault, page, photograph
):
    frame = plugin(GRAPH + PHOTOS, "Train")
    frame.get_by_role("heading", name="Train").wait_for()
    block = "😀 The Dropbox and the [[Tides]]"
    page.evaluate("text => answers.getEditingBlockContent = text", block)
    page.evaluate("answers.getEditingCursorPosition = { pos: 28 }")
    frame.get_by_role("heading", name="Tides").wait_for()

    page.evaluate("select({ start: 7, end: 14, text: 'Dropbox' })")
    expect(frame.locator(".lp-lead")).to_contain_text("for a NAS")
    assert not overflows(frame)
    photograph("sidebar-trail")
    page.evaluate("answers.getEditingCursorPosition = null")  # as after a click in the sidebar
    problem = frame.locator(".lp-moment").filter(has_text="only on the laptop")
    problem.get_by_label("Confirm this step").click()
    expect(problem.get_by_role("link", name="because")).to_be_visible()
    assert "[[Dropbox]] ->(because) [[" in vault.read("laplas/overrides.md")
    problem.get_by_text("only on the laptop").click()
    assert "2025" in called(page, "pushState")[1]["name"]

    page.evaluate("answers.getEditingCursorPosition = { pos: 0 }")
    frame.get_by_role("heading", name="Train").wait_for()
    frame.get_by_role("button", name="Today").click()
    frame.get_by_label("Latest decisions").locator(".lp-label", has_text="NAS").click()
    expect(frame.locator(".lp-lead")).to_contain_text("for a NAS")


def test_a_reason_waits_for_the_text_that_logseq_has_yet_to_write(plugin, vault, page):
    frame = plugin(GRAPH, "Tides")
    frame.get_by_text("Add a reason").click()
    frame.get_by_role("option").filter(has_text="supported-by").click()
    page.evaluate("answers.getEditingBlockContent = 'Typed'")
    page.evaluate("answers.getPageBlocksTree = [{ content: 'Low at noon.' }, { content: 'Typed' }]")
    frame.get_by_role("option").filter(has_text="Train").click()
    page.wait_for_function("calls.filter(([name]) => name === 'getPageBlocksTree').length > 1")
    assert vault.read("pages/Tides.md") == "- Low at noon.\n"
    vault.write("pages/Tides.md", "- Low at noon.\n- Typed\n")
    frame.get_by_text("Added “supported by Train”").wait_for()
    assert vault.read("pages/Tides.md") == "supported-by:: [[Train]]\n\n- Low at noon.\n- Typed\n"


def test_the_picker_writes_no_other_note_and_closes_and_pages_need_no_file(
    plugin, vault, page, photograph
):
    more = (
        "== pages/Tides table.md\n- See [[Sea/North]].\n== pages/Why row%3F.md\n- Rowing is calm.\n"
    )
    frame = plugin(f"{GRAPH}{more}  id:: 60ab3eb7-c1e8-47ad-8a18-770896a10c5c\n", "Train")
    before, picker = vault.read("pages/Train.md"), frame.locator(".lp-add-reason")
    frame.get_by_text("Add a reason").click()
    frame.get_by_role("option").filter(has_text="because").click()
    frame.get_by_placeholder("because").fill("tides")
    page.keyboard.press("Enter")
    expect(picker).to_contain_text("That is linked already")
    expect(frame.get_by_role("option", name="Tides table")).to_have_attribute(
        "aria-selected", "false"
    )
    photograph("sidebar-picker")
    frame.get_by_role("button", name="Cancel").click()
    frame.get_by_text("Add a reason").click()
    picker.wait_for()
    for name, section in (("Sea/North", "Backlinks"), ("Sea", "Mentioned in")):
        page.evaluate("originalName => answers.getCurrentPage = { originalName }", name)
        expect(frame.get_by_label(section)).to_contain_text("Tides table")
    photograph("sidebar-no-file")
    assert vault.read("pages/Train.md") == before

    frame.get_by_role("button", name="Search").click()
    page.keyboard.type("Is rowing calm?")
    expect(frame.get_by_label("Answer").get_by_role("listitem")).to_have_text(
        "Rowing is calm.Why row?"
    )


def test_a_ticked_task_stays_for_as_long_as_its_note_has_it(plugin, vault):
    frame = plugin(f"{GRAPH}== pages/Yard.md\n- NOW Rake\n- TODO Mow\n", "Yard")
    frame.get_by_role("checkbox", name="Rake").click()
    expect(frame.locator(".lp-done")).to_have_text("RakeYard")
    vault.write("pages/Yard.md", vault.read("pages/Yard.md").replace("Mow", "Weed"))
    frame.get_by_role("checkbox", name="Weed").wait_for()
    expect(frame.get_by_role("checkbox", name="Rake")).to_be_checked()
    vault.write("pages/Yard.md", "- TODO Weed\n")
    expect(frame.get_by_role("checkbox", name="Rake")).to_have_count(0)


def test_a_trail_without_a_decision_starts_folded(plugin):
    frame = plugin(
        f"{GRAPH}== pages/Gulls.md\n- Loud.\n== pages/Pier.md\n- The [[Gulls]] sit here.\n", "Gulls"
    )
    frame.get_by_label("Trail").wait_for()
    expect(frame.locator(".lp-moment").first).to_be_hidden()
    frame.get_by_text("Trail", exact=True).click()
    expect(frame.locator(".lp-moment").first).to_be_visible()


def test_a_chain_of_200(plugin, photograph):
    frame = plugin(chain(201), "Step 201")
    for _ in range(2):
        rows = frame.locator(".lp-step").count()
        frame.get_by_label("Why").get_by_text("Show more").click()
        frame.locator(".lp-step").nth(max(rows, 20)).wait_for()
    frame.get_by_label("Why").get_by_text("Step 1", exact=True).first.wait_for()
    photograph("sidebar-chain")
    assert not overflows(frame)


def test_html_in_notes_stays_text_and_a_version_is_restored(plugin, vault, photograph):
    frame, path = plugin(SHOP + HOSTILE, HOSTILE_NAME), f"{HOSTILE_NAME}.md"
    original = vault.read(path)
    vault.write(path, original.replace("walrus", "<b>narwhal</b>"))
    vault.commit()
    frame.get_by_label("Versions").get_by_text("edited on").wait_for()
    frame.get_by_label("Versions").get_by_text("added on").click()
    frame.get_by_text("Go back to this version").click()
    frame.locator(".lp-removed").get_by_text("narwhal").wait_for()
    photograph("sidebar-hostile")
    assert frame.locator("main :is(img, svg, iframe, script, b)").count() == 0
    frame.get_by_role("button", name="Restore").click()
    frame.get_by_label("Versions").get_by_text("edited on").nth(1).wait_for()
    assert vault.read(path) == original


def test_from_disk_and_through_a_symbolic_link_it_reaches_the_daemon(plugin, vault, tmp_path):
    (tmp_path / "link").symlink_to(vault.root)
    frame = plugin(GRAPH, "Train", from_disk=True, graph=tmp_path / "link")
    frame.get_by_text("Tides").first.wait_for()


def test_each_tab_keeps_its_place_also_over_a_restart(plugin, vault, page):
    walks = "".join(f"== pages/Walk {number}.md\n- A heron.\n" for number in range(30))
    frame = plugin(GRAPH + walks, "Train")
    frame.get_by_role("button", name="Search", exact=True).click()
    frame.get_by_role("combobox").fill("heron")
    last = frame.get_by_role("option").nth(29)
    last.wait_for()
    for _ in range(29):
        page.keyboard.press("ArrowDown")
    frame.get_by_role("button", name="Today").click()
    expect(last).to_be_hidden()
    vault.stop()
    frame.get_by_role("heading", name="laplasd is not running").wait_for()
    vault.start("--no-sync")
    frame.get_by_role("button", name="Search", exact=True).click()
    expect(last).to_be_in_viewport()
    expect(last).to_have_attribute("aria-selected", "true")
    expect(frame.get_by_role("combobox")).to_have_value("heron")


def test_a_refused_tick_is_not_drawn_and_a_made_one_can_be_undone(plugin, vault, page):
    frame = plugin(f"{GRAPH}== pages/Yard.md\n- Jobs\n- TODO Rake\n", "Yard")
    frame.get_by_role("button", name="Today").click()
    rows, toast = frame.locator(".lp-overview .lp-task"), frame.locator(".lp-toast")
    page.evaluate("answers.getEditingBlockContent = 'Typed'")
    page.evaluate("answers.getPageBlocksTree = [{ content: 'Typed' }]")
    rows.get_by_role("checkbox").click()
    called(page, "exitEditingMode")
    vault.write("pages/Yard.md", typed := "- TODO Rake\n- Typed\n- Jobs\n- TODO Rake\n")
    expect(toast).to_contain_text("has changed since it was shown, so nothing was written")
    expect(rows).to_have_count(2)
    expect(frame.locator(".lp-done, :checked")).to_have_count(0)
    assert vault.read("pages/Yard.md") == typed

    page.evaluate("answers.getEditingBlockContent = null")
    rows.last.get_by_role("checkbox").click()
    expect(rows).to_have_class(["lp-task", "lp-task lp-done"])
    expect(toast).to_contain_text("Ticked.")
    assert vault.read("pages/Yard.md") == "- TODO Rake\n- Typed\n- Jobs\n- DONE Rake\n"
    toast.get_by_role("button", name="Undo").click()
    expect(rows).to_have_class(["lp-task", "lp-task"])
    assert vault.read("pages/Yard.md") == typed

    rows.first.hover()
    vault.write("pages/Yard.md", "- Typed\n- TODO Mow\n")
    expect(rows).to_have_text(["MowYard"])


def test_a_backlink_shows_the_words_of_the_block_that_it_refers_to(plugin):
    uuid = "60ab3eb7-c1e8-47ad-8a18-770896a10c5c"
    pages = f"== pages/Oars.md\n- Ash is **best**\n  id:: {uuid}\n== pages/Shop.md\n- (({uuid}))\n"
    lost = f"== pages/Yard.md\n- [[Oars]] and (({uuid.replace('6', '7')}))\n"
    quotes = plugin(GRAPH + pages + lost, "Oars").get_by_label("Backlinks").locator(".lp-quote")
    expect(quotes).to_have_text(["Ash is best", "Oars and (block)"])


def test_a_held_secret_is_decided_in_the_sidebar_after_one_more_question(plugin, vault, photograph):
    frame = plugin(GRAPH, "Train")
    vault.write("pages/Keys.md", f"- {token()}\n")
    vault.commit()
    held = frame.get_by_label("For you to decide")
    expect(held).to_contain_text("pages/Keys.md")
    assert "laplasd review" not in frame.locator("footer").inner_text()
    photograph("logseq-held")
    held.get_by_role("button", name="Back it up").click()
    photograph("logseq-held-question")
    frame.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    assert list(vault.held()) == ["secret:pages/Keys.md"]
    held.get_by_role("button", name="Back it up").click()
    frame.get_by_role("dialog").get_by_role("button", name="Back it up").click()
    expect(held).to_have_count(0)
    assert list(vault.held()) == []
