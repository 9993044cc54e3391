"""Plans the renaming of a note, an attachment, a folder, a tag or a Logseq namespace.

Each becomes one mapping of old paths and names to new ones, from which `Move` gives the edits.
"""

import os
import posixpath
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from glob import glob

from laplasd.changes import permissions, rebasing, streams
from laplasd.changes.change import Change, Edit, as_name, as_text, stamp
from laplasd.changes.notes import Planner, has_extension
from laplasd.editing.links import page_file
from laplasd.editing.moving import Move, renamed
from laplasd.errors import LaplasdError
from laplasd.history import ignored
from laplasd.history.errors import HistoryError
from laplasd.history.past.renames import CARRIED_OVER, distinct_lines, share_kept
from laplasd.history.trees import version_at
from laplasd.redaction.marks import find_marks
from laplasd_indexer import paths
from laplasd_indexer.names import bare_name, normalize_name, some_of
from laplasd_indexer.notes import file_title, journal_day, obsidian_tag_spans
from laplasd_indexer.tree import Tree

_SETTINGS = (".obsidian/*.json", ".obsidian/plugins/*/data.json", ".laplas/*.yaml", "logseq/*.edn")
_QUERY = re.compile(
    r"(?s:(?:```|~~~) *+(?:dataview|tasks|query|base).*?(?:```|~~~|\Z)|#\+BEGIN_QUERY.*?#\+END)"
    r"|`\$?=.*|\{\{(?:query|namespace) .*|<\w+ [^<>]*src=.*"
)


