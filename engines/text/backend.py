"""What runs the model, and the choice of the fastest one for this machine."""

import ctypes
import os
import sys
from collections.abc import Sequence
from typing import Protocol

from engines.text.adapter import Adapter, Vectors
from engines.text.folder import ModelFolder

Tokens = Sequence[int]


class Backend(Protocol):
    precision: str
    threads: int
    """How many batches may run at once."""
    batch_tokens: int
    pads: bool
    """Whether a batch may hold passages of different lengths."""

    def token_vectors(self, batch: Sequence[Tokens]) -> list[Vectors]:
        """The last layer's vectors for each passage: tokens × width."""

    def pooled(self, batch: Sequence[Tokens]) -> Vectors:
        """One vector for each passage."""


def fastest_backend(model: ModelFolder, adapter: Adapter | None) -> Backend:
    """Nothing heavy is loaded until there is something to encode."""
    from engines.text.onnx_backend import OnnxBackend

    if OnnxBackend.can_run(model) and not _has_gpu():
        return OnnxBackend(model, adapter)
    from engines.device import best_device
    from engines.text.torch_backend import TorchBackend

    return TorchBackend(model, adapter, best_device())


def cpu_threads() -> int:
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(limit), 1)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _has_gpu() -> bool:
    # Importing torch takes seconds, so it is asked only where there is a driver.
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    from engines.device import best_device

    return best_device().type == "cuda"
