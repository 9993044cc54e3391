"""Finds the template from which two devices have each made a note, since that is their base."""

import os
import re
from functools import cached_property

from laplasd.device.settings import DeviceSettings, index_settings
from laplasd.history.contents import Contents
from laplasd.history.merge.renames import notes_in
from laplasd.history.merge.union import blank_form
from laplasd.history.merge.units import has_words
from laplasd.history.trees import FILE, Version
from laplasd_indexer import Folder
from laplasd_indexer.paths import has_note_extension, is_template

_VARIABLE = re.compile(r"<%(?s:.*?)%>|\{\{ *(?:title|date|time|yesterday|tomorrow|\w+day:).*?\}\}")
_VARIABLE_LINES = re.compile(rf"(?im)^.*?(?:(?:{_VARIABLE.pattern}).*?)+(?:\n|\Z)")
_HAS_VARIABLE = re.compile(r"(?i)<%|\{\{ *(?:title|date|time)")


def without_variables(base: str, *sides: str) -> str:
    """Leaves out a template's lines that the app has filled in: each side wrote those anew."""
    if not _HAS_VARIABLE.search(base) or any(map(_HAS_VARIABLE.search, sides)):
        return base
    return _VARIABLE_LINES.sub("", base)


class Templates:
    """The templates of one tree: notes in a template folder, or that have a template's variable.

    An earlier note will not do, though it shares their form. A task that one side has carried over
    from it would look as if the other had deleted it.
    """

    def __init__(self, contents: Contents, tree: str) -> None:
        self._contents, self._tree = contents, tree

    def base_of(self, path: str, *sides: Version) -> Version | None:
        """Returns the template that fits best, of those of which each side has at least half."""
        if not has_note_extension(path):
            return None
        texts = [self._contents.read(path, side).decode(errors="replace") for side in sides]
        ours, other = map(_lines, texts)
        are_filled = not any(map(_HAS_VARIABLE.search, texts))
        fits = {
            version: len(lines & ours & other) - len(lines & (ours ^ other))
            for version, (lines, is_named) in self._all.items()
            if (is_named or are_filled) and lines & ours & other
            if 2 * min(len(lines & ours), len(lines & other)) >= len(lines)
        }
        return max(fits, key=fits.__getitem__, default=None)

    @cached_property
    def _all(self) -> dict[Version, tuple[set[str], bool]]:
        repository, found = self._contents.repository, {}
        root = os.path.normpath(f"{repository.top}/{repository.prefix}")
        settings = index_settings(Folder(root), DeviceSettings(), has_obsidian_folder=True)[0]
        for path, version, data in notes_in(self._contents, self._tree):
            if version.mode == FILE and has_note_extension(path):
                text = data.decode(errors="replace")
                is_named = is_template(path, settings) or "templates/" in path.lower()
                if is_named or _HAS_VARIABLE.search(text):
                    found[version] = _lines(without_variables(text)), is_named
        return found


def _lines(text: str) -> set[str]:
    """Returns the lines that have words, each unticked, and a field without its value."""
    lines = text.lstrip("\ufeff").splitlines()
    return {blank_form(line.strip()) for line in lines if has_words(line)}
