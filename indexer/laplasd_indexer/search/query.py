"""What a person typed, as a tantivy query. Built from terms, so no text is a syntax error."""

import re
from dataclasses import dataclass

from tantivy import Occur, Query, Schema

from laplasd_indexer.errors import TooLarge
from laplasd_indexer.search.analysis import terms
from laplasd_indexer.syntax.names import fold

MAX_QUERY = 2000
FIELD_WEIGHTS = {"title": 3.0, "aliases": 2.5, "headings": 1.5, "properties": 1.0, "body": 1.0}
EXACT_NAME_SCORE = 20.0

_PIECE = re.compile(r"(-?)(?:[\"“]([^\"”]*)[\"”]|(\S+))")

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Wanted:
    """Words and quoted phrases, all of which must occur; `-word` must not."""

    text: str
    phrases: tuple[Phrase, ...]
    excluded: tuple[Phrase, ...]
    any_word: bool


def read_query(text: str, *, any_word: bool = False) -> Wanted:
    if len(text) > MAX_QUERY:
        raise TooLarge(f"A query can have {MAX_QUERY:,} characters. Send a shorter one.")
    phrases: list[Phrase] = []
    excluded: list[Phrase] = []
    for minus, quoted, bare in _PIECE.findall(text):
        if phrase := terms(quoted or bare):
            (excluded if minus and not bare.startswith("-") else phrases).append(phrase)
    return Wanted(text, tuple(dict.fromkeys(phrases)), tuple(excluded), any_word)


def build_query(wanted: Wanted, schema: Schema) -> Query:
    exact_name = Query.term_query(schema, "name", fold(wanted.text), "basic")
    exact_name = Query.const_score_query(exact_name, EXACT_NAME_SCORE)
    if not wanted.phrases:
        return exact_name
    occur = Occur.Should if wanted.any_word else Occur.Must
    return Query.boolean_query(
        [
            *((occur, _in_any_field(phrase, schema)) for phrase in wanted.phrases),
            *((Occur.MustNot, _in_any_field(phrase, schema)) for phrase in wanted.excluded),
            (Occur.Should, exact_name),
        ]
    )


def _in_any_field(phrase: Phrase, schema: Schema) -> Query:
    def in_field(field: str) -> Query:
        if len(phrase) == 1:
            return Query.term_query(schema, field, phrase[0], "freq")
        return Query.phrase_query(schema, field, list(phrase))

    return Query.boolean_query(
        [(Occur.Should, Query.boost_query(in_field(f), w)) for f, w in FIELD_WEIGHTS.items()]
    )
