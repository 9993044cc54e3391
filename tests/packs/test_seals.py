"""Verdicts, refusals and proof of time."""

import json
import os
import sqlite3
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from laplasd.errors import LaplasdError
from laplasd.packs import seal, writing
from laplasd.packs.content import Content, Stamp
from laplasd.packs.file import MAX_BYTES, opened
from support import device_settings, labels


def state_of(file):
    try:
        with opened(str(file)) as pack:
            return seal.verdict(pack)["signature"]
    except LaplasdError:
        return "invalid"


def test_the_public_packs_get_their_verdicts_and_their_ancestors(
    shared, verdicts, laplasd, new_vault
):
    why = json.loads((shared / "packs/why.json").read_text())
    for name, code in {"demo": 2, "lab-canon": 2, "sealed": 0, "tampered": 1}.items():
        file, mounted = shared / f"packs/{name}.laplaspack", new_vault(name)
        assert verdicts(file) == [code] * 3
        assert laplasd("pack", "mount", file, mounted.root).returncode == (code == 1)
        if code != 1:
            mounted.start()
            for entity, ancestors in why["demo.lmd" if name == "demo" else "lab-canon.lmd"].items():
                assert set(labels(mounted.ask("recall_why", entity=entity))) == set(ancestors)


def test_three_verifiers_agree_on_ours_and_the_page_shows_why(vault, pack, verdicts, altered):
    vault.write("<b>😀.md", b"\xef\xbb\xbf>>because: [[\xef\xbd\x9e]]\r\n\0")
    vault.text("pack", "export", str(pack))
    assert verdicts(pack) == [0, 0, 0]
    verdicts.page.get_by_label("Why").get_by_text("Load test").wait_for()
    verdicts.page.get_by_role("option").get_by_text("<b>😀").wait_for()
    for script, code in (
        ("VACUUM", 0),
        ("UPDATE laplasd_files SET content = x'00' WHERE rowid = 1", 1),
        ("UPDATE manifest SET value = 'rsa' WHERE key = 'sig_alg'", 1),
        ("ALTER TABLE edges RENAME TO e; CREATE VIEW edges AS SELECT * FROM e", 1),
        ("DELETE FROM manifest WHERE key = 'sig'", 2),
    ):
        assert verdicts(altered(pack, script)) == [code] * 3, script


def test_changing_any_cell_breaks_the_seal(pack, altered):
    database = sqlite3.connect(pack)
    changes = [
        f'UPDATE {table} SET "{column}" = coalesce("{column}", \'\') || 1 WHERE rowid = {row}'
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        for (column,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])
        for (row,) in database.execute(f"SELECT rowid FROM {table}")
    ]
    database.close()
    assert len(changes) > 250
    still_valid = [
        c for c in changes if state_of(altered(pack, f"PRAGMA synchronous = OFF; {c}")) == "valid"
    ]
    assert still_valid == []


@pytest.mark.parametrize(
    "fault",
    [
        "cut short",
        "not a pack",
        "newer",
        "over the",
        "../out.md",
        ".git/hooks/x.md",
        ".obsidian/plugins/x/main.js",
        "/tmp/x.md",
    ],
)
def test_a_bad_pack_is_refused_with_nothing_written(pack, altered, laplasd, tmp_path, fault):
    if fault == "newer":
        pack = altered(pack, "UPDATE manifest SET value = 4 WHERE key = 'format_version'")
    elif fault == "not a pack":
        pack.write_text("Dear diary")
    elif " " in fault:
        os.truncate(pack, 9000 if fault == "cut short" else MAX_BYTES + 1)
    else:
        notes = [("fine.md", None, "", b""), (fault, None, "", b"")]
        with writing.sealed_into(str(pack), timestamp=False) as file:
            writing.write(file, Content(), Stamp(), {}, {writing.NOTES: notes})
    before = sorted(tmp_path.iterdir())
    done = laplasd("pack", "mount", pack, tmp_path / "new/vault")
    assert (done.returncode, fault in done.stderr, done.stderr.count("\n")) == (1, True, 1)
    assert sorted(tmp_path.iterdir()) == before


def test_a_failed_export_leaves_the_older_file_whole(vault, pack):
    before = pack.read_bytes(), sorted(pack.parent.iterdir())
    done = vault.run("pack", "export", pack, "--timestamp")
    assert (done.returncode, "timestamp_server" in done.stderr) == (1, True)
    assert (pack.read_bytes(), sorted(pack.parent.iterdir())) == before


@pytest.fixture
def authority(tmp_path):
    """`openssl ts` behind a loopback server."""
    (folder := tmp_path / "tsa").mkdir()

    def openssl(words, data=None):
        return subprocess.run(
            ["openssl", *words.split()], input=data, cwd=folder, check=True, capture_output=True
        ).stdout

    new = "req -x509 -newkey rsa:2048 -nodes -days 2"
    openssl(f"{new} -subj /CN=Root -keyout root.key -out root.pem")
    signed = "-CA root.pem -CAkey root.key"
    usage = "-addext extendedKeyUsage=critical,timeStamping -addext basicConstraints=CA:FALSE"
    openssl(f"{new} -subj /CN=TS -keyout tsa.key -out tsa.pem {signed} {usage}")
    (folder / "serial").write_text("01")
    (folder / "tsa.cnf").write_text(
        "[tsa]\ndefault_tsa = a\n[a]\nserial = serial\n"
        "signer_cert = tsa.pem\nsigner_key = tsa.key\n"
        "signer_digest = sha256\ndefault_policy = 1.2.3.4\ndigests = sha256\n"
    )

    class Stamping(BaseHTTPRequestHandler):
        def do_POST(self):
            (folder / "query").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(openssl("ts -reply -config tsa.cnf -queryfile query"))

    with HTTPServer(("127.0.0.1", 0), Stamping) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        device_settings(f"timestamp_server: http://127.0.0.1:{server.server_port}")
        yield folder / "root.pem"
        server.shutdown()


def test_proof_of_time_is_checked_offline(vault, pack, authority, laplasd, altered, tmp_path):
    other = tmp_path / "other.laplaspack"
    vault.text("pack", "export", str(pack), "--timestamp")
    vault.text("pack", "export", str(other), "--timestamp", "--graph-only")
    unknown = laplasd("verify", pack)
    assert (unknown.returncode, "not proved" in unknown.stdout) == (0, True)
    device_settings(f"timestamp_roots: {authority}")
    assert json.loads(laplasd("verify", pack, "--json").stdout)["existed_by"].startswith("20")
    for token in (
        "(SELECT token FROM other.timestamps)",
        "CAST(substr(token, 1, length(token) - 4) || 'abcd' AS BLOB)",
        "'junk'",
    ):
        script = f"ATTACH '{other}' AS other; UPDATE timestamps SET token = {token}"
        assert laplasd("verify", altered(pack, script)).returncode == 1, token
