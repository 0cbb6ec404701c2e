"""A low-rank adapter (LoRA), which tunes the encoder to one task: each weight matrix W becomes W + up · down."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Adapter:
    path: Path
    """A safetensors file with `<layer>.down` and `<layer>.up` for each linear layer that it changes."""
    name: str
    """Changes whenever the file does."""
    encoder: str
    """The fingerprint of the only encoder that it fits."""
    window: int
    """How many tokens it was trained to read at once."""
    layers: tuple[int, ...]
    """Those of the encoder's layers that it uses, and numbers from 0 in its file. The others are never run."""

    def changes(self) -> dict[str, Vectors]:
        """What to add to each of the encoder's weight matrices."""
        tensors = {name: tensor.astype(np.float32) for name, tensor in load_file(self.path).items()}
        layers = [name.removesuffix(".up") for name in tensors if name.endswith(".up")]
        return {f"{layer}.weight": tensors[f"{layer}.up"] @ tensors[f"{layer}.down"] for layer in layers}
