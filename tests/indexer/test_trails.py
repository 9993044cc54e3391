"""Trails: which passages tell the story of a subject, and what each is taken for."""

from types import SimpleNamespace

import pytest

from laplasd_indexer.questions.meaning import chunks_of
from laplasd_indexer.questions.wording import subject_of
from laplasd_indexer.search.chunks import Near
from support import view_of

MEETINGS = {
    "2024-01-08.md": """## Agenda

- Hosting
- Pelican

## Pelican

The build of the site is too slow, and it broke twice this month.

## Lunch

We decided to order soup, because the canteen is closed.
""",
    "2024-01-15.md": """## Pelican

- Mira suggests that we compare it with a plain script.
- Tom would keep it, because the themes are ours.

**Resolution:** We will keep Pelican for the site.
""",
    "2024-02-01.md": "## Errands\n\n- stamps\n- Pelican\n- milk\n",
    "2024-03-04.md": "## Pelican\n\nThe new cache has made the whole build take half as long.\n",
}


def story(files, subject):
    told = view_of(files).trail(subject)
    return [(step.date, step.role) for step in told.trail]


def standing(told):
    return next((step.gist for step in told.trail if step.key == told.stands), None)


def decides(text, subject="Pelican"):
    return view_of({"2024-01-08.md": text}).trail(subject).stands is not None


def test_a_subject_that_is_no_note_has_its_story_in_order():
    told = view_of(MEETINGS).trail("pelican")
    assert [(step.date, step.role, step.line, step.stated) for step in told.trail] == [
        ("2024-01-08", "problem", 8, False),
        ("2024-01-15", "reason", 3, False),
        ("2024-01-15", "decision", 6, False),
        ("2024-03-04", "later", 3, False),
    ]
    assert standing(told) == "Resolution: We will keep Pelican for the site."
    assert (told.reversed, told.notices, told.trail[0].heading) == ([], [], "Pelican")


def test_line_endings_and_a_mark_make_no_difference():
    windows = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in MEETINGS.items()}
    assert view_of(windows).trail("Pelican") == view_of(MEETINGS).trail("Pelican")


def test_a_key_outlasts_edits_elsewhere_and_a_move():
    edited = {f"old/{path}": f"An added line.\n\n{text}" for path, text in MEETINGS.items()}
    before, after = (view_of(files).trail("Pelican").trail for files in (MEETINGS, edited))
    assert [step.key for step in before] == [step.key for step in after]
    assert len({step.key for step in before}) == 4


@pytest.mark.parametrize(
    "text",
    [
        "We decided to build the site with Pelican.",
        "We decided not to use Pelican.",
        "## Pelican\n\nWe talked for an hour.\n\nDecision: go ahead",
        "## Decisions\n\n- Pelican builds the site",
        "Wir haben uns für Pelican entschieden.",
        "Nous avons choisi Pelican pour le site.",
        "Decidimos usar Pelican para el sitio.",
        "Escolhemos o Pelican para o site.",
        "Мы решили использовать Pelican для сайта.",
        "サイトはPelicanに移行した。",
        "我们决定用Pelican来建站。",
    ],
)
def test_what_states_a_decision(text):
    assert decides(text)


@pytest.mark.parametrize(
    "text",
    [
        "Have we decided on Pelican?",
        "The placeholder is replaced by Pelican when you build.",
        "## Pelican\n\nWe agreed to leave it on the agenda.",
        "We haven't decided on Pelican.",
        "If we switched to Pelican, the build would be quicker.",
        "- [ ] Check whether Tom has switched to Pelican",
        "~~We decided on Pelican.~~ Pelican is a site generator, says Tom.",
        "Pelican builds sites.\n\n```\nWe decided on Pelican.\n```",
        "## Pelican\n\nWe agreed that it matters.\n\nResolution: no consensus today.",
        "Pelican is a site generator.\n\nWe decided to order soup.",
        "Wir haben noch nicht über Pelican entschieden.",
        "Pelicanに移行するかもしれない。",
        "去年Pelicanに移行したが、遅い。",
    ],
)
def test_what_states_none(text):
    assert not decides(text)


