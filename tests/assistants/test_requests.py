"""Everyday requests, through the official client, to a running daemon."""

from datetime import date

import pypdfium2 as pdfium
import pytest

pytestmark = pytest.mark.asyncio

NOTES = """
== House.md
Built in 1931.
The roof leaks.
The cellar is dry.
== Plan.md
Paint it.
== Which boiler.md
---
type: question
---
== Templates/Day.md
# {{date:dddd}}
== Private/Diary.md
A walrus.
== .obsidian/daily-notes.json
{"folder": "Days", "format": "YYYY/MM-DD", "template": "Templates/Day"}
== .laplas/config.yaml
redact: {folders: [Private]}
"""


@pytest.fixture
def home_vault(vault):
    vault.fill(NOTES).start("--no-sync").commit()
    return vault


def flags(vault, name):
    return vault.ask("expand", entity=name)["card"]["flags"]


async def test_in_its_folder_a_write_lands_unless_it_retires_a_note(home_vault, connected):
    vault, text = home_vault, "# Boiler\n\n- serviced for [[House]] by [[Ada]]\n"
    async with connected(vault, "--write-in", "Inbox") as (client, call):
        assert len((await client.list_tools()).tools) <= 18
        receipt = await call("write_note", path="Inbox/Boiler.md", text=text)
        assert vault.read("Inbox/Boiler.md") == text
        assert [card["path"] for card in vault.call("find", query="serviced")["cards"]] == [
            "Inbox/Boiler.md"
        ]
        shown = vault.git("show", "--name-only", "--format=%H %an").split()
        assert shown == [receipt["sha"], "scribe", "Inbox/Boiler.md"]
        assert [link["target_id"] for link in receipt["links"]] == ["House.md"]
        assert receipt["unresolved"] == ["Ada"]
        (row,) = vault.ask("oplog")["ops"]
        assert (row["op"], row["author"], row["path"]) == (receipt["op"], "scribe", receipt["path"])
        again = await call("write_note", path="inbox/boiler.md", text=text)
        assert again["error"]["code"] == "exists"

        outside = await call("write_note", path="X.md", text="x", write_in=["."])
        assert outside["waiting"] and not (vault / "X.md").exists()
        for number, text in enumerate(("supersedes:: [[Plan]]", "This replaces [[Plan]].")):
            receipt = await call("write_note", path=f"Inbox/New plan {number}.md", text=text)
            assert (receipt["sha"], flags(vault, "Plan")) == (None, [])
        vault.call("review", item=receipt["waiting"][0], verdict="accept")
        assert flags(vault, "Plan") == ["superseded"]


async def test_with_the_whole_vault_it_edits_moves_and_undoes(home_vault, connected):
    vault = home_vault
    vault.write("Meeting.md", "## Actions\r\n- one\r\n\r\n## Later\r\nx\r\n")
    links = "[[{0}]] [[{0}#Roof]] [[{0}|home]] [it]({1}.md) `[[House]]`"
    vault.write("Links.md", links.format("House", "House"))
    async with connected(vault, "--write-in", ".") as (_, call):
        await call("edit_note", daily="today", append="Called Ada.")
        today = date.today()
        assert vault.read(f"Days/{today:%Y/%m-%d}.md") == f"# {today:%A}\n\nCalled Ada.\n"

        await call("edit_note", path="Meeting.md", heading="Actions", append="- two")
        expected = b"## Actions\r\n- one\r\n- two\r\n\r\n## Later\r\nx\r\n"
        assert (vault / "Meeting.md").read_bytes() == expected

        receipt = await call("edit_note", path="House", append="It has a garden.")
        vault.write("House.md", vault.read("House.md").replace("1931", "1932"))
        await call("undo", op=receipt["op"])
        assert vault.read("House.md") == "Built in 1932.\nThe roof leaks.\nThe cellar is dry.\n"

        await call("capture", label="House", thinks=[{"body": "Ask about the gutter"}])
        receipt = await call("move_note", path="House.md", to="Places/Old house.md")
        assert receipt["paths"] == ["Places/Old house.md", "Links.md"]
        assert vault.read("Links.md") == links.format("Old house", "Places/Old%20house")
        (think,) = (await call("expand", entity="Old house"))["thinks"]
        assert think["body"] == "Ask about the gutter"

        (vault.root.parent / "outside").mkdir()
        (vault / "Out").symlink_to(vault.root.parent / "outside")
        before = vault.files()
        for path in (
            *("../x.md", f"{vault.root.parent}/x.md", "Out/x.md", "Inbox/../../x.md", "run.sh"),
            *(".obsidian/plugins/x/main.js", ".git/hooks/pre-commit", ".laplas/config.yaml"),
            *("laplas/overrides.md", "Templates/Day.md", "private/New.md", "Private/Diary.md"),
        ):
            for name, given in (
                ("write_note", {"path": path, "text": "x"}),
                ("edit_note", {"path": path, "append": "x"}),
                ("move_note", {"path": "Plan.md", "to": path}),
            ):
                assert (await call(name, **given))["error"]["code"] == "forbidden", (name, path)
        assert vault.files() == before
        assert not list(vault.root.parent.rglob("x.md"))


