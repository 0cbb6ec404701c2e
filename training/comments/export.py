"""From training runs to the files that ship."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from engines.comments.records import OUTPUTS
from engines.text.adapter import Vectors
from training.comments.augment import synthetic_rows
from training.comments.ngram_model import fit_ngram_model
from training.comments.rows import TrainingRow

Run = dict[str, Vectors]

# Chosen on held-out training rows: the n-grams' share of each score, and the shift that puts the best F1 at one half.
# Abuse has no labels to choose by. Its shift keeps harsh but fair complaints from being hidden.
NGRAM_WEIGHT = {"negative": 0.3, "junk": 0.5, "urgent": 0.3}
SHIFT = {"negative": 0.4, "complaint": -0.25, "junk": 0.75, "urgent": 0.5, "abusive": -1.0}


def export(runs: Sequence[Run], public: Sequence[TrainingRow], encoder: str, window: int, folder: Path) -> None:
    idf, ngrams, ngram_bias = fit_ngram_model([*public, *synthetic_rows()], list(NGRAM_WEIGHT))
    columns = np.array([OUTPUTS.index(output) for output in NGRAM_WEIGHT])
    share, bias = (
        np.array([table.get(output, 0) for output in OUTPUTS], np.float32) for table in (NGRAM_WEIGHT, SHIFT)
    )
    bias += (1 - share) * np.mean([run["head.bias"] for run in runs], axis=0)
    bias[columns] += share[columns] * ngram_bias
    heads = {
        "vector": (1 - share) * np.mean([run["head.weight"].T for run in runs], axis=0),
        "bias": bias,
        "rarity": idf.astype(np.float16),
        "grams": (ngrams * share[columns]).astype(np.float16),
        "gram_outputs": columns,
    }
    adapter = _bytes(average_adapter(runs))
    about = {"encoder": encoder, "window": window, "adapter": hashlib.sha256(adapter).hexdigest()[:12]}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "adapter.safetensors").write_bytes(adapter)
    (folder / "heads.safetensors").write_bytes(_bytes(heads))
    (folder / "model.json").write_text(json.dumps(about, indent=2) + "\n")


def average_adapter(runs: Sequence[Run]) -> Run:
    """The adapter of the same rank that is nearest to the mean of the runs' changes: their truncated SVD."""
    adapter = {}
    for layer in (name.removesuffix(".up") for name in runs[0] if name.endswith(".up")):
        rank = len(runs[0][f"{layer}.down"])
        basis, mixing = np.linalg.qr(np.hstack([run[f"{layer}.up"] for run in runs]))
        downs = np.vstack([run[f"{layer}.down"] for run in runs])
        left, strength, right = np.linalg.svd(mixing @ downs / len(runs), full_matrices=False)
        adapter[f"{layer}.up"] = (basis @ left[:, :rank] * strength[:rank]).astype(np.float16)
        adapter[f"{layer}.down"] = right[:rank].astype(np.float16)
    return adapter


def _bytes(tensors: dict[str, np.ndarray]) -> bytes:
    return save({name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()})
