"""Keeps each opt-in inferred layer up to date in the background."""

import threading
from functools import partial

from laplasd.daemon.scheduled_job import ScheduledJob
from laplasd.errors import LaplasdError
from laplasd.inferred.consent import LayerName
from laplasd.inferred.served_vault import ServedVault

RETRY_FAILING = 300.0
MAX_QUIET_PERIODS = 30  # steady typing puts a layer's work off no longer than this


class LayerJobs:
    """One job for each layer that has been turned on."""

    def __init__(self, vault: ServedVault) -> None:
        self._vault = vault
        self._layers = vault.layers
        self._jobs: dict[LayerName, ScheduledJob] = {}
        self._quiet: dict[LayerName, float] = {}
        self._lock = threading.Lock()
        self._layers.on_switch = self.start

    def start(self) -> None:
        """Starts a job for each layer that is on. It is called again when one is turned on."""
        with self._lock:
            for name in self._layers.consent.on:
                if name not in self._jobs:
                    self._jobs[name] = ScheduledJob(name, partial(self._work, name))
                    self._jobs[name].start()
                self._jobs[name].run_within(0)

    def on_index_change(self) -> None:
        for name, job in list(self._jobs.items()):
            quiet = self._quiet.get(name, 1.0)
            job.run_after_quiet(quiet, at_most=quiet * MAX_QUIET_PERIODS)

    def stop(self) -> None:
        self._layers.close()
        for job in self._jobs.values():
            job.stop(wait=False)  # a model may be in the middle of a long answer

    def _work(self, name: LayerName) -> float | None:
        if not self._layers.is_usable(name):
            return None
        try:
            self._vault.catch_up()
            layer = self._layers.layer(name)
            again = layer.work()
        except LaplasdError:  # `status` shows it
            return RETRY_FAILING
        self._quiet[name] = layer.quiet
        return again
