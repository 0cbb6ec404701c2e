"""The output layer: its columns, and how the question changes an answer's logits. Training uses the same code.

With the answer's vector v (and a 1 for the bias), and aₖ from 0 to 1 for each kind of thing that its question asks for:

    logits = v · W₀ + Σₖ aₖ · (v · Wₖ)

The question's words never mix with the answer's. So each is encoded once, and the question cannot lend its topic, but
to an answer that refers to it, as "too much" does under "How was the workload?":

    topic logit = max(the answer's own, min(the question's, the answer's logit of referring to the question))
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.comments.records import OUTPUTS
from engines.comments.taxonomy import JUDGEMENTS, POINTS, TOPICS
from engines.text.adapter import Vectors

ASKS = ("praise", "complaint", "suggestion", "yes", "review")
"""What a question asks for. `yes` is a closed question whose yes is favourable, and `review` a peer's assessment."""

_WIDTHS = (len(OUTPUTS), len(TOPICS), len(POINTS), len(TOPICS) * len(JUDGEMENTS), 1, len(ASKS), 1)
# A point's and a stance's logits hold given the topic. The last two blocks are read from questions only.
FLAG, TOPIC, POINT, STANCE, REFERS, ASK, ASKS_TOPIC = (slice(*ends) for ends in pairwise([0, *accumulate(_WIDTHS)]))
COLUMNS = sum(_WIDTHS)

TOPIC_OF_POINT = np.array([TOPICS.index(point.split(".")[0]) for point in POINTS])
IS_AVERAGED = np.isin(np.arange(COLUMNS), [OUTPUTS.index(output) for output in ("negative", "junk", "nothing")])
"""These describe a text as a whole, so its passages' logits are averaged. The others take the highest."""
NO_TOPIC = -30.0

_JUDGEMENT_FLAGS = [OUTPUTS.index(stance) for stance in JUDGEMENTS] * len(TOPICS)


@dataclass(frozen=True)
class Questions:
    """A row for each text that is scored."""

    asks: Vectors
    """A column for each of ASKS. All are 0 for an open question, a name, or no question."""
    topics: Vectors
    """The logit that it asks about each of TOPICS."""

    @classmethod
    def none(cls, count: int) -> "Questions":
        return cls(np.zeros((count, len(ASKS)), np.float32), np.full((count, len(TOPICS)), NO_TOPIC, np.float32))

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> "Questions":
        return Questions(self.asks[rows], self.topics[rows])


def logits_of(vectors: Any, asks: Any, topics: Any, weights: Any) -> Any:
    """For NumPy's arrays and torch's alike. `weights` is (1 + ASKS) × (width + 1) × COLUMNS."""
    logits = vectors @ weights[0, :-1] + weights[0, -1]
    for share, change in zip(asks.T, weights[1:], strict=True):
        rows = share > 0
        logits[rows] += share[rows, None] * (vectors[rows] @ change[:-1] + change[-1])
    inherited = topics - (topics - logits[:, REFERS]).clip(min=0)
    logits[:, TOPIC] += (inherited - logits[:, TOPIC]).clip(min=0)
    # The stance on a topic is the text's own, plus a difference for a text that praises one thing and faults another.
    logits[:, STANCE] += logits[:, _JUDGEMENT_FLAGS]
    return logits
