"""What Dataview and Bases both do with values, as JavaScript does. Each adds rules of its own."""

import json
import math
import operator
from collections.abc import Callable
from datetime import datetime
from decimal import ROUND_HALF_UP, Context, Decimal

from laplasd_indexer.questions.queries.run import spend
from laplasd_indexer.questions.queries.values import Value, cell, kind, number_text
from laplasd_indexer.syntax.durations import Duration

Function = Callable[..., Value]

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ARITHMETIC: dict[str, Function] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda one, other: one / other if other else math.inf * one,
    "%": lambda one, other: math.fmod(one, other) if other else math.nan,
}
DATE_PARTS: dict[str, Callable[[datetime], int]] = {
    **{n: operator.attrgetter(n) for n in ("year", "month", "day", "hour", "minute", "second")},
    "millisecond": lambda moment: moment.microsecond // 1000,
}
# By kind, how a value is written unless a language has a way of its own.
WRITERS: dict[str, Callable[[Value], str]] = {
    "null": json.dumps,
    "boolean": json.dumps,
    "number": number_text,
    "string": str,
    "date": cell,
    "function": cell,
}


def calculate(sign: str, one: Value, other: Value) -> Value:
    """Returns `NotImplemented` for kinds that the operator does not join."""
    match kind(one), sign, kind(other):
        case "number", _, "number":
            return ARITHMETIC[sign](float(one), other)
        case "date", "+" | "-", "duration":
            return (other * (1 if sign == "+" else -1)).after(one)
        case "duration", "+" | "-", "duration":
            return one + other * (1 if sign == "+" else -1)
        case "duration", "*" | "/", "number":
            return Duration(tuple(ARITHMETIC[sign](float(n), other) for n in one.amounts))
        case "array", "+", "array":
            return one + other
    return NotImplemented


def joined(parts: list[str], separator: str) -> str:
    spend(sum(map(len, parts)) + len(separator) * len(parts))
    return separator.join(parts)


def repeated(words: str, times: float) -> str:
    spend(len(words) * float(times))
    return words * int(times)


def sliced(whole: Value, start: float = 0, end: float | None = None) -> Value:
    return whole[int(start) : None if end is None else int(end)]


def flat(items: Value, depth: float = math.inf) -> list[Value]:
    found: list[Value] = []
    for each in items:
        found += flat(each, depth - 1) if type(each) is list and depth >= 1 else [each]
        spend(len(found) if len(found) > 900_000 else 1)
    return found


def fixed(number: float, digits: float = 0) -> str:
    step = Decimal(1).scaleb(-int(min(digits, 100)))
    return format(Decimal(number).quantize(step, ROUND_HALF_UP, Context(prec=500)), "f")
