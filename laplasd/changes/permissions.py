"""Where a note may be written at all, and which of an assistant's writes wait for the person."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from laplasd.changes.change import Caller, Change, Edit
from laplasd.errors import LaplasdError
from laplasd.redaction.credentials import new_credentials
from laplasd.system import locations
from laplasd.system.file_names import NameRules
from laplasd_indexer import View, paths
from laplasd_indexer.names import is_whole_note, normalize_name, noteless, path_of
from laplasd_indexer.notes import Habits

_RESERVED_FOLDERS = ("laplas", "logseq")
_BREAKS_LINKS = re.compile(r"[\[\]|#^]")
# DataviewJS, Templater and Logseq's evaluated blocks run when a note is opened or created.
_SCRIPT = re.compile(r"(?:```|~~~)\s*+(?:dataviewjs|js-engine)|`\s*+\$=|<%|<script|:results", re.I)
# The key of a Logseq block holds its line, which an edit can shift. Its file and label stay.
_Name = tuple[str, str]

_VERBS = {"supersedes": "supersede", "closes": "close", "contradicts": "contradict"}


def checked_path(caller: Caller, path: str, habits: Habits, *, is_note: bool = True) -> str:
    """Returns the path in its normal form, or raises `forbidden` if no note may go there."""
    path = posixpath.normpath(path.replace("\\", "/"))
    if cause := _refusal(caller, path, habits, is_note):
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


def check_content(change: Change, max_bytes: int) -> None:
    """Refuses new text that could not be indexed, merged or committed."""
    for edit in change.edits:
        if not isinstance(edit.after, str):
            continue  # it has been committed before
        before = edit.before.encode() if isinstance(edit.before, str) else b""
        after = edit.after.encode()
        if len(after) > max_bytes and edit is change.edits[0]:
            advice = "Split the text over several notes."
            raise LaplasdError("too_large", f"{edit.path} would be too large to index. {advice}")
        if after.count(b"\0") > before.count(b"\0"):
            raise LaplasdError("invalid", "The text holds a NUL character. Leave it out.")
        if pasted := new_credentials(before, after):
            message = f"The text seems to hold a secret ({pasted[0].kind}). Leave it out."
            raise LaplasdError("invalid", message)


def reason_to_wait(caller: Caller, change: Change, folders: Sequence[str]) -> str | None:
    """Says why an assistant's edits need the person's approval, or returns None."""
    if retired := _first_effect(caller, change.edits):
        return retired
    for edit in change.edits:
        if edit.path.startswith("laplas/streams/"):
            continue  # a move records the old name there, and an assistant may add to a stream
        before, after = edit.data(caller)
        if not (
            caller.may_see(edit.source)
            and caller.keeps_withheld(edit.path, before, after)
            and caller.keeps_withheld(edit.path, after, before)
        ):
            return "It touches text that is withheld from assistants."
        if paths.is_template(edit.path, caller.vault.settings):
            return f"It changes the template {edit.path}."
        if outside := [p for p in (edit.source, edit.path) if not _is_within(p, folders)]:
            return f"The assistant may not change {outside[0]} by itself."
        if _scripts(after.decode(errors="replace")) - _scripts(before.decode(errors="replace")):
            return "It adds or changes code that the app or a plugin would run."
    return None


def _refusal(caller: Caller, path: str, habits: Habits, is_note: bool) -> str | None:
    root, settings = caller.vault.root, caller.vault.settings
    if path.startswith(("/", "../", "~")) or path == ".." or os.path.splitdrive(path)[0]:
        return "it is not a path inside the vault"
    if paths.is_invisible(path) or paths.is_hidden(path, settings):
        return "it is hidden"
    if normalize_name(path).partition("/")[0] in _RESERVED_FOLDERS:
        return "that folder belongs to a program"
    if is_note and not (paths.is_note(path, settings) and paths.is_entity(path)):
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
        daily = habits.daily.template and view.file_named(habits.daily.template)
        facts = view.facts(path)
    folders = (folder.strip("_ 0123456789-") for folder in normalize_name(path).split("/")[:-1])
    return (
        path == daily
        or bool(facts and facts.is_template)
        or paths.is_template(path, caller.vault.settings)
        or "templates" in folders
    )


def _is_within(path: str, folders: Sequence[str]) -> bool:
    prefixes = tuple(f"{normalize_name(folder).strip('/')}/" for folder in folders)
    return "." in folders or normalize_name(path).startswith(prefixes)


def _scripts(text: str) -> set[str]:
    """Returns each script in a text, from its opening mark to its closing one."""
    found, position = set(), 0
    while opening := _SCRIPT.search(text, position):
        closers = {"```": "```", "~~~": "~~~", "<%": "%>", "<sc": "</script", ":re": "```"}
        end = text.find(closers.get(opening[0][:3].lower(), "`"), opening.end())
        position = end if end >= 0 else len(text)
        found.add(text[opening.start() : position])
    return found


def _first_effect(caller: Caller, edits: list[Edit]) -> str | None:
    """Says what of the person's the edits would supersede, close or contradict, if anything.

    It compares the graph with the one that the write would give, so it does not matter whether the
    effect comes from notation, a sentence, a status, an alias or a new name.
    """
    vault = caller.vault
    contents = {each.path: each.data(caller)[1] for each in edits if each.after is not None}
    gone = {each.source for each in edits} - contents.keys()
    old_paths = {each.path: each.source for each in edits}
    with vault.index.view() as before:
        known = set(_effects(before, {}))
        was_open = {_name(before, entity, {}) for entity in before.open_entities()}
        with vault.unsaved_view.edited(contents, gone) as after:
            gained = {(verb, name) for verb, name, _ in set(_effects(after, old_paths)) - known}
            remaining = {_name(after, entity, old_paths) for entity in after.typed}
            still_open = {_name(after, entity, old_paths) for entity in after.open_entities()}
        gained |= {("close", name) for name in (was_open & remaining) - still_open}
        labels = [
            (verb, label or before.label(path))
            for verb, (path, label) in sorted(gained)
            if path in before.files or (not path and before.exists(noteless(label)))
        ]
    if not labels:
        return None
    verb, label = labels[0]
    with caller.view() as shown:
        return f"It would {verb} " + (f"“{label}”." if shown.knows(label) else "another note.")


def _effects(view: View, old_paths: Mapping[str, str]) -> Iterator[tuple[str, _Name, _Name]]:
    """Yields what supersedes, closes or contradicts what, as (verb, affected, cause)."""
    for edge in view.edges():
        if edge.role in _VERBS and not view.is_waiting(edge):
            source, target = (_name(view, end, old_paths) for end in (edge.source, edge.target))
            yield _VERBS[edge.role], target, source
            if edge.role == "contradicts":
                yield _VERBS[edge.role], source, target
    described = {*view.typed, *view.statements.with_status, *(e.target for e in view.edges())}
    for path in described:
        if view.files.get(path) and view.exists(path) and "superseded" in view.flags(path):
            yield "supersede", _name(view, path, old_paths), ("", "")


def _name(view: View, entity: str, old_paths: Mapping[str, str]) -> _Name:
    path = path_of(entity) or ""
    return old_paths.get(path, path), "" if is_whole_note(entity) else view.label(entity)
