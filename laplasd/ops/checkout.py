"""The operation with which an assistant's connection moves to another space."""

from typing import Annotated

from msgspec import Meta

from laplasd.device import registry
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.packs import SpaceRow, known_spaces
from laplasd.ops.table import Name, Parameters, operation


class Checkout(Parameters):
    space: Annotated[Name, Meta(description="A name or path from `list_spaces`.")]


@operation(transports=("mcp",))
def checkout(vault: ServedVault, given: Checkout) -> SpaceRow:
    """Send this connection's later calls to another vault or mounted pack. It changes no file."""
    path = registry.space_named(given.space).path
    return next(space for space in known_spaces(path).spaces if space.current)
