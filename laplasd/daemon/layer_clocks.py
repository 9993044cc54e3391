"""A clock for each inferred layer that has been turned on."""

import threading
from functools import partial

from laplasd.daemon.clock import Clock
from laplasd.errors import LaplasdError
from laplasd.inferred.consent import LayerName
from laplasd.inferred.served_vault import ServedVault

RETRY_FAILING = 300.0
QUIETS_AT_MOST = 30


class LayerClocks:
    def __init__(self, vault: ServedVault) -> None:
        self._vault = vault
        self._layers = vault.layers
        self._clocks: dict[LayerName, Clock] = {}
        self._quiet: dict[LayerName, float] = {}
        self._lock = threading.Lock()
        self._layers.on_switch = self.start

    def start(self) -> None:
        with self._lock:
            for name in self._layers.consent.on:
                if name not in self._clocks:
                    self._clocks[name] = Clock(name, partial(self._work, name))
                    self._clocks[name].start()
                self._clocks[name].run_within(0)

    def saw_change(self) -> None:
        for name, clock in list(self._clocks.items()):
            quiet = self._quiet.get(name, 1.0)
            clock.run_after_quiet(quiet, at_most=quiet * QUIETS_AT_MOST)

    def stop(self) -> None:
        self._layers.close()
        for clock in self._clocks.values():
            clock.stop(wait=False)  # a model may be in the middle of a long answer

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
