"""Cuts an answer down to a size that suits a model's context, and says what was left out."""

import json
from collections.abc import Iterator
from typing import Any

_NEVER_CUT = 200  # a string this short, such as a path, is of use only whole
_ADVICE = "Cut to fit. Narrow the query, page with `offset`, or `read` or `expand` one entity."

Answer = dict[str, Any]


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def within(budget: int, answer: Answer) -> Answer:
    """Shortens `answer` in place until it fits.

    Cards' edges go first, since `expand` gives them.
    """
    if len(as_text(answer)) <= budget:
        return answer
    left_out: dict[str, int] = {}
    answer |= {"truncated": True, "left_out": left_out, "advice": _ADVICE}
    for card in answer.get("cards", ()):
        if card.get("stubs"):
            card |= {"stubs": [], "abridged": True}
    while (excess := len(as_text(answer)) - budget) > 0:
        size, holder, key = max(_cuttable(answer), key=lambda each: each[0], default=(0, {}, ""))
        if not size:
            break
        whole = holder[key]
        # Never more than half at once, so that several long parts share the cut.
        kept = min(len(whole) - 1, max(len(whole) // 2, len(whole) * (size - excess) // size))
        holder[key] = _first(whole, kept)
        left_out[key] = left_out.get(key, 0) + len(whole) - kept
        _drop_loose_edges(answer)
    return answer


def _cuttable(holder: Answer) -> Iterator[tuple[int, Answer, str]]:
    """Yields the lists, long strings and field tables in it, as (size, holder, key)."""
    for key, value in holder.items():
        if isinstance(value, str) and len(value) > _NEVER_CUT:
            yield len(value), holder, key
        elif isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
            yield from _cuttable(value[0])
        elif isinstance(value, list) and value:
            yield len(as_text(value)), holder, key
        elif isinstance(value, dict):
            inside = list(_cuttable(value))
            yield from inside
            if key == "fields" and value:
                yield len(as_text(value)) - sum(size for size, _, _ in inside), holder, key


def _first(whole: Any, count: int) -> Any:
    if isinstance(whole, dict):
        return dict(list(whole.items())[:count])
    if isinstance(whole[0], dict) and "depth" in whole[0]:  # a why-chain keeps its nearest reasons
        nearest = sorted(range(len(whole)), key=lambda place: whole[place]["depth"])[:count]
        return [whole[place] for place in sorted(nearest)]
    return whole[:count]


def _drop_loose_edges(answer: Answer) -> None:
    if "cards" in answer["left_out"] and "entity" in answer and "edges" in answer:
        shown = {card["id"] for card in (answer["entity"], *answer["cards"])}
        answer["edges"] = [e for e in answer["edges"] if {e["parent"], e["child"]} <= shown]
