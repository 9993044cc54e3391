"""Recall, edits, consolidation and the check-in."""

import json
import os
import pty
import subprocess
import threading
from contextlib import suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from laplasd.errors import LaplasdError
from support import LAPLASD, labels

NOTES = """
== Take the train.md
---
type: decision
because: "[[Timetable]]"
---
We go to the coast by rail.
== Timetable.md
Leaves at nine. [[Station]]
== Station.md
[[Town]]
== Town.md
[[County]]
== County.md
"""


@pytest.fixture
def call(vault, opened):
    return opened(vault.fill(NOTES))


def code_of(call, name, **parameters):
    with pytest.raises(LaplasdError) as raised:
        call(name, **parameters)
    return raised.value.code


def waiting(call, **parameters):
    return {item["kind"]: item["item"] for item in call("checkin", **parameters)["items"]}


def flags(call, entity):
    return call("expand", entity=entity)["card"]["flags"]


def test_recall_spreads_three_hops_and_skips_what_is_forgotten(call):
    found = call("recall", query="coast")
    assert labels(found) == ["Take the train", "Timetable", "Station", "Town"]
    assert found["cards"][1]["score"] == pytest.approx(0.6 * 0.9 * 0.9)
    assert "inferred" not in found
    memory = call("remember", text="The coast is windy.")["id"]
    call("forget", entity=memory)
    assert "windy" not in call("recall", query="coast")["text"]
    assert "windy" in call("recall", query="coast", include_forgotten=True)["text"]


def test_dig_deeper_labels_file_names_and_other_spaces(call, vault, new_vault):
    vault.write("scans/coastline.png", b"")
    new_vault("other").fill("== Beach.md\nThe coast.").start("--no-sync")
    cards = call("dig_deeper", query="coast")["cards"]
    assert [(c["label"], c["stage"], c["space"]) for c in cards[-2:]] == [
        ("coastline.png", "file names", None),
        ("Beach", "spaces", "other"),
    ]


def test_an_edit_is_previewed_applied_once_and_refused_when_stale(call, vault):
    old = call("remember", text="The gate code is 1234.")["id"]
    call("remember", text="The well is dry.")
    files = vault.files()
    first, second = (call("edit", text=f"The gate code is {n}.") for n in (5678, 9999))
    assert (vault.files(), first["diff"]) == (
        files,
        "- The gate code is 1234.\n+ The gate code is 5678.",
    )
    call("apply", preview_id=first["preview_id"], by_assistant=True)
    assert [row["approved"] for row in call("oplog")["ops"]] == [False] * 3
    assert [loss["cause"] for loss in call("expand", entity=old)["losses"]] == ["edit"]
    assert labels(call("recall", query="gate code"))[0] == "The gate code is 5678"
    for preview in (first, second):
        assert code_of(call, "apply", preview_id=preview["preview_id"]) == "stale_preview"


def test_what_an_assistant_aims_at_a_persons_note_waits(call):
    assistant = partial(call, by_assistant=True)
    links = [{"role": "supersedes", "target": "Take the train"}]
    receipt = assistant("capture", label="Drive there", type="decision", links=links)
    assistant("capture", label="Timetable", fields={"alias": "Schedule"})
    preview = assistant("edit", text="Closed on Sundays.", entity="Station", flavor="append")
    assert code_of(assistant, "apply", preview_id=preview["preview_id"]) == "forbidden"
    assert code_of(assistant, "forget", entity="Station") == "forbidden"
    assert (flags(call, "Take the train"), call("resolve", name="Schedule")["verdict"]) == (
        [],
        "new",
    )

    items = waiting(call)
    assert (list(items), receipt["waiting"]) == (["edit", "edge", "alias"], [items["edge"]])
    assert code_of(assistant, "review", item=items["edge"], verdict="accept") == "forbidden"
    verdicts = [call("review", item=item, verdict="accept") for item in items.values()]
    assert (flags(call, "Take the train"), waiting(call)) == (["superseded"], {})
    assert call("expand", entity="Schedule")["card"]["label"] == "Timetable"
    assert call("expand", entity="Station")["thinks"][0]["body"] == "Closed on Sundays."

    assert code_of(assistant, "undo", op=verdicts[1]["op"]) == "forbidden"
    call("undo", op=verdicts[1]["op"])
    call("review", item=items["edge"], verdict="reject")
    assert (labels(call("recall_why", entity="Drive there")), waiting(call).get("edge")) == (
        [],
        None,
    )


def test_reinforcement_saturates_follows_a_rename_and_can_be_undone(call, vault):
    def score():
        return call("recall", query="coast", at="HEAD")["cards"][1]["score"]

    call("commit")
    plain = score()
    for _ in range(3):
        call("recall", query="coast by rail", k=2)
    report = call("consolidate")
    assert [(r["count"], r["before"], r["after"]) for r in report["reinforced"]] == [(3, 0.9, 0.91)]
    assert (call("consolidate")["sha"], score() > plain) == (None, True)
    assert not any("rail" in text for path, text in vault.files().items() if "laplas/" in path)

    stronger = score()
    vault.git("mv", "Take the train.md", "Go by train.md")
    vault.git("commit", "-m", "Rename")
    call("consolidate")
    assert score() == stronger
    call("undo", op=report["op"])
    assert score() == plain


