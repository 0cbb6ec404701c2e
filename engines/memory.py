"""Retrying work that runs out of GPU memory: first with smaller batches, then on the CPU."""

import gc
import sys
from collections.abc import Callable
from contextvars import ContextVar
from enum import IntEnum


class GpuUse(IntEnum):
    """How much of the GPU some work may take, in the order in which the choices are tried."""

    FULL = 0
    SMALL_BATCHES = 1
    CPU = 2


_gpu_use = ContextVar("gpu_use", default=GpuUse.FULL)


def gpu_use() -> GpuUse:
    """The limit on the work in this thread."""
    return _gpu_use.get()


def within_gpu_memory(work: Callable[[], None], before_retry: Callable[[GpuUse], None]) -> None:
    for allowed in GpuUse:
        token = _gpu_use.set(allowed)
        try:
            return work()
        except RuntimeError as error:
            # Work that never imported torch used no GPU.
            torch = sys.modules.get("torch")
            if allowed == GpuUse.CPU or torch is None or not isinstance(error, torch.OutOfMemoryError):
                raise
        finally:
            _gpu_use.reset(token)
        # The exception holds the tensors until its `except` block has ended.
        gc.collect()
        torch.cuda.empty_cache()
        before_retry(GpuUse(allowed + 1))
