"""Our reading of the Logseq manual, against that of Logseq's own parser."""

import json
import os
import shutil
import subprocess
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from laplasd.device.settings import DeviceSettings, index_settings
from laplasd_indexer import Folder
from laplasd_indexer.syntax import logseq
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.parse import decode, parse
from laplasd_indexer.syntax.properties import read_header
from laplasd_indexer.syntax.vocabulary import field_identity

MODULES = Path(__file__).parents[2] / "plugins" / "node_modules"

# Who alone reads it, where, and what. docs/grammar.md gives the reason for each.
EXPLAINED_LINKS = {
    ("mldoc", "Changelog.md", "9920)"),
    ("laplasd", "Changelog.md", "9920"),
    ("mldoc", "Changelog.md", "(())"),
    ("mldoc", "term___page reference.md", "Page title"),
}
UNREAD_ORG_KEYS = {"background-color", "created-at", "done", "heading", "now", "updated-at"}


def our_reading(root, path, settings):
    text = decode((root / path).read_bytes())
    facts, _ = parse(path, text, settings)
    if path.endswith(".org"):
        properties = [(field.key, field.value) for field in facts.fields]
        properties += (("id", block.uuid) for block in facts.blocks)
    else:  # most block properties are no field, so they are taken from the outline
        draft = Draft(path, text, settings)
        header = read_header(draft)
        properties = [(each.key, ", ".join(text for text, _ in each.texts)) for each in header]
        properties += (each[:2] for block in logseq._outline(draft) for each in block.properties)
    return {"links": [link.written for link in facts.outline().links], "properties": properties}


def counted(readings):
    links, properties = Counter(), Counter()
    for path, reading in readings.items():
        page = Path(path).name
        links.update((page, name.strip()) for name in reading["links"])
        for key, value in reading["properties"]:
            properties[page, field_identity(key).replace("custom-id", "id"), value.strip()] += 1
    return links, properties


def test_every_difference_in_links_and_properties_is_explained(shared, tmp_path):
    if not (shutil.which("node") and (MODULES / "mldoc").is_dir()):
        pytest.skip("mldoc is not installed: run `npm ci` in plugins/")
    with tarfile.open(shared / "vaults/logseq-docs.tar.xz") as archive:
        archive.extractall(tmp_path / "manual", filter="data")
    root = next(tmp_path.glob("manual/**/logseq/config.edn")).parents[1]
    pages = [str(p.relative_to(root)) for p in root.glob("*/*") if p.suffix in (".md", ".org")]
    settings, _ = index_settings(Folder(root), DeviceSettings(), has_obsidian_folder=False)
    printed = subprocess.check_output(
        ["node", Path(__file__).with_name("mldoc_reading.cjs"), *pages],
        cwd=root,
        env=os.environ | {"NODE_PATH": str(MODULES)},
    )
    their_links, their_properties = counted(json.loads(printed))
    links, properties = counted({page: our_reading(root, page, settings) for page in pages})
    print(len(pages), "pages")
    for ours, theirs in ((links, their_links), (properties, their_properties)):
        print((ours & theirs).total(), "of", theirs.total(), "agree")
        assert theirs.total() > 500

    differing = {("mldoc", *link) for link in their_links - links}
    assert differing | {("laplasd", *link) for link in links - their_links} == EXPLAINED_LINKS
    assert not properties - their_properties
    unread = {(Path(page).suffix, key) for page, key, _ in their_properties - properties}
    assert unread == {(".org", key) for key in UNREAD_ORG_KEYS}
