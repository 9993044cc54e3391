"""Dataview's functions, by their names."""

import math
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, time
from functools import partial, reduce

import regex

from laplasd_indexer.questions.queries import date_formats
from laplasd_indexer.questions.queries.dataview_literals import NUMBER, read_date, read_link
from laplasd_indexer.questions.queries.dataview_operators import (
    OPERATORS,
    index,
    is_equal,
    label,
    text,
)
from laplasd_indexer.questions.queries.operations import Function, fixed, flat, joined, sliced
from laplasd_indexer.questions.queries.patterns import Pattern
from laplasd_indexer.questions.queries.run import current, spend, tick
from laplasd_indexer.questions.queries.values import (
    Link,
    Value,
    is_true,
    kind,
    local,
    midnight,
    order,
)
from laplasd_indexer.syntax.durations import read_duration
from laplasd_indexer.syntax.periods import read_period

_PERIODS = ("week", "month", "year")
DAY_WORDS = r"now|today|yesterday|tomorrow|[se]o[wmy]|(?:start|end)-of-(?:week|month|year)"
_ABBREVIATED = {f"{e[0]}o{u[0]}": f"{e}-of-{u}" for e in ("start", "end") for u in _PERIODS}
_MARKUP = regex.compile(
    r"^\s*(?:#+|>|[-*+]|\d+\.)\s+|<[^<>]*>|~~|`|(?<!\w)[*_]+(?=\S)|(?<=\S)[*_]+(?!\w)"
)
_LINKS = regex.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|!?\[([^\[\]]*)\]\([^()]*\)")


def _each(body: Function, places: int = 1, first: int = 0) -> Function:
    """Applies a function to each member, where one of some of its arguments is a list."""

    def function(*values: Value) -> Value:
        if list not in map(type, values[first : first + places]):
            return body(*values)
        lists = [n for n, e in enumerate(values) if type(e) is list and 0 <= n - first < places]
        spend(count := min(len(values[n]) for n in lists))
        made = []
        for at in range(count):
            made.append(function(*(e[at] if n in lists else e for n, e in enumerate(values))))
            spend(len(made[-1]) if isinstance(made[-1], str) else 0)
        return made

    return function


def _typed(body: Function, takes: str, each: int = 0, null: Value = None) -> Function:
    """Checks the arguments' kinds. A null that `takes` does not allow gives `null`.

    With `each`, that many of the first arguments may be lists.
    """
    allowed = [set(place.split("|")) for place in takes.split()]

    def function(*values: Value) -> Value:
        wrong = [v for v, kinds in zip(values, allowed, strict=False) if kind(v) not in kinds]
        if not wrong and len(values) <= len(allowed):
            return body(*values)
        if None in wrong and null is not ValueError and len(values) <= len(allowed):
            return null
        raise ValueError(f"a function takes ({takes}), not ({' '.join(map(kind, values))})")

    return _each(function, each) if each else function


def _date(value: Value, form: str | None = None) -> Value:
    now = current().now
    if form in ("x", "X"):
        seconds = _number(value) / (1000 if form == "x" else 1)
        return datetime.fromtimestamp(min(max(seconds, -1e12), 1e12))
    if form is not None:
        return date_formats.parse_date(value, form, now)
    if isinstance(value, Link):
        day = read_date(value.display or "") or read_date(value.written or value.path)
        return day or index(index(value, "file"), "day")
    if not isinstance(value, str):
        return value
    if not regex.fullmatch(DAY_WORDS, value):
        return read_date(value)
    edge, _, unit = _ABBREVIATED.get(value, value).partition("-of-")
    if value == "now" or not (period := read_period(f"this {unit}" if unit else value, now)):
        return now
    if edge == "end":
        return datetime.combine(period.last_day, time(23, 59, 59, 999_000))
    return datetime.combine(period.first_day, time.min)


def _number(value: Value) -> Value:
    return (
        (found := regex.search(NUMBER, value)) and float(found[0]) if type(value) is str else value
    )


def _link(target: Value, display: str | None = None, embed: bool = False) -> Link:
    if isinstance(target, str):
        target = read_link(f"{'!' * embed}[[{target}]]", current().query.path or "")
    return replace(target, display=display or target.display)  # type: ignore[no-any-return]


def _meta(link: Link) -> dict[str, Value]:
    below = link.subpath and link.subpath.removeprefix("^")
    type_ = "file" if not below else "header" if below == link.subpath else "block"
    about = {"display": link.display, "embed": link.embed, "path": link.written or link.path}
    return about | {"subpath": below, "type": type_}


def _whole(how: Callable[[float], int]) -> Function:
    return _typed(lambda number: how(number) if math.isfinite(number) else number, "number", 1)


def _round(number: float, digits: float | None = None) -> float:
    if not math.isfinite(number) or not digits or digits <= 0:
        return math.floor(number + 0.5) if math.isfinite(number) else number
    return float(fixed(number, digits))


def _extreme(pick: Function, *values: Value) -> Value:
    if len(values) == 1 and type(values[0]) is list:
        return _extreme(pick, *values[0])
    return pick((each for each in values if each is not None), key=order, default=None)


