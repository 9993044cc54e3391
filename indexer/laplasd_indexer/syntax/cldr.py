"""Translates the words of dates into English, with the Unicode CLDR's data on each language.

Babel ships that data, and unicode-rbnf its rules for spelling numbers. Neither is imported until a
text needs it, and only a language's few words for time are kept.
"""

import pickle
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple, cast

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

# Those that are tried without a hint. Where two give a word different meanings, the first wins.
_LANGUAGES = """
    en de es fr pt it ru zh zh_Hant ja ko nl pl uk tr vi id sv da no fi cs sk hu ro el bg ca hr sr
    sr_Latn sl lt lv et ar he fa hi bn th
"""
LANGUAGES = _LANGUAGES.split()
# Those in which an app may have named a daily note.
_RARER = "af be bs cy eo eu ga gl hy is ka kk km mk ml mr ms ne sq sw ta te ur uz"
APP_LANGUAGES = ["en", "en_GB", *LANGUAGES[1:], *_RARER.split()]
# Where the apps abbreviate in a way that cannot be told from CLDR's.
_APP_NAMES = {
    ("de", "months", "abbreviated"): "Jan. Feb. März Apr. Mai Juni Juli Aug. Sep. Okt. Nov. Dez.",
    ("de", "days", "abbreviated"): "Mo. Di. Mi. Do. Fr. Sa. So.",
    ("es", "months", "abbreviated"): "ene feb mar abr may jun jul ago sep oct nov dic",
    ("pl", "days", "abbreviated"): "pon wt śr czw pt sob ndz",
    ("pl", "days", "short"): "Pn Wt Śr Cz Pt So Nd",
    ("pt", "days", "short"): "2ª 3ª 4ª 5ª 6ª sá do",
}
UNKNOWN, SHORT = "?", "of"  # what other words become. A short one is mostly a preposition.

_UNITS = ("minute", "hour", "day", "week", "month", "quarter", "year")
_NAMED_DAYS = ("day before yesterday", "yesterday", "today", "tomorrow", "day after tomorrow")
_TELLING = {*_UNITS, *map(str.lower, MONTHS)}  # the words that a number may go with
_STEPS = {-1: "last", 0: "this", 1: "next"}
# CLDR has no words for these, or only the formal ones.
_UNLISTED = {
    "last": """letzte vergangene dernier último последний останній ostatni poslední laatste
        senaste 最後 最終 最后 過去 过去 最近 마지막 최근 지난""",
    "since": "seit depuis desde sinds 以来 以降 이후",
    "early": "Anfang début principios inizio início начале 上旬",
    "mid": "Mitte mediados meados середине 中旬",
    "late": "Ende finales конце 下旬",
    "to": "hasta jusqu",
    "week": "KW 週",
    "month": "ヶ月 カ月",
    "last week": "上个星期 저번주",
    "this week": "这周",
    "this month": "这个月",
}
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?:(?![{_UNSPACED}])[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0981-\u09e3])"
# Compiling these takes as long as a query, so it is left to their first use.
_TOKEN = (
    rf"(?P<digits>\d{{4}}-[Ww]\d\d?|\d+(?:[-/._]\d+){{2}}|\d{{4}}[-/._]\d\d?(?!\d)|\d+[:.]\d\d\b|\d+)"
    rf"(?:[-.'’]?{_LETTER}{{1,3}}(?!{_LETTER}))?"  # as in 1er, 2-я and 2024'te
    r"|(?P<han>[〇零一二三四五六七八九十]{1,4}(?=[年月日号號]))"
    rf"|{_LETTER}+|[{_UNSPACED}]|(?P<dash>(?<!{_LETTER})-|[–—~～〜]|\.\.)"
)
_IS_UNSPACED = f"[{_UNSPACED}]"
_STEM, _LONGEST = 4, 12  # the letters that inflection leaves alone; the tokens in a phrase

Phrase = tuple[str, ...]


class Word(NamedTuple):
    """A word or a phrase of a text: its English, and its place in that text."""

    english: str
    start: int
    end: int


