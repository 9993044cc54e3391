"""Questions about the whole vault: what it holds, and what is wrong with it.

Its problems are those that the parser found, and those that only the graph shows.
"""

from collections.abc import Iterable, Iterator

from laplasd_indexer import paths
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.linking import backlinks
from laplasd_indexer.graph.why import closing_edges
from laplasd_indexer.names import LOCAL, listed, members, normalize_name, path_of
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.entities import file_of
from laplasd_indexer.questions.reasons import reasons_of
from laplasd_indexer.results import MAX_ROWS, Diagnostic, Overview, Problems, Unindexed
from laplasd_indexer.syntax import vocabulary
from laplasd_indexer.syntax.facts import Edge, Facts, is_name

MAX_DECISIONS_READ = 1000


def counts(view: BaseView) -> tuple[int, int, int]:
    """Returns the numbers of notes, entities and edges."""
    return view.note_count, view.entity_count(), view.edge_count()


def unindexed(view: BaseView) -> list[Unindexed]:
    """Lists the files whose text is not indexed, each with the reason."""
    return [Unindexed(*problem) for problem in sorted(view.problems.items())]


def lint(view: BaseView, path: str | None = None) -> Problems:
    """Lists the problems of the vault, of a folder or of a note."""
    within = (path or "").removeprefix("./").strip("/")
    is_file = within in view.files
    known = () if is_file else (*view.files, *view.problems)
    if within and not (is_file or any(paths.is_within(each, within) for each in known)):
        within = file_of(view, within) or LOCAL  # which holds no file
    found = diagnostics(view, within if is_file else None)
    found += (Diagnostic(file, 1, "unindexed", reason) for file, reason in view.problems.items())
    found = [each for each in found if not within or paths.is_within(each.path, within)]
    return Problems(sorted(found)[:MAX_ROWS], len(found))


def overview(view: BaseView) -> Overview:
    """Counts the notes, decisions and broken links, and names a decision and a note to try."""
    decisions = sorted(
        filter(view.is_decision, view.entities()), key=lambda e: (-len(view.edges_at(e)), e)
    )
    read = decisions[:MAX_DECISIONS_READ]
    explained = [each for each in read if view.edges_at(each) or reasons_of(view, each, 1)]
    superseded = {each for each in decisions if "superseded" in view.flags(each)}
    in_force = next((each for each in explained if each not in superseded), None)
    notes = {
        path: facts
        for path, facts in view.files.items()
        if facts and not facts.is_template and view.exists(path)
    }
    busiest = max(sorted(notes), key=lambda path: len(notes[path].refs), default=None)
    return Overview(
        notes=view.note_count,
        decisions=len(decisions),
        decisions_with_reasons=len(explained),
        superseded=len(superseded),
        broken_links=sum(view.kept(_broken_links, path) for path in notes),
        example_decision=in_force and view.unique_name(in_force),
        example_note=busiest and view.unique_name(busiest),
    )


def _broken_links(view: BaseView, path: str) -> int:
    """Counts the links that lead nowhere. A Logseq page needs no file, so only block refs can."""
    links = facts.outline().links if (facts := view.files[path]) else ()
    refs = (link.ref for link in links if link.kind == "link" and is_name(link.ref))
    fallible = (ref for ref in refs if view.flavor != "logseq" or ref.startswith("(("))
    return sum(view.file_for(ref, path) is None for ref in fallible)


def diagnostics(graph: Graph, only: str | None = None) -> list[Diagnostic]:
    """Lists the problems. Given `only` one file, it may leave out those of the others."""
    own = graph.files[only] if only else None
    given = {graph.denote(field.subject, only) for field in own.fields} if only and own else ()
    found = [*_cycles(graph), *_dangling_links(graph), *_reused_ids(graph)]
    found += _shadowed(graph, filter(None, given) if only else graph.statements.fields)
    for path in [only] if only else graph.files:
        if facts := graph.files[path]:
            found += _in_file(graph, path, facts)
    return sorted(set(found))


