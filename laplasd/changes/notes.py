"""Works out what a request to create, edit or move a note would change. Nothing is written here."""

import os
import posixpath
from collections.abc import Callable
from datetime import date, datetime
from functools import cached_property
from itertools import islice
from typing import Any

from laplasd.changes import permissions
from laplasd.changes.change import Caller, Change, Edit
from laplasd.editing import body, daily, links, outline, properties, reasons, ticking
from laplasd.editing.note_text import NoteText, decoded, indent_of
from laplasd.editing.periodic import Series
from laplasd.errors import LaplasdError
from laplasd.redaction.moves import folders_of
from laplasd_indexer import paths
from laplasd_indexer.names import normalize_name, path_of
from laplasd_indexer.notes import file_title
from laplasd_indexer.tree import Splice

NEIGHBOURS = 9  # notes, whose line endings a new one follows
Place = str | date  # a note's path or name, or the day of a daily note


class Planner:
    """Plans writes for one caller. An assistant's edits are computed on the redacted text."""

    def __init__(self, caller: Caller) -> None:
        self._caller, self._vault = caller, caller.vault
        self._settings = self._vault.settings
        self.habits = self._settings.habits

    def create(self, place: Place, text: str) -> Change:
        is_page = isinstance(place, str) and self._is_page_name(place)
        page = str(place).strip("/ ") if is_page else ""
        path = self._new_path(self._page_path(page) if is_page else place)
        if isinstance(place, date):
            return Change("write_note", self.append(place, text, None).edits)
        if not text.strip():
            raise LaplasdError("invalid", "`text` is empty. Send the note's text.")
        note = NoteText(path, self._styled(path, text), self._settings)
        lines = note.lines if note.format == "markdown" else outline.page(note, self.habits.indent)
        note = NoteText(path, "\n".join(lines), self._settings)
        if page and page != file_title(path, self._settings) == note.facts.label:
            note = note.edited(properties.set_property(note, "title", page))
        return Change("write_note", [Edit(path, None, self._newline(path).join(note.lines))])

    def append(self, place: Place, text: str, heading: str | None) -> Change:
        def edit(note: NoteText) -> Splice:
            return body.append(note, self._styled(note.path, text), heading, self.habits.indent)

        return self._edit(place, edit, may_create=True)

    def replace(self, place: Place, old: str, new: str) -> Change:
        def edit(note: NoteText) -> Splice:
            # A link that `old` holds stays as it is written, whatever the vault's style.
            return body.replace(note, old, new if "[[" in old else self._styled(note.path, new))

        return self._edit(place, edit)

    def set_property(self, place: Place, key: str, value: Any) -> Change:
        return self._edit(place, lambda n: properties.set_property(n, key, value), may_create=True)

    def set_task(
        self, place: Place, text: str, line: int | None, done: bool, now: datetime
    ) -> Change:
        change = self._edit(place, lambda n: ticking.set_task(n, text, line, done=done, now=now))
        (edit,) = change.edits
        sides = (
            NoteText(edit.path, str(side), self._settings) for side in (edit.before, edit.after)
        )
        if done and edit.has_effect and len({*map(ticking.count_done, sides)}) == 1:
            had = set(str(edit.before).splitlines())
            new = [line.strip() for line in str(edit.after).splitlines() if line not in had]
            outcome = f"the note now says “{new[0]}”" if new else "the task was removed"
            change.remark = f"As in the app, {outcome}."
        return change

    def add_reason(self, subject: str, key: str, target: str, text: str | None = None) -> Change:
        """Plans an edge between two entity keys.

        `text` is an editor's buffer, to use for the file.
        """
        path = permissions.checked_path(self._caller, path_of(subject) or "", self.habits)
        note = self._read(path) if text is None else NoteText(path, text, self._settings)
        with self._caller.view() as view:
            edited = reasons.with_reason(view, note, subject, key, target, self.habits)
        return Change("add_reason", [Edit(path, note.text, edited.text)])

    def _edit(
        self, place: Place, edit: Callable[[NoteText], Splice], *, may_create: bool = False
    ) -> Change:
        path = self._path(place) if isinstance(place, date) else self._existing_path(place)
        is_new = not os.path.lexists(f"{self._vault.root}/{path}")
        if is_new and not may_create:
            raise LaplasdError("not_found", f"{path} does not exist. An `append` would create it.")
        if is_new and isinstance(place, date):
            with self._vault.index.view() as view:
                text = daily.first_text(view, path, place, datetime.now())
            note = NoteText(path, text, self._settings)
            if note.format == "markdown" and note.lines[-1]:  # it gets a final newline
                note = NoteText(path, text + note.newline, self._settings)
        else:
            note = self._read(path)
        redacted = self._caller.redact(path, note.text.encode())
        if redacted is None:
            raise LaplasdError("forbidden", f"{path} is withheld from assistants.")
        shown = NoteText(path, redacted.decode(), self._settings)
        splice = _past_withheld_children(note, shown, edit(shown))
        edited = note.edited(splice)
        is_shown = note.lines[splice.start : splice.end] == shown.lines[splice.start : splice.end]
        if not (
            is_shown and self._caller.keeps_withheld(path, note.text.encode(), edited.text.encode())
        ):
            message = f"That would change or uncover a part of {path} that is withheld."
            raise LaplasdError("forbidden", f"{message} Ask the person to make this change.")
        return Change("edit_note", [Edit(path, note.text, edited.text, is_new=is_new)])

    def _path(self, place: Place, *, is_note: bool = True) -> str:
        """Returns the checked path of a day's note, or of a path that may lack its extension."""
        if isinstance(place, date):
            with self._vault.index.view() as view:
                path = Series(view, place).path()
        elif has_extension(place) or not is_note:
            path = place
        else:
            folder = "" if "/" in place else self.habits.pages_folder
            path = posixpath.join(folder, f"{place}.{self.habits.extension}")
        return permissions.checked_path(self._caller, path, self.habits, is_note=is_note)

    def _is_page_name(self, name: str) -> bool:
        """Tells a Logseq page's name, such as `Projects/Alpha`, from the path of a file."""
        folders = (self.habits.pages_folder, self.habits.daily.folder, "", ".", "..", "~")
        is_path = paths.has_note_extension(name) or name.startswith(tuple(f"{f}/" for f in folders))
        return self._settings.flavor == "logseq" and not is_path

    def _page_path(self, page: str) -> str:
        """Returns the file that a Logseq page has, under whatever name, or else would get."""
        with self._caller.view() as view:
            existing = view.file_for(page, "") if page else None
        name = f"{links.page_file(page, self._settings)}.{self.habits.extension}"
        return existing or posixpath.join(self.habits.pages_folder, name)

    def _existing_path(self, name: str) -> str:
        with self._caller.view() as view:
            is_note = any(map(path_of, view.entities_named(name)))
            path = path_of(view.find_entity(name)) if is_note else None
            nearest = [] if path else view.nearest_names(paths.stem(name))
        path = self._path(path or name)
        if not os.path.isfile(f"{self._vault.root}/{path}"):
            advice = f"Did you mean: {'; '.join(nearest)}?" if nearest else "`find` gives paths."
            message = f"There is no note {path}. {advice} `write_note` creates a note."
            raise LaplasdError("not_found", message, nearest)
        return path

    def _new_path(self, place: Place, leaving: str | None = None, *, is_note: bool = True) -> str:
        """Checks that a path is free in any letter case, since many devices ignore case."""
        path = self._path(place, is_note=is_note)
        permissions.check_new_name(path)
        spelled = {normalize_name(each): each for each in self._folders if each != leaving}
        folder = next(
            (each for each in paths.ancestors(path) if normalize_name(each) in spelled), ""
        )
        path = self._path(
            spelled.get(normalize_name(folder), "") + path[len(folder) :], is_note=is_note
        )
        with self._vault.index.view() as view:
            files = view.files_named(f"/{path}")
        is_taken = (
            set(files) - {leaving} if files else os.path.lexists(f"{self._vault.root}/{path}")
        )
        if is_taken:
            advice = "Change it with `edit_note`, or choose another path."
            raise LaplasdError("exists", f"{path} exists already. {advice}")
        return path

    @cached_property
    def _folders(self) -> set[str]:
        with self._caller.view() as view:
            return folders_of(view.files)

    def _read(self, path: str) -> NoteText:
        limit = self._settings.max_note_bytes
        data = self._vault.folder.read(path, limit + 1)
        if len(data) > limit:
            raise LaplasdError("too_large", f"{path} is larger than `max_note_mb` allows.")
        return NoteText(path, decoded(path, data), self._settings)

    def _styled(self, path: str, text: str) -> str:
        with self._caller.view() as view:
            return links.in_vault_style(view, path, text, self.habits)

    def _newline(self, path: str) -> str:
        """Returns the line ending for a new note: that of most of its nearest neighbours."""
        folder = path[: path.rfind("/") + 1]
        with self._vault.index.view() as view:
            below = (each for each in view.files if each.startswith(folder))
            beside = sorted(each for each in below if "/" not in each[len(folder) :])
            nearest = list(islice(filter(view.exists, beside), NEIGHBOURS))
            others = sorted(view.files.keys() - beside) if len(nearest) < NEIGHBOURS else ()
            nearest += islice(filter(view.exists, others), NEIGHBOURS - len(nearest))
        has_crlf = [b"\r\n" in self._vault.folder.read(each, 4096) for each in nearest]
        return "\r\n" if 2 * sum(has_crlf) > len(has_crlf) else "\n"


def has_extension(path: str) -> bool:
    """Tells `a.md` and `run.sh` from a note's name that has a dot in it, such as `Release 1.2`."""
    extension = paths.extension(path)
    is_extension = extension.isascii() and extension.isalnum() and extension[:1].isalpha()
    return is_extension and len(extension) <= len("markdown")


def _past_withheld_children(note: NoteText, shown: NoteText, splice: Splice) -> Splice:
    """Moves an insertion down, if withheld blocks would otherwise become its children."""
    position = splice.start
    if splice.start == splice.end and position > note.body_start:
        for number in range(position, len(note.lines)):
            if shown.lines[number].strip() or note.lines[number][:1] not in ("", " ", "\t"):
                break
            position = number + 1 if indent_of(note.lines[number]) else position
        return Splice.insert(position, splice.lines)
    return splice
