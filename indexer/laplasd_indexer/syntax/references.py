"""Find what a cue such as "superseded by" can point at.

In any note that is a link. A decision record may also use a record's number, a URL, a file name or
a footnote.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from laplasd_indexer import paths
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF
from laplasd_indexer.syntax.links import Found
from laplasd_indexer.syntax.record_names import SERIES_NUMBER, number_ref, refs_of_file
from laplasd_indexer.syntax.records import Record

_URL = re.compile(r"https?://[^\s()<>\[\]\"']{1,500}+")
_LINK_LABEL = re.compile(r"\[([^\[\]\n]{0,200})\]\($")
_FILE_NAME = re.compile(r"(?<![^\s\"'`:])[\w./-]{1,200}?\d[\w./-]{0,200}?\.(?:md|rst)\b")
_BARE_NUMBER = re.compile(
    r"(?<![^\s\"'\[:|,])\d{1,5}(?=[\"'\]*]*+[ \t]*+(?:[,|\n]|\.\s|and\b))"
    r"|(?<![^\s\"'\[:|,])0\d{2,4}\b"
)
_FOOTNOTE = re.compile(r"\[\^([^\[\]\s]{1,40})\](:?)")


class Reference(NamedTuple):
    """Something in a text that may name another note."""

    start: int
    end: int
    refs: tuple[str, ...]  # the first that denotes a note counts
    is_bare_number: bool = False


def links_of_note(draft: Draft) -> list[Reference]:
    found = (Reference(e.start, e.end, (e.ref,)) for e in draft.found if _may_be_note(e))
    return _without_overlaps(list(found))


def references_of_record(draft: Draft, record: Record) -> list[Reference]:
    text, front_matter = record.text, record.text[: draft.body_start]
    links = [*draft.finder.find(front_matter, front_matter, tags=False), *draft.found]
    found = [_link(text, link, record) for link in links if _may_be_note(link)]
    found += _urls(text, record)
    found += (
        Reference(*each.span(), (number_ref(each["series"], each["number"]),))
        for each in SERIES_NUMBER.finditer(text)
        if each["series"].lower() in record.series
    )
    for start, end in ((0, record.header_end), *record.status_spans):
        for name in _FILE_NAME.finditer(text, start, end):
            found.append(Reference(*name.span(), tuple(refs_of_file(name[0], record.series))))
        for number in _BARE_NUMBER.finditer(text, start, end + 1):
            found.append(Reference(*number.span(), (number_ref("", number[0]),), True))
    return _without_overlaps([*found, *_footnotes(text, found)])


def _may_be_note(link: Found) -> bool:
    return link.kind == "link" and link.ref != SELF and not paths.looks_like_attachment(link.ref)


def _numbers_in(label: str, record: Record) -> list[str]:
    found = SERIES_NUMBER.finditer(label)
    return [number_ref(*each.groups()) for each in found if each[1].lower() in record.series][:1]


def _link(text: str, link: Found, record: Record) -> Reference:
    label = text[link.start : link.end].partition("]")[0]
    refs = (link.ref, *refs_of_file(link.ref, record.series), *_numbers_in(label, record))
    return Reference(link.start, link.end, tuple(dict.fromkeys(refs)))


def _urls(text: str, record: Record) -> Iterator[Reference]:
    """A URL may lead to another project's records, so its number alone is not trusted."""
    for url in _URL.finditer(text):
        label = _LINK_LABEL.search(text, max(0, url.start() - 203), url.start())
        address = re.sub(r"/(?:README\.md|index\.html)$", "", url[0].rstrip(".,;"))
        refs = refs_of_file(address, record.series)
        if len(refs) > 1:
            refs.pop()
        elif not re.search(r"/\d{4}-?\d\d-?\d\d[^/]+$", address):
            refs = _numbers_in(label[1], record) if label else []
        end = url.end() + 1 if label else url.start() + len(url[0].rstrip(".,;"))
        yield Reference(label.start() if label else url.start(), end, tuple(refs))


def _footnotes(text: str, found: list[Reference]) -> Iterator[Reference]:
    """A footnote's mark stands for the first reference in that footnote."""
    marks = list(_FOOTNOTE.finditer(text)) if "[^" in text else []
    ordered = iter(_without_overlaps(found) if marks else ())
    refs: dict[str, tuple[str, ...]] = {}
    following = next(ordered, None)
    for definition in (mark for mark in marks if mark[2]):
        while following and following.start < definition.end():
            following = next(ordered, None)
        if following and text.find("\n", definition.end(), following.start) < 0:
            refs[definition[1]] = following.refs
    yield from (Reference(*e.span(), refs[e[1]]) for e in marks if not e[2] and e[1] in refs)


def _without_overlaps(found: list[Reference]) -> list[Reference]:
    """Of references that lie inside each other, the outer one is kept."""
    kept: list[Reference] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept
