"""Negative comments by TextCNN with feature-deviation compensation (Li, Qu, Li and Li)."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engines.comments.corpus import Rows
from engines.comments.networks import TextCnn, WordVectors, seeded, train
from engines.progress import Progress

Loss = Callable[[Tensor, Tensor, Tensor], Tensor]
"""From a batch's logits and classes, and the size of each class in the whole training set."""


def temperatures(counts: Tensor) -> Tensor:
    """Higher for the rarer class, which must then win by more in training and so has room to drift afterwards."""
    return torch.pow(counts.max() / counts, 0.3)


def fdc_loss(logits: Tensor, classes: Tensor, counts: Tensor) -> Tensor:
    each = temperatures(counts)
    return nn.functional.cross_entropy(logits / (each / each.sum()), classes)


def predict(
    words: WordVectors, column: int, taught: Rows, asked: Rows, progress: Progress, loss: Loss = fdc_loss, seed: int = 0
) -> NDArray[np.float32]:
    """Learn a column of labels from the `taught` rows, and give its chance for the `asked` ones."""
    taught = words.hold(taught, progress)
    classes = torch.from_numpy(words.corpus.given[:, column] == 1).long().to(words.device)
    counts = classes[taught].bincount(minlength=2).clamp(min=1).float()
    with seeded(seed, words.device) as rng:
        reader = TextCnn(words.encoder.dimensions)
        head = nn.Linear(reader.features, 2)
        network = nn.ModuleList([reader, head]).to(words.device)
        train(
            network,
            lambda rows: loss(head(reader(*words.padded(rows))), classes[rows], counts),
            words,
            taught,
            rng,
            progress,
        )
    return words.chances(asked, lambda _, *batch: head(reader(*batch)), progress)
