"""The commands that answer from the notes: `find`, `ask` and `why`."""

import re

from laplasd.cli.output import BOLD, CYAN, DIM, YELLOW, Lines, Result, paint
from laplasd.cli.render import (
    count,
    local_time,
    place,
    quoted_argument,
    relation_line,
    think_line,
    title,
)
from laplasd.cli.table import Option, shows

Told = set[tuple[str, int]]  # the paths and lines that a trail has shown

WIDTH = 88
NEAREST = 3  # passages to show when none answers

_GUESSES = {"typo": "are spelled nearly so", "inside": "have them inside longer words"}
_LINK = r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])"


@shows(
    Option("QUERY...", "Words, a question, or operators such as tag:. Put `--` before -unwanted."),
    Option("-k --limit", "The most hits to list."),
    Option("--offset", "How many hits to skip."),
    Option("--sort", "The order: relevance, newest, oldest or path."),
    Option("--mode", "lexical searches by words, and hybrid also by meaning."),
    Option("--deleted", "Search the text that you have deleted."),
    Option(
        "--wait --no-wait",
        "Wait for a first index that is still being built.",
        key="fresh",
        default=True,
    ),
)
def find(result: Result) -> Lines:
    """Search your notes, best match first."""
    for hit in result["cards"]:
        heading = f" › {hit['heading']}" if hit["heading"] not in (None, hit["label"]) else ""
        where = _page(hit["found_in"], hit) if hit["page"] else None
        if now := hit.get("current_path"):  # only the text is deleted, and not its note
            hit = hit | {"flags": ["deleted text"]}
            where = f"{place(hit)} (now {now})" if now != hit["path"] else None
        yield f"{title(hit)}{heading}  {where or place(hit, 'found_in')}"
        text = hit["snippet"]
        for start, end in reversed(hit["highlights"]):
            text = text[:start] + paint(text[start:end], YELLOW) + text[end:]
        if text.strip():
            yield f"    {text.strip()}"
        if "at" in hit:
            yield paint(f"    {deleted_hit(hit)}", DIM)
    if not result["cards"]:
        yield "Nothing found."
    elif guess := _GUESSES.get(result["cards"][0]["matched"]):
        yield paint(f"No note has just those words. These {guess}.", DIM)
    yield from (paint(notice, YELLOW) for notice in result["notices"])


def deleted_hit(hit: Result) -> str:
    """Says when a hit of `find --deleted` was deleted, and which command brings it back."""
    path = hit.get("current_path") or hit["path"]
    argument = quoted_argument(f"./{path}" if path.startswith("-") else path)
    restore = f"laplasd restore {argument} --at {hit['at'][:7]}"
    if hit.get("current_path"):
        restore += " --lines {}-{}".format(*hit["lines"])
    return f"Deleted on {local_time(hit['deleted_by']['time']):%Y-%m-%d}. Bring it back: {restore}"


@shows(
    Option("QUESTION...", "A question, such as: what did I write last week?", key="query"),
    operation="route_recall",
)
def ask(result: Result) -> Lines:
    """Ask in plain words, and get the lines of your notes that answer."""
    if not result["answered"]:
        yield paint("Your notes do not seem to say.", BOLD)
    yield from (paint(notice, YELLOW) for notice in result["notices"])
    rows = result["rows"] if result["answered"] or result["operator"] == "recent" else []
    is_chain = result["operator"] == "recall_why"  # a chain follows the reasons in words
    yield from () if is_chain else rows
    passages = [] if result["tasks"] else result["passages"]
    shown = passages[: result["shown"] if result["answered"] else NEAREST]
    if shown and not result["answered"]:
        yield from ("", paint("The nearest passages are:", DIM))
    for passage in shown:
        where = place(passage) if not passage["page"] else _page(passage["path"], passage)
        flags = (paint(f"[{flag}]", YELLOW) for flag in passage["flags"])
        day = passage["date"] if passage["date"] and passage["date"] not in passage["path"] else ""
        yield "  ".join(filter(None, (where, day, *flags)))
        yield from (f"  {line}" for line in passage["text"].expandtabs(2).split("\n"))
    yield from rows if is_chain else ()
    more = len(passages) - len(shown)
    rest = f" {count(more, 'more passage')} with --json." if more else ""
    if result["answered"] and result["subject"]:
        yield f"The whole story: laplasd why {quoted_argument(result['subject'])}"
    by = f"{'Answered' if result['answered'] else 'Searched'} by {result['operator']}"
    yield paint(f"{by}{', ranked by meaning' * (result['ranked_by'] == 'meaning')}.{rest}", DIM)


