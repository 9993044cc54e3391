"""Writes and reads dates in the apps' formats: Moment.js's in Obsidian, Joda-Time's in Logseq.

Names are read in any language. They are written as the Unicode CLDR has them, which differs from
Moment.js in full stops and capitals, so `like` takes those from the names that the app wrote.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Literal

from laplasd_indexer.syntax import cldr

Dialect = Literal["moment", "joda"]
MOMENT: Dialect = "moment"
JODA: Dialect = "joda"

_TOKEN = re.compile(
    r"\[([^\[]*)\]|\\(.)|([MDdQWw]o|DDDo|M{1,4}|D{1,4}|d{1,4}|Y{4,6}|YY?|y{1,4}|N{1,5}|S{1,9}"
    r"|[gG]{4,5}|gg|GG|ww?|WW?|hh?|HH?|kk?|mm?|ss?|ZZ?|zz?|[QEeAaXx])|(.)",
    re.DOTALL,
)
_MACRO = re.compile(r"\[[^\[]*\]|\\.|(LTS?|L{1,4}|l{1,4})")
_FROM_JODA = {"yyyy": "YYYY", "yy": "YY", "y": "YYYY", "do": "Do", "dd": "DD", "d": "D"}
_FROM_JODA |= {"EEEE": "dddd", "xxxx": "GGGG", "ww": "WW", "w": "W", "e": "E", "a": "A"}
_FROM_JODA |= dict.fromkeys(("EEE", "EE", "E"), "ddd")
_NAMES = {"MMMM": ("months", "wide"), "MMM": ("months", "abbreviated"), "dddd": ("days", "wide")}
_NAMES |= {"ddd": ("days", "abbreviated"), "dd": ("days", "short")}
_LETTER = r"[^\s\d,/_()\[\]-]"
_NAME = rf"(?:{_LETTER}{{1,5}} )??(?:{_LETTER}|\d){{1,20}}?(?:-feira)?"

# By language, the weekday on which a week begins, from Monday, and the day of January in week 1.
_ISO_WEEK = (0, 4)
_WEEKS = dict.fromkeys(("en", "pt", "zh_Hant", "ja", "ko", "id", "he", "hi", "bn", "th"), (6, 1))
_WEEKS |= dict.fromkeys(("tr", "ro", "bg", "hr", "sr", "sr_Latn", "sl"), (0, 1))
_WEEKS |= dict.fromkeys(("ar", "fa"), (5, 1))
# By language, what follows the number of a day and that of a week.
_ORDINALS = dict.fromkeys("de pl da no fi cs sk hu hr sr sr_Latn sl lv et".split(), (".", "."))  # noqa: SIM905
_ORDINALS |= dict.fromkeys(("es", "pt", "it"), ("º", "º"))
_ORDINALS |= dict.fromkeys(("vi", "id", "ro", "he", "th", "ar", "hi", "bn"), ("", ""))
_ORDINALS |= {"zh": ("日", "周"), "zh_Hant": ("日", "週"), "ja": ("日", ""), "ko": ("일", "주")}
_ORDINALS |= {"ru": ("-го", "-я"), "uk": ("-го", "-й"), "el": ("η", "η")}
_OTHER, _SAME_WORDS, _EXACT = range(3)
_STYLES: tuple[Callable[[str], str], ...] = (str, str.lower, str.capitalize)


class UnknownSpelling(ValueError):
    """It is not known how the app would write a token in this language."""


class DayFormat:
    """A format such as `YYYY/MM MMM/DD ddd`. `first_day` of the week counts from Monday."""

    def __init__(
        self, written: str, dialect: Dialect = MOMENT, language: str = "en", first_day: int = -1
    ) -> None:
        if dialect == JODA:
            written = re.sub(r"'([^']*)'|do|([A-Za-z])\2*", _from_joda, written)
        self.written, self.language, self._first_day = written, language, first_day
        expanded = _MACRO.sub(lambda m: _macro(m[1], language) if m[1] else m[0], written)
        self._has_macros = expanded != written
        self._pieces = [(t, a + b + c) for a, b, t, c in _TOKEN.findall(expanded)]
        self._tokens = [token for token, _ in self._pieces if token]
        self._pattern = re.compile(
            "".join(f"({_pattern(t)})" if t else re.escape(text) for t, text in self._pieces), re.I
        )
        is_declined = re.search(r"D[oD]?(?:\[[^\[\]]*\]|[\s.])+MMM", expanded)
        self._contexts = ("format", "stand-alone")[:: 1 if is_declined else -1]
        usual = _WEEKS.get(language, _ISO_WEEK)
        self._week = usual if first_day < 0 else (first_day, usual[1])
        self._seen: dict[str, dict[int, str]] = {}  # by token, the names that the app wrote
        self._zero, self._is_foreign = "0", False
        self.has_words = any(token in _NAMES or token[-1] == "o" for token in self._tokens)
        self.has_iso_weeks = any(token[0] == "W" for token in self._tokens)

    def parse(self, text: str) -> date | None:
        """Returns the day that a whole text names, or the first day of the week that it names."""
        if day := self._read(self._parts(text)):
            return day
        if self._has_macros and self.language == "en" and re.search(r"\d{4}", text):
            others = (day_format(self.written, MOMENT, each) for each in cldr.APP_LANGUAGES[1:])
            return next(filter(None, (each.parse(text) for each in others)), None)
        return None

    def format(self, day: date) -> str:
        if self._is_foreign:
            raise UnknownSpelling("the other notes' names are in an unknown language")
        moment = day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)
        text = "".join(self._written(t, moment) if t else text for t, text in self._pieces)
        return text.translate({ord("0") + n: ord(self._zero) + n for n in range(10)})

    def fits(self, text: str, day: date) -> bool:
        """Tells whether a format of one token gives this text for a day, in some language."""
        if self.written not in _NAMES or text.isdecimal():
            return self.format(day) == text
        (kind, width), index = _NAMES[self.written], _index(self.written, day)
        lists = (cldr.names(a, kind, b, width) for a in cldr.APP_LANGUAGES for b in self._contexts)
        return any(names[index].rstrip(".").lower() == text.lower() for names in lists)

    def start_of_week(self, day: date) -> date:
        return day - timedelta((day.weekday() - (0 if self.has_iso_weeks else self._week[0])) % 7)

    def like(self, names: Sequence[str], likely: Iterable[str] = ()) -> "DayFormat":
        """Returns this format in the language and the spelling of these names, newest first."""
        names = [name for name in names if self._has_macros or self._parts(name)]
        likely = filter(cldr.APP_LANGUAGES.__contains__, likely)
        best, most, has_weeks = self, list[int](), {"w", "ww"} & {*self._tokens}
        for language in dict.fromkeys([self.language, *likely, *cldr.APP_LANGUAGES]):
            taught = DayFormat(self.written, MOMENT, language, self._first_day)
            fits = [taught._learn(name) for name in reversed(names)][::-1]
            if fits > most:
                best, most = taught, fits
            if all(fit == _EXACT for fit in fits) or not (
                self._has_macros or self.has_words or has_weeks
            ):
                break
        best._is_foreign = self.has_words and len(most) > 1 and not any(most)
        return best

    def respelled(self, written: str) -> "DayFormat":
        """Returns another format in the language and the spelling of this one."""
        other = DayFormat(written, MOMENT, self.language, self._first_day)
        other._seen = {t: seen for t, seen in self._seen.items() if t[0] == "d"}
        return other

    def _learn(self, name: str) -> int:
        """Takes a name's spelling if it is in this language, and tells how well it fits that."""
        if not (day := self._read(parts := self._parts(name))):
            return _OTHER
        named = {token: _index(token, day) for token in parts.keys() & _NAMES}
        for token, index in named.items():
            if index not in cldr.meanings(parts[token], _NAMES[token][0], self.language):
                return _OTHER
        for token, index in named.items():
            self._seen.setdefault(token, {})[index] = parts[token]
        self._zero = next((chr(ord(c) - int(c)) for c in name if c.isdecimal()), "0")
        at = datetime(day.year, day.month, day.day)
        with suppress(UnknownSpelling):
            wrong = [t for t in parts if t[-1] in "ow" and self._written(t, at) != parts[t]]
            return _OTHER if "Do" in wrong else _SAME_WORDS if wrong else _EXACT
        return _OTHER

    def _parts(self, text: str) -> dict[str, str]:
        found = self._pattern.fullmatch(text) if len(text) < 300 else None
        return dict(zip(self._tokens, found.groups(), strict=True)) if found else {}

    def _read(self, parts: dict[str, str]) -> date | None:
        try:
            return self._day(parts) if parts else None
        except (ValueError, LookupError, OverflowError):
            return None

    def _day(self, parts: dict[str, str]) -> date:
        numbers: dict[str, int] = {}
        for token, text in parts.items():
            if token not in _NAMES and (digits := re.search(r"\d+", text)):
                century = (1900 if int(digits[0]) > 68 else 2000) * (token in ("YY", "gg", "GG"))
                unit = "DDD" if token[:3] == "DDD" else token[0].replace("y", "Y")
                numbers[unit] = int(digits[0]) + century
        for token in sorted(parts.keys() & _NAMES, reverse=True):
            unit = "M" if token[0] == "M" else "E"
            if unit not in numbers and not (token == "dd" and "D" in numbers):
                languages = (self.language, *cldr.APP_LANGUAGES)
                meant = (cldr.meanings(parts[token], _NAMES[token][0], each) for each in languages)
                numbers[unit] = next(filter(None, meant), [])[0] + 1
        if "DDD" in numbers:
            return date(numbers["Y"], 1, 1) + timedelta(numbers["DDD"] - 1)
        if numbers.keys() >= {"Y", "M", "D"}:
            return date(numbers["Y"], numbers["M"], numbers["D"])
        first, anchor = _ISO_WEEK if "W" in numbers else self._week
        january = date(numbers.get("G") or numbers.get("g") or numbers["Y"], 1, anchor)
        start = january - timedelta((january.weekday() - first) % 7)
        weekday = numbers.get("E", numbers.get("d", first + 1 + numbers.get("e", 0))) - 1
        return start + timedelta(
            (weekday - first) % 7, weeks=(numbers.get("W") or numbers["w"]) - 1
        )

    def _written(self, token: str, at: datetime) -> str:
        letter, width = token[0], len(token)
        if token in _NAMES:
            return self._name(token, _index(token, at))
        if token[-1] == "o":
            return _ordinal(int(self._written(token[:-1], at)), letter, self.language)
        if letter in "AaNZz":
            half = cldr.half_days(self.language)[at.hour // 12]
            zone = f"{at if at.tzinfo else at.astimezone():%z}" if letter == "Z" else ""
            texts = {"A": half, "a": half.lower(), "Z": f"{zone[:3]}:{zone[3:]}", "ZZ": zone}
            return texts.get(token, "Anno Domini" if token == "NNNN" else "AD" * (letter == "N"))
        if letter == "S":
            return f"{at.microsecond // 1000:03}".ljust(width, "0")[:width]
        if letter in "Xx":
            return str(int(at.timestamp() * (1000 if letter == "x" else 1)))
        if token[:3] == "DDD":
            return f"{at.timetuple().tm_yday:0{3 if width == 4 else 1}}"
        first, anchor = _ISO_WEEK if letter in "WG" else self._week
        # A week belongs to the year in which the day lies that week 1 must have in January.
        deciding = (
            at + timedelta(7 - anchor - (at.weekday() - first) % 7) if letter in "WGwg" else at
        )
        numbers = {"M": at.month, "D": at.day, "Q": (at.month + 2) // 3, "E": at.isoweekday()}
        numbers |= {"d": at.isoweekday() % 7, "e": (at.weekday() - first) % 7, "H": at.hour}
        numbers |= {"h": at.hour % 12 or 12, "k": at.hour or 24, "m": at.minute, "s": at.second}
        numbers |= dict.fromkeys("Ww", (deciding.timetuple().tm_yday + 6) // 7)
        text = f"{numbers.get(letter, deciding.year):0{width}}"
        return text[-2:] if width == 2 and letter != "y" else "+" * (width == 6) + text

    def _name(self, token: str, index: int) -> str:
        """Takes a name that was seen, or else from the list that has most of those that were."""
        seen = self._seen.get(token, {})
        lists = _spellings(token, self.language, self._contexts)
        if not seen:  # as for each date that Logseq links to, so no other list is worked out
            return next(lists)[index]
        best = max(lists, key=lambda names: sum(names[n] == text for n, text in seen.items()))
        return seen.get(index) or best[index]


day_format = lru_cache(maxsize=256)(DayFormat)


def _from_joda(found: re.Match[str]) -> str:
    return f"[{found[1]}]" if found[1] is not None else _FROM_JODA.get(found[0], found[0])


def _pattern(token: str) -> str:
    if token in _NAMES or token[0] in "AaN":
        return _NAME
    if token[-1] == "o":
        return r"\d{1,3}[-:']?[^\s\d,/_-]{0,4}?"
    if token[0] in "Zz":
        return r"[-+]\d\d:?\d\d" if token[0] == "Z" else ""
    digits = {"DDD": "1,3", "DDDD": "3", "Y": "4", "y": "4", "X": "1,12", "x": "1,15"}
    return rf"\+?\d{{{digits.get(token, len(token) if token[1:] else '1,2')}}}"


def _index(token: str, day: date) -> int:
    return day.month - 1 if token[0] == "M" else day.weekday()


def _spellings(token: str, language: str, contexts: Sequence[str]) -> Iterator[list[str]]:
    """Yields each way to write the months or the weekdays, the likeliest first."""
    kind, width = _NAMES[token]
    full = cldr.names(language, kind, contexts[0], "wide")
    lists = [cldr.names(language, kind, context, width) for context in contexts]
    if width != "wide":
        lists += [[name[:size] for name in full] for size in (len(token), 3, 2, 1)]
    for names in lists:
        bare = [name.rstrip(".") for name in names]
        dotted = [name + "." * (name != whole) for name, whole in zip(bare, full, strict=True)]
        is_dotted = language in ("es", "nl") and len(token) == 3
        for each in (bare if token == "dd" else dotted if is_dotted else names, bare, dotted):
            yield from (list(map(style, each)) for style in _STYLES)


def _ordinal(number: int, letter: str, language: str) -> str:
    last = 0 if number % 100 // 10 == 1 else number % 10
    irregular = {
        "en": {1: "st", 2: "nd", 3: "rd"}.get(last, "th"),
        "fr": ("re" if letter in "Ww" else "er") if number == 1 else "e" * (letter != "D"),
        "nl": "ste" if number in (1, 8) or number >= 20 else "de",
        "sv": ":a" if last in (1, 2) else ":e",
    }
    language = language.removesuffix("_GB")
    if language in _ORDINALS:
        return f"{number}{_ORDINALS[language][letter in 'Ww']}"
    if language not in irregular:
        raise UnknownSpelling(f"the ordinal numbers of the language `{language}` are unknown")
    return f"{number}{irregular[language]}"


def _macro(token: str, language: str) -> str:
    """Spells out a language's own format, such as `LL`."""
    clock = "h:mm A" if language == "en" else "HH:mm"
    if token[:2] == "LT":
        return clock.replace("mm", "mm:ss") if token == "LTS" else clock
    is_short, is_padded = len(token) == 1, token == "L"
    letters = {"y": "YYYY", "d": "DD" if is_padded else "D"}
    letters["M"] = "M" * (1 + is_padded) if is_short else "MMM" + "M" * token.isupper()

    def translated(found: re.Match[str]) -> str:
        is_number = found[0] == "M" and not is_short  # as in 3月
        return "M" if is_number else letters.get(found[2]) or f"[{found[1] or ''}]"

    written = cldr.date_pattern(language, "short" if is_short else "long")
    day = re.sub(
        r"'([^']*)'|([A-Za-z])\2*", translated, re.sub(r"\s", " " * (not is_short), written)
    )
    weekday = f"ddd{'d' * token.isupper()}, " * (len(token) == 4)
    return weekday + day + f" {clock}" * (len(token) > 2)
