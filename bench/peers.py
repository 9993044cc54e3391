"""The search engines that laplasd is measured against."""

import json
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path
from typing import Any

import tantivy

from common import run

_STOP_WORDS = "a an and are as at be by can do for from how i in is it my of on or that the to"
_QUESTION_WORDS = f"{_STOP_WORDS} about did what where"


class MiniSearch:
    """Omnisearch's engine. It is installed under `work`."""

    def __init__(self, work: Path) -> None:
        self._script = shutil.copy(Path(__file__).with_name("minisearch.mjs"), work)
        run("npm", "install", "--prefix", work, "minisearch@7.2", "stemmer@2")

    def index(self, vault: Path) -> dict[str, float]:
        """Returns the `seconds` to index notes that are in memory, and resident `bytes` then."""
        flags = ("--expose-gc", "--max-old-space-size=8000")
        measured: dict[str, float] = json.loads(run("node", *flags, self._script, vault))
        return measured

    def search(self, vault: Path, mode: str, queries: list[str]) -> list[list[str]]:
        command = ("node", self._script, vault, mode)
        found: list[list[str]] = json.loads(
            subprocess.check_output(command, input=json.dumps(queries), text=True)
        )
        return found


class Fts5:
    """zk's engine: in memory, in this process, with Porter stemming."""

    def __init__(self, vault: Path) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.execute(
            "CREATE VIRTUAL TABLE notes USING fts5(path UNINDEXED, title, body, "
            "tokenize = 'porter unicode61 remove_diacritics 2')"
        )
        rows = ((str(p.relative_to(vault)), p.stem, p.read_text()) for p in vault.rglob("*.md"))
        self._db.executemany("INSERT INTO notes VALUES (?, ?, ?)", rows)
        self._db.execute("INSERT INTO notes(notes) VALUES ('optimize')")

    def with_snippets(self, words: str) -> list[Any]:
        """`words` is in FTS5's own syntax. `translated` gives that for a query of ours."""
        return self._db.execute(
            "SELECT path, snippet(notes, 2, '[', ']', '…', 30) FROM notes "
            "WHERE notes MATCH ? ORDER BY rank LIMIT 10",
            (words,),
        ).fetchall()

    @staticmethod
    def translated(query: str, kind: str) -> str:
        """Asks FTS5 for what `find` does with this kind of query from the wide set."""
        if kind == "phrase":
            return query
        words = re.findall(r'[^\s"?]+', query)
        if kind == "question":
            telling = [word for word in words if word.lower() not in _QUESTION_WORDS.split()]
            return " OR ".join(f'"{word}"' for word in telling or words)
        # FTS5 takes a run of CJK characters for one word, so it can find only how a run begins.
        return " ".join(f'"{word}"' for word in words) + "*" * (kind in ("prefix", "CJK"))

    def search(self, query: str, *, title_weight: float, joiner: str) -> list[str]:
        rows = self._db.execute(
            "SELECT path FROM notes WHERE notes MATCH ? ORDER BY bm25(notes, 0, ?, 1) LIMIT 10",
            (joiner.join(f'"{word}"' for word in _telling_words(query)), title_weight),
        )
        return [path for (path,) in rows]


class Tantivy:
    """laplasd's engine as it comes: BM25 over a title and a body, with English stemming."""

    def __init__(self, vault: Path) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("path", stored=True, tokenizer_name="raw")
        for field in ("title", "body"):
            schema.add_text_field(field, tokenizer_name="en_stem")
        self._index = tantivy.Index(schema.build())
        with self._index.writer(num_threads=1) as writer:
            for note in sorted(vault.rglob("*.md")):
                path, body = str(note.relative_to(vault)), note.read_text()
                writer.add_document(tantivy.Document(path=path, title=note.stem, body=body))
        self._index.reload()

    def search(self, query: str, *, title_weight: float) -> list[str]:
        words, weights = " ".join(_telling_words(query)), {"title": title_weight}
        parsed = self._index.parse_query(words, ["title", "body"], field_boosts=weights)
        searcher = self._index.searcher()
        return [searcher.doc(address)["path"][0] for _, address in searcher.search(parsed).hits]


def _telling_words(query: str) -> list[str]:
    words = re.findall(r"\w+", query.lower())
    return [word for word in words if word not in _STOP_WORDS.split()] or words