def _page(path: str, row: Result) -> str:
    return paint(", ".join(filter(None, (path, row.get("part")))), DIM)


@shows(
    Option("SUBJECT...", "Any words, or a note's name, alias, id or path.", key="entity"),
    Option("--depth", "How many steps back to follow a note's stated reasons."),
    operation="recall_why",
)
def why(result: Result) -> Lines:
    """Show what was decided about a subject, and the dated steps that led to it."""
    root, steps = result["entity"], result["trail"]
    told = {(s["path"], n) for s in steps for n in range(s["line"], s["end_line"] + 1)}
    yield f"{_heading(root)}  {place(root)}" if root else paint(result["subject"], BOLD)
    for successor in result["superseded_by"]:
        yield f"{paint('Superseded by', YELLOW)} {_heading(successor)}  {place(successor)}"
        yield from _passages(_untold(successor["reasons"][:1], told), "    ")
    yield from _decision(result)
    if steps or not (result["edges"] or result["reasons"] or result["superseded_by"]):
        yield from (paint(notice, YELLOW) for notice in result["notices"])
    yield from _time_line(steps, result["reversed"])
    if root:
        yield from _chain(result, root, told)


def _decision(result: Result) -> Lines:
    """Quotes the decision that stands, or else the last one that was reversed."""
    steps = result["trail"]
    undone = [step for step in steps if step["key"] in result["reversed"]]
    standing = [step for step in steps if step["key"] == result["stands"]]
    for step in standing or undone[-1:]:
        said = f"Decided on {step['date']}" if step["date"] else "Decided"
        if not standing:
            said += paint(", and later reversed", YELLOW)
        elif own := [each for each in undone if each["reversed_by"] in (step["key"], None)]:
            day = own[-1]["date"]
            earlier = f"the decision of {day}" if day else "an earlier decision"
            said += paint(f". This reversed {earlier}", YELLOW)
        yield f"{said}:"
        yield from (paint(line, BOLD) for line in _quoted(step["gist"], "  "))


def _time_line(steps: list[Result], undone: list[str]) -> Lines:
    yield from [""] if steps else ()
    for step in steps:
        about = (
            step["date"] or "undated",
            paint(step["role"], CYAN),
            paint("[reversed]", YELLOW) if step["key"] in undone else "",
            _page(step["path"], step) if step["page"] else place(step),
        )
        yield f"{'●' if step['stated'] else '○'} {'  '.join(filter(None, about))}"
        text = re.sub(r"(?m)^(?: ?>)+ ?", "", step["text"])  # a quote's marks, as lines are joined
        text = step["gist"] if step["gist"].startswith(f"{step['heading']} › ") else text
        yield from _quoted(text, "  " if step is steps[-1] else "│ ")
    if not all(step["stated"] for step in steps):
        yield paint("○ is read from the words, and ● is stated in a link or a record.", DIM)