def test_only_what_a_person_marks_ephemeral_decays(call, vault):
    vault.write("Sale.md", "---\ndate: 2026-01-01\nephemeral: true\n---\n")
    call("capture", label="Town", fields={"ephemeral": True})
    for now, level in (("2026-04-11T12:00Z", 0.9 * 0.995**100), ("2030-01-01", 0.21)):
        (row,) = call("consolidate", now=now)["decayed"]
        assert (row["label"], row["confidence"]) == ("Sale", pytest.approx(level, abs=1e-4))
    assert call("consolidate", now="2031-01-01")["changed"] is False


@pytest.mark.parametrize(
    ("later", "kind"),
    [
        ("The ferry does not take 12 bicycles.", "contradiction"),
        ("The ferry takes 20 bicycles.", "contradiction"),
        ("A ferry will take 12 bicycles!", "duplicate"),
        ("The train takes 12 hours.", None),
    ],
)
def test_proposals_write_no_edge_until_they_are_approved(call, later, kind):
    first = call("remember", text="The ferry takes 12 bicycles.")["id"]
    call("remember", text=later)
    proposals = call("consolidate")["proposals"]
    assert ([each["kind"] for each in proposals], flags(call, first)) == ([kind] * bool(kind), [])
    for each in proposals:
        call("review", item=each["item"], verdict="accept")
        assert flags(call, first) == ["superseded" if kind == "duplicate" else "contradicted"]


def test_a_renamed_notes_old_name_is_proposed_as_an_alias(call, vault):
    call("commit")
    vault.git("mv", "Timetable.md", "Departures.md")
    vault.git("commit", "-m", "Rename")
    call("review", item=waiting(call)["rename"], verdict="accept")
    assert labels(call("recall_why", entity="Take the train")) == ["Departures"]


def test_due_todos_orphans_the_log_and_vitality(call, vault):
    vault.write("Loose.md", "---\ntype: insight\n---\n@@todo due=2026-03-10\nBuy tickets\n@@\n")
    vault.write("Proof.md", '---\nsupports: "[[Take the train]]"\n---\n')
    assert list(waiting(call, now="2026-03-09")) == ["orphan"]
    before = call("vitality")
    done = call("review", item=waiting(call, now="2026-03-10")["todo"], verdict="accept")
    assert (list(waiting(call)), call("recall_open")["thinks"]) == (["orphan"], [])
    after = call("vitality")
    assert before["score"] < after["score"] == round(sum(t["points"] for t in after["terms"]))
    rows = [(row["op"], row["kind"], row["sha"]) for row in call("oplog")["ops"]]
    assert rows == [(done["op"], "accept", done["sha"]), (None, "supports", None)]
    assert call("stats")["knowing"] == 2


def test_the_terminal_settles_an_item_with_one_key(vault):
    vault.write("Loose.md", "---\ntype: insight\n---\n")
    ours, theirs = pty.openpty()
    command = [*LAPLASD, "checkin", "--vault", vault.root]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        shown = b""
        while b"Quit" not in shown:
            shown += os.read(ours, 1000)
        while process.poll() is None:  # a key that comes before it listens is dropped
            os.write(ours, b"r")
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
    assert (process.returncode, "forgotten: true" in vault.read("laplas/overrides.md")) == (0, True)


def test_remember_takes_a_file_a_conversation_and_a_page(vault, tmp_path):
    (tmp_path / "tips.txt").write_bytes(b"\xef\xbb\xbfPack light.\r\n[[No link]]\r\n")
    said = {"author": {"role": "user"}, "content": {"parts": ["Is it far?"]}}
    chats = [{"title": "Trip", "mapping": {"1": {"message": None}, "2": {"message": said}}}]
    (tmp_path / "chats.json").write_text(json.dumps(chats))
    (tmp_path / "page.html").write_text("<title>Tides</title><script>x()</script><h1>Low</h1>")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/page.html"
        for source in (str(tmp_path / "tips.txt"), str(tmp_path / "chats.json"), url):
            vault.text("remember", source)
        assert "404" in vault.run("remember", f"{url}x").stderr
        server.shutdown()
    assert {c["label"]: c["fields"]["text"] for c in vault.json("match")["cards"]} == {
        "tips": "Pack light.\n[[No link]]\n",
        "Trip": "user: Is it far?",
        "Tides": "# Low",
    }


def test_eval_counts_what_the_gate_stops(vault):
    report = vault.json("eval", "capture")
    assert report["good"] + report["bad"] >= 60
    assert report["bad_stopped"] > report["bad"] / 2
    assert report["good_stopped"] <= 2
