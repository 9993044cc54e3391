import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import Vault, git, script

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def real_environment():
    """From before `home` changes it."""
    return dict(os.environ)


@pytest.fixture(scope="session")
def bytecode(request):
    return request.config.cache.mkdir("bytecode")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, bytecode):
    """An empty home with no git identity, so that no test sees or touches the real one."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if (
            name.startswith(("XDG_", "GIT_", "LAPLASD_", "SSH_", "DBUS_"))
            or name == "NOTIFY_SOCKET"
        ):
            monkeypatch.delenv(name)
    runtime = tempfile.mkdtemp(prefix="laplasd-test-")  # short enough for a socket
    for notifier in ("notify-send", "osascript"):
        script(folder / "bin" / notifier, "true")
    monkeypatch.setenv("PATH", f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(bytecode))
    yield folder
    shutil.rmtree(runtime, ignore_errors=True)


@pytest.fixture
def new_vault(tmp_path):
    """Makes vaults, and ends any daemon that a test left running on them."""
    made = []

    def make(name):
        made.append(Vault(tmp_path / name))
        return made[-1]

    yield make
    for vault in made:
        vault.kill()


@pytest.fixture
def vault(new_vault):
    return new_vault("vault")


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def browser(playwright, tmp_path_factory):
    """Chromium from the PATH, with software WebGL."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    flags = ["--disable-quic", "--enable-unsafe-swiftshader", "--use-angle=swiftshader"]
    env = os.environ | {"HOME": str(tmp_path_factory.mktemp("browser"))}
    return playwright.chromium.launch(executable_path=chromium, args=flags, env=env)


@pytest.fixture(scope="module")
def firefox(playwright, tmp_path_factory):
    """Firefox from the PATH. The channel drives an unpatched build, over WebDriver BiDi."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    env = os.environ | {"HOME": str(tmp_path_factory.mktemp("firefox"))}
    return playwright.firefox.launch(channel="moz-firefox", executable_path=program, env=env)


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public test data is not beside this checkout")
    return SHARED


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--bare", "--initial-branch", "main", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def pair(new_vault, remote):
    """Makes two devices that share some notes through `remote`, each with a daemon."""

    def make(files, *options):
        one, two = new_vault("a").fill(files), new_vault("b")
        for device in (one, two):
            device.start(*options or ["--no-sync"])
            assert device.call("sync_setup", url=str(remote))["state"] == "ok"
        return one, two

    return make
