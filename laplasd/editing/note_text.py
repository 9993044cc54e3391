"""One version of a note that is being edited."""

import re
from functools import cached_property

from laplasd.errors import LaplasdError
from laplasd_indexer import Settings
from laplasd_indexer.notes import Facts, parse
from laplasd_indexer.tree import Splice, Tree, dialect_of


class NoteText(Tree):
    """The tree of a note that has a path, and so states facts."""

    def __init__(self, path: str, text: str, settings: Settings) -> None:
        super().__init__(text, dialect_of(path, settings.flavor))
        self.path, self.settings = path, settings

    @property
    def format(self) -> str:
        return self.dialect if self.dialect in ("logseq", "org") else "markdown"

    @cached_property
    def facts(self) -> Facts:
        return parse(self.path, self.plain, self.settings)[0]

    def edited(self, *splices: Splice) -> "NoteText":
        return NoteText(self.path, self.spliced(*splices), self.settings)


def as_shown(text: str) -> str:
    """Returns the words that a reader sees, without marks, emoji, letter case or links' targets."""
    text = re.sub(r"\[\[[^\[\]|]*+\||\]\([^()]*+\)", " ", text)
    return " ".join(re.findall(r"[^\W_]+[+#]*", text.casefold()))


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def decoded(path: str, data: bytes) -> str:
    """Returns a file's text with its line endings and byte order mark."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise LaplasdError("invalid", f"{path} is not UTF-8. Save it as UTF-8 first.") from None
