"""What a person consents to by turning a layer on, and the record of that consent.

The record belongs to this device, and is never synced.
"""

import logging
import os
import sys
from importlib.util import find_spec
from typing import Literal

import msgspec
from msgspec import Struct

from laplasd.device.settings import DeviceSettings
from laplasd.inferred import catalog
from laplasd.system import locations, processes, state_files

log = logging.getLogger(__name__)

LayerName = Literal["semantic", "gnn", "llm", "ocr"]
Switch = Literal["recall", "correction", "distill", "insights", "edges"]

SUMMARIES: dict[LayerName, str] = {
    "semantic": "Finds notes and answers by meaning, even when they use other words.",
    "gnn": "Predicts missing links from this vault's own links and text.",
    "llm": "Lets a language model on your own server answer, plan and suggest.",
    "ocr": "Reads the words in pictures and scans.",
}
SWITCHES: dict[Switch, str] = {
    "recall": "Rewords each recall, and lists what that finds besides.",
    "correction": "Works out which memories an edit changes, and how.",
    "distill": "Draws facts from a text, without saving them.",
    "insights": "Writes insights, plans and risks.",
    "edges": "Asks every hour how similar notes that are not linked relate.",
}
ON_REQUEST: tuple[Switch, ...] = ("correction", "distill", "insights")  # the others act unasked

_KEPT = "What it works out is kept encrypted outside the vault, and deleted when you turn it off."


class Consent(Struct, kw_only=True, frozen=True):
    version: int = 1
    on: tuple[LayerName, ...] = ()
    switches: tuple[Switch, ...] = ()  # those of `llm` that are on
    tier: str | None = None  # the models of `semantic`, which stay until it is enabled again
    ocr: str = ""  # Tesseract's languages, such as `deu+eng`, if that is on
    declined: frozenset[LayerName] = frozenset()  # ever turned off or refused, so never offered
    rejected: frozenset[str] = frozenset()  # the items of predictions


def file_of(root: str) -> str:
    return f"{locations.data_folder()}/inferred/{locations.vault_key(root)}.json"


def read(root: str) -> Consent:
    try:
        return state_files.load(file_of(root), Consent) or Consent()
    except (OSError, msgspec.DecodeError) as error:
        log.warning("%s cannot be read (%s), so every inferred layer is off", file_of(root), error)
        return Consent()


def write(root: str, consent: Consent) -> None:
    locations.make_private(os.path.dirname(file_of(root)))
    state_files.write(file_of(root), msgspec.json.encode(consent, order="deterministic"))


def consent_text(name: LayerName, device: DeviceSettings, tier: str) -> str:
    if name == "semantic":
        models = catalog.model_names(device.semantic_models, tier)
        return (
            f"This reads every note with {' and '.join(models)}, on this device and at low "
            f"priority. {_download(models)} No text of yours is sent. {_KEPT}"
        )
    if name == "ocr":
        return (
            "This reads every picture and scan with Tesseract, on this device and at low priority. "
            "Nothing is sent. Their words are searched like any others, by assistants too."
        )
    if name == "gnn":
        return f"This trains a small model on your notes, on this device. Nothing is sent. {_KEPT}"
    return f"This sends your questions and parts of your notes to {device.llm_url}. {_KEPT}"


def _download(models: list[str]) -> str:
    if not (missing := catalog.to_download(models)):
        return "Nothing needs to be downloaded."
    sizes = [catalog.MEGABYTES.get(name, 0) for name in missing]
    what = f"{sum(sizes)} MB" if all(sizes) else " and ".join(missing)
    return f"It downloads {what} from Hugging Face, once."


def what_to_install(name: LayerName) -> str | None:
    """Says how to install the layer's libraries, or returns None if they are there."""
    if name != "gnn" or find_spec("scipy"):
        return None
    python = processes.shell_quoted(sys.executable)
    if os.path.exists(f"{sys.prefix}/pipx_metadata.json"):
        return "Run `pipx inject laplasd scipy`."
    pip = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return f"Run `{pip} scipy`."
