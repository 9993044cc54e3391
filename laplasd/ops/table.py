"""The table of operations: how one is declared, and how every transport calls it.

An operation is a function with the `@operation` decorator. Its first argument is the vault, or else
a `ReadContext` or a view, which are redacted for assistants. The others are its parameters, and one
called `given` stands for all the fields of its type. A write that returns a `Change` only plans it.
"""

import inspect
import re
from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar, cast

import msgspec
from msgspec import NODEFAULT, UNSET, Meta, Struct, structs
from rapidfuzz import fuzz, process

from laplasd.changes import making
from laplasd.changes.change import Change
from laplasd.changes.receipt import Receipt
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.read_context import ReadContext
from laplasd_indexer import QueryError, View
from laplasd_indexer.results import MAX_ROWS

Effect = Literal["read", "stream write", "note write", "human write"]
Tier = Literal["deterministic", "conditional", "mixed", "non-deterministic"]
# A command with no daemon calls in its own process. MCP comes through the socket or a command.
Transport = Literal["socket", "http", "command", "mcp"]
Transports = tuple[Transport, ...]

DAEMON: Transports = ("socket", "http")
PEOPLE: Transports = (*DAEMON, "command")
EVERYONE: Transports = (*PEOPLE, "mcp")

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


class Nothing(Struct):
    pass


class Operation:
    """An operation's function, with the types and rights that each transport needs to know."""

    def __init__(
        self, function: Callable[..., Any], effect: Effect, tier: Tier, transports: Transports
    ) -> None:
        self.name, self.summary = function.__name__, inspect.getdoc(function) or ""
        self.effect, self.tier, self.transports = effect, tier, transports
        self._function, signature = function, inspect.signature(function)
        first, *rest = signature.parameters.values()
        self.takes: type = first.annotation
        self.reads_index = effect == "read" and self.takes is not ServedVault
        self.only_plans = signature.return_annotation is Change
        self.result: type[Struct] = Receipt if self.only_plans else signature.return_annotation
        self._names = [each.name for each in rest]
        self.parameters = _parameters_type(
            self.name, rest, Read if self.reads_index else Parameters
        )

    def run(self, subject: object, given: Parameters) -> Any:
        values = (given if name == "given" else getattr(given, name) for name in self._names)
        return self._function(subject, *values)


def _parameters_type(
    name: str, declared: list[inspect.Parameter], base: type[Parameters]
) -> type[Parameters]:
    """Returns the type that validates a function's arguments. One such as `as_` is sent as `as`."""
    base = next((each.annotation for each in declared if each.name == "given"), base)
    fields = [
        (each.name, each.annotation, NODEFAULT if each.default is each.empty else each.default)
        for each in declared
        if each.name != "given"
    ]
    title = name.title().replace("_", "") + "Request"
    made = msgspec.defstruct(title, fields, bases=(base,), rename=lambda key: key.rstrip("_"))
    return cast(type[Parameters], made)


OPERATIONS: dict[str, Operation] = {}

Handler = TypeVar("Handler", bound=Callable[..., Struct | Change])


def operation(
    effect: Effect = "read", tier: Tier = "deterministic", transports: Transports = PEOPLE
) -> Callable[[Handler], Handler]:
    """Enters a function in the table, with its own name, docstring and annotated types."""

    def register(function: Handler) -> Handler:
        OPERATIONS[function.__name__] = Operation(function, effect, tier, transports)
        return function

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
        result = _act(chosen, ReadContext(vault, by_assistant=parameters.by_assistant), parameters)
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


def _act(chosen: Operation, caller: ReadContext, given: Parameters) -> Any:
    """Runs an operation in the present, and makes the change that it plans, if it plans one."""
    if not chosen.only_plans:
        return chosen.run(caller if chosen.takes is ReadContext else caller.vault, given)
    author, folders = getattr(given, "author", None), getattr(given, "write_in", ())
    with making.write_lock(caller.vault):
        with caller.view() if chosen.takes is View else nullcontext(caller) as subject:
            change = chosen.run(subject, given)
        return making.make(caller, change, author, folders)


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
