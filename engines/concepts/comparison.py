"""Whether HyperCPRL helps in this course, by cross-validation on its answers."""

import numpy as np

from engines.concepts import auto
from engines.concepts.analysis import Analysis
from engines.concepts.answers import Answers
from engines.concepts.arrays import Flags, Floats, ranks
from engines.concepts.records import Verdict
from engines.progress import Progress

_FOLDS = 3
_SHARES = (0.25, 0.5, 1.0)
_RESAMPLES = 200
_CLEARLY = 0.95


def auc(needed: Flags, scores: Floats) -> float:
    """The chance that a yes outscores a no."""
    return float(0.5 + ranks(scores)[needed].mean() - ranks(scores)[~needed].mean())


def cross_validate(analysis: Analysis, answers: Answers, progress: Progress) -> Verdict:
    from engines.concepts import hypercprl

    answers = answers.shuffled()
    answers = answers[np.argsort(answers.needed, kind="stable")]
    ours, published = np.zeros((2, len(answers)))
    for fold in range(_FOLDS):
        progress("Comparing the methods", fold / _FOLDS)
        held = np.arange(len(answers)) % _FOLDS == fold
        pairs = answers.before[held], answers.after[held]
        ours[held] = auto.fit(analysis, answers[~held])[0][pairs]
        published[held] = hypercprl.train(analysis, answers[~held])[pairs]
    return weigh(answers.needed, ours, published)


def weigh(needed: Flags, ours: Floats, published: Floats) -> Verdict:
    """The best blend is adopted only if it wins in nearly every resample of the answers."""
    blends = {share: (1 - share) * ours + share * published for share in _SHARES}
    best = max(blends, key=lambda share: auc(needed, blends[share]))
    random, kinds = np.random.default_rng(0), (np.flatnonzero(needed), np.flatnonzero(~needed))
    samples = (np.concatenate([random.choice(kind, len(kind)) for kind in kinds]) for _ in range(_RESAMPLES))
    wins = np.mean([auc(needed[each], blends[best][each]) > auc(needed[each], ours[each]) for each in samples])
    scores = (auc(needed, each) for each in (ours, published, blends[best]))
    return Verdict(len(needed), next(scores), next(scores), next(scores), best if wins >= _CLEARLY else 0.0)