class _Entry(NamedTuple):
    written: str
    english: str  # that of an abbreviated month ends in a full stop
    is_abbreviated: bool = False


def month_number(name: str, *, in_full: bool = False) -> int:
    """Returns the month that a name or its abbreviation means in any language, or else 0."""
    key = _plain(name.rstrip("."))
    return next(filter(None, (_month_numbers(each, in_full).get(key) for each in LANGUAGES)), 0)


def is_weekday(name: str) -> bool:
    english = (_lexicon(each, True).get(_tokens(name)[1], "") for each in LANGUAGES)
    return name.title() in WEEKDAYS or any(each.title() in WEEKDAYS for each in english)


@cache
def names(language: str, kind: str, context: str, width: str) -> list[str]:
    """Lists the `months`, or the `days` from Monday on."""
    if language.startswith("en"):
        size = {"abbreviated": 3, "short": 2}.get(width)
        return [name[:size] for name in (MONTHS if kind == "months" else WEEKDAYS)]
    if own := _APP_NAMES.get((language, kind, width)):
        return own.split()
    listed = _calendar(language)[kind][context][width]
    return [listed[number] for number in sorted(listed)]


@lru_cache(maxsize=4096)
def meanings(name: str, kind: str, language: str) -> list[int]:
    """Returns the places in `names` of those that a name is, or is short for."""
    key = _plain(name.rstrip("."))
    spelled = [
        (number, _plain(each.rstrip(".")))
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated", "short")[: 2 + (kind == "days")]
        for number, each in enumerate(names(language, kind, context, width))
    ]
    exact = [
        number
        for number, each in spelled
        if key in (each, each.split()[-1], each.removeprefix("วัน"))
    ]
    return exact or [n for n, each in spelled if 0 < len(key) < 6 and each.startswith(key)]


def date_pattern(language: str, length: str) -> str:
    if language == "en":
        return "M/d/y" if length == "short" else "MMMM d, y"
    if language == "en_GB":
        return "d/M/y" if length == "short" else "d MMMM y"
    return str(_calendar(language)["date_formats"][length].pattern)


def half_days(language: str) -> tuple[str, str]:
    """Most languages that write the Latin script have no words of their own for AM and PM."""
    if language not in ("zh", "zh_Hant", "ja", "ko"):
        return "AM", "PM"
    halves = _calendar(language)["day_periods"]["format"]["wide"]
    return halves["am"], halves["pm"]


@cache
def _calendar(language: str) -> dict[str, Any]:
    from babel import localedata

    loaded = _unmerged("root")
    localedata.merge(loaded, _unmerged(language))
    keys = ("months", "days", "day_periods", "date_formats")
    kept: Any = {key: loaded[key] for key in keys}
    return cast(dict[str, Any], localedata.LocaleDataDict(kept))


def _unmerged(language: str) -> dict[str, Any]:
    """Babel's own loader would keep all of each locale in memory."""
    from babel import localedata

    if not localedata.exists(language):
        return {}
    with open(localedata.resolve_locale_filename(language), "rb") as file:
        return dict(pickle.load(file))


def in_english(text: str, language: str, *, is_spoken: bool) -> list[Word]:
    """Translates a text word for word. `is_spoken` says that the text is in that language.

    Otherwise short Latin words are not trusted, since `hier` is no yesterday in German. A number
    that is spelt out becomes `#2`, or `2th` if it is an ordinal.
    """
    tokens, keys = _tokens(text)
    known = _lexicon(language, is_spoken)
    words = list(_translated(tokens, keys, known))
    if not any(word.english.split()[0].rstrip(".") in _TELLING for word in words):
        return words
    return list(_translated(tokens, keys, _numbers(language) | known))


