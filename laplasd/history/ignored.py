"""What laplasd keeps out of history, and the block in `info/exclude` that tells git so."""

import os
import re
from collections.abc import Collection, Mapping
from fnmatch import translate

from laplasd.history.git import Git, as_records, records
from laplasd.system import filesystem

SWAP_FOLDER = ".laplasd-swap"  # used only where the git directory is on another file system
LOGSEQ_DATABASE = "db.sqlite"

# Rewritten at every click and different on each device, so never committed, even if tracked.
_LAYOUT = (
    *("**/.DS_Store", "**/Thumbs.db"),
    *(".*/workspace", ".*/workspace.json", ".*/workspaces.json", ".*/workspace-mobile.json"),
    *("logseq/graphs-txid.edn", "logseq/pages-metadata.edn"),
)
_JOURNALS = ("", "-wal", "-shm", "-journal")
_FOLDERS = (
    SWAP_FOLDER,
    ".trash",
    ".stversions",
    ".stfolder",
    "logseq/bak",
    "logseq/version-files",
    "logseq/.recycle",
)
_TEMPORARY = (
    *("*~", "*.tmp", "*.crswap", "*.crdownload", ".*.sw[a-p]", ".*.kate-swp", ".#*", ".~lock.*"),
    *(".goutputstream-*", ".syncthing.*", ".*.icloud", "._*"),
)
_IS_LAYOUT = re.compile(
    "|".join(
        re.escape(rule).replace(r"\*\*/", "(?:.*/)?").replace(r"\*", "[^/]*") for rule in _LAYOUT
    )
)
_IS_TEMPORARY = re.compile("|".join(map(translate, _TEMPORARY)))


def is_live_database(path: str) -> bool:
    """Whether this is a Logseq database graph's SQLite file, or one of its journals."""
    name = path.rpartition("/")[2]
    return name.startswith(LOGSEQ_DATABASE) and name[len(LOGSEQ_DATABASE) :] in _JOURNALS


def is_layout(path: str) -> bool:
    """Whether a vault path holds a window layout or the like, which belongs to one device."""
    return _IS_LAYOUT.fullmatch(path) is not None


def is_noise(path: str) -> bool:
    """Whether a vault path is a layout, a temporary file or a backup that an app made."""
    folders = f"/{path}/"
    return (
        is_layout(path)
        or _IS_TEMPORARY.match(path.rpartition("/")[2]) is not None
        or folders.startswith(tuple(f"/{folder}/" for folder in _FOLDERS))
        or "/node_modules/" in folders
        or "/.git/" in folders
    )


def by_git(
    git: Git, paths: Collection[str], env: Mapping[str, str] = {}, allow: tuple[int, ...] = (1, 128)
) -> set[str]:
    """Returns the paths that an ignore rule names, even if they are tracked."""
    if not paths:
        return set()
    asked = as_records(f"./{path}" for path in paths)  # so that no name is read as pathspec magic
    options = ("--no-index", "-z", "--stdin")
    found = git("check-ignore", *options, stdin=asked, env=env, as_user=True, allow=allow)
    return {path.removeprefix("./") for path in records(found)}


def write_rules(exclude_file: str, prefix: str) -> None:
    """Puts our rules at the top of the file, so that a person's own rules can override them."""
    root = _literal_rule(prefix)
    opening, closing = f"# laplasd: begin {root}\n", f"# laplasd: end {root}\n"
    rules = [*_LAYOUT, *(f"{folder}/" for folder in _FOLDERS), "**/node_modules/"]
    rules += (f"**/{pattern}" for pattern in _TEMPORARY)
    block = opening + "".join(f"{root}{rule}\n" for rule in rules) + closing
    present = os.fsdecode(filesystem.start_of(exclude_file) or b"")
    if block not in present:
        others = re.sub(
            f"{re.escape(opening)}.*?{re.escape(closing)}", "", present, flags=re.DOTALL
        )
        filesystem.write_durably(exclude_file, os.fsencode(block + others))


def add_paths(exclude_file: str, paths: list[str], why: str) -> None:
    """Makes git ignore exactly these repository paths, on this device only."""
    rules = "".join(f"{_literal_rule(path)}\n" for path in paths)
    present = filesystem.start_of(exclude_file) or b""
    filesystem.write_durably(exclude_file, present + os.fsencode(f"\n# {why}\n{rules}"))


def _literal_rule(path: str) -> str:
    return "/" + re.sub(r"([\\*?\[])", r"\\\1", path).replace("\n", "?")