def test_without_a_decision_it_says_so_and_shows_what_there_is():
    told = view_of({"2024-01-08.md": MEETINGS["2024-01-08.md"]}).trail("Pelican")
    assert (len(told.trail), told.notices) == (1, ["No decision about “Pelican” was found."])


def test_it_says_when_only_a_part_of_the_subject_was_found():
    told = view_of(MEETINGS).trail("Pelican errands")
    assert told.trail and "only some of" in told.notices[0]


def test_a_plan_is_only_the_likeliest_decision():
    told = view_of({"2024-01-08.md": "## Pelican\n\nWe'll set it up on Monday."}).trail("Pelican")
    assert (told.trail[0].role, told.stands) == ("decision", None)
    assert "likeliest" in told.notices[0]


@pytest.mark.parametrize(
    ("later", "is_reversed"),
    [
        ("We switched from Pelican to Hugo.", True),
        ("We decided to move from Pelican to Hugo.", True),
        ("We dropped Pelican today, for good.", True),
        ("## Pelican\n\nWe agreed to turn it off.", True),
        ("## Pelican\n\nResolution: We will not keep Pelican any longer.", True),
        ("PelicanからHugoに移行した。", True),
        ("## Pelican -> Hugo: switched today\n\nIt took an hour.", True),
        ("Wir haben beschlossen, Pelican abzuschaffen und Hugo zu nehmen.", True),
        ("We decided not to drop Pelican after all.", False),
        ("We switched from Jekyll to Pelican for the blog too.", False),
        ("## Pelican\n\nResolution: We dropped the old theme of the archive pages.", False),
        ("We agreed to disable Pelican plugins in the build.", False),
        ("Should we have dropped Pelican?", False),
    ],
)
def test_a_reversal_must_give_up_the_subject_itself(later, is_reversed):
    told = view_of({**MEETINGS, "2025-06-02.md": later}).trail("Pelican")
    dates = {step.key: step.date for step in told.trail}
    assert [dates[key] for key in told.reversed] == ["2024-01-15"] * is_reversed
    assert not is_reversed or dates[told.stands] == "2025-06-02"


def test_leaving_what_an_earlier_decision_chose_reverses_it():
    files = {
        "2024-01-08.md": "We decided to keep the photos in Dropbox.",
        "2025-01-08.md": "We decided to move the photos from Dropbox to a NAS.",
    }
    told = view_of(files).trail("photos")
    assert [*told.reversed, told.stands] == [step.key for step in told.trail]


@pytest.mark.parametrize(
    ("last", "undone", "stands"),
    [("subscribe to Peloton again", [0, 1], 2), ("sue Peloton", [0], 1)],
)
def test_giving_up_stands_until_the_subject_is_taken_up_again(last, undone, stands):
    deeds = enumerate(("subscribe to Peloton", "cancel Peloton", last), 1)
    told = view_of({f"2024-0{n}-01.md": f"We decided to {it}." for n, it in deeds}).trail("Peloton")
    keys = [step.key for step in told.trail]
    assert (told.reversed, told.stands) == ([keys[n] for n in undone], keys[stands])


def test_days_that_open_with_one_heading_are_not_rivals_for_it():
    texts = ["We could rent them or buy them.", "We decided to postpone it until we get a quote."]
    view = view_of({f"2024-0{n}-01.md": f"## Panels\n\n{it}" for n, it in enumerate(texts, 1)})
    assert [step.text for step in view.why("panels", 6, view.trail("panels")).trail] == texts