def _translated(
    tokens: list[re.Match[str]], keys: Phrase, known: dict[Phrase, str]
) -> Iterator[Word]:
    at = 0
    while at < len(keys):
        stems = _stems(keys[at : at + _LONGEST])
        for size in range(len(stems), 0, -1):
            if english := known.get(keys[at : at + size]) or known.get(stems[:size]):
                break
        else:
            english = _inflected(keys[at], known) or _unknown(tokens[at], keys[at])
        yield Word(english, tokens[at].start(), tokens[at + size - 1].end())
        at += size


def _inflected(word: str, known: dict[Phrase, str]) -> str | None:
    starts = ((f"{word[:-cut]}{'_' * cut}",) for cut in range(1, 5))
    return next(filter(None, map(known.get, starts)), None)


def _unknown(token: re.Match[str], key: str) -> str:
    if token.lastgroup:
        return "to" if token["dash"] else key
    is_name = len(key) > 1 and token[0].isupper()
    return SHORT if len(key) < _STEM and not is_name else UNKNOWN


@cache
def _lexicon(language: str, is_spoken: bool) -> dict[Phrase, str]:
    """Maps phrases to English. In a key, `*` stands for any ending, and `_` for one letter."""
    exact: dict[Phrase, str] = {}
    loose: dict[Phrase, str] = {}
    for written, english, is_abbreviated in _entries(language):
        phrase = _tokens(written)[1]
        letters, is_name = "".join(phrase), english.title() in (*MONTHS, *WEEKDAYS)
        if not letters or letters.isdecimal():
            continue
        is_trusted = is_spoken or not letters.isascii()
        is_plain = len(letters) > _STEM + 1 or is_name or english in (*_UNITS, "ago")
        if is_trusted or (is_plain and not is_abbreviated):
            exact.setdefault(phrase, english)
        if is_abbreviated or not (is_trusted or len(letters) > 2 * _STEM):
            continue
        if len(phrase) > 1 or english in (*_UNITS, "last"):
            loose.setdefault(_stems(phrase), english)
            if len(phrase) > 2 and len(phrase[0]) < 3 and not re.match(_IS_UNSPACED, letters):
                loose.setdefault(_stems(phrase[1:]), english)  # after another preposition
        elif is_name:
            loose |= {(form,): english for form in _inflections(letters, language)}
    # German and its neighbours make one word of a month and its week: `Maiwoche`.
    single = [(phrase[0], english) for phrase, english in exact.items() if len(phrase) == 1]
    for week in (word for word, english in single if english == "week"):
        loose |= {(w + week,): f"week of {each}" for w, each in single if each.title() in MONTHS}
    return loose | exact


def _inflections(name: str, language: str) -> list[str]:
    """A long name may take a suffix. Where months are declined, the last letter may change."""
    forms = [name + "_" * size for size in range(1, 5) if len(name) > 4]
    months = {e.written.lower() for e in _entries(language) if e.english.title() in MONTHS}
    if len(months) > 1.5 * len(MONTHS):
        forms += [name[:-1] + vowel for vowel in "еіиюуeuiě"]
    return forms


@cache
def _entries(language: str) -> list[_Entry]:
    if not (data := _unmerged(language)):
        return []
    fields = data.get("date_fields", {})
    unlisted = (_Entry(each, key) for key, words in _UNLISTED.items() for each in words.split())
    names = list(_names(data))
    if joined := re.search(r"([^\W\da-zA-Z])MMMM", str(data.get("date_formats", {}).get("long"))):
        names += [each._replace(written=joined[1] + each.written) for each in names]  # in Hebrew
    return [*names, *_relative(fields), *_units(fields), *unlisted]


def _names(data: dict[str, Any]) -> Iterator[_Entry]:
    quarters = {number: f"q{number}" for number in range(1, 5)}
    kinds = {"months": dict(enumerate(MONTHS, 1)), "days": dict(enumerate(WEEKDAYS))}
    for width in ("wide", "abbreviated"):
        for kind, english in (kinds | {"quarters": quarters}).items():
            for context in data.get(kind, {}).values() if width == "wide" or kind != "days" else ():
                for number, name in context.get(width, {}).items():
                    mark = "." * (kind == "months" and width != "wide")
                    yield _Entry(name, english[number].lower() + mark, width != "wide")


