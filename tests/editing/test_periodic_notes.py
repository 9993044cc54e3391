import json
from datetime import date, datetime

import pytest

from laplasd.editing import daily
from laplasd.editing.periodic import Series, Week
from laplasd.errors import LaplasdError
from laplasd_indexer.dates import JODA, day_format
from support import view_of

DAY, NOW = date(2026, 3, 3), datetime(2026, 3, 3, 15, 4, 5)
CORE, PERIODIC = ".obsidian/daily-notes.json", ".obsidian/plugins/periodic-notes/data.json"


def vault(*notes, **files):
    texts = {path: v if isinstance(v, str) else json.dumps(v) for path, v in files.items()}
    return view_of(dict.fromkeys(notes, "") | texts)


def path_of(day, *notes, **files):
    return Series(vault(*notes, **files), day).path()


@pytest.mark.parametrize(
    ("written", "text"),  # as Moment.js writes them
    [
        ("YYYY-MM-DD dd d E e", "2027-01-02 Sa 6 6 6"),
        ("YYYY-DDDD", "2027-002"),
        ("L", "01/02/2027"),
        ("LL", "January 2, 2027"),
        ("llll", "Sat, Jan 2, 2027 12:00 AM"),
        ("gg wo ddd", "27 1st Sat"),
        ("GGGG-[W]WW-E", "2026-W53-6"),
        ("YYYY/[Q]Q/DDDo", "2027/Q1/2nd"),
        ("YYYYMMMDD \\D", "2027Jan02 D"),
    ],
)
def test_a_format_is_written_and_read(written, text):
    assert day_format(written).format(date(2027, 1, 2)) == text
    assert day_format(written).parse(text) == date(2027, 1, 2)


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("EEE do, MMM yyyy", "Tue 3rd, Mar 2026"),
        ("E, MM/dd/yyyy", "Tue, 03/03/2026"),
        ("yyyy年MM月dd日", "2026年03月03日"),
        ("yyyyMMdd 'day'", "20260303 day"),
    ],
)
def test_logseq_formats(written, text):
    assert day_format(written, JODA).format(DAY) == text
    assert day_format(written, JODA).parse(text) == DAY


@pytest.mark.parametrize(
    ("written", "existing", "new"),
    [
        ("YYYY-MM-DD dddd", "2026-03-02 Montag", "2026-03-03 Dienstag"),
        ("YYYY-MM-DD dddd", "2026-03-02 Meeting", "2026-03-03 Tuesday"),
        ("YYYY-MM-DD dddd", "2026-03-02 Segunda-feira", "2026-03-03 Terça-feira"),
        ("YYYY-MM-DD ddd", "2026-03-02 lun.", "2026-03-03 mar."),
        ("YYYY-MM-DD dd", "2026-03-02 Mo", "2026-03-03 Tu"),
        ("YYYY-MM-DD(ddd)", "2026-03-02(月)", "2026-03-03(火)"),
        ("D MMMM YYYY", "28 февраля 2026", "3 марта 2026"),
        ("Do MMM YYYY", "28. Feb. 2026", "3. März 2026"),
        ("LL", "28 de febrero de 2026", "3 de marzo de 2026"),
        ("L", "28.02.2026", "03.03.2026"),
    ],
)
def test_a_new_name_is_in_the_language_of_the_others(written, existing, new):
    assert path_of(DAY, f"{existing}.md", **{CORE: {"format": written}}) == f"{new}.md"


def test_names_in_an_unknown_language_are_not_continued_in_english():
    notes = ("2026-03-01 Jumapilix.md", "2026-03-02 Jumatatux.md")
    with pytest.raises(LaplasdError, match="unknown language"):
        path_of(DAY, *notes, **{CORE: {"format": "YYYY-MM-DD dddd"}})


@pytest.mark.parametrize(
    "existing",
    ["Log/2026-03-03 mardi.md", "Log/Old/2026-03-03 Tuesday.md", "log/2026_03_03.md"],
)
def test_the_existing_note_wins(existing):
    settings = {CORE: {"folder": "Log", "format": "YYYY-MM-DD dddd"}}
    assert path_of(DAY, existing, "Log/2026-03-02 Monday.md", **settings) == existing


def test_a_meeting_is_no_daily_note_but_an_archived_day_is():
    notes = (
        "Log/2026-03-02.md",
        "Log/2026-03-03 Call.md",
        "Calls/2026-03-03.md",
        "Old/2020-01-01.md",
    )
    assert path_of(DAY, *notes, **{CORE: {"folder": "Log"}}) == "Log/2026-03-03.md"
    assert path_of(date(2020, 1, 1), *notes, **{CORE: {"folder": "Log"}}) == "Old/2020-01-01.md"


