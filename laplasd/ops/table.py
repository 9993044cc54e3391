"""What an operation declares, and the one way in which any transport calls it."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct, structs
from rapidfuzz import fuzz, process

from laplasd.errors import Failure
from laplasd.vault import Vault
from laplasd_indexer import QueryError

Effect = Literal["read", "stream write", "human write"]
Tier = Literal["deterministic", "conditional", "mixed", "non-deterministic"]
Transport = Literal["socket", "command"]  # a command with no daemon calls in its own process

METHOD_NOT_FOUND = -32601

_SURROGATE = re.compile("[\ud800-\udfff]")


class Parameters(Struct, kw_only=True, forbid_unknown_fields=True):
    pass


class Read(Parameters, kw_only=True):
    """The parameters of an operation that takes a `View` instead of the `Vault`."""

    fresh: bool = False


class Nothing(Struct):
    pass


@dataclass(frozen=True)
class Operation:
    name: str
    summary: str
    parameters: type[Parameters]
    result: type[Struct]
    effect: Effect
    tier: Tier
    transports: tuple[Transport, ...]
    run: Callable[[Any, Any], Struct]

    @property
    def reads_index(self) -> bool:
        return issubclass(self.parameters, Read)


OPERATIONS: dict[str, Operation] = {}

Handler = TypeVar("Handler", bound=Callable[[Any, Any], Struct])


def operation(
    effect: Effect = "read",
    tier: Tier = "deterministic",
    transports: tuple[Transport, ...] = ("socket", "command"),
) -> Callable[[Handler], Handler]:
    """The name, summary, parameters and result come from the function itself."""

    def register(run: Handler) -> Handler:
        _, parameters, result = inspect.get_annotations(run).values()
        summary = inspect.getdoc(run) or ""
        OPERATIONS[run.__name__] = Operation(
            run.__name__, summary, parameters, result, effect, tier, transports, run
        )
        return run

    return register


def call(vault: Vault, name: str, given: object, transport: Transport) -> dict[str, Any]:
    """Raises `Failure`."""
    chosen = _operation(name, transport)
    parameters = _parameters(chosen, given)
    if not isinstance(parameters, Read):
        result = chosen.run(vault, parameters)
        return _envelope(result, vault, vault.index.revision, vault.index.ready)
    if parameters.fresh or transport == "command":
        vault.catch_up()
    with vault.index.view() as view:
        try:
            return _envelope(chosen.run(view, parameters), vault, view.revision, view.ready)
        except QueryError as error:
            caveat = "" if view.ready else " The first index is still being built."
            raise Failure(error.code, f"{error}{caveat}", error.candidates) from error


def encode(message: object) -> bytes:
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


def _envelope(result: Struct, vault: Vault, revision: int, ready: bool) -> dict[str, Any]:
    return {
        "instance": vault.instance,
        "revision": revision,
        "ready": ready,
        **structs.asdict(result),
    }


def _operation(name: str, transport: Transport) -> Operation:
    if name not in OPERATIONS:
        meant = process.extractOne(name[:100], list(OPERATIONS), scorer=fuzz.ratio, score_cutoff=70)
        advice = (
            f"Did you mean `{meant[0]}`?"
            if meant
            else f"There are: {', '.join(sorted(OPERATIONS))}."
        )
        raise Failure(
            "not_found", f"`{name[:100]}` is not an operation. {advice}", number=METHOD_NOT_FOUND
        )
    if transport not in OPERATIONS[name].transports:
        raise Failure("forbidden", f"`{name}` needs the daemon. Run `laplasd start`.")
    return OPERATIONS[name]


def _parameters(chosen: Operation, given: object) -> Parameters:
    """Null stands for a parameter left out."""
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if value is not None}
    try:
        return msgspec.convert(given if given not in (None, []) else {}, chosen.parameters)
    except msgspec.ValidationError as error:
        names = ", ".join(field.encode_name for field in structs.fields(chosen.parameters))
        message = (
            f"{error}. `{chosen.name}` takes "
            f"{f'these, by name: {names}' if names else 'no parameters'}."
        )
        raise Failure("invalid", message) from error
