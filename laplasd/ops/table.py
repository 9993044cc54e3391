"""The table of operations: how one is declared, and how every transport calls it.

An operation is a function with the `@operation` decorator. Its first argument is the vault or, if
its parameters derive from `Read`, a `ReadContext` or a view. Those two are redacted for assistants.
"""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, structs
from rapidfuzz import fuzz, process

from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.read_context import ReadContext
from laplasd_indexer import QueryError, View
from laplasd_indexer.results import MAX_ROWS

Effect = Literal["read", "stream write", "note write", "human write"]
Tier = Literal["deterministic", "conditional", "mixed", "non-deterministic"]
# A command with no daemon calls in its own process. MCP comes through the socket or a command.
Transport = Literal["socket", "http", "command", "mcp"]

DAEMON: tuple[Transport, ...] = ("socket", "http")
PEOPLE: tuple[Transport, ...] = (*DAEMON, "command")
EVERYONE: tuple[Transport, ...] = (*PEOPLE, "mcp")

Name = Annotated[str, Meta(min_length=1, max_length=4096, pattern="^[^\0]*$")]
Count = Annotated[int, Meta(ge=0, le=MAX_ROWS)]
Limit = Annotated[int, Meta(ge=0)]  # the answer stops at MAX_ROWS, and `total` says so
Now = Annotated[
    str,
    Meta(max_length=64, description="An ISO time from which relative dates count. Default: now."),
]

METHOD_NOT_FOUND = -32601

_SURROGATE = re.compile("[\ud800-\udfff]")


class Parameters(Struct, kw_only=True, forbid_unknown_fields=True):
    """The parameters that every operation takes."""

    by_assistant: bool = False  # the MCP server sets it on every call; it only takes rights away


class Read(Parameters, kw_only=True):
    """The parameters of an operation that reads the index, now or in the past."""

    fresh: bool = False
    at: Name | None = None


class OneEntity(Read):
    entity: Name


class Nothing(Struct):
    pass


@dataclass(frozen=True)
class Operation:
    """An operation's function, with the types and rights that each transport needs to know."""

    name: str
    summary: str
    parameters: type[Parameters]
    result: type[Struct]
    effect: Effect
    tier: Tier
    transports: tuple[Transport, ...]
    takes: type  # the type of the first argument of `run`
    run: Callable[[Any, Any], Struct]

    @property
    def reads_index(self) -> bool:
        return issubclass(self.parameters, Read)


OPERATIONS: dict[str, Operation] = {}

Handler = TypeVar("Handler", bound=Callable[[Any, Any], Struct])


def operation(
    effect: Effect = "read",
    tier: Tier = "deterministic",
    transports: tuple[Transport, ...] = PEOPLE,
) -> Callable[[Handler], Handler]:
    """Enters a function in the table, with its own name, docstring and annotated types."""

    def register(run: Handler) -> Handler:
        takes, parameters, result = inspect.get_annotations(run).values()
        summary = inspect.getdoc(run) or ""
        OPERATIONS[run.__name__] = Operation(
            run.__name__, summary, parameters, result, effect, tier, transports, takes, run
        )
        return run

    return register


def call(vault: ServedVault, name: str, given: object, transport: Transport) -> dict[str, Any]:
    """Checks the caller's rights and parameters, and runs an operation. Raises `LaplasdError`."""
    by_assistant = isinstance(given, dict) and given.get("by_assistant")
    chosen = _operation(name, "mcp" if by_assistant else transport)
    parameters = _parameters(chosen, given)
    try:
        return _run(vault, chosen, parameters, transport)
    except QueryError as error:
        caveat = "" if vault.index.ready else " The first index is still being built."
        raise LaplasdError(error.code, f"{error}{caveat}", error.candidates) from error


