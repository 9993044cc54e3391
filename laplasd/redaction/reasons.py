"""Why something is withheld, in the words that `laplasd privacy` shows."""

from typing import NamedTuple

from laplasd.redaction.rules import Rules, key_identity

MARKED = "visibility: secret"
UNCLEAR_MARK = "visibility: secret, misspelt or misplaced"
DAMAGED_HEADER = "damaged header that may hold a visibility or a withheld key"
UNREADABLE = "cannot be read, so it cannot be cleared"
CONFLICT = "a conflicting version is withheld"
CREDENTIAL = "private key or access token"
MENTION = "links to or speaks of something withheld"
ATTACHED = "attached only to what is withheld"
REPEATED_VALUE = "repeats a withheld value"

# Where a note is withheld only because of a doubt, the person is told how to remove the doubt.
REMEDIES = {
    UNCLEAR_MARK: "Line {line} looks like `visibility: secret`, but is not read as a property. "
    "Correct it, or put it in backticks.",
    DAMAGED_HEADER: "Its header cannot be read (line {line}), and may hold a `visibility` or a "
    "withheld key. Mend the header.",
    UNREADABLE: "It cannot be read, and may hold something to withhold. Save it as UTF-8, or "
    "restore an earlier version.",
}


class Reason(NamedTuple):
    line: int  # the first of the lines that it applies to
    rule: str


def listed_key(rules: Rules, key: str) -> str:
    if not rules.withholds(key):
        return "holds a key of redact.masked or redact.secret"
    return f"redact.{'secret' if key_identity(key) in rules.secret else 'masked'}: {key.strip()}"


def listed_folder(folder: str) -> str:
    return f"redact.folders: {folder}"
