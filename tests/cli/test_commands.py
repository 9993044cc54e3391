import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
import yaml

from laplasd.device.settings import DeviceSettings, VaultSettings
from laplasd.system import locations
from support import LAPLASD, device_settings, labels

CHECKOUT = Path(__file__).parents[2]


def laplasd(*arguments, **options):
    return subprocess.run([*LAPLASD, *arguments], capture_output=True, text=True, **options)


@pytest.fixture
def sample(vault):
    shutil.copytree(CHECKOUT / "laplasd/cli/demo_vault", vault.root, dirs_exist_ok=True)
    return vault


def test_the_demo_prints_a_why_chain(vault):
    shown = laplasd("demo", vault.root).stdout
    assert shown.startswith('$ laplasd why "Take the night train"\nTake the night train')
    assert "supersedes Take the ferry" in shown
    assert laplasd("demo", vault.root).returncode == 0
    assert laplasd("lint").stdout == "No problems.\n"
    assert vault.git("status", "--porcelain") == ""


def test_the_demo_never_writes_into_someones_folder(vault):
    vault.write("mine.md", "text")
    assert "not empty" in laplasd("demo", vault.root).stderr
    assert os.listdir(vault.root) == ["mine.md"]


def test_queries_answer_alike_with_and_without_a_daemon(sample):
    commands = [
        ["find", "ferry"],
        ["find", "ferry", "-k", "1"],
        ["show", "Take", "the", "ferry"],
        ["links", "Summer trip"],
        ["why", "Take the night train", "--depth", "1"],
        ["match", "--type", "decision", "--flag", "superseded"],
        ["match", "--field", "date=2026-03-04"],
        ["open", "--in", "Summer trip"],
        ["conflicts"],
        ["lint"],
        ["ask", "what is still open?"],
        ["call", "recall_facts", '{"entity": "Summer trip"}'],
    ]

    def transcript():
        return [
            re.sub(r'"instance": "\w+", "revision": \d+', "", sample.text(*each))
            for each in commands
        ]

    alone = transcript()
    assert not (sample / ".git").exists()
    sample.start()
    assert transcript() == alone
    assert (
        alone[5]
        == "Take the ferry  (decision, 2026-02-14)  [superseded]  Decisions/Take the ferry.md:1\n"
    )
    assert alone[7].startswith("Where do we sleep on the way back?")
    assert labels(sample.json(*commands[6])) == ["The ferry stops in June"]


def test_a_query_reaches_the_socket_with_no_heavy_import(sample):
    sample.start()
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "laplasd",
        "find",
        "ferry",
        "--vault",
        sample.root,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Take the ferry" in done.stdout
    assert not re.search(
        r"typer|rich|pygit2|msgspec|tantivy|laplasd_indexer|platformdirs|datetime", done.stderr
    )


def test_status_at_a_glance(vault):
    vault.fill("== n.md\ntext").start().write("latin.md", b"\xe9")
    vault.commit()
    _, indexed, committed, backed_up, *rest = vault.text("status").split("\n")
    assert indexed == "! Indexed    2 notes, 2 entities, 0 typed edges; all but 1 file, below."
    assert committed.startswith("✓ Committed  Everything.")
    assert backed_up.startswith("– Backed up ")
    assert "  latin.md: Not UTF-8 (line 1). Save it as UTF-8." in rest


@pytest.mark.parametrize(
    ("arguments", "code", "advice"),
    [
        (["why", "take the nite train"], "not_found", "Did you mean: Take the night train"),
        (["find"], "invalid", "laplasd find --help"),
        (["match", "--flag", "closed"], "invalid", "'closed'"),
        (["match", "--field", "status"], "invalid", "KEY=VALUE"),
        (["call", "find", "{"], "invalid", "not JSON"),
        (["call", "recall_wy"], "not_found", "`recall_why`"),
    ],
)
def test_an_error_is_one_line(sample, arguments, code, advice):
    done = sample.run(*arguments, "--json")
    assert (done.returncode > 0, done.stderr.count("\n"), advice in done.stderr) == (True, 1, True)
    assert json.loads(done.stdout)["error"]["data"]["code"] == code


def test_a_note_cannot_steer_the_terminal(vault):
    vault.write("n.md", "walrus \x1b]0;title\x07")
    assert "\x1b" not in vault.text("find", "walrus")


def test_the_default_vault(new_vault, tmp_path):
    def chosen(folder, **env):
        answer = json.loads(laplasd("status", "--json", cwd=folder, env=os.environ | env).stdout)
        return answer.get("vault") or answer["error"]["data"]["code"]

    one, two = new_vault("one"), new_vault("two").fill("== .obsidian/app.json\n{}\n== deep/n.md\n")
    assert chosen(tmp_path) == "not_found"
    one.start().stop()
    assert (chosen(tmp_path), chosen(two / "deep")) == (str(one.root), str(two.root))
    assert chosen(two.root, LAPLASD_VAULT=str(one.root)) == str(one.root)
    two.start().stop()
    assert chosen(tmp_path) == "ambiguous"


