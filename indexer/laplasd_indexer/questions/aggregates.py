"""Answers counts, totals and superlatives from the notes' fields, tags, folders and types.

It answers only if it can place every word of the question. So "how many books did I read?" is
counted, and "how many books fit on the shelf?" is left to the passages.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from laplasd_indexer.names import comparable, members
from laplasd_indexer.questions import measures, wording
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.measures import Cue
from laplasd_indexer.questions.scopes import Catalogue, Group, Groups, Name, Place, has, joined
from laplasd_indexer.results import Answer, Passage
from laplasd_indexer.search.languages import language_of
from laplasd_indexer.search.vocabulary import subject_words
from laplasd_indexer.syntax import dates
from laplasd_indexer.syntax.comparisons import amount, in_order, is_date
from laplasd_indexer.syntax.periods import Period, Unreadable

MAX_WORDS = 8
MAX_RANKED, MAX_COUNTED, MAX_LISTED = 10, 20, 200  # rows
MAX_LINE = 500
LIKELIEST = 3  # the notes in which a sentence may give the count

_AFTER_A_NUMBER = re.compile(
    r"\b(?:(?!\d{4}\b)\d++(?:[.,]\d+)*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
    r" ((?:\w{3,} )?\w+)",
    re.IGNORECASE,
)


class Value(NamedTuple):
    entity: str
    number: float  # for a date, its instant
    unit: str  # or "date"
    written: str
    place: Place | None


def aggregate(
    view: BaseView, question: str, now: datetime, keep: Callable[[str], bool], likeliest: list[str]
) -> Answer | None:
    """Returns None if the question asks for no such thing, or does not fit the vault's fields."""
    question = re.sub(r"\b(?:of|from) (?=\d{4}\W*$)", "in ", question)
    mention = wording.time_named(question, now, view.corpus.languages)
    if isinstance(mention, Unreadable):
        return None
    rest = f"{question[: mention.start]} {question[mention.end :]}" if mention else question
    rest = rest.lower()
    if found := measures.cue_in(rest):
        cue, before, after = found
    elif listing := re.match(wording.ALL_OF_A_KIND, rest.strip(" ?!.")):
        cue, before, after = Cue("list", "", ""), "", listing["kind"] or listing["listed"]
    else:
        return None
    # The cue is left in, since it helps to tell the language.
    language = language_of(question, view.corpus.languages)
    first, last = (subject_words(part, {}, language) for part in (after, before))
    words = [*first, *last] if cue.aim == "count" else [*last, *first]
    if len(words) > MAX_WORDS or measures.QUALIFIERS.search(rest):
        return None
    reading = _Reading(view, Catalogue(view, language, keep), cue)
    if not reading.place(words, rest):
        return None
    if mention and not reading.narrow_to(mention.period):
        return None
    if cue.aim in ("highest", "lowest"):
        return reading.ranking()
    return reading.total() if reading.is_total else reading.count(likeliest)


