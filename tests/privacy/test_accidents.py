"""What is marked as private stays so after a typo, in every format, and in a settings conflict."""

import json

import pytest

from laplasd.errors import LaplasdError
from support import device_settings

SETTINGS = ".laplas/config.yaml"
LISTS = "redact: {masked: [salary], secret: [password], folders: [Private]}\n"
TOKEN = "ghp_" + "aB3dE6gH9" * 4


@pytest.mark.parametrize(
    "text",
    [
        "---\nvisibility: secret\n--\nzebra",
        "---\r\nvisibility: secret\r\n--\r\nzebra\r\n\r\n---\r\nmore",
        "--\nvisibility: secret\n---\nzebra",
        "\ufeff—\nVisibility: 'Secret'\n—\nzebra",
        "visibility: secret\n---\nzebra",
        "oops---\nvisibility:\n  - secret\n---\nzebra",
        "---visibility: secret\n---\nzebra",
        "---\nvisibility:secret\n---\nzebra",
        "---\nvisibility secret\n---\nzebra",
        '---\ntitle: "open\nvisibility: [team, secret\n---\nzebra',
        "---\nvisibilty: secret\n---\nzebra",
        "---\nvisibility: secert\n---\nzebra",
        "---\ntags: a\n---\nvisibility: secret\n---\nzebra",
        "---\nsalary: [7\nage: 3\n---\nzebra",
        "---\nPassword: x\n--\nzebra",
        "--\nage: 3\n\nsalary: 7\n---\nzebra",
        "---\nvisibility: secret\n---\nzebra".encode("utf-16"),
        b"---\nvisibility: secret\n---\nzebra caf\xe9",
    ],
)
def test_a_damaged_header_withholds_the_note_with_a_warning(device, text):
    device.write("Diary.md", text)
    device.write("Open.md", "A giraffe, and [[Diary]].")
    if "salary" in str(text) or "Password" in str(text):
        device.write(SETTINGS, LISTS)
    assert device.shown() == {"Open.md": "A giraffe, and (withheld)."}
    assert not device.discloses("zebra")
    assert "Diary.md: Withheld whole" in device.warnings()
    device.write("Diary.md", "---\nage: 3\n---\nzebra")
    assert device.discloses("zebra")
    assert "Diary.md" not in device.warnings()


@pytest.mark.parametrize(
    "text",
    [
        "---\ntags: [a\n---\nA header with nothing to withhold.",
        "---\nvisibility: public\n---\nIt is no secret.\nSalary: a topic for later.",
        "Write `visibility: secret`, like this:\n```yaml\n---\nvisibility: secret\n---\n```",
        "In fog, low visibility: secret agents love it.\n\n---\n\nvisibility: hidden;",
        "---\nvisibility: not secret\ntags:\n- secret\n---\nVisibility: poor in the secret garden",
    ],
)
def test_an_innocent_note_is_shown(device, text):
    device.write(SETTINGS, LISTS.replace(", folders: [Private]", ""))
    device.write("Note.md", text)
    assert device.shown() == {"Note.md": text}
    assert device.warnings() == ""


@pytest.mark.parametrize(
    "text",
    [
        "zebra\nvisibility:: secret",
        "zebra [visibility:: secret] more",
        "zebra\n[[Someone]]\nvisibility:: secret",
        "- [ ] zebra (Visibility:: secret)",
        "> **visibility**:: secret\nzebra",
        "%% visibility:: secret %%\nzebra",
        "| zebra | [visibility:: secret] |",
    ],
)
def test_an_inline_field_marks_a_note(device, text):
    device.write("Diary.md", text)
    assert not device.discloses("zebra")
    assert device.rules() == {"Diary.md": "visibility: secret"}


