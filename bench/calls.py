"""Times every operation and command, each just after a save, in scans of the vault by ripgrep.

The operations come from their table, so one that has no sample and no excuse here stops the run.
"""

import argparse
import http.client
import json
import random
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from msgspec.structs import fields

from common import LAPLASD, daemon, isolate, run, seconds, unpack
from laplasd.errors import LaplasdError
from laplasd.ops import OPERATIONS
from laplasd.serve.client import Client

Given = dict[str, Any]
Call = Callable[[str, Given], object]

COMMITS, SMALL = 150, 100
NOTE, SAVED = "Bench/Use SQLite.md", "Bench/Saved.md"
PLANTED = {
    NOTE: '---\ntype: decision\nbecause: "[[Load test]]"\n---\nOne file is easy to back up.\n'
    "\n- [ ] Try it\n\n```dataview\nLIST FROM #measured\n```\n",
    "Bench/Load test.md": "---\nsalary: 123456\n---\n#measured Writes are rare.\n",
    "Bench/Chart.png": "not drawn",
    "Private/Diary.md": "Nobody else is to read these thoughts about [[Use SQLite]].\n",
    SAVED: "Saved\n",
}
WITHHELD = "redact:\n  folders: [Private]\n  masked: [salary]\n"

# A required parameter has this value, unless a sample gives another. `§` is a new number each time.
USUAL: Given = dict.fromkeys(("entity", "subject", "name"), "Use SQLite") | {
    "path": NOTE,
    "query": "internal links",
    "text": "Thought number §",
    "label": "Thing §",
    "line": 3,
    "column": 14,
    "from": "HEAD~20",
    "folder": ".",
    "key": "because",
    "target": "Saved",
}
QUERIES = (
    'LIST WHERE contains(file.name, "Sync")',
    "TABLE length(rows) GROUP BY file.folder LIMIT 20",
    "TABLE file.mtime SORT file.mtime DESC LIMIT 10",
    "LIST WHERE !file.inlinks LIMIT 20",
    "TASK WHERE !completed LIMIT 20",
    "TABLE file.ctime FROM #measured",
)
SAMPLES: dict[str, list[Given]] = {
    "find": [{}, {"query": "/sy.c/"}, {"query": "walrus", "deleted": True}, {"at": "HEAD~20"}],
    "match": [{"type": "decision"}, {"where": ["modified = today"]}, {"sort": "-modified"}],
    "recent": [{}, {"since": "2015"}],
    "route_recall": [{"query": "how do I link notes?"}, {"query": "what did I write this week?"}],
    "history": [{}, {"entity": NOTE}],
    "query": [{"text": text, "language": "dataview"} for text in QUERIES],
    "draw_query": [{"query": {"language": "dataview", "text": QUERIES[0], "path": NOTE}}],
    "resolve": [{"name": "Use SQLit"}],
    "attachment": [{"path": "Bench/Chart.png"}],
    "panel": [{"path": NOTE}],
    "wait": [{"timeout": 0}],
    "develop": [{"entity": "Use SQLite"}],
    "predict": [{"entity": "Use SQLite"}],
    "capture": [{"type": "person", "confirm_new": True}],
    "correct": [{"field": "round", "value": "§"}],
    "write_note": [{"path": "Bench/New §.md"}],
    "edit_note": [{"path": NOTE, "append": "Line §"}],
    "restore": [{"path": SAVED, "at": "HEAD"}],
}


def _written(client: Client, number: int) -> Given:
    path = f"Bench/Draft {number}.md"
    given = {"path": path, "text": "A draft.", "by_assistant": True, "write_in": ["."]}
    return client.call("write_note", given) | {"path": path}


def _remembered(client: Client, number: int) -> str:
    client.call("remember", {"text": f"The code is {number}.", "title": f"Code {number}"})
    return f"Code {number}"


def _proposed(client: Client, number: int) -> str:
    given = {"text": "It has changed.", "entity": _remembered(client, number)}
    return str(client.call("edit", given)["preview_id"])


def _waiting(client: Client, number: int) -> str:
    client.call(
        "write_note", {"path": f"Asked {number}.md", "text": "May I?", "by_assistant": True}
    )
    return str(client.call("checkin")["items"][0]["item"])