class _Reading:
    """What the words of one question turn out to mean: which notes, and which field of them."""

    def __init__(self, view: BaseView, catalogue: Catalogue, cue: Cue) -> None:
        self._view, self._catalogue, self._cue = view, catalogue, cue
        self._members: dict[str, Place | None] = dict.fromkeys(catalogue.entities)
        self._scope: list[str] = []  # how the members were chosen
        self._fields: list[Name] = []  # the words that name a field
        self._verbs: list[Name] = []  # they only choose among fields, as `read` does `pagesRead`
        self._counted: Name = ()
        self._period: Period | None = None
        self._has_kind = False
        self.is_total = cue.aim == "total"

    def place(self, words: list[str], question: str) -> bool:
        """Gives each word a meaning, or returns False. Kinds come first, as they narrow most."""
        catalogue, only = self._catalogue, ""
        for hint, start in ((measures.TAGGED, "tagged"), (measures.IN_FOLDER, "in ")):
            others = [word for word in words if not self._is_among(word, hint)]
            words, only = (others, start) if 0 < len(others) < len(words) else (words, only)
        self._counted = catalogue.name(words[0]) if words else ()
        # A topic is sought in the text, even if it is a tag too.
        before, *after = measures.ABOUT.split(question, maxsplit=1)
        topics = [w for w in words if after and w not in before and not self._is_verb(w)]
        words = [word for word in words if word not in topics]

        notes = measures.NOTES + " day" * (self._cue.aim != "count")
        no_kinds = catalogue.names(f"{notes} page")
        words = self._narrow_by(words, lambda n: None if n in no_kinds else catalogue.kind(n, only))
        if only and not self._scope:
            return False
        # Logseq calls notes pages, but a book has pages too.
        notes += " page" * (not self._named(catalogue.name("page")))
        others = [word for word in words if not self._is_among(word, notes)]
        self._has_kind = bool(self._scope) or others != words
        words = [word for word in others if not self._takes_as_field(word, exactly=True)]
        words = self._narrow_by(words, lambda name: joined(self._by_value.get(name, {})))
        return all(self._places(word, question) for word in words) and all(
            self._narrow(catalogue.mentioning(word)) for word in topics
        )

    def _places(self, word: str, question: str) -> bool:
        """Places a word that is not the whole name of a kind, a field or a value."""
        catalogue, among, name = self._catalogue, list(self._members), self._catalogue.name(word)
        if self._is_verb(word):
            self._verbs.append(name)
            return True
        if word.isdigit() or self._takes_as_field(word, exactly=False):
            return not word.isdigit()
        is_count = self._cue.aim in ("count", "list") and not self.is_total
        if not (self._has_kind or self._fields):  # then this word says what is counted or compared
            self._has_kind = True
            return self._narrow(catalogue.titled(name, word, among, dated=is_count))
        having = (groups for its, groups in self._by_value.items() if has(its, name))
        group = joined({key: its for groups in having for key, its in groups.items()})
        if measures.WITH.search(question):
            group = group or catalogue.mentioning(word)
        elif not is_count:
            group = group or catalogue.titled(name, word, among)
        return self._narrow(group)

    def _is_verb(self, word: str) -> bool:
        return self._is_among(word, measures.OWNING) or bool(measures.ABOUT.fullmatch(word))

    def _is_among(self, word: str, words: str) -> bool:
        return self._catalogue.name(word) in self._catalogue.names(words)

    def _narrow_by(self, words: list[str], group_of: Callable[[Name], Group | None]) -> list[str]:
        """Narrows by each longest run of words that names a group. Returns the other words."""
        others, start = [], 0
        while start < len(words):
            for end in range(len(words), start, -1):
                run = " ".join(words[start:end])
                if not run.isdigit() and self._narrow(group_of(self._catalogue.name(run))):
                    start = end
                    break
            else:
                others.append(words[start])
                start += 1
        return others

    def _narrow(self, group: Group | None) -> bool:
        if group is None or self._members.keys().isdisjoint(group.members):
            return False
        kept = (each for each in self._members.items() if each[0] in group.members)
        self._members = {entity: group.members[entity] or place for entity, place in kept}
        self._scope.append(group.description)
        for stale in ("_keys", "_by_value"):
            vars(self).pop(stale, None)
        return True

    def _takes_as_field(self, word: str, *, exactly: bool) -> bool:
        name = self._catalogue.name(word)
        if not (name in self._keys.values() if exactly else self._named(name)):
            if not (exactly and (key := self._key_in(word))):
                return False
            self._counted, name = (self._keys[key],) * 2
        self._fields.append(name)
        is_counted = name == self._counted or self._cue.measure == measures.PRICE
        self.is_total |= self._cue.aim == "count" and is_counted
        return True

    def _key_in(self, unit: str) -> str | None:
        """Returns the key whose values are in a unit, as `distance` is for "how many km?"."""
        _, unit = amount(f"1 {unit}") or (0, "")
        measured = (key for key in self._keys if any(v.unit == unit for v in self._values(key)))
        return next(measured, None) if unit and self._scope else None

    @cached_property
    def _by_value(self) -> dict[Name, Groups]:
        return self._catalogue.values(self._members)

    @cached_property
    def _keys(self) -> dict[str, Name]:
        """The members' keys with their names, the commonest first."""
        fields = [
            (key, stated.field.key)
            for entity in self._members
            for key, stated in self._view.folded(entity).winners.items()
        ]
        counts = Counter(key for key, _ in fields)
        fields.sort(key=lambda each: (-counts[each[0]], each))
        return {key: self._catalogue.name(written) for key, written in fields}

    def _named(self, *names: Name) -> list[str]:
        """Returns the keys that these words may name, the likeliest first."""
        keys = self._keys

        def misfit(key: str) -> tuple[int, int]:
            return -sum(has(keys[key], name) for name in (*names, *self._verbs)), len(keys[key])

        found = sorted((k for k in keys if any(has(keys[k], name) for name in names)), key=misfit)
        for measure in () if found else (measures.RATING, measures.PRICE, measures.PAID):
            if not set(names).isdisjoint(self._catalogue.names(measure)):
                return self._measuring(measure)
        return found

    def _measuring(self, measure: str) -> list[str]:
        """Returns the keys for a measure: `pages`, then `totalPages`, then `pagesRead`."""
        keys, names = self._keys, self._catalogue.names(measure)
        found = [(key, its, name) for name in names for key, its in keys.items() if has(its, name)]
        found.sort(key=lambda each: (each[1] != each[2], each[1][-1:] != each[2][-1:]))
        return [key for key, _, _ in found]

    def _values(self, key: str) -> list[Value]:
        """Returns the members' numbers or dates under a key. Without one, their own dates."""
        found, held = [], list[tuple[str, str, Place | None]]()
        for entity in self._members:
            stated = self._catalogue.stated(entity, key)
            texts: list[tuple[str, Place | None]] = [
                (text, (path, field.line))
                for path, field in stated
                for text in members(field.value)
                if not isinstance(field.value, dict)
            ]
            if key in ("", "date") and not texts:
                texts = [(self._catalogue.day(entity), None)]
            held += ((entity, text, place) for text, place in texts)
        ranks = in_order(["".join(comparable(text)) for _, text, _ in held])
        for (entity, text, place), rank in zip(held, ranks, strict=True):
            if measured := (rank[1], "date") if is_date(rank) else amount(text):
                found.append(Value(entity, measured[0], measured[1], text, place))
        return found

    def _first_with_values(
        self, keys: Iterable[str], *, dated: bool | None
    ) -> tuple[str, list[Value]]:
        for key in keys:
            values = [v for v in self._values(key) if dated in (None, v.unit == "date")]
            if values:
                stated = (s for v in values for s in self._catalogue.stated(v.entity, key))
                return next((field.key for _, field in stated), "date"), values
        return "", []

    def _dates(self) -> tuple[str, list[Value]]:
        """Returns when each member was done: by the field asked for, or else by a usual one."""
        keys, names = self._keys, self._catalogue.names(measures.WHEN) if self._scope else []
        usual = [key for name in names for key in keys if keys[key] == name]
        return self._first_with_values([*self._named(*self._fields), *usual, ""], dated=True)

    def narrow_to(self, period: Period) -> bool:
        key, values = self._dates()
        first, last = period.first_day.isoformat(), period.last_day.isoformat()
        undated = len(self._members) - len({v.entity for v in values}) if self._scope else 0
        self._period = period
        self._fields = [name for name in self._fields if not has(self._catalogue.name(key), name)]
        within = [v for v in values if first <= (dates.day_of(v.number) or "") <= last]
        self._members = {v.entity: v.place or self._members[v.entity] for v in within}
        days = f"on {first}" if first == last else f"from {first} to {last}"
        self._scope.append(f"with “{key}” {days}" + f" ({undated:,} without one)" * bool(undated))
        return bool(values)

    def count(self, likeliest: list[str]) -> Answer | None:
        """A field that the question names must be set, as `read` for "… have I read?"."""
        if not self._has_kind and not (self._cue.aim == "list" and self._scope):
            return None
        for key in self._named(*self._fields)[:1]:
            stated = {e: self._catalogue.stated(e, key)[:1] for e in self._members}
            self._members = {
                entity: (path, field.line)
                for entity, its in stated.items()
                for path, field in its
                if comparable(field.value) not in ([], [""], ["false"], ["no"])
            }
            self._scope.append(f"with “{key}” set")
        found = [Value(e, 0, "", "", self._members[e]) for e in self._view.by_label(self._members)]
        if self._cue.aim == "list":
            return self._answer([], "", found, MAX_LISTED) if found else None
        answer = self._answer([f"{self._notes(len(found))}."], "", found, MAX_COUNTED)
        is_of_notes = self._counted in self._catalogue.names(f"{measures.NOTES} page")
        for passage in islice(self._sentences(likeliest), 0 if is_of_notes else 1):
            answer.rows.insert(1, f"A note says: {passage.text} ({passage.path}:{passage.line})")
            answer.passages.insert(0, passage)
        return answer

    def total(self) -> Answer | None:
        key, values, notice = self._measured(dated=False)
        if not values:
            return None
        unit = next((f" {value.unit}" for value in values if value.unit), "")
        in_days = unit == " min" and all(value.number % 1440 == 0 for value in values)
        size, unit = (1440, " days") if in_days else (1, unit)
        total = f"{sum(value.number for value in values) / size:,.2f}".removesuffix(".00")
        total = total.removesuffix("0") if "." in total and unit[-1:] not in (*"$€£",) else total
        notes = self._notes(len({value.entity for value in values}))
        return self._answer(
            [f"Total “{key}”: {total}{unit}, in {notes}.{notice}"], key, values, MAX_COUNTED
        )

    def ranking(self) -> Answer | None:
        is_highest, is_by_date = (
            self._cue.aim == "highest",
            self._cue.measure in (measures.WHEN, measures.AGE),
        )
        key, values, notice = self._measured(dated=None)
        if not values or (is_by_date and not (self._has_kind or self._fields)):
            return None
        values.sort(key=lambda value: value.number, reverse=is_highest)
        best = {value.entity: value for value in values[::-1]}
        values = [value for value in values if best[value.entity] is value]
        words = ("Earliest", "Latest") if values[0].unit == "date" else ("Lowest", "Highest")
        ties = sum(value.number == values[0].number for value in values)
        head = f"{words[is_highest]} “{key}”: {values[0].written}, "
        head += f"in {ties:,} of " if ties > 1 else "among "
        head += f"{self._notes(len(values))}."
        return self._answer([head + notice], key, values, MAX_RANKED)

    def _measured(self, *, dated: bool | None) -> tuple[str, list[Value], str]:
        """Returns the field, its values in the commonest unit, and a word about any others."""
        measure = self._cue.measure
        keys = self._named(*self._fields)
        if measure == measures.WHEN:
            key, values = self._dates()
        else:
            is_by_age = measure == measures.AGE
            keys = keys or self._measuring(measure) + [""] * is_by_age
            key, values = self._first_with_values(keys, dated=dated)
        units = Counter(value.unit for value in values if value.unit)
        usual = max(sorted(units), key=units.__getitem__, default="")
        kept = [v for v in values if v.unit == usual or (not v.unit and usual != "date")]
        order = {entity: n for n, entity in enumerate(self._view.by_label(self._members))}
        others = len(values) - len(kept)
        notice = f" Left out for another unit: {others:,}." * bool(others)
        stating = {e for e in self._members if any(comparable(self._view.value_of(e, key)))}
        if unread := len(stating - {value.entity for value in values}):
            notice += f" Left out as unreadable: {unread:,}."
        return key, sorted(kept, key=lambda value: order[value.entity]), notice

    def _sentences(self, likeliest: list[str]) -> Iterator[Passage]:
        """Yields the lines that put a number before what is counted, as in "I read 12 books"."""
        view, year = self._view, str(self._period.first_day.year) if self._period else ""
        for path in filter(view.facts, likeliest[:LIKELIEST]):
            for number, line in enumerate(view.tree(path).lines, 1):
                counted = map(self._catalogue.name, _AFTER_A_NUMBER.findall(line))
                is_then = year in f"{line} {path} {self._catalogue.day(path)}"
                if is_then and any(has(name, self._counted) for name in counted):
                    yield self._passage((path, number))

    def _notes(self, count: int) -> str:
        return f"{count:,} note{'s' * (count != 1)} {', '.join(self._scope)}".strip()

    def _answer(self, rows: list[str], key: str, values: list[Value], most: int) -> Answer:
        view, shown = self._view, values[:most]
        cards = {value.entity: view.card(value.entity) for value in shown}
        for value in shown:
            card = cards[value.entity]
            path, line = value.place or (card.path, card.line)
            flags = "".join(f" [{flag}]" for flag in card.flags if flag != "open")
            rows.append(
                f"{card.label} ({path}:{line}){flags}" + f"  {key}: {value.written}" * bool(key)
            )
        rows += [f"… and {len(values) - most:,} more."] * (len(values) > most)
        passages = [self._passage(value.place) for value in shown[:MAX_COUNTED] if value.place]
        return Answer("match", list(cards.values()), rows, passages)

    def _passage(self, place: Place) -> Passage:
        """Returns a line, with the items that follow it if it is a key that has a list."""
        view, (path, line) = self._view, place
        lines, end = view.tree(path).lines, line
        while view.line(path, line).rstrip().endswith(":") and re.match(
            r"\s*- ", view.line(path, end + 1)
        ):
            end += 1
        text = "\n".join(lines[line - 1 : end]).strip()[:MAX_LINE]
        date, flags = view.date_of(path), view.flags(path)
        return Passage(path=path, line=line, end_line=end, text=text, date=date, flags=flags)
