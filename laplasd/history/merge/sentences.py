"""Merges a line or a passage by its sentences.

Edits to different sentences combine. Two rewordings of one never do, because each may depend
on the words that the other changed: `10 mg` and `twice`, say. What is not wording merges on its
own: a task's box, a link's address, and the style of quotes and emphasis.
"""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from laplasd.history.merge.disputes import Lines, Resolver
from laplasd.history.merge.sequences import (
    MAX_LINES,
    all_differ,
    chunks,
    common_pairs,
    merge_like_git,
    three_way,
)
from laplasd_indexer.tree import sentence_breaks, sentence_start

SAME_SENTENCE = 65  # percent similarity at which two new sentences are versions of one

# What ticking a task or linking to a block puts after its words.
TRAILING_MARKS = re.compile(r"(?:\s\^[\w-]+| +(?:[✅❌] ?|\[completion:: )[\d-]{10}\]?){1,2}\Z")
_BOX = re.compile(r"\[.\] +|(?:TODO|LATER|NOW|DOING|DONE|WAITING|CANCELL?ED) +")
_ADDRESS = re.compile(r"(?<=\]\()[^\s()]++(?=\))")
_TOKEN = re.compile(rf"{_ADDRESS.pattern}|[\u3000-\u9fff]|\d+(?:[.,:/-]\d+)+|[^\W_]+|.", re.DOTALL)
_PLAIN_STYLE = str.maketrans("‘’“”*", "''\"\"_")
_SPACING = re.compile(r"\s[\s>]*")


class Sentence(NamedTuple):
    separator: str  # the spaces, line breaks and list marker before it
    text: str

    @property
    def words(self) -> str:
        """The text without regard to how it is wrapped or padded."""
        return _SPACING.sub(" ", self.text).strip()


def merge_text(base: Lines, mine: Lines, theirs: Lines, resolver: Resolver) -> Lines:
    """Merges lines that both sides changed. A dispute covers as few sentences as it can."""
    prefixes, bodies, suffixes = zip(
        *(_take_apart(side) for side in (base, mine, theirs)), strict=True
    )
    old, ours, other = sides = [split_sentences(body) for body in bodies]
    if max(map(len, sides)) > MAX_LINES:
        return resolver.choose_lines(base, mine, theirs)
    parts = [
        (old[a], ours[b], other[c])
        for a, b, c in chunks(
            (len(old), len(ours), len(other)), _pairs(old, ours), _pairs(old, other)
        )
    ]
    combined = [_combine(*part) for part in parts]
    marks = (re.sub(r"\d+", "1", prefix) for prefix in prefixes)
    if (
        all(part is None for part in combined)
        or all_differ(*marks)
        or _mixes_up_marker(prefixes, old, ours, other)
        or all_differ(*(suffix.strip() for suffix in suffixes))
        or _doubles_a_sentence([s for part in combined for s in part or ()], ours, other)
    ):
        if resolver.keeps_marks and (prefixes[2], suffixes[2]) == (prefixes[0], suffixes[0]):
            resolver.note_combined(theirs)
            theirs = tuple(f"{prefixes[1]}{bodies[2]}{suffixes[1]}".split("\n"))
        return resolver.choose_lines(base, mine, theirs)
    sentences: list[Sentence] = []
    for (was, one, two), merged in zip(parts, combined, strict=True):
        if merged is None:
            merged = {"mine": one, "theirs": two, "both": one + two}[resolver.decide(was, one)]
        sentences += merged
    resolver.note_combined(mine, theirs)
    text = "".join(each.separator * bool(n) + each.text for n, each in enumerate(sentences))
    suffix = max(suffixes[1:], key=lambda each: each.strip() != suffixes[0].strip())
    suffix = suffix if suffix.strip() != suffixes[0].strip() else three_way(*suffixes)
    return tuple(f"{three_way(*prefixes)}{text}{suffix}".split("\n"))


