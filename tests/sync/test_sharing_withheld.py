"""A colleague edits around what they cannot see, and the owner's text stays the owner's."""

import os
import random

import pytest

from laplasd.errors import LaplasdError
from laplasd_indexer.paths import original_of_copy
from shared_folders import bare, notes, objects_in, replace, sync
from support import token

SECRET = "---\nvisibility: secret\n---\nA medlar.\n"
CALL = "Call about [[Wombat lawsuit]] on Monday\n"


@pytest.fixture
def host(tmp_path):
    return bare(tmp_path / "team.git")


@pytest.fixture
def team(new_device, host):
    def make(text):
        desk, colleague = new_device("desk"), new_device("colleague")
        desk.write(".laplas/config.yaml", "redact: {secret: [pin], masked: [bonus]}\n")
        desk.write("Wombat lawsuit.md", SECRET)
        desk.write("Numbat.md", SECRET)
        desk.write("Pay.md", "bonus:: quince8812\n")
        desk.call("commit")
        desk.write("Team/n.md", text)
        desk.git("add", "-A")
        desk.git("commit", "-m", "By hand, since a token would be held")
        desk.call("sync_setup", url=str(host), folder="Team")
        colleague.call("sync_setup", url=str(host))
        return desk, colleague

    yield make
    private = ("Wombat", "Numbat", "quince", "medlar", "4711", token())
    assert [word for word in private if word in objects_in(host)] == []


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        (CALL, "Monday", "Friday", CALL.replace("Monday", "Friday")),
        (CALL, "Call about (withheld) on Monday", "- (withheld)!", "- [[Wombat lawsuit]]!\n"),
        ("Go [pin:: 4711] on Monday\n", "Monday", "Friday", "Go [pin:: 4711] on Friday\n"),
        ("bonus:: quince7\n", "bonus", "prize", "bonus:: quince7\nprize:: (withheld)\n"),
        ("Paid quince8812 today\r\n", "today", "at last", "Paid quince8812 at last\r\n"),
        ("[[Numbat]] [[Wombat lawsuit]]\n", ") (", ") or (", "[[Numbat]] or [[Wombat lawsuit]]\n"),
    ],
)
def test_an_edit_of_a_line_that_was_cut_is_no_conflict(team, text, old, new, result):
    desk, colleague = team(text)
    replace(colleague, "n.md", old, new)
    sync(colleague, desk, colleague, desk)
    assert list(notes(desk, "Team/")) == list(notes(colleague)) == ["n.md"]
    assert sorted(desk.read("Team/n.md").splitlines()) == sorted(result.splitlines())


@pytest.mark.parametrize("keep", ["desk", "colleague"])
@pytest.mark.parametrize(("merger", "settler"), [(0, 0), (1, 0), (1, 1)])
def test_a_conflict_on_such_a_line_is_settled_for_good(team, merger, settler, keep):
    text = f"---\npin: 4711\nbonus: quince12\n---\n{CALL}"
    sides, paths = team(text), ["Team/n.md", "n.md"]
    days = {"desk": "Tuesday", "colleague": "Friday"}
    for side, path, day in zip(sides, paths, days.values(), strict=True):
        replace(side, path, "Monday", day)
    sync(sides[1 - merger], sides[merger], sides[1 - merger])
    sides[settler].call("sync_resolve", path=paths[settler], keep=keep)
    sync(sides[settler], sides[1 - settler], *sides)
    assert notes(sides[0], "Team/") == {"n.md": text.replace("Monday", days[keep])}
    assert list(notes(sides[1])) == ["n.md"] and days[keep] in sides[1].read("n.md")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHARED_SEEDS", "4"))))
