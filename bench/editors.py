"""Times the way from a save to the updated sidebar, and the frames of the 3D graph.

It needs Chromium, and `npm ci` in plugins/.
"""

import shutil
import statistics
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

from common import LAPLASD, arguments, daemon, isolate, report, run, unpack
from laplasd.device import http_access
from laplasd.serve.client import Client
from speed import save_to_found

FRAME = 1 / 60
HOST = Path(__file__).parents[1] / "tests/editors/logseq_host.html"
LOADER = Path(__file__).parents[1] / "plugins/node_modules/@logseq/libs/dist/lsplugin.user.js"

# The time of the first frame that shows a word.
_WATCH = """word => { window.seen = new Promise(done => new MutationObserver((_, observer) => {
    if (!document.body.textContent.includes(word)) return;
    observer.disconnect();
    requestAnimationFrame(() => done(Date.now() / 1000));
}).observe(document.body, {subtree: true, childList: true, characterData: true})); }"""
# The length of each frame while a key turns the graph, and the script's share of it.
_TURN = """async () => {
    const [frames, scripts, request] = [[], [], requestAnimationFrame];
    window.requestAnimationFrame = draw => request(time => {
        const began = performance.now(); draw(time); scripts.push(performance.now() - began);
    });
    for (let last = performance.now(); frames.length < 120; last = performance.now()) {
        const key = new KeyboardEvent("keydown", {key: "ArrowLeft", bubbles: true});
        document.querySelector("canvas").dispatchEvent(key);
        await new Promise(request);
        frames.push(performance.now() - last);
    }
    return [frames, scripts];
}"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def sidebar(page: Page, client: Client, vault: Path, runs: int) -> None:
    """Times the Logseq plugin, which has the same panel as Obsidian's and the slower transport."""
    note = vault / "en/Linking notes and files/Internal links.md"
    run(*LAPLASD, "install", "logseq", "--vault", vault)
    shutil.copy(HOST, folder := http_access.logseq_plugin_folder())
    shutil.copy(LOADER, f"{folder}/loader.js")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    given = urlencode({"plugin": f"http://localhost:{server.server_port}", "graph": vault})
    page.goto(f"http://127.0.0.1:{server.server_port}/{HOST.name}?{given}")
    page.frame_locator("iframe").get_by_text("Today").wait_for()
    frame = page.frames[1]
    page.evaluate("name => visit(name)", str(note.relative_to(vault)))
    frame.get_by_label("Similar notes").wait_for()
    ours, budgets, text = [], [], note.read_text()
    for number in range(runs):
        budgets.append(2 * save_to_found(client, note) + FRAME)
        page.wait_for_timeout(700)
        frame.evaluate(_WATCH, word := f"Reason {number}.")
        began = time.time()
        note.write_text(f"{text}\n>>because: [[{word}]]\n")
        ours.append(frame.evaluate("window.seen") - began)
        page.wait_for_timeout(700)
    report(
        "Save until the sidebar shows it, against twice save-to-found and a frame", ours, budgets, 1
    )


def graph(page: Page, client: Client) -> None:
    page.goto(client.call("serve_http")["url"])
    page.get_by_role("link", name="Graph").first.click()
    size = page.get_by_text("entities ·").inner_text(timeout=120_000)
    page.get_by_text("Settling").wait_for(state="hidden", timeout=300_000)
    each_frame, each_script = page.evaluate(_TURN)
    frames, scripts = statistics.median(each_frame), sum(each_script) / len(each_frame)
    print(f"Turning {size}: {frames:.0f} ms a frame in software, {scripts:.1f} ms of it in scripts")


def main() -> None:
    given = arguments(__doc__, runs=25)
    flags = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader"]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        isolate(work := Path(folder).resolve())
        vault = unpack(given.notes, work / "vault", 1)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        with daemon(vault) as client:
            sidebar(page := browser.new_page(), client, vault, given.runs)
            graph(page, client)


if __name__ == "__main__":
    main()