def test_a_part_of_a_name_counts_only_while_the_whole_is_talked_about():
    files = {
        "2024-01-08.md": "## Garden shed\n\nWe decided to build it in the garden ourselves.",
        "2024-01-20.md": "The shed cannot stand in the garden corner, because of the roots.",
        "2024-02-01.md": "The shed is too expensive in oak, says the timber yard.",
        "2026-05-01.md": "The dog is a problem, since it will shed all summer.",
        **{f"2023-0{n}-01.md": "Garden work." for n in range(1, 9)},
    }
    assert [day[:7] for day, _ in story(files, "garden Shed")] == ["2024-01", "2024-01", "2024-02"]


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("3.1", "We decided to move to 3.10 this week."),
        ("Pelican", "We decided to merge https://pelican.example/12 today."),
    ],
)
def test_a_longer_number_or_an_address_does_not_name_it(subject, text):
    assert story({"2024-01-08.md": text}, subject) == []


def test_a_step_has_no_other_matter_and_no_code():
    texts = ["The fence is rotten and keeps falling over.", "I decided to replace the fence."]
    files = {
        "Garden.md": "The bike is broken, because I fell.\n\n" + "\n\n".join(texts),
        "Work.md": "## Fence\n\n- Oak posts last for years\n\n```\ndig --deep\n```\n",
    }
    steps = view_of(files).trail("fence").trail
    assert [step.text for step in steps] == [*texts, "- Oak posts last for years"]


def test_a_car_is_no_french_reason():
    files = {"2024-01-08.md": "We could share a car for the school run."}
    assert story(files, "school") == [("2024-01-08", "option")]


def test_a_diary_entry_is_not_joined_to_the_one_above_it():
    entry = "One option is Pelican for the site, but it could fail."
    alone, below = (
        view_of({"2024-01-08.md": text}).trail("Pelican").trail
        for text in (entry, f"Rain all day.\n\n{entry}")
    )
    assert [(s.text, s.role, s.key) for s in below] == [(entry, "option", alone[0].key)]


def test_repeats_and_a_transcript_stay_out():
    talk = "".join(f"**tom:** Pelican is too slow, point {n} of many.\n\n" for n in range(50))
    carried = {f"2024-04-0{day}.md": MEETINGS["2024-03-04.md"] for day in range(1, 6)}
    files = {**MEETINGS, **carried, "2024-01-15-transcript.md": talk}
    assert story(files, "Pelican") == story(MEETINGS, "Pelican")


def test_there_are_at_most_eight_steps():
    files = {
        f"2024-05-{n}.md": f"## Pelican\n\nSaw a{n}, b{n}, c{n} and d{n}." for n in range(10, 30)
    }
    assert len(story(files, "Pelican")) == 8


def test_a_note_is_known_by_its_links_and_aliases():
    files = {
        "Site generator.md": "---\naliases: [Pelican]\n---\n",
        "2024-01-08.md": "The build with [[Site generator|it]] is too slow for all of us.",
        "2024-01-15.md": "We decided to keep Pelican.",
    }
    assert story(files, "Site generator.md") == [
        ("2024-01-08", "problem"),
        ("2024-01-15", "decision"),
    ]


def test_a_stated_edge_brings_in_a_note_that_never_names_the_subject():
    files = {
        "Canoe.md": '---\ndate: 2024-05-02\nbecause: "[[Portage]]"\n---\nWe chose the canoe.',
        "Portage.md": "---\ndate: 2024-05-01\n---\nThe path between the lakes is two miles long.",
    }
    steps = view_of(files).trail("Canoe").trail
    assert [(s.path, s.role, s.stated) for s in steps] == [
        ("Portage.md", "reason", True),
        ("Canoe.md", "decision", False),
    ]


def record(title, day, status, decision):
    parts = f"## Status\n\n{status}\n\n## Context\n\n{title} was needed for all the orders."
    return f"# {title}\n\nDate: {day}\n\n{parts}\n\n## Decision\n\n{decision}\n"


