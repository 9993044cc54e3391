"""Lengths of time, as Dataview reads them and as luxon computes with them."""

import math
import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

UNITS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds", "milliseconds")
SPELLED_UNITS = {name: unit for unit in UNITS for name in (unit, unit[:-1])}
_AMOUNT = re.compile(r"\s*([-+]?\d*\.?\d+)\s*([A-Za-z]+)[\s,]*")
_MILLISECONDS = (365 * 864e5, 30 * 864e5, 7 * 864e5, 864e5, 36e5, 6e4, 1e3, 1)
_CASUAL = {(0, 1): 12, (0, 2): 52, (1, 2): 4}  # luxon's months in a year, and so on
_UNITS = {name: unit for name, unit in SPELLED_UNITS.items() if unit != "milliseconds"}
_SHORT = {"yr": "years", "mo": "months", "wk": "weeks", "hr": "hours", "min": "minutes"}
_SHORT |= {"sec": "seconds"}
_UNITS |= {name + plural: unit for name, unit in _SHORT.items() for plural in ("", "s")}
_UNITS |= {unit[0]: unit for unit in ("weeks", "days", "hours", "minutes", "seconds")}
_PART = rf"-?[0-9]+(?:\.[0-9]+)?\s*(?:{'|'.join(sorted(_UNITS, key=len, reverse=True))})"
DURATION = rf"{_PART}(?:\s*(?:,\s*)?{_PART})*"


@dataclass(frozen=True, slots=True)
class Duration:
    """An amount of each of `UNITS`, kept apart because months and years differ in length."""

    amounts: tuple[float, ...] = (0,) * len(UNITS)

    @classmethod
    def of(cls, **amounts: float) -> "Duration":
        return cls(tuple(amounts.get(unit, 0) for unit in UNITS))

    @classmethod
    def read(cls, text: str, unit_of: Callable[[str], str | None]) -> "Duration | None":
        """Reads amounts with their units, as in `1 day, 2h`, and nothing else."""
        parts = [(unit_of(unit) or "", float(amount)) for amount, unit in _AMOUNT.findall(text)]
        if not parts or not all(unit for unit, _ in parts) or _AMOUNT.sub("", text):
            return None
        return sum((cls.of(**{unit: amount}) for unit, amount in parts), cls())

    def __add__(self, other: "Duration") -> "Duration":
        return Duration(tuple(map(sum, zip(self.amounts, other.amounts, strict=True))))

    def __mul__(self, factor: float) -> "Duration":
        return Duration(tuple(amount * factor for amount in self.amounts))

    def total(self, unit: str = "milliseconds") -> float:
        to = UNITS.index(unit)
        return sum(n * _per(i, to) if i <= to else n / _per(to, i) for i, n in self._held())

    def shifted(self, units: tuple[str, ...] = UNITS) -> "Duration":
        """Expresses it in these units, as luxon does, with a fraction only in the smallest."""
        wanted = sorted(map(UNITS.index, units))
        built, rest = [0.0] * len(UNITS), dict(self._held())
        for unit in wanted:
            own = sum(rest.pop(i) * _per(i, unit) for i in list(rest) if i <= unit)
            built[unit] = math.trunc(own)
            rest[unit] = (own * 1000 - built[unit] * 1000) / 1000
        built[wanted[-1]] += sum(n / _per(wanted[-1], i) for i, n in rest.items())
        sign = -1 if Duration(tuple(built)).total() < 0 else 1
        for small, large in zip(wanted[::-1], wanted[-2::-1], strict=False):
            carried = sign * math.floor(sign * built[small] / _per(large, small))
            built[large] += carried
            built[small] -= carried * _per(large, small)
        return Duration(tuple(built))

    def after(self, start: datetime) -> datetime:
        """Adds whole years and months by the calendar, and then the rest."""
        years, months, *rest = self.amounts
        year, month = divmod((start.year + int(years)) * 12 + start.month - 1 + int(months), 12)
        day = min(start.day, monthrange(year, month + 1)[1])
        left = Duration((years - int(years), months - int(months), *rest)).total()
        return start.replace(year, month + 1, day) + timedelta(milliseconds=round(left))

    def _held(self) -> list[tuple[int, float]]:
        return [(unit, amount) for unit, amount in enumerate(self.amounts) if amount]


def _per(large: int, small: int) -> float:
    return _CASUAL.get((large, small)) or _MILLISECONDS[large] / _MILLISECONDS[small]


def read_duration(text: str) -> Duration | None:
    is_duration = len(text) <= 200 and re.fullmatch(DURATION, text)
    return Duration.read(text, _UNITS.get) if is_duration else None
