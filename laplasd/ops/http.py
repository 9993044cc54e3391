"""Operations for clients that speak HTTP."""

from typing import Annotated

from msgspec import Meta, Struct

from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.table import DAEMON, Name, Nothing, Parameters, operation

MAX_WAIT = 300


class Wait(Parameters):
    instance: Name | None = None
    after: Annotated[int, Meta(ge=0)] | None = None
    timeout: Annotated[float, Meta(ge=0)] = 25


class Waited(Struct):
    revision: int  # the last one that `paths` covers, which may be behind the index's
    paths: list[str]
    truncated: bool


@operation(transports=DAEMON)
def wait(vault: ServedVault, given: Wait) -> Waited:
    """The paths that changed after a revision, as soon as there are any."""
    if given.instance not in (None, vault.instance):
        return Waited(vault.index.revision, [], truncated=True)
    after = vault.index.revision if given.after is None else given.after
    return Waited(*vault.changes.since(after, min(given.timeout, MAX_WAIT)))


class Served(Struct):
    url: str
    origin: str
    token: str
    once: str  # leads to `url`, one time


@operation(effect="human write", transports=("socket",))
def serve_http(vault: ServedVault, given: Parameters) -> Served:
    """Turn HTTP on, now and at every later start."""
    assert vault.http
    http_access = vault.http.turn_on()
    origin, token = http_access.origin, http_access.token
    return Served(f"{origin}/#token={token}", origin, token, f"{origin}/open/{vault.http.ticket()}")


@operation(effect="human write", transports=("socket",))
def stop_http(vault: ServedVault, given: Parameters) -> Nothing:
    """Turn HTTP off, and forget its port and token."""
    assert vault.http
    vault.http.turn_off()
    return Nothing()
