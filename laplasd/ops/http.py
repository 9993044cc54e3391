"""Operations that turn the HTTP server on and off, and `wait`, its long poll for changes."""

from typing import Annotated

from msgspec import Meta, Struct

from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.table import DAEMON, Name, Nothing, Parameters, operation

MAX_WAIT = 300


class Wait(Parameters):
    instance: Annotated[Name, Meta(description="The `instance` of an earlier answer.")] | None = (
        None
    )
    after: Annotated[int, Meta(ge=0, description="Default: the present revision.")] | None = None
    timeout: Annotated[float, Meta(ge=0, description="Seconds to wait, at most 300.")] = 25


class Waited(Struct):
    revision: int  # the last one that `paths` covers, which may be behind the index's
    paths: list[str]
    truncated: bool


@operation(transports=DAEMON)
def wait(vault: ServedVault, given: Wait) -> Waited:
    """Wait until the index moves past the revision `after`, and list the paths that changed.

    It returns after `timeout` seconds at the latest. If `instance` is not this run of the daemon,
    it returns at once with `truncated`, and the caller should read everything again.
    """
    if given.instance not in (None, vault.instance):
        return Waited(vault.index.revision, [], truncated=True)
    after = vault.index.revision if given.after is None else given.after
    return Waited(*vault.changes.since(after, min(given.timeout, MAX_WAIT)))


class HttpAddress(Struct):
    url: str
    origin: str
    token: str
    once: str  # an address without the token, which leads to `url` only once


@operation(effect="human write", transports=("socket",))
def serve_http(vault: ServedVault, given: Parameters) -> HttpAddress:
    """Turn the local HTTP server on, now and at later starts, and get its address and token."""
    assert vault.http
    http_access = vault.http.turn_on()
    origin, token = http_access.origin, http_access.token
    return HttpAddress(
        f"{origin}/#token={token}", origin, token, f"{origin}/open/{vault.http.ticket()}"
    )


@operation(effect="human write", transports=("socket",))
def stop_http(vault: ServedVault, given: Parameters) -> Nothing:
    """Turn the local HTTP server off, and forget its port and token."""
    assert vault.http
    vault.http.turn_off()
    return Nothing()
