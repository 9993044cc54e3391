"""Renaming files, tags and Logseq's pages, so that every link leads where it led before."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache
from typing import Literal
from urllib.parse import unquote

from msgspec import structs

from laplasd.editing import properties
from laplasd.editing.links import relative_path, url_encoded
from laplasd.editing.note_text import NoteText
from laplasd_indexer import View, paths
from laplasd_indexer.names import listed, normalize_name
from laplasd_indexer.notes import (
    Facts,
    LinkFinder,
    field_identity,
    journal_day,
    obsidian_tag_spans,
    obsidian_target,
)
from laplasd_indexer.paths import bucket
from laplasd_indexer.query import terms
from laplasd_indexer.tree import Splice

# A `word` is a tag of Obsidian's or in a header, a `tag` is Logseq's, and an `item` is in its list.
_Form = Literal["name", "word", "tag", "item", "url", "url with spaces"]

_MAX_SOUGHT = 50  # names; for more, every note is read

# The ways to name a note besides wikilinks and tags, with the name as the group `name`.
_LIST_KEY = re.compile(r"\s*+(?:- )?([\w-]++)::")
_PAGE_IN_LIST = re.compile(r"(?<=[:,，]) *+(?P<name>[^,，\[\]#]*[^\s,，\[\]#])(?= *(?:[,，]|$))")
_THINK_HOST = re.compile(r"^\s*+(?:- )?@@\w+ .*?\bon=\"(?P<name>[^\"\[]++)\"")
_DESTINATION = re.compile(
    r"(?:\]\(|^ {0,3}\[[^\[\]^]++\]:) *+(?P<angle><)?"
    r"(?P<name>(?(angle)[^<>#]++|(?:[^()\s#]|\([^()]*+\)| ++(?![\"')]|$))++))"
)
_TAG_IN_HEADER = re.compile(r"^[^\s-][^:]*:|(?:^|\s)#\s.*|(?P<name>[^\s,，\[\]\"'#]+)")
_MAY_LINK = re.compile(r"[\[#]|::|@@")
_WORD = re.compile(r"[^\W_]+")
_CANVAS_VALUE = re.compile(r'("(file|background|text)"\s*:\s*)("(?:[^"\\]|\\[^u]|\\u\w{4})*+")')


def renamed(name: str, names: Mapping[str, str]) -> str:
    """Returns a tag's or a page's name once it, or one that it is nested in, is renamed."""
    nests = (name, *paths.ancestors(name))
    old = next((each for each in nests if normalize_name(each) in names), None)
    return names[normalize_name(old)] + name[len(old) :] if old else name


class Move:
    """One renaming, which gives the text that each file has afterwards.

    `files` maps old paths to new ones. `names` does so for tags, which in Logseq are pages.
    """

    def __init__(self, view: View, files: Mapping[str, str], names: Mapping[str, str]) -> None:
        self._view, self._settings, self._files = view, view.settings, files
        self._names = {normalize_name(old): new for old, new in names.items()}
        self._is_logseq = view.flavor == "logseq"
        self._after: dict[str, Facts | None] = {}  # the files that move, by their new paths
        self._arriving = defaultdict[str, list[str]](list)  # the same paths, by bucket
        self._buckets = set(map(bucket, (*files, *files.values())))
        for old, new in files.items():
            if facts := view.files.get(old):
                label = renamed(facts.label, self._names) if self._is_logseq else paths.stem(new)
                self._buckets.update(map(bucket, (facts.label, label)))
                self._arriving[bucket(label)].append(new)
                facts = structs.replace(facts, label=label)
            self._after[new] = facts
            self._arriving[bucket(posixpath.basename(new))].append(new)
        # A link to what moves has the words of its name, but a day has many spellings.
        moved = (*files, *files.values()) if self._is_logseq else ()
        is_day = any(journal_day(path, view.settings) for path in moved)
        sought = [""] if is_day else (*self._buckets, *self._names)
        self._words = {frozenset(_WORD.findall(name)) for name in sought}
        self._resolver_for = cache(lambda *name: view.resolver_for(self._alike(*name)))
        self._whole_resolver = cache(
            lambda: view.resolver_for(self._staying(view.files) | self._after)
        )
        self._new_name = cache(self._name_after)

    def concerned(self, folder: str = "") -> Set[str]:
        """Returns the files that may name what moves, be it in a link, a comment or a query."""
        view, hidden = self._view, self._settings.hide_from_search
        moved = {*self._files, *self._files.values()}
        names = {*map(paths.stem, moved), *map(url_encoded, map(paths.stem, moved)), folder} - {""}
        names.update(self._buckets if self._is_logseq else (), self._names)
        if not all(self._words) or len(names) > _MAX_SOUGHT or not all(map(terms, names)):
            return view.files.keys()
        namesakes = (each for path in moved for each in view.files_named(posixpath.basename(path)))
        unsearched = (
            path
            for path, facts in view.files.items()
            if not facts
            or facts.problems
            or facts.links_in_comments
            or facts.is_template
            or (self._names and any(renamed(tag, self._names) != tag for tag in facts.tags))
            or paths.is_canvas(path)
            or paths.is_listed(path, hidden)
        )
        linking = map(view.mentions.of_file, namesakes)
        naming = map(view.corpus.paths_with, map(terms, names))
        users = view.mentions.users_of(map(bucket, self._names))
        return set(unsearched).union(view.files.keys() & view.problems, users, *linking, *naming)

    def lost_names(self, source: str) -> Iterator[tuple[str, str]]:
        """Yields each name in a file that would lose its note, and one that leads there."""
        for ref in facts.refs if (facts := self._view.files.get(source)) else ():
            new = self._files.get(self._view.denote(ref, source) or "")
            if new and (moved := self._after[new]):
                resolver = self._whole_resolver()
                if resolver.denote(ref, source) != new:
                    is_unique = resolver.candidates(moved.label) == [new]
                    yield ref, moved.label if is_unique else f"/{new}"

    def text_after(self, path: str, text: str) -> str:
        """Returns the new text of the note or canvas that is at `path` before the move."""
        if paths.is_canvas(path):
            return _CANVAS_VALUE.sub(lambda found: self._canvas_value(path, found), text)
        if not (path in self._files or self._may_concern(path, text)):
            return text
        new_path = self._files.get(path, path)
        note = NoteText(new_path, self._relinked(path, text), self._settings)
        page = self._after[new_path] if self._is_logseq and path in self._files else None
        if page and note.facts.label != page.label:
            note = note.edited(properties.set_property(note, "title", page.label))
        return _without_doubled_tags(note).text if self._names and note.text != text else note.text

    def _may_concern(self, path: str, text: str) -> bool:
        """The index knows most notes' links, but not those of a hidden note, or in a comment."""
        facts = self._view.files.get(path)
        if self._names and any(map(normalize_name(text).__contains__, self._names)):
            return True
        if facts and facts.refs and not (facts.problems or "%%" in text or "{{" in text):
            return not self._buckets.isdisjoint(map(bucket, facts.refs))
        return "[" in text and self._may_name(text)

    def _may_name(self, text: str) -> bool:
        if len(self._words) > _MAX_SOUGHT or "&#" in text:
            return True
        readings = map(normalize_name, {text, unquote(text)})
        return any(all(map(each.__contains__, words)) for each in readings for words in self._words)

    def _canvas_value(self, path: str, found: re.Match[str]) -> str:
        old = json.loads(found[3], strict=False)
        new = self._relinked(path, old) if found[2] == "text" else self._files.get(old, old)
        return found[0] if new == old else found[1] + json.dumps(new, ensure_ascii=False)

    def _relinked(self, path: str, text: str) -> str:
        # The apps also follow the links in a comment and in a query's macro.
        note = NoteText(path, text.replace("%%", "% ").replace("{{", "{ "), self._settings)
        finder, header, splices = LinkFinder(path, self._settings), note.body_start, []
        tag_lines = _tag_lines(note) if self._names else ()
        folders = [each[: each.rfind("/") + 1] for each in (path, self._files.get(path, path))]
        written = NoteText(path, text, self._settings)
        for number, line in enumerate(written.lines):
            may_link = _MAY_LINK.search(line) or number in tag_lines
            if not (may_link and (path in self._files or self._may_name(line))):
                continue
            masked = line if number < header else note.masked[number]
            places = list(self._places(finder, line, masked, in_header=number < header))
            words = _TAG_IN_HEADER.finditer(line) if number in tag_lines else ()
            places += ((*each.span(), "word") for each in words if each["name"])
            limit = len(line)
            for start, end, form in sorted(places, reverse=True):
                is_quoted = number < header and re.search(r"[\s\[,]'[^\"]*$", line[:start])
                quote = "''" if is_quoted else "'"  # as YAML escapes it
                name = line[start:end].replace(quote, "'")
                if end <= limit and (new := self._new_name(form, name, *folders)) != name:
                    line, limit = line[:start] + new.replace("'", quote) + line[end:], start
            if line != written.lines[number]:
                splices.append(Splice(number, number + 1, [line]))
        return written.spliced(*splices) if splices else text

    def _places(
        self, finder: LinkFinder, line: str, masked: str, *, in_header: bool
    ) -> Iterator[tuple[int, int, _Form]]:
        """Yields where each name on a line stands, and how it is written."""
        settings = self._settings
        for link in finder.find(line, masked, tags=not in_header):
            if line.startswith(("[[", "#"), link.start):
                is_whole = self._is_logseq and (
                    not settings.obsidian_links_too or self._view.notes_labelled(link.ref)
                )
                name = link.written if is_whole else obsidian_target(link.written)[0]
                name = name.removeprefix("file:")
                if name and (start := line.find(name, link.start, link.end)) >= 0:
                    yield start, start + len(name), "tag" if line[link.start] == "#" else "name"
        for found in _DESTINATION.finditer(masked) if "](" in line or "]:" in line else ():
            if found["angle"] or (self._is_logseq and " " in found["name"]):
                yield *found.span("name"), "url with spaces"
            elif " " not in found["name"]:
                yield *found.span("name"), "url"
        if host := _THINK_HOST.match(masked):
            yield *host.span("name"), "name"
        key = _LIST_KEY.match(masked) if self._is_logseq else None
        if key and field_identity(key[1]) in ("tags", "alias", *settings.comma_properties):
            items = _PAGE_IN_LIST.finditer(masked, key.end())
            yield from ((*each.span("name"), "item") for each in items)
        if self._names and not (self._is_logseq or in_header):
            yield from ((*span, "word") for span in obsidian_tag_spans(masked))

    def _name_after(self, form: _Form, written: str, old_folder: str, folder: str) -> str:
        """Returns what must stand in place of a name, as its note goes between two folders."""
        if form == "word":
            return renamed(written, self._names)
        is_url = form.startswith("url")
        name = unquote(written) if is_url else written
        if self._is_logseq and not (is_url or name.startswith(("./", "../"))):
            new = self._page_after(name, old_folder, folder)
        elif name.strip() and (paths.extension(name) or not self._is_logseq):
            new = self._path_after(name, old_folder, folder, is_url=is_url)
        else:
            return written
        if new == name:
            return written
        if form == "tag":  # a name that is not one word needs brackets
            tags = LinkFinder(folder, self._settings).find(f"#{new}", f"#{new}")
            return new if [tag.written for tag in tags] == [new] else f"[[{new}]]"
        if form == "item" and re.search("[,，#]", new):
            return f"[[{new}]]"
        return url_encoded(new) if form == "url" or (is_url and name != written) else new

    def _page_after(self, name: str, old_folder: str, folder: str) -> str:
        ref = LinkFinder(folder, self._settings).ref(name)  # a journal has several names
        if pages := self._view.notes_labelled(ref):
            new = renamed(ref, self._names)
            return new if pages[0] in self._files and new != ref else name
        if self._view.file_for(name, old_folder):  # as Obsidian would find it
            return self._path_after(name, old_folder, folder, is_url=False)
        return renamed(name, self._names)

    def _path_after(self, name: str, old_folder: str, folder: str, *, is_url: bool) -> str:
        before, after = (LinkFinder(each, self._settings) for each in (old_folder, folder))
        is_relative = name.startswith(("./", "../"))
        ref = LinkFinder.file_ref if is_url or is_relative else LinkFinder.ref
        old_target = self._view.file_for(ref(before, name) or "/", old_folder)
        if not old_target or (old_folder == folder and bucket(old_target) not in self._buckets):
            return name
        target = self._files.get(old_target, old_target)
        # Obsidian would find the file by its name alone, but other Markdown readers would not.
        is_relative |= is_url and name == relative_path(old_folder, old_target)
        choices = _paths_like(name, folder, target, self._settings.habits.link_format, is_relative)
        is_respelled = target != old_target and target.casefold() == old_target.casefold()
        if not is_respelled and (self._is_logseq or not (is_url and is_relative)):
            choices.insert(0, name)
        return next((e for e in choices if self._file_after(ref(after, e), folder) == target), name)

    def _file_after(self, ref: str, folder: str) -> str | None:
        return self._resolver_for(bucket(ref), ref if self._is_logseq else "").file_for(ref, folder)

    def _alike(self, key: str, page: str) -> dict[str, Facts | None]:
        """A link can lead only to a file of its name, so most of the vault need not be resolved."""
        known = (*self._view.resolver.files.in_bucket(key), *self._view.notes_labelled(page))
        return self._staying(known) | {path: self._after[path] for path in self._arriving[key]}

    def _staying(self, files: Iterable[str]) -> dict[str, Facts | None]:
        return {path: self._view.files[path] for path in files if path not in self._files}