def test_faulty_settings_are_named(vault):
    device_settings("comit_after: 3\nmax_note_mb: lots\nWatch: Poll\r\n")
    vault.fill(
        "== .laplas/config.yaml\nfollow_symlinks: true\n"
        "roles: {source: derived-form}\n== .obsidian/app.json\n{"
    )
    status = vault.start().status()
    assert status["watching"]["mode"] == "polling"
    expected = [
        "Did you mean `commit_after`",
        "`max_note_mb` is wrong",
        "belongs to the device",
        "Did you mean `derived-from`",
        "cannot be read",
    ]
    assert all(
        text in warning["reason"]
        for text, warning in zip(expected, status["warnings"], strict=True)
    )


@pytest.mark.parametrize(("name", "kind"), [("config", DeviceSettings), ("vault", VaultSettings)])
def test_the_commented_defaults_are_the_real_ones(name, kind):
    assert yaml.safe_load(
        Path(locations.bundled(f"config/{name}.yaml")).read_text()
    ) == msgspec.to_builtins(kind())


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_the_service_units_pass_systemds_check(new_vault, tmp_path):
    installed = Path(new_vault('my 100% "notes" $HOME').json("install", "service")["path"])
    assert (installed.parent / "default.target.wants" / installed.name).resolve() == installed
    assert r'/my 100%% \x22notes\x22 $$HOME"' in installed.read_text()
    shipped = shutil.copy(locations.bundled("systemd/laplasd@.service"), tmp_path)
    for unit in (installed, shipped):
        done = subprocess.run(
            ["systemd-analyze", "--user", "verify", unit], capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")


def test_completion():
    env = os.environ | {
        "_LAPLASD_COMPLETE": "complete_bash",
        "COMP_WORDS": "laplasd li",
        "COMP_CWORD": "1",
    }
    assert laplasd(env=env).stdout.split() == ["links", "lint"]


def test_a_links_date_is_not_shown_as_that_of_the_note_it_leads_to(vault):
    vault.write("Buy.md", '---\ndate: 2026-03-09\nbecause: "[[Old]]"\n---\n')
    vault.write("Old.md", "No date.")
    assert "because Old  (linked 2026-03-09)" in vault.text("why", "Buy")


def test_piped_text_is_read_as_a_file_is_and_csv_is_utf8_in_any_locale(vault):
    vault.write("Café.md", "text")
    vault.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    vault.text("commit")
    assert vault.run("remember", "-", input="\ufeffCrème.\r\nGood.\r\n").returncode == 0
    found = vault.run("call", "match", "-", input='\ufeff{"type": "memory"}')
    assert json.loads(found.stdout)["cards"][0]["fields"]["text"] == "Crème.\nGood."
    assert "Crème,memory" in vault.text("match", "--csv")


def test_input_in_another_encoding_is_refused_with_its_cause(vault):
    piped = vault.run("remember", "-", input="café", encoding="latin-1")
    typed = vault.run("remember", "café".encode("latin-1"))
    for refused in (piped, typed):
        assert re.fullmatch("laplasd: .* is not UTF-8 text.*\n", refused.stderr)


def test_a_write_says_how_to_undo_it_or_that_nothing_changed(vault):
    vault.fill("== Trip.md\nFirst.").start().commit()
    vault.write("Trip.md", "Second.")
    vault.commit()
    first = vault.git("rev-parse", "HEAD~1")
    for line in (
        ["restore", "Trip", "--at", first],
        ["correct", "Trip", "status", "done"],
        ["remember", "The car is red."],
        ["capture", "Book the ferry early", "--type", "decision", "--in", "Trip"],
        ["forget", "The car is red"],
    ):
        (op,) = re.findall(r"To take it back: laplasd undo (\S+)", vault.text(*line))
        if line[0] in ("restore", "correct"):
            assert re.fullmatch("Nothing changed: .*\n", vault.text(*line))
        if line[0] != "remember":
            assert "To take it back: " in vault.text("undo", op)
    assert vault.text("consolidate").startswith("Nothing changed")


def test_status_and_conflicts_keep_their_words_apart(pair):
    one, two = pair("== Trip.md\nWe leave on Monday.\n")
    for device, day in ((one, "Tuesday"), (two, "Friday")):
        device.write("Trip.md", f"We leave on {day}.\n")
        device.sync()
    (conflict,) = two.status()["sync"]["conflicts"]
    shown = two.text("status").replace(conflict["copy"], "").partition("\n")[2]
    assert ("Disputed: 1 note" in shown, "conflict" in shown) == (True, False)
    assert re.fullmatch("Nothing is contradicted.\n.*`laplasd status`.\n", two.text("conflicts"))
    settled = two.text("sync", "resolve", "Trip.md", "--keep", "both")
    assert settled.startswith("Settled Trip.md. To take it back: laplasd undo ")


@pytest.mark.parametrize(("typed", "status"), [("y\n", 0), ("\n", 130)])
def test_enable_asks_on_a_terminal(vault, typed, status):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed.encode())
    done = vault.run("enable", "llm", stdin=terminal)
    assert (done.returncode, "Turn it on? [y/N]" in done.stderr) == (status, True)
    assert ("llm" in vault.json("status")["layers"]) == (status == 0)
