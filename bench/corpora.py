"""Corpora with planted answers: generated projects in three domains, and Python's PEPs."""

import json
import random
import re
import tarfile
from dataclasses import dataclass, field
from pathlib import Path

# Areas, troubles and remedies. After the slash is how a paraphrase says it.
DOMAINS = {
    "software": (
        "search/lookup, billing/invoicing, login/sign-in, uploads/transfers, reports/summaries",
        "timeouts/slow replies, crashes/sudden failures, duplicates/repeats, leaks/lost memory",
        "caching/keeping copies, batching/grouping, retries/second attempts, sharding/partitions",
    ),
    "research": (
        "sampling/recruitment, imaging/microscopy, surveys/questionnaires, assays/lab tests",
        "dropout/attrition, noise/random error, bias/systematic skew, contamination/impurity",
        "blinding/masking, replication/repeat runs, calibration/tuning, pooling/combined groups",
    ),
    "building": (
        "plumbing/water pipes, wiring/electrics, flooring/ground surfaces, glazing/windows",
        "damp/moisture, cracks/splits, delays/late work, draughts/cold air",
        "sealing/closing gaps, insulation/thermal lining, bracing/struts, prefabs/factory parts",
    ),
}
_FIRST = "Amber Basalt Cobalt Dune Ember Fjord Garnet Harbour Indigo Juniper Kelp Linden"
_SECOND = "Falcon Heron Ibis Jackal Lynx Marten Newt Otter Plover Quail"
# How prose states each edge.
_SAYINGS = {
    "part_of": ("It belongs to {}.", "This is part of {}."),
    "derived-from": ("It came out of {}.", "This follows from {}."),
    "supports": ("It is evidence for {}.", "This backs {}."),
    "supersedes": ("It replaces {}.", "This takes the place of {}."),
    "closes": ("It settles {}.", "This answers {}."),
}
PEP_TEXT = 1500


@dataclass
class Note:
    label: str
    type: str
    text: str
    links: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Asked:
    kind: str  # open, why, replaced, name or paraphrase
    wording: str
    subject: str
    answer: set[str]
    path: list[str] = field(default_factory=list)  # reasons that must come in this order


@dataclass
class Corpus:
    notes: list[Note]  # each after those that it links to
    questions: list[Asked]


