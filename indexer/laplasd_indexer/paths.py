"""Tells from a file's path what kind of file it is, and whether it is indexed."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache

from laplasd_indexer.names import normalize_name
from laplasd_indexer.settings import Flavor, Settings

OVERRIDES = "laplas/overrides.md"

# Every format of note, by extension. The value is the only app that opens it, if just one does.
NOTE_FORMATS: dict[str, Flavor | None] = {
    "md": None,
    "markdown": None,
    "lmd": None,
    "org": "logseq",
}
# The endings that a link to a note may leave out. An `.lmd` file is no entity, so it has no links.
LINK_ENDINGS = tuple(f".{name}" for name in NOTE_FORMATS if name != "lmd")

# The attachments whose text is read. Each kind has its extensions.
_KINDS = {
    "pdf": "pdf",
    "document": "doc docx docm odt rtf epub",
    "sheets": "xls xlsx xlsm ods",
    "slides": "ppt pptx ppsx odp",
    "text": "txt csv tsv",
    "html": "html htm",
    "picture": "png jpg jpeg webp tif tiff bmp avif",
}
_KIND_OF = {ending: kind for kind, endings in _KINDS.items() for ending in endings.split()}

# Folders that the apps and their neighbours fill by themselves.
_SCRATCH_FOLDERS = ("logseq/bak/", "logseq/version-files/")
_ATTACHMENT = re.compile(
    r"\.(png|jpe?g|gif|bmp|svg|webp|avif|heic|tiff?|ico|pdf|epub|mp3|wav|m4a|ogg|opus|flac|3gp"
    r"|mp4|webm|ogv|mov|mkv|canvas|base|zip|docx?|xlsx?|pptx?|csv)$",
    re.IGNORECASE,
)
_CONFLICT_MARK = re.compile(
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w+)?"  # Syncthing
    r"| \([^()/]*conflicted copy[^()/]*\)"  # Dropbox, Nextcloud, Obsidian Sync
    r"| \(conflict [0-9a-f]{7}\)",  # ours
    re.IGNORECASE,
)


class Rank(IntEnum):
    """How much a file's statements count. A higher rank wins over a lower one."""

    SEED = 0
    STREAM = 1
    NOTE = 2
    OVERRIDE = 3


def rank_of(path: str) -> Rank:
    if path.startswith("laplas/seed/"):
        return Rank.SEED
    if path.startswith("laplas/streams/"):
        return Rank.STREAM
    return Rank.OVERRIDE if path == OVERRIDES else Rank.NOTE


def extension(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def ancestors(path: str) -> Iterator[str]:
    """Yields the folders that hold a path, innermost first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def has_note_extension(path: str) -> bool:
    """Tells whether the file is a note to some app, which need not be this vault's."""
    return extension(path) in NOTE_FORMATS


def is_note(path: str, settings: Settings) -> bool:
    """Tells whether the file is in a format that this vault's app opens as a note."""
    return NOTE_FORMATS.get(extension(path), "") in (None, settings.flavor)


def holds_statements(path: str) -> bool:
    """Tells whether the file only states facts about entities, and is no entity itself."""
    return path.startswith("laplas/") or path[-4:].lower() == ".lmd"


def is_canvas(path: str) -> bool:
    return path[-7:].lower() == ".canvas"


def attachment_kind(path: str) -> str | None:
    """Returns how the text of a file is read, or None for a note or a file that has no text."""
    return None if "/~$" in f"/{path}" else _KIND_OF.get(extension(path))  # Office's lock file


def is_picture(path: str) -> bool:
    return attachment_kind(path) == "picture"


def may_need_ocr(path: str) -> bool:
    return attachment_kind(path) in ("pdf", "picture")


def is_plain(path: str) -> bool:
    """Tells whether the file is of a kind that programs write by the thousand."""
    return attachment_kind(path) in ("text", "html")


def is_parsed(path: str, settings: Settings) -> bool:
    return is_note(path, settings) or is_canvas(path)


def is_entity(path: str) -> bool:
    """Tells whether a file that is parsed is also an entity in the graph."""
    return not holds_statements(path) and not is_canvas(path)


def is_listed(path: str, listed: tuple[str, ...]) -> bool:
    """Tells whether a path is, or lies in, one of the listed files or folders, in any case."""
    return bool(listed) and f"{normalize_name(path)}/".startswith(_prefixes(listed))


@lru_cache(maxsize=16)
def _prefixes(listed: tuple[str, ...]) -> tuple[str, ...]:
    names = (
        normalize_name(each).replace("\\", "/").removeprefix("./").strip("/*") for each in listed
    )
    return tuple(f"{name}{ending}/" for name in names for ending in ("", ".md"))


def looks_like_attachment(name: str) -> bool:
    return _ATTACHMENT.search(name) is not None


def is_scratch(path: str) -> bool:
    """Tells whether a tool fills this folder by itself, so it is neither searched nor committed."""
    folders = f"/{path}/"
    return folders[1:].startswith(_SCRATCH_FOLDERS) or "/node_modules/" in folders


def is_invisible(path: str) -> bool:
    """Tells whether neither app shows the file or links to it."""
    return path.startswith(".") or "/." in path or is_scratch(path)


def is_hidden(path: str, settings: Settings) -> bool:
    """Tells whether the app's settings keep the file out of search and the graph."""
    return path.lower().startswith(settings.hidden_prefixes) or any(
        re.search(pattern, path, re.IGNORECASE) for pattern in settings.hidden_patterns
    )


def is_template(path: str, settings: Settings) -> bool:
    return path.lower().startswith(settings.template_folders)


def original_of_copy(path: str) -> str | None:
    """Returns, for a sync tool's conflict copy, the file that it is a copy of. Otherwise None."""
    if "onflict" not in path:
        return None
    folder, slash, name = path.rpartition("/")
    original, marks = _CONFLICT_MARK.subn("", name)
    return folder + slash + original if marks else None


def copies_among(files: Iterable[str]) -> dict[str, str]:
    """Maps the conflict copies among these files to their originals."""
    return {p: original for p in files if "onflict" in p and (original := original_of_copy(p))}


def is_within(path: str, folder: str) -> bool:
    """Returns whether `path` is `folder` or lies below it. Everything is within `""`."""
    return path == folder or path.startswith(f"{folder.rstrip('/')}/") or not folder


def placeholder_for(path: str) -> str:
    """Returns the stub that iCloud, before macOS 14, leaves in place of an offloaded file."""
    folder, slash, name = path.rpartition("/")
    return f"{folder}{slash}.{name}.icloud"


def offloaded_name(name: str) -> str | None:
    """Returns the name of the file that an iCloud stub stands for, or None for any other name."""
    return name[1:-7] if name[0] == "." and name.endswith(".icloud") else None


@lru_cache(maxsize=2048)
def bucket(name: str) -> str:
    """Returns a coarse key that a ref shares with each file, title and alias that it may mean."""
    last = normalize_name(name).partition("|")[0].partition("#")[0].rpartition("/")[2]
    last = last.removesuffix("\\").strip()
    while last.endswith(LINK_ENDINGS):
        last = last.rpartition(".")[0]
    return last
