"""Writes a file's facts back as lines of LMD, from which commit messages are made."""

from laplasd_indexer.names import WIKILINK, escape, members
from laplasd_indexer.syntax.facts import SELF, Facts
from laplasd_indexer.syntax.record_names import readable
from laplasd_indexer.syntax.vocabulary import CAUSAL_ROLES, field_identity

MAX_VALUE = 200


def spell(facts: Facts) -> set[str]:
    """Returns one line for each field, edge, retraction and dated remark."""
    labels = {block.ref: block.label for block in facts.blocks} | {SELF: facts.label}

    def link(ref: str) -> str:
        return f"[[{escape(labels.get(ref) or readable(ref))}]]"

    lines = set()
    spelled_as_arrows = set()
    for edge in facts.edges:
        if edge.role in CAUSAL_ROLES or not edge.key:
            ends = edge.subject, edge.target
            source, target = ends[::-1] if edge.inverse else ends
            lines.add(f"{link(source)} ->({escape(edge.role)}) {link(target)}")
            spelled_as_arrows.add((edge.subject, edge.key))
    for field in facts.fields:
        if (field.subject, field_identity(field.key)) not in spelled_as_arrows:
            value = _value(", ".join(members(field.value)))
            lines.add(f"{link(field.subject)} >>{escape(field.key)}: {value}")
    for retraction in facts.retractions:
        target = "" if retraction.target is None else f" {link(retraction.target)}"
        lines.add(f"{link(retraction.subject)} >>retract: {escape(retraction.key)}{target}")
    for think in facts.thinks:
        status = "".join(
            f" {key}={escape(think.attributes[key])}"
            for key in ("status", "deleted")
            if key in think.attributes
        )
        lines.add(f"@@{think.type} on={link(think.subject)}{status} {_value(think.body)}")
    return lines


def _value(text: str) -> str:
    """Shortens and escapes a value, keeping its links as links."""
    pieces = WIKILINK.split(text if len(text) <= MAX_VALUE else text[:MAX_VALUE] + "…")
    return "".join(f"[[{escape(p)}]]" if odd % 2 else escape(p) for odd, p in enumerate(pieces))
