"""BERT on the CPU, in 8-bit arithmetic on ONNX Runtime."""

import os
import re
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from engines.text.adapter import Adapter, Vectors
from engines.text.backend import Tokens
from engines.text.folder import ModelFolder, data_dir

# Otherwise ONNX Runtime reports to Microsoft. It begins as it is imported, before its own switch can be reached.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class OnnxBackend:
    # The number changes whenever the graph's arithmetic does, so that older conversions and vectors go unused.
    precision = "int8.2"
    # Few enough for a batch's activations to stay in a core's own cache.
    batch_tokens = 256
    allows_padding = False

    def __init__(self, model: ModelFolder, adapter: Adapter | None) -> None:
        self.threads = _cpu_threads()
        self._model = model
        self._adapter = adapter
        self._loading = threading.Lock()
        self._session: Any = None

    @staticmethod
    def can_run(model: ModelFolder) -> bool:
        config = model.config
        return (
            config.get("model_type") == "bert"
            and config.get("hidden_act") == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
            and "embeddings.word_embeddings.weight" in model.tensors
            and all(tensor.dtype in ("F32", "F16") for tensor in model.tensors.values())
        )

    def token_vectors(self, batch: Sequence[Tokens]) -> list[Vectors]:
        return list(self._run(batch))

    def pooled(self, batch: Sequence[Tokens]) -> Vectors:
        hidden = self._run(batch)
        pooled: Vectors = hidden[:, 0].copy() if self._model.pools_first_token else hidden.mean(axis=1)
        return pooled

    def _run(self, batch: Sequence[Tokens]) -> Vectors:
        with self._loading:
            if self._session is None:
                self._load()
        ids = np.array(batch)
        hidden: Vectors = self._session.run(
            None, {"embedded": self._word_embeddings[ids] + self._position_embeddings[: ids.shape[1]]}
        )[0]
        return hidden

    def _load(self) -> None:
        import onnxruntime

        # Most of the model is this table. It stays in the checkpoint, and only the rows in use are ever read.
        self._word_embeddings = self._model.weight("embeddings.word_embeddings.weight")
        self._position_embeddings = self._model.weight("embeddings.position_embeddings.weight").astype(np.float32)
        self._position_embeddings += self._model.weight("embeddings.token_type_embeddings.weight")[0]
        options = onnxruntime.SessionOptions()
        # A batch to each core is faster than all cores on one batch.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # On x86 processors without VNNI, 8-bit products overflow. The cure nearly halves the speed, so test first.
        probe = onnxruntime.InferenceSession(
            _cached_graph("probe", _probe), options, providers=["CPUExecutionProvider"]
        )
        if not np.allclose(probe.run(None, {"embedded": np.ones((1, 8, 64), np.float32)})[0], 64, rtol=0.01):
            options.add_session_config_entry("session.x64quantprecision", "1")
        adapter = self._adapter.name if self._adapter else "plain"
        self._session = onnxruntime.InferenceSession(
            _cached_graph(f"{self._model.fingerprint}-{adapter}-{self.precision}", self._convert),
            options,
            providers=["CPUExecutionProvider"],
            # That fused kernel is five times slower than the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )

    def _convert(self) -> bytes:
        from engines.text.onnx_graph import bert_graph

        changes = self._adapter.changes() if self._adapter else {}
        layers = self._adapter.layers if self._adapter else range(self._model.config["num_hidden_layers"])

        def weight(name: str) -> Vectors:
            in_checkpoint = re.sub(r"(?<=layer\.)\d+", lambda number: str(layers[int(number[0])]), name)
            return self._model.weight(in_checkpoint).astype(np.float32) + changes.get(name, 0)

        return bert_graph(self._model.config | {"num_hidden_layers": len(layers)}, weight)


def _cpu_threads() -> int:
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(limit), 1)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _probe() -> bytes:
    from engines.text.onnx_graph import summing_graph

    return summing_graph(64)


def _cached_graph(name: str, build: Callable[[], bytes]) -> Path:
    path = data_dir() / "encoder" / f"{name}.onnx"
    if not path.is_file():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Renamed into place whole, since another process may be building or reading it too.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            draft.write_bytes(build())
            draft.replace(path)
    return path
