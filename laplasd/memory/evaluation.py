"""Measures the checks on `capture` against labelled cases, for `laplasd eval capture`."""

import tempfile
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
import yaml
from msgspec import Struct

from laplasd.errors import LaplasdError
from laplasd.memory import gate
from laplasd_indexer import Folder, Index, QueryError, Settings, View

Part = Literal["type", "attached", "label", "worth", "fields"]

RULES: dict[Part, str] = {
    "type": "A rule sees a missing or misspelt type, but cannot tell a decision from a guess.",
    "attached": "A rule sees that nothing is attached, but not that the host is the wrong one.",
    "label": "A rule sees an empty, long or near-duplicate label, but not a vague one.",
    "worth": "No rule can judge this.",
    "fields": "A rule sees a field of the wrong shape, but not an untrue or missing one.",
}


class _Case(gate.Request):
    wrong: list[Part] = []  # the parts of the rubric that its labeller says it fails


class _Cases(Struct):
    vault: str  # LMD
    cases: list[_Case]


def graded(file: str | None) -> dict[str, Any]:
    """Runs the cases of a file, or the built-in ones, against a temporary vault."""
    given = _read(Path(file) if file else Path(__file__).with_name("capture_cases.yaml"))
    with tempfile.TemporaryDirectory() as folder, Index(Folder(folder), Settings()) as index:
        Path(folder, "vault.lmd").write_text(given.vault, encoding="utf-8")
        index.reconcile()
        with index.view() as view:
            rows = [(case, _refusal(view, case)) for case in given.cases]
    bad = [bool(refusal) for case, refusal in rows if case.wrong]
    good = [bool(refusal) for case, refusal in rows if not case.wrong]
    return {
        "bad": len(bad),
        "bad_stopped": sum(bad),
        "good": len(good),
        "good_stopped": sum(good),
        "passing": len(good) / (len(rows) or 1),
        "passing_after": good.count(False) / ((bad + good).count(False) or 1),
        "parts": {
            part: {
                "wrong": sum(part in case.wrong for case, _ in rows),
                "stopped": sum(part in case.wrong for case, refusal in rows if refusal),
                "rule": RULES[part],
            }
            for part in get_args(Part)
        },
        "cases": [{"label": c.label, "wrong": c.wrong, "refused": code} for c, code in rows],
    }


def _refusal(view: View, case: _Case) -> str | None:
    try:
        gate.admit(view, case)
    except (LaplasdError, QueryError) as refusal:
        return refusal.code
    return None


def _read(file: Path) -> _Cases:
    try:
        return msgspec.convert(yaml.safe_load(file.read_bytes()), _Cases)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        cause = " ".join(str(error).split())
        raise LaplasdError(
            "invalid", f"{file} holds no cases ({cause}). See docs/memory.md."
        ) from error
