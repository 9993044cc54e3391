"""Renaming a note, so that every link leads where it led before."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote

from laplasd.editing import properties
from laplasd.editing.links import relative_path, url_encoded
from laplasd.editing.note_text import NoteText
from laplasd_indexer import View, paths
from laplasd_indexer.names import normalize_name
from laplasd_indexer.notes import LinkFinder, file_title, obsidian_target
from laplasd_indexer.paths import bucket
from laplasd_indexer.tree import Splice

_Form = Literal["name", "tag", "url", "url in angles"]

# The ways to name a note besides wikilinks and tags, with the name as the group `name`.
_PAGE_IN_LIST = re.compile(r"(?:(?<=tags::)|(?<=,)) *+(?P<name>[^,\[\]#]*[^\s,\[\]#])(?= *(?:,|$))")
_THINK_HOST = re.compile(r"^\s*+(?:- )?@@\w+ .*?\bon=\"(?P<name>[^\"\[]++)\"")
_DESTINATION = re.compile(
    r"(?:\]\(|^ {0,3}\[[^\[\]^]++\]:) *+(?P<angle><)?"
    r"(?P<name>(?(angle)[^<>#]++|(?:[^()\s#]|\([^()\s]*+\))++))"
)
_CANVAS_FILE = re.compile(r'("file"\s*:\s*)("(?:[^"\\]|\\.)*+")')


class Move:
    """The renaming of one note. It finds the files whose links must change, and changes them."""

    def __init__(self, view: View, note: NoteText, new_path: str) -> None:
        self._view, self.old_path, self.new_path = view, note.path, new_path
        self._moved = self._retitled(note)
        files = {path: facts for path, facts in view.files.items() if path != note.path}
        files[new_path] = self._moved.facts
        self._resolver_after = view.resolver_for(files)

    def linking_files(self) -> list[str]:
        """Lists the other files that use the old name, or the new one for another note."""
        labels = (self._view.label(self.old_path), self._moved.facts.label)
        names = {bucket(name) for name in (self.old_path, self.new_path, *labels)}
        return sorted(
            path
            for path, facts in self._view.files.items()
            if facts and path != self.old_path and not names.isdisjoint(map(bucket, facts.refs))
        )

    @property
    def new_name(self) -> str:
        """A name that leads to the note after the move, from anywhere in the vault."""
        label = self._moved.facts.label
        is_unique = self._resolver_after.candidates(label) == [self.new_path]
        return label if is_unique else f"/{self.new_path}"

    def keeps(self, ref: str, source: str) -> bool:
        """Tells whether a name in the file `source` leads to the note after the move."""
        return self._resolver_after.denote(ref, source) == self.new_path

    def moved_text(self) -> str:
        """Returns the text of the note at its new place, from which relative links start."""
        return self._relinked(self._moved, self.old_path)

    def relinked_text(self, note: NoteText) -> str:
        """Returns the text of one of `linking_files` after the move."""
        text = self._relinked(note, note.path)
        return _CANVAS_FILE.sub(self._canvas_file, text) if paths.is_canvas(note.path) else text

    def _retitled(self, note: NoteText) -> NoteText:
        """Updates a Logseq `title` property that only repeats the file's name."""
        settings = note.settings
        moved = NoteText(self.new_path, note.text, settings)
        title = file_title(self.new_path, settings)
        if moved.facts.label != title and moved.facts.label == file_title(note.path, settings):
            return moved.edited(properties.set_property(moved, "title", title))
        return moved

    def _canvas_file(self, card: re.Match[str]) -> str:
        is_moved = json.loads(card[2]) == self.old_path
        return card[1] + json.dumps(self.new_path, ensure_ascii=False) if is_moved else card[0]

    def _relinked(self, note: NoteText, old_source: str) -> str:
        splices, finder = [], LinkFinder(note.path, note.settings)
        for number, line in enumerate(note.lines):
            is_unmasked = number < note.body_start or paths.is_canvas(note.path)
            masked = line if is_unmasked else note.masked[number]
            for start, end, form in sorted(_names(note, finder, line, masked), reverse=True):
                if new := self._new_name(form, line[start:end], old_source, note.path):
                    line = line[:start] + new + line[end:]
            if line != note.lines[number]:
                splices.append(Splice(number, number + 1, [line]))
        return note.edited(*splices).text

    def _new_name(self, form: _Form, written: str, old_source: str, source: str) -> str | None:
        """Returns what must stand in place of a written name, or None if it still holds."""
        settings, is_url = self._view.settings, form.startswith("url")
        name = unquote(written) if is_url else written
        is_relative = name.startswith(("./", "../"))

        def ref(name: str, path: str) -> str:
            if name.startswith(("./", "../")):
                return posixpath.normpath(posixpath.join("/", posixpath.dirname(path), name))
            return LinkFinder(path, settings).ref(name)

        old_target = name.strip() and self._view.file_for(ref(name, old_source), old_source)
        if not old_target:
            return None
        target = self.new_path if old_target == self.old_path else old_target
        # Obsidian would find the file by its name alone, but other Markdown readers would not.
        is_relative |= is_url and name == relative_path(old_source, old_target)
        if settings.flavor == "logseq" and not is_relative:
            choices = [name, self._moved.facts.label]
        else:
            choices = [] if is_url and is_relative else [name]
            choices += _paths_like(name, source, target, is_relative=is_relative)
        resolve = self._resolver_after.file_for
        new = next((each for each in choices if resolve(ref(each, source), source) == target), name)
        if new == name:
            return None
        if form == "tag":  # a name that is not one word needs brackets
            tags = LinkFinder(source, settings).find(f"#{new}", f"#{new}")
            return new if [tag.written for tag in tags] == [new] else f"[[{new}]]"
        return url_encoded(new) if form == "url" else new


def _names(
    note: NoteText, finder: LinkFinder, line: str, masked: str
) -> Iterator[tuple[int, int, _Form]]:
    """Yields where each name on a line stands, and how it is written."""
    is_logseq = note.settings.flavor == "logseq"
    for link in finder.find(line, masked):
        if line.startswith(("[[", "#"), link.start):
            name = link.written if is_logseq else obsidian_target(link.written)[0]
            if (start := line.find(name := name.removeprefix("file:"), link.start, link.end)) >= 0:
                yield start, start + len(name), "tag" if line[link.start] == "#" else "name"
    for found in _DESTINATION.finditer(masked):
        yield *found.span("name"), "url in angles" if found["angle"] else "url"
    has_list = is_logseq and "tags::" in masked
    for pattern in (_THINK_HOST, _PAGE_IN_LIST) if has_list else (_THINK_HOST,):
        yield from ((*found.span("name"), "name") for found in pattern.finditer(masked))


def _paths_like(name: str, source: str, target: str, *, is_relative: bool) -> list[str]:
    """Lists ways to name the target, beginning with the one that is most like the old name."""
    choices = [target, relative_path(source, target, explicit=True)]
    if is_relative:
        choices = [relative_path(source, target, explicit=name.startswith("./")), choices[1]]
    elif "/" not in name:
        choices.insert(0, posixpath.basename(target))
    has_extension = normalize_name(name).endswith(".md")
    return choices if has_extension else [each.removesuffix(".md") for each in choices]
