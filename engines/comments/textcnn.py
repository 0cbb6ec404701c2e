"""The TextCNN that both published methods use, and their training loop."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from engines.comments.corpus import Rows
from engines.comments.token_vectors import TokenVectors
from engines.common.networks import Dropout
from engines.messages import _
from engines.progress import Progress

WIDTHS = (1, 2, 3, 4, 5, 6)
FILTERS = 128

_EPOCHS = 4
_MIN_STEPS = 80
_gpu_turn = threading.Lock()


class TextCnn(nn.Module):
    """For each filter of width h: the maximum over positions i of ReLU(w · [x_i; …; x_(i+h-1)] + b)."""

    def __init__(
        self, width: int, generator: torch.Generator, sizes: Sequence[int] = WIDTHS, filters: int = FILTERS
    ) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Linear(size * width, filters) for size in sizes)
        self.sizes = sizes
        self.dropout = Dropout(0.5, generator)
        self.features = len(sizes) * filters

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        # As matrix products over the real tokens alone, which spends nothing on padding.
        longest = max(self.sizes)
        windows = (
            nn.functional.pad(tokens, (0, 0, 0, longest - 1)).unfold(1, longest, 1).transpose(2, 3)[mask].flatten(1)
        )
        found = torch.cat([each(windows[:, : each.in_features]) for each in self.convolutions], dim=1).relu()
        spread = found.new_zeros(*mask.shape, self.features).index_put((mask,), found)
        pooled: Tensor = self.dropout(spread.max(dim=1).values)
        return pooled


@contextmanager
def deterministic(device: torch.device) -> Iterator[None]:
    """A GPU otherwise adds up a node's edges in any order. Torch's switch is process-wide, so GPU runs take turns."""
    if device.type != "cuda":
        yield
        return
    with _gpu_turn:
        was_on = torch.are_deterministic_algorithms_enabled()
        torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            torch.use_deterministic_algorithms(was_on, warn_only=True)


def train(
    network: nn.Module,
    loss: Callable[[Rows], Tensor],
    tokens: TokenVectors,
    rows: Rows,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    batches = [batch for _epoch in range(_EPOCHS) for batch in tokens.training_batches(rows, rng)]
    while len(batches) < _MIN_STEPS:
        batches += tokens.training_batches(rows, rng)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    network.train()
    for step, batch in enumerate(batches):
        progress(_("Training on your labels"), step / len(batches))
        optimiser.zero_grad()
        loss(batch).backward()
        optimiser.step()
        schedule.step()
    network.eval()
