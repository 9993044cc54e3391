"""Relative dates, read against a fixed Wednesday."""

import random
import subprocess
import sys
from datetime import date, datetime, timedelta, timezone

import pytest
from babel.dates import format_date, format_skeleton, format_timedelta

from laplasd_indexer.syntax.cldr import LANGUAGES
from laplasd_indexer.syntax.dates import AmbiguousDate, day_within, leading_day
from laplasd_indexer.syntax.periods import find_period, mention_in, read_period

NOW = datetime(2026, 3, 11, 15, 30)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("today", "2026-03-11..2026-03-11"),
        (" Yesterday ", "2026-03-10..2026-03-10"),
        ("the day before yesterday", "2026-03-09..2026-03-09"),
        ("tomorrow", "2026-03-12..2026-03-12"),
        ("last week", "2026-03-02..2026-03-08"),
        ("last-week", "2026-03-02..2026-03-08"),
        ("this week", "2026-03-09..2026-03-15"),
        ("this month", "2026-03-01..2026-03-31"),
        ("last month", "2026-02-01..2026-02-28"),
        ("last quarter", "2025-10-01..2025-12-31"),
        ("next year", "2027-01-01..2027-12-31"),
        ("3 days ago", "2026-03-08..2026-03-08"),
        ("10-days-ago", "2026-03-01..2026-03-01"),
        ("a week ago", "2026-03-04..2026-03-04"),
        ("three months ago", "2025-12-11..2025-12-11"),
        ("16 hours ago", "2026-03-10..2026-03-10"),
        ("in 2 weeks", "2026-03-25..2026-03-25"),
        ("the past week", "2026-03-04..2026-03-11"),
        ("in the last 30 days", "2026-02-09..2026-03-11"),
        ("next 7 days", "2026-03-11..2026-03-18"),
        ("in March", "2026-03-01..2026-03-31"),
        ("April", "2025-04-01..2025-04-30"),
        ("last March", "2025-03-01..2025-03-31"),
        ("last January", "2026-01-01..2026-01-31"),
        ("next January", "2027-01-01..2027-01-31"),
        ("February last year", "2025-02-01..2025-02-28"),
        ("Sept. 2024", "2024-09-01..2024-09-30"),
        ("March 12", "2025-03-12..2025-03-12"),
        ("the 4th of March", "2026-03-04..2026-03-04"),
        ("Monday, March 4th, 2024", "2024-03-04..2024-03-04"),
        ("Friday", "2026-03-06..2026-03-06"),
        ("last Wednesday", "2026-03-04..2026-03-04"),
        ("this Friday", "2026-03-13..2026-03-13"),
        ("next Monday", "2026-03-16..2026-03-16"),
        ("last weekend", "2026-03-07..2026-03-08"),
        ("2025", "2025-01-01..2025-12-31"),
        ("2024-02", "2024-02-01..2024-02-29"),
        ("2024/2/3", "2024-02-03..2024-02-03"),
        ("2026-W01", "2025-12-29..2026-01-04"),
        ("Q2 2025", "2025-04-01..2025-06-30"),
        ("the week of 12 February 2024", "2024-02-12..2024-02-18"),
        ("the second week of May 2024", "2024-05-06..2024-05-12"),
        ("the last week of February 2025", "2025-02-22..2025-02-28"),
        ("week 7 of 2024", "2024-02-12..2024-02-18"),
        ("the first quarter of 2024", "2024-01-01..2024-03-31"),
        ("Monday last week", "2026-03-02..2026-03-02"),
        ("March 3-9, 2024", "2024-03-03..2024-03-09"),
        ("from 20 December to 5 January 2024", "2023-12-20..2024-01-05"),
        ("12.02.2024", "2024-02-12..2024-02-12"),
        ("letzte Woche", "2026-03-02..2026-03-08"),
        ("hier", "2026-03-10..2026-03-10"),
        ("先月", "2026-02-01..2026-02-28"),
        ("vor drei Tagen", "2026-03-08..2026-03-08"),
        ("last week..yesterday", "2026-03-02..2026-03-10"),
    ],
)
def test_a_period_covers_its_days(text, days):
    assert read_period(text, NOW).condition() == days