OWN = {"enabled": True, "folder": "Log", "format": "YYYY/MM MMM/DD ddd"}
SETS = [{"id": "a"}, {"id": "b", "day": OWN}]


@pytest.mark.parametrize("data", [{"daily": OWN}, {"activeCalendarSet": "b", "calendarSets": SETS}])
def test_periodic_notes_decides_while_it_is_on(data):
    files = {PERIODIC: data, CORE: {"folder": "Days"}}
    assert path_of(DAY, **files) == "Log/2026/03 Mar/03 Tue.md"
    assert path_of(DAY, **files, **{".obsidian/community-plugins.json": []}) == "Days/2026-03-03.md"


@pytest.mark.parametrize(
    ("notes", "new"),
    [
        (["10 Me/2026-02-27", "10 Me/2026-02-28"], "10 Me/2026-03-03"),
        (["Me/2026/02/27.02.2026", "Me/2026/02/28.02.2026"], "Me/2026/03/03.03.2026"),
        (["Me/2026/02/27", "Me/2026/02/28"], "Me/2026/03/03"),
        (["Journal/2026-02-27 Freitag"], "Journal/2026-03-03 Dienstag"),
        (["Calls/2026-02-20", "Calls/2026-02-27"], "2026-03-03"),
    ],
)
def test_without_settings_the_notes_show_where_the_next_goes(notes, new):
    assert path_of(DAY, *(f"{each}.md" for each in notes)) == f"{new}.md"


def text_of(template, day=DAY, *notes, **files):
    view = vault(*notes, **{CORE: {"template": "T"}, "T.md": template} | files)
    return daily.first_text(view, Series(view, day).path(), day, NOW)


def test_a_template_gets_its_variables():
    template = "{{title}} {{date-1M:MMMM}} {{date+1w}} {{time:h:mm a}} {{yesterday}} {{other}}"
    assert text_of(template) == "2026-03-03 February 2026-03-10 3:04 pm 2026-03-02 {{other}}"


def test_a_template_is_in_the_language_of_the_last_note():
    last = "# Montag\n\nHeute war ich mit dem Hund im Wald, und es ist nicht so kalt wie im Januar."
    assert text_of("# {{date:dddd}}", **{"2026-03-02.md": last}) == "# Dienstag"


def test_a_script_is_left_to_the_app():
    with pytest.raises(LaplasdError, match="only the app can run"):
        text_of("<% tp.web.daily_quote() %>")


def test_weeks_are_counted_as_the_daily_notes_show():
    german = {CORE: {"format": "YYYY-MM-DD dddd"}}
    assert path_of(Week(2027, 1, 2), "2027-01-01 Freitag.md", **german) == "2026-W53.md"
    assert path_of(Week(2027, 1, 2), "2027-01-01 Friday.md", **german) == "2027-W01.md"
    british = {CORE: {"format": "ww/YYYY-MM-DD ddd"}}
    assert path_of(date(2027, 1, 4), "53/2027-01-01 Fri.md", **british) == "01/2027-01-04 Mon.md"


def test_a_weekly_note():
    weekly = {"enabled": True, "folder": "Weeks", "template": "W"}
    files = {PERIODIC: {"weekly": weekly}, "W.md": "{{sunday:D}} to {{saturday:D}}"}
    assert path_of(Week(2026, 3, 3), **files) == "Weeks/2026-W10.md"
    assert path_of(Week(2026, 3, 1), "Weeks/Old/2026-W10.md", **files) == "Weeks/Old/2026-W10.md"
    assert text_of("", Week(2026, 3, 3), **files) == "1 to 7"


def test_templaters_dates_and_title_are_filled_in():
    template = """<% tp.file.title %> <% tp.date.now("ddd D", -1, tp.file.title, "YYYY-MM-DD") %>"""
    assert text_of(template) == text_of("{{title}} {{date-1d:ddd D}}")
    assert text_of("<% tp.date.tomorrow() %>") == text_of("<%tp.date.now('YYYY-MM-DD', 1)%>") != ""


def test_templaters_template_for_the_innermost_folder_applies():
    pairs = [{"folder": "/", "template": "Any.md"}, {"folder": "Daily", "template": "T.md"}]
    templater = {"trigger_on_file_creation": True, "folder_templates": pairs}
    files = {CORE: {"folder": "Daily"}, ".obsidian/plugins/templater-obsidian/data.json": templater}
    assert text_of("<% tp.file.title %>", **files, **{"Any.md": "other"}) == "2026-03-03"
