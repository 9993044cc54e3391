"""A browser page, and a daemon that the tests of one module share."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from support import PLUGINS, Vault

LOCAL = ("http://127.0.0.1:", "http://localhost:", "file:", "data:", "blob:")


def pytest_generate_tests(metafunc):
    """A test that is marked `firefox` runs in both browsers. With $FIREFOX, so does every other."""
    is_marked = metafunc.definition.get_closest_marker
    is_wanted = is_marked("firefox") or (
        os.environ.get("FIREFOX") and not is_marked("chromium_only")
    )
    if is_wanted and "page" in metafunc.fixturenames:
        fixtures, names = ["browser", "firefox"], ["chromium", "firefox"]
        metafunc.parametrize("page", fixtures, indirect=True, ids=names)


@pytest.fixture
def page(request):
    """A page that fails the test on a script error, or on a request that leaves this machine."""
    browser = request.getfixturevalue(getattr(request, "param", "browser"))
    context = browser.new_context(viewport={"width": 1280, "height": 860})
    context.set_default_timeout(30_000)
    expect.set_options(timeout=30_000)
    page, faults = context.new_page(), []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda each: each.url.startswith(LOCAL) or faults.append(each.url))
    context.route(re.compile(r"^https?://(?!127\.0\.0\.1:|localhost:)"), refuse)
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def photograph(page):
    """Takes a dark and a light screenshot, if $SCREENSHOTS names a folder to keep them in."""

    def take(name):
        if folder := os.environ.get("SCREENSHOTS"):
            for scheme in ("dark", "light"):
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=Path(folder, f"{name}-{scheme}.png"))

    return take


@pytest.fixture
def visit(page):
    """Opens a page of a vault's web view, such as `visit(vault, "note", id="Trip")`."""

    def go(vault, name="search", **route):
        vault.ask("status")
        served = vault.call("serve_http")
        if not page.url.startswith(served["origin"]):
            page.goto(served["url"])
            page.get_by_role("combobox").wait_for()
        page.goto(f"{served['origin']}/#/{name}?{urlencode(route)}")

    return go


@pytest.fixture
def serious_problems(page):
    """Lists what axe-core finds serious or critical on the page, in both colour schemes."""
    axe = PLUGINS / "node_modules/axe-core/axe.min.js"
    if not axe.exists():
        pytest.skip("run `npm ci` in plugins/")

    def check():
        if not page.evaluate("'axe' in window"):
            page.evaluate(axe.read_text())
        found = []
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            results = page.evaluate(
                "axe.run({resultTypes: ['violations']}).then(r => r.violations)"
            )
            found += [
                (scheme, each["id"], node["html"][:200], node["failureSummary"])
                for each in results
                if each["impact"] in ("serious", "critical")
                for node in each["nodes"][:2]
            ]
        return found

    return check


@pytest.fixture(scope="module")
def module_daemon(request, tmp_path_factory, bytecode):
    """Runs one daemon on the module's NOTES, and gives the vault with its environment."""
    folder = tmp_path_factory.mktemp("module")
    runtime = tempfile.mkdtemp(prefix="laplasd-test-")
    environment = {"HOME": str(folder), "XDG_RUNTIME_DIR": runtime}
    vault = Vault(folder / "vault").fill(request.module.NOTES)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("XDG_", "GIT_", "LAPLASD_"))]:
            patch.delenv(name)
        for name, value in (environment | {"PYTHONPYCACHEPREFIX": str(bytecode)}).items():
            patch.setenv(name, value)
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        vault.start("--no-sync").commit()
    yield vault, environment
    vault.kill()
    shutil.rmtree(runtime, ignore_errors=True)


@pytest.fixture
def notes(module_daemon, home, monkeypatch):
    """The module's vault. Its tests share it, so each one changes only notes of its own."""
    vault, environment = module_daemon
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return vault
