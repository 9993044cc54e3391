"""Get an embedding model ready, once: from a folder or Hugging Face, into laplasd's cache.

That is done by a process of its own, which can be stopped and takes its memory with it.
"""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from laplasd.system import locations

RECIPE = 1  # raise it when the same model would give other vectors
MAX_TOKENS = 512

_BERTS = ("bert", "roberta", "xlm-roberta")
_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")

Fetch = Callable[[str], Path | None]


def _own_folder(name: str) -> Path | None:
    return Path(name).expanduser() if name.startswith(("/", "~")) else None


def prepared_folder(name: str) -> Path:
    """It exists once the model is ready. Its name changes with the files of a person's folder."""
    own = _own_folder(name)
    files = sorted([*own.glob("*.*"), *own.glob("onnx/*")]) if own else []
    identity = (RECIPE, name, [each.stat().st_mtime_ns for each in files if each.exists()])
    key = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    return Path(locations.cache_folder("")).with_name("models") / key


def discard(folder: Path) -> None:
    """So that a damaged one is prepared again."""
    shutil.rmtree(folder, ignore_errors=True)


def command(name: str) -> list[str]:
    """Prepares the model, or prints why it cannot."""
    return [sys.executable, "-P", "-m", __name__, name]


def _prepare(name: str) -> None:
    fetch = _from_folder(own) if (own := _own_folder(name)) else _from_hub(name)
    config = _json(fetch("config.json"))
    tokenizer = fetch("tokenizer.json")
    if tokenizer is None:
        raise ValueError("it has no tokenizer.json")
    recipe = json.dumps(_recipe(name, config, fetch))
    model = _model(config, fetch)
    folder = prepared_folder(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (unfinished := Path(scratch, "model")).mkdir()
        (unfinished / "model.onnx").write_bytes(model)
        (unfinished / "recipe.json").write_text(recipe)
        shutil.copyfile(tokenizer, unfinished / "tokenizer.json")
        if not folder.exists():  # another vault's daemon may have been quicker
            unfinished.rename(folder)


def _model(config: dict[str, Any], fetch: Fetch) -> bytes:
    is_bert = config.get("model_type") in _BERTS and config.get("hidden_act") == "gelu"
    if is_bert and (weights := fetch("model.safetensors")):
        from laplasd.inferred import bert

        return bert.as_onnx(str(weights), config)
    if exported := next(filter(None, map(fetch, _ONNX_FILES)), None):
        return exported.read_bytes()
    raise ValueError("it has neither an ONNX file nor a BERT's model.safetensors")


def _recipe(name: str, config: dict[str, Any], fetch: Fetch) -> dict[str, object]:
    prompts = _json(fetch("config_sentence_transformers.json")).get("prompts") or {}
    if "e5-" in name.rstrip("/").rpartition("/")[2].lower():  # only their model cards say so
        prompts = {"query": "query: ", "passage": "passage: "}
    return {
        "query": prompts.get("query", ""),
        "passage": prompts.get("passage") or prompts.get("document", ""),
        "by_first_token": bool(_json(fetch("1_Pooling/config.json")).get("pooling_mode_cls_token")),
        "max_tokens": min(MAX_TOKENS, config.get("max_position_embeddings", MAX_TOKENS)),
    }


def _json(file: Path | None) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file else {}


def _from_folder(folder: Path) -> Fetch:
    if not folder.is_dir():
        raise ValueError("there is no such folder")
    return lambda file: folder / file if (folder / file).is_file() else None


def _from_hub(name: str) -> Fetch:
    from huggingface_hub import hf_hub_download, list_repo_files

    files = list_repo_files(name)
    return lambda file: Path(hf_hub_download(name, file)) if file in files else None


if __name__ == "__main__":
    os.nice(10)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        _prepare(sys.argv[1])
    except Exception as error:  # the hub's, the disk's, or that of a file which is no model
        print(str(error).strip().partition("\n")[0].rstrip(".") or repr(error))
        sys.exit(1)
