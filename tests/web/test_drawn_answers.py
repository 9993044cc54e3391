import pytest

from laplasd.errors import LaplasdError
from laplasd_indexer.graph import linking
from support import view_of

NOTES = """
    == Trip/Train.md
    ---
    type: decision
    because: "[[Bicycles]]"
    ---
    [[Bicycles]] [[Timetable]] [[Train]]
    == Bicycles.md
    == Alone.md
"""


def test_the_whole_graph_has_each_pair_once_and_the_most_connected_first():
    found = view_of(NOTES).whole_graph(10)
    assert [(n.label, n.type, n.folder, n.degree) for n in found.nodes] == [
        ("Train", "decision", "Trip", 2),
        ("Timetable", None, None, 1),
        ("Bicycles", None, "", 1),
        ("Alone", None, "", 0),
    ]
    assert (found.links, found.causal, found.truncated) == ([1, 0, 2, 0], [0, 2], False)


def test_a_graph_past_its_limits_says_so(monkeypatch):
    view = view_of(NOTES)
    few = view.whole_graph(2)
    assert (few.links, few.causal, few.total, few.truncated) == ([1, 0], [], 4, True)
    monkeypatch.setattr(linking, "MAX_LINKS", 1)
    assert view.whole_graph(10).truncated


def applied(lines, hunks):
    lines = list(lines)
    for hunk in reversed(hunks):
        start = hunk["old_line"] - 1
        lines[start : start + len(hunk["removed"])] = hunk["added"]
    return lines


@pytest.mark.parametrize("keep", ["theirs", "both"])
def test_a_preview_is_what_settling_then_does(pair, keep):
    a, b = pair("== trip.md\nleave Monday\n\nbook\n")
    a.fill("== trip.md\nleave Tuesday\n\nbook\nfrom a\n").sync()
    b.write("trip.md", "from b\n\nleave Friday\n\nbook\n")
    (conflict,) = b.sync()["conflicts"]
    b.write("trip.md", b.read("trip.md") + "not committed\n")
    before = b.snapshot(), b.git("rev-parse", "HEAD")
    preview = b.call("sync_preview", copy=conflict["copy"])
    assert (b.snapshot(), b.git("rev-parse", "HEAD")) == before
    assert [hunk["added"] for hunk in preview[keep]] == [["leave Tuesday"]]
    b.call("sync_resolve", path=conflict["copy"], keep=keep)
    assert applied(preview["lines"], preview[keep]) == b.read("trip.md").splitlines()


def test_another_tools_copies_are_previewed_and_nothing_else_is(vault):
    mark = ".sync-conflict-20260301-101010-ABC"
    vault.fill(f"== gone{mark}.md\nonly here\n== photo.png\n\0a")
    vault.write(f"photo{mark}.png", b"\0b")
    vault.start("--no-sync").commit()
    gone = vault.call("sync_preview", copy=f"gone{mark}.md")
    assert applied(gone["lines"], gone["theirs"]) == ["only here"]
    assert vault.call("sync_preview", copy=f"photo{mark}.png")["lines"] is None
    with pytest.raises(LaplasdError, match="not a conflict copy"):
        vault.call("sync_preview", copy="../home/secret.md")
