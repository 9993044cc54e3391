"""Edits of a note's body: adding text, and replacing an exact text."""

import textwrap

from laplasd.editing import cards, outline
from laplasd.editing.note_text import NoteText, as_shown, indent_of
from laplasd.errors import LaplasdError
from laplasd.history.merge.sequences import without_common_ends
from laplasd_indexer.notes import AnchorFinder
from laplasd_indexer.tasks import board_of
from laplasd_indexer.tree import Block, Splice, Tree, split_lines

MAX_CANDIDATES = 20


def append(note: NoteText, text: str, heading: str | None, default_indent: str) -> Splice:
    """Adds text at the end of the note, or of the section under `heading`."""
    draft = Tree(textwrap.dedent("\n".join(split_lines(text))).strip("\n"), "markdown")
    if not draft.plain.strip():
        raise LaplasdError("invalid", "`append` is empty. Send the text to add.")
    unit = _indent_unit(note)
    if note.format != "markdown":
        parent = _block_named(note, heading) if heading else None
        return outline.append(note, draft, unit or default_indent, parent)
    if board := board_of(note, note.settings):
        return cards.append(note, board, draft, heading, unit or default_indent)
    section = _section(note, heading) if heading else note.root
    written = [leaf for leaf in section.walk() if leaf.parent and not leaf.children]
    written = [leaf for leaf in written if leaf.kind != "blank"]
    if heading and written[-1].kind == "rule" and written[-2].stop < written[-1].first:
        written.pop()  # the rule divides the sections
    position = written[-1].stop if written else 0
    lines, opening = _reindented(draft, unit), draft.root.children[0]
    items = [block for leaf in written[-1:] for block in leaf.outwards() if block.kind == "item"]
    if items and not items[-1].column and opening.kind == "item":
        for item in draft.find("item"):  # another kind of bullet would start another list
            if not item.column and {item.name, items[-1].name} <= {"-", "*", "+"}:
                lines[item.first] = items[-1].name + lines[item.first][1:]
    elif position > note.body_start and _needs_blank_line(note, written[-1], opening):
        lines.insert(0, "")
    is_followed = position < note.root.stop and note.leaf_at(position).kind not in (
        "blank",
        "heading",
    )
    return Splice.insert(position, [*lines, *[""] * is_followed])


def replace(note: NoteText, old: str, new: str) -> Splice:
    """Replaces the one place where `old` occurs. Line endings need not match."""
    text, old = note.plain, "\n".join(split_lines(old))
    start = text.find(old) if old else -1
    if start < 0:
        advice = "`read` the note, and copy the text exactly."
        raise LaplasdError("not_found", f"`old` does not occur in {note.path}. {advice}")
    if text.find(old, start + 1) >= 0:
        advice = "Send more of the text around it."
        raise LaplasdError("ambiguous", f"`old` occurs more than once in {note.path}. {advice}")
    after = split_lines(text[:start] + new + text[start + len(old) :])
    first, gone, come = without_common_ends(note.lines, after)
    return Splice(first, first + len(gone), come)


def _section(note: NoteText, name: str) -> Block:
    heading = AnchorFinder(note.facts.outline()).heading(name.lstrip("# "))
    if heading is None:
        alike = [each for each in note.find("heading") if as_shown(each.name) == as_shown(name)]
        if len(alike) == 1 and as_shown(name):
            return alike[0].parent or note.root
        raise _no_heading(note, name)
    return note.leaf_at(heading.line - 1).parent or note.root


def _block_named(note: NoteText, name: str) -> Block:
    """Finds the outline block that serves as a heading, such as `- Meetings` or `- [[Tasks]]`."""

    def plain(text: str) -> str:
        return as_shown(text) or text.strip("#*:- \t\xa0")

    if found := [each for each in note.outline() if plain(note.lines[each.first]) == plain(name)]:
        return min(
            found, key=lambda block: sum(each.kind == block.kind for each in block.outwards())
        )
    raise _no_heading(note, name)


def _no_heading(note: NoteText, name: str) -> LaplasdError:
    names = [each.name for each in note.find("heading")[:MAX_CANDIDATES]]
    return LaplasdError(
        "not_found",
        f"{note.path} has no heading “{name}”. It has: {listed(names)}. "
        "To add a section, leave out `heading` and begin `append` with the new heading.",
        names,
    )


def listed(names: list[str]) -> str:
    return "; ".join(names) or "none"


def _needs_blank_line(note: NoteText, above: Block, new: Block) -> bool:
    if above.kind == "heading":  # follow the note's habit, where another heading shows one
        others = [h for h in note.find("heading") if h is not above and h.stop < note.root.stop]
        return not others or not note.lines[others[0].stop].strip()
    return (above.kind, new.kind) != ("row", "table")


def _indent_unit(tree: Tree) -> str | None:
    """Returns the indentation of the first nested list item."""
    return next(filter(None, map(tree.indent, tree.find("item"))), None)


def _reindented(draft: Tree, unit: str | None) -> list[str]:
    own = _indent_unit(draft)
    if not unit or not own or draft.find("fence"):
        return list(draft.lines)
    return [indent_of(line).replace(own, unit) + line.lstrip(" \t") for line in draft.lines]
