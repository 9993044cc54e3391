"""Exports a model that is not published as ONNX, with PyTorch's and ONNX Runtime's own tools."""

from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from onnx import TensorProto
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModel


def export(source: Path, target: Path) -> None:
    """Writes the Transformers model in the folder `source` to `target`, with 8-bit weights."""
    model = AutoModel.from_pretrained(source, attn_implementation="eager", dtype=torch.float32)
    with TemporaryDirectory(dir=target.parent) as scratch:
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
