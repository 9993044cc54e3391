"""Builds and takes apart entity keys, and computes the buckets under which names are indexed."""

from functools import lru_cache

from laplasd_indexer.names import normalize_name
from laplasd_indexer.paths import LINK_ENDINGS
from laplasd_indexer.syntax.facts import LOCAL


def noteless(name: str) -> str:
    """Returns the entity key for a name that has no note."""
    return LOCAL + normalize_name(bare_name(name))


def bare_name(ref: str) -> str:
    """Drops `.md` and a leading slash, so that `/a/b.md` and `a/b` name one missing note.

    `/a` keeps its slash, since `a` alone may be in any folder.
    """
    if ref[-3:].lower() == ".md":
        ref = ref[:-3]
    return ref.removeprefix("/") if "/" in ref[1:] else ref


def path_of(entity: str) -> str | None:
    """Returns the note that an entity is or lies in, or None for a name without a note."""
    return entity.partition(LOCAL)[0] or None


def is_note(entity: str) -> bool:
    return LOCAL not in entity


@lru_cache(maxsize=2048)
def bucket(name: str) -> str:
    """Returns a coarse key that a ref shares with each file, title and alias that it may mean."""
    last = normalize_name(name).partition("|")[0].partition("#")[0].rpartition("/")[2]
    last = last.removesuffix("\\").strip()
    while last.endswith(LINK_ENDINGS):
        last = last.rpartition(".")[0]
    return last
