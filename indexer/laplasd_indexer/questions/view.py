"""The library's query interface: every question that one revision of the index can answer."""

from laplasd_indexer.graph import linking
from laplasd_indexer.questions import (
    asking,
    editors,
    entities,
    finding,
    lists,
    panels,
    passages,
    related,
    summary,
)
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.meaning import chunks_of, closest
from laplasd_indexer.questions.queries import in_notes, run
from laplasd_indexer.questions.trails import decisions, story


class View(BaseView):
    """Answers questions about one revision of the index.

    In the questions below, `entity` is a label, alias, id or path. A name that fits nothing raises
    `NotFound`, and one that fits several things `Ambiguous`. Relative dates count from `now`, which
    defaults to the clock.
    """

    # By words
    ask = asking.ask
    find = finding.find
    find_briefly = finding.find_briefly
    in_file_names = finding.in_file_names
    passages = passages.passages
    trail = story.trail
    story = story.story
    recent_decisions = decisions.recent_decisions

    # By meaning
    chunks_of = chunks_of
    closest = closest

    # About one entity
    read = entities.read
    expand = entities.expand
    links = entities.links
    why = entities.why
    similar = related.similar
    unlinked_mentions = related.unlinked_mentions
    statements_about = entities.statements_about

    # Lists
    match = lists.match
    tasks = lists.tasks
    open_questions = lists.open_questions
    conflicts = lists.conflicts
    thinks = lists.thinks

    # The vault's own queries
    queries_in = in_notes.queries_in
    run_query = run.run_query
    links_in = linking.links_in

    # About the whole vault
    counts = summary.counts
    unindexed = summary.unindexed
    lint = summary.lint
    overview = summary.overview
    anchors = linking.anchors
    whole_graph = linking.whole_graph
    all_facts = entities.all_facts
    field_digests = entities.field_digests

    # For editors
    panel = panels.panel
    outline = editors.outline
    inspect = editors.inspect
    suggest = editors.suggest
    complete = editors.complete