@pytest.mark.parametrize("flavor", ["obsidian", "logseq"])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.org", "#+PROPERTY: visibility secret\n* zebra"),
        ("a.org", "* zebra\n* Last\n  #+property:\tVISIBILITY+  team secret\r\n"),
        ("a.org", '#+PROPERTY: visibility "secret"\n* zebra'),
        ("a.org", ":PROPERTIES:\n:visibility: team\n:visibility+: secret\n:END:\n* zebra"),
        ("a.org", "* zebra\n:PROPERTIES:\n:visibility: public secret\n:END:\nzebra"),
        ("a.org", "visibility:: [[team]], [[secret]]\n* zebra"),
        ("a.org", "---\nvisibility: secret\n---\n* zebra"),
        ("a.md", "#+PROPERTY: visibility secret\n- zebra"),
        ("a.md", '+++\nvisibility = ["my team", "secret"]\n+++\nzebra'),
        ("a.md", '{\n  "visibility": ["public", "secret"]\n}\nzebra'),
        ("a.md", "--\nvisibility: # who may read it\n  - team\n  - !!str secret\n---\nzebra"),
        ("a.md", "---\n? visibility\n: &level secret\n---\nzebra"),
        ("a.md", "---\nmeta:\n  visibility: secret\n---\nzebra"),
        ("a.md", "<!-- visibility: secret -->\n\nzebra"),
        ("a.md", '<meta name="visibility" content="secret">\n\nzebra'),
        ("a.md", "visibility:: ==secret==\n\nzebra"),
        ("a.md", "1. [x] visibility: secret\n\nzebra"),
        ("a.md", "Type ``` to begin.\nvisibility:: secret\nzebra, and ``` to end."),
        ("a.md", "zebra\n```\nnever closed\n\nvisibility:: secret"),
        ("a.markdown", "Visibility: #secret\n\nzebra"),
    ],
)
def test_every_way_of_writing_a_property_marks_a_note(device, flavor, path, text):
    device.write(SETTINGS, f"flavor: {flavor}")
    device.write(path, text)
    assert not device.discloses("zebra")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.org", "#+PROPERTY: salary zebra\n#+property: Password+ zebra\n* A giraffe"),
        ("a.org", "* A giraffe\n:PROPERTIES:\n:salary+: zebra\n:END:"),
        ("a.md", '+++\nsalary = "zebra"\n+++\n'),
        ("a.md", '{\n  "password": "zebra"\n}\n'),
    ],
)
def test_every_way_of_writing_a_property_withholds_a_listed_one(device, path, text):
    device.write(SETTINGS, LISTS)
    device.write(path, text)
    assert not device.discloses("zebra")
    assert device.discloses("giraffe") == ("giraffe" in text)


def test_an_org_heading_goes_with_its_body_and_children(device):
    device.fill(
        """
        == logseq/config.edn
        {}
        == pages/Day.org
        * Open
        ** Head zebra
        :PROPERTIES:
        :VISIBILITY: secret
        :END:
        Body zebra
        - item zebra
        *** Child zebra
        ** Sibling
        == pages/Whole.org
        #+visibility: secret
        * zebra
        == pages/Drawer.org
        :PROPERTIES:
        :visibility: secret
        :END:
        * zebra
        """
    )
    assert not device.discloses("zebra")
    assert device.shown()["pages/Day.org"].split() == ["*", "Open", "**", "Sibling"]


def test_an_org_file_that_the_app_does_not_open_is_redacted_in_a_pack(device):
    device.write("Day.org", "* giraffe\n* zebra\n:visibility: secret\nzebra\n")
    assert "giraffe" in device.pack()
    assert not device.discloses("zebra")


@pytest.mark.parametrize(
    "block",
    [
        "- zebra\n  visibility:: secret\n \n\t- zebra",
        "- zebra\nvisibility:: secret\nzebra\n  * zebra\n  - zebra",
        "- zebra\n\t- visibility:: secret\n\t- zebra",
        "- zebra\n  visibility:: [[Secret]]\n\t- zebra\n\t  visibility:: secret\n\t- zebra",
        "- zebra\n  visibilty:: secret\n\t- zebra",
        "## zebra\nvisibility:: secret\n- zebra\n## Next",
    ],
)
def test_a_logseq_block_goes_however_it_is_laid_out(device, block):
    device.write("logseq/config.edn", "{}")
    device.write("pages/Day.md", f"- First\n{block}\n- Last\n")
    assert not device.discloses("zebra")
    assert {"First", "Last"} <= set(device.shown()["pages/Day.md"].split())


def canvas(*nodes, **more):
    cards = [{"id": str(number), **node} for number, node in enumerate(nodes)]
    return json.dumps({"nodes": cards, **more})


def test_a_canvas_obeys_the_rules_of_a_note(device):
    device.write(SETTINGS, LISTS)
    device.write("Private/Zebra.md", "x")
    device.write("Marked.canvas", canvas({"text": "---\nvisibility: secret\n---\nzebra"}))
    device.write("Plugin.canvas", canvas({"text": "zebra"}, metadata={"visibility": "secret"}))
    device.write("Broken.canvas", canvas({"text": "zebra\nvisibility:: secret"})[:-1])
    device.write("Repeats.md", "It is hunterzebra.")
    cards = {"text": "giraffe\npassword:: hunterzebra\n[[Zebra]]"}, {"file": "Private/Zebra.md"}
    edge = {"id": "e", "fromNode": "0", "toNode": "1", "label": "zebra"}
    device.write("Board.canvas", canvas(*cards, edges=[edge]))
    assert not device.discloses("zebra")
    assert not device.discloses("hunterzebra")
    assert device.discloses("giraffe")
    assert json.loads(device.shown()["Board.canvas"]) == {
        "nodes": [{"id": "0", "text": "giraffe\n\n(withheld)"}],
        "edges": [],
    }