def test_a_record_is_followed_to_the_one_that_stands():
    files = {
        "adr/0007-kafka.md": record(
            "Kafka", "2021-03-04", "Superseded by ADR-12", "Run a cluster."
        ),
        "adr/0012-nats.md": record("NATS", "2023-06-01", "Accepted", "Run one small server."),
    }
    told = view_of(files).trail("Kafka")
    assert [(step.role, step.stated) for step in told.trail] == [
        ("problem", True),
        ("decision", True),
        ("decision", True),
    ]
    assert (standing(told), told.reversed) == ("NATS › Run one small server.", [told.trail[1].key])


def test_a_record_with_a_date_in_its_name_is_no_diary():
    files = {"adr/2021-03-04-kafka.md": record("Kafka", "2021-03-04", "Accepted", "Run a cluster.")}
    assert [role for _, role in story(files, *files)] == ["problem", "decision"]


def test_a_proposal_decides_nothing():
    files = {"adr/0007-kafka.md": record("Kafka", "2021-03-04", "Proposed", "Run a cluster.")}
    assert story(files, "Kafka") == [("2021-03-04", "problem"), ("2021-03-04", "option")]


def test_a_day_has_only_the_decisions_that_were_made_on_it():
    view = view_of(MEETINGS)
    assert [step.line for step in view.trail("2024-01-08.md").trail] == [12]
    assert view.trail("2024-02-01.md").trail == []


def test_meaning_finds_other_words_if_the_reranker_agrees():
    view = view_of(MEETINGS)
    nearest = [Near(path, c.digest, 0.7) for path in MEETINGS for _, c in chunks_of(view, path)]
    assert view.trail("noon meal").trail == []
    view.meaning = lambda _: SimpleNamespace(
        nearest=lambda: iter(nearest),
        rerank=lambda texts: [2 if "soup" in text else -9 for text in texts],
    )
    assert [(step.line, step.role) for step in view.trail("noon meal").trail] == [(12, "decision")]


def test_a_bullet_that_names_a_reason_is_one():
    text = "- **Reason for the canoe:** less to carry\n- **Decision:** take the canoe\n"
    view = view_of({"Trip.md": text})
    assert view.why("Trip").reasons[0].line == 1
    assert standing(view.trail("Trip")) == "Decision: take the canoe"


def test_a_language_without_wordings_is_not_said_to_have_no_reason():
    text = "Wij hebben voor de kano gekozen, omdat het een boot is die je niet hoeft te dragen."
    view = view_of({"Kano.md": text})
    assert "no words for reasons" in view.trail("Kano").notices[0]
    assert "No reason is recorded" not in " ".join(view.ask("why Kano?").rows)


def test_a_recent_decision_says_what_reversed_it():
    view = view_of(
        {
            "2025-03-09.md": "We decided to keep the photos in Dropbox, because all have it.",
            "2025-06-01.md": "We decided to rent from Hetzner.",
            "2026-01-11.md": "We decided to drop Dropbox for a NAS, because it is full.",
        }
    )
    last, other, first = view.recent_decisions().decisions
    assert (last.reversed_by, other.reversed_by, first.reversed_by) == (None, None, last.key)


def test_each_recent_decision_opens_a_trail_that_holds_it():
    view = view_of({**MEETINGS, "2024-06-01.md": "Today we decided to rent from Hetzner."})
    decisions = view.recent_decisions().decisions
    assert [each.subject for each in decisions] == ["Hetzner", "Pelican", "Lunch"]
    assert all(each.key == view.trail(each.subject).stands for each in decisions)


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("We decided to sell the [[Family car]].", "Family car"),
        ("- Backups\n  - Tom reports\n    - We decided to keep them for a year.", "Backups"),
    ],
)
def test_a_recent_decision_is_named_by_its_link_or_its_matter(text, subject):
    assert view_of({"2024-06-01.md": text}).recent_decisions().decisions[0].subject == subject


