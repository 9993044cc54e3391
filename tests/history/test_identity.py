"""A note keeps its versions through renames and deletions, and never gets another note's."""

import shlex

import pytest

from laplasd.cli.search import deleted_hit
from laplasd.errors import LaplasdError
from support import converge

RECIPE = (
    "# Plum jam\n\nStone the plums.\n\nAdd half their weight in sugar.\n\nBoil until it sets.\n"
)
SHORTER = RECIPE.replace("Add half their weight in sugar.\n\n", "")


def changes(vault, path):
    return [(row["change"], row["path"]) for row in vault.ask("versions", path=path)["commits"]]


def rename(vault, old, new):
    (vault / old).rename(vault / new)


@pytest.fixture
def kitchen(vault):
    vault.write("Untitled.md", RECIPE)
    vault.start().commit()
    vault.first = vault.git("rev-parse", "HEAD")
    return vault


@pytest.mark.parametrize("in_one_commit", [False, True])
def test_a_new_note_under_an_old_name_has_only_its_own_versions(kitchen, in_one_commit):
    rename(kitchen, "Untitled.md", "Jam.md")
    if not in_one_commit:
        kitchen.commit()
    kitchen.write("Untitled.md", "Ring the plumber.\n")
    if not in_one_commit:
        assert changes(kitchen, "Untitled.md") == []
    kitchen.commit()
    assert changes(kitchen, "Untitled.md") == [("added", "Untitled.md")]
    assert changes(kitchen, "Jam.md") == [("renamed", "Jam.md"), ("added", "Untitled.md")]
    assert len(kitchen.ask("history", entity="Untitled")["commits"]) == 1

    with pytest.raises(LaplasdError, match=r"different note.*now Jam\.md"):
        kitchen.call("restore", path="Untitled.md", at=kitchen.first)
    with pytest.raises(LaplasdError, match="no earlier version"):
        kitchen.call("restore", path="Untitled.md")
    kitchen.write("Jam.md", "Lost.\n")
    kitchen.call("restore", path="Jam.md", at=kitchen.first)
    assert kitchen.files() == {"Jam.md": RECIPE, "Untitled.md": "Ring the plumber.\n"}


def test_a_page_follows_a_rename_and_restores_to_the_new_name(kitchen):
    rename(kitchen, "Untitled.md", "Jam.md")
    kitchen.write("Jam.md", RECIPE + "".join(f"Batch {n} set well.\n" for n in range(30)))
    assert kitchen.ask("versions", path="Untitled.md")["path"] == "Jam.md"
    assert changes(kitchen, "Jam.md") == [("added", "Untitled.md")]
    longer = kitchen.read("Jam.md")
    restored = kitchen.call("restore", path="Untitled.md", at=kitchen.first)
    assert (restored["path"], kitchen.files()) == ("Jam.md", {"Jam.md": RECIPE})
    kitchen.call("restore", path="Jam.md", at=restored["previous"])
    assert kitchen.files() == {"Jam.md": longer}


def test_a_deleted_note_keeps_its_versions_only_if_it_comes_back(kitchen):
    kitchen.write("Index.md", "[[Untitled]]\n")
    (kitchen / "Untitled.md").unlink()
    deletion = kitchen.commit()
    assert kitchen.ask("versions", path="Untitled.md")["path"] is None
    assert kitchen.text("log", "Untitled").split()[0] == deletion[:7]
    kitchen.text("restore", "Untitled", "--at", deletion[:7])
    assert [kind for kind, _ in changes(kitchen, "Untitled.md")] == ["added", "deleted", "added"]

    (kitchen / "Untitled.md").unlink()
    kitchen.commit()
    kitchen.fill("== Untitled.md\nRing the plumber.\n").commit()
    assert changes(kitchen, "Untitled.md") == [("added", "Untitled.md")]
    with pytest.raises(LaplasdError, match="--as"):
        kitchen.call("restore", path="Untitled.md", at=kitchen.first)
    kitchen.call("restore", path="Untitled.md", at=kitchen.first, **{"as": "Jam"})
    assert kitchen.read("Jam.md") == RECIPE


def test_an_edit_on_another_device_stays_with_the_renamed_note(pair):
    a, b = pair(f"== Untitled.md\n{RECIPE}")
    rename(a, "Untitled.md", "Jam.md")
    a.commit()
    edit = b.fill(f"== Untitled.md\n{RECIPE}Label the jars.\n").commit()
    converge(a, b)
    a.fill("== Untitled.md\nRing the plumber.\n").commit()
    assert edit in [row["sha"] for row in a.ask("versions", path="Jam.md")["commits"]]
    assert changes(a, "Untitled.md") == [("added", "Untitled.md")]


def test_a_deleted_paragraph_is_restored_into_the_renamed_note(kitchen):
    kitchen.fill(f"== Untitled.md\n{SHORTER}").commit()
    rename(kitchen, "Untitled.md", "Plum jam.md")
    kitchen.write("Plum jam.md", f"{SHORTER}\nLabel the jars.\n")
    kitchen.commit()
    (hit,) = kitchen.ask("find", query="sugar", deleted=True)["cards"]
    assert (hit["path"], hit["current_path"], hit["lines"]) == (
        "Untitled.md",
        "Plum jam.md",
        [5, 5],
    )
    old = kitchen.ask("read", entity=hit["path"], at=hit["at"], lines=hit["lines"])
    assert old["text"] == "Add half their weight in sugar.\n"

    _, *command = shlex.split(deleted_hit(hit).partition("back: ")[2])
    assert "Plum jam.md:5" in kitchen.text(*command)
    assert kitchen.files() == {"Plum jam.md": f"{RECIPE}\nLabel the jars.\n"}
    assert kitchen.call("restore", path=hit["path"], at=hit["at"], lines=[5, 5])["sha"] is None
    for lines in ([0, 1], [5, 4], [99, 100]):
        with pytest.raises(LaplasdError, match="counted from 1"):
            kitchen.call("restore", path=hit["path"], at=hit["at"], lines=lines)
