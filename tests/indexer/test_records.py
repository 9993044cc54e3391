"""Decision records as their conventions write them: statuses, titles, dates and replacements."""

import pytest

from support import labels, view_of

BODY = "\n\n## Context\n\nThe queue is too slow.\n\n## Decision\n\nWe use NATS.\n"
NEW = "# 12. Use NATS\n\n## Status\n\nAccepted" + BODY


def card(text, path="adr/0007-use-kafka.md", **others):
    return view_of({path: text, **others}).expand(path).card


def replaced(files):
    view = view_of(files)
    return sorted(
        (key.source, key.role, key.target) for key in view.edges() if key.role != "part_of"
    )


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ("# T\n\n## Status\n\nAccepted", "accepted"),
        ("T\n=\n\nStatus\n------\n\n`Draft`", "proposed"),
        ("# T\n\n## 📌 Status: Rejected", "rejected"),
        ("# T\n\n* Status: withdrawn <!-- accepted | rejected -->", "rejected"),
        ("# T\n\n**Status**: Done", "accepted"),
        ("# T\n\n**Status** Pending", "proposed"),
        ("# T\n\n**Date:** 2024-01-02 | **Status:** Approved | **Review:** 2025", "accepted"),
        ("# T\n\n| Key | Value |\n|---|---|\n| Status | Partially Implemented |", "accepted"),
        ("# T\n\n| Date | Status |\n|---|---|\n| 2024-01-02 | Deprecated |", "deprecated"),
        ("---\nstatus: implementable\n---\n# T", "accepted"),
        ("PEP: 7\nTitle: T\nStatus: Final", "accepted"),
        ("## Status\n\n⌛️ Superceded", "superseded"),
        ("## Status\n\n~~Accepted~~ **Replaced**", "superseded"),
        ("## Status\n\nProposed → Accepted", "accepted"),
        ("## Status\n\n- 2023-01-02 Proposed\n- 2023-02-03 Accepted", "accepted"),
        ("## Status\n\nAccepted on 2023-02-03\n\nProposed on 2023-01-02", "accepted"),
        ("## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected", "accepted"),
        ("## Status\n\nAccepted\n\nDeprecated endpoints are listed below.", "accepted"),
        ("## Status\n\nPartly superseded", "accepted"),
        ("## Status\n\nNot accepted", None),
        ("## Status\n\n{Proposed | Accepted | Superseded}", None),
        ("status:: [[Accepted]]", "accepted"),
        ("## Statut\n\nAccepté", "accepted"),
        ("- **Status:** Abgelehnt", "rejected"),
        ("## Estado\n\nPropuesta", "proposed"),
        ("状态：已废弃", "deprecated"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_status(header, status, ending):
    found = card((header + BODY).replace("\n", ending))
    assert (found.status, "superseded" in found.flags) == (status, status == "superseded")


def test_a_record_has_its_title_its_date_and_its_status_as_written():
    found = card("# 7. Use Kafka\n\nDate: 4 March 2021\n\n## Status\n\nApproved" + BODY)
    assert (found.title, found.date) == ("7. Use Kafka", "2021-03-04")
    assert found.fields == {"status": "Approved"}
    assert card("PEP: 7\nTitle: Style\nStatus: Active\n", "pep-0007.md").title == "Style"
    assert card("- Status: accepted" + BODY, "20200924-kafka.md").date == "2020-09-24"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Buy milk.md", "---\nstatus: done\n---\nAt the corner shop."),
        ("adr/0000-adr-template.md", "## Status\n\nSuperseded" + BODY),
        ("adr/README.md", "| ADR | Status |\n|---|---|\n| 1 | Superseded |\n| 2 | Accepted |"),
        ("Help.md", "```\nStatus: superseded\n```" + BODY),
    ],
)
def test_other_notes_have_no_status(path, text):
    found = card(text, path)
    assert (found.status, found.flags) == (None, [])


def test_a_logseq_outline_is_a_record():
    page = "- Status\n\t- Superseded by [[New]]\n- Context\n\t- The queue is too slow for us.\n"
    view = view_of({"logseq/config.edn": "{}", "pages/Old.md": page, "pages/New.md": "- x"})
    answer = view.why("Old")
    assert (answer.entity.status, labels(view.why("New"))) == ("superseded", ["Old"])
    assert [each.line for each in answer.reasons] == [4]


