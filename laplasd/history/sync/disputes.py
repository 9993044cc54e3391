"""Works out a conflict's open disputes, and what settling them would make of today's note.

The sides are merged twice, with mine in each dispute and with the choices that are asked for. Only
the difference between those two results is applied to the note. So nothing else changes, whatever
has been edited since in the note or in its copy.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from msgspec import Struct
from rapidfuzz.distance import Indel

from laplasd.device import registry
from laplasd.history.contents import Contents
from laplasd.history.merge.disputes import WHOLE_FILE, Keep, Resolver
from laplasd.history.merge.formats import merge_content
from laplasd.history.merge.sentences import split_sentences
from laplasd.history.merge.sequences import without_common_ends
from laplasd.history.sync.conflict_records import disputed_line, find_record, saver, writer
from laplasd.history.trees import Version, tree_of, version_at

MIN_DISPUTES, MAX_DISPUTES, MAX_MERGED_BYTES = 3, 50, 500_000
MAX_SHOWN = 4000  # characters of one side of a dispute
KEEPS: dict[str, Keep] = {"mine": "mine", "theirs": "theirs", "both": "both"}

_WORD = re.compile(r"[\u3040-\u9fff]|\w+|\S")


class Side(Struct):
    """What one device wrote. `highlights` are the words that the other side does not have."""

    device: str
    text: str
    keep: Literal["mine", "theirs"]  # the word that keeps this side: the note's, or the copy's
    is_this_device: bool
    highlights: list[tuple[int, int]]


class Dispute(Struct):
    """One place where the note and its copy disagree. `line` is in the note as it is now."""

    dispute: str
    line: int
    sides: list[Side]
    can_keep_both: bool
    seen: str  # changes with the words of either side
    heading: str | None = None  # the one that it stands under


class _Excerpts(NamedTuple):
    line: int
    mine: str
    theirs: str


class OpenConflict:
    """A note and its conflict copy, with their present contents. A missing note is None."""

    def __init__(
        self,
        contents: Contents,
        path: str,
        copy_path: str,
        note: bytes | None,
        copy: bytes,
        tip: str = "HEAD",
    ) -> None:
        self._contents, self.path, self._note, self._copy = contents, path, note, copy
        self.copy_path, self._tip = copy_path, tip
        self.record = find_record(contents, copy_path, tip) if note is not None else None

    @property
    def all_ids(self) -> list[str]:
        """The ids of the disputes, in the order of the note."""
        return self._as_merged[1].disputes if self.record else [WHOLE_FILE]

    @property
    def open_ids(self) -> list[str]:
        return [name for name in self.all_ids if not self.record or name not in self.record.settled]

    def settled_alike(self, keep: Keep) -> bytes | None:
        return self.settled(dict.fromkeys(self.open_ids, keep))

    def unsettled(self, made: Mapping[str, set[Keep]]) -> bytes:
        """Returns the note as it would be if none of these choices had been made."""
        note, merged = self._note or b"", self._as_merged[0]
        for keep in (KEEPS["both"], KEEPS["theirs"]):
            choices = {name: keep for name in made if keep in made[name]}
            chosen = self._repeated(choices.get(WHOLE_FILE, "mine"), choices)[0]
            if choices:
                note = merge_content(self.path, chosen, note, merged, Resolver("theirs"))
        return note

    def settled(self, choices: Mapping[str, Keep]) -> bytes | None:
        """Returns the note after these choices, or None if both are wanted and cannot share it."""
        note, both = self._note, [name for name, keep in choices.items() if keep == "both"]
        if note is None:
            return None if set(choices.values()) == {"mine"} else self._copy
        if self.record is None:
            return self._settled_without_base(note, choices[WHOLE_FILE])
        if set(choices.values()) <= {"mine"}:
            return note
        merged = self._as_merged[0]
        if not all(map(self._can_keep_both, both)):
            return None
        wanted = self._repeated(choices.get(WHOLE_FILE, "mine"), choices)[0]
        resolver = Resolver("both") if both else Resolver("theirs", keeps_marks=True)
        return merge_content(self.path, merged, note, wanted, resolver)

    def disputes(self, names: list[str] | None = None) -> Iterator[Dispute]:
        """Describes the open disputes, or with `names`, some of them.

        One that the person has mended by hand is passed over. Each takes a merge to describe, so
        only the first few of a long note are. Settling those brings the next ones into view.
        """
        limit = min(max(MAX_MERGED_BYTES // (len(self._copy) + 1), MIN_DISPUTES), MAX_DISPUTES)
        return islice(self._described(self.open_ids if names is None else names), limit)

    def _described(self, names: list[str]) -> Iterator[Dispute]:
        for name in names:
            theirs = self.settled({name: "theirs"}) or b""
            if theirs != self._note:
                line, *texts = _excerpts(self._note or b"", theirs)
                sides = self._sides(*(text[:MAX_SHOWN] for text in texts))
                whole = repr(texts if any(texts) else (self._note, theirs))  # as of a picture
                seen = hashlib.sha256(whole.encode()).hexdigest()[:10]
                yield Dispute(name, line, sides, self._can_keep_both(name), seen)

    def _can_keep_both(self, name: str) -> bool:
        if self.record:
            return name not in self._as_merged[1].exclusive
        return self._note is not None and self._settled_without_base(self._note, "both") is not None

    def _sides(self, mine: str, theirs: str) -> list[Side]:
        ours, other = "the note", "the copy"
        if record := self.record:
            lines = disputed_line(mine, theirs), disputed_line(theirs, mine)
            ours, other = map(self._writer, lines, record.sides[1:])
        here = registry.device_id()
        return [
            Side(ours, mine, "mine", ours == here, _differing_words(mine, theirs)),
            Side(other, theirs, "theirs", other == here, _differing_words(theirs, mine)),
        ]

    def _writer(self, text: str, side: Version | None) -> str:
        assert self.record and side
        store, paths = self._contents.store, [self.path, self.record.path, self.copy_path]
        tree = tree_of(store, str(store.revparse_single(self._tip).id))
        saved = (self._contents.read(path, version_at(store, tree, path)) for path in paths)
        if not set(_WORD.findall(text)[:100]) <= set(
            _WORD.findall(b" ".join(saved).decode(errors="replace"))
        ):
            return registry.device_id()  # it is not committed yet
        return writer(self._contents, self._tip, paths, text) or saver(
            self._contents, self.record, side
        )

    def _settled_without_base(self, note: bytes, keep: Keep) -> bytes | None:
        """Settles another tool's copy, of which nothing is known but its content."""
        if keep != "both":
            return note if keep == "mine" else self._copy
        joined = merge_content(self.path, b"", note, self._copy, resolver := Resolver("both"))
        return None if WHOLE_FILE in resolver.disputes else joined

    @cached_property
    def _as_merged(self) -> tuple[bytes, Resolver]:
        """The file as the merge left it, and the resolver that has met its disputes.

        Another release may have merged it into other words than we would. Its disputes are then
        unknown to us, so the whole difference counts as one. Order and spacing do not matter.
        """
        assert self.record
        merged, resolver = self._repeated("mine", {})
        base, mine, theirs, result = (
            self._contents.read(self.path, each)
            for each in (*self.record.sides, self.record.result)
        )
        ours = (
            merged
            if theirs == self._copy
            else merge_content(self.path, base, mine, theirs, Resolver())
        )
        if self.record.result and (base == mine or sorted(ours.split()) != sorted(result.split())):
            merged, resolver.disputes = result, [WHOLE_FILE]
            resolver.exclusive = {WHOLE_FILE} if base == mine else set()
        return merged, resolver

    def _repeated(self, default: Keep, choices: Mapping[str, Keep]) -> tuple[bytes, Resolver]:
        assert self.record
        base, mine = (self._contents.read(self.path, side) for side in self.record.sides[:2])
        resolver = Resolver(default, {**dict.fromkeys(self.record.settled, "mine"), **choices})
        return merge_content(self.path, base, mine, self._copy, resolver), resolver


def _excerpts(mine: bytes, theirs: bytes) -> _Excerpts:
    """Cuts two versions of a file down to the lines, and then the sentences, that differ."""
    if b"\0" in mine or b"\0" in theirs:
        return _Excerpts(1, "", "")
    one, two = (data.decode("utf-8-sig", errors="replace").splitlines() for data in (mine, theirs))
    skipped, one, two = without_common_ends(one, two)
    one, two = ([s.separator + s.text for s in split_sentences("\n".join(x))] for x in (one, two))
    _, one, two = without_common_ends(one, two)
    return _Excerpts(skipped + 1, *("".join(side).strip() for side in (one, two)))


def _differing_words(text: str, other: str) -> list[tuple[int, int]]:
    words = list(_WORD.finditer(text))
    steps = Indel.opcodes([word[0] for word in words], _WORD.findall(other))
    return [
        (words[step.src_start].start(), words[step.src_end - 1].end())
        for step in steps
        if step.tag != "equal" and step.src_start < step.src_end
    ]