@pytest.mark.parametrize("marked", ["Diary.md", "Diary (conflict 1a2b3c4).md"])
@pytest.mark.parametrize(
    "mark", ["visibility:: secret\n\n- zebra", "- zebra\n  visibility:: secret"]
)
def test_a_mark_on_either_side_of_a_conflict_withholds_both(device, marked, mark):
    device.write("logseq/config.edn", "{}")
    for path in ("Diary.md", "Diary (conflict 1a2b3c4).md"):
        device.write(path, mark if path == marked else "- zebra")
    assert not device.discloses("zebra")


def test_both_sides_of_a_settings_conflict_are_in_force(new_device, remote):
    one = new_device("one", "== Health/a.md\nzebra\n== Work/b.md\nokapi\n== Old/c.md\nc")
    one.write(SETTINGS, "redact: {folders: [Old]}\n")
    two = new_device("two")
    for device in (one, two):
        device.call("sync_setup", url=str(remote))
    one.write(SETTINGS, "redact: {folders: [Old, Health]}\n")
    two.write(SETTINGS, "redact: {folders: [Old, Work]}\n")
    for device in (one, two, one):
        device.call("sync")
    assert one.shown() == two.shown() == {}


def test_another_tools_conflict_copy_of_the_settings_is_in_force(device):
    device.fill("== Health/a.md\nzebra")
    device.write(".laplas/config.sync-conflict-20260304-101010-AB.yaml", "redact.folders: Health")
    assert device.shown() == {}


@pytest.mark.parametrize(
    "damaged",
    [
        "redact: {folders: [Health",
        "<<<<<<< HEAD\nredact:\n  folders:\n  - Health\n=======\nredact: {}\n>>>>>>> x",
    ],
)
@pytest.mark.parametrize("on_device", [False, True])
def test_damaged_settings_keep_the_last_good_lists(device, damaged, on_device):
    write = device_settings if on_device else lambda text: device.write(SETTINGS, text)
    device.fill("== Private/a.md\nzebra\n== Health/b.md\nzebra\n== Open.md\ngiraffe")
    write(LISTS)
    assert set(device.shown()) == {"Health/b.md", "Open.md"}
    write(damaged)
    device.restart()
    assert set(device.shown()) == {"Open.md"}
    assert "last good lists" in device.warnings()
    write(LISTS)
    assert set(device.shown()) == {"Health/b.md", "Open.md"}


def test_settings_that_never_parsed_share_nothing(device):
    device.fill("== .laplas/config.yaml\nredact: [oops\n== Open.md\ngiraffe")
    with pytest.raises(LaplasdError, match="nothing is shared"):
        device.shown()
    assert list(device.rules()) == ["Open.md"]
    assert device.warnings().count("nothing is shared") == 1


def test_a_credential_reaches_no_assistant_pack_or_commit_message(device):
    device.write("Setup.md", f"giraffe\ntoken:: {TOKEN}\n")
    assert device.shown() == {"Setup.md": "giraffe\ntoken:: (withheld)\n"}
    assert not device.discloses(TOKEN.lower())
    assert TOKEN.encode() not in device.open.assistant_view.for_commit().redact(
        "a.md", TOKEN.encode()
    )


def test_the_privacy_command_lists_each_path_with_its_rule(vault):
    vault.write(SETTINGS, LISTS)
    vault.fill(
        """
        == Private/Diary.md
        == Plan.md
        ---
        visibility: secret
        ---
        == Bo.md
        Hello
        salary:: 77000

        See [[Plan]].
        == Open.md
        """
    )
    assert [tuple(row.values()) for row in vault.json("privacy")["withheld"]] == [
        ("Bo.md", 2, "redact.masked: salary", False),
        ("Bo.md", 4, "links to or speaks of something withheld", False),
        ("Plan.md", 2, "visibility: secret", True),
        ("Private/Diary.md", 1, "redact.folders: Private", True),
    ]
    assert "Private/Diary.md: redact.folders: Private" in vault.text("privacy")
    assert "forbidden" in vault.run("call", "privacy", '{"by_assistant": true}').stdout
