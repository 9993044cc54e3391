"""Decides what is withheld from packs, commit messages, assistants and models, and cuts it out.

`settings` and `neighbours` say which lists are in force, `survey` what each note marks as secret,
and `moves` where withheld text has gone. `note` cuts one note, and `redactor` a whole vault. When
in doubt, each of them withholds.
"""

from laplasd.redaction.credentials import Credential, find_credentials, new_credentials
from laplasd.redaction.note import NoteRedactor
from laplasd.redaction.redactor import Redacted
from laplasd.redaction.rules import MARK, Rules
from laplasd.redaction.settings import REVIEW_ITEM, confirm, notices, rules_in_force

__all__ = [
    "MARK",
    "REVIEW_ITEM",
    "Credential",
    "NoteRedactor",
    "Redacted",
    "Rules",
    "confirm",
    "find_credentials",
    "new_credentials",
    "notices",
    "rules_in_force",
]
