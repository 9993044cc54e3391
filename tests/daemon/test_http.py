import json
import os
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from laplasd.system import locations


def post(served, method, headers=None, **parameters):
    return httpx2.post(
        f"{served['origin']}/rpc",
        json={"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters},
        headers={"Authorization": f"Bearer {served['token']}", **(headers or {})},
        timeout=60,
        trust_env=False,
    )


def listens(vault):
    """Whether the daemon holds any listening TCP socket."""
    pid = vault.process.pid
    own = {os.readlink(each) for each in Path(f"/proc/{pid}/fd").iterdir() if each.exists()}
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return [row[1][:8] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]


def test_http_is_off_until_asked_for_and_then_keeps_its_port_and_token(vault):
    vault.fill("== a.md\nalpha").start()
    assert listens(vault) == []
    shown = vault.json("ui", "--no-open")
    served = vault.call("serve_http")
    assert shown == {
        "url": f"{served['origin']}/#token={served['token']}",
        "token": served["token"],
    }
    assert listens(vault) == ["0100007F"]
    [file] = Path(locations.data_folder(), "http").iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    vault.stop()
    vault.start()
    found = post(served, "find", query="alpha", fresh=True).json()["result"]
    assert [card["path"] for card in found["cards"]] == ["a.md"]

    vault.json("ui", "--off")
    assert listens(vault) == []
    assert vault.call("serve_http")["token"] != served["token"]


def test_the_token_the_host_and_the_origin_are_checked(vault):
    served = vault.start().call("serve_http")
    for headers, status in [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        ({"Host": "notes.example.invalid"}, 403),
        ({"Origin": "https://example.invalid"}, 403),
        ({"Origin": "http://127.0.0.1.example.invalid"}, 403),
    ]:
        reply = post(served, "ping", headers)
        assert (reply.status_code, reply.json()["error"]["data"]["code"]) == (status, "forbidden")

    asking = {"Origin": "lsp://logseq.io", "Access-Control-Request-Method": "POST"}
    asking["Access-Control-Request-Headers"] = "authorization, content-type"
    for reply in (
        httpx2.options(f"{served['origin']}/rpc", headers=asking, trust_env=False),
        post(served, "ping", {"Origin": "lsp://logseq.io"}),
    ):
        assert reply.status_code == 200
        assert reply.headers["access-control-allow-origin"] == "lsp://logseq.io"
        assert "default-src 'self'" in reply.headers["content-security-policy"]

    assert post(served, "serve_http").json()["error"]["data"]["code"] == "forbidden"
    assert post(served, "find", query="x" * 4_000_000).status_code == 413


def test_a_ticket_gives_the_token_once(vault):
    served = vault.start().call("serve_http")
    visits = [httpx2.get(served["once"], trust_env=False).headers["location"] for _ in range(2)]
    assert visits == [f"/#token={served['token']}", "/"]


def test_wait_gives_every_change_since_a_revision(vault):
    served = vault.start().call("serve_http")
    seen = vault.status()
    since = {"instance": seen["instance"], "after": seen["revision"]}
    assert post(served, "wait", **since, timeout=0).json()["result"]["paths"] == []

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(post, served, "wait", **since)
        vault.write("a.md", "alpha")
        assert waiting.result().json()["result"]["paths"] == ["a.md"]
    vault.write("b.md", "beta")
    latest = vault.status()["revision"]
    missed = post(served, "wait", **since).json()["result"]
    assert (missed["paths"], missed["revision"]) == (["a.md", "b.md"], latest)

    restarted = post(served, "wait", instance="another", after=10**6).json()["result"]
    assert (restarted["truncated"], restarted["revision"]) == (True, latest)


@pytest.mark.parametrize("fault", ["port taken", "file damaged"])
def test_status_says_when_http_cannot_resume_and_ui_mends_it(vault, fault):
    file = Path(locations.data_folder(), "http", f"{locations.vault_key(str(vault.root))}.json")
    file.parent.mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as other:
        stored = json.dumps({"version": 1, "port": other.getsockname()[1], "token": "old"})
        file.write_text(stored if fault == "port taken" else stored[:9])
        [warning] = vault.start().status()["warnings"]
        assert "laplasd ui" in warning["reason"]
        served = vault.call("serve_http")
    assert served["token"] != "old"
    assert post(served, "status").json()["result"]["warnings"] == []
