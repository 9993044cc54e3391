"""Finds the entity that an editor's cursor is on."""

from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.syntax.facts import Edge, Field, Think
from laplasd_indexer.syntax.links import LinkFinder


def entity_at(graph: Graph, path: str, line: int | None, text: str, column: int) -> str | None:
    """Returns the entity at a cursor.

    That is the link under it, else its Logseq block, else its line's subject, else the note. `text`
    is the cursor's line as the editor has it, saved or not.
    """
    facts = graph.files.get(path)
    if facts is None:
        return None
    links = LinkFinder(path, graph.settings).find(text, text)
    refs = [link.ref for link in reversed(links) if link.ref and link.start < column < link.end]
    blocks = [block for block in facts.blocks if block.label and block.label in text]
    refs += (block.ref for block in sorted(blocks, key=lambda block: -len(block.label)))
    stated: tuple[Field | Edge | Think, ...] = (*facts.fields, *facts.edges, *facts.thinks)
    refs += (each.subject for each in stated if each.line == line)
    entities = (graph.resolver.denote(ref, path) for ref in refs)
    return next((each for each in (*entities, path) if each and graph.exists(each)), None)
