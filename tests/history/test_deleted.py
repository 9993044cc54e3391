"""What `find --deleted` prints brings back the note's earlier bytes."""

import shlex

import pytest

from support import device_settings

TABLE = "| What | Cost |\n|---|---|\n"
NOTES = {  # what stands before the deleted text, that text, and what stands after it
    "fence": ("Intro\n\n", "```sh\nls\n\nwalrus\n```\n\n", "```sh\nls\n```\n"),
    "table": ("# Costs\n\n", f"{TABLE}| tea | 1 |\n| walrus | 2 |\n\n", f"{TABLE}| tea | 1 |\n"),
    "item": ("- a\n\t- x\n", "- b\n\t- x\n\t\t- walrus\n", "- c\n\t- x\n"),
    "section": ("# A\n\nx\n\n", "Walrus\n======\n\nx\n\n", "# C\n\nx\n"),
    "callout": ("", "> [!tip]\n> a\n>\n> walrus\n\n", "> [!tip]\n> a\n"),
    "quoted": ("```\n> [!tip] walrus\n```\n\n", "> [!tip] walrus\n\n", "End\n"),
    "lines": ("one\n", "two\nwalrus\n", "four"),
}


def bring_back(vault, word):
    printed = vault.text("find", "--deleted", word)
    (command,) = (line for line in printed.splitlines() if "laplasd restore" in line)
    vault.text(*shlex.split(command.partition("laplasd ")[2]))


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_block_returns_whole(vault, mark, newline):
    def text(name, *parts):
        return mark + "".join(parts).replace("alrus", f"alrus{name}").replace("\n", newline)

    vault.git("init")
    earlier = {f"{name}.md": text(name, *parts) for name, parts in NOTES.items()}
    for path, each in earlier.items():
        vault.write(path, each)
    vault.start().commit()
    for name, (above, _, below) in NOTES.items():
        vault.write(f"{name}.md", text(name, above, below))
    vault.commit()
    for name in NOTES:
        bring_back(vault, f"walrus{name}")
    assert vault.files() == earlier
    assert vault.ask("find", query="walrusquoted", deleted=True)["cards"] == []


def test_neighbours_that_went_one_by_one_return_in_their_order(vault):
    vault.git("init")
    vault.start()
    for text in ("A\n\nwalrus\n\nnarwhal\n\nZ\n", "A\n\nnarwhal\n\nZ\n", "A\n\nZ\n"):
        vault.write("N.md", text)
        vault.commit()
    for word in ("walrus", "narwhal"):
        bring_back(vault, word)
    assert vault.read("N.md") == "A\n\nwalrus\n\nnarwhal\n\nZ\n"


def test_an_old_value_replaces_the_new(vault):
    vault.git("init")
    vault.fill("== N.md\n---\npet: walrus\n---\nText\n").start().commit()
    vault.fill("== N.md\n---\npet: cat\nage: 3\n---\nText\n").commit()
    bring_back(vault, "walrus")
    assert vault.read("N.md") == "---\npet: walrus\nage: 3\n---\nText\n"


def test_a_version_above_the_size_limit_is_skipped_and_named(vault):
    device_settings("max_note_mb: 0.01")
    vault.git("init")
    for log, note in (("walrus\n" * 2000, "a walrus"), ("short", "gone")):
        vault.fill(f"== Log.md\n{log}\n== N.md\n{note}").git("add", "-A")
        vault.git("commit", "-m", "Write")
    found = vault.json("find", "--deleted", "walrus")
    assert [hit["path"] for hit in found["cards"]] == ["N.md"]
    assert [("Log.md" in each, "max_note_mb" in each) for each in found["notices"]] == [
        (True, True)
    ]


def test_each_deleted_block_is_a_hit_of_its_own(vault):
    earlier = "- a grey walrus\n- b\n- the walrus cub\n\t- c\n"
    vault.git("init")
    vault.write("N.md", earlier)
    vault.start().commit()
    vault.write("N.md", "- b\n")
    vault.commit()
    for left in ([[1, 1], [3, 4]], [[3, 4]]):
        hits = vault.ask("find", query="walrus", deleted=True)["cards"]
        assert [hit["lines"] for hit in hits] == left
        vault.call("restore", path="N.md", at=hits[0]["at"], lines=left[0])
    assert vault.read("N.md") == earlier


def test_a_line_that_other_notes_always_had_is_deleted_and_a_moved_one_is_not(vault):
    line = "- renew the passport\n"
    vault.fill(f"== A.md\n{line}a\n== B.md\n{line}b\n== C.md\n{line}c\n").text("commit")
    for name, listed in (("A", ["A.md"]), ("B", ["B.md", "A.md"])):
        vault.fill(f"== {name}.md\n{name.lower()}\n").text("commit")
        assert [
            hit["path"] for hit in vault.json("find", "--deleted", "passport")["cards"]
        ] == listed
    vault.fill(f"== C.md\nc\n== D.md\n{line}").text("commit")
    assert "C.md" not in vault.text("find", "--deleted", "passport")


def test_a_search_finds_what_an_earlier_one_passed_over(vault):
    def found(query):
        return [hit["snippet"] for hit in vault.ask("find", query=query, deleted=True)["cards"]]

    vault.git("init")
    vault.write("N.md", "grey walruses\n\nsmall otter\n\nkept\n")
    vault.start().commit()
    vault.write("N.md", "small otter\n\nkept\n")
    vault.commit()
    assert found("otter") == found("kept") == []
    vault.write("N.md", "kept\n")
    assert (found("walrus"), found("otter")) == (["grey walruses"], ["small otter"])
    assert (found("walruz"), found("walrus otter")) == (["grey walruses"], [])
