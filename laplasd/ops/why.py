"""The operation that tells why something was decided."""

from laplasd.ops.table import EVERYONE, Limit, OneEntity, operation
from laplasd_indexer import View
from laplasd_indexer.answers import WhyChain


class Why(OneEntity):
    depth: Limit = 6


@operation(transports=EVERYONE)
def recall_why(view: View, given: Why) -> WhyChain:
    """Explain why something was decided or believed, in its writer's own words, and what led to it.

    `reasons` are passages of its note, best first. `cards` are its ancestors, every parent before
    its child. `superseded_by` and `beside` hold what replaces or contradicts it or its ancestors.
    `suggested` edges are doubtful, and count only once a person confirms them.
    """
    return view.why(given.entity, given.depth)
