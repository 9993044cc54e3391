"""The daemon follows a withheld note through saves that no commit or query has seen."""

from support import labels


def test_a_note_that_is_moved_and_then_rewritten_stays_withheld(vault):
    vault.fill("== .laplas/config.yaml\nredact: {folders: [Private]}\n== Open.md\nA tulip")
    vault.start("--no-sync")
    vault.write("Private/Diary.md", "The zebra ate a tulip")
    assert len(vault.found("tulip")) == 2
    (vault / "Private/Diary.md").rename(vault / "Thoughts.md")
    assert "Thoughts.md" in vault.found("tulip")
    vault.write("Thoughts.md", "An okapi, and nothing else but this tulip")
    assert labels(vault.json("find", "tulip", "--as-assistant")) == ["Open"]
    vault.text("review", "moved:Thoughts.md", "accept")
    assert len(vault.json("find", "tulip", "--as-assistant")["cards"]) == 2


def test_a_verdict_needs_no_daemon_and_shares_nothing_else(vault):
    vault.fill("== .laplas/config.yaml\nredact: {folders: [Private]}\n")
    for name in ("Zebra", "Okapi"):
        vault.write(f"Private/{name}.md", f"The {name} ate a tulip")
    vault.text("commit")
    for name in ("Zebra", "Okapi"):
        (vault / f"Private/{name}.md").rename(vault / f"{name}.md")
    vault.text("review", "moved:Okapi.md", "accept")
    assert labels(vault.json("find", "tulip", "--as-assistant")) == ["Okapi"]
