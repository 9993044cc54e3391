"""The parameter `now`, from which an operation counts relative dates such as `yesterday`."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from laplasd.errors import LaplasdError

Now = Annotated[
    str,
    Meta(max_length=64, description="An ISO time from which relative dates count. Default: now."),
]


def read_now(given: str | None) -> datetime:
    """Returns the given time, or else the clock's. A time without a zone is local."""
    try:
        now = datetime.fromisoformat(given.strip()) if given else datetime.now()
    except ValueError:
        now = None
    if now is None or not 1970 <= now.year < 2999:
        raise LaplasdError("invalid", f"`now` is “{given}”. Write it as 2026-03-06T09:30.")
    return now
