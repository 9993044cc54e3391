"""Small vaults written as one string, and a real daemon to run on them."""

import ctypes
import json
import os
import random
import re
import socket
import string
import subprocess
import sys
import textwrap
from contextlib import contextmanager, suppress
from pathlib import Path

from laplasd.device.settings import DeviceSettings, index_settings
from laplasd.errors import LaplasdError
from laplasd.serve.client import connect
from laplasd.system import locations
from laplasd_indexer import Index
from laplasd_indexer.source import Listing

LAPLASD = [sys.executable, "-m", "laplasd"]
PLUGINS = Path(__file__).parents[1] / "plugins"
BY_HAND = ["-c", "user.name=Tester", "-c", "user.email=tester@example.invalid"]


def files_in(description):
    """`== path` starts each file."""
    _, *parts = re.split(r"^== (.*)\n", textwrap.dedent(description), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


class Memory:
    """A source of files with no disk."""

    def __init__(self, files):
        self.files = files

    def scan(self, path):
        below = [p for p in self.files if not path or f"{p}/".startswith(f"{path}/")]
        return Listing({p: None for p in below if not p.startswith(".")})

    def read(self, path, limit):
        if path not in self.files:
            raise FileNotFoundError(path)
        data = self.files[path]
        return (data.encode() if isinstance(data, str) else data)[:limit]


def index_of(files):
    source = Memory(files_in(files) if isinstance(files, str) else files)
    has_folder = any(path.startswith(".obsidian/") for path in source.files)
    settings, notices = index_settings(source, DeviceSettings(), has_obsidian_folder=has_folder)
    assert notices == []
    index = Index(source, settings)
    index.reconcile()
    return index


def view_of(files):
    with index_of(files) as index, index.view() as view:
        return view


def labels(answer):
    cards = answer["cards"] if isinstance(answer, dict) else answer.cards
    return [card["label"] if isinstance(card, dict) else card.label for card in cards]


def fields(view, entity):
    return view.expand(entity).card.fields


def problems(view):
    return [(each.path, each.line, each.code) for each in view.lint().problems]


def git(folder, *arguments, check=True):
    command = ["git", "-c", "core.quotepath=off", *BY_HAND, *arguments]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout.rstrip("\n")


def random_text(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(f"{seed} {length}").choices(alphabet, k=length))


def token(seed=0):
    return f"ghp_{random_text(36, seed)}"


def everything_in(remote):
    """The text of every commit, tree and file that a clone of the repository would get."""
    return git(remote, "log", "--all", "--patch", "-m", "--text", "--format=%B")


def converge(*devices):
    for device in (*devices, *devices[:-1]):
        device.sync()
    assert len({device.git("rev-parse", "HEAD") for device in devices}) == 1


def obey_permissions():
    """Root can read anything. This takes that away from a child process."""
    drop_from_bounding_set, override, read_search = 24, 1, 2
    if os.geteuid() == 0:
        for capability in (override, read_search):
            assert ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0) == 0


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", newline="\n")
    path.chmod(0o755)
    return path


def device_settings(text):
    file = Path(locations.device_settings_file())
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


class Vault:
    def __init__(self, root):
        self.root = root
        self.process = None
        self.env = {}
        root.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, path):
        return self.root / path

    def write(self, path, text):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_bytes(text.encode() if isinstance(text, str) else text)

    def fill(self, description):
        for path, text in files_in(description).items():
            self.write(path, text)
        return self

    def read(self, path):
        return (self / path).read_text(encoding="utf-8")

    def git(self, *arguments, check=True):
        return git(self.root, *arguments, check=check)

    def committed(self):
        return self.git("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")[:-1]

    def start(self, *options, prelude="", **popen):
        """Runs the daemon, and returns when it says that it is ready."""
        program = [sys.executable, "-c", f"{prelude}\nfrom laplasd.cli import main; main()"]
        options = options if "--commit-after" in options else ("--commit-after", "3600", *options)
        command, env = [*program, "run", "--vault", str(self.root), *options], os.environ | self.env
        if sys.platform == "win32":
            self.process = subprocess.Popen(
                [*command, "--detached"], env=env, stdout=subprocess.PIPE, **popen
            )
            assert self.process.stdout.readline().strip() == b"ready"
            return self
        address = f"{os.environ['XDG_RUNTIME_DIR']}/notify-{os.urandom(4).hex()}"
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.bind(address)
            manager.settimeout(60)
            self.process = subprocess.Popen(command, env=env | {"NOTIFY_SOCKET": address}, **popen)
            assert manager.recv(100) == b"READY=1"
        return self

    def stop(self):
        if sys.platform == "win32":  # where `terminate` cannot be caught
            with suppress(LaplasdError):
                self.call("stop")
        else:
            self.process.terminate()
        assert self.process.wait() == 0
        self.process = None

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None
        elif self.root.exists() and (client := connect(locations.real_path(self.root))):
            with client:
                os.kill(client.call("status")["pid"], 9)

    def client(self):
        return connect(locations.real_path(self.root))

    def call(self, name, /, **parameters):
        with self.client() as client:
            return client.call(name, parameters)

    def ask(self, name, /, **parameters):
        return self.call(name, fresh=True, **parameters)

    def found(self, query):
        return [card["path"] for card in self.ask("find", query=query)["cards"]]

    def commit(self):
        return self.call("commit")["sha"]

    def status(self):
        return self.ask("status")

    def sync(self):
        result = self.call("sync")
        assert result["state"] == "ok", result
        return result

    def held(self):
        return {each["item"]: each["paths"] for each in self.status()["git"]["held"]}

    def files(self):
        return {
            path.relative_to(self.root).as_posix(): data.decode()
            for path, (data, _) in self.snapshot().items()
        }

    def skipped(self):
        return {each["path"]: each["reason"] for each in self.status()["git"]["skipped"]}

    def unindexed(self):
        return {each["path"]: each["reason"] for each in self.status()["unindexed"]}

    def run(self, *arguments, **options):
        command = [*LAPLASD, *arguments, "--vault", str(self.root)]
        options = {"encoding": "utf-8", **options}
        return subprocess.run(command, capture_output=True, env=os.environ | self.env, **options)

    def clone(self, url):
        return subprocess.run([*LAPLASD, "clone", url, self.root], env=os.environ | self.env)

    def text(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    @contextmanager
    def until_hook(self, name="post-commit", git_dir=".git"):
        """A barrier: the block ends when that git hook has run."""
        pipe = self.root.parent / f"pipe-{os.urandom(4).hex()}"
        os.mkfifo(pipe)
        hook = script(self / git_dir / "hooks" / name, f'rm "$0"; echo > "{pipe}"')
        yield
        pipe.read_text()
        assert not hook.exists()

    def snapshot(self):
        """The bytes and modification time of everything outside `.git`."""
        return {
            path: (path.read_bytes(), path.stat().st_mtime_ns)
            for path in self.root.rglob("*")
            if path.is_file() and ".git" not in path.parts
        }
