"""Runs the commonest commands without importing Typer, which takes longer than they do."""

from laplasd.cli import (
    output,
    render,
    render_history,
    render_search,
    render_status,
    render_why,
    session,
)

QUERIES = {
    "find": ("find", "query", render_search.hits),
    "show": ("expand", "entity", render.expanded),
    "why": ("recall_why", "entity", render_why.why),
    "links": ("links", "entity", render.links),
    "log": ("history", "entity", render_history.log),
    "blame": ("blame", "entity", render_history.blame),
    "ask": ("route_recall", "query", render_search.routed),
}
REPORTS = {
    "status": (render_status.status, {}),
    "index": (render_status.indexed, {"fresh": True}),
    "commit": (render_status.committed, {}),
}


def answer(arguments: list[str]) -> bool:
    """Runs a simple command line, or returns False if Typer has to parse it.

    A simple one is a command in `QUERIES` or `REPORTS`, with no option but `--json`, `--vault` and
    `--at`.
    """
    if len(arguments) == 2 and arguments[0] == "verify" and not arguments[1].startswith("-"):
        from laplasd.cli.verifying import verify

        verify(arguments[1], as_json=False)
    if not arguments or arguments[0] not in (*QUERIES, *REPORTS):
        return False
    words = [word for word in arguments[1:] if word != "--json"]
    vault = _take(words, "--vault")
    at = _take(words, "--at") if arguments[0] in QUERIES else None
    if bool(words) != (arguments[0] in QUERIES) or any(word.startswith("-") for word in words):
        return False
    if words:
        run_query(arguments[0], words, vault, "--json" in arguments, at=at)
    else:
        run_report(arguments[0], vault, "--json" in arguments)
    return True


def _take(words: list[str], option: str) -> str | None:
    """Removes an option and its value from `words`, and returns the value."""
    if option not in words[:-1]:
        return None
    position = words.index(option)
    del words[position]
    return words.pop(position)


def run_report(command: str, vault: str | None, as_json: bool) -> None:
    """Runs and prints one of `REPORTS`, the commands that take no words."""
    renderer, parameters = REPORTS[command]
    output.show(session.ask(vault, command, dict(parameters)), renderer, as_json)


def run_query(
    command: str, words: list[str], vault: str | None, as_json: bool, **more: object
) -> None:
    """Runs and prints one of `QUERIES`, with `more` as further parameters of its operation."""
    name, key, renderer = QUERIES[command]
    result = session.ask(
        vault, name, {key: " ".join(words) if words else None, "fresh": True, **more}
    )
    output.show(result, renderer, as_json)
    if not result["ready"]:
        output.say("The first index is still being built, so this may be incomplete.")
