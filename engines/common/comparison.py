"""Compare and adopt: a published method gets a share of `auto` only where it clearly helps on a course's own labels.

1. `cross_validate` predicts each labelled row with both methods, trained without that row's fold.
2. `HeldOut.adopted_share` tries blends of the two, and keeps the best one that passes a test against `auto` alone.
3. The test is `clear_gain` for a loss that is a mean over rows, and `wins_bootstrap` for any other, such as AUC.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from engines.common.arrays import Flags, Floats, Ints
from engines.messages import _
from engines.progress import Progress, silent

_STANDARD_ERRORS = 2
_RESAMPLES = 200
_WINS_NEEDED = 0.95


@dataclass(frozen=True)
class HeldOut:
    """Both methods' predictions for the same rows, each made without the row's own label."""

    auto: Floats
    published: Floats

    def blend(self, share: float) -> Floats:
        """(1 − share) · auto + share · published."""
        return (1 - share) * self.auto + share * self.published

    def best_share(self, shares: Iterable[float], loss: Callable[[Floats], float]) -> float:
        """The share whose blend has the least loss: the first of equals, and 0 if there are no shares."""
        return min(shares, key=lambda share: loss(self.blend(share)), default=0.0)

    def adopted_share(
        self, shares: Iterable[float], loss: Callable[[Floats], float], beats_auto: Callable[[Floats], bool]
    ) -> float:
        """The best of the shares whose blend passes the test `beats_auto`, or 0 if none does."""
        return self.best_share([share for share in shares if beats_auto(self.blend(share))], loss)


def cross_validate(
    fold_of: Ints, predict: Callable[[int, Flags], tuple[Floats, Floats]], progress: Progress = silent
) -> HeldOut:
    """K-fold cross-validation. `fold_of` gives each row's fold.

    `predict(fold, held)` trains without the `held` rows, and returns auto's and the published method's
    predictions for those rows.
    """
    auto, published = np.zeros((2, len(fold_of)))
    folds = np.unique(fold_of).tolist()
    for done, fold in enumerate(folds):
        progress(_("Comparing the methods"), done / len(folds))
        held = fold_of == fold
        auto[held], published[held] = predict(fold, held)
    return HeldOut(auto, published)


def clear_gain(gains: Floats, ddof: int = 0) -> bool:
    """A paired z-test: mean(gains) > 2 · sd(gains) / √n.

    A gain is auto's loss minus the blend's. Gains must be independent, so add up those of one student first.
    `ddof=1` applies Bessel's correction to the standard deviation.
    """
    return len(gains) > 1 and bool(gains.mean() > _STANDARD_ERRORS * gains.std(ddof=ddof) / np.sqrt(len(gains)))


def wins_bootstrap(labels: Flags, wins: Callable[[Ints], bool], rng: np.random.Generator) -> bool:
    """A paired, stratified bootstrap: whether `wins(rows)` holds in 95% of 200 resamples of the rows.

    Each resample keeps the numbers of yes and no `labels`.
    """
    strata = np.flatnonzero(labels), np.flatnonzero(~labels)
    resamples = (np.concatenate([rng.choice(rows, len(rows)) for rows in strata]) for _resample in range(_RESAMPLES))
    return bool(np.mean([wins(rows) for rows in resamples]) >= _WINS_NEEDED)
