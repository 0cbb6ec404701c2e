"""The encoder against sentence-transformers and its back ends: `python -m benchmarks.comments.encoder DATA SCRATCH`.

Those need an older transformers, so run this in an environment of its own, with `sentence-transformers[onnx,openvino]`.
SCRATCH keeps the converted rivals between runs. Set OMP_NUM_THREADS=1, since times are of one core.
"""

import os
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import typer
from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

from benchmarks.comments.datasets import comments_of
from benchmarks.measure import measure, print_table
from engines.comments.classifier import load_classifier
from engines.text.adapter import Vectors
from engines.text.encoder import Encoder, shared_encoder, unit
from engines.text.folder import DEFAULT_ENCODER

Encode = Callable[[list[str]], Vectors]
TUNED = "CourseLens, the comments model"


def onnx_int8(scratch: Path) -> Any:
    folder, file = scratch / "onnx", "onnx/model_qint8_avx512_vnni.onnx"
    if not (folder / file).exists():
        model = SentenceTransformer(DEFAULT_ENCODER, backend="onnx", model_kwargs={"export": True})
        model.save(str(folder))
        export_dynamic_quantized_onnx_model(model, "avx512_vnni", str(folder))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return SentenceTransformer(
        str(folder), backend="onnx", model_kwargs={"file_name": file, "session_options": options}
    )


def openvino(scratch: Path, calibration: list[str] | None = None) -> Any:
    """As exported, or in int8. The library's own quantiser downloads a data set, so this calibrates on comments."""
    import nncf
    import openvino as runtime

    folder = scratch / "openvino"
    if not folder.exists():
        SentenceTransformer(DEFAULT_ENCODER, backend="openvino", model_kwargs={"export": True}).save(str(folder))
    file = "openvino/openvino_model_int8.xml" if calibration else "openvino/openvino_model.xml"
    if calibration and not (folder / file).exists():
        model = openvino(scratch)
        samples = [
            model.tokenizer(text, return_tensors="np", return_token_type_ids=True, truncation=True)
            for text in calibration
        ]
        graph = runtime.Core().read_model(folder / "openvino/openvino_model.xml")
        dataset = nncf.Dataset(samples, dict)
        runtime.save_model(nncf.quantize(graph, dataset, model_type=nncf.ModelType.TRANSFORMER), folder / file)
    settings = {"file_name": file, "ov_config": {"INFERENCE_NUM_THREADS": "1"}}
    return SentenceTransformer(str(folder), backend="openvino", model_kwargs=settings)


def ours(encoder: Encoder, texts: list[str]) -> Vectors:
    """With an empty cache, and counting the time to fill it."""
    with tempfile.TemporaryDirectory() as os.environ["COURSELENS_DATA_DIR"]:
        return encoder.encode(texts)


def rows(contenders: dict[str, Encode], texts: list[str]) -> Iterator[list[object]]:
    results: dict[str, Vectors] = {}

    def run(name: str) -> None:
        results[name] = unit(np.asarray(contenders[name](texts), np.float32))

    costs = {name: measure(partial(run, name), repeats=1) for name in contenders}
    default = next(iter(contenders))
    for name, cost in costs.items():
        speed, ratio = len(texts) / cost.cpu_seconds, costs[default].cpu_seconds / cost.cpu_seconds
        cosine = "" if name == TUNED else f"{np.vecdot(results[name], results[default]).mean():.4f}"
        yield [name, round(speed), f"{ratio:.1f}", cosine]


def main(data: Path, scratch: Path, count: int = 600) -> None:
    samples = {
        name: random.Random(0).sample(sorted({each.text for each in comments_of(data / name)}), count + 60)
        for name in ("coursera", "uit_vsfc")
    }
    spare = [text for texts in samples.values() for text in texts[count:]]
    contenders: dict[str, Encode] = {
        "sentence-transformers, default": SentenceTransformer(DEFAULT_ENCODER, device="cpu").encode,
        "… torch bf16": SentenceTransformer(DEFAULT_ENCODER, device="cpu").to(torch.bfloat16).encode,
        "… ONNX int8": onnx_int8(scratch).encode,
        "… OpenVINO": openvino(scratch).encode,
        "… OpenVINO int8": openvino(scratch, spare).encode,
        "CourseLens, the full encoder": partial(ours, shared_encoder()),
        TUNED: partial(ours, load_classifier().encoder),
    }
    for encode in contenders.values():
        encode(spare[:8])
    for name, texts in samples.items():
        print(name)
        print_table(
            ["Encoder", "Comments a CPU second", "Times the default", "Mean cosine"], rows(contenders, texts[:count])
        )


if __name__ == "__main__":
    typer.run(main)
