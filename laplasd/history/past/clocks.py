"""Dates commits, some of which may come from a device with a wrong clock.

A commit cannot be older than its parent, nor newer than the moment at which this device had it.
Where two commits contradict each other, the one with less support is doubted. A doubted commit
counts from when it is first known to exist, so no date shows text that was written after it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

PROMPTLY = 3600  # seconds; a commit that arrived so soon agrees with this device's clock


class Claim(NamedTuple):
    """What a commit says about its time."""

    time: int
    seen: int  # when this device first read it
    parents: Sequence[str]
    author: str
    device: str


def true_times(claims: dict[str, Claim], arrivals: Mapping[str, int]) -> dict[str, int]:
    """Returns a time for each commit, none before its parent's. Parents come first in `claims`.

    `arrivals` says when the branch moved to a commit, where that is known.
    """
    parents = {sha: [p for p in claim.parents if p in claims] for sha, claim in claims.items()}
    children: dict[str, list[str]] = defaultdict(list)
    for sha in claims:
        for parent in parents[sha]:
            children[parent].append(sha)
    doubted = _doubted(claims, arrivals, parents, children)
    floor: dict[str, int] = {}
    for sha, claim in claims.items():
        floor[sha] = max(
            [0 if sha in doubted else claim.time, *map(floor.__getitem__, parents[sha])]
        )
    times: dict[str, int] = {}
    for sha, claim in reversed(claims.items()):
        known = [claim.seen, arrivals.get(sha, claim.seen), *map(times.__getitem__, children[sha])]
        possible = (time for time in known if time >= floor[sha])
        times[sha] = min(possible, default=floor[sha]) if sha in doubted else floor[sha]
    return times


def _doubted(
    claims: Mapping[str, Claim],
    arrivals: Mapping[str, int],
    parents: Mapping[str, list[str]],
    children: Mapping[str, list[str]],
) -> set[str]:
    # If all of history lay in this device's future, then its own clock was the wrong one.
    start = min(claim.time for claim in claims.values()) if len(claims) > 1 else 0
    doubted = {sha for sha, claim in claims.items() if start <= claim.seen < claim.time}
    # One clock's commits come in a row, so each row counts once.
    rows = groupby(claim.author for claim in claims.values())
    usual = Counter(author for author, _ in rows).most_common(1)[0][0]

    def reach(start: str, links: Mapping[str, list[str]], holds: Callable[[int], bool]) -> set[str]:
        """Returns the trusted commits that lie in a row from `start` and whose time `holds`."""
        found, waiting = set[str](), [start]
        while waiting:
            sha = waiting.pop()
            if sha not in found and (sha in doubted or holds(claims[sha].time)):
                found.add(sha)
                waiting += links[sha]
        return found - doubted

    def trust(sha: str) -> int:
        claim = claims[sha]
        is_prompt = 0 <= arrivals.get(sha, 0) - claim.time <= PROMPTLY
        return is_prompt + bool(claim.device) + (claim.author == usual)

    def support(commits: set[str]) -> tuple[int, int]:
        """One wrong clock can make many commits, so their number only breaks a tie."""
        return max(map(trust, commits)), len(commits)

    for sha, claim in claims.items():
        for parent in parents[sha]:
            if sha not in doubted and (fast := reach(parent, parents, claim.time.__lt__)):
                latest = max(claims[each].time for each in fast)
                slow = reach(sha, children, latest.__gt__)
                doubted |= min(slow, fast, key=support)
    return doubted
