"""Random numbers for torch networks, from a generator that is passed in. Importing this imports torch.

Workers are threads, and torch's global generator is shared by all of them: two runs at once that seeded it would
take each other's numbers. So a run makes its own:

    generator = seeded_generator()
    with InitialiseFrom(generator):
        network = nn.Sequential(nn.Linear(8, 8), Dropout(0.5, generator))
    network.to(device)
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

# Every initialiser of torch and torch-geometric ends in one of these.
_RANDOM_FUNCTIONS = {
    Tensor.uniform_,
    Tensor.normal_,
    nn.init.uniform_,
    nn.init.normal_,
    nn.init.kaiming_uniform_,
    torch.rand,
    torch.randn,
}


def seeded_generator() -> torch.Generator:
    """A generator for one run alone, so that the same input gives the same output."""
    return torch.Generator().manual_seed(0)


class InitialiseFrom(TorchFunctionMode):
    """Layers that this thread builds inside the `with` block draw their starting parameters from the generator.

    Library layers take no generator, so it is added to the calls that they make. Use the block only to build.
    """

    def __init__(self, generator: torch.Generator) -> None:
        super().__init__()
        self._generator = generator

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in _RANDOM_FUNCTIONS and kwargs.get("generator") is None:
            kwargs = kwargs | {"generator": self._generator}
        return func(*args, **kwargs)


class Dropout(nn.Module):
    """Inverted dropout, as `nn.Dropout`. Masks are drawn on the generator's device, so a CPU's serves a GPU too."""

    def __init__(self, rate: float, generator: torch.Generator) -> None:
        super().__init__()
        self._kept, self._generator = 1 - rate, generator

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        mask = torch.empty_like(values, device=self._generator.device).bernoulli_(self._kept, generator=self._generator)
        return values * (mask / self._kept).to(values.device)
