"""Where torch runs. Importing this module imports torch."""

import torch

from engines.memory import GpuUse, gpu_use


def best_device() -> torch.device:
    """The GPU if there is one. An empty CUDA_VISIBLE_DEVICES keeps a process on the CPU."""
    return torch.device("cuda" if gpu_use() != GpuUse.CPU and torch.cuda.is_available() else "cpu")
