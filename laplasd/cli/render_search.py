"""Search hits and answers to questions, as lines for the terminal."""

from __future__ import annotations

from laplasd.cli import render_history
from laplasd.cli.output import DIM, YELLOW, paint
from laplasd.cli.render import place, title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from laplasd.cli.output import Result


_GUESSES = {"typo": "are spelled nearly so", "inside": "have them inside longer words"}


def hits(result: Result) -> Iterator[str]:
    for hit in result["cards"]:
        heading = f" › {hit['heading']}" if hit.get("heading") not in (None, hit["label"]) else ""
        where = paint(f"{hit['found_in']}, page {hit['page']}", DIM) if hit.get("page") else None
        yield f"{title(hit)}{heading}  {where or place(hit, 'found_in')}"
        text = hit["snippet"]
        for start, end in reversed(hit["highlights"]):
            text = text[:start] + paint(text[start:end], YELLOW) + text[end:]
        if text.strip():
            yield f"    {text.strip()}"
        if "at" in hit:
            yield paint(f"    {render_history.deleted_hit(hit)}", DIM)
    if not result["cards"]:
        yield "Nothing found."
    elif guess := _GUESSES.get(result["cards"][0].get("matched")):
        yield paint(f"No note has just those words. These {guess}.", DIM)
    yield from (paint(notice, YELLOW) for notice in result.get("notices", ()))


def routed(result: Result) -> Iterator[str]:
    yield from result["text"].split("\n")
    yield paint(f"Answered by {result['operator']}.", DIM)
