"""A planned write: the text of each file before and after it."""

from msgspec import Struct


class TextChange(Struct, omit_defaults=True):
    """One file's text before and after a write. None means that there is no such file."""

    path: str
    before: str | None
    after: str | None
    old_path: str | None = None  # set if the file moves
    is_new: bool = False  # the file is missing, and `before` is the template that it starts from

    @property
    def source(self) -> str:
        """The path at which the file is before the change."""
        return self.old_path or self.path


class Write(Struct, omit_defaults=True):
    """The changes of one operation. The first is to the note that the request named."""

    kind: str  # the operation's name, such as `edit_note`
    changes: list[TextChange]
    undoes: str | None = None  # the id of the operation that this one takes back

    @property
    def path(self) -> str:
        return self.changes[0].path

    @property
    def title(self) -> str:
        """A few words that say what it does, for a commit's subject and for the check-in."""
        first = self.changes[0]
        if self.undoes:
            return f"Undo a change to {first.path}"
        if first.old_path:
            return f"Move {first.old_path} to {first.path}"
        return f"{'Create' if first.before is None or first.is_new else 'Edit'} {first.path}"
