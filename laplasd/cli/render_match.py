"""Lists of entities and of open things, as lines for the terminal."""

from __future__ import annotations

from laplasd.cli.render import place, think_line, title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from laplasd.cli.output import Result


def cards(result: Result, none: str = "Nothing matches.") -> Iterator[str]:
    yield from (f"{title(card)}  {place(card)}" for card in result["cards"])
    if more := result["total"] - len(result["cards"]):
        yield f"… and {more:,} more."
    yield from map(think_line, result.get("thinks", ()))
    if not result["total"] and not result.get("thinks"):
        yield none


def open_questions(result: Result) -> Iterator[str]:
    return cards(result, "Nothing is open.")
