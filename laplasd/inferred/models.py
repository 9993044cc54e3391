"""Prepares an embedding model once, from a folder or from Hugging Face, in laplasd's cache.

A separate process does the work, so that it can be stopped and takes its memory with it. Run
as a module with a model's name, this prepares the model, or prints why it cannot.
"""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from laplasd.inferred.consent import install_advice
from laplasd.system import locations, resources

RECIPE = 1  # raise it when the same model would give other vectors
MAX_TOKENS = 512
MINILM_TOKENS = 256  # it was trained on no longer texts, and reads these in half the time

_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")

Fetch = Callable[[str], Path | None]


def _own_folder(name: str) -> Path | None:
    return folder if (folder := Path(name).expanduser()).is_absolute() else None


def prepared_folder(name: str) -> Path:
    """Returns where the prepared model lies. The path changes with the files of a local model."""
    own = _own_folder(name)
    files = sorted([*own.glob("*.*"), *own.glob("onnx/*")]) if own else []
    identity = (RECIPE, name, [each.stat().st_mtime_ns for each in files if each.exists()])
    key = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    return Path(locations.cache_folder("")).with_name("models") / key


def _prepare(name: str) -> None:
    fetch = _from_folder(own) if (own := _own_folder(name)) else _from_hub(name)
    config = _json(fetch("config.json"))
    tokenizer = fetch("tokenizer.json")
    if tokenizer is None:
        raise ValueError("it has no tokenizer.json")
    recipe = json.dumps(_recipe(name, config, fetch))
    folder = prepared_folder(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (unfinished := Path(scratch, "model")).mkdir()
        _write_model(fetch, unfinished / "model.onnx")
        (unfinished / "recipe.json").write_text(recipe)
        shutil.copyfile(tokenizer, unfinished / "tokenizer.json")
        if not folder.exists():  # another vault's daemon may have been quicker
            unfinished.rename(folder)


def _write_model(fetch: Fetch, target: Path) -> None:
    """Copies the model's ONNX file, or else exports one with 8-bit weights."""
    if published := next(filter(None, map(fetch, _ONNX_FILES)), None):
        shutil.copyfile(published, target)
        return
    try:
        import torch
        from onnx import TensorProto
        from onnxruntime.quantization import quantize_dynamic
        from onnxruntime.transformers.optimizer import optimize_model
        from transformers import AutoModel
    except ImportError:
        raise ValueError(f"it has no ONNX file. {install_advice('convert')}") from None
    if not (weights := fetch("model.safetensors")):
        raise ValueError("it has neither an ONNX file nor a model.safetensors")
    source = weights.parent
    model = AutoModel.from_pretrained(source, attn_implementation="eager", dtype=torch.float32)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        exported, fused = f"{scratch}/exported.onnx", f"{scratch}/fused.onnx"
        torch.onnx.export(
            model.eval(),
            (torch.full((1, 8), 5),),
            exported,
            input_names=["input_ids"],
            dynamic_shapes=({1: "tokens"},),
        )
        optimize_model(exported, opt_level=0).save_model_to_file(fused)
        # Without `reduce_range`, the byte sums of processors that only have AVX2 overflow.
        options = {"DefaultTensorType": TensorProto.FLOAT}
        quantize_dynamic(fused, target, per_channel=True, reduce_range=True, extra_options=options)


def _recipe(name: str, config: dict[str, Any], fetch: Fetch) -> dict[str, object]:
    """Says how texts are given to the model, and how its output becomes one vector."""
    prompts = _json(fetch("config_sentence_transformers.json")).get("prompts") or {}
    short_name = Path(name).name.lower()
    if "e5-" in short_name:  # only their model cards say so
        prompts = {"query": "query: ", "passage": "passage: "}
    max_tokens = MINILM_TOKENS if "all-minilm" in short_name else MAX_TOKENS
    return {
        "query": prompts.get("query", ""),
        "document": prompts.get("passage") or prompts.get("document", ""),
        "by_first_token": bool(_json(fetch("1_Pooling/config.json")).get("pooling_mode_cls_token")),
        "max_tokens": min(max_tokens, config.get("max_position_embeddings", max_tokens)),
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
    resources.lower_process_priority()
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        with redirect_stdout(sys.stderr):  # standard output carries only the cause of a failure
            _prepare(sys.argv[1])
    except Exception as error:  # the hub's, the disk's, or that of a file which is no model
        print(str(error).strip().partition("\n")[0].rstrip(".") or repr(error))
        sys.exit(1)
