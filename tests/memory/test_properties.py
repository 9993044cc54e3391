"""What holds for any write."""

import itertools
import json
import random
import threading

from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from laplasd.errors import LaplasdError
from laplasd_indexer.names import bare_name
from support import fields, view_of

PIECES = [
    "]]",
    "[[X]]",
    " >>k: v",
    "\n",
    "\r",
    "@@todo\n",
    "->(supports)",
    "`",
    "%%",
    "$$",
    "&#10;",
]
PIECES += ["#", "|", " ", "<!--", "((", "\\", "k:: v", "{{", '"', "a", "é", ".png", "/"]
texts = st.lists(
    st.sampled_from(PIECES)
    | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=3),
    min_size=1,
    max_size=5,
).map("".join)


def test_a_receipt_equals_the_parse_of_what_was_written(vault, opened):
    vault.write("Host.md", "")
    call, numbers = opened(vault), itertools.count()

    @settings(max_examples=120, phases=[Phase.generate])
    @given(texts, texts, texts)
    def check(label, value, body):
        label = f"{label[:60]} {next(numbers)}{label[-3:]}".strip()
        assume(value.strip() and body.strip())
        thought = {"label": label, "type": "insight", "endeavor": "Host", "confirm_new": True}
        receipt = call("capture", **thought, fields={"note": value}, thinks=[{"body": body}])
        counts = [receipt[key] for key in ("entities", "fields", "edges", "thinks")]
        assert counts == [2, 3, 1, 1]
        alone = view_of({receipt["path"]: receipt["lmd"], "Host.md": ""})
        expanded = alone.expand(receipt["id"])
        assert (alone.counts()[1:], expanded.card.label) == ((2, 1), bare_name(label))
        assert expanded.card.fields == {"type": "insight", "id": receipt["id"], "note": value}
        assert [think.body for think in expanded.thinks] == [body]

    check()


@given(st.dates(), st.dates(), st.sampled_from(["Thing.md", "Journal.md", "laplas/overrides.md"]))
def test_a_persons_value_outranks_a_streams_whatever_the_times(theirs, streams, path):
    files = {
        path: f"## {theirs}\n[[Thing]] >>status: kept",
        "laplas/streams/laplas-a.md": f"## {streams}\n[[Thing]] >>status: overruled",
    }
    assert fields(view_of(files), "Thing")["status"] == "kept"


def whole_graph(call):
    return {card["id"]: call("expand", entity=card["id"]) for card in call("match")["cards"]}


def cards_of(graph):
    return {
        name: [each["card"] | {"provenance": None}, each["shadowed"], each["thinks"]]
        for name, each in graph.items()
    }


def random_write(rng, call, graph):
    one, other = rng.sample(sorted(graph), 2)
    role = rng.choice(["supports", "supersedes", "contradicts", "closes", "derived-from"])
    links, word = [{"role": role, "target": other}], f"w{rng.randrange(10**6)}"
    return rng.choice(
        [
            lambda: call("capture", label=word, type="insight", links=links),
            lambda: call("capture", label=one, links=links, fields={"status": word}),
            lambda: call("capture", label=one, fields={"alias": word}, thinks=[{"body": word}]),
            lambda: call("correct", entity=one, field="status", value=word),
            lambda: call("remember", text=word),
            lambda: call("forget", entity=one),
            lambda: call("apply", preview_id=call("edit", text=word, entity=one)["preview_id"]),
        ]
    )()


def test_undo_restores_the_graph_and_confidence_falls_only_for_a_named_cause(vault, opened):
    vault.fill("== A.md\n---\ntype: decision\n---\n== B.md\n[[A]]\n== C.md\n")
    call, rng = opened(vault), random.Random(0)
    falls = 0
    for _ in range(40):
        before = whole_graph(call)
        receipt = random_write(rng, call, before)
        states = [before, whole_graph(call)]
        if rng.random() < 0.5:
            call("undo", op=receipt["op"])
            states.append(whole_graph(call))
            assert cards_of(states[-1]) == cards_of(before)
        for old, new in itertools.pairwise(states):
            for name in old.keys() & new.keys():
                if new[name]["card"]["confidence"] < old[name]["card"]["confidence"]:
                    falls += 1
                    assert new[name]["losses"], (name, receipt["lmd"])
    assert falls > 3


def test_recall_gives_the_same_bytes_in_another_process(vault, new_vault):
    rng, words = random.Random(0), ["tide", "ferry", "train", "coast", "bicycle", "hotel", "map"]

    def note():
        return " ".join(rng.choices(words, k=rng.randrange(40))) + f" [[n{rng.randrange(30)}]]"

    vault.start("--no-sync")
    for _ in range(90):
        vault.write(f"n{rng.randrange(30)}.md", note())
        vault.ask("recall", query=rng.choice(words))
    vault.call("remember", text="The ferry takes no bicycle.")
    assert vault.call("consolidate")["reinforced"]
    twin = new_vault("twin")
    for path, text in vault.files().items():
        twin.write(path, text)
    for query in ("ferry", "which train takes a bicycle?"):
        here, there = vault.ask("recall", query=query), twin.json("recall", query)
        assert len(here["cards"]) == 20
        assert json.dumps([here["cards"], here["text"]]) == json.dumps(
            [there["cards"], there["text"]]
        )


def test_eight_clients_capture_while_a_person_edits_and_sync_runs(pair):
    one, two = pair("== Host.md\n", "--commit-after", "0.05", "--sync-every", "0.1")
    receipts, is_over = [], threading.Event()

    def capture(client):
        for number in range(6):
            device = two if client == 0 else one
            label = f"Finding {client} {number}"
            try:
                receipts.append(
                    device.call("capture", label=label, type="insight", endeavor="Host")
                )
            except LaplasdError as failure:
                receipts.append({"failure": failure})

    def write():
        for number in itertools.count():
            for name, device in (("a", one), ("b", two)):
                device.write(f"{name}.md", f"{number}\n")
                device.status()
            if is_over.is_set():
                return

    clients = [threading.Thread(target=capture, args=[client]) for client in range(8)]
    (person := threading.Thread(target=write)).start()
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, clients))
    is_over.set()
    person.join()
    for device in (one, two, one):
        device.sync()

    assert len({receipt.get("sha") for receipt in receipts} - {None}) == 48, receipts
    for receipt in receipts:
        assert one.git("log", "--format=%H", "-S", receipt["op"]) == receipt["sha"]
        assert one.git("show", "--format=", "--name-only", receipt["sha"]) == receipt["path"]
    assert one.ask("match", type="insight")["total"] == 48
