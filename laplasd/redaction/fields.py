"""Cuts the values of withheld keys out of a text.

This reads more than the parser does: a field in a comment, a quote, a task, a template, code or
broken YAML states nothing, but discloses as much.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from laplasd.redaction.rules import MARK, Rules, key_identity
from laplasd_indexer.names import unescape
from laplasd_indexer.notes import FIELD, read_front_matter
from laplasd_indexer.paths import extension

_YAML_KEY = re.compile(r"([ \t\xa0]*+(?:- ++)*+)[\"']?([^\n:\"']++)[\"']?[ \t]*+:")
_FLOW_KEY = re.compile(r"[{\[,\n]\s*+[\"']?([^\n:\"'{\[,]++)[\"']?[ \t]*+:")
_LMD_KEY = re.compile(r">>[ \t]*+([^\n:>]{1,200}+)::?")
_ORG_KEY = re.compile(
    r"^[ \t]*+(?:#\+property:[ \t]++|#\+|:)([^\s:]+?)\+?(?::|(?=[ \t]))",
    re.MULTILINE | re.IGNORECASE,
)
_INLINE_KEY = re.compile(r"([*_]{0,2})((?:[^\W_]|[^\x00-\x7f\s])[^:\[\]()*>|\n]*?)[*_]{0,2} ?$")
_WORD_START = re.compile(r"(?<!\S)\S|(?<![\w-])\w")
_ARROW = re.compile(r"(?:→|--?>)[ \t]*+\(([^()\n]++)\)[^\n]*+")
_CLOSERS = {"[": "]", "(": ")"}
_MAX_KEY = 200


class Span(NamedTuple):
    """Where a withheld field stands in a text. `key` is empty if it is cut with its neighbours."""

    key: str
    start: int
    value_start: int
    end: int

    def value(self, text: str) -> str:
        is_bracketed = text[self.start] in _CLOSERS and text[self.end - 1] in _CLOSERS.values()
        return text[self.value_start : self.end - is_bracketed]


def withheld_spans(path: str, text: str, rules: Rules) -> list[Span]:
    """Finds the withheld fields, in order and without overlap. Newlines enclose `text`."""
    if not rules.keys:
        return []
    spans = [
        *_yaml_spans(text, rules),
        *_lmd_spans(text, rules, is_literal=extension(path) == "lmd"),
        *_inline_spans(text, rules),
        *(
            Span(key[1], key.start(), key.end(), text.index("\n", key.end()))
            for key in _ORG_KEY.finditer(text)
            if rules.withholds(key[1])
        ),
        *(
            Span("", arrow.start(), arrow.end(1) + 1, arrow.end())
            for arrow in _ARROW.finditer(text)
            if rules.withholds(arrow[1])
        ),
    ]
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if kept and span.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(kept[-1].end, span.end))
        else:
            kept.append(span)
    return kept


def cut(text: str, spans: list[Span], rules: Rules) -> str:
    """Removes secret fields and masks the values of masked ones. Every line keeps its number."""
    pieces: list[str] = []
    position = 0
    for span in spans:
        identity = key_identity(span.key)
        if identity in rules.masked and identity not in rules.secret:
            closer = _CLOSERS.get(text[span.start], "")
            pieces += (text[position : span.value_start], f" {MARK}{closer}")
        else:
            pieces.append(text[position : span.start])
        pieces.append("\n" * text.count("\n", span.start, span.end))
        position = span.end
    return "".join([*pieces, text[position:]])


def _yaml_spans(text: str, rules: Rules) -> Iterator[Span]:
    matter = read_front_matter(text)
    end = matter.end
    if not end and matter.problems:  # it is never closed, but its values are still withheld
        end = len(text)
    position = 1
    while position < end:
        line_end = text.index("\n", position)
        if key := _YAML_KEY.match(text, position, line_end):
            value_end = _yaml_value_end(text, line_end, len(key[1]), end)
            is_flow = text[key.end() : value_end].lstrip().startswith(("{", "["))
            inner = _FLOW_KEY.findall(text, key.end(), value_end) if is_flow else []
            if rules.withholds(key[2]) or any(map(rules.withholds, inner)):
                yield Span(key[2], key.end(1), key.end(), value_end)
                line_end = value_end
        elif any(map(rules.withholds, _FLOW_KEY.findall(text, position, line_end))):
            yield Span("", position, position, line_end)
        position = line_end + 1


def _yaml_value_end(text: str, end: int, indent: int, limit: int) -> int:
    """Returns where a value ends that may go on below its key, indented or as a list."""
    inside = rf"[ \t\xa0]{{{indent + 1}}}|[ \t]{{{indent}}}(?:- |(?!---|\.\.\.|[^\n]*:\s)\S)"
    more = re.compile(rf"(?:(?:\n[ \t]*+(?=\n))*+\n(?:{inside})[^\n]*+)*+").match(text, end, limit)
    assert more  # it matches the empty string
    return more.end()


def _lmd_spans(text: str, rules: Rules, *, is_literal: bool) -> Iterator[Span]:
    for key in _LMD_KEY.finditer(text):
        is_withheld = rules.withholds(unescape(key[1]))
        if not is_withheld and key[1] != "_conflicts":
            continue
        end = text.index("\n", key.end())
        if not is_withheld:  # the values that lost a merge
            if any(map(rules.withholds, _FLOW_KEY.findall(text, key.end(), end))):
                yield Span("", key.start(), end, end)
            continue
        following = None if is_literal else FIELD.search(text, key.end(), end)
        if following and not re.search("[`$%<]", text[key.end() : following.start()]):
            end = following.start() - 1  # no code or comment can hold that `>>`
        yield Span(unescape(key[1]), key.start(), key.end(), end)


def _inline_spans(text: str, rules: Rules) -> Iterator[Span]:
    """Finds Dataview and Logseq fields, `key:: value`, alone or in brackets."""
    for colons in re.finditer("::", text):
        window = max(0, colons.start() - _MAX_KEY)
        line_start = max(window, text.rfind("\n", window, colons.start()) + 1)
        written = _INLINE_KEY.search(text, line_start, colons.start())
        if not written:
            continue
        starts = [word.start() for word in _WORD_START.finditer(written[2])]
        offset = next((at for at in starts if rules.withholds(written[2][at:])), None)
        if offset is None:
            continue
        start = written.start(2) + offset if offset else written.start()
        end = text.index("\n", colons.end())
        if text[start - 1] in _CLOSERS:
            start -= 1
            end = _past_closer(text, start, end)
        yield Span(written[2][offset:], start, colons.end(), end)


def _past_closer(text: str, start: int, line_end: int) -> int:
    opener, depth = text[start], 0
    for position in range(start, line_end):
        depth += (text[position] == opener) - (text[position] == _CLOSERS[opener])
        if not depth:
            return position + 1
    return line_end
