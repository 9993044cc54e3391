"""Declares and parses the `now` parameter, which several operations take.

A caller sends it to say what time it is, so that `yesterday` or `last week` in a request counts
from that time instead of from the clock.
"""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from laplasd.errors import LaplasdError

Now = Annotated[
    str,
    Meta(max_length=64, description="An ISO time from which relative dates count. Default: now."),
]


def read_now(given: str | None) -> datetime:
    """Parses the `now` parameter, or reads the clock if it was left out.

    A time without a zone is local. Raises `LaplasdError` for text that is no ISO time.
    """
    try:
        now = datetime.fromisoformat(given.strip()) if given else datetime.now()
    except ValueError:
        now = None
    if now is None or not 1970 <= now.year < 2999:
        raise LaplasdError("invalid", f"`now` is “{given}”. Write it as 2026-03-06T09:30.")
    return now