def _paths_like(name: str, folder: str, target: str, style: str, is_relative: bool) -> list[str]:
    """Lists ways to name the target: first as the vault is set to, or else like the old name."""
    choices = [target, relative_path(folder, target, explicit=True)]
    if is_relative or style == "relative":
        choices[0] = relative_path(folder, target, explicit=name.startswith("./"))
    elif name.startswith("/"):
        choices[0] = f"/{target}"
    elif "/" not in name and style != "absolute":
        choices.insert(0, posixpath.basename(target))
    has_extension = normalize_name(name).endswith(".md")
    return choices if has_extension else [*(e.removesuffix(".md") for e in choices), *choices]


def _tag_lines(note: NoteText) -> set[int]:
    """Returns the lines of the front matter that list tags."""
    keys = note.front_matter.properties
    stops = [*(each.line for each in keys[1:]), note.body_start]
    tags = (p for p in zip(keys, stops, strict=False) if p[0].key.lower() in ("tags", "tag"))
    return {number - 1 for key, stop in tags for number in range(key.line, stop)}


def _without_doubled_tags(note: NoteText) -> NoteText:
    """Lists a tag once in the front matter, where two have been merged."""
    for each in note.front_matter.properties:
        tags = listed(each.value) if each.key.lower() in ("tags", "tag") else []
        keys = [normalize_name(tag.lstrip("#")) for tag in tags]
        if len(single := [tags[keys.index(key)] for key in dict.fromkeys(keys)]) < len(tags):
            note = note.edited(properties.set_property(note, each.key, single))
    return note
