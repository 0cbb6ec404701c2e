"""A student's mastery of one topic, and how further answers move it. Light enough for the web process.

    mastery = (Σ credit + 2 · expected) / (problems tried + 2)

is the posterior mean of a beta-binomial model whose prior counts as two answers.
"""

from typing import NamedTuple, Self

from engines.practice.records import MasteryLevel

WEAK_BELOW = 0.55
STRONG_FROM = 0.8
ANSWERS_TO_JUDGE = 2
PRIOR_ANSWERS = 2
UNFITTED_CHANCE = 0.63
"""What the model expects of a student and a problem that it knows nothing of."""
LATEST_TRY_WEIGHT = 2 / 3
"""A second try's share of a problem's credit. Between fits it stands for any later try's too."""


class Gain(NamedTuple):
    """What one answer adds to its topic's sums."""

    tried: int
    solved: int
    credit: float

    @classmethod
    def of(cls, solved_before: bool | None, solved: bool, credit: float) -> Self:
        """`solved_before` is None for a problem that the student had not tried."""
        if solved_before is None:
            return cls(1, solved, credit)
        return cls(0, solved - solved_before, LATEST_TRY_WEIGHT * (solved - solved_before))

    def reversed(self) -> "Gain":
        return Gain(-self.tried, -self.solved, -self.credit)


def with_gain(share: float, tried: int, solved: int, gain: Gain) -> tuple[float, int, int]:
    """The new share, tried and solved."""
    now_tried = max(0, tried + gain.tried)
    now_share = (share * (tried + PRIOR_ANSWERS) + gain.credit) / (now_tried + PRIOR_ANSWERS)
    return min(max(now_share, 0.0), 1.0), now_tried, min(max(solved + gain.solved, 0), now_tried)


def level_of(share: float, tried: float) -> MasteryLevel:
    if tried < ANSWERS_TO_JUDGE:
        return MasteryLevel.TOO_EARLY
    if share < WEAK_BELOW:
        return MasteryLevel.WEAK
    return MasteryLevel.STRONG if share >= STRONG_FROM else MasteryLevel.GROWING
