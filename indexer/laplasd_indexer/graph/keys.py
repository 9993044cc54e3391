"""Entity keys, and the coarse keys under which names are indexed."""

import re
from functools import lru_cache

from laplasd_indexer.syntax.facts import LOCAL
from laplasd_indexer.syntax.names import normalize_name

_NOTE_ENDING = re.compile(r"\.(?:md|markdown|org)$")


def noteless(name: str) -> str:
    return LOCAL + normalize_name(bare_name(name))


def bare_name(ref: str) -> str:
    """`/a/b.md` and `a/b` name the same note that is yet to be written; `a` may be anywhere."""
    if ref[-3:].lower() == ".md":
        ref = ref[:-3]
    return ref.removeprefix("/") if "/" in ref[1:] else ref


def path_of(entity: str) -> str | None:
    return entity.partition(LOCAL)[0] or None


def is_note(entity: str) -> bool:
    return LOCAL not in entity


@lru_cache(maxsize=65536)
def bucket(name: str) -> str:
    """Equal for a ref and any file, title or alias that either app might take it for."""
    last = normalize_name(name).partition("|")[0].partition("#")[0].rpartition("/")[2]
    last = last.removesuffix("\\").strip()
    while "." in last and (shorter := _NOTE_ENDING.sub("", last)) != last:
        last = shorter
    return last