def _chain(result: Result, root: Result, told: Told) -> Lines:
    """Shows a note's reasons that the trail lacks, its ancestors, and what stands beside them."""
    reasons = _untold(result["reasons"], told)
    successors = result["superseded_by"]
    yield from [""] if told and (reasons or result["edges"]) else ()
    if reasons and (successors or told):
        yield "Its own reasons were:" if successors else "Its own reasons:"
    yield from _passages(reasons, "  ")
    if told and result["edges"]:
        yield _heading(root)
    yield from _tree(result, told)
    if result["truncated"]:
        yield "The chain goes on. Raise --depth to see more."
    shown = {(each["id"], root["id"]) for each in successors}
    beside = [row for row in result["beside"] if (row["source"], row["target"]) not in shown]
    if notes := [*map(relation_line, beside), *map(think_line, result["thinks"])]:
        yield from ("", *notes)
    for each in result["suggested"]:
        edge = f"{each['child_label']} {paint(each['key'], CYAN)} {each['parent_label']}"
        yield from ("", f"Perhaps: {edge}  {place(each)}", *_quoted(each["quote"], "  "))
        yield paint(f"  If so: laplasd review {quoted_argument(each['item'])} accept", DIM)


def _tree(result: Result, told: Told) -> Lines:
    """Draws the tree of ancestors. One that was drawn already is named, but not opened again."""
    members = {card["id"]: card for card in (result["entity"], *result["cards"])}
    edges: dict[str, list[Result]] = {}
    for edge in result["edges"]:
        edges.setdefault(edge["child"], []).append(edge)

    def branches(child: str, indent: str) -> list[tuple[Result, str, bool]]:
        return [(edge, indent, not n) for n, edge in enumerate(reversed(edges.get(child, [])))]

    drawn, waiting = {result["entity"]["id"]}, branches(result["entity"]["id"], "")
    said = " ".join(" ".join(each["text"] for each in result["reasons"]).split())
    while waiting:
        edge, indent, is_last = waiting.pop()
        parent, is_new = members[edge["parent"]], edge["parent"] not in drawn
        name = _heading(parent, edge["date"]) if is_new else f"{parent['label']}  (see above)"
        key = paint(edge["key"], CYAN)
        yield f"{indent}{'└─' if is_last else '├─'} {key} {name}  {place(edge)}"
        indent += "   " if is_last else "│  "
        below = branches(parent["id"], indent) if is_new else []
        margin = indent + ("│ " if below else "  ")
        if edge["origin"] == "prose" and edge["quote"] not in said:
            yield from _quoted(edge["quote"], margin)
        if is_new:
            reasons = _untold(parent["reasons"][:1], told)
            said += " ".join(" ".join(each["text"] for each in reasons).split())
            yield from _passages(reasons, margin)
            drawn.add(parent["id"])
            waiting += below


def _untold(passages: list[Result], told: Told) -> list[Result]:
    return [each for each in passages if (each["path"], each["line"]) not in told]


def _heading(card: Result, linked: str | None = None) -> str:
    """Names an entity. A decision shows its title and status, as its file may be just a number."""
    status = card.get("status")
    if status is None:
        return title(card, linked)
    about = ", ".join(filter(None, (card["type"], None if status in card["flags"] else status)))
    return title(card | {"label": card["title"], "type": about}, linked)


def _passages(passages: list[Result], margin: str) -> Lines:
    for passage in passages:
        *lines, last = _quoted(passage["text"], margin)
        yield from (*lines, f"{last}  {place(passage)}")


def _quoted(markdown: str, margin: str) -> list[str]:
    """Wraps a quotation, with links reduced to their labels and list items kept apart."""
    import textwrap

    text = re.sub(_LINK, r"\1\2", markdown)
    text = re.sub(r"\A\s*[-*+] |\*\*|\n[ \t]*(?:id|collapsed|visibility):: .*", "", text.strip())
    items = re.split(r"\n\s*(?=(?:[-*+]|\d+[.)]) )", f"“{text}”")
    width = max(40, WIDTH - len(margin))
    return [
        margin + line
        for item in items
        for line in textwrap.wrap(" ".join(item.split()), width, subsequent_indent=" ")
    ]