def test_history_dates_a_line_of_an_undated_note_for_those_who_may_see_it(vault, monkeypatch):
    line = "We decided to keep Pelican for the site.\n"
    versions = {
        "2021-02-03": "Other things.\n",
        "2022-04-05": f"---\nvisibility: secret\n---\n{line}",
    }
    vault.git("init")
    for day, text in {**versions, "2023-06-07": line}.items():
        for kind in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{kind}_DATE", f"{day}T12:00:00")
        vault.write("Site.md", text)
        vault.git("add", ".")
        vault.git("commit", "-m", "Edit")
    vault.start()

    def dates(**more):
        return [step["date"] for step in vault.ask("recall_why", entity="Pelican", **more)["trail"]]

    assert dates() == dates(at="2022-12-31") == ["2022-04-05"]
    assert dates(by_assistant=True) == ["2023-06-07"]
    assert vault.ask("trail", subject="Pelican", at="2021-12-31")["trail"] == []


def test_a_verb_of_getting_is_no_part_of_the_subject_of_a_question():
    assert subject_of("why did we get solar panels?", view_of({}).settings) == "solar panels"


def test_no_longer_doing_something_reverses_it_in_german_too():
    told = view_of(
        {
            "2024-05-01.md": "Wir haben beschlossen, Radicale für den Kalender zu nutzen.",
            "2024-11-01.md": "Wir haben entschieden, Radicale nicht mehr zu nutzen.",
        }
    ).trail("Radicale")
    assert (told.reversed, told.stands) == ([told.trail[0].key], told.trail[1].key)


def test_a_reasoned_resolution_to_wait_is_a_decision_and_scattered_words_stay_out():
    told = view_of(
        {
            "2024-01-01.md": "The tiles on the kitchen wall, up to the roof, are all cracked now.",
            "2024-02-01.md": "## Roof tiles\n\nThe roof tiles are loose, which is a real problem.",
            "2024-03-01.md": "## Roof tiles\n\n**Resolution:** We agreed that it is too soon to "
            "replace the roof tiles and decided to postpone this to the year after the windows.",
        }
    ).trail("roof tiles")
    assert [(step.date, step.role) for step in told.trail] == [
        ("2024-02-01", "problem"),
        ("2024-03-01", "decision"),
    ]


def test_an_agreement_that_we_should_decides_and_a_tabled_matter_does_not():
    files = {
        "2024-01-01.md": "## Hugo\n\n**Resolution:** Table this, since consensus could not be had.",
        "2024-02-01.md": "## Hugo\n\n- Agreed we should just go to Hugo for the site",
    }
    assert story(files, "Hugo") == [("2024-02-01", "decision")]


def test_the_move_leads_and_what_only_came_up_beside_it_stays_out():
    told = view_of(
        {
            "2024-01-01.md": "## Chat\n\n**Resolution:** We'll move both of our chats to Zulip.",
            "2024-02-01.md": "## Pay\n\n- Two of us help on Zulip.\n- Most questions come by Zulip."
            "\n\n**Resolution:** We will pay each helper by the hour.",
            "2024-03-01.md": "## Releases in Zulip\n\n**Resolution:** We agreed to post there.",
            "2024-04-01.md": "Labels: Zulip, Error Handling, Python, Release Notes, Weekly Work",
        }
    ).trail("Zulip")
    assert told.stands == told.trail[0].key
    assert not any(word in each.text for each in told.trail for word in ("pay each", "Labels"))


def test_home_names_a_german_decision_after_its_name_and_not_a_noun():
    text = "Wir haben beschlossen, Radicale zu kündigen, weil das Netz ständig ausfällt."
    view = view_of({"2024-11-01.md": text, "2024-01-01.md": "Radicale läuft jetzt bei uns."})
    assert view.recent_decisions().decisions[0].subject == "Radicale"


def test_a_notes_own_decision_and_reason_are_steps_in_that_order():
    lines = "- **Reason for the canoe:** it is cheaper\n- Cost: 9\n- **Decision:** go by canoe"
    told = view_of({"Trip.md": lines}).trail("Trip")
    assert [(step.line, step.role) for step in told.trail] == [(3, "decision"), (1, "reason")]


