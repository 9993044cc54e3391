"""Decides what is withheld from packs, commit messages, assistants and models, and cuts it out."""

from laplasd.redaction.credentials import Credential, find_credentials, new_credentials
from laplasd.redaction.note import NoteRedactor
from laplasd.redaction.redactor import Redacted, Redactor
from laplasd.redaction.rules import MARK, REVIEW_ITEM, Rules, confirm, notices, rules_in_force

Censor = NoteRedactor

__all__ = [
    "MARK",
    "REVIEW_ITEM",
    "Censor",
    "Credential",
    "NoteRedactor",
    "Redacted",
    "Redactor",
    "Rules",
    "confirm",
    "find_credentials",
    "new_credentials",
    "notices",
    "rules_in_force",
]
