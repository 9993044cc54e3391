"""Random edits to a note of templated meetings, in which every line says where it belongs.

A line such as `- tea =3f2a <9bc1.Actions` has the id `3f2a`, and belongs under the heading
`### Actions` of the meeting `9bc1`. So a merged note can be checked with no knowledge of the merge.
"""

import re

import yaml

from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.formats import merge_content

WORDS = ["rice", "plumber", "ferry", "walrus", "Monday", "garden", "invoice", "bicycle", "tea"]
LISTS = ("Present", "Actions")
TABLE = ["| What | Cost |", "|---|---|"]


def merge_note(base, mine, theirs, path="n.md", keep="mine"):
    """Returns the merged bytes, and whether there is a conflict."""
    resolver = Resolver(keep)
    return merge_content(path, base, mine, theirs, resolver), bool(resolver.disputes)


def new_note(rng):
    lines = ["---", "tags:", "  - meetings", "---", "# Meetings"]
    return lines + _meeting(rng) + _meeting(rng)


def edited(rng, lines):
    """Returns the lines after one edit."""
    lines = list(lines)
    meetings, items = _starting(lines, "## "), _starting(lines, "- ")
    kind = rng.choice(["meeting", "tag", "key", "move meeting", "cut meeting", *["other"] * 12])
    if kind == "meeting" or not meetings:
        at = rng.choice([len(lines), *(n - 1 for n in meetings[:1])])
        lines[at:at] = _meeting(rng)
    elif kind == "tag":
        lines.insert(lines.index("tags:") + 1, f"  - t{_id(rng)}")
    elif kind == "key":
        lines.insert(lines.index("---", 1), f"k{_id(rng)}: {rng.choice(WORDS)}")
    elif kind.endswith("meeting"):
        start = rng.choice(meetings) - 1
        block = _take(lines, start, next((n - 1 for n in meetings if n - 1 > start), len(lines)))
        at = rng.choice([len(lines), *(n - 1 for n in _starting(lines, "## "))])
        lines[at:at] = block if kind == "move meeting" else []
    else:
        _edit_inside(rng, lines, items)
    return lines


def _edit_inside(rng, lines, items):
    kind = rng.choice(["item", "item", "row", "child", "property", "reword", "move", "cut"])
    places = _places(lines)
    if kind in ("item", "row") or not items:
        is_row = kind == "row"
        spots = [
            n
            for n, line in enumerate(lines)
            if (line.startswith("| ") and line != TABLE[0] if is_row else line[4:] in LISTS)
        ]
        for at in rng.sample(spots, min(len(spots), 1)):
            text = _text(rng, places[at] if is_row else f"{places[at]}.{lines[at][4:]}")
            at = at + 1 if is_row or rng.random() < 0.5 else _end(lines, at, ("- ", "\t", "  "))
            lines.insert(at, f"| {text} | 1 |" if is_row else f"- {text}")
        return
    at = rng.choice(items)
    end, (own,) = _end(lines, at, ("\t", "  ")), own_ids([lines[at]])
    if kind == "child":
        lines.insert(end, f"\t- {_text(rng, own)}")
    elif kind == "property":
        lines.insert(at + 1, f"  p{_id(rng)}:: {_text(rng, own)}")
    elif kind == "reword":
        lines[at] += f" {rng.choice(WORDS)}{_id(rng)}"
    else:
        siblings = [n for n in items if n < at and places[n] == places[at]]
        block = _take(lines, at, end)
        if kind == "move":
            at = rng.choice(siblings or [at])
            lines[at:at] = block


def own_ids(lines):
    return [found[1] for line in lines if (found := re.search(r" =(\w+)", line))]


def misplaced(lines):
    """Returns the lines that are not where they say they belong, or that break their block.

    An item that was deleted, with a new one written in its place, looks just like one that was
    reworded. So children whose own item is gone may stand under another.
    """
    ids = set(own_ids(lines))
    assert isinstance(yaml.safe_load("\n".join(lines[1 : lines.index("---", 1)]))["tags"], list)
    wrong, seen = [], set()
    for n, (line, place) in enumerate(zip(lines, _places(lines), strict=True)):
        wanted = re.search(r" <([\w.]+)", line)
        is_repeated = line.startswith(("###", *TABLE)) and (place, line) in seen
        is_loose_row = wanted and line.startswith("|") and not lines[n - 1].startswith("|")
        is_late_property = "::" in line and lines[n - 1].startswith("\t")
        is_orphan = wanted and line[0] in " \t" and wanted[1] not in ids
        if (
            (wanted and wanted[1] != place and not is_orphan)
            or is_repeated
            or is_loose_row
            or is_late_property
        ):
            wrong.append(line)
        seen.add((place, line))
    return wrong


def _places(lines):
    """Names, for each line, the block that it stands in."""
    places, meeting, part, item = [], "", "", ""
    for line in lines:
        if line.startswith("## "):
            meeting, part, item = own_ids([line])[0], "", ""
        elif line.startswith("### "):
            part, item = f"{meeting}.{line[4:]}", ""
        elif line.startswith("- "):
            item = own_ids([line])[0]
        places.append(meeting if line[:1] == "#" else item if line[:1] in ("\t", " ") else part)
    return places


def _meeting(rng):
    own = _id(rng)
    lines = ["", f"## {rng.choice(WORDS)} ={own}"]
    for name in LISTS:
        lines += ["", f"### {name}", f"- {_text(rng, f'{own}.{name}')}"]
    return [*lines, "", "### Costs", "", *TABLE, f"| {_text(rng, f'{own}.Costs')} | 1 |"]


def _text(rng, place):
    return f"{' '.join(rng.sample(WORDS, 2))} ={_id(rng)} <{place}"


def _id(rng):
    return f"{rng.getrandbits(40):010x}"


def _starting(lines, prefix):
    return [n for n, line in enumerate(lines) if line.startswith(prefix)]


def _end(lines, start, prefixes):
    return next(
        (n for n in range(start + 1, len(lines)) if not lines[n].startswith(prefixes)), len(lines)
    )


def _take(lines, start, end):
    block, lines[start:end] = lines[start:end], []
    return block
