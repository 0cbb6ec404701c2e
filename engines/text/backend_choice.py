"""Choosing the fastest back end for this machine."""

import ctypes
import sys

from engines.text.adapter import Adapter
from engines.text.backend import Backend
from engines.text.folder import ModelFolder
from engines.text.onnx_backend import OnnxBackend


def fastest_backend(model: ModelFolder, adapter: Adapter | None) -> Backend:
    """ONNX Runtime for a BERT model on the CPU, and otherwise torch, which is imported only then."""
    if OnnxBackend.can_run(model) and not _has_gpu():
        return OnnxBackend(model, adapter)
    from engines.device import best_device
    from engines.text.torch_backend import TorchBackend

    return TorchBackend(model, adapter, best_device())


def _has_gpu() -> bool:
    # Importing torch takes seconds, so it is asked only where there is a driver.
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    from engines.device import best_device

    return best_device().type == "cuda"
