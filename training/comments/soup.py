"""The mean of two unlike runs' weights (a model soup), which reads unfamiliar writing better than either run."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import torch

from engines.progress import Progress, silent
from engines.text.adapter import Vectors
from training.comments.fit import Recipe, fit
from training.comments.rows import Question, Row

_PLAIN = Recipe(epochs=5, learning_rate=9e-4, point_weight=0.4)
_ADVERSARIAL = Recipe(epochs=4, learning_rate=8e-4, point_weight=1, perturbation=0.6)


def fit_both(rows: Sequence[Row], questions: Sequence[Question], progress: Progress) -> dict[str, Vectors]:
    """Side by side, on a core each. The progress is the longer run's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as beside:
        plain = beside.submit(_run, rows, questions, _PLAIN, silent)
        adversarial = _run(rows, questions, _ADVERSARIAL, progress)
    return averaged([plain.result(), adversarial])


def _run(rows: Sequence[Row], questions: Sequence[Question], recipe: Recipe, progress: Progress) -> dict[str, Vectors]:
    torch.set_num_threads(1)
    return fit(rows, questions, recipe, progress).tensors()


def averaged(runs: Sequence[Mapping[str, Vectors]]) -> dict[str, Vectors]:
    """Adapters are set side by side, because a mean of products is not the product of the means."""

    def mean(name: str) -> Vectors:
        each = [run[name] for run in runs]
        if name.endswith(".down"):
            return np.concatenate(each)
        return np.asarray((np.hstack(each) if name.endswith(".up") else np.sum(each, axis=0)) / len(runs), np.float32)

    return {name: mean(name) for name in runs[0]}
