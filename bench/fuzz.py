"""Coverage-guided fuzzing of one of laplasd's own parsers. It needs `pip install atheris`.

Usage: fuzz.py notation|tree|query|protocol|pack [libFuzzer's options, such as -max_total_time=600]
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["laplasd", "laplasd_indexer"]):
    from laplasd import ops
    from laplasd.device.settings import DeviceSettings
    from laplasd.errors import LaplasdError
    from laplasd.history.past.reinsertion import reinsert
    from laplasd.inferred.served_vault import ServedVault
    from laplasd.packs import reading, seal
    from laplasd.packs.file import opened
    from laplasd.serve import rpc
    from laplasd_indexer import Settings
    from laplasd_indexer.graph.cards import card
    from laplasd_indexer.graph.graph import GraphBuilder
    from laplasd_indexer.questions.summary import diagnostics
    from laplasd_indexer.search.paragraphs import paragraphs
    from laplasd_indexer.syntax.canvas import NotCanvas
    from laplasd_indexer.syntax.parse import decode, parse
    from laplasd_indexer.tree import Splice, Tree, dialect_of

from common import isolate

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "laplasd/cli/demo_vault"
FILES = ("a.md", "a.lmd", "laplas/streams/a.md", "pages/a.md", "pages/a.org", "a.canvas")

Target = tuple[Callable[[bytes], None], list[bytes]]  # with its first inputs


def notation(work: Path) -> Target:
    def check(data: bytes) -> None:
        path = FILES[data[0] % len(FILES)] if data else FILES[0]
        graph = GraphBuilder(Settings(flavor="logseq" if path.startswith("pages") else "obsidian"))
        with suppress(UnicodeDecodeError, NotCanvas):
            graph.apply({path: parse(path, decode(data[1:]), graph.settings)[0]}, set())
        ops.encode([diagnostics(graph), [card(graph, entity) for entity in list(graph.entities())]])

    texts = [note.read_bytes() for note in DEMO.rglob("*.md")]
    texts += (
        b'@@todo on="A" at=2026-03-04\nx\nthen> t\n@@\n- a:: [[b]]\n  id:: 1',
        b'{"nodes":[{"text":"[[a]]"}]}',
    )
    return check, [bytes([kind]) + text for text in texts for kind in range(len(FILES))]


def tree(work: Path) -> Target:
    """The leaves are the text, the headings are the index's, and a deleted block comes back."""

    def check(data: bytes) -> None:
        path = FILES[data[0] % (len(FILES) - 1)] if data else FILES[0]
        settings = Settings(flavor="logseq" if path.startswith("pages") else "obsidian")
        text = data[1:].decode(errors="replace")
        note = Tree(text, dialect_of(path, settings.flavor))
        if not note.leaves:
            return
        assert "".join(text[slice(*note.span(leaf))] for leaf in note.leaves) == text
        for block in note.root.walk():
            edges = [line for child in block.children for line in (child.first, child.stop)]
            assert not edges or [block.first, *edges[1::2]] == [*edges[::2], block.stop]
        indexed = parse(path, decode(text.encode()), settings)[0].outline().headings
        assert [each.first + 1 for each in note.find("heading")] == [each.line for each in indexed]
        paragraphs(note)
        blocks = [block for block in note.root.walk() if block.parent]
        block = blocks[len(data) % len(blocks)]
        present = note.spliced(Splice(block.first, block.stop, []))
        for later in (present, f"new\n{present[::2]}"):
            restored, _ = reinsert(
                text.encode(), block.first + 1, block.stop, later.encode(), note.dialect
            )
            assert later is not present or _words(restored.decode()) == _words(text)

    seeds = notation(work)[1]
    shapes = b"A\n==\n> [!a]\n> - b\n\n|c|\n|-|\n```\nd\n```\n%%\n$$\n%%\n* e\n:PROPERTIES:\n:END:"
    return check, seeds + [bytes([kind]) + shapes for kind in range(len(FILES))]


def _words(text: str) -> list[str]:
    return text.replace("\ufeff", "").split()


def query(work: Path) -> Target:
    vault = _demo(work)

    def check(data: bytes) -> None:
        text = data.decode(errors="replace")
        with vault.index.view() as view:
            for hit in view.find(text).cards:
                assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.highlights)
        with suppress(LaplasdError):
            ops.call(vault, "route_recall", {"query": text}, "command")
        with suppress(LaplasdError):
            ops.call(vault, "match", {"where": [text], "sort": text}, "command")

    seeds = ['ferry OR "night train" -june', "/f.+y/ line:(a b) tag:#x", "[date:>2026-03] is:open"]
    return check, [each.encode() for each in (*seeds, "why the train?", "date <= 4 March 2026")]


def protocol(work: Path) -> Target:
    """Only reads, which need no git and no other process."""
    vault = _demo(work)
    reads = {n: o for n, o in ops.OPERATIONS.items() if o.reads_index and o.effect == "read"}
    del reads["dig_deeper"]

    def call(name: str, given: object) -> dict[str, object]:
        return ops.call(vault, name if name in reads else "nothing", given, "socket")

    def check(data: bytes) -> None:
        assert b'"code":"internal"' not in rpc.answer(data, call)

    given = {"entity": "Take the ferry", "query": "ferry", "name": "x", "path": "Summer trip.md"}
    given |= {"now": "2026-03-04"}
    numbers = {"k": 2, "limit": 2, "line": 2, "column": 2, "depth": 2, "offset": 1}
    requests = (
        {
            "id": 1,
            "method": n,
            "params": {
                k: v for k, v in (given | numbers).items() if k in o.parameters.__struct_fields__
            },
        }
        for n, o in reads.items()
    )
    return check, [json.dumps(request).encode() for request in requests]


def pack(work: Path) -> Target:
    file = work / "fuzzed.laplaspack"

    def check(data: bytes) -> None:
        file.write_bytes(data)
        with suppress(LaplasdError), opened(str(file)) as found:
            seal.verdict(found)
            reading.files(found)
            reading.content(found, reading.graph(found))

    return check, [(ROOT / "tests/formats/samples/sample.laplaspack").read_bytes()]


def _demo(work: Path) -> ServedVault:
    vault = ServedVault(shutil.copytree(DEMO, work / "demo").as_posix(), DeviceSettings(), [])
    vault.catch_up()
    return vault


def main() -> None:
    isolate(work := Path(tempfile.mkdtemp()).resolve())
    check, seeds = {each.__name__: each for each in (notation, tree, query, protocol, pack)}[
        sys.argv[1]
    ](work)
    (corpus := work / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], str(corpus), "-timeout=20", *sys.argv[2:]], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
