"""The gate, through a real daemon."""

import pytest

from laplasd.errors import LaplasdError
from support import labels

NOTES = """
== Orchard.md
---
type: project
---
Replanting the north slope.
== Soil test.md
The pH is 5.1.
== Plant apples.md
---
type: decision
status: agreed
---
== People/Yejun An.md
Prunes the trees.
"""
DECISION = {"label": "Lime the slope", "type": "decision", "endeavor": "Orchard"}


@pytest.fixture
def orchard(vault):
    vault.fill(NOTES).start("--no-sync").commit()
    return vault


def refusal(vault, name, **parameters):
    before = vault.files(), vault.git("rev-parse", "HEAD")
    with pytest.raises(LaplasdError) as raised:
        vault.call(name, **parameters)
    assert (vault.files(), vault.git("rev-parse", "HEAD")) == before
    return raised.value


def test_a_capture_is_one_commit_of_its_own_lmd(orchard):
    orchard.write("Soil test.md", "Half typed")
    links = [{"role": "because", "target": "Soil test"}]
    receipt = orchard.call("capture", **DECISION, links=links, fields={"status": "planned"})

    assert orchard.git("show", "--name-only", "--format=%H").split() == [
        receipt["sha"],
        receipt["path"],
    ]
    message = orchard.git("log", "-1", "--format=%B")
    assert receipt["lmd"] in message
    assert f"Laplas-Op: {receipt['op']}" in message
    assert orchard.read(receipt["path"]) == receipt["lmd"]
    assert [(each["role"], each["target"]) for each in receipt["links"]] == [
        ("part_of", "Orchard"),
        ("derived-from", "Soil test"),
    ]
    assert labels(orchard.call("recall_why", entity=receipt["id"])) == ["Soil test"]


def test_a_floating_thought_is_refused_with_likely_hosts(orchard):
    failure = refusal(orchard, "capture", label="The soil is too sour", type="insight")
    assert failure.code == "unattached"
    assert {"Soil test", "Orchard"} <= set(failure.candidates)
    unknown = refusal(orchard, "capture", **DECISION | {"endeavor": "Vineyard"})
    assert (unknown.code, "Vineyard" in str(unknown)) == ("unattached", True)


def test_a_similar_name_needs_confirming(orchard):
    assert orchard.ask("resolve", name="yejun an")["verdict"] == "exact"
    assert orchard.ask("resolve", name="Mina Park")["verdict"] == "new"
    failure = refusal(orchard, "capture", label="안예준", type="person")
    assert (failure.code, failure.candidates) == ("similar_exists", ["Yejun An"])
    assert refusal(orchard, "capture", **DECISION | {"endeavor": "Orchrad"}).candidates == [
        "Orchard"
    ]
    assert orchard.call("capture", label="안예준", type="person", confirm_new=True)["sha"]


def test_the_receipt_says_that_a_persons_value_stands(orchard):
    receipt = orchard.call("capture", label="Plant apples", fields={"status": "dropped"})
    assert [(each["field"], each["winner"]["value"]) for each in receipt["shadowed"]] == [
        ("status", "agreed")
    ]
    corrected = orchard.call("correct", entity="Plant apples", field="status", value="done")
    assert corrected["path"] == "laplas/overrides.md"
    card = orchard.call("expand", entity="Plant apples")["card"]
    assert (card["fields"]["status"], card["confidence"]) == ("done", 1)
    orchard.call("correct", entity="Plant apples", field="status", retract=True)
    assert "status" not in orchard.call("recall_facts", entity="Plant apples")["fields"]


def test_a_write_is_kept_while_commits_are_paused(orchard):
    orchard.call("pause")
    receipt = orchard.call("remember", text="The gate code changes in May.")
    assert (receipt["sha"], "paused" in receipt["reason"]) == (None, True)
    assert orchard.call("expand", entity=receipt["id"])["card"]["type"] == "memory"
    orchard.call("resume")
    after = orchard.call("remember", text="The well is dry in August.")
    assert "gate code" not in orchard.git("show", "-U0", "--format=", after["sha"]).split("@@")[-1]


def test_writes_work_without_a_daemon(vault):
    vault.fill(NOTES)
    first = vault.json("call", "remember", '{"text": "Mina prefers mornings."}')
    again = vault.json("call", "remember", '{"text": "Mina prefers mornings."}')
    assert (again["id"], again["sha"]) == (first["id"], None)
    assert vault.committed() == [first["path"]]
