"""git is not asked about a file that no rule can convert, and that misses no conversion."""

import random

from laplasd.history.contents import Contents
from laplasd.history.repository import RepoLocator

PATTERNS = ["*.pdf", "*.MD", "*.[mM]d", "a.*", "*", "in/**", '"b.x y.md"', "**/a.md", "*.tar.gz"]
SETTINGS = ["filter=lfs", "ident", "text=auto", "-filter", "hide", "working-tree-encoding=UTF-16"]
PATHS = ["a.md", "A.MD", "b.x y.md", "c.pdf", "in/a.md", "in/d.PDF", "e.tar.gz", "in/none"]


def opened(vault):
    repository = RepoLocator(str(vault.root), 30).find()
    return Contents(repository, repository.open())


def test_the_conversions_are_those_that_git_names(vault, monkeypatch):
    chance, found = random.Random(0), 0
    vault.git("init")
    for _ in range(60):
        vault.git("config", "core.ignorecase", chance.choice(["true", "false"]))
        for file in (".gitattributes", "in/.gitattributes"):
            rules = [f"{chance.choice(PATTERNS)} {chance.choice(SETTINGS)}" for _ in range(2)]
            rules += ["[attr]hide filter=crypt"] * (file[0] == "." and chance.random() < 0.2)
            vault.write(file, chance.choice(["\n", "\r\n"]).join(rules))
        quickly = opened(vault).conversions(PATHS)
        with monkeypatch.context() as patch:
            patch.setattr(Contents, "_converted_endings", lambda *_: ("",))
            assert quickly == opened(vault).conversions(PATHS)
        found += len(quickly)
    assert found


def test_rules_for_other_files_cost_a_note_no_process(vault, monkeypatch):
    vault.git("init")
    vault.write(".gitattributes", "* text=auto\n*.pdf filter=lfs diff=lfs -text\n")
    contents = opened(vault)
    assert contents.conversions(["a.pdf"]) == {"a.pdf": {"filter": "lfs"}}
    monkeypatch.setattr("subprocess.Popen", None)
    assert contents.conversions(["a.md"]) == {}
