"""Appends a change's statements to a file under `laplas/`, as a block of LMD.

Captures and memories go to this device's *stream*, a file that no other device writes. The person's
corrections and verdicts go to the override file, which outranks every note.
"""

import os
import time
from contextlib import suppress
from itertools import count

from laplasd.changes.change import Change, Named, as_name, as_text, stamp
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.system import filesystem, locations
from laplasd.vault import Vault
from laplasd_indexer import View
from laplasd_indexer.names import is_whole_note, path_of
from laplasd_indexer.notes import LinkFinder, decode
from laplasd_indexer.paths import is_hidden
from laplasd_indexer.tree import Tree

STREAM_BYTES = 100_000  # a larger stream goes on in a new file, since each write parses it again


def stream_path(root: str) -> str:
    """Returns the stream file to which this device appends at present."""
    name = f"laplas/streams/laplas-{registry.device_id()}-{stamp(time.time())[:7]}"
    parts = (f"{name}_{part:03}.md" if part > 1 else f"{name}.md" for part in count(1))
    return next(path for path in parts if _size(f"{root}/{path}") < STREAM_BYTES)


def block_of(view: View, change: Change, path: str) -> str:
    """Spells the statements for that file, under a heading `TIME OP KIND [ITEM] [by AUTHOR]`."""
    by = change.author and f"by {as_text(change.author)}"
    heading = filter(None, ("##", stamp(time.time()), change.op, change.kind, change.settles, by))
    names = {part for line in change.statements for part in line if isinstance(part, Named)}
    refs = {name: _ref(view, path, name) for name in names}
    lines = (
        "".join(part if isinstance(part, str) else refs[part] for part in line)
        for line in change.statements
    )
    return "\n".join([" ".join(heading), *lines, ""])


def append_block(vault: Vault, path: str, lmd: str) -> int:
    """Returns the line of the block's heading. Refuses to write where the index would not read."""
    file = f"{vault.root}/{path}"
    if locations.real_path(file) != file:
        raise LaplasdError(
            "forbidden", f"{path} lies behind a symbolic link. Make it a plain file."
        )
    if is_hidden(path, vault.settings):
        raise LaplasdError("invalid", f"The app's settings hide {path}. Stop hiding `laplas`.")
    before = ""
    try:
        with suppress(FileNotFoundError), open(file, "rb") as stream:
            before = decode(stream.read())
    except UnicodeDecodeError:
        raise LaplasdError("invalid", f"{path} is not UTF-8. Save it as that.") from None
    gap = "" if not before else "\n" if before.endswith("\n") else "\n\n"
    whole = before + gap + lmd
    if len(whole.encode()) > vault.settings.max_note_bytes:
        raise LaplasdError("too_large", f"{path} would be too large to index. Raise `max_note_mb`.")
    if not "\n".join(Tree(whole, "stream").masked).endswith(lmd):
        raise LaplasdError("invalid", f"{path} ends inside a code block or a comment. Close that.")
    append(file, gap + lmd)
    return (before + gap).count("\n") + 1


def append(file: str, text: str) -> None:
    """Appends all of the text or, if the disk is full, none of it."""
    size = _size(file)
    try:
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "ab") as stream:
            stream.write(text.encode())
        filesystem.flush(file)
        if not size:
            filesystem.flush(os.path.dirname(file))
    except OSError as error:
        with suppress(OSError):
            os.truncate(file, size)
        advice = "Check its permissions and the free disk space."
        raise LaplasdError("unavailable", f"Nothing was written: {error}. {advice}") from error


def _ref(view: View, path: str, name: Named) -> str:
    """Returns a spelling of the name that, in this file, denotes that entity and no other."""
    finder = LinkFinder(path, view.settings)
    spellings = [name.label]
    if name.entity and is_whole_note(name.entity):
        spellings += (name.entity.removesuffix(".md"), f"/{name.entity}")
    elif name.entity and not path_of(name.entity):
        spellings.append(name.entity[1:])
    written = [as_name(spelling) for spelling in spellings]
    if name.entity and (logseq_block := view.block(name.entity)) and logseq_block.uuid:
        written.append(f"(({logseq_block.uuid}))")
    for text in written:
        found = finder.find(link := f"[[{text}]]", link)
        entity = view.denote(found[0].ref, path) if found and found[0].ref else None
        if entity and (entity == name.entity if name.entity else not view.exists(entity)):
            return text
    advice = "Give it a name of its own first." if name.entity else "Send another name."
    raise LaplasdError("invalid", f"“{name.label[:80]}” cannot be written as a link here. {advice}")


def _size(file: str) -> int:
    return os.path.getsize(file) if os.path.isfile(file) else 0
