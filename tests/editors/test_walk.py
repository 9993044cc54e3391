"""A seeded random walk through the web view, after which no page may differ from a fresh load.

$WALK_STEPS makes it longer, and $WALK_SEED takes another way.
"""

import os
import random
from collections import Counter

from shop import SHOP

STEPS = int(os.environ.get("WALK_STEPS", 30))
PAGES = ["search", "open", "history", "review", "note?id=Diary", "why?id=Load+test", "graph"]
KEYS = [*"12345/?jkar[]", "Escape", "Enter", "Tab", "ArrowDown", "ArrowUp", "PageDown", "o"]
TEXTS = [
    "- [ ] Count the tills {n}\n- [x] Lock up\n",
    '---\ntype: decision\nbecause: "[[Load test]]"\n---\nWe open on day {n}.\n',
    "---\ntype: question\n---\nDoes [[Mina]] work on day {n}?\n",
]
# A switch may start a download, and the other links lead out of the view.
CONTROLS = ":is(a[href^='#/'], button, summary, [type=checkbox], [role=option]):not([role=switch])"
CLICK_POINTS = """(selector) => [...document.querySelectorAll(selector)].flatMap((control) => {
  const { x, y, width, height } = control.getClientRects()[0] ?? {};
  const point = [x + width / 2, y + height / 2];
  return width && control.contains(document.elementFromPoint(...point)) ? [point] : [];
})"""
# The graph's labels lie where its forces have put them.
TEXT = """() => [...document.querySelectorAll(".menu ul, main:not(:has(canvas)), .finder")]
  .map((part) => part.innerText).join("\\n")"""


def text_shared_with_a_fresh_load(page):
    """Waits until a new tab at the same address shows the same text, and returns both texts."""
    fresh = page.context.new_page()
    fresh.goto(page.url)
    fresh.locator("main > :not(.waiting)").first.wait_for()
    for _ in range(100):
        texts = page.evaluate(TEXT), fresh.evaluate(TEXT)
        is_loading = fresh.locator(".waiting, .rendered[aria-busy=true]").count()
        if texts[0] == texts[1] and not is_loading:
            break
        fresh.wait_for_timeout(100)
    fresh.close()
    return texts


def test_after_a_random_walk_every_page_equals_a_fresh_load(vault, page, visit):
    chance, errors, done = random.Random(int(os.environ.get("WALK_SEED", 1))), [], Counter()
    page.on("console", lambda each: each.type == "error" and errors.append(each.text))
    page.emulate_media(reduced_motion="reduce")
    visit(vault.fill(SHOP).start("--no-sync"))
    origin = page.url.partition("#")[0]

    def click():
        if points := page.evaluate(CLICK_POINTS, CONTROLS):
            page.mouse.click(*chance.choice(points))
            done["clicks"] += 1

    def go_back():
        if page.evaluate("navigation.canGoBack"):
            page.evaluate("history.back()")

    def change_a_note():
        name = chance.choice(["Diary.md", "Plan.md", "Ideas.md"])
        if chance.random() < 0.2:
            (vault / name).unlink(missing_ok=True)
        else:
            vault.write(name, chance.choice(TEXTS).format(n=chance.randrange(99)))

    def press():
        page.keyboard.press(chance.choice(KEYS))

    for step in range(STEPS):
        chance.choices([click, press, go_back], [6, 3, 1])[0]()
        if chance.random() < 0.25:
            chance.choices([change_a_note, vault.commit], [3, 1])[0]()
        if step % 100 == 15:
            vault.stop()
            change_a_note()
            vault.start("--no-sync")
            page.locator(".unreachable").wait_for(state="detached")

    assert done["clicks"] > STEPS / 3
    vault.write("Diary.md", "The walk is over.\n")
    vault.commit()
    for name in ["note?id=Mina", *PAGES]:
        page.goto(f"{origin}#/{name}")
        walked, fresh = text_shared_with_a_fresh_load(page)
        assert walked == fresh, name
    # The browser itself reports each call that finds the daemon down.
    assert [each for each in errors if "net::ERR_" not in each] == []
