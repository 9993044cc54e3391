"""How often `ask` picks the operator that a wording is labelled with."""

import argparse
from collections import Counter
from datetime import datetime
from pathlib import Path

from laplasd_indexer import Folder, Index, Settings

WORDINGS = Path(__file__).with_name("wordings")


def routed(file: Path) -> list[tuple[str, str, str]]:
    """Returns each wording, its label, and the operator that answered it."""
    rows = [line.split("\t") for line in file.read_text().splitlines()]
    with Index(Folder(str(WORDINGS)), Settings()) as index:
        index.reconcile()
        with index.view() as view:
            return [
                (wording, label, view.ask(wording, now=datetime.now()).operator)
                for label, wording in rows
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(WORDINGS.glob("*.tsv")))
    parser.add_argument("--misses", action="store_true", help="a set read so is held out no more")
    given = parser.parse_args()
    for file in given.files:
        rows = routed(file)
        asked = Counter(label for _, label, _ in rows)
        right = Counter(label for _, label, operator in rows if operator == label)
        parts = ", ".join(f"{label} {right[label]}/{count}" for label, count in asked.items())
        print(
            f"{file.stem}: {right.total()}/{len(rows)} = {right.total() / len(rows):.1%} ({parts})"
        )
        for wording, label, operator in rows if given.misses else ():
            if operator != label:
                print(f"  {wording}  → {operator}, not {label}")


if __name__ == "__main__":
    main()