@pytest.mark.parametrize(
    "text",
    [
        "",
        "soon",
        "out",
        "main",
        "v2024",
        "03/04/2026",
        "February 30",
        "2026-13",
        "9999 years ago",
        "today or so",
        "HEAD~3",
        "٣",
    ],
)
def test_other_text_is_no_period(text):
    assert read_period(text, NOW) is None


def test_a_due_date_looks_ahead():
    assert read_period("Friday", NOW, ahead=True).condition() == "2026-03-13..2026-03-13"
    assert read_period("April", NOW, ahead=True).condition() == "2026-04-01..2026-04-30"
    assert read_period("December", NOW, ahead=True).condition() == "2025-12-01..2025-12-31"


def test_after_and_before_exclude_the_period():
    week = read_period("last week", NOW)
    assert [week.condition(each) for each in (">", ">=", "<", "<=")] == [
        *(">2026-03-08", ">=2026-03-02", "<2026-03-02", "<=2026-03-08")
    ]


def test_days_begin_in_the_zone_of_now():
    tokyo = timezone(timedelta(hours=9))
    assert read_period("today", NOW.replace(tzinfo=tokyo)).start == datetime(
        2026, 3, 11, tzinfo=tokyo
    )


@pytest.mark.parametrize(
    ("sentence", "words", "days"),
    [
        ("What did I write last week?", "last week", "2026-03-02..2026-03-08"),
        ("who came to yesterday's meeting", "yesterday's", "2026-03-10..2026-03-10"),
        ("May I see what I read in May?", "in May", "2025-05-01..2025-05-31"),
        ("what did I cook two weeks ago", "two weeks ago", "2026-02-23..2026-03-01"),
        ("books since January, please", "since January", "2026-01-01..9999-12-29"),
        ("trips before 2025", "before 2025", "1900-01-01..2024-12-31"),
        ("runs between 2 and 9 March", "between 2 and 9 March", "2026-03-02..2026-03-09"),
        ("the last two weeks of May 2024", "of May 2024", "2024-05-01..2024-05-31"),
        ("on the weekend of 4 May 2024", "of 4 May 2024", "2024-05-04..2024-05-04"),
        ("from January to February", "from January to February", "2026-01-01..2026-02-28"),
        ("what happened on 8 May, 2023?", "on 8 May, 2023", "2023-05-08..2023-05-08"),
    ],
)
def test_a_period_is_found_in_a_question(sentence, words, days):
    period, start, end = find_period(sentence, NOW)
    assert (sentence[start:end], period.condition()) == (words, days)


@pytest.mark.parametrize(
    "sentence",
    ["may I march", "Sunday roast", "port 2019", "v1.2026-03", "todays", "a weekend bag"],
)
def test_ordinary_words_are_no_period(sentence):
    assert find_period(sentence, NOW) is None


