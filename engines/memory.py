"""Giving way when the GPU runs out of memory: first with smaller batches, then on the CPU."""

import gc
import sys
from collections.abc import Callable
from contextvars import ContextVar
from enum import IntEnum


class Room(IntEnum):
    FULL = 0
    SMALL_BATCHES = 1
    CPU = 2


_room = ContextVar("room", default=Room.FULL)


def room() -> Room:
    """How much of the GPU the work in this thread may take."""
    return _room.get()


def within_gpu_memory(work: Callable[[], None], before_retry: Callable[[Room], None]) -> None:
    for allowed in Room:
        token = _room.set(allowed)
        try:
            return work()
        except RuntimeError as error:
            # Work that never imported torch used no GPU.
            torch = sys.modules.get("torch")
            if allowed == Room.CPU or torch is None or not isinstance(error, torch.OutOfMemoryError):
                raise
        finally:
            _room.reset(token)
        # Only out here has the exception let go of the frames that hold the tensors.
        gc.collect()
        torch.cuda.empty_cache()
        before_retry(Room(allowed + 1))
