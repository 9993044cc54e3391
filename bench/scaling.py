"""Ten times the input, in several shapes: what indexing it and asking about it then cost."""

import argparse
import gc
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from common import isolate
from laplasd import ops
from laplasd.device.settings import DeviceSettings
from laplasd.inferred.served_vault import ServedVault

Files = dict[str, str]

NOTICEABLE = 0.1  # seconds
LINE = "A walrus, see [[Hub]] and [[Other {0}]] #tag >>key{0}: value"
SHAPES: dict[str, Callable[[int], Files]] = {
    "many notes": lambda n: {f"{i}.md": f"walrus [[{i // 2}]]\n" * 5 for i in range(n)},
    "one long note": lambda n: {"Hub.md": "\n".join(map(LINE.format, range(n)))},
    "one long line": lambda n: {"Hub.md": " ".join(map(LINE.format, range(n)))},
    "one run of fields": lambda n: {"Hub.md": "".join(f">>key{i}: walrus\n" for i in range(n))},
    "one much-linked entity": lambda n: {f"{i}.md": "walrus >>supports: [[Hub]]" for i in range(n)},
}
CALLS: dict[str, dict[str, object]] = {
    "index commit lint graph match anchors recall_open recall_conflicts stats vitality": {},
    "find recall dig_deeper": {"query": "walrus"},
    "expand links recall_why recall_facts panel related history blame": {"entity": "Hub"},
    "resolve": {"name": "Hubs"},
    "outline": {"path": "Hub.md"},
    "inspect": {"path": "Hub.md", "line": 1, "column": 18, "with_references": True},
    "correct": {"entity": "Hub", "field": "status", "value": "done"},
    "checkin consolidate": {},
}


def costs(files: Files) -> Iterator[tuple[str, float]]:
    """The seconds of CPU that each operation takes."""
    with tempfile.TemporaryDirectory() as folder:
        isolate(work := Path(folder).resolve())
        (root := work / "vault").mkdir()
        for path, text in ({"Hub.md": ""} | files).items():
            (root / path).write_text(text)
        call = partial(ops.call, vault := ServedVault(str(root), DeviceSettings(), []))
        for names, given in (CALLS | {"write_pack": {"file": str(work / "pack")}}).items():
            for name in names.split():
                began = time.process_time()
                call(name, given, "command")
                yield name, time.process_time() - began
        vault.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000)
    size = parser.parse_args().size
    gc.set_threshold(50_000)  # as the daemon does
    dict(costs({}))  # for what is imported on first use
    for name, shape in SHAPES.items():
        small, large = dict(costs(shape(size))), dict(costs(shape(10 * size)))
        before, after = sum(small.values()), sum(large.values())
        ratios = sorted((large[op] / small[op], op) for op in large if large[op] > NOTICEABLE)
        worst = ", ".join(f"{op} {ratio:.0f} ({large[op]:.1f} s)" for ratio, op in ratios[:-5:-1])
        print(f"{name}: {before:.1f} s, then {after:.1f} s = {after / before:.1f}. Worst: {worst}")


if __name__ == "__main__":
    main()