def _relative(fields: dict[str, Any]) -> Iterator[_Entry]:
    weeks = fields.get("week", {}).get("relative", {})
    for unit in (*_UNITS[2:], *map(str.lower, WEEKDAYS)):
        named = fields.get(unit if unit in _UNITS else unit[:3], {}).get("relative", {})
        for step, written in named.items():
            if unit == "day" and abs(step) <= 2:
                yield _Entry(written, _NAMED_DAYS[step + 2])
            elif unit not in _UNITS and written.startswith(weeks.get(step, UNKNOWN)):
                yield _Entry(written, f"{unit} {_STEPS[step]} week")  # as 先週の月曜日
            elif step in _STEPS:
                yield _Entry(written, f"{_STEPS[step]} {unit}")


def _units(fields: dict[str, Any]) -> Iterator[_Entry]:
    """Takes patterns such as `vor {0} Tagen` apart.

    The words at either end that days and hours share mean `ago` or `hence`.
    """
    for direction, english in (("past", "ago"), ("future", "hence")):
        patterns = [
            (unit, _tokens(pattern.replace("{0}", " "))[1])
            for unit in _UNITS
            for pattern in fields.get(unit, {}).get(direction, {}).values()
            if "{0}" in pattern
        ]
        sample = [phrase for unit, phrase in patterns if unit in ("hour", "day")]
        before, after = _shared_start(sample), _shared_start([each[::-1] for each in sample])[::-1]
        yield _Entry(" ".join(after or before), english)
        for unit, phrase in patterns:
            name = " ".join(phrase).removeprefix(" ".join(before)).removesuffix(" ".join(after))
            yield _Entry(name, unit)


def _shared_start(phrases: list[Phrase]) -> list[str]:
    columns = zip(*phrases, strict=False)
    return [each[0] for each in takewhile(lambda column: len(set(column)) == 1, columns)]


@cache
def _numbers(language: str) -> dict[Phrase, str]:
    """Maps the small numbers, in every gender and case, to digits."""
    from unicode_rbnf import FormatPurpose, RbnfEngine

    found = {}
    with suppress(ValueError):  # CLDR has no such rules for this language
        engine = RbnfEngine.for_language(language)
        for purpose, form in ((FormatPurpose.CARDINAL, "#{}"), (FormatPurpose.ORDINAL, "{}th")):
            for number in range(1, 32):
                for text in engine.format_number(number, purpose).text_by_ruleset.values():
                    found[_tokens(text)[1]] = form.format(number)
    return found


@cache
def _month_numbers(language: str, in_full: bool) -> dict[str, int]:
    return {
        _plain(re.sub(r"^.*[ ’]", "", written).rstrip(".")): MONTHS.index(month) + 1
        for written, english, _ in _entries(language)
        if (month := english.rstrip("" if in_full else ".").title()) in MONTHS
    }


@lru_cache(maxsize=4)
def _tokens(text: str) -> tuple[list[re.Match[str]], Phrase]:
    found = list(re.finditer(_TOKEN, text))
    return found, tuple(
        _plain(each["digits"] or _in_digits(each["han"]) or each[0]) for each in found
    )


def _in_digits(numerals: str | None) -> str:
    """Reads a year such as `二〇二三`, or a day such as `二十二`."""
    tens, ten, ones = (numerals or "").partition("十")
    written = (tens or "一") + (ones or "〇") if ten else tens
    return "".join(str(int(unicodedata.numeric(each))) for each in written)


def _stems(phrase: Phrase) -> Phrase:
    return tuple(f"{word[:_STEM]}*" if len(word) >= _STEM else word for word in phrase)


def _plain(word: str) -> str:
    """Returns a word in lower case, without accents, and with ASCII's digits."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold().replace("ı", "i"))
    bare = (str(unicodedata.decimal(c, c)) for c in letters if not "\u0300" <= c <= "\u036f")
    return unicodedata.normalize("NFC", "".join(bare))
