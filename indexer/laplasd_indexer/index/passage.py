"""Defines `Passage`, a few lines quoted from a note, which several kinds of answer contain."""

from msgspec import Struct


class Passage(Struct, kw_only=True):
    """Lines of a note as they are written. A long line is cut to a sentence or a few."""

    path: str
    line: int
    end_line: int
    text: str
    date: str | None = None
    flags: list[str] = []  # those of its note, such as `superseded`
    page: int | None = None  # in a PDF, where `line` is always 1
