"""Finds the files that have the text of a withheld one.

A file is a copy if it has half of a withheld text, or consists mostly of one. Text does not count
if it says nothing of where a file came from: a template's, that of many different notes, and
whatever a shown note had first.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from itertools import chain
from typing import NamedTuple

from laplasd.redaction.fingerprints import Text, has_text, sharing
from laplasd_indexer import Settings, paths
from laplasd_indexer.names import normalize_name

# How many runs of three words a file must share with a text, unless that text is shorter.
MIN_SHARED, MIN_IF_GONE, MIN_IF_NAMESAKE, MIN_EXCERPT = 8, 4, 2, 20
MAX_HOLDERS = 12  # different notes that have a run of words
MAX_VARIANTS = 2  # notes that have a part of a text, and other text beside it
_BATCH = 500  # texts whose hashes are in memory at once
_MAX_NEWS = 5  # changed texts; more are not worth a test before the search

# Whether a withheld original (the second path) took these hashes from a shown note (the first).
# The last argument tells that the note is a template, which is presumed to be the source.
IsSource = Callable[[str, str, Set[int], bool], bool]


class Texts(NamedTuple):
    """The fingerprints of a vault."""

    shown: Set[Text]
    withheld: Set[Text]
    gone: Set[Text]  # withheld, and no longer at their paths
    copies: Set[Text]  # the withheld ones that came from others
    cleared: Set[int]  # the hashes that the person has allowed to be shown


class CopyFinder:
    """Remembers what it has compared, so that a save costs little unless it brings a likeness."""

    def __init__(self) -> None:
        self.common: set[int] = set()  # the hashes that did not count in the last search
        self._originals: Set[Text] = set()
        self._gone: Set[Text] = set()
        self._shown: Set[Text] = set()

    def find(self, texts: Texts, settings: Settings, is_source: IsSource) -> list[tuple[str, str]]:
        """Pairs the paths of withheld texts with the shown files that have them."""
        originals, new_shown = texts.withheld | texts.gone, texts.shown - self._shown
        # Less is enough to be the copy of a text that is gone, so such a text is always news.
        earlier = {text.path: text for text in self._originals - originals}
        new_originals = (texts.gone - self._gone) | {
            text
            for text in originals - self._originals
            if text.path not in earlier or not earlier[text.path].has_half_of(text.hashes)
        }
        few = max(_MAX_NEWS, len(self._shown) // (1 + len(originals)))  # as dear as one search
        is_due = len(new_shown) > few or len(new_originals) > _MAX_NEWS or not self._shown
        is_due = is_due or any(
            _is_copy(original, text, len(set(original.hashes) - self.common), shared, texts)
            for original, text, shared in chain(
                ((a, b, shared) for b, a, shared in self._sharing(new_shown, originals)),
                self._sharing(new_originals, texts.shown),
            )
        )
        pairs = self._search(texts, settings, is_source) if is_due else []
        self._shown, self._originals, self._gone = texts.shown, originals, texts.gone
        return pairs

    def _sharing(self, few: Set[Text], many: Set[Text]) -> Iterator[tuple[Text, Text, set[int]]]:
        for text in few:
            hashes = set(text.everything) - self.common
            yield from ((text, other, shared) for other, shared in sharing(many, hashes))

    def _search(
        self, texts: Texts, settings: Settings, is_source: IsSource
    ) -> list[tuple[str, str]]:
        originals = sorted(texts.withheld | texts.gone)
        holders = _holders(originals, texts.shown)
        common = {*texts.cleared, *(each for each, held in holders.items() if _are_many(held))}
        templates = {t for t in texts.shown if paths.is_template(t.path, settings)}
        templates.update(text for text in texts.shown if "template" in text.path.lower())

        def came_first(text: Text, original: Text, shared: Set[int]) -> bool:
            is_template = text in templates and not is_named_after(text.path, original.path)
            return is_source(text.path, original.path, shared, is_template)

        pairs, uncounted, copied = [], set(common), set[int]()
        for original in originals:
            shared: dict[Text, set[int]] = defaultdict(set)
            own = set(original.hashes) - common
            for each in own:
                for text in holders.get(each, ()):
                    shared[text].add(each)
            shown = sorted(text for text in shared if text in texts.shown)
            if found := [t for t in shown if _is_copy(original, t, len(own), shared[t], texts)]:
                # This holds for one original alone: what came before it may be a copy of another.
                public = _in_variants(original, own, shared, texts)
                rivals = {*found, *templates.intersection(shown)}
                public.update(*(shared[t] for t in rivals if came_first(t, original, shared[t])))
                uncounted |= public
                for text in found:
                    if _is_copy(original, text, len(own - public), shared[text] - public, texts):
                        pairs.append((original.path, text.path))
                        copied |= shared[text] - public
        self.common = uncounted - copied
        return pairs


def is_named_after(path: str, original: str) -> bool:
    """Tells whether a file or folder has the other's name, perhaps with `copy` or a number."""
    name, other = (normalize_name(paths.stem(each)) for each in (path, original))
    return other in name and bool(re.search(rf"(?<![^\W_]){re.escape(other)}(?![^\W\d_])", name))


def _is_copy(original: Text, text: Text, own: int, shared: Set[int], texts: Texts) -> bool:
    """`own` of the original's hashes count, and `text` has those in `shared`."""
    size, count = len(original.hashes), len(shared)
    is_gone, is_namesake = original in texts.gone, is_named_after(text.path, original.path)
    if text.packed == original.packed:
        return count > 1 or (count == size and (is_namesake or is_gone))  # a short word or two
    least = MIN_IF_NAMESAKE if is_namesake else MIN_IF_GONE if is_gone else MIN_SHARED
    if count < max(2, min(least, size, max(own, MIN_IF_GONE))):
        return False
    # Attachments that one program made have much in common.
    share = (0.5 if has_text(original.path) else 0.8) - 0.1 * is_namesake
    is_excerpt = count >= max(share * len(text.hashes), MIN_EXCERPT)
    return is_excerpt or count >= share * own


def _holders(originals: list[Text], shown: Collection[Text]) -> dict[int, list[Text]]:
    """Maps each hash that is both withheld and shown to all the texts that have it."""
    overlap: set[int] = set()
    for start in range(0, len(originals), _BATCH):
        wanted = set[int]().union(*(text.hashes for text in originals[start : start + _BATCH]))
        for _, shared in sharing(shown, wanted):
            overlap |= shared
    holders = defaultdict(list)
    for text, shared in sharing([*originals, *shown], overlap):
        for each in shared:
            holders[each].append(text)
    return holders


def _are_many(holders: list[Text]) -> bool:
    """Backups of one note are not many notes: they have the same name, or the same text."""
    by_name = {paths.stem(t.path): t.packed for t in holders} if len(holders) > MAX_HOLDERS else {}
    return len(set(by_name.values())) > MAX_HOLDERS


def _in_variants(
    original: Text, own: Set[int], shared: Mapping[Text, Set[int]], texts: Texts
) -> set[int]:
    """Returns what several notes have beside text of their own, as when all began from a form."""
    variants = {
        text.packed: hashes
        for text, hashes in shared.items()
        if len(hashes) < min(len(own), len(text.hashes))
        and not (text in texts.copies or text in texts.gone)
        and not is_named_after(text.path, original.path)
    }
    counts = Counter(chain.from_iterable(variants.values()))
    return {each for each, count in counts.items() if count > MAX_VARIANTS}