def test_a_placeholder_never_replaces_the_owners_text(team, seed):
    rng = random.Random(seed)
    cuts = {
        "- Call about {} on Monday": ["[[Wombat lawsuit]]"],
        "- Ask {} before Monday, and then {} too": ["[[Numbat|her]]", "[[Wombat lawsuit#Fee]]"],
        "- Offer [bonus:: {}] by Monday": ["quince77"],
        "- We paid {} last Monday": ["quince8812"],
        "- From Monday log in with {} please": [token()],
    }
    lines = [line.format(*values) for line, values in cuts.items()] + ["- Buy tea on Monday"]
    desk, colleague = team("\n".join(rng.sample(lines, len(lines))) + "\n")
    for turn in range(3):
        lines = colleague.read("n.md").splitlines()
        line = lines.pop(at := rng.randrange(len(lines)))
        kind = rng.choice(["edit", "both", "move", "copy", "away", "indent", "rewrite", "delete"])
        if kind in ("copy", "away"):
            colleague.write(f"other{turn}.md", f"{line}\n")
        if kind == "both":
            desk.write("Team/n.md", desk.read("Team/n.md").replace("Monday", "Monday noon"))
        edited = {
            "edit": line.replace("Monday", "Friday"),
            "both": line.replace("Monday", "Sunday"),
            "indent": f"\t{line}",
            "rewrite": f"- Quite {turn} new: " + " or ".join(["(withheld)"] * rng.randint(0, 2)),
        }
        if kind not in ("away", "delete"):
            lines.insert(0 if kind == "move" else at, edited.get(kind, line))
        colleague.write("n.md", "\n".join(lines) + "\n")
        sync(*rng.sample([desk, colleague], 2), desk, colleague, desk)
        if any(map(original_of_copy, notes(desk, "Team/"))):
            assert kind in ("both", "rewrite")
            desk.call("sync_resolve", path="Team/n.md", keep=rng.choice(["theirs", "mine"]))
            sync(desk, colleague)
        text = "".join(notes(desk, "Team/").values())
        assert [each for values in cuts.values() for each in values if each not in text] == []
        if kind == "rewrite":
            break  # it may leave a placeholder of its own
        assert "(withheld)" not in text, kind


@pytest.mark.parametrize("is_synced", [False, True])
def test_a_namesake_of_a_secret_note_stays_apart_as_a_conflict(team, is_synced):
    desk, colleague = team(CALL)
    desk.write("Team/Budget.md", SECRET)
    sync(*[desk] * is_synced)
    for text in ("Coffee costs forty.\n", "Coffee costs fifty.\n"):
        colleague.write("Budget.md", text)
        sync(colleague, desk, colleague)
        (conflict,) = desk.call("sync")["conflicts"]
        assert (desk.read(conflict["path"]), desk.read(conflict["copy"])) == (SECRET, text)
        assert sorted(notes(colleague)) == ["Budget.md", "n.md"]
    desk.call("sync_resolve", path="Team/Budget.md", keep="mine")
    sync(desk, colleague)
    replace(colleague, "Budget.md", "fifty", "sixty")
    sync(colleague, desk)
    assert desk.read("Team/Budget.md") == SECRET and "sixty" in colleague.read("Budget.md")


def test_both_namesakes_can_be_kept(team):
    desk, colleague = team(CALL)
    desk.write("Team/Budget.md", SECRET + "The cuts that we plan.\n")
    colleague.write("Budget.md", "Coffee costs forty.\n")
    sync(colleague)
    (conflict,) = desk.call("sync")["conflicts"]
    (desk / "Team/Budget.md").rename(desk / "Team/Cuts.md")
    (desk / conflict["copy"]).rename(desk / "Team/Budget.md")
    sync(desk, colleague)
    replace(colleague, "Budget.md", "forty", "fifty")
    sync(colleague, desk)
    replace(desk, "Team/Budget.md", "Coffee", "Tea")
    sync(desk, colleague)
    assert sorted(notes(desk, "Team/")) == ["Budget.md", "Cuts.md", "n.md"]
    assert colleague.read("Budget.md") == "Tea costs fifty.\n"


def test_a_suggested_command_keeps_the_folder(new_device, host, tmp_path):
    where = {"url": str(host), "folder": "Our team"}
    desk = new_device("desk").fill("== Our team/n.md\nHello.\n")
    desk.call("sync_setup", encrypt=True, key_file=str(tmp_path / "key"), **where)
    with pytest.raises(LaplasdError, match=f"sync setup {host} --folder 'Our team'`"):
        new_device("other").fill("== Own.md\nA sloe.\n").call("sync_setup", **where)
