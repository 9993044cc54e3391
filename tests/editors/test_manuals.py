"""Real vaults render without an error or leftover markup. $ALL_PAGES=1 checks every page."""

import os
import tarfile

import pytest

# Gives the text outside code that still holds a wikilink, a block reference or a callout's mark.
LEFTOVERS = r"""() => {
  const note = document.querySelector(".rendered").cloneNode(true);
  for (const code of note.querySelectorAll("code, pre, math")) code.replaceWith(" ");
  return note.textContent.match(/.{0,30}(\[\[(?!\])|\(\((?!\))|\[![a-z]).{0,30}/gi) ?? [];
}"""


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    "folder", ["obsidian-help/en", "logseq-docs", "kepano-obsidian"], ids=lambda name: name[:6]
)
def test_pages_render(shared, new_vault, tmp_path, page, visit, photograph, folder):
    with tarfile.open(shared / f"vaults/{folder.partition('/')[0]}.tar.xz") as archive:
        members = [each for each in archive if each.name.startswith(f"{folder}/")]
        archive.extractall(tmp_path, members, filter="data")
    vault = new_vault(folder).start("--no-sync")
    files = (*vault.root.rglob("*.md"), *vault.root.rglob("*.org"))
    paths = sorted(str(file.relative_to(vault.root)) for file in files)
    leftovers = {}
    for number, path in enumerate(paths[:: 1 if os.environ.get("ALL_PAGES") else 25]):
        visit(vault, "note", id=path)
        page.locator("article header").get_by_text(path).wait_for()
        page.locator("article .rendered[aria-busy=false]").wait_for(state="attached")
        assert page.locator("article [role=alert]").all_inner_texts() == [], path
        found = page.evaluate(LEFTOVERS)
        if len(found) > vault.read(path).count(
            r"\[\["
        ):  # a writer may escape brackets to show them
            leftovers[path] = found
        if number % (len(paths) // 20) == 0:
            photograph(f"{folder[:6]}-{number:03}")
    assert leftovers == {}