def test_a_note_may_hold_a_decision_and_its_reversal():
    text = "I decided to buy a heater, as it is damp.\n\nI decided to get rid of the heater."
    found = view_of({"Garage.md": text}).story("heater")
    told = found.trail(
        dict(zip((e.key for e in found.undated()), ("2024-03-20", "2024-09-02"), strict=True))
    )
    assert (told.reversed, told.stands) == ([told.trail[0].key], told.trail[1].key)


def test_dropping_a_subject_does_not_reverse_a_decision_that_only_mentioned_it():
    aside = "We decided to build the docs on the new server for now, and to move on once Hugo goes."
    files = {"2024-01-01.md": aside, "2024-02-01.md": "We decided to drop Hugo."}
    assert view_of(files).trail("Hugo").reversed == []


def test_home_names_a_decision_after_its_object_or_its_link():
    files = {
        "2024-06-01.md": "We decided to hire Acme for the roof, because they can start in June.",
        "2024-05-01.md": "- [[Octavia#A|car]]\n  - We decided to sell it in May, as it is old.",
    }
    found = view_of(files | {"Octavia.md": "Blue."}).recent_decisions().decisions
    assert [each.subject for each in found] == ["Acme", "Octavia"]


def test_home_lists_a_decision_of_an_undated_note_on_the_day_of_its_commit(vault):
    vault.fill("== 2020-01-01.md\nWe decided to keep Pelican for the site.").start().commit()
    vault.write("Piano.md", "**Decision:** We will rent the piano for a year.")
    vault.commit()
    found = vault.ask("recent_decisions")["decisions"]
    assert [each["subject"] for each in found] == ["Piano", "Pelican"]
    assert found[0]["date"] == vault.git("log", "-1", "--format=%cs").strip()


def test_a_name_is_also_the_one_note_that_begins_with_it_and_may_be_in_a_question():
    files = {
        "Skoda Octavia.md": "---\naliases: [the estate]\n---\n",
        "2024-05-12.md": "We decided to buy the estate, because the boot is huge.",
    }
    for subject in ("Skoda", "why did we buy the Skoda?"):
        assert story(files, subject) == [("2024-05-12", "decision")]


def test_sibling_decisions_are_two_steps_and_an_agenda_is_none():
    files = {
        "Floor.md": "- **Reason against tiles:** the joists are weak.\n- We chose cork for it.",
        "2024-03-07.md": "# Friday's agenda\n\n- Update on the new floor and on its colour",
    }
    told = view_of(files).trail("Floor")
    assert [(step.line, step.role) for step in told.trail] == [(2, "decision"), (1, "reason")]


def test_an_imported_line_comes_before_those_that_were_added_to_its_note():
    text = "The hedge is a problem, as it blocks the light.\n\nWe decided to remove the hedge."
    found = view_of({"Garden.md": text}).story("hedge")
    added = next(step for step in found.undated() if step.line == 3)
    assert [step.line for step in found.trail({added.key: "2025-08-15"}).trail] == [1, 3]


def test_a_sighting_and_a_description_are_no_steps_beside_a_decision():
    files = {
        "Acme.md": "A farm on the hill, with a shop.",
        "2024-02-10.md": "We decided to go with Acme, because they deliver.",
        "2024-12-01.md": "Saw an Acme van on the way to the pool.",
    }
    assert story(files, "Acme") == [("2024-02-10", "decision")]


def test_dropping_a_version_twice_is_no_reversal():
    files = {
        "2023-04-11.md": "## Python 3.8\n\nWe decided to use Python 3.9 and drop the older ones.",
        "2024-06-04.md": "We agreed to remove Python 3.8.",
    }
    assert view_of(files).trail("Python 3.8").reversed == []


def test_replacing_a_subject_reverses_keeping_it():
    told = view_of(
        {
            "2026-03-01.md": "We decided to keep the sprinkler and repair the valve.",
            "2026-06-01.md": "We decided to replace the sprinkler with a drip hose.",
        }
    ).trail("sprinkler")
    assert (told.reversed, told.stands) == ([told.trail[0].key], told.trail[1].key)
