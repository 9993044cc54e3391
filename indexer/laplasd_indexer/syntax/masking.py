"""Blanks out code, math and comments, so that no notation is read in them.

Every offset and line break is kept. Text here begins and ends with a newline, so that patterns can
lead with a literal `\\n`, which the regex engine finds far faster than `^`.
"""

import re
from functools import lru_cache
from typing import Literal

from laplasd_indexer import paths
from laplasd_indexer.settings import Flavor
from laplasd_indexer.syntax.facts import Dialect
from laplasd_indexer.syntax.front_matter import FrontMatter

HiddenKind = Literal["fence", "code", "math", "comment", "html"]
Hidden = tuple[int, int, HiddenKind]  # the offsets of something that may be a block of its own

CODE = "\x01"  # something stands here, but no notation
COMMENT = " "

# A code span with one backtick, and an escape, are so common that their openers match them whole.
_COMMON = r"`([^`\n]++`(?!`))|``*|~~~+|<!--|\\([\\`\[$#%])|\$\$?"
_ORG_BLOCK = r"#\+(?i:BEGIN_(?:SRC|QUERY|EXAMPLE))"
_HTML = r"<(?:pre|code|script|style)(?=[\s>])|\n<(?:div|table|details|center|figure|svg|p)(?=[\s>])"
_OPENERS = {
    "markdown": re.compile(rf"{_COMMON}|%%|{_HTML}|\n[ \t]*\n(?= {{4}}|\t)"),
    "logseq": re.compile(rf"{_COMMON}|{_ORG_BLOCK}"),
    "org": re.compile(rf"{_ORG_BLOCK}|[~=](?<![^\s(].)"),
    "lmd": re.compile(r"``*|~~~+|<!--(?<=\n....)"),
    # In a stream any value may hold such marks, so only those that open a line count.
    "stream": re.compile(r"(?<=\n)(?:```+|~~~+|<!--|%%|@@[a-z])"),
}

_CLOSERS = {"<!--": "-->", "%%": "%%", "$$": "$$"}
_CLOSER_IN_PARAGRAPH = {
    "<!--": re.compile(r"(?P<closer>-->)|\n[ \t]*+\n"),
    "%%": re.compile(r"(?P<closer>%%)|\n[ \t]*+\n"),
    "$$": re.compile(r"(?P<closer>\$\$)|\n(?:[ \t>]*+\n|\t*+- )"),
}
BULLET = r"(?:[-*+]|\d{1,9}[.)])"
LIST_MARKER = rf"{BULLET}[ \t]"
_CONTAINERS = re.compile(rf"(?:[ \t>]|{LIST_MARKER})*+")
_IN_LIST = re.compile(rf"[ \t]|{LIST_MARKER}|\[\^")
_INDENTED_LINES = re.compile(r"(?:(?: {4}|\t)[^\n]*+\n|[ \t]*+\n)++")
_INLINE_MATH = re.compile(r"\$(?![\s$])(?:[^$\n\\`]|\\.)++(?<!\s)\$(?!\d)")
_ORG_CODE = re.compile(r"([~=])(?!\s)(?:(?!\1)[^\n])++(?<!\s)\1")
_ORG_BLOCK_END = re.compile(r"#\+END_(?:SRC|QUERY|EXAMPLE)", re.IGNORECASE)
_PARAGRAPH_END = re.compile(r"(?=\n[ \t]*\n|\n\Z)")
_MAX_FENCE_INDENT = 200
_MAX_SPAN_TICKS = 8


def dialect_of(path: str, flavor: Flavor) -> Dialect:
    """Returns the rules by which a file is read, in a vault of this app."""
    extension = paths.extension(path)
    if extension == "org":
        return "org"
    if path.startswith("laplas/"):
        return "stream"
    if extension == "lmd":
        return "lmd"
    return "logseq" if flavor == "logseq" and extension != "canvas" else "markdown"


def mask_note(
    text: str, dialect: Dialect, matter: FrontMatter, hidden: list[Hidden] | None = None
) -> str:
    """Blanks the front matter too, but not a title that stands above it."""
    masked = mask(text, dialect, matter.end, hidden)
    return text[: matter.start] + masked[matter.start :] if matter.start else masked


def mask(text: str, dialect: Dialect, start: int = 0, hidden: list[Hidden] | None = None) -> str:
    """Blanks code, maths, comments and everything before `start`. It lists blocks in `hidden`."""
    openers, pieces = _OPENERS[dialect], [_blank(text[:start], COMMENT)]
    kept_from = position = start
    unclosed_until: dict[str, int] = {}  # so that no stretch is searched twice for one closer
    while opener := openers.search(text, position):
        begin, position = opener.span()
        if opener.lastindex:
            pieces += (text[kept_from:begin], CODE * (position - begin))
            kept_from = position
            continue
        mark = opener[0]
        if unclosed_until.get(mark, 0) > begin:
            continue
        if mark in _CLOSERS and not _opens_line(text, begin):
            found = _CLOSER_IN_PARAGRAPH[mark].search(text, position)
            if not found or not found["closer"]:  # a stray mark hides nothing past its paragraph
                unclosed_until[mark] = found.start() if found else len(text)
                continue
        end = _end_of(opener, text)
        if end is None:
            if mark[0] in "<%#@" or mark == "$$":
                unclosed_until[mark] = len(text)
        elif mark[0] == "@":  # a think's body is kept, but opens nothing
            position = end
        else:
            filler = COMMENT if mark in ("%%", "<!--") else CODE
            pieces += (text[kept_from:begin], _blank(text[begin:end], filler))
            kept_from = position = end
            if hidden is not None and (kind := _kind_of(mark, text, begin, end)):
                hidden.append((begin, end, kind))
    pieces.append(text[kept_from:])
    return "".join(pieces)


