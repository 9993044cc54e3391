"""What users have stored must open in every later release. Never change a sample: add one."""

import shutil
from pathlib import Path

import pytest

from laplasd.device import http_access
from laplasd.device.settings import DeviceSettings
from laplasd.errors import LaplasdError
from laplasd.packs import hub
from laplasd.system import locations
from support import labels

SAMPLES = Path(__file__).with_name("samples")


def test_streams_overrides_weights_and_the_devices_files(vault):
    shutil.copytree(SAMPLES / "vault", vault.root, dirs_exist_ok=True)
    for sample in (path for path in (SAMPLES / "device").rglob("*") if path.is_file()):
        name = str(sample.relative_to(SAMPLES / "device")).replace(
            "KEY", locations.vault_key(str(vault.root))
        )
        (file := Path(locations.data_folder(), name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(sample.read_text().replace("ROOT", str(vault.root)))

    shown = vault.json("show", "lp_0286815e8556")
    assert (shown["card"]["fields"]["status"], shown["shadowed"][0]["value"]) == ("done", "planned")
    assert labels(vault.json("why", "Lime the slope")) == ["Soil test"]
    assert "1234 [[not a link]]" in vault.text("recall", "gate")
    assert vault.json("recall", "pH")["cards"][1]["score"] == round(0.6 * 0.905, 4)
    assert [row["undone"] for row in vault.json("oplog")["ops"]].count(True) == 1

    status = vault.json("status")
    assert (status["git"]["state"], list(status["layers"])) == ("paused", ["gnn"])
    assert "wage" in status["warnings"][0]["reason"]
    assert (
        vault.json("id")["id"] == "03a107bff3ce10be1d70dd18e74bc09967e4d6309ba50d5f1ddc8664125531b8"
    )
    assert vault.json("spaces")["spaces"][0]["source"] == "shop.laplaspack"
    assert "desk-000001" in vault.json("call", "apply", '{"preview_id": "e1ad98b1e6de"}')["path"]
    vault.text("resume")
    vault.text("review", "write:5c1d0a7b93e2", "accept")
    assert vault.read("Inbox/Pears.md") == "They crop late.\n"
    assert vault.json("undo", "op_7d41c09be2a3")["op"]
    assert http_access.load(str(vault.root)).token == "sample"
    with pytest.raises(LaplasdError, match="another key"):
        hub.pin_key(DeviceSettings(hub="hub"), hub.Address("shop", "plans"), "other")


def test_a_pack(vault):
    vault.text("verify", pack := str(SAMPLES / "sample.laplaspack"))
    vault.text("pack", "mount", pack, str(vault.root))
    assert labels(vault.json("why", "Lime the slope")) == ["Soil test"]
    assert vault.read("Orchard.md") == (SAMPLES / "vault/Orchard.md").read_text()
