"""The errors that a caller can act on."""

from collections.abc import Sequence


class QueryError(Exception):
    """A question that cannot be answered. `code` is a stable word for programs."""

    code = "invalid"

    def __init__(self, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


class NotFound(QueryError):
    code = "not_found"


class Ambiguous(QueryError):
    code = "ambiguous"


class TooLarge(QueryError):
    code = "too_large"


class DamagedCache(Exception):
    """A cache cannot be trusted. The index catches this and rebuilds, so no caller sees it."""
