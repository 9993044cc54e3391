"""Appends an operation's block of LMD to a file under `laplas/`, commits it and indexes it.

Captures and memories go to this device's *stream*, a file that no other device writes. The person's
corrections and verdicts go to the override file, which outranks every note.
"""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count

from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.memory import headings
from laplasd.memory.block import MemoryBlock
from laplasd.memory.caller import Caller
from laplasd.memory.receipt import AppendedBlock, Receipt, receipt
from laplasd.redaction import NoteRedactor
from laplasd.system import filesystem, locations
from laplasd.vault import Vault
from laplasd_indexer import View
from laplasd_indexer.names import escape
from laplasd_indexer.notes import decode, masking
from laplasd_indexer.paths import OVERRIDES, is_hidden

TRAILER = "Laplas-Op"
UNNAMED_ASSISTANT = "an assistant"
STREAM_BYTES = 100_000  # a larger stream goes on in a new file, since each write parses it again
MAX_SUBJECT = 60


@contextmanager
def write_lock(vault: Vault) -> Iterator[None]:
    """Keeps other writers out and the index current, so that a check holds until the write."""
    registry.refuse_if_read_only(vault.root)
    vault.catch_up()  # a first index is long, and must not hold up commits
    with vault.committer.lock:
        vault.catch_up()
        yield


def write(
    caller: Caller, plan: Callable[[View], MemoryBlock], author: str | None = None
) -> Receipt:
    """Records the block that `plan` returns. `plan` refuses the operation by raising."""
    with write_lock(caller.vault):
        with caller.view() as view:
            block = plan(view)
        return record(caller, block, author)


def record(
    caller: Caller,
    block: MemoryBlock,
    author: str | None = None,
    beside: Callable[[str], Mapping[str, str]] = lambda _: {},
) -> Receipt:
    """Appends and commits a block. The caller must hold `write_lock`.

    `beside` takes the operation's id, and returns lines to add to other files in the same commit.
    """
    vault, operation = caller.vault, headings.new_operation()
    now = time.time()
    path = OVERRIDES if block.is_override else stream_path(vault.root, now)
    author = author or (UNNAMED_ASSISTANT if caller.by_assistant else None)
    with vault.index.view() as view:
        statements = block.spelled(view.graph, path)
    lmd = f"{headings.heading(now, operation, block.kind, block.settles, author)}\n{statements}"
    additions = {path: lmd, **beside(operation)}
    sha = reason = None
    with suppress(HistoryError):  # the commit below fails in the same way, and reports it
        if not all(map(vault.committer.is_committed, additions)):
            vault.committer.commit(yield_to_person=True)
    line = _append_block(vault, path, lmd)
    for other in additions.keys() - {path}:
        _append(f"{vault.root}/{other}", additions[other])
    try:
        message = _message(block, lmd, path, vault.committer.censor())
        sha = vault.committer.commit_alone(additions, message, [f"{TRAILER}: {operation}"])
    except HistoryError as error:
        reason = f"Kept, but not committed yet. {error}"
    index_now(vault, list(additions))
    with caller.view() as view:
        return receipt(vault, view.graph, AppendedBlock(operation, path, line, lmd, sha, reason))


def index_now(vault: Vault, paths: list[str]) -> None:
    """Returns once the index holds what was just written to these paths."""
    if vault.socket:
        vault.catch_up()
    else:
        vault.reconcile(paths)


def not_an_assistants(op: str) -> LaplasdError:
    """Returns the error for an assistant that tries to undo the person's own change."""
    return LaplasdError("forbidden", f"{op} is the person's own. Only they can undo it.")


def undone_already(op: str) -> LaplasdError:
    advice = "To bring it back, undo the operation that undid it."
    return LaplasdError("invalid", f"{op} is undone already. {advice}")


def commits(vault: Vault, limit: int) -> dict[str, str]:
    """Maps the ids of the latest operations to their commits."""
    with suppress(HistoryError):
        if repository := vault.committer.locator.find():
            shape = f"--format=%H %(trailers:key={TRAILER},valueonly,separator=)"
            log = repository.git("log", f"-n{limit}", shape, f"--grep=^{TRAILER}: ").decode()
            return {
                operation: sha for sha, _, operation in (n.partition(" ") for n in log.splitlines())
            }
    return {}


def stream_path(root: str, now: float) -> str:
    """Returns the stream file to which this device appends at present."""
    name = f"laplas/streams/laplas-{registry.device_id()}-{headings.stamp(now)[:7]}"
    parts = (f"{name}_{part:03}.md" if part > 1 else f"{name}.md" for part in count(1))
    return next(path for path in parts if _size(f"{root}/{path}") < STREAM_BYTES)


def _size(file: str) -> int:
    return os.path.getsize(file) if os.path.isfile(file) else 0


def _append_block(vault: Vault, path: str, lmd: str) -> int:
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
    if not masking.mask(f"\n{whole}\n", masking.STREAM).endswith(f"{lmd}\n"):
        raise LaplasdError("invalid", f"{path} ends inside a code block or a comment. Close that.")
    _append(file, gap + lmd)
    return (before + gap).count("\n") + 1


def _append(file: str, text: str) -> None:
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


def _message(block: MemoryBlock, lmd: str, path: str, redactor: NoteRedactor | None) -> str:
    if (shown := redactor and redactor.redact(path, lmd.encode())) != lmd.encode():
        return f"{block.kind.capitalize()}\n\n{(shown or b'').decode()}".strip()
    about = escape(" ".join(block.subject.label.split())) if block.subject else ""
    about = about if len(about) <= MAX_SUBJECT else about[: MAX_SUBJECT - 1] + "…"
    return f"{block.kind.capitalize()} {about}".strip() + f"\n\n{lmd.rstrip()}"
