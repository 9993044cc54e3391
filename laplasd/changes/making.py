"""Makes a change, or leaves it for the person to approve. Every write goes through here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from laplasd.changes import log, permissions, queue, rebasing, receipt, streams
from laplasd.changes.change import Caller, Change
from laplasd.changes.receipt import Receipt
from laplasd.changes.store import DeviceVerdict, ProposedWrite, Write
from laplasd.device import registry
from laplasd.history.errors import HistoryError, Paused
from laplasd.history.review import Outcome
from laplasd.history.session import RepoSession
from laplasd.history.trees import Version
from laplasd.vault import Vault
from laplasd_indexer.names import escape
from laplasd_indexer.paths import OVERRIDES

UNNAMED_ASSISTANT = "an assistant"
MAX_SUBJECT = 60


@contextmanager
def write_lock(vault: Vault) -> Iterator[None]:
    """Keeps other writers out and the index current, so that a check holds until the write."""
    registry.refuse_if_read_only(vault.root)
    vault.catch_up()  # a first index is long, and must not hold up commits
    with vault.committer.holding():
        vault.catch_up()
        yield


def make(
    caller: Caller, change: Change, author: str | None = None, folders: Sequence[str] = ()
) -> Receipt:
    """Carries out a change that was planned under `write_lock`.

    `author` is the name that the caller gave. An assistant needs no approval in `folders`.
    """
    if caller.by_assistant or not change.edits:
        named = " ".join((change.author or author or "").split())
        change.author = named or (UNNAMED_ASSISTANT if caller.by_assistant else None)
    if change.edits or change.on_device:
        found = _edit(caller, change, folders)
    elif change.statements or change.appended or change.settles:
        found = _append(caller, change)
    else:
        found = receipt.empty(caller)
    if change.on_device:
        _log_on_device(caller.vault, change, change.on_device(), found)
    return found if found.op or found.waiting else receipt.of_nothing(caller, change)


def _edit(caller: Caller, change: Change, folders: Sequence[str]) -> Receipt:
    """Commits the edits, or queues them if an assistant may not make them by itself."""
    vault, found = caller.vault, receipt.of_edits(caller, change)
    if not change.trailers and not any(each.has_effect for each in change.edits):
        return found
    permissions.check_content(change, vault.settings.max_note_bytes)
    if not (why := caller.by_assistant and permissions.reason_to_wait(caller, change, folders)):
        try:
            found.sha = _commit(caller, change)
        except Paused:  # its message may name a withheld file, and `status` has it
            if not caller.by_assistant:
                raise
            why = "It could not be committed at the time."
    if why:
        edits = [each.as_text(caller) for each in change.edits]
        write = Write(change.kind, edits, change.undoes, change.request)
        proposal = ProposedWrite(assistant=change.author or "", reason=why, write=write)
        found.waiting = [queue.add(vault, proposal).item]
        found.reason = f"Nothing changes until the person approves it in their check-in. {why}"
    elif found.sha:
        found.op, found.reason = change.op, change.remark
        _index(vault, [path for each in change.edits for path in (each.source, each.path)])
    return found


def _commit(caller: Caller, change: Change) -> str | None:
    """Commits the edits and swaps the files in, merged with any save that came at the last moment.

    Returns None if the files hold them already.
    """
    subject = receipt.subject(caller, change) + (f", by {change.author}" if change.author else "")
    trailers = [*log.trailers(change), *change.trailers]

    def work(session: RepoSession) -> str | None:
        prefix, versions = session.repository.prefix, dict[str, Version | None]()
        for edit in rebasing.rebased(session, change.edits):
            assert not isinstance(edit.after, str)
            versions |= {prefix + edit.source: None, prefix + edit.path: edit.after}
        is_encrypted = any(map(session.contents.driver, versions))  # or it may be
        message, even_if_empty = "Edit notes" if is_encrypted else subject, bool(change.trailers)
        return session.replace(
            versions, message, trailers, change.author, even_if_empty=even_if_empty
        )

    caller.vault.flush_file_events()
    return caller.vault.committer.after_commit(work, yield_to_person=True)


def _append(caller: Caller, change: Change) -> Receipt:
    """Writes the statements, and commits them alone. If that fails, they are kept all the same."""
    vault = caller.vault
    path = OVERRIDES if change.is_override else streams.stream_path(vault.root)
    with vault.index.view() as view:
        lmd = streams.block_of(view, change, path)
    paths = [path, *change.appended]
    with suppress(HistoryError):  # the commit below fails in the same way, and reports it
        if not all(map(vault.committer.is_committed, paths)):
            vault.committer.commit(yield_to_person=True)
    found = receipt.empty(caller)
    found.op, found.path, found.lmd, found.reason = change.op, path, lmd, change.remark
    found.line = streams.append_block(vault, path, lmd)
    for other, lines in change.appended.items():
        streams.append(f"{vault.root}/{other}", lines)
    try:
        message = _block_message(vault, change, path, lmd)
        found.sha = vault.committer.commit_alone(paths, message, log.trailers(change))
    except HistoryError as error:
        found.reason = f"Kept, but not committed yet. {error}"
    _index(vault, paths)
    found.reason = found.reason or change.effect()
    with caller.view() as view:
        return receipt.with_statements(found, view)


def _block_message(vault: Vault, change: Change, path: str, lmd: str) -> str:
    redactor, kind = vault.committer.censor(), change.kind.capitalize()
    if (shown := redactor and redactor.redact(path, lmd.encode())) != lmd.encode():
        return f"{kind}\n\n{(shown or b'').decode()}".strip()
    about = escape(" ".join(change.subject.label.split())) if change.subject else ""
    about = about if len(about) <= MAX_SUBJECT else about[: MAX_SUBJECT - 1] + "…"
    return (change.title or f"{kind} {about}".strip()) + f"\n\n{lmd.rstrip()}"


def _log_on_device(vault: Vault, change: Change, outcome: Outcome, found: Receipt) -> None:
    """Logs a change of this device's state here, unless it has a commit of its own."""
    if not found.op:
        DeviceVerdict(id=change.op, outcome=outcome, undoes=change.undoes).save(vault)
        found.op, found.paths = change.op, outcome.paths
        found.sha = outcome.after if outcome.after != outcome.before else None
    vault.announce_change()


def _index(vault: Vault, paths: list[str]) -> None:
    """Returns once the index holds what was just written to these paths."""
    if vault.socket:
        vault.catch_up()
    else:
        vault.reconcile(paths)