def _run(
    vault: ServedVault, chosen: Operation, parameters: Parameters, transport: Transport
) -> dict[str, Any]:
    if not isinstance(parameters, Read):
        if chosen.effect != "read":
            vault.flush_file_events()
        result = chosen.run(vault, parameters)
        return _envelope(result, vault, vault.index.revision, vault.index.ready)
    if parameters.fresh or parameters.at or transport == "command":
        vault.catch_up()
    now = read_now(getattr(parameters, "now", None)) if parameters.at else None
    context = ReadContext(vault, parameters.at, by_assistant=parameters.by_assistant, now=now)
    if chosen.takes is View:
        with context.view() as view:
            return _envelope(chosen.run(view, parameters), vault, view.revision, view.ready)
    revision, ready = vault.index.revision, vault.index.ready
    return _envelope(chosen.run(context, parameters), vault, revision, ready)


def read_now(given: str | None) -> datetime:
    """Parses the `now` parameter, or reads the clock if it was left out.

    A time without a zone is local. Raises `LaplasdError` for text that is no ISO time.
    """
    try:
        now = datetime.fromisoformat(given.strip()) if given else datetime.now()
    except ValueError:
        now = None
    if now is None or not 1970 <= now.year < 2999:
        raise LaplasdError("invalid", f"`now` is “{given}”. Write it as 2026-03-06T09:30.")
    return now


def encode(message: object) -> bytes:
    """Returns a result or an error as JSON."""
    try:
        return msgspec.json.encode(message)
    except UnicodeEncodeError:  # a file name that is not UTF-8
        return msgspec.json.encode(_without_surrogates(msgspec.to_builtins(message)))


def _without_surrogates(value: Any) -> Any:
    if isinstance(value, dict):
        return {_without_surrogates(key): _without_surrogates(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_without_surrogates(each) for each in value]
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _envelope(result: Struct, vault: ServedVault, revision: int, ready: bool) -> dict[str, Any]:
    """Adds the keys that every result has."""
    return {
        "instance": vault.instance,
        "revision": revision,
        "ready": ready,
        **{key: value for key, value in structs.asdict(result).items() if value is not UNSET},
    }


def _operation(name: str, transport: Transport) -> Operation:
    if name not in OPERATIONS:
        meant = process.extractOne(name[:100], list(OPERATIONS), scorer=fuzz.ratio, score_cutoff=70)
        advice = (
            f"Did you mean `{meant[0]}`?"
            if meant
            else f"There are: {', '.join(sorted(OPERATIONS))}."
        )
        raise LaplasdError(
            "not_found", f"`{name[:100]}` is not an operation. {advice}", number=METHOD_NOT_FOUND
        )
    if transport not in (transports := OPERATIONS[name].transports):
        message = "needs the daemon. Run `laplasd start`"
        if transport == "mcp":
            message = "is for the person alone. Ask them to call it"
        elif transport != "command" or "socket" not in transports:
            message = f"is not offered over {transport}. See docs/protocol.md"
        raise LaplasdError("forbidden", f"`{name}` {message}.")
    return OPERATIONS[name]


def _parameters(chosen: Operation, given: object) -> Parameters:
    """Validates the parameters. A null counts as a parameter that was left out."""
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if value is not None}
    try:
        return msgspec.convert(given if given not in (None, []) else {}, chosen.parameters)
    except msgspec.ValidationError as error:
        message = f"{str(error).replace('`$.', '`')}. {_advice(chosen, str(error))}"
        raise LaplasdError("invalid", message) from error


def _advice(chosen: Operation, error: str) -> str:
    fields = structs.fields(chosen.parameters)
    for field in fields:
        if f"`$.{field.encode_name}" in error and (
            choices := re.findall(r"'([\w-]+)'", str(field.type))
        ):
            return f"Choose from: {', '.join(choices)}."
    names = ", ".join(field.encode_name for field in fields if field.name != "by_assistant")
    return f"`{chosen.name}` takes {f'these, by name: {names}' if names else 'no parameters'}."
