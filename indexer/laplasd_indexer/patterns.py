"""Regexes that are compiled on first use. One with a large script's letters takes milliseconds."""

import re
from typing import cast


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        return vars(self).setdefault(name, getattr(re.compile(self.pattern, self._flags), name))


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Stands in for `re.compile` in a module that most commands import and never use."""
    return cast(re.Pattern[str], _LazyPattern(source, flags))
