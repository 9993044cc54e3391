"""The layers and their switches, in the words that a person consents to."""

import shlex
import sys
from importlib.util import find_spec

from laplasd.device.settings import DeviceSettings
from laplasd.inferred.consent import LayerName, Switch

DEFAULT_MODELS = (
    "ibm-granite/granite-embedding-107m-multilingual",
    "ibm-granite/granite-embedding-30m-english",
)

SUMMARIES: dict[LayerName, str] = {
    "semantic": "Finds notes by meaning, in other words or another language.",
    "gnn": "Predicts missing links from this vault's own links and text.",
    "llm": "Lets a language model on your own server answer, plan and suggest.",
}
SWITCHES: dict[Switch, str] = {
    "recall": "Rewords each recall, and lists what that finds besides.",
    "correction": "Works out which memories an edit changes, and how.",
    "distill": "Draws facts from a text, without saving them.",
    "insights": "Writes insights, plans and risks.",
    "edges": "Asks every hour how similar notes that are not linked relate.",
}
ON_REQUEST: tuple[Switch, ...] = ("correction", "distill", "insights")  # the others act unasked

_MODULES: dict[LayerName, tuple[str, ...]] = {
    "semantic": ("numpy", "onnxruntime", "onnx", "safetensors", "tokenizers", "huggingface_hub"),
    "gnn": ("numpy", "scipy"),
    "llm": (),
}
_KEPT = "What it works out is kept encrypted outside the vault, and deleted when you turn it off."


def semantic_models(device: DeviceSettings) -> list[str]:
    return list(dict.fromkeys(device.semantic_models or DEFAULT_MODELS))


def consent_text(name: LayerName, device: DeviceSettings) -> str:
    if name == "semantic":
        size = "" if device.semantic_models else " (about 600 MB)"
        return (
            f"This reads every note with {' and '.join(semantic_models(device))}, on this device "
            f"and at low priority. A model that is not on this device is downloaded once from "
            f"Hugging Face{size}; no text of yours is sent. {_KEPT}"
        )
    if name == "gnn":
        return f"This trains a small model on your notes, on this device. Nothing is sent. {_KEPT}"
    return f"This sends your questions and parts of your notes to {device.llm_url}. {_KEPT}"


def what_to_install(name: LayerName) -> str | None:
    if all(map(find_spec, _MODULES[name])):
        return None
    return (
        f"Install the [{name}] extra: in laplasd's source folder, run "
        f"`{shlex.quote(sys.executable)} -m pip install '.[{name}]'`."
    )