class Renamer(Planner):
    """Works out what a caller means by an old and a new name, and what must change for it."""

    def rename(self, old: str, new: str) -> Change:
        is_logseq, folder = self._settings.flavor == "logseq", old.strip("/")
        with self._caller.view() as view:
            file = view.file_for(old, "") or (has_extension(old) and view.file_named(old))
            is_page = is_logseq and not paths.has_note_extension(old) and not view.knows(old)
        if old.startswith("#") and not file:
            tags = [each.removeprefix("#").strip("[]") for each in (old, new)]
            change = self._page(tags[0], tags[1], {}) if is_logseq else self._tag(*tags)
        elif folder in self._folders and (old.endswith("/") or not file):
            is_within = new.endswith("/") and (old == folder or new[:-1] in self._folders)
            new = posixpath.join(new, posixpath.basename(folder)) if is_within else new
            change, old = self._folder(folder, new), folder
        elif file and not paths.is_note(file, self._settings):
            change = self._file(file, new, is_beside=old != file)
        elif not file and paths.looks_like_attachment(old):
            raise LaplasdError("not_found", f"There is no file {old}. `find` gives paths.")
        elif is_page or (is_logseq and not file and self._is_only_a_name(old)):
            change = self._page(old, new, {})
        else:
            change = self._file(self._existing_path(old), new)
        if change.edits:
            self._check_still_withheld(change.edits)
            if file and change.edits[0].old_path == file:  # a query names it as a link would
                stem = paths.stem(file)
                old = old if stem == paths.stem(change.edits[0].path) or is_logseq else stem
            left = sorted({*self._left, *self._still_naming(old)})
            names = some_of(left)
            change.remark = f"“{old}” may still be named in {names}. Look there." if left else None
        change.if_unchanged = "it is there already"
        return change

    def edits(
        self, files: Mapping[str, str], names: Mapping[str, str], folder: str = ""
    ) -> list[Edit]:
        """Returns the edits that move these files and rename these tags or pages, moves first."""
        self._left, self._texts = set[str](), dict[str, tuple[str, str, bool]]()
        with self._vault.index.view() as view:
            move = Move(view, files, names)
            others = sorted(move.concerned(folder) - files.keys())
            edits = [self._moved(move, path, files.get(path, path)) for path in (*files, *others)]
            memory = (path for path in view.files if path.startswith("laplas/"))
            lost = sorted({each for path in memory for each in move.lost_names(path)})
        found = [each for each in edits if each.has_effect]
        if unread := [each for each in found if each.before is None]:
            self._as_committed(unread)
        with suppress(HistoryError):  # making the change reports it
            session = rebasing.committed(self._vault)
            tree, prefix = session.tree(session.head.commit), session.repository.prefix
            kept_out = {
                e.path for e in found if not version_at(session.store, tree, prefix + e.path)
            }
            kept_out -= set(files.values())
            self._left.update(filter(self._caller.may_see, kept_out))
            found = [each for each in found if each.path not in kept_out]
        return found + self._as_aliases(lost)

    def _file(self, path: str, to: str, *, is_beside: bool = False) -> Change:
        settings, extension = self._settings, paths.extension(path)
        is_page = settings.flavor == "logseq" and paths.is_note(path, settings)
        with self._vault.index.view() as view:
            label = view.label(path)
        if to.endswith("/") or (to in self._folders and to != "."):
            to = posixpath.join(to, posixpath.basename(path))
        elif is_page and self._is_page_name(to):
            return self._page(label, to, {})
        elif "/" not in to and (is_beside or not has_extension(to)):
            to = posixpath.join(posixpath.dirname(path), to)
        is_note = paths.is_note(path, settings)
        has_ending = has_extension(to) or paths.extension(to) == extension
        new = self._new_path(to if has_ending else f"{to}.{extension}", path, is_note=is_note)
        if paths.extension(new) != extension:
            advice = f"End it in .{extension}."
            raise LaplasdError("invalid", f"A move cannot change the format. {advice}")
        permissions.checked_path(self._caller, path, self.habits, is_note=is_note)
        title = file_title(new, settings)
        if is_page and title != label == file_title(path, settings):
            return self._page(label, title, {path: new})
        return Change("move_note", self.edits({path: new}, {}) if new != path else [])

    def _folder(self, old: str, new: str) -> Change:
        root, settings, files = self._vault.root, self._settings, dict[str, str]()
        if (new := posixpath.normpath(new)) == old:
            return Change("move_note")
        is_respelled = normalize_name(new) == normalize_name(old)
        if paths.is_within(normalize_name(new), normalize_name(old)) and not is_respelled:
            raise LaplasdError("invalid", f"{old} cannot be moved into itself.")
        with self._caller.view() as view:
            taken = {".", *map(normalize_name, (self._folders - {old}).union(view.files))}
        if normalize_name(new) in taken:
            raise LaplasdError("exists", f"{new} exists already. To move into it, send {new}/.")
        # A file inside stands for the folder, since the rules are about where a file may be.
        permissions.checked_path(self._caller, f"{old}/_", self.habits, is_note=False)
        new = posixpath.dirname(self._new_path(f"{new}/_", old, is_note=False))
        permissions.check_new_name(new)
        for at, folders, names in os.walk(f"{root}/{old}"):
            if ".git" in (*folders, *names):
                cause = f"{old} holds a git repository of its own, whose move could not be undone."
                raise LaplasdError("invalid", f"{cause} Rename the folder in the app.")
            for name in (*names, *(each for each in folders if os.path.islink(f"{at}/{each}"))):
                inside = os.path.relpath(f"{at}/{name}", f"{root}/{old}").replace(os.sep, "/")
                if not ignored.is_layout(path := f"{old}/{inside}"):
                    files[path] = f"{new}/{inside}"
        if any(
            paths.is_hidden(a, settings) > paths.is_hidden(b, settings) for a, b in files.items()
        ):
            cause = f"The app's settings hide a part of {old} by its path, and it would be shown."
            raise LaplasdError("forbidden", f"{cause} Add the new path to them first.")
        edits = self.edits(dict(sorted(files.items())), {}, old)
        self._as_committed([each for each in edits if each.old_path])
        return Change("move_note", edits, title=f"Move {old} to {new}")

    def _tag(self, old: str, new: str) -> Change:
        if obsidian_tag_spans(f"#{new}") != [(1, len(new) + 1)] or "" in new.split("/"):
            advice = "Use letters, digits, `_`, `-` and `/`, and not only digits."
            raise LaplasdError("invalid", f"#{new[:80]} cannot be a tag. {advice}")
        return self._of_names(old, new, {})

    def _page(self, old: str, new: str, files: dict[str, str]) -> Change:
        """Renames a Logseq page, which need not have a file, and the pages of its namespace."""
        names, new = {normalize_name(old): new.strip("/ ")}, new.strip("/ ")
        with self._vault.index.view() as view:
            labels = {path: view.label(path) for path in sorted(view.files) if view.exists(path)}
            owner = view.denote(new, "") if new else None  # also of an alias
        moving = {p: each for p, each in labels.items() if renamed(each, names) != each}
        staying = {normalize_name(each) for path, each in labels.items() if path not in moving}
        if owner in labels.keys() - moving.keys():
            staying.add(normalize_name(new))
        page_file(new, self._settings)  # refuses what cannot be a page's name
        for path, label in sorted(moving.items(), key=lambda each: each[1]):
            if journal_day(path, self._settings) and path not in files:
                raise LaplasdError("invalid", "A journal is named by its day. Leave it as it is.")
            page, is_shown = renamed(label, names), self._caller.may_see(path)
            if normalize_name(page) in staying:
                message = f"The page {page if is_shown else new} exists. Choose another name."
                raise LaplasdError("exists", message)
            staying.add(normalize_name(page))
            name = f"{page_file(page, self._settings)}.{paths.extension(path)}"
            to = files.get(path) or posixpath.join(posixpath.dirname(path), name)
            files[path] = self._new_path(to, path) if is_shown else to
        return self._of_names(old, new, files)

    def _of_names(self, old: str, new: str, files: Mapping[str, str]) -> Change:
        edits, redact = self.edits(files, {old: new}) if old != new else [], self._caller.redact
        texts = [(e.source, str(e.before), str(e.after), e.old_path) for e in edits]
        seen = ((redact(p, a.encode()), redact(p, b.encode()), moves) for p, a, b, moves in texts)
        if old != new and not any(a is not None and (moves or a != b) for a, b, moves in seen):
            raise LaplasdError("not_found", f"No note has the tag or the name “{old[:80]}”.")
        if any(_marks(after) < _marks(before) for _, before, after, _ in texts):
            cause = f"“{old}” marks notes as withheld from assistants, and they would be shown."
            raise LaplasdError("forbidden", f"{cause} Leave it as it is.")
        return Change("move_note", edits, title="" if files else "Rename a tag")

    def _is_only_a_name(self, name: str) -> bool:
        with self._caller.view() as view:
            return view.knows(name) and view.find_entity(name) not in view.files

    def _moved(self, move: Move, path: str, new: str) -> Edit:
        """Returns a file's edit. It has no content if the file is not one that we can rewrite."""
        edit, settings = Edit(new, None, None, path if new != path else None), self._settings
        is_parsed = paths.is_parsed(path, settings) and not path.startswith("laplas/")
        file = f"{self._vault.root}/{path}"
        if not (is_parsed or path.endswith(".base")) or os.path.islink(file):
            return edit
        try:
            data = self._vault.folder.read(path, settings.max_note_bytes + 1)
        except OSError:
            return edit
        text = data.decode(errors="replace")
        after = move.text_after(path, text) if is_parsed else text
        if len(data) <= settings.max_note_bytes and text.encode() == data:
            edit.before, edit.after = text, after
        elif after != text and self._caller.may_see(path):
            self._left.add(new)
        self._texts[path] = new, after, is_parsed
        return edit

    def _as_committed(self, moves: list[Edit]) -> None:
        """Refuses a move that could not be undone. A file that was not read moves as a blob."""
        session = rebasing.committed(self._vault)
        prefix, driver = session.repository.prefix, session.contents.driver
        session.contents.conversions([prefix + p for e in moves for p in (e.source, e.path)])
        for edit in moves:
            name = edit.source if self._caller.may_see(edit.source) else "A file"
            version = session.version(prefix + edit.source)
            if not version:
                cause = "git ignores it, or `laplasd status` says why it is left out"
                message = f"{name} is not in history ({cause}), so the move could not be undone."
                raise LaplasdError("invalid", f"{message} Move that file out by hand.")
            if driver(prefix + edit.source) != driver(prefix + edit.path):
                message = f"{name} would no longer be stored or encrypted in the same way."
                raise LaplasdError("invalid", f"{message} Add the new path to .gitattributes.")
            if edit.before is None:
                edit.before = edit.after = version

    def _check_still_withheld(self, edits: list[Edit]) -> None:
        """Other devices know a withheld note by its name or its text, so it must keep one."""
        moves = (e for e in edits if posixpath.basename(e.source) != posixpath.basename(e.path))
        for edit in (each for each in moves if each.before != each.after):
            (old, new), censor = edit.data(self._caller), self._vault.committer.censor()
            is_changed = share_kept(distinct_lines(old), distinct_lines(new)) < CARRIED_OVER
            was_withheld = censor and censor.redact(edit.source, old) is None
            if is_changed and was_withheld and censor and censor.redact(edit.path, new) is not None:
                cause = "A withheld note would change its name and much of its text, and be shown."
                advice = "List its new path under `redact.folders` first."
                raise LaplasdError("forbidden", f"{cause} {advice}")

    def _still_naming(self, old: str) -> Iterator[str]:
        """Yields the settings files, and the notes with a query, that have the old name."""
        start, stem = '[#"]' if old[0] == "#" else r"(?<![\w-])", bare_name(old.lstrip("#"))
        name = re.compile(rf'(?i){start}{re.escape(stem)}(?![\w-]|" *:)')
        texts, root = dict[str, str](), self._vault.root
        for path, (new, text, is_parsed) in self._texts.items():
            queries = _QUERY.findall(text) if stem.casefold() in text.casefold() else []
            is_named = any(map(name.search, queries if is_parsed else [text]))
            if is_named and self._caller.may_see(path):
                shown = (self._caller.redact(path, text.encode()) or b"").decode()
                texts[new] = "\n".join(_QUERY.findall(shown)) if is_parsed else shown
        for pattern in () if self._caller.by_assistant else (*_SETTINGS, ".gitignore"):
            for path in (each.replace(os.sep, "/") for each in glob(pattern, root_dir=root)):
                with suppress(OSError):
                    data = b"" if ignored.is_layout(path) else self._vault.folder.read(path, 10**6)
                    texts[path] = data.decode(errors="replace")
        return (path for path, text in texts.items() if name.search(text))

    def _as_aliases(self, lost: list[tuple[str, str]]) -> list[Edit]:
        """Keeps moved notes' old names as aliases, since `laplas/` is never rewritten."""
        if not lost:
            return []
        path = streams.stream_path(self._vault.root)
        before = self._read(path).text if os.path.exists(f"{self._vault.root}/{path}") else None
        lines = (f"[[{as_name(new)}]] >>alias: {as_text(bare_name(old))}" for old, new in lost)
        block = "\n".join([f"## {stamp(time.time())} move", *dict.fromkeys(lines), ""])
        return [Edit(path, before, f"{before}\n{block}" if before else block)]


def _marks(text: str) -> int:
    return len(find_marks(f"\n{text}\n", Tree(text, "logseq")))
