"""Lists the roles and field keys that an editor offers while a person types."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.syntax import vocabulary
from laplasd_indexer.syntax.vocabulary import CAUSAL, squash

Kind = Literal["key", "role"]

# What `key: [[It]]` says of the entity that it is written on.
_MEANINGS = {
    **{role.key: role.meaning for role in CAUSAL.values()},
    **{role.inverse_key: role.inverse_meaning for role in CAUSAL.values() if role.inverse_key},
    **{role.name: role.meaning for role in CAUSAL.values()},
    "part_of": "This belongs to it",
}
_RESERVED = {
    "type": f"Such as {', '.join(vocabulary.KNOWING_TYPES)}",
    "status": "done, closed or resolved closes a question",
    "aliases": "Other names for this",
    "date": "When this was decided or written",
}


class Completion(Struct):
    """A key or a role, with what it means and how often the vault uses it."""

    text: str
    meaning: str | None
    causal: bool
    uses: int


def completions(graph: Graph, kind: Kind, typed: str) -> list[Completion]:
    """Returns the keys or roles that contain what was typed.

    Those that begin with it come first, and among them those that laplasd gives a meaning.
    """
    if kind == "key":
        known = _MEANINGS | _RESERVED
        files = (facts for facts in graph.files.values() if facts)
        written = Counter(field.key for facts in files for field in facts.fields)
    else:
        known = {role: _MEANINGS[role] for role in (*CAUSAL, "part_of")}
        written = Counter(edge.role for edge in graph.edges())
    own = {key: f"This vault's word for {role}" for key, role in graph.settings.roles}
    uses: Counter[str] = Counter()
    spellings = {squash(key): key for key in (*known, *own)}
    for key, count in sorted(written.items(), key=lambda each: (-each[1], each[0])):
        uses[spellings.setdefault(squash(key), key)] += count
    wanted = squash(typed)
    fitting = [name for name in spellings if wanted in name]
    keys = (spellings[name] for name in sorted(fitting, key=lambda n: not n.startswith(wanted)))
    return [
        Completion(
            key, (known | own).get(key), vocabulary.is_causal(key, graph.settings), uses[key]
        )
        for key in keys
        if key not in own or vocabulary.role_of(key, graph.settings) or uses[key]
    ]
