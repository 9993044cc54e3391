"""The operation that tells why something was decided."""

from laplasd.ops.table import EVERYONE, Limit, OneEntity, operation
from laplasd_indexer.graph.why import WhyChain
from laplasd_indexer.index.view import InternalView


class Why(OneEntity):
    depth: Limit = 6


@operation(transports=EVERYONE)
def recall_why(view: InternalView, given: Why) -> WhyChain:
    """Why something was decided or believed: what it came out of, every parent before its child.

    It follows only links that someone recorded, so an empty chain means none was. `beside` holds
    what contradicts or replaces a member of the chain.
    """
    return view.why(given.entity, given.depth)
