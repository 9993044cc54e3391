"""Print a folder's graph as laplasd reads it, in the form that the conformance suite takes."""

import json
import os
import sys
from typing import Any

from laplasd.device.settings import DeviceSettings, index_settings
from laplasd_indexer import Criteria, Folder, Index, View

_ENTITY = ("label", "type", "layer", "aliases", "flags", "fields")
_THINK = ("host", "type", "id", "body", "by", "at", "status", "due", "then", "mentions")


def graph_in(root: str) -> dict[str, Any]:
    folder, has_folder = Folder(root), os.path.isdir(f"{root}/.obsidian")
    settings, _ = index_settings(folder, DeviceSettings(), has_obsidian_folder=has_folder)
    with Index(folder, settings) as index:
        index.reconcile()
        with index.view() as view:
            return _graph(view)


def _graph(view: View) -> dict[str, Any]:
    whole = {card.id: view.expand(card.id) for card in view.match(Criteria()).cards}
    return {
        "entities": {name: _picked(each.card, _ENTITY) for name, each in whole.items()},
        "edges": [
            [name, stub.rel, stub.target_id]
            for name, each in whole.items()
            for stub in each.card.stubs
            if stub.outgoing
        ],
        "why": {name: [card.id for card in view.why(name).cards] for name in whole},
        "within": {
            name: [card.id for card in view.match(Criteria(in_endeavor=name)).cards]
            for name in whole
        },
        "thinks": [_picked(think, _THINK) for each in whole.values() for think in each.thinks],
        "shadowed": [
            [name, row.field, row.value, row.path, row.line]
            for name, each in whole.items()
            for row in each.shadowed
        ],
        "links": [
            [each.card.path, link.line, link.target, link.path]
            for name, each in whole.items()
            for link in view.links(name).outgoing
        ],
        "diagnostics": [[each.path, each.line, each.code] for each in view.lint().problems],
    }


def _picked(row: object, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: getattr(row, key) for key in keys}


if __name__ == "__main__":
    json.dump(graph_in(sys.argv[1]), sys.stdout)
