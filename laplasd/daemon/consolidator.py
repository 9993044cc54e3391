"""The clock that consolidates once a day."""

import logging
import time

from laplasd.daemon.clock import Clock
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import consolidation
from laplasd.ops.read_context import ReadContext

log = logging.getLogger(__name__)

RETRY = 3600.0


def consolidation_clock(vault: ServedVault) -> Clock:
    def job() -> float | None:
        if (space := registry.space_at(vault.root)) and space.read_only:
            return None
        try:
            if not consolidation.seconds_until_due(vault.root, time.time()):
                consolidation.consolidate(ReadContext(vault, None), time.time())
            return consolidation.seconds_until_due(vault.root, time.time())
        except (LaplasdError, OSError) as error:
            log.warning("not consolidating: %s", error)
            return RETRY

    clock = Clock("consolidation", job)
    clock.run_within(0)
    return clock