@pytest.mark.parametrize(
    "old",
    [
        "## Status\n\nSuperseded by [[0012-use-nats]]",
        "## Status\n\nSuperseded by [ADR 12](0012-use-nats.md) (NATS)",
        "## Status\n\nSuperseded by [NATS][1]\n\n[1]: ./0012-use-nats.md",
        "## Status\n\nSuperseded by [NATS](https://example.org/adr/0012-use-nats.md#top)",
        "## Status\n\nSuperseded by [NATS](0012-use-nats.html)",
        "## Status\n\nSuperseded by [NATS](0012-renamed-since.md)",
        "## Status\n\nSuperseded by [NATS](0011-use-nats.md)",
        "## Status\n\nSuperseded by ADR-12",
        "## Status\n\nSuperseded on 3 May 2024, as it was never built.\n\nSee ADR-12.",
        "## Status\n\nSuperseded by the decision to move to NATS (ADR-12)",
        "**Date:** 2024-05-03. **Status:** superseded. **Superseded by:** 0012",
        "## Status\n\nSuperseded (see ADR 0012)",
        "## Status\n\nAccepted\n\nSuperseded by:\n\n* [NATS](0012-use-nats.md)",
        "**Status**: Superceded [^1]\n\n[^1]: [NATS](0012-use-nats.md)",
        "| Status | Accepted |\n|---|---|\n| Superseded by | ADR-12 |",
        "---\nstatus: superseded by ADR-0012\n---",
        '---\nstatus: accepted\nsuperseded_by: ["0012"]\n---',
        "Status: Final\nSuperseded-By: 12",
        "# Kafka\n\n> **Note:** This ADR has been superseded by ADR-12.\n\nStatus: accepted",
        "## Statut\n\nRemplacé par [ADR-12](0012-use-nats.md)",
        "## Status\n\nDurch ADR-12 ersetzt",
        "## 状态\n\n已被 ADR-12 取代",
    ],
)
def test_the_old_record_names_its_successor(old):
    view = view_of({"adr/0007-use-kafka.md": old + BODY, "adr/0012-use-nats.md": NEW})
    (edge,) = view.why("ADR-12").edges
    assert (edge.parent, edge.role, edge.origin) == (
        "adr/0007-use-kafka.md",
        "supersedes",
        "stated",
    )
    answer = view.why("ADR 7")
    assert (answer.entity.status, answer.entity.flags) == ("superseded", ["superseded"])
    assert [each.reasons[0].text for each in answer.superseded_by] == ["The queue is too slow."]


@pytest.mark.parametrize(
    ("statement", "role"),
    [
        ("Supersedes ADR-7", "supersedes"),
        ("Replaces: 7", "supersedes"),
        ("This ADR supersedes the earlier decision in ADR-7.", "supersedes"),
        ("ADR-7 is superseded by this decision.", "supersedes"),
        ("Amends ADR-7", "derived-from"),
        ("Partially supersedes ADR-7", "derived-from"),
        ("Supersedes ADR-7 (in part)", "derived-from"),
        ("Supersedes: ADR-7, section 2", "derived-from"),
        ("Decision 2 supersedes ADR-7", "derived-from"),
        ("Supersedes ADR-7 for mobile clients", "derived-from"),
        ("Supersedes the retry policy in ADR-7", "derived-from"),
        ("Does not supersede ADR-7", None),
        ("Supersedes: none, but see ADR-7", None),
        ("- Supersedes: -\n- ADR-7 is related", None),
        ("Supersedes RFC 7000", None),
        ("Supersedes PR #7", None),
    ],
)
def test_the_new_record_names_what_it_replaces(statement, role):
    files = {
        "0007-kafka.md": "Status: accepted" + BODY,
        "0012-nats.md": f"## Status\n\nAccepted\n\n{statement}{BODY}",
    }
    assert replaced(files) == ([("0012-nats.md", role, "0007-kafka.md")] if role else [])
    assert view_of(files).why("7").entity.flags == (["superseded"] if role == "supersedes" else [])


def test_a_number_means_the_record_in_the_same_series_and_language():
    files = {f"{a}/007-x.{b}.md": "Status: accepted" + BODY for a in "ab" for b in ("en", "fr")}
    files["b/012-y.fr.md"] = "Statut : Accepté, remplace ADR-7" + BODY
    assert replaced(files) == [("b/012-y.fr.md", "supersedes", "b/007-x.fr.md")]


def test_a_proposal_retires_nothing_yet():
    view = view_of(
        {"ADR-7.md": "Status: accepted" + BODY, "ADR-8.md": "Status: Draft\nReplaces: 7" + BODY}
    )
    assert (labels(view.why("ADR-8")), view.why("ADR-7").entity.flags) == (["ADR-7"], [])


def test_a_stream_cannot_retire_a_record_but_an_override_can_revive_one():
    record = {"Kafka.md": "---\ntype: decision\n---\n"}
    stream = {"laplas/streams/a.md": "[[Kafka]] >>status: superseded\nThis replaces [[Kafka]].\n"}
    assert view_of(record | stream).why("Kafka").entity.flags == []
    override = {"laplas/overrides.md": "[[ADR-7]] >>status: accepted\n"}
    assert card("Status: superseded" + BODY, "ADR-7.md", **override).status == "accepted"


def test_a_title_names_its_note():
    view = view_of({"0012-nats.md": NEW, "a.md": "# Trip to Rome\n"})
    names = ("12. Use NATS", "use nats", "adr-0012", "Trip to Rome")
    assert [view.why(name).entity.path for name in names] == [*["0012-nats.md"] * 3, "a.md"]


def test_records_can_be_switched_off():
    config = {".laplas/config.yaml": "reasons: {records: false, prose: false}"}
    files = {"ADR-7.md": "Status: superseded by [[ADR-8]]" + BODY, "ADR-8.md": NEW} | config
    assert (replaced(files), view_of(files).why("ADR-7").entity.status) == ([], None)


def test_a_vault_adds_its_own_wordings():
    config = "reasons:\n  wordings: {replaced_by: vervangen door, superseded: [vervangen]}"
    files = {"ADR-7.md": "Status: Vervangen door ADR-8", "ADR-8.md": NEW}
    assert replaced(files | {".laplas/config.yaml": config}) == [
        ("ADR-8.md", "supersedes", "ADR-7.md")
    ]
