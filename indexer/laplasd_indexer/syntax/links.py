"""Finds links and tags in a text, by the rules of Obsidian or of Logseq."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import Struct

from laplasd_indexer import paths
from laplasd_indexer.names import WIKILINK, drop_sigil, normalize_name, unescape
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.facts import SELF
from laplasd_indexer.syntax.masking import blank_matches
from laplasd_indexer.syntax.titles import page_name

MAX_NAME = 1000
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//|www\.")
_NO_FILE = re.compile(rf"{_SCHEME.pattern}|\[\[|\(\(")
_DESTINATION = re.compile(
    r"\]\([ \t]*+(?:<([^<>\n]*+)>|((?:[^()\s]++|\([^()\s]*+\))++))(?:[ \t]+\"[^\"\n]*+\")?[ \t]*\)"
)
# Logseq takes a destination with spaces in it, and writes them for pasted pictures.
_SPACED_DESTINATION = re.compile(
    r"\]\([ \t]*+(?:<([^<>\n]*+)>|((?:[^()\s]++|\([^()\n]*+\)| ++(?![\")]))++))"
    r"(?:[ \t]+\"[^\"\n]*+\")?[ \t]*\)"
)
_DEFINITION = re.compile(
    r"\n {0,3}\[(?!\^)([^\[\]\n]++)\]:[ \t]*+(?:<([^<>\n]++)>|([^\s\[<]\S*+))"
    r"(?:[ \t]++[\"'(][^\n]*[\"')])?[ \t]*+(?=\n)"
)
_REFERENCE = re.compile(r"\[(?<![\[\]]\[)([^\[\]\n]++)\](?:\[([^\[\]\n]*+)\]|(?![(:\]]))")
_MACRO = re.compile(r"\{\{(?!embed\s)[^{}\n]*+\}\}")
_LABEL_OR_HTML = r"\[[^\[\]\n]*+\]\(|<[A-Za-z][\w-]*+\s[^<>=]*+=[^<>]*+>"
_LINK_OR_HTML = re.compile(rf"\[\[[^\[\]\n]*+\]\]|{_LABEL_OR_HTML}")
_NO_LOGSEQ_TAGS = re.compile(rf"{_LABEL_OR_HTML}|\*\*[^*\n]++\*\*")
_LOGSEQ_ASSET = re.compile(r"[./]*+(assets/.*)")
_ANCHOR_MARK = re.compile(r"(?<!&)#")
_BRACKETS = re.compile(r"\[\[|\]\]|\n")
_ORG_LABEL = re.compile(r"\]\[.*")
_BLOCK_REFERENCE = re.compile(rf"\(\(({UUID})\)\)")
_OBSIDIAN_TAG = re.compile(
    r"#(?<!\S#)((?:[\w/-]|[^\x00-\xbf\s\u2000-\u200c\u200e-\u206f\u3000-\u303f\uff00-\uff20])+)"
)
_LOGSEQ_TAG = re.compile(
    r"#(?<![^\s,\"]#)(?![+\[])([^\s#,;!?\"()\[\]\x01，。]*[^\s#,;!?\"'()\[\].:\x01，。])"
)


class Found(Struct, frozen=True, order=True, gc=False):
    """A link, an embed or a tag, and the offsets between which it is written."""

    start: int
    end: int
    ref: str
    written: str  # the target with its anchor, without the label
    anchor: str = ""
    kind: str = "link"


def obsidian_target(inside: str) -> tuple[str, str]:
    """Splits `name#anchor|label` into the name and the anchor."""
    target = inside.partition("|")[0].removesuffix("\\")
    if "&#" in target:  # a character reference, whose `#` begins no anchor
        name, anchor = (*_ANCHOR_MARK.split(target, maxsplit=1), "")[:2]
    else:
        name, _, anchor = target.partition("#")
    return name.strip(), anchor.strip()


def obsidian_tags(masked: str) -> list[str]:
    """Returns the tags in a note's body. A link's label and an HTML tag's attributes hold none."""
    return [masked[start:end] for start, end in obsidian_tag_spans(masked)]


def obsidian_tag_spans(masked: str) -> list[tuple[int, int]]:
    if not _OBSIDIAN_TAG.search(masked):
        return []
    tags = _OBSIDIAN_TAG.finditer(blank_matches(_LINK_OR_HTML, masked))
    return [tag.span(1) for tag in tags if not tag[1].isdigit()]


