"""A second model for the long answers that the classifier is unsure of (a cascade).

The classifier has learned hard, mixed sentences by heart, and is too sure of them in other people's words. This one is
tuned briefly, on real and typical reviews, and only to tell how unfavourable an answer is. The two err
differently, so their mean is better than either.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engines.comments.records import OUTPUTS
from engines.common.arrays import Flags
from engines.progress import Progress
from engines.text.adapter import Vectors
from engines.text.encoder import Encoder

COLUMNS = [OUTPUTS.index("negative"), OUTPUTS.index("complaint")]

# Further from the threshold than this, in log-odds, the second model seldom changes the label.
_DOUBT = 0.75


@dataclass(frozen=True, eq=False)
class SentimentModel:
    encoder: Encoder
    weights: Vectors
    """A column for each of COLUMNS. The last row is the bias."""

    def logits(self, texts: Sequence[str], progress: Progress) -> Vectors:
        passages = self.encoder.passages(texts, progress)
        # In double precision, so that how the products are grouped for a batch leaves no trace.
        logits = passages.mean(passages.vectors) @ self.weights[:-1].astype(np.float64) + self.weights[-1]
        return np.asarray(logits, np.float32)


def is_doubtful(logits: Vectors) -> Flags:
    """From the logits of OUTPUTS. Whatever is surely negative is a complaint too."""
    negative, complaint = logits[:, COLUMNS].T
    doubtful: Flags = (abs(negative) < _DOUBT) | ((abs(complaint) < _DOUBT) & (negative < 0))
    return doubtful
