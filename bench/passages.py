"""How often the first three passages of `ask` hold the answer: to everyday and to why-questions."""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from common import unpack
from laplasd.device.settings import DeviceSettings, index_settings
from laplasd_indexer import Folder, Index, View
from laplasd_indexer.results import Passage

FIRST, CUT_AT = 3, 1500  # passages, and their characters in all
NOW = datetime(2026, 1, 1)


@contextmanager
def view_of(vault: Path) -> Iterator[View]:
    folder = Folder(vault)
    is_obsidian = (vault / ".obsidian").is_dir()
    with Index(
        folder, index_settings(folder, DeviceSettings(), has_obsidian_folder=is_obsidian)[0]
    ) as index:
        index.reconcile()
        with index.view() as view:
            yield view


def is_answered(view: View, question: str, pattern: str) -> bool:
    """The rows of a list count in place of passages."""
    routed = view.ask(question, now=NOW)
    shown = [each.text for each in routed.passages[:FIRST]]
    shown += [card.label for card in routed.cards[:FIRST] if routed.operator == "match"]
    return any(re.search(pattern, text) for text in shown)


def has_reason(passages: list[Passage], path: str, reason_lines: list[list[int]]) -> bool:
    room = CUT_AT
    for each in passages[:FIRST]:
        last_line = each.line + each.text[:room].count("\n")
        overlaps = any(first <= last_line and each.line <= last for first, last in reason_lines)
        if room > 0 and each.path == path and overlaps:
            return True
        room -= len(each.text)
    return False


def everyday(vaults: Path, work: Path) -> None:
    lines = Path(__file__).with_name("everyday-questions.tsv").read_text().splitlines()[1:]
    rows = sorted((line.split("\t") for line in lines), key=itemgetter(1))
    results: dict[str, list[bool]] = {}
    for name, its in groupby(rows, itemgetter(1)):
        archive, _, inner = name.partition("/")
        with view_of(unpack(vaults / f"{archive}.tar.xz", work / archive, 1) / inner) as view:
            for use, _, question, pattern in its:
                results.setdefault(use, []).append(is_answered(view, question, pattern))
    for use, answered in results.items():
        print(f"Everyday questions, {use}: {sum(answered)} of {len(answered)}")


def why(decisions: Path) -> None:
    results = []
    for name, records in json.loads((decisions / "labels.json").read_text())["sets"].items():
        with view_of(decisions / name) as view:
            results += [
                has_reason(
                    view.ask(each["question"], now=NOW).passages, each["path"], each["reason_lines"]
                )
                for each in records["labels"]
                if "question" in each
            ]
    print(f"Why-questions: {sum(results)} of {len(results)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vaults", type=Path, help="the folder that holds the vaults' archives")
    parser.add_argument("decisions", type=Path, help="labelled decision records, or their archive")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        everyday(given.vaults, Path(folder))
        why(unpack(given.decisions, Path(folder) / "decisions", 1))


if __name__ == "__main__":
    main()
