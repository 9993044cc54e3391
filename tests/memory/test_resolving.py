from pathlib import Path

from support import view_of


def meets(known, asked):
    view = view_of({"names.lmd": f"[[{known}]] >>type: thing"})
    return bool(view.entities_named(asked) or view.similar_entities(asked))


def test_names_meet_across_scripts_and_different_ones_do_not():
    """A same-thing pair must meet in both directions, and a different one in neither."""
    lines = Path(__file__).with_name("name-pairs.tsv").read_text().splitlines()[1:]
    rows = [line.split("\t") for line in lines]
    same = {(a, b): meets(a, b) and meets(b, a) for kind, a, b in rows if kind == "same"}
    other = {(a, b): meets(a, b) or meets(b, a) for kind, a, b in rows if kind != "same"}
    missed, confused = [p for p in same if not same[p]], [p for p in other if other[p]]
    print(f"missed {missed} of {len(same)}; confused {confused} of {len(other)}")
    assert len(rows) >= 200
    assert len(missed) <= 0.05 * len(same)
    assert len(confused) <= 0.03 * len(other)
