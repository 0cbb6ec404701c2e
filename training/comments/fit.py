"""Fine-tuning the encoder with a low-rank adapter (LoRA), and a linear layer that scores every output.

loss = binary cross-entropy of the known targets + 0.3 · (1 − cos(tuned vector, plain encoder's vector))
"""

import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engines.comments.cleaning import normalise
from engines.comments.records import OUTPUTS
from engines.device import best_device
from engines.progress import Progress
from engines.text.adapter import Vectors
from engines.text.encoder import Encoder, batches_by_length
from engines.text.torch_backend import load_network, mean_pool, pad
from training.comments.augment import epoch, synthetic_rows
from training.comments.rows import TrainingRow

WINDOW = 256
_RANK = 32
_BATCH = 96
_BATCH_TOKENS = 14_000
_LEARNING_RATE = 6e-4
# The weight on staying close to the plain encoder's vector, since themes and corrections use the same vectors.
_DRIFT_WEIGHT = 0.3


@dataclass(frozen=True)
class Hyperparameters:
    epochs: int
    adversarial: float = 0.0
    """The L2 length of the adversarial perturbation of each comment's embeddings (fast gradient method), or 0."""


class LowRankLinear(nn.Module):
    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, hidden: Tensor) -> Tensor:
        return functional.linear(hidden, torch.addmm(self.base.weight, self.up, self.down), self.base.bias)


class AdaptedNetwork(nn.Module):
    def __init__(self, network: nn.Module, rank: int, width: int) -> None:
        super().__init__()
        self.network = network
        for name, module in list(network.named_modules()):
            if isinstance(module, nn.Linear) and name.startswith("encoder."):
                network.set_submodule(name, LowRankLinear(module, rank))
        self.head = nn.Linear(width, len(OUTPUTS))

    def forward(self, embedded: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast("cuda", torch.bfloat16, enabled=mask.is_cuda):
            hidden = self.network(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        pooled = mean_pool(hidden, mask)
        return pooled, self.head(pooled)

    def weights(self) -> dict[str, Vectors]:
        return {
            name.removeprefix("network."): parameter.detach().cpu().numpy()
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        }


def fit(
    encoder: Encoder, public: Sequence[TrainingRow], settings: Hyperparameters, progress: Progress
) -> AdaptedNetwork:
    rng = random.Random(0)
    # The dropout inside transformers takes no generator. This runs alone, in the training command's own process.
    torch.manual_seed(0)
    device = best_device()
    plain = load_network(encoder.model).requires_grad_(False).to(device).eval()
    model = AdaptedNetwork(copy.deepcopy(plain), _RANK, encoder.dimensions).to(device).train()
    synthetic = synthetic_rows()
    batches = [batch for _ in range(settings.epochs) for batch in _batches(encoder, epoch(public, synthetic, rng), rng)]
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    adapter = [parameter for parameter in model.network.parameters() if parameter.requires_grad]
    groups: list[dict[str, object]] = [
        {"params": adapter},
        {"params": model.head.parameters(), "lr": 5 * _LEARNING_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.06 * len(batches)), 1 - step / len(batches))
    )
    for step, (tokens, rows) in enumerate(batches):
        ids, mask = pad(tokens, device)
        targets = torch.tensor([row.targets for row in rows], dtype=torch.float32, device=device)
        embedded = plain.get_input_embeddings()(ids).requires_grad_()
        pooled, logits = model(embedded, mask)
        with torch.autocast("cuda", torch.bfloat16, enabled=mask.is_cuda):
            topic = mean_pool(plain(input_ids=ids, attention_mask=mask).last_hidden_state, mask)
        drift = 1 - functional.cosine_similarity(pooled, topic).mean()
        (_loss(logits, targets) + _DRIFT_WEIGHT * drift).backward()
        if settings.adversarial:
            perturbation = functional.normalize(embedded.grad.flatten(1), eps=1e-20).view_as(embedded)
            _loss(model(embedded.detach() + settings.adversarial * perturbation, mask)[1], targets).backward()
        nn.utils.clip_grad_norm_(trained, 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        progress("Training", (step + 1) / len(batches))
    return model.eval()


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    each = functional.binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none")
    return (each * ~targets.isnan()).sum(dim=1).mean()


def _batches(
    encoder: Encoder, rows: list[TrainingRow], rng: random.Random
) -> list[tuple[list[Sequence[int]], list[TrainingRow]]]:
    """Batches of roughly one length, in random order. A very long row is learned from its first passage."""
    tokens = [passages[0] for passages in encoder.split([normalise(row.text) for row in rows])]
    order = np.argsort([len(each) * rng.lognormvariate(0, 0.35) for each in tokens])
    batches = [
        batch[part]
        for batch in np.array_split(order, -(-len(order) // _BATCH))
        for part in batches_by_length([len(tokens[row]) for row in batch], _BATCH_TOKENS)
    ]
    rng.shuffle(batches)
    return [([tokens[row] for row in batch], [rows[row] for row in batch]) for batch in batches]
