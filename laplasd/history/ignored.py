"""What laplasd keeps out of history, and the block in `info/exclude` that tells git so."""

import os
import re
from fnmatch import translate

from laplasd.system import filesystem

SWAP_FOLDER = ".laplasd-swap"  # used only where the git directory is on another file system

# Rewritten at every click and different on each device, so never committed, even if tracked.
_LAYOUT = (
    *("**/.DS_Store", "**/Thumbs.db"),
    *(".*/workspace", ".*/workspace.json", ".*/workspaces.json", ".*/workspace-mobile.json"),
    *("logseq/graphs-txid.edn", "logseq/pages-metadata.edn"),
)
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


def is_layout(path: str) -> bool:
    """Like `is_noise`, takes a vault path."""
    return _IS_LAYOUT.fullmatch(path) is not None


def is_noise(path: str) -> bool:
    folders = f"/{path}/"
    return (
        is_layout(path)
        or _IS_TEMPORARY.match(path.rpartition("/")[2]) is not None
        or folders.startswith(tuple(f"/{folder}/" for folder in _FOLDERS))
        or "/node_modules/" in folders
        or "/.git/" in folders
    )


def write_rules(exclude_file: str, prefix: str) -> None:
    """The block goes first, so that a person's own rules can override it."""
    root = "/" + re.sub(r"([\\*?\[])", r"\\\1", prefix).replace("\n", "?")
    opening, closing = f"# laplasd: begin {root}\n", f"# laplasd: end {root}\n"
    rules = [*_LAYOUT, *(f"{folder}/" for folder in _FOLDERS), "**/node_modules/"]
    rules += (f"**/{pattern}" for pattern in _TEMPORARY)
    block = opening + "".join(f"{root}{rule}\n" for rule in rules) + closing
    try:
        with open(exclude_file, "rb") as file:
            present = os.fsdecode(file.read())
    except FileNotFoundError:
        present = ""
    if block not in present:
        others = re.sub(
            f"{re.escape(opening)}.*?{re.escape(closing)}", "", present, flags=re.DOTALL
        )
        filesystem.write_durably(exclude_file, os.fsencode(block + others))
