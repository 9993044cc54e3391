"""Where a note may be written at all, and which of an assistant's writes wait for the person."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from laplasd.editing.habits import Habits
from laplasd.errors import LaplasdError
from laplasd.memory.caller import Caller
from laplasd.memory.notes import retiring
from laplasd.memory.notes.changes import TextChange, Write
from laplasd.redaction.credentials import new_credentials
from laplasd.system import locations
from laplasd.system.file_names import NameRules
from laplasd_indexer import paths
from laplasd_indexer.names import normalize_name

_RESERVED_FOLDERS = ("laplas", "logseq")
_BREAKS_LINKS = re.compile(r"[\[\]|#^]")
# DataviewJS, Templater and Logseq's evaluated blocks run when a note is opened or created.
_SCRIPT = re.compile(r"(?:```|~~~)\s*+(?:dataviewjs|js-engine)|`\s*+\$=|<%|<script|:results", re.I)


def checked_path(caller: Caller, path: str, habits: Habits) -> str:
    """Returns the path in its normal form, or raises `forbidden` if no note may go there."""
    path = posixpath.normpath(path.replace("\\", "/"))
    if cause := _refusal(caller, path, habits):
        raise LaplasdError("forbidden", f"{path} cannot be written: {cause}. Choose another path.")
    return path


def check_new_name(path: str) -> None:
    """Refuses a name that another device could not store, or that no link could hold."""
    if paths.original_of_copy(path):
        raise LaplasdError("invalid", f"{path} would count as a sync conflict. Use another name.")
    cause = NameRules(windows_names=True).refusal(path.replace("?", ""))
    if cause or _BREAKS_LINKS.search(posixpath.basename(path)) or not path.isprintable():
        advice = 'Use a shorter name, with none of [ ] | # ^ : * " < > in it.'
        raise LaplasdError("invalid", f"{path!r} cannot be a note's name. {advice}")


def is_blocked(file: str) -> bool:
    """Tells whether writing this file would replace a folder, or turn a file into one."""
    return os.path.isdir(file) or any(map(os.path.isfile, paths.ancestors(file)))


def check_content(write: Write, max_bytes: int) -> None:
    """Refuses text that could not be indexed, merged or committed."""
    before, after = (
        (write.changes[0].before or "").encode(),
        (write.changes[0].after or "").encode(),
    )
    if len(after) > max_bytes:
        message = f"{write.path} would be too large to index. Split the text over several notes."
        raise LaplasdError("too_large", message)
    if after.count(b"\0") > before.count(b"\0"):
        raise LaplasdError("invalid", "The text holds a NUL character. Leave it out.")
    if pasted := new_credentials(before, after):
        message = f"The text seems to hold a secret ({pasted[0].kind}). Leave it out."
        raise LaplasdError("invalid", message)


def reason_to_wait(caller: Caller, write: Write, folders: Sequence[str]) -> str | None:
    """Says why an assistant's write needs the person's approval, or returns None."""
    return next(_reasons_to_wait(caller, write, folders), None)


def _refusal(caller: Caller, path: str, habits: Habits) -> str | None:
    root, settings = caller.vault.root, caller.vault.settings
    if path.startswith(("/", "../", "~")) or path == ".." or os.path.splitdrive(path)[0]:
        return "it is not a path inside the vault"
    if paths.is_invisible(path) or paths.is_hidden(path, settings):
        return "it is hidden"
    if normalize_name(path).partition("/")[0] in _RESERVED_FOLDERS:
        return "that folder belongs to a program"
    if not paths.is_note(path, settings) or not paths.is_entity(path):
        return "it is not a note, whose path ends in .md"
    if locations.real_path(f"{root}/{path}") != f"{root}/{path}":
        return "it lies behind a symbolic link"
    if is_blocked(f"{root}/{path}"):
        return "it is a folder, or a file stands where its folder would be"
    if caller.by_assistant and _is_template(caller, path, habits):
        return "it is among the templates"
    return None if caller.may_see(path) else "it is withheld from assistants"


def _is_template(caller: Caller, path: str, habits: Habits) -> bool:
    with caller.vault.index.view() as view:
        graph = view.graph
        daily = habits.daily_template and graph.resolver.files.resolve(habits.daily_template, "")
        facts = graph.facts(path)
    folders = (folder.strip("_ 0123456789-") for folder in normalize_name(path).split("/")[:-1])
    return (
        path == daily
        or bool(facts and facts.is_template)
        or paths.is_template(path, caller.vault.settings)
        or "templates" in folders
    )


def _reasons_to_wait(caller: Caller, write: Write, folders: Sequence[str]) -> Iterator[str]:
    if retired := retiring.first_effect(caller, write):
        yield retired
    for change in write.changes:
        if change.path.startswith("laplas/streams/"):
            continue  # a move records the old name there, and an assistant may add to a stream
        if not _is_shown_whole(caller, change):
            yield "It touches text that is withheld from assistants."
        elif paths.is_template(change.path, caller.vault.settings):
            yield f"It changes the template {change.path}."
        elif outside := [p for p in (change.source, change.path) if not _is_within(p, folders)]:
            yield f"The assistant may not change {outside[0]} by itself."
        elif _scripts(change.after) - _scripts(change.before):
            yield "It adds or changes code that the app or a plugin would run."


def _is_shown_whole(caller: Caller, change: TextChange) -> bool:
    """Tells whether the assistant sees every line that the change adds or removes."""
    before, after = ((text or "").encode() for text in (change.before, change.after))
    return (
        caller.may_see(change.source)
        and caller.keeps_withheld(change.path, before, after)
        and caller.keeps_withheld(change.path, after, before)
    )


def _is_within(path: str, folders: Sequence[str]) -> bool:
    prefixes = tuple(f"{normalize_name(folder).strip('/')}/" for folder in folders)
    return "." in folders or normalize_name(path).startswith(prefixes)


def _scripts(text: str | None) -> set[str]:
    """Returns each script in a text, from its opening mark to its closing one."""
    found, position = set(), 0
    while text and (opening := _SCRIPT.search(text, position)):
        closers = {"```": "```", "~~~": "~~~", "<%": "%>", "<sc": "</script", ":re": "```"}
        end = text.find(closers.get(opening[0][:3].lower(), "`"), opening.end())
        position = end if end >= 0 else len(text)
        found.add(text[opening.start() : position])
    return found