def _extreme_by(pick: Function, values: list[Value], key: Function) -> Value:
    keyed = [(order(by), each) for each in values if (by := key(each)) is not None]
    keyed = keyed[::-1] if pick is max else keyed  # of equals, the last is the greatest
    return pick(keyed, key=lambda pair: pair[0])[1] if keyed else next(iter(values), None)


def _reduce(values: list[Value], how: str | Function) -> Value:
    if isinstance(how, str) and how not in ("+", "-", "*", "/", "&", "|"):
        raise ValueError("`reduce` takes a function, or one of + - * / & |")

    def step(total: Value, each: Value) -> Value:
        spend(len(total) if isinstance(total, str | list) else 0)
        if isinstance(how, str):
            return OPERATORS[how](total, each)
        return total if each is None else how(total, each)

    return reduce(step, values) if values else None


def _average(values: list[Value]) -> Value:
    total = _reduce(values, "+")
    return None if total is None else OPERATORS["/"](total, len(values))


def _of_list(body: Function) -> Function:
    """Any other value is its own result."""
    return lambda value: body(value) if type(value) is list else value


def _contains(whole: Value, part: Value, *, exact: bool = False, fold: bool = False) -> bool:
    if type(whole) is list:
        tick()
        inner = is_equal if exact else partial(_contains, fold=fold)
        return any(inner(each, part) for each in whole)
    if type(part) is str and type(whole) is str:
        return part.lower() in whole.lower() if fold else part in whole
    return part in whole if type(part) is str and kind(whole) == "object" else is_equal(whole, part)


def _truths(*values: Value) -> list[bool]:
    if values and type(values[0]) is list and list(map(callable, values[1:])) in ([], [True]):
        return [is_true(values[1](each) if values[1:] else each) for each in values[0]]
    return list(map(is_true, values))


def _sort(values: Value, key: Function | None = None) -> Value:
    if type(values) is not list and key:
        raise ValueError(f"a {kind(values)} cannot be sorted")
    by = (lambda each: order(key(each))) if key else order
    return sorted(values, key=by) if type(values) is list else values


def _extract(value: Value, *keys: str) -> Value:
    return {key: index(value, key) for key in map(str.__str__, keys)}


def _slice(values: Value, *bounds: float) -> Value:
    return None if values is None and not bounds else sliced(values, *bounds)


def _join(values: Value, separator: str | None = None) -> str:
    if not isinstance(separator, str | None):
        raise ValueError(f"`join` cannot separate with a {kind(separator)}")
    members = values if type(values) is list else [values]
    return joined(list(map(text, members)), ", " if separator is None else separator)


def _match(pattern: str, words: str) -> bool:
    is_anchored = pattern[:1] == "^" or pattern[-1:] == "$"
    return Pattern(pattern if is_anchored else f"^{pattern}$").test(words)


def _replace(words: str, old: str, new: str) -> str:
    return joined(words.split(old) if old else list(words), new)


def _split(words: str, pattern: str, limit: float = -1) -> list[str]:
    return Pattern(pattern).split(words)[: None if limit < 0 else int(limit)]


def _length(value: Value) -> int:
    """JavaScript counts text in units of UTF-16."""
    return len(_utf16(value)) // 2 if type(value) is str else len(value)


def _utf16(words: str) -> bytes:
    return words.encode("utf-16-le", "surrogatepass")


def _substring(words: str, start: float, end: float = math.inf) -> str:
    first, last = sorted(2 * int(min(max(each, 0), 1e9)) for each in (start, end))
    return _utf16(words)[first:last].decode("utf-16-le", "replace")


def _truncate(words: str, length: float, suffix: str = "...") -> str:
    room = length - _length(suffix)
    return _substring(words, 0, room) + suffix if _length(words) > room else words