def blank_matches(pattern: re.Pattern[str], text: str) -> str:
    """Blanks each match as if it were code, so that every offset is kept."""
    return pattern.sub(lambda found: CODE * len(found[0]), text)


def _blank(text: str, filler: str) -> str:
    if "\n" not in text:
        return filler * len(text)
    return "\n".join([filler * len(line) for line in text.split("\n")])


def _kind_of(mark: str, text: str, begin: int, end: int) -> HiddenKind | None:
    """Tells what a span is. None for code or maths within a line."""
    if mark in _CLOSERS:
        return "math" if mark == "$$" else "comment"
    if "<" in mark:
        return "html"
    if mark[0] == "\n":
        return "code"
    return "fence" if text.find("\n", begin, end) >= 0 else None


def _end_of(opener: re.Match[str], text: str) -> int | None:
    """Returns where the span that an opener begins ends. None if it is never closed."""
    mark, (begin, after) = opener[0], opener.span()
    if mark.startswith(("```", "~~~")) and (end := _fence_end(text, begin, mark)):
        return end
    if mark[0] == "`":
        return (
            _end(_code_span(len(mark)).match(text, after)) if len(mark) <= _MAX_SPAN_TICKS else None
        )
    if mark in _CLOSERS:
        return _find_end(text, _CLOSERS[mark], after)
    match mark[0]:
        case "$":
            return _end(_INLINE_MATH.match(text, begin))
        case "~" | "=":
            return _end(_ORG_CODE.match(text, begin)) if len(mark) == 1 else None
        case "<":
            return _find_end(text, f"</{mark[1:]}>", after)
        case "@":
            return _find_end(text, "\n@@", after, back=3)
        case "#":
            return _end(_ORG_BLOCK_END.search(text, after))
    if mark[1] == "<":
        return _end(_PARAGRAPH_END.search(text, after))
    return _indented_code_end(text, begin, after)


def _find_end(text: str, closer: str, start: int, back: int = 0) -> int | None:
    found = text.find(closer, start)
    return None if found < 0 else found + len(closer) - back


def _end(found: re.Match[str] | None) -> int | None:
    return found.end() if found else None


@lru_cache
def _code_span(ticks: int) -> re.Pattern[str]:
    return re.compile(rf"(?:[^`\n]++|(?!`{{{ticks}}}(?!`))`++)*+`{{{ticks}}}")


def _opens_line(text: str, begin: int) -> bool:
    """Tells whether only indentation, bullets and quote marks precede an offset on its line."""
    line_start = text.rfind("\n", max(0, begin - _MAX_FENCE_INDENT), begin) + 1
    return bool(line_start and _CONTAINERS.fullmatch(text, line_start, begin))


def _fence_end(text: str, begin: int, mark: str) -> int | None:
    """Returns where a fenced block of code ends. None if the mark opens no fence."""
    if not _opens_line(text, begin):
        return None
    line_start = text.rfind("\n", 0, begin) + 1
    line_end = text.index("\n", begin)
    if mark[0] == "`" and "`" in text[begin + len(mark) : line_end]:
        return None
    quoted = ">" in text[line_start:begin]
    closer = _fence_closer(mark, begin - line_start, quoted)
    return _end(closer.search(text, line_end)) or len(text) - 1


@lru_cache(maxsize=256)
def _fence_closer(mark: str, indent: int, quoted: bool) -> re.Pattern[str]:
    """Matches a fence's closing line, or the end of the quote or list item around it."""
    closing = rf"{mark[0]}{{{len(mark)},}}[ \t]*(?=\n)"
    if quoted:
        return re.compile(rf"\n[ \t>]*{closing}|(?=\n(?![ \t]*>))")
    if indent > 1:
        next_item = rf"\n[ \t]{{0,{indent - 2}}}{LIST_MARKER}"
        return re.compile(rf"\n[ \t]{{0,{indent * 4}}}{closing}|(?={next_item})")
    return re.compile(rf"\n(?: {{0,4}}|\t{{{indent}}}){closing}")


def _indented_code_end(text: str, begin: int, after: int) -> int | None:
    """Returns where an indented block of code ends. None if its lines continue a list instead."""
    previous_end = begin
    while previous_end and text[previous_end - 1] in " \t\n":
        previous_end -= 1
        if begin - previous_end > _MAX_FENCE_INDENT:
            return None
    if _IN_LIST.match(text, text.rfind("\n", 0, previous_end) + 1):
        return None
    end = _end(_INDENTED_LINES.match(text, after))
    return end - 1 if end else None
