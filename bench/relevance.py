"""Compares what `find` and its peers find, in SciFact and in the manuals of two editors."""

import argparse
import random
import string
import tempfile
from collections.abc import Iterator
from pathlib import Path

import scifact
from common import unpack
from laplasd_indexer import Folder, Index, Settings
from peers import Fts5, MiniSearch, Tantivy

Rankings = Iterator[tuple[str, list[list[str]]]]


def rankings(vault: Path, queries: list[str], mode: str, mini: MiniSearch) -> Rankings:
    """The peers get settings for each kind of query. laplasd has one set."""
    with Index(Folder(vault), Settings()) as index:
        index.reconcile()
        with index.view() as view:
            yield "laplasd", [[hit.found_in for hit in view.find(q).cards] for q in queries]
    yield "MiniSearch", mini.search(vault, mode, queries)
    fts5 = Fts5(vault)
    weight, joiner = (10, " AND ") if mode == "titles" else (2, " OR ")
    yield "FTS5", [fts5.search(query, title_weight=weight, joiner=joiner) for query in queries]
    plain, weight = Tantivy(vault), 10 if mode == "titles" else 1
    yield "tantivy", [plain.search(query, title_weight=weight) for query in queries]


def with_typo(title: str, rng: random.Random) -> str:
    """Returns the title with one letter lost, added, replaced or swapped with the next."""
    while True:
        at = rng.choice([n for n, letter in enumerate(title) if letter.isalpha()])
        letter, (before, after) = rng.choice(string.ascii_lowercase), (title[:at], title[at:])
        slips = (after[1:], letter + after, letter + after[1:], after[:2][::-1] + after[2:])
        if (typed := before + rng.choice(slips)).lower() != title.lower():
            return typed


def share(name: str, found: Rankings, wanted: list[list[str]], top: int) -> None:
    print(f"{name} ({len(wanted)}):", end="")
    for engine, lists in found:
        hits = sum(
            any(Path(path).stem in titles for path in paths[:top])
            for paths, titles in zip(lists, wanted, strict=True)
        )
        print(f"  {engine} {hits / len(wanted):.1%}", end="")
    print()


def manual(vault: Path, mini: MiniSearch) -> None:
    titles = sorted(path.stem for path in vault.rglob("*.md"))
    share(
        "A title finds its note first",
        rankings(vault, titles, "titles", mini),
        [[t] for t in titles],
        1,
    )
    rng = random.Random(0)
    typed = [with_typo(title, rng) for title in titles * 5]
    share(
        "With one typo, in the top five",
        rankings(vault, typed, "titles", mini),
        [[t] for t in titles * 5],
        5,
    )
    for name, file in (("A question", "manual-questions"), ("Keywords", "manual-keywords")):
        lines = Path(__file__).with_name(f"{file}.tsv").read_text().splitlines()[1:]
        queries = {q: notes.split("|") for q, notes in (line.split("\t") for line in lines)}
        found = rankings(vault, list(queries), "sentences", mini)
        share(f"{name}, in the top five", found, list(queries.values()), 5)


def note_searches(vaults: dict[str, Path], mini: MiniSearch, split: str) -> None:
    lines = Path(__file__).with_name("note-searches.tsv").read_text().splitlines()[1:]
    rows = [[*line.split("\t")[1:], ""] for line in lines if line.startswith(split)]
    found: dict[str, list[list[str]]] = {}
    grades = []
    for name, vault in vaults.items():
        its = [row[1:4] for row in rows if row[0] == name]
        for _, answers, helps in its:
            graded = [(helps, 1), (answers, 2)]
            grades.append({t: grade for titles, grade in graded for t in titles.split("|") if t})
        for engine, lists in rankings(vault, [row[0] for row in its], "sentences", mini):
            found.setdefault(engine, []).extend([Path(p).stem for p in paths] for paths in lists)
    scores = (f"{engine} {scifact.graded_ndcg(its, grades):.3f}" for engine, its in found.items())
    print(f"Searches in notes, nDCG@10 ({len(grades)}):", *scores, sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scifact", type=Path, help="its corpus and queries")
    parser.add_argument("manual", type=Path, help="obsidian-help, as a folder or an archive")
    parser.add_argument("logseq", type=Path, help="logseq-docs, as a folder or an archive")
    parser.add_argument("--split", choices=["train", "test"], default="test")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        mini = MiniSearch(work)
        queries, relevant = scifact.claims(given.scifact, given.split)
        vault = scifact.write_vault(given.scifact, work / "scifact")
        for engine, found in rankings(vault, queries, "sentences", mini):
            print(f"SciFact {given.split}, nDCG@10: {engine} {scifact.ndcg(found, relevant):.3f}")
        manual(english := unpack(given.manual, work / "manual", 1) / "en", mini)
        vaults = {"obsidian": english, "logseq": unpack(given.logseq, work / "logseq", 1)}
        note_searches(vaults, mini, given.split)


if __name__ == "__main__":
    main()
