"""The names by which decision records refer to each other without a working link.

`ADR-37`, the end of a URL and a link to a file that has since been renamed all mean a record. Each
becomes a ref in double parentheses, like a block reference, so that it denotes a record or nothing.
"""

import re
from urllib.parse import unquote

from laplasd_indexer.names import normalize_name
from laplasd_indexer.paths import NOTE_FORMATS

_PREFIX = "((record "
_NUMBER = r"0*(?P<number>\d{1,5})(?!\d|[-/.]\d\d?[-/.]\d)"  # a date is no number
SERIES_NUMBER = re.compile(rf"(?<![A-Za-z0-9])(?P<series>[A-Za-z]{{2,6}})[-_\s#]{{0,3}}{_NUMBER}")
_LEADING_NUMBER = re.compile(rf"{_NUMBER}(?=[-_.:) ]|$)")
_NUMBER_AFTER_DATE = re.compile(rf"\d{{4}}-?\d\d-?\d\d[-_](?=0\d){_NUMBER}(?=[-_])")
_ENDING = re.compile(rf"\.(?:html?|rst|{'|'.join(NOTE_FORMATS)})$", re.IGNORECASE)
_SEPARATORS = " -_.:)–—"


def number_ref(series: str, number: str) -> str:
    """The ref for a record's number. The series, such as `adr`, may be empty."""
    return f"{_PREFIX}{series.lower()}/{int(number)}))"


def is_record_ref(ref: str) -> bool:
    return ref.startswith(_PREFIX)


def split_ref(ref: str) -> tuple[str, str]:
    """The series of a record's ref, and its number or file name."""
    series, _, name = ref[len(_PREFIX) : -2].partition("/")
    return series, name


def readable(ref: str) -> str:
    """A ref as a person would write it, such as `ADR 37`."""
    if not is_record_ref(ref):
        return ref
    series, name = split_ref(ref)
    return f"{series.upper()} {name}".strip()


def numbering(name: str, known_series: frozenset[str]) -> tuple[str, str, str] | None:
    """Splits a name such as `ADR-037: Use NATS` into its series, its number and the rest."""
    if found := _LEADING_NUMBER.match(name) or _NUMBER_AFTER_DATE.match(name):
        return "", found["number"], name[found.end() :].lstrip(_SEPARATORS)
    for found in SERIES_NUMBER.finditer(name, 0, 30):
        opens_name = found.start() == 0 and found["series"].isupper()
        is_known = found["series"].lower() in known_series and " " not in name[: found.start()]
        if opens_name or is_known:
            return found["series"].lower(), found["number"], name[found.end() :].lstrip(_SEPARATORS)
    return None


def refs_of_file(location: str, known_series: frozenset[str]) -> list[str]:
    """The refs for a record's path or URL, the most exact first.

    They are its file name, that name without its number, and the number.
    """
    last_part = re.split("[#?]", location, maxsplit=1)[0].rstrip("/").rpartition("/")[2]
    stem = _ENDING.sub("", unquote(last_part)).replace("\0", "")
    numbered = numbering(stem, known_series)
    names = (stem, numbered[2]) if numbered else (stem,)
    refs = [f"{_PREFIX}/{normalize_name(name)}))" for name in names if name and not name.isdigit()]
    return [*refs, number_ref(*numbered[:2])] if numbered else refs
