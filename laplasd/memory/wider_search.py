"""The further searches of `dig_deeper`: in the names of files, and in other spaces."""

import json
import re
import subprocess
from collections.abc import Collection

import msgspec
from msgspec import Struct, structs

from laplasd.device import registry
from laplasd.memory.recalling import Recalled
from laplasd.system import processes
from laplasd_indexer import View, paths
from laplasd_indexer.answers import card, standing
from laplasd_indexer.names import normalize_name

SPACE_SECONDS = 60


class _Answer(Struct):
    cards: list[Recalled]


def in_file_names(view: View, query: str, k: int, known: Collection[str]) -> list[Recalled]:
    """Finds files, attachments too, whose path contains words of the query."""
    graph = view.graph
    words = {word for word in re.findall(r"\w+", normalize_name(query)) if len(word.encode()) > 3}
    shares = {
        path: found / len(words)
        for path in graph.files
        if (found := sum(map(normalize_name(path).__contains__, words)))
        and graph.id(path) not in known
        and not (paths.holds_statements(path) or standing.is_forgotten(graph, path))
        and not paths.is_hidden(path, graph.settings)
        and not paths.is_listed(path, graph.settings.hide_from_search)
    }
    return [
        Recalled(
            **structs.asdict(card(graph, path)),
            score=round(shares[path], 4),
            hops=0,
            via=None,
            gist=path,
            stage="file names",
        )
        for path in sorted(shares, key=lambda path: (-shares[path], path))[:k]
    ]


def in_space(space: registry.Space, parameters: dict[str, object]) -> list[Recalled] | str:
    """Recalls in another space by running a command. Returns its cards, or why there are none."""
    command = processes.laplasd_command("call", "recall", "-", "--vault", space.path)
    try:
        done = subprocess.run(
            command,
            input=json.dumps(parameters).encode(),
            capture_output=True,
            timeout=SPACE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"No answer in {SPACE_SECONDS} seconds. Run `laplasd start` there."
    if done.returncode:
        return done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    cards = msgspec.json.decode(done.stdout, type=_Answer).cards
    return [structs.replace(each, stage="spaces", space=space.name) for each in cards]
