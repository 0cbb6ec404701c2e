"""Negative comments by TextCNN with feature-deviation compensation, after Li Fang, Qu Yubin, Li Long and Li Meng'ao.

In training only, the logit z_c of a class with N_c examples is divided by a normalised temperature:

    a_c = (N_max / N_c)^0.3,    loss = cross-entropy of softmax(z_c / (a_c / Σ a))

Our copy of the paper lacks the normalising equation, so scaling to a sum of 1 is our reading of its text.
"""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engines.comments.corpus import Rows
from engines.comments.textcnn import TextCnn, deterministic, train
from engines.comments.token_vectors import TokenVectors
from engines.common.networks import InitialiseFrom
from engines.progress import Progress

Loss = Callable[[Tensor, Tensor, Tensor], Tensor]
"""From a batch's logits and classes, and the size of each class in the whole training set."""


def temperatures(counts: Tensor) -> Tensor:
    """Higher for the rarer class, which forces a wider margin for it in training."""
    return torch.pow(counts.max() / counts, 0.3)


def fdc_loss(logits: Tensor, classes: Tensor, counts: Tensor) -> Tensor:
    each = temperatures(counts)
    return nn.functional.cross_entropy(logits / (each / each.sum()), classes)


def predict(
    tokens: TokenVectors,
    column: int,
    train_rows: Rows,
    test_rows: Rows,
    progress: Progress,
    loss: Loss = fdc_loss,
    seed: int = 0,
) -> NDArray[np.float32]:
    """Learn a column of labels from `train_rows`, and give its probability for each of `test_rows`."""
    train_rows = tokens.keep(train_rows, progress)
    classes = torch.from_numpy(tokens.corpus.labels[:, column] == 1).long().to(tokens.device)
    counts = classes[train_rows].bincount(minlength=2).clamp(min=1).float()
    rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    with InitialiseFrom(generator):
        cnn = TextCnn(tokens.encoder.dimensions, generator)
        head = nn.Linear(cnn.features, 2)
    network = nn.ModuleList([cnn, head]).to(tokens.device)
    with deterministic(tokens.device):
        train(
            network,
            lambda rows: loss(head(cnn(*tokens.padded(rows))), classes[rows], counts),
            tokens,
            train_rows,
            rng,
            progress,
        )
    return tokens.probabilities(test_rows, lambda _, *batch: head(cnn(*batch)), progress)
