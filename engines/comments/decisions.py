"""Each comment's final probabilities, with the teacher's labels overriding the classifier's, and its kind."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.comments.corpus import Corpus, Rows
from engines.comments.records import OUTPUTS, Kind
from engines.common.arrays import Floats

NEGATIVE, COMPLAINT, JUNK, URGENT, SUGGESTION, ABUSIVE, DISTRESS, NOTHING, NAME = map(
    OUTPUTS.index, ["negative", "complaint", "junk", "urgent", "suggestion", "abusive", "distress", "nothing", "name"]
)
KINDS = list(Kind)


@dataclass(frozen=True)
class Decisions:
    """A row for each of the survey's comments."""

    probabilities: Floats
    by_teacher: NDArray[np.bool_]
    kinds: Rows
    """Indexes into KINDS."""

    def of_kind(self, *kinds: Kind) -> NDArray[np.bool_]:
        return np.isin(self.kinds, [KINDS.index(kind) for kind in kinds])

    @property
    def is_actionable(self) -> NDArray[np.bool_]:
        """Whether it makes a complaint or a suggestion, be it urgent or rude as well."""
        return (self.probabilities[:, [COMPLAINT, SUGGESTION]] >= 0.5).any(axis=1) & ~self.of_kind(
            Kind.JUNK, Kind.NOTHING, Kind.EMPTY
        )


def decide(corpus: Corpus, probabilities: Floats, labels: Floats | None = None) -> Decisions:
    """`probabilities` has a column for each of OUTPUTS, and `labels` the teacher's final labels."""
    # Rounded first, so that a label always agrees with the probability shown beside it.
    probabilities = probabilities[: corpus.size].astype(np.float64).round(4)
    blank = corpus.blank[: corpus.size]
    probabilities[blank] = np.arange(len(OUTPUTS)) == JUNK
    teacher = np.full(probabilities.shape, np.nan)
    if labels is not None:
        teacher[:, :DISTRESS] = labels[: corpus.size]
    teacher[teacher[:, URGENT] == 0, DISTRESS] = 0
    by_teacher = ~np.isnan(teacher)

    probabilities = np.where(by_teacher, teacher, probabilities)
    probabilities[:, COMPLAINT] = probabilities[:, [COMPLAINT, NEGATIVE]].max(axis=1)
    probabilities[:, URGENT] = probabilities[:, [URGENT, DISTRESS]].max(axis=1)
    probabilities[(teacher[:, [COMPLAINT, NEGATIVE, SUGGESTION, URGENT]] == 1).any(axis=1), JUNK] = 0
    probabilities[(teacher == 1).any(axis=1), NOTHING] = 0
    probabilities = np.where(by_teacher, teacher, probabilities)

    flagged = probabilities >= 0.5
    rules = [
        (flagged[:, DISTRESS], Kind.DISTRESS),
        (flagged[:, URGENT], Kind.URGENT),
        (blank, Kind.EMPTY),
        (flagged[:, ABUSIVE], Kind.ABUSIVE),
        (flagged[:, NOTHING], Kind.NOTHING),
        (flagged[:, JUNK], Kind.JUNK),
        (flagged[:, SUGGESTION] & ~flagged[:, COMPLAINT], Kind.SUGGESTION),
        (flagged[:, COMPLAINT], Kind.COMPLAINT),
    ]
    kinds = np.select([holds for holds, _ in rules], [KINDS.index(kind) for _, kind in rules], KINDS.index(Kind.OTHER))
    return Decisions(probabilities, by_teacher, kinds)
