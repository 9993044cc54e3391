"""Records the disputes of one merge, and says which side to keep in each."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal, TypeVar

Keep = Literal["mine", "theirs", "both"]
Lines = tuple[str, ...]
Value = TypeVar("Value")

WHOLE_FILE = "file"  # the id of the only dispute of files that cannot be merged at all


class Resolver:
    """Decides each dispute by `choices`, which is keyed by id, and otherwise by `default`.

    A dispute's id depends only on the base and on my side. So a merge can be repeated later with
    other choices, even after their side, which is the conflict copy, has been edited.
    With `keeps_marks`, a tick or a block's id that I have added stays on their words too.
    """

    def __init__(
        self, default: Keep = "mine", choices: Mapping[str, Keep] = {}, *, keeps_marks: bool = False
    ) -> None:
        self.keeps_marks = keeps_marks
        self.disputes: list[str] = []
        self.exclusive = {WHOLE_FILE}  # the disputes whose sides cannot both be kept
        self.combined_lines: set[str] = set()  # lines that may live on only inside another line
        self._default, self._choices = default, choices
        self._seen: Counter[str] = Counter()

    def decide(self, base: object, mine: object) -> Keep:
        """Records a dispute, and returns the side to keep."""
        self._seen[place := ascii((base, mine))] += 1
        digest = hashlib.sha256(f"{place}{self._seen[place]}".encode()).hexdigest()[:7]
        self.disputes.append(digest)
        return self._choices.get(digest, self._default)

    def prefers_theirs(self, base: object, mine: object) -> bool:
        """Records a dispute whose sides cannot both stay. Asked for both, it keeps mine."""
        keep = self.decide(base, mine)
        self.exclusive.add(self.disputes[-1])
        return keep == "theirs"

    def choose_lines(self, base: Lines, mine: Lines, theirs: Lines) -> Lines:
        self.note_combined(mine, theirs)
        return {"mine": mine, "theirs": theirs, "both": mine + theirs}[self.decide(base, mine)]

    def choose_file(self, mine: Value, theirs: Value) -> Value:
        """Decides between two whole files. Asked for both, it keeps mine."""
        self.disputes = [WHOLE_FILE]
        return theirs if self._choices.get(WHOLE_FILE, self._default) == "theirs" else mine

    def note_combined(self, *sides: Iterable[str]) -> None:
        self.combined_lines.update(line for side in sides for line in side)