async def test_without_a_folder_a_write_waits_for_the_person(home_vault, connected):
    vault = home_vault
    async with connected(vault, "--allow-write") as (_, call):
        seen = vault.ask("checkin")
        receipt = await call("edit_note", path="House.md", old="leaks", new="is mended")
        woken = vault.call("wait", instance=seen["instance"], after=seen["revision"], timeout=30)
        assert woken["revision"] > seen["revision"]
        assert (receipt["sha"], "leaks" in vault.read("House.md")) == (None, True)
        (item,) = (each for each in vault.ask("checkin")["items"] if each["kind"] == "write")
        assert "-The roof leaks.\n+The roof is mended." in item["diff"]

        vault.write("House.md", vault.read("House.md").replace("dry", "damp"))
        verdict = vault.call("review", item=item["item"], verdict="accept")
        assert (
            vault.read("House.md") == "Built in 1931.\nThe roof is mended.\nThe cellar is damp.\n"
        )
        assert (await call("undo", op=verdict["op"]))["error"]["code"] == "forbidden"

        links = [{"role": "closes", "target": "What heating do we buy?"}]
        given = {
            "label": "Buy a heat pump",
            "type": "decision",
            "endeavor": "House",
            "links": links,
        }
        assert (await call("capture", **given))["error"]["candidates"][0] == "Which boiler"
        receipt = await call("capture", **given, confirm_new=True)
        assert receipt["unresolved"] == ["What heating do we buy?"]


async def test_with_no_flag_it_only_reads_and_reads_little(vault, connected):
    for number in range(60):
        vault.write(f"Day {number}.md", f"The garden, {number}. " + "We dug and dug. " * 20)
    page = "%d 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents %d 0 R>>endobj\n"
    text = "%d 0 obj<</Length 0>>stream\nBT /F 12 Tf 9 9 Td (%s) Tj ET\nendstream endobj\n"
    source = (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>endobj\n"
        f"{page % (3, 5)}{page % (4, 6)}{text % (5, 'Front')}{text % (6, 'Back')}"
        "trailer<</Root 1 0 R>>"
    )
    pdfium.PdfDocument(source.encode()).save(vault / "Manual.pdf")
    memory = vault.json("remember", "The gate code is 1234.")["id"]
    async with connected(vault) as (client, call):
        assert (await call("write_note", path="A.md", text="a"))["error"]["code"] == "forbidden"
        result = await client.call_tool("recall", {"query": "garden"})
        (content,) = result.content
        assert 3000 < len(content.text) < 4500 and "`characters`" in content.text
        assert result.structured_content["text"] == content.text
        assert (await call("recall", query="garden", long=True))["passages"][0]["path"][:3] == "Day"
        assert (await call("read", entity=memory))["text"] == "The gate code is 1234."
        assert (await call("read", entity="Manual.pdf", page=2))["text"] == "Back"
        assert (await call("read", entity="Nowhere"))["error"]["code"] == "not_found"
