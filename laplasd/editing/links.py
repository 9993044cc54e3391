"""Writing links that lead to the intended note, in the vault's own style."""

import posixpath
import re
from collections.abc import Iterator

from laplasd.editing.note_text import NoteText
from laplasd.errors import LaplasdError
from laplasd_indexer import Settings, View
from laplasd_indexer.names import WIKILINK, is_whole_note
from laplasd_indexer.notes import Habits, LinkFinder, obsidian_target
from laplasd_indexer.tree import Splice

# What Logseq encodes in a page's file name, and writes for a slash, by `triple_lowbar`.
_RESERVED = {
    True: re.compile(r'[:*?"<>|#\\]|^\.|%(?=[0-9A-Fa-f]{2})|___|_(?=/)|(?<=/)_'),
    False: re.compile(r'[:*?"<>|#\\%]|^\.'),
}
_SLASH = {True: "___", False: "%2F"}


def wikilink(view: View, source: str, entity: str, habits: Habits) -> str:
    """Returns a link that leads from the note `source` to this entity and to no namesake."""
    finder = LinkFinder(source, view.settings)
    for link in _spellings(view, source, entity, habits):
        found = finder.find(link, link)
        if found and view.denote(found[0].ref, source) == entity:
            return link
    advice = "Rename it, or give the block an id by copying a reference to it."
    raise LaplasdError("invalid", f"No link can lead to “{view.label(entity)}”. {advice}")


def _spellings(view: View, source: str, entity: str, habits: Habits) -> Iterator[str]:
    if (block := view.block(entity)) and block.uuid:
        yield f"(({block.uuid}))"
    if view.flavor == "logseq" or not is_whole_note(entity):
        yield f"[[{view.label(entity)}]]"
    else:
        yield f"[[{link_path(view, source, entity, habits).removesuffix('.md')}]]"
    if is_whole_note(entity):
        yield f"[[{relative_path(source, entity, explicit=True)}]]"
        name = relative_path(source, entity)
        yield f"[{re.sub(r'[][]', '', view.label(entity))}]({url_encoded(name)})"


def link_path(view: View, source: str, target: str, habits: Habits) -> str:
    """Returns the path that Obsidian would write in a new link from `source` to `target`."""
    name = posixpath.basename(target)
    if habits.link_format == "relative":
        return relative_path(source, target)
    is_unique = view.files_named(name) == [target]
    return name if is_unique and habits.link_format == "shortest" else target


def relative_path(source: str, target: str, *, explicit: bool = False) -> str:
    """Returns the path from one file to another. With `explicit`, it begins with `./` or `../`."""
    path = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{source}"))
    return f"./{path}" if explicit and not path.startswith("../") else path


def url_encoded(path: str) -> str:
    """Encodes only what would end a Markdown link, so that other scripts stay readable."""
    return re.sub(r"[ %()#<>\[\]]", _percent_encoded, path)


def page_file(page: str, settings: Settings) -> str:
    """Returns the name, without an extension, of the file in which Logseq keeps a page."""
    if not page or not page.isprintable() or "[[" in page or "]]" in page:
        raise LaplasdError("invalid", f"{page[:80]!r} cannot be a page's name. Choose another.")
    name = _RESERVED[settings.triple_lowbar].sub(_percent_encoded, page)
    is_refused_on_windows = re.fullmatch(r"CON|PRN|AUX|NUL|(?:COM|LPT)\d|.*\.", name)
    return (name + "/" * bool(is_refused_on_windows)).replace("/", _SLASH[settings.triple_lowbar])


def _percent_encoded(found: re.Match[str]) -> str:
    return "".join(f"%{ord(character):02X}" for character in found[0])


def in_vault_style(view: View, path: str, text: str, habits: Habits) -> str:
    """Rewrites the wikilinks of new text as Markdown links, if the vault is set to use those."""
    if not habits.uses_markdown_links:
        return text

    def as_markdown(inside: str) -> str:
        name, anchor = obsidian_target(inside)
        target = view.file_for(name, path) if name else None
        file = link_path(view, path, target, habits) if target else name and f"{name}.md"
        destination = url_encoded(file) + (f"#{url_encoded(anchor)}" if anchor else "")
        return f"[{inside.partition('|')[2] or name or anchor}]({destination})"

    note, splices = NoteText(path, text, view.settings), []
    for number, line in enumerate(note.lines):
        for link in reversed(list(WIKILINK.finditer(note.masked[number]))):
            inside = line[link.start(1) : link.end(1)]
            line = line[: link.start()] + as_markdown(inside) + line[link.end() :]
        splices.append(Splice(number, number + 1, [line]))
    return note.edited(*splices).text