def generated(domain: str, seed: int, projects: int = 60, asked: int = 20) -> Corpus:
    rng, corpus = random.Random(f"{domain} {seed}"), Corpus([], [])
    names = [f"{first} {second}" for first in _FIRST.split() for second in _SECOND.split()]
    rng.shuffle(names)
    sampled = set(rng.sample(range(projects), asked))
    for number in range(projects):
        name = names[number % len(names)] + f" {number // len(names) + 1}" * (projects > len(names))
        notes, questions = _project(rng, domain, name)
        corpus.notes += notes
        corpus.questions += questions if number in sampled else ()
    corpus.notes += (
        Note(f"Member {n}", "person", f"Works in {domain}.") for n in range(projects // 3)
    )
    return corpus


def _project(rng: random.Random, domain: str, name: str) -> tuple[list[Note], list[Asked]]:
    areas, troubles, remedies = (
        [tuple(w.split("/")) for w in rng.sample(each.split(", "), 3)] for each in DOMAINS[domain]
    )
    (area, area_too), (error, _), (remedy, remedy_too) = areas[0], troubles[0], remedies[0]
    notes = [Note(name, "project", f"A {domain} project, mostly about {area}.")]

    def add(label: str, kind: str, text: str, *links: tuple[str, str]) -> str:
        links = (("part_of", name), *links)
        said = (rng.choice(_SAYINGS[role]).format(f"“{target}”") for role, target in links)
        notes.append(Note(f"{label} in {name}", kind, " ".join([text, *said]), list(links)))
        return notes[-1].label

    # Twins: worded alike, and told apart only by the `closes` edge that points at one.
    twins = [add(f"How to handle {a}", "question", f"We wonder about {a}.") for a, _ in areas[1:]]
    others = [
        add(f"Who looks after {area}", "question", "It needs an owner."),
        add(f"No budget for {troubles[1][0]}", "blocker", "Work cannot go on without it."),
    ]
    closed = [rng.choice(twins), *(each for each in others if rng.random() < 0.5)]
    seen = add(f"We saw {error} with {area}", "insight", f"It was seen {rng.randint(3, 40)} times.")
    guess = add(
        f"{remedy.title()} may stop {error}", "hypothesis", "Untested.", ("derived-from", seen)
    )
    old = add(f"Rely on {remedies[1][0]} for {area}", "decision", "It seemed the simplest way.")
    links = [("derived-from", guess), ("supersedes", old), *(("closes", each) for each in closed)]
    new = add(f"Use {remedy} for {area}", "decision", "Agreed at the weekly meeting.", *links)
    trial = add(f"A trial halved {error}", "insight", "It ran for a week.", ("supports", new))
    return notes, [
        Asked(
            "open",
            f"Which questions are still open in {name}?",
            name,
            {*twins, *others} - {*closed},
        ),
        Asked("why", f"Why {new}?", new, {seen, guess, old, trial, *closed}, [seen, guess]),
        Asked("replaced", f"What replaced {old}?", old, {new}),
        Asked("name", new, "", {new}),
        Asked("paraphrase", f"{name} going with {remedy_too} for {area_too}", "", {new}),
    ]


def peps(archive: Path) -> Corpus:
    """Each is its header and opening. `Requires` counts as a reason."""
    headers, texts = {}, {}
    with tarfile.open(archive) as files:
        for member in files:
            if member.name.endswith(".rst") and (file := files.extractfile(member)):
                head, _, body = file.read().decode().partition("\n\n")
                header = dict(re.findall(r"^([\w-]+): *(.*)", head, re.MULTILINE))
                headers[int(header["PEP"])], texts[int(header["PEP"])] = header, body
    titles = {n: " ".join(re.sub(r"[^\w -]", " ", h["Title"]).split()) for n, h in headers.items()}
    labels = {number: f"PEP {number} {title}" for number, title in titles.items()}
    roles = {"Replaces": "supersedes", "Superseded-By": "superseded-by", "Requires": "derived-from"}
    notes, reasons, successors = [], dict[str, set[str]](), dict[str, set[str]]()
    for number, header in sorted(headers.items()):
        stated = [(key, int(n)) for key in roles for n in re.findall(r"\d+", header.get(key, ""))]
        links = [(key, labels[other]) for key, other in stated if other in labels]
        text = "".join(f"{key}: {label}\n" for key, label in links) + texts[number]
        notes.append(
            Note(labels[number], "decision", text[:PEP_TEXT], [(roles[k], t) for k, t in links])
        )
        for key, other in links:
            later, earlier = (
                (other, labels[number]) if key == "Superseded-By" else (labels[number], other)
            )
            reasons.setdefault(later, set()).add(earlier)
            if key != "Requires":
                successors.setdefault(earlier, set()).add(later)
    questions = [
        Asked("replaced", f"What replaced {old}?", old, new) for old, new in successors.items()
    ]
    for label in reasons:
        found = [label]
        for each in found:
            found += sorted(reasons.get(each, set()) - {*found})
        questions.append(Asked("why", f"Why {label}?", label, set(found[1:])))
    return Corpus(notes, questions)


def write_notes(corpus: Corpus, vault: Path) -> None:
    for note in corpus.notes:
        header: dict[str, object] = {"type": note.type}
        header |= {role: [f"[[{t}]]" for r, t in note.links if r == role] for role, _ in note.links}
        lines = "".join(
            f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in header.items()
        )
        (vault / f"{note.label}.md").write_text(f"---\n{lines}---\n{note.text}\n")