class LinkFinder:
    """Finds the links in one file, in the forms that its app and its format allow."""

    def __init__(self, path: str, settings: Settings) -> None:
        extension = paths.extension(path)
        self._folder = path.rpartition("/")[0]
        self._settings = settings
        self._literal = extension == "lmd"
        self._org = extension == "org"
        self._escaped = path.startswith("laplas/")
        self._logseq = settings.flavor == "logseq"
        self._takes_names_as_written = not (self._escaped or self._logseq)

    def find(self, text: str, masked: str, *, tags: bool = True) -> list[Found]:
        """Returns the links in order.

        They are sought in `masked`, and their names read from `text`.
        """
        if self._literal:
            found = self._wikilinks(text, masked)
        elif self._logseq:
            masked = blank_matches(_MACRO, masked) if not self._escaped else masked
            found = [*self._nested_links(text, masked), *self._block_references(masked)]
            found += self._markdown_links(text, masked)
            if tags and not self._escaped:
                found += self._page_tags(blank_matches(_NO_LOGSEQ_TAGS, masked), found)
        else:
            found = self._wikilinks(text, masked)
            found += self._markdown_links(text, masked)
            if "]:" in masked and not self._escaped:
                found += self._reference_links(text, masked)
        found.sort()
        return [link for link in found if len(link.ref) <= MAX_NAME]

    def ref(self, name: str) -> str:
        """Returns the ref for a name as it is written inside a link."""
        if self._takes_names_as_written and name[:1].isalnum():
            return name.strip()
        name = drop_sigil(name, always=self._literal)
        if self._escaped:
            name = unescape(name).strip()
        if self._logseq:
            return page_name(name, self._settings)
        is_relative = name.startswith(("./", "../")) and not self._literal
        return self._from_root(name) if is_relative else name

    def file_ref(self, name: str) -> str:
        """Returns the ref for the path in a Markdown link, once that is decoded."""
        is_relative = name.startswith(("./", "../")) or (self._logseq and name[:7] == "assets/")
        return self._from_root(name) if is_relative else name.strip()

    def _from_root(self, relative: str) -> str:
        """Resolves `../assets/` as Logseq does: in the graph's own folder, wherever the page is."""
        if self._logseq and (asset := _LOGSEQ_ASSET.fullmatch(relative)):
            return posixpath.normpath(f"/{asset[1]}")
        return posixpath.normpath(posixpath.join("/", self._folder, relative))

    def _wikilinks(self, text: str, masked: str) -> list[Found]:
        found = []
        for link in WIKILINK.finditer(masked):
            start, end = link.span()
            name = text[start + 2 : end - 2]
            if self._literal or not ("|" in name or "#" in name or "\\" in name):
                name = written = name.strip()
                anchor = ""
            else:
                written = name.partition("|")[0].rstrip("\\").strip()
                name, anchor = obsidian_target(name)
            if name or anchor:
                kind = "embed" if masked[start - 1 : start] == "!" else "link"
                found.append(
                    Found(start, end, self.ref(name), written if anchor else name, anchor, kind)
                )
        return found

    def _markdown_links(self, text: str, masked: str) -> Iterator[Found]:
        for link in (_SPACED_DESTINATION if self._logseq else _DESTINATION).finditer(masked):
            destination = text[slice(*link.span(1 if link[1] is not None else 2))]
            if not destination or _NO_FILE.match(destination):
                continue
            label_end = link.start()
            start = masked.rfind("[", max(0, label_end - MAX_NAME), label_end)
            if start < 0 or masked[start - 1 : start] == "[" or "\n" in masked[start:label_end]:
                continue
            found = self._link_to(destination, masked, start, link.end())
            if not self._logseq or paths.extension(found.ref):
                yield found

    def _reference_links(self, text: str, masked: str) -> Iterator[Found]:
        """Finds `[text][label]`, `[label][]` and `[label]`, given a line `[label]: target`."""
        destinations: dict[str, str] = {}
        for line in _DEFINITION.finditer(masked):
            destination = text[slice(*line.span(2 if line[2] else 3))]
            destinations.setdefault(normalize_name(line[1]), destination)
        for link in _REFERENCE.finditer(masked) if destinations else ():
            destination = destinations.get(normalize_name(link[2] or link[1]), "")
            if destination and not _SCHEME.match(destination):
                yield self._link_to(destination, masked, *link.span())

    def _link_to(self, destination: str, masked: str, start: int, end: int) -> Found:
        name, _, anchor = (unquote(p).replace("\0", "\ufffd") for p in destination.partition("#"))
        written = f"{name}#{anchor}" if anchor else name
        kind = "embed" if masked[start - 1 : start] == "!" else "link"
        return Found(start, end, self.file_ref(name) or SELF, written, anchor, kind)

    def _nested_links(self, text: str, masked: str) -> Iterator[Found]:
        """Finds Logseq's page links, which may lie inside each other."""
        opened: list[int] = []
        for bracket in _BRACKETS.finditer(masked):
            if bracket[0] == "[[":
                opened.append(bracket.start())
            elif bracket[0] == "\n":
                opened.clear()
            elif opened and bracket.end() - (start := opened.pop()) <= MAX_NAME:
                name = text[start + 2 : bracket.start()].strip()
                if self._org:
                    name = _ORG_LABEL.sub("", name)
                if name.startswith(("file:", "./", "../")):
                    ref = self._from_root(name.removeprefix("file:"))
                elif name and "://" not in name and not name.startswith("mailto:"):
                    ref = self.ref(name)
                else:
                    continue
                kind = "tag" if masked[start - 1 : start] == "#" else "link"
                yield Found(start, bracket.end(), ref, name, "", kind)

    def _block_references(self, masked: str) -> Iterator[Found]:
        for reference in _BLOCK_REFERENCE.finditer(masked):
            yield Found(*reference.span(), reference[0].lower(), reference[0])

    def _page_tags(self, masked: str, links: list[Found]) -> list[Found]:
        inside_links = {
            link.start + mark.start()
            for link in links
            for mark in re.finditer("#", masked[link.start : link.end])
        }
        return [
            Found(*tag.span(), self.ref(tag[1]), tag[1], "", "tag")
            for tag in _LOGSEQ_TAG.finditer(masked)
            if tag.start() not in inside_links
        ]
