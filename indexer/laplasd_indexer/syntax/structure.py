"""The marks that give a note its shape: headings, bullets, properties and thinks.

The index's readers and the tree of blocks both find them here, so they cannot disagree. Each text
has a newline added at both ends, and `masked` is what `masking.mask` makes of it.
"""

import re
from collections.abc import Iterator

from laplasd_indexer.syntax.facts import Dialect, Heading
from laplasd_indexer.syntax.masking import BULLET, CODE, LIST_MARKER
from laplasd_indexer.syntax.vocabulary import THINK_TYPES

# In Logseq only a dash begins a block, or a heading that stands at the margin.
LOGSEQ_BULLET = re.compile(r"([ \t]*+)-(?:[ \t\xa0]++|$)|(?=#{1,6} )")
LOGSEQ_PROPERTY = re.compile(r"\s*+([^\s:>\x01\[][^\s:]*+)::(?:\s|$)")
ORG_PROPERTY = re.compile(r"\s*+(?:#\+|:)([^\W\d_][\w-]*+):")
ENCLOSURE = re.compile(r"\s*+#\+(?:(BEGIN)|END)_", re.IGNORECASE)

# What may open a line before its words: bullets, quote marks, hashes, a checkbox or a label.
LINE_MARKS = re.compile(
    rf"(?:\s|>(?!>\w)|(?:{BULLET}|#{{1,6}}|\[[^\]]\])\s|\[![\w-]+\][+-]?|\[\^[^\]]++\]:)*+"
)

_MARKDOWN_HEADING = re.compile(
    r"\n(?=[ #=-])(?: {0,3}+(#{1,6})[ \t\xa0][^\n]*|(===*|---*)[ \t]*(?=\n))"
)
_HEADINGS = {
    "logseq": re.compile(r"\n(?:[ \t]*+-[ \t\xa0]++|(?=#++ ))(#{1,6})[^\S\n][^\n]*"),
    "org": re.compile(r"\n(\*++)(?: [^\n]*|(?=\n))"),
}
_CLOSING_HASHES = re.compile(r"[ \t]#++$")
_PLAIN_LINE = re.compile(rf"(?!{LIST_MARKER})[^\s#>|={CODE}-]")
_THINK_FENCE = re.compile(
    rf"\n[^\S\n]*+(?:[-*+] )?@@(?:({'|'.join(THINK_TYPES)})(?=\s)[^\n]*+|[^\S\n]*+(?=\n))",
    re.IGNORECASE,
)


def find_headings(text: str, masked: str, dialect: Dialect) -> Iterator[tuple[Heading, int]]:
    """Yields each heading outside code, maths and comments, with how many lines it takes."""
    line = position = 0
    for found in _HEADINGS.get(dialect, _MARKDOWN_HEADING).finditer(masked):
        start, end = found.span()
        line += text.count("\n", position, start + 1)
        position = start + 1
        if not found[1]:
            if title := _underlined(text, masked, start):
                yield Heading(title, 1 if found[2][0] == "=" else 2, line - 1), 2
        elif text.startswith(masked[start : found.end(1)], start):  # no comment ends before it
            title = text[found.end(1) : end].strip()
            if title.endswith("#") and dialect not in _HEADINGS:
                title = _CLOSING_HASHES.sub("", title).strip()
            yield Heading(title, len(found[1]), line), 1


def end_in_outline(masked_lines: list[str], heading: int) -> int | None:
    """Returns the line at which Logseq's outline leaves a heading that is a bullet, if it does.

    Such a heading stands for its children or, if it has none, for its later siblings.
    """
    if not (own := LOGSEQ_BULLET.match(masked_lines[heading])) or own[1] is None:
        return None
    least = None  # the indentation of the bullets that belong to it
    for line in range(heading + 1, len(masked_lines)):
        if bullet := LOGSEQ_BULLET.match(masked_lines[line]):
            width = len(bullet[1] or "")
            least = len(own[1]) + (width > len(own[1])) if least is None else least
            if width < least or not least:
                return line if least else None
    return None


def _underlined(text: str, masked: str, end: int) -> str:
    """Returns the line that ends at `end`, if it is plain text that stands alone."""
    start = masked.rfind("\n", 0, end) + 1
    if not start or not _PLAIN_LINE.match(masked, start):
        return ""
    above = masked[masked.rfind("\n", 0, start - 1) + 1 : start - 1]
    return text[start:end].strip() if not above.strip() else ""


def find_thinks(masked: str) -> Iterator[tuple[re.Match[str], re.Match[str] | None]]:
    """Yields the opening line of each think, whose group is its type, with its closing line."""
    fences = list(_THINK_FENCE.finditer(masked)) if "@@" in masked else []
    for opening, following in zip(fences, [*fences[1:], None], strict=False):
        if opening[1]:
            yield opening, following if following and not following[1] else None