@pytest.mark.parametrize(
    ("language", "sentence", "days"),
    [
        ("de", "Was lief in der Woche vom 12. Februar 2024?", "2024-02-12..2024-02-18"),
        ("de", "Was lief in der letzten Woche?", "2026-03-02..2026-03-08"),
        ("de", "Was lief in den letzten 7 Tagen?", "2026-03-04..2026-03-11"),
        ("de", "Was war gestern mit Jan?", "2026-03-10..2026-03-10"),
        ("de", "Was war von Januar bis März 2024?", "2024-01-01..2024-03-31"),
        ("de", "Was ist seit März neu?", "2026-03-01..9999-12-29"),
        ("de", "Was war in der zweiten Maiwoche 2024?", "2024-05-06..2024-05-14"),
        ("de", "Was ist hier los?", None),
        ("en", "Was war im Mai 2024?", "2024-05-01..2024-05-31"),
        ("fr", "Qu'ai-je fait hier ?", "2026-03-10..2026-03-10"),
        ("fr", "Et du 1er au 9 août 2023 ?", "2023-08-01..2023-08-09"),
        ("fr", "Et la dernière semaine de février 2025 ?", "2025-02-22..2025-02-28"),
        ("fr", "Qui ouvre le port 2019 ?", None),
        ("es", "¿Qué leí en agosto de 2025?", "2025-08-01..2025-08-31"),
        ("es", "¿Qué vi en el mar?", None),
        ("pt", "O que fiz na segunda semana de maio de 2024?", "2024-05-06..2024-05-14"),
        ("pt", "Como uso o set ou o out?", None),
        ("it", "Cosa ho fatto la settimana scorsa?", "2026-03-02..2026-03-08"),
        ("it", "Non ho mai visto Roma", None),
        ("ru", "Что я делал в мае?", "2025-05-01..2025-05-31"),
        ("ru", "Что было за прошлую неделю?", "2026-03-02..2026-03-08"),
        ("pl", "Co robiłem w marcu 2024?", "2024-03-01..2024-03-31"),
        ("fi", "Mitä tein toukokuussa 2024?", "2024-05-01..2024-05-31"),
        ("ja", "2021年11月の第2週は？", "2021-11-08..2021-11-14"),
        ("ja", "先週の月曜日は？", "2026-03-02..2026-03-02"),
        ("ja", "５月に何をした？", "2025-05-01..2025-05-31"),
        ("ja", "Node 2019のポートは？", None),
        ("zh", "2023年3月最后一周呢？", "2023-03-25..2023-03-31"),
        ("zh", "我三天前做了什么？", "2026-03-08..2026-03-08"),
        ("ko", "2023년 3월 14일에 뭐 했지?", "2023-03-14..2023-03-14"),
        ("en", "how do I set out for the mar?", None),
    ],
)
def test_a_question_is_read_in_its_own_language(language, sentence, days):
    found = mention_in(sentence, NOW, spoken=[language])
    assert (found and found.period.condition()) == days


@pytest.mark.parametrize(
    ("sentence", "notice"),
    [
        ("what happened on the 31st of February?", "“on the 31st of February” is not in the"),
        ("what did I do around Easter?", "“around Easter” is no date"),
        ("notes of 03/04/2024", "could be day or month first"),
        ("Was war am 31. Juni 2024?", "“31. Juni 2024” is not in the"),
    ],
)
def test_a_date_that_cannot_be_read_is_named(sentence, notice):
    assert notice in mention_in(sentence, NOW, spoken=["de", "en"]).notice(sentence)
    assert find_period(sentence, NOW) is None


@pytest.mark.parametrize("language", LANGUAGES)
def test_what_babel_writes_is_read_back(language):
    chance = random.Random(language)

    def days_of(text):
        found = mention_in(text, NOW, spoken=[language])
        return found and (found.period.first_day, found.period.last_day)

    for _ in range(12):
        day = date(1990, 1, 1) + timedelta(chance.randrange(15_000))
        for style in ("full", "long", "medium"):
            text = format_date(day, style, language)
            assert days_of(text) == (day, day) or (day.day <= 12 and "/" in text), text
            # A property has no language, and Polish and Croatian share the names of months.
            if language not in ("hr", "lv", "th", "ar"):
                try:
                    assert leading_day(text) == day.isoformat(), text
                except AmbiguousDate:
                    assert "/" in text
        month = format_skeleton("yMMMM", day, locale=language)
        assert days_of(month)[0] == day.replace(day=1), month
        count = chance.randrange(3, 7)
        ago = format_timedelta(timedelta(-count), threshold=1, add_direction=True, locale=language)
        assert days_of(ago) == (NOW.date() - timedelta(count),) * 2, ago


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("Log/Sitzung-2026-06-28-b.md", "2026-06-28"),
        ("2015/july-23.md", "2015-07-23"),
        ("2024/02/12.md", "2024-02-12"),
        ("202402121530 Idea.md", "2024-02-12"),
        ("Réunion du 3 août 2023.md", "2023-08-03"),
        ("2024年2月12日.md", "2024-02-12"),
        ("Backup 2024-02-12/Idea.md", None),
        ("iPad 11 Pro 2024.md", None),
        ("03-04-2026.md", None),
    ],
)
def test_a_name_may_hold_a_day(name, day):
    assert day_within(name) == day


def test_english_dates_load_no_other_language():
    program = """
import sys, datetime
from laplasd_indexer.syntax import dates, periods
assert dates.leading_day("Monday, 4 March 2024") and not dates.leading_day("Plans for 2024")
assert periods.find_period("what did I do in May 2024?", datetime.datetime.now())
assert not {"babel", "unicode_rbnf"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