def _in_file(graph: Graph, path: str, facts: Facts) -> Iterator[Diagnostic]:
    """Yields the parser's problems, and the keys that look causal but make no causal edge."""
    for problem in facts.problems:
        yield Diagnostic(path, problem.line, problem.code, problem.message)
    linked = {(edge.subject, edge.key) for edge in facts.edges}
    for field in facts.fields:
        is_unlinked = (field.subject, vocabulary.field_identity(field.key)) not in linked
        if is_unlinked and vocabulary.is_causal(field.key, graph.settings):
            notes = (e for e in listed(field.value) if normalize_name(e) in graph.resolver.labels)
            for name in notes:
                message = f'“{name}” is a note, but only a link makes an edge. Write "[[{name}]]".'
                yield Diagnostic(path, field.line, "unread-edge", message)
    own_keys = {vocabulary.squash(key) for key, _ in graph.settings.roles}
    for edge in facts.edges:
        if edge.origin != "notation":
            continue  # it was read from prose or a record, which has no notation to get wrong
        if edge.role in vocabulary.CAUSAL_ROLES:
            yield from _unresolved_ends(graph, path, edge)
        elif vocabulary.squash(edge.key) not in own_keys and (
            meant := vocabulary.nearly_causal(edge.role)
        ):
            message = (
                f"`{edge.role}` is not a causal role, so no why-chain shows it. "
                f"Did you mean `{meant}`?"
            )
            yield Diagnostic(path, edge.line, "near-role", message)


def _unresolved_ends(graph: Graph, path: str, edge: Edge) -> Iterator[Diagnostic]:
    """Reports an edge to something that is no entity, such as an attachment."""
    for ref in (edge.subject, edge.target):
        if graph.resolver.denote(ref, path) is None:
            message = (
                f"{ref} is an attachment, a hidden note or a missing block, so no why-chain "
                "shows it. Link a note about it instead."
            )
            yield Diagnostic(path, edge.line, "not-an-entity", message)


def _dangling_links(graph: Graph) -> Iterator[Diagnostic]:
    """Reports a causal link to a name that nothing else mentions, which is often a typo."""
    for entity in graph.statements.edges_at:
        if (
            path_of(entity)
            or entity in graph.statements.fields
            or entity in graph.statements.thinks
        ):
            continue
        edges = graph.edges_at(entity)
        if len(edges) == 1 and edges[0].is_causal:
            places = backlinks(graph, entity)
            is_picked = any(each.path == paths.OVERRIDES for each in places)  # and so not mistyped
            is_typed = graph.stated(edges[0])[0][1].written.origin == "notation" and not is_picked
            if len(places) == 1 and is_typed:
                name = graph.label(entity)
                message = f"Nothing else mentions “{name}”. Check its spelling, or write that note."
                yield Diagnostic(places[0].path, places[0].line, "dangling-link", message)


def _cycles(graph: Graph) -> Iterator[Diagnostic]:
    joined = {
        (key.other_end(parent), parent): key
        for key in sorted(graph.edges())
        if key.is_causal and (parent := key.parent)
    }
    parents: dict[str, list[str]] = {}
    for child, parent in joined:
        parents.setdefault(child, []).append(parent)
    for child, parent in closing_edges(sorted(parents), parents):
        path, stated = graph.stated(joined[child, parent])[0]
        message = (
            f"This closes a cycle: “{graph.label(parent)}” is a reason for "
            f"“{graph.label(child)}”, and comes out of it. Remove or turn round one link."
        )
        yield Diagnostic(path, stated.written.line, "causal-cycle", message)


def _reused_ids(graph: Graph) -> Iterator[Diagnostic]:
    for stable_id in graph.statements.id_claims:
        holders = graph.holders(stable_id)
        for entity in holders[1:]:
            path, field = graph.folded(entity).winners["id"]
            message = f"The id {stable_id} belongs to “{graph.label(holders[0])}”. Remove it here."
            yield Diagnostic(path, field.line, "reused-id", message)
    for ref in graph.resolver.blocks:
        (first_path, first), *others = graph.resolver.blocks.rows(ref)
        for path, block in others:
            message = (
                f"The id {block.uuid} is also at {first_path}:{first.line}, where references lead. "
                "Remove it here."
            )
            yield Diagnostic(path, block.line, "reused-id", message)


def _shadowed(graph: Graph, entities: Iterable[str]) -> Iterator[Diagnostic]:
    """Reports each value that loses to another value of the same field."""
    for entity in entities:
        folded = graph.folded(entity)
        for path, field in folded.shadowed:
            role = vocabulary.role_of(field.key, graph.settings)
            if role and vocabulary.known_role(role.name):
                continue  # its edges all stand
            winner = folded.winners[vocabulary.field_identity(field.key)]
            message = (
                f"`{field.key}` of “{graph.label(entity)}” is "
                f"“{', '.join(members(winner.field.value))[:80]}”, "
                f"from {winner.path}:{winner.field.line}. "
                "That shadows this value."
            )
            yield Diagnostic(path, field.line, "shadowed-value", message)
