"""Search hits and answers to questions, as lines for the terminal."""

from __future__ import annotations

from laplasd.cli import render_history
from laplasd.cli.output import DIM, YELLOW, count, paint
from laplasd.cli.render import place, title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from laplasd.cli.output import Result


_GUESSES = {"typo": "are spelled nearly so", "inside": "have them inside longer words"}


def hits(result: Result) -> Iterator[str]:
    for hit in result["cards"]:
        heading = f" › {hit['heading']}" if hit.get("heading") not in (None, hit["label"]) else ""
        where = _page(hit["found_in"], hit) if hit.get("page") else None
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
    """A daemon from before an upgrade sends only `text`."""
    yield from (paint(notice, YELLOW) for notice in result.get("notices", ()))
    rows = result["rows"] if "rows" in result else result["text"].split("\n")
    is_chain = result["operator"] == "recall_why"  # a chain follows the reasons in words
    yield from () if is_chain else rows
    passages = [] if result.get("tasks") else result.get("passages", [])
    shown = passages[: result.get("shown")]
    for passage in shown:
        where = place(passage) if not passage.get("page") else _page(passage["path"], passage)
        flags = (paint(f"[{flag}]", YELLOW) for flag in passage["flags"])
        day = passage["date"] if passage["date"] and passage["date"] not in passage["path"] else ""
        yield "  ".join(filter(None, (where, day, *flags)))
        yield from (f"  {line}" for line in passage["text"].expandtabs(2).split("\n"))
    yield from rows if is_chain else ()
    more = len(passages) - len(shown)
    rest = f" {count(more, 'more passage')} with --json." if more else ""
    yield paint(f"Answered by {result['operator']}.{rest}", DIM)


def _page(path: str, row: Result) -> str:
    return paint(f"{path}, page {row['page']}", DIM)