def split_sentences(text: str) -> list[Sentence]:
    """Splits a text wherever a sentence, a paragraph or a list item certainly ends."""
    sentences, start, separator = [], 0, "" if re.match(r"[\u3000-\u9fff]", text) else " "
    for end, next_start in sentence_breaks(text):
        if start < end and next_start < len(text):
            sentences.append(Sentence(separator, text[start:end]))
            start, separator = next_start, text[end:next_start]
    return [*sentences, Sentence(separator, text[start:])] if text else []


def words_start(text: str) -> int:
    """Returns the offset past the marks of a list, quote or heading, and past a task's box."""
    start = sentence_start(text)
    return box.end() if start and (box := _BOX.match(text, start)) else start


def _take_apart(lines: Lines) -> tuple[str, str, str]:
    """Splits off the marker, the box, a done date and a `^block-id`, which merge on their own."""
    text = "\n".join(lines)
    start = words_start(text)
    body = text[start:].rstrip()
    if marks := TRAILING_MARKS.search(body):
        body = body[: marks.start()]
    return text[:start], body, text[start + len(body) :]


def _pairs(base: list[Sentence], side: list[Sentence]) -> dict[int, int]:
    """Pairs equal sentences, and between those, runs of edited ones that have the same length."""
    equal = list(common_pairs([each.words for each in base], [each.words for each in side]))
    pairs = dict(equal)
    for (old, new), (old_end, new_end) in pairwise([(-1, -1), *equal, (len(base), len(side))]):
        if old_end - old == new_end - new:
            pairs.update(zip(range(old + 1, old_end), range(new + 1, new_end), strict=True))
    return pairs


def _combine(
    base: list[Sentence], mine: list[Sentence], theirs: list[Sentence]
) -> list[Sentence] | None:
    """Merges one chunk, or returns None if it is in dispute."""
    old, ours, other = ([each.words for each in side] for side in (base, mine, theirs))
    if all_differ(old, ours, other):
        if len(base) == len(mine) == len(theirs) == 1:
            return _combine_words(base[0], mine[0], theirs[0])
        are_versions = any(
            fuzz.ratio(one, two) >= SAME_SENTENCE for one in ours[:50] for two in other[:50]
        )
        return None if base or are_versions else theirs + mine
    merged = (
        three_way(base, mine, theirs) if old == ours == other else mine if old != ours else theirs
    )
    if len(base) == len(mine) == len(theirs) == 1:
        separator = three_way(base[0].separator, mine[0].separator, theirs[0].separator)
        return [merged[0]._replace(separator=separator)]
    return merged


def _combine_words(*sides: Sentence) -> list[Sentence] | None:
    """Merges a sentence if one side left its wording alone, or made only edits that both made."""
    texts = [each.text for each in sides]
    if max(map(len, texts)) > MAX_LINES:
        return None
    tokens = merge_like_git(*map(_TOKEN.findall, texts))
    wordings = (_ADDRESS.sub("", text).translate(_PLAIN_STYLE) for text in texts)
    if tokens is None or ("".join(tokens) not in texts[1:] and all_differ(*wordings)):
        return None
    return [Sentence(three_way(*(each.separator for each in sides)), "".join(tokens))]


def have_one_subject(one: str, other: str) -> bool:
    """Whether two entries have most of their words in common, or the label before a colon."""
    label, colon, _ = one.partition(": ")
    is_labelled = bool(colon) and other.startswith(label + colon)
    return is_labelled or one == other or fuzz.token_set_ratio(one, other) >= SAME_SENTENCE


def _mixes_up_marker(prefixes: tuple[str, ...], *sides: list[Sentence]) -> bool:
    """Whether a side's new marker would stand before other words than that side put after it.

    A tick holds for a task that was reworded, but not for another that was written in its place.
    """
    old, ours, other = (side[0].words if side else "" for side in sides)
    boxes = [_BOX.findall(prefix) for prefix in prefixes]
    if boxes[1] != boxes[2] and not have_one_subject(ours, other):
        return True
    return prefixes[1] != prefixes[2] and all_differ(old, ours, other)


def _doubles_a_sentence(
    merged: list[Sentence], mine: list[Sentence], theirs: list[Sentence]
) -> bool:
    result, ours, other = (Counter(each.words for each in side) for side in (merged, mine, theirs))
    return any(count > max(1, ours[words], other[words]) for words, count in result.items())
