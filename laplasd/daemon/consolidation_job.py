"""Schedules the daily consolidation of the memory."""

import logging
import time

from laplasd.daemon.scheduled_job import ScheduledJob
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import consolidation
from laplasd.ops.read_context import ReadContext

log = logging.getLogger(__name__)

RETRY = 3600.0


def consolidation_job(vault: ServedVault) -> ScheduledJob:
    """Returns the job, not yet started. It leaves a read-only vault alone."""

    def consolidate_if_due() -> float | None:
        if (space := registry.space_at(vault.root)) and space.read_only:
            return None
        try:
            if not consolidation.seconds_until_due(vault.root, time.time()):
                consolidation.consolidate(ReadContext(vault, None), time.time())
            return consolidation.seconds_until_due(vault.root, time.time())
        except (LaplasdError, OSError) as error:
            log.warning("not consolidating: %s", error)
            return RETRY

    job = ScheduledJob("consolidation", consolidate_if_due)
    job.run_within(0)
    return job
