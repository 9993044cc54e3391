"""Answer the commonest queries without importing Typer, which takes longer than they do."""

from laplasd.cli import output, render, session

QUERIES = {
    "find": ("find", "query", render.hits),
    "show": ("expand", "entity", render.expanded),
    "why": ("recall_why", "entity", render.why),
    "links": ("links", "entity", render.links),
    "ask": ("route_recall", "query", render.routed),
}


def answer(arguments: list[str]) -> bool:
    """False, with nothing done, unless they are only words, `--json` and `--vault DIR`."""
    if not arguments or arguments[0] not in QUERIES:
        return False
    words = [word for word in arguments[1:] if word != "--json"]
    vault = None
    if "--vault" in words[:-1]:
        position = words.index("--vault")
        vault = words[position + 1]
        del words[position : position + 2]
    if not words or any(word.startswith("-") for word in words):
        return False
    run_query(arguments[0], words, vault, "--json" in arguments)
    return True


def run_query(
    command: str, words: list[str], vault: str | None, as_json: bool, **more: object
) -> None:
    name, key, renderer = QUERIES[command]
    output.show(
        session.ask(vault, name, {key: " ".join(words), "fresh": True, **more}), renderer, as_json
    )