# These act on something that another call has to make first.
PREPARED: dict[str, Callable[[Client, int], Given]] = {
    "move_note": lambda c, n: {"path": _written(c, n)["path"], "to": f"Bench/Moved {n}.md"},
    "add_reason": lambda c, n: {"path": _written(c, n)["path"]},
    "version_diff": lambda c, _: {
        "commit": c.call("history", {"entity": NOTE})["commits"][0]["sha"]
    },
    "undo": lambda c, n: {"op": _written(c, n)["op"]},
    "forget": lambda c, n: {"entity": _remembered(c, n)},
    "edit": lambda c, n: {"entity": _remembered(c, n)},
    "apply": lambda c, n: {"preview_id": _proposed(c, n)},
    "review": lambda c, n: {"item": _waiting(c, n), "verdict": "reject"},
}
EXCUSED = {
    "steers the daemon or a session": "stop pause resume subscribe serve_http stop_http checkout",
    "needs a remote; see conflicts.py": "sync sync_setup sync_preview sync_resolve sync_unresolve",
    "needs a model; see inferred.py": "set_layer predictions llm_query insights llm_distill "
    "gnn_neighbors",
    "needs a story; see trails.py": "review_step",
    "reads every file; see packs.py": "write_pack",
}
# Whole processes, with the daemon running. The other commands set up, or only pass a write on.
COMMAND_LINES = (
    *("ask how do I link notes", "find internal links", "find walrus --deleted", "recall links"),
    *(f"{name} Use SQLite" for name in ("why", "log", "show", "links", "blame")),
    *("open", "recent", "status", "doctor", "checkin", "log", "diff HEAD~20", "commit", "lint"),
    *("match --type decision", "match --sort=-modified", f"query '{NOTE}'", "conflicts"),
    *("privacy", "oplog", "spaces", "index", "consolidate", "remember Thought §"),
    *("correct 'Use SQLite' round §", f"restore {SAVED} --at HEAD"),
)


def build(notes: Path, vault: Path, size: str, withheld: bool) -> Path:
    """Makes a vault whose commits each add a line to a note. Every tenth also deletes one."""
    vault = unpack(notes, vault, 1 if size == "small" else int(size))
    rng, files = random.Random(0), sorted(vault.rglob("*.md"))
    if size == "small":
        for file in files[SMALL:]:
            file.unlink()
        del files[SMALL:]
    for path, text in (PLANTED | ({".laplas/config.yaml": WITHHELD} if withheld else {})).items():
        (vault / path).parent.mkdir(exist_ok=True)
        (vault / path).write_text(text)
    git, began = partial(run, "git", cwd=vault), int(time.time()) - 600 * (COMMITS + 1)
    git("init", "--initial-branch=main")
    git("add", "--all")
    git("-c", "gc.auto=0", "commit", "--message=Begin", f"--date={began} +0000")
    stream = []
    for number in range(1, COMMITS + 1):
        file = vault / NOTE if number % 5 == 0 else rng.choice(files)
        data = file.read_bytes() + b"\nLine %d.\n" % number
        file.write_bytes(data)
        data += b"A walrus came by on day %d.\n" % number if number % 10 == 5 else b""
        stream += [
            b"commit refs/heads/main\ncommitter B <b@example.invalid> %d +0000\ndata 4\nEdit\n"
            % (began + 600 * number),
            b"from refs/heads/main^0\n" if number == 1 else b"",
            b"M 100644 inline %b\ndata %d\n%b\n"
            % (bytes(file.relative_to(vault)), len(data), data),
        ]
    subprocess.run(["git", "fast-import", "--quiet"], input=b"".join(stream), cwd=vault, check=True)
    git("reset", "--quiet")
    return vault


def samples(name: str) -> list[Given]:
    needed = {each.encode_name for each in fields(OPERATIONS[name].parameters) if each.required}
    usual = {key: USUAL[key] for key in needed & USUAL.keys()}
    return [usual | each for each in SAMPLES.get(name, [{}])]


def _request(method: str, parameters: Given) -> str:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})


def _checked(reply: Given) -> None:
    if "error" in reply or reply["result"].get("isError"):
        raise LaplasdError("invalid", str(reply))


@contextmanager
def over_http(client: Client) -> Iterator[Call]:
    address = client.call("serve_http")
    connection = http.client.HTTPConnection(address["origin"].removeprefix("http://"))
    headers = {"Authorization": f"Bearer {address['token']}", "Content-Type": "application/json"}

    def call(name: str, given: Given) -> None:
        connection.request("POST", "/rpc", _request(name, given), headers)
        _checked(json.load(connection.getresponse()))
        connection.close()  # the server would do so during a long pause

    yield call
    client.call("stop_http")


