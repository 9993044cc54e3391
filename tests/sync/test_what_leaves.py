"""Only what was meant leaves the machine, whoever committed it."""

import json

import pytest

from laplasd.errors import LaplasdError
from support import converge, everything_in, git, random_text, script, token


def test_nothing_outside_the_vault_is_pushed(new_device, new_vault, new_phone, remote):
    around = new_vault("all").fill("== Team/Plan.md\nplan\n== Me/Diary.md\nmy diary\n")
    around.git("init", "-b", "main")
    around.git("add", ".")
    around.git("commit", "-m", "About my diary")
    team = new_device("all/Team")
    result = team.call("sync_setup", url=str(remote))
    assert (result["state"], result["cause"]) == ("paused", "outside")
    assert "Me/Diary.md" in result["reason"]
    phone = new_phone().push("== Team/Plan.md\nplan\nfrom the phone\n")
    team.fill("== Plan.md\nfrom the desk\nplan\n").call("sync")
    assert phone.pull().files() == {"Team/Plan.md": "from the desk\nplan\nfrom the phone\n"}
    assert "diary" not in everything_in(remote).lower()
    around.git("push")
    assert (team.sync()["state"], around.read("Me/Diary.md")) == ("ok", "my diary\n")


@pytest.mark.parametrize(
    ("path", "data"),
    [
        (".obsidian/plugins/p/data.json", json.dumps({"apiKey": random_text(50)})),
        (".obsidian/plugins/p/data.json", json.dumps({"a": {"token": random_text(50)}}, indent=2)),
        ("Scripts/fetch.js", f"const auth = '{token()}';"),
        ("Torn.md", f"one\0\0\n{token()}\n"),
        ("Drawing.svg", f"<text>{token()}</text>"),
        ("From Notepad.txt", f"{token()}\r\n".encode("utf-16")),
    ],
)
def test_a_secret_in_any_file_holds_just_that_file(devices, path, data):
    desk, laptop = devices("== n.md\none")
    desk.write(path, data)
    desk.fill('== .obsidian/plugins/q/data.json\n{"token": "", "theme": "solarized-dark"}')
    converge(desk, laptop)
    assert [each["item"] for each in desk.sync()["held"]] == [f"secret:{path}"]
    assert laptop.committed() == [".obsidian/plugins/q/data.json", "n.md"]


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_secret_that_was_committed_by_hand_stays_here(devices, remote, verdict):
    desk, laptop = devices("== keys.md\none\n== n.md\none\n")
    desk.fill(f"== keys.md\none\n{token()}\n== n.md\ntwo\n").git("commit", "-am", "By hand")
    desk.sync()
    laptop.sync()
    assert (laptop.files(), list(desk.held())) == (
        {"keys.md": "one\n", "n.md": "two\n"},
        ["secret:keys.md"],
    )
    desk.fill("== keys.md\none\nno more\n").sync()
    laptop.fill("== n.md\nthree\n").sync()
    assert (laptop.read("keys.md"), token() in everything_in(remote)) == ("one\nno more\n", False)
    desk.review("secret:keys.md", verdict)
    desk.sync()
    assert (desk.files(), desk.held()) == (laptop.files(), {})
    assert (token() in everything_in(remote)) is (verdict == "accept")
    head = desk.git("rev-parse", "HEAD")
    desk.sync()
    assert desk.git("rev-parse", "HEAD") == head


def test_a_push_that_keeps_failing_adds_no_commits(devices, remote):
    (desk,) = devices("== n.md\none\n", ["desk"])
    hook = script(remote / "hooks/pre-receive", "exit 1")
    desk.fill("== n.md\ntwo\n").git("commit", "-am", f"Try {token()}")
    heads = {(desk.call("sync")["cause"], desk.git("rev-parse", "HEAD")) for _ in range(3)}
    assert [cause for cause, _ in heads] == ["refused"]
    hook.unlink()
    desk.sync()
    assert git(remote, "show", "main:n.md") == "two"


def test_a_secret_in_a_message_stays_here(devices, remote):
    (desk,) = devices("== n.md\none\n", ["desk"])
    desk.fill("== n.md\ntwo\n").git("commit", "-am", f"Try {token()}")
    desk.sync()
    assert (git(remote, "show", "main:n.md"), token() in everything_in(remote)) == ("two", False)


def test_a_secret_that_the_remote_has_already_holds_nothing(devices, new_phone):
    (desk,) = devices("== keys.md\none\n\ntwo\n", ["desk"])
    phone = new_phone().push(f"== keys.md\n{token()}\none\n\ntwo\n")
    desk.fill("== keys.md\none\n\ntwo\nthree\n").sync()
    desk.fill(f"== keys.md\n{desk.read('keys.md')}four\n").sync()
    assert (desk.held(), phone.pull().files()) == ({}, desk.files())


@pytest.mark.parametrize(
    "address",
    [
        "me:{}@host/n.git",
        "{}@host/n.git",
        "me@work.org:{}@host/n.git",
        "host/n.git?access_token={}",
    ],
)
def test_a_secret_in_the_address_is_refused_and_never_shown(new_device, address):
    desk, secret = new_device("desk"), random_text(40, alphabet="0123456789abcdef")
    url = f"http://{address.format(secret)}"
    with pytest.raises(LaplasdError, match="holds a secret") as refusal:
        desk.call("sync_setup", url=url)
    desk.fill("== n.md\n").commit()
    assert desk.git("remote") == ""
    desk.git("remote", "add", "origin", url)
    assert secret not in f"{refusal.value} {desk.status()}"
