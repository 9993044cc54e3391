"""Turns the inferred layers on and off. A layer that is off is never imported."""

import shutil
import threading
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from msgspec import Struct, structs

from laplasd.errors import LaplasdError
from laplasd.history.states import State
from laplasd.inferred import catalog, consent, ocr
from laplasd.inferred.consent import LayerName, Switch
from laplasd.inferred.rows import undirected
from laplasd.vault import Vault

if TYPE_CHECKING:
    from laplasd.inferred.gnn import Gnn
    from laplasd.inferred.layer import Layer
    from laplasd.inferred.llm import Llm
    from laplasd.inferred.semantic import Semantic


class LayerStatus(Struct, kw_only=True):
    state: State
    reason: str | None = None
    remedy: str | None = None
    pending: int = 0
    total: int = 0
    model: str | None = None


class Layers:
    """The layers of one vault, each opened on first use."""

    def __init__(self, vault: Vault) -> None:
        self.consent = consent.read(vault.root)
        self.on_switch: Callable[[], None] = lambda: None
        self._vault = vault
        vault.attachments.ocr = self.consent.ocr
        self._open: dict[LayerName, Layer[Any]] = {}
        self._lock = threading.RLock()

    def enabled(self) -> tuple[LayerName, ...]:
        return (*self.consent.on, "ocr") if self.consent.ocr else self.consent.on

    def is_on(self, name: LayerName, switch: Switch | None = None) -> bool:
        return name in self.enabled() and switch in (None, *self.consent.switches)

    def is_usable(self, name: LayerName) -> bool:
        """Whether the layer is on and its libraries are still installed."""
        return name in self._open or (self.is_on(name) and not consent.what_to_install(name))

    def layer(self, name: LayerName, switch: Switch | None = None) -> "Layer[Any]":
        """Returns the layer, or raises an error that says how to turn it on."""
        with self._lock:
            if not self.is_on(name, switch):
                what = f"`{switch}` switch of the {name}" if self.is_on(name) else name
                command = f"laplasd enable {name}" + (f" --with {switch}" if switch else "")
                message = f"The {what} layer is off. A person can turn it on with `{command}`."
                raise LaplasdError("forbidden", message)
            if name not in self._open:
                _check_installed(name)
                module = import_module(f"laplasd.inferred.{name}")
                tier = [self.consent.tier] if name == "semantic" else []
                self._open[name] = getattr(module, name.title())(self._vault, *tier)
            return self._open[name]

    def semantic(self) -> "Semantic":
        semantic = cast("Semantic", self.layer("semantic"))
        if not (semantic.models.is_ready or semantic.failure):  # the cache may have been deleted
            self.on_switch()
        return semantic

    def gnn(self) -> "Gnn":
        return cast("Gnn", self.layer("gnn"))

    def llm(self, switch: Switch | None = None) -> "Llm":
        return cast("Llm", self.layer("llm", switch))

    def suitable_tier(self) -> str:
        """Returns the tier that `enable` would choose. One for many languages is kept while on."""
        if self.is_on("semantic") and self.consent.tier == "multilingual":
            return self.consent.tier
        with self._vault.index.view() as view:
            return catalog.tier_for(view.languages())

    def has_better_models(self) -> bool:
        """Whether `semantic` would get other models if the person enabled it again."""
        return self._models(self.suitable_tier()) != self._models(self.consent.tier)

    def enable(self, name: LayerName, switches: Mapping[Switch, bool]) -> None:
        if name == "ocr":
            wanted, installed = self._ocr_languages(), ocr.installed()
            if not (languages := "+".join(each for each in wanted if each in installed)):
                raise LaplasdError("unavailable", ocr.what_to_install(wanted) or "")
            self._record(ocr=languages)
            return
        _check_installed(name)
        tier = self.suitable_tier() if name == "semantic" else self.consent.tier
        with self._lock:
            now = self.consent
            chosen = (s for s in consent.SWITCHES if switches.get(s, s in now.switches))
            on = tuple(dict.fromkeys((*now.on, name)))
            self._record(on=on, switches=tuple(chosen), tier=tier)
            if tier != now.tier and (outdated := self._open.pop(name, None)):
                outdated.close()
        self.on_switch()

    def disable(self, name: LayerName) -> None:
        from laplasd.inferred import overlay

        with self._lock:
            now = self.consent
            self._record(
                on=tuple(each for each in now.on if each != name),
                switches=() if name == "llm" else now.switches,
                ocr="" if name == "ocr" else now.ocr,
                declined=now.declined | {name},
            )
            if layer := self._open.pop(name, None):
                layer.close()
            overlay.discard(self._vault.root, name)
            if name == "semantic" and name in now.on:
                for model in self._models(now.tier):
                    shutil.rmtree(catalog.download_folder(model), ignore_errors=True)

    def set_rejected(self, item: str, *, is_rejected: bool) -> None:
        """Remembers on this device that a prediction was rejected, or takes that back."""
        with self._lock:
            pair, rejected = {undirected(item)}, self.consent.rejected
            self._record(rejected=rejected | pair if is_rejected else rejected - pair)

    def status(self, name: LayerName) -> LayerStatus:
        if name == "ocr":
            return self._ocr_status()
        if not self.is_usable(name):
            remedy = consent.what_to_install(name)
            reason = remedy and "Its libraries are not installed."
            state: State = "failing" if self.is_on(name) else "off"
            return LayerStatus(state=state, reason=reason, remedy=remedy)
        try:
            layer = self.layer(name)
        except (LaplasdError, OSError) as error:
            return LayerStatus(state="failing", reason=str(error))
        total, pending = len(self._vault.index.digests()), layer.pending()
        if name != "llm" and not self._vault.index.ready:  # more are on their way
            done, found = self._vault.progress
            total, pending = (each + max(found - done, 1) for each in (total, pending))
        status = LayerStatus(
            state="failing" if layer.failure else "ok",
            reason=layer.failure or layer.activity,
            pending=pending,
            total=total,
            model=layer.model,
        )
        return self._with_models(status) if name == "semantic" else status

    def _ocr_languages(self) -> list[str]:
        with self._vault.index.view() as view:
            return ocr.languages(view.languages())

    def _ocr_status(self) -> LayerStatus:
        if not self.consent.ocr:
            return LayerStatus(state="off")
        lost = ocr.what_to_install(self.consent.ocr.split("+"))
        remedy = lost or ocr.what_to_install(self._ocr_languages())
        model = f"Tesseract, {self.consent.ocr}"
        return LayerStatus(state="failing" if lost else "ok", remedy=remedy, model=model)

    def _with_models(self, status: LayerStatus) -> LayerStatus:
        """Adds what the models of `semantic` are waiting for, or that better ones can be had."""
        models = self.semantic().models
        if progress := models.progress:
            status.state, status.reason = "ok", f"Downloading {progress}."
        elif self._vault.socket is None and catalog.to_download(models.names):
            status.state, status.reason = "paused", "Its models are not on this device yet."
            status.remedy = "`laplasd start` downloads them."
        elif self.has_better_models():
            status.remedy = "`laplasd enable semantic` offers models that suit this vault better."
        return status

    def _models(self, tier: str | None) -> list[str]:
        return catalog.model_names(self._vault.device.semantic_models, tier)

    def close(self) -> None:
        with self._lock:
            self.consent = structs.replace(self.consent, on=())  # so that none is opened again
            while self._open:
                self._open.popitem()[1].close()

    def _record(self, **changes: object) -> None:
        changed = structs.replace(self.consent, **changes)
        try:
            consent.write(self._vault.root, changed)
        except OSError as error:
            message = f"The choice cannot be saved: {error}. Check that the disk has room."
            raise LaplasdError("unavailable", message) from error
        self.consent = changed
        if changed.ocr != self._vault.attachments.ocr:
            self._vault.attachments.ocr = changed.ocr
            self._vault.attachments.look()
            self.on_switch()


def _check_installed(name: LayerName) -> None:
    if remedy := consent.what_to_install(name):
        raise LaplasdError(
            "unavailable", f"The {name} layer's libraries are not installed. {remedy}"
        )