@contextmanager
def over_mcp(client: Client) -> Iterator[Call]:
    command = [*LAPLASD, "mcp", "--all-tools", "--write-in", ".", "--vault", client.root]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:

        def send(method: str, parameters: Given) -> None:
            assert server.stdout
            print(_request(method, parameters), file=server.stdin, flush=True)
            _checked(next(each for each in map(json.loads, server.stdout) if "id" in each))

        about = {"capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        send("initialize", {"protocolVersion": "2025-06-18", **about})
        ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
        print(json.dumps(ready), file=server.stdin, flush=True)
        yield lambda name, given: send("tools/call", {"name": name, "arguments": given})


def cases(client: Client, way: str, call: Call) -> Iterator[tuple[str, int, Callable[[int], Any]]]:
    """Yields a title, a target, and a function that prepares one call and returns it."""

    def command(line: str, number: int) -> Callable[[], object]:
        words = shlex.split(line.replace("§", str(number)))
        return partial(run, *LAPLASD, *words, "--vault", client.root)

    def operation(name: str, sample: Given, number: int) -> Callable[[], object]:
        given = json.loads(json.dumps(sample, ensure_ascii=False).replace("§", str(number)))
        prepared = PREPARED[name](client, number) if name in PREPARED else {}
        return partial(call, name, given | prepared)

    if way == "command":
        yield from ((line, 3, partial(command, line)) for line in COMMAND_LINES)
        return
    excused = " ".join(EXCUSED.values()).split()
    for name, each in sorted(OPERATIONS.items(), key=lambda item: item[1].effect != "read"):
        if way in each.transports and name not in excused:
            for sample, own in zip(samples(name), SAMPLES.get(name, [{}]), strict=True):
                target = 1 if each.effect == "read" and own.get("query") != "/sy.c/" else 3
                if not (way == "mcp" and "deleted" in own):
                    title = " ".join([name, *(f"{key}={value}" for key, value in own.items())])
                    yield title, target, partial(operation, name, sample)


def measure(vault: Path, client: Client, way: str, given: argparse.Namespace) -> None:
    numbers = count(int(time.time()) % 100_000 * 10_000)

    def timed(prepare: Callable[[int], Callable[[], object]]) -> float:
        job = prepare(number := next(numbers))
        (vault / SAVED).write_text(f"Saved {number} times, after [[Load test]].\n")
        client.call("index", {"fresh": True})
        return seconds(job)

    def scan() -> float:
        return seconds(partial(run, "rg", "-il", "sync", given.scanned))

    rows, scans = [], [scan()]
    with ExitStack() as stack:
        opener = {"http": over_http, "mcp": over_mcp}.get(way)
        call = stack.enter_context(opener(client)) if opener else client.call
        for title, target, prepare in cases(client, way, call):
            if not given.only or title.split()[0] in given.only:
                try:
                    first, *others = (timed(prepare) for _ in range(1 + given.runs))
                except (LaplasdError, subprocess.CalledProcessError) as error:
                    print(f"FAILED {title}: {getattr(error, 'stderr', error)}")
                    given.has_failed = True
                    continue
                rows.append((statistics.median(others), first, target, title))
                scans.append(scan())
    unit = statistics.median(scans)
    print(f"  first  later  in scans of {unit * 1000:.0f} ms")
    for later, first, target, title in sorted(rows, key=lambda row: -row[0] / row[2]):
        verdict = "MISSED" if later > target * unit or first > max(5, target) * unit else ""
        print(f"{first / unit:7.2f}{later / unit:7.2f}  {verdict:6}  {title[:70]}", flush=True)


def main() -> None:
    ways = ["socket", "http", "mcp", "command"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, help="a vault, as a folder or a tar archive")
    parser.add_argument("--sizes", nargs="+", default=["1"], help="`small`, or a number of copies")
    parser.add_argument("--ways", nargs="+", default=ways, choices=ways)
    parser.add_argument("--only", nargs="+", help="names of operations and commands")
    parser.add_argument("--runs", type=int, default=3, help="calls after the first")
    parser.add_argument("--nothing-withheld", action="store_true")
    given = parser.parse_args(namespace=argparse.Namespace(has_failed=False))
    with tempfile.TemporaryDirectory() as folder:
        isolate(work := Path(folder).resolve())
        given.scanned = unpack(given.notes, work / "scanned", 1)
        for size in given.sizes:
            vault = build(given.notes, work / size, size, not given.nothing_withheld)
            for way in given.ways:
                print(f"\nSize {size}, {way}", flush=True)
                with daemon(vault) as client:
                    measure(vault, client, way, given)
    raise SystemExit(given.has_failed)


if __name__ == "__main__":
    main()
