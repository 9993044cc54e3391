"""Questions about the whole vault: what it holds, and what is wrong with it."""

from laplasd_indexer import paths
from laplasd_indexer.graph.lint import diagnostics
from laplasd_indexer.names import LOCAL
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.entities import file_of
from laplasd_indexer.questions.reasons import reasons_of
from laplasd_indexer.results import MAX_ROWS, Diagnostic, Overview, Problems, Unindexed
from laplasd_indexer.syntax.facts import Facts, is_name

MAX_DECISIONS_READ = 1000


def counts(view: BaseView) -> tuple[int, int, int]:
    """Returns the numbers of notes, entities and edges."""
    return view.note_count, view.entity_count(), view.edge_count()


def unindexed(view: BaseView) -> list[Unindexed]:
    """Lists the files whose text is not indexed, each with the reason."""
    return [Unindexed(*problem) for problem in sorted(view.problems.items())]


def lint(view: BaseView, path: str | None = None) -> Problems:
    """Lists the problems of the vault, of a folder or of a note."""
    found = diagnostics(view)
    found += (Diagnostic(file, 1, "unindexed", reason) for file, reason in view.problems.items())
    if within := (path or "").removeprefix("./").strip("/"):
        if not any(paths.is_within(each, within) for each in (*view.files, *view.problems)):
            within = file_of(view, within) or LOCAL  # which holds no file
        found = [each for each in found if paths.is_within(each.path, within)]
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
        broken_links=sum(_broken_links(view, *note) for note in notes.items()),
        example_decision=in_force and view.unique_name(in_force),
        example_note=busiest and view.unique_name(busiest),
    )


def _broken_links(view: BaseView, path: str, facts: Facts) -> int:
    """Counts the links that lead nowhere. A Logseq page needs no file, so only block refs can."""
    refs = (link.ref for link in facts.outline().links if link.kind == "link" and is_name(link.ref))
    fallible = (ref for ref in refs if view.flavor != "logseq" or ref.startswith("(("))
    return sum(view.file_for(ref, path) is None for ref in fallible)