def _padding(words: str, length: float, fill: str = " ") -> str:
    spend(length)
    missing = max(0, int(length) - _length(words))
    return _substring(fill * (missing // max(1, len(fill)) + 1), 0, missing)


def _display(value: Value) -> str:
    if type(value) is list:
        return joined(list(map(_display, value)), ", ")
    if isinstance(value, Link):
        return _display(value.display) if value.display else label(value)
    if isinstance(value, str):
        return _MARKUP.sub("", _LINKS.sub(lambda found: found[1] or found[2] or "", value))
    return "" if value is None else text(value)


def _currency(amount: float, currency: str = "USD") -> str:
    from babel.numbers import format_currency  # slow to import

    return format_currency(amount, currency.upper(), locale="en_US")


def _hash(seed: str, more: str | float, variant: float = 0) -> int:
    """The public-domain cyrb53, so that a random order is the one that Dataview gives."""
    words, variant = (seed + more, variant) if isinstance(more, str) else (seed, more)
    low, high, mask = 0xDEADBEEF ^ int(variant), 0x41C6CE57 ^ int(variant), 2**32 - 1
    for unit in memoryview(_utf16(words)).cast("H"):
        low, high = (low ^ unit) * 2654435761 & mask, (high ^ unit) * 1597334677 & mask

    def mixed(one: int, other: int) -> int:
        return ((one ^ one >> 16) * 2246822507 ^ (other ^ other >> 13) * 3266489909) & mask

    low = mixed(low & mask, high & mask)
    return (mixed(high & mask, low) & 2**21 - 1) << 32 | low


def _default(value: Value, fallback: Value) -> Value:
    return fallback if value is None else value


def _present(*values: Value) -> list[Value]:
    members = values[0] if len(values) == 1 and type(values[0]) is list else values
    return [each for each in members if each is not None]


_TEXTS, _PADS = "string string string", "string number string"
FUNCTIONS: dict[str, Function] = {
    **OPERATORS,
    # Constructors
    "object": lambda *pairs: dict(zip(map(str.__str__, pairs[::2]), pairs[1::2], strict=True)),
    **dict.fromkeys(("list", "array"), lambda *values: list(values)),
    "date": _typed(_date, "string|date|link string", 1),
    "dur": _typed(
        lambda v: read_duration(v.strip()) if type(v) is str else v, "string|duration", 1
    ),
    "number": _typed(_number, "number|string", 1),
    "string": text,
    "link": _typed(_link, "string|link string|null boolean", 2),
    "embed": _typed(lambda link, embed=True: replace(link, embed=embed), "link boolean", 2),
    "elink": _typed(lambda url, name=None: f"[{name or url}]({url})", "string string|null", 1),
    "typeof": kind,
    # Numbers
    "round": _typed(_round, "number number|null", 1),
    "trunc": _whole(math.trunc),
    "floor": _whole(math.floor),
    "ceil": _whole(math.ceil),
    "min": partial(_extreme, min),
    "max": partial(_extreme, max),
    "minby": _typed(partial(_extreme_by, min), "array function"),
    "maxby": _typed(partial(_extreme_by, max), "array function"),
    "sum": _of_list(partial(_reduce, how="+")),
    "product": _of_list(partial(_reduce, how="*")),
    "average": _of_list(_average),
    "reduce": _typed(_reduce, "array string|function"),
    # Objects and lists
    "contains": _each(_contains, first=1),
    "icontains": _each(partial(_contains, fold=True), first=1),
    "econtains": _each(partial(_contains, exact=True), first=1),
    "containsword": _typed(
        lambda words, word: Pattern(rf"\b{regex.escape(word)}\b", "i").test(words), _TEXTS, 2
    ),
    "extract": _each(_extract),
    "sort": _sort,
    "reverse": lambda value: value[::-1] if type(value) in (list, str) else value,
    "length": _typed(_length, "array|object|string", null=0),
    "nonnull": _present,
    "firstvalue": _typed(lambda values: next(iter(_present(values)), None), "array"),
    "all": lambda *values: all(_truths(*values)),
    "any": lambda *values: any(_truths(*values)),
    "none": lambda *values: not any(_truths(*values)),
    "join": _each(_join, first=1),
    "filter": _typed(lambda values, f: [e for e in values if is_true(f(e))], "array function"),
    "map": _typed(lambda values, f: list(map(f, values)), "array function"),
    "flat": _typed(lambda values, depth=1: flat(values, depth), "array number"),
    "slice": _typed(_slice, "array|null number number", null=ValueError),
    "unique": _typed(
        lambda values: _sort([*{order(e): e for e in values[::-1]}.values()]), "array"
    ),
    # Text
    "regextest": _typed(lambda it, words: Pattern(it).test(words), "string string", 2, null=False),
    "regexmatch": _typed(_match, _TEXTS, 2, null=False),
    "regexreplace": _typed(lambda words, it, new: Pattern(it, "g").replace(words, new), _TEXTS, 3),
    "replace": _typed(_replace, _TEXTS, 3),
    "lower": _typed(str.lower, "string", 1),
    "upper": _typed(str.upper, "string", 1),
    "split": _typed(_split, "string string number"),
    "startswith": _typed(str.startswith, "string string", 2),
    "endswith": _typed(str.endswith, "string string", 2),
    "padleft": _typed(lambda words, *how: _padding(words, *how) + words, _PADS, 3),
    "padright": _typed(lambda words, *how: words + _padding(words, *how), _PADS, 3),
    "substring": _typed(_substring, "string number number", 3),
    "truncate": _typed(_truncate, _PADS, 3),
    # The rest
    "default": _each(_default, 2),
    "ldefault": _default,
    "display": _display,
    "choice": _each(lambda test, yes, no: yes if is_true(test) else no),
    "hash": _typed(_hash, "string string|number number", null=ValueError),
    "striptime": _typed(midnight, "date", 1),
    "localtime": _typed(local, "date", 1),
    "dateformat": _typed(date_formats.format_date, "date string", 1),
    "durationformat": _typed(date_formats.format_duration, "duration string", 1),
    "currencyformat": _typed(_currency, "number string", 1),
    "meta": _typed(_meta, "link", null=ValueError),
}
