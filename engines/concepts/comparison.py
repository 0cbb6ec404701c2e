"""Whether HyperCPRL helps in this course, by stratified cross-validation on its answers."""

import numpy as np

from engines.common.arrays import Flags, Floats, ranks
from engines.common.comparison import HeldOut, cross_validate, wins_bootstrap
from engines.concepts import auto
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays
from engines.concepts.records import Verdict
from engines.progress import Progress

_FOLDS = 3
_SHARES = (0.25, 0.5, 1.0)


def auc(needed: Flags, scores: Floats) -> float:
    """The probability that a yes outscores a no, by the Mann–Whitney statistic: 1/2 + the gap between mean ranks."""
    rank = ranks(scores)
    return float(0.5 + rank[needed].mean() - rank[~needed].mean())


def compare_methods(analysis: Analysis, answers: AnswerArrays, progress: Progress) -> Verdict:
    from engines.concepts import hypercprl

    answers = answers.stratified()

    def predict(fold: int, held: Flags) -> tuple[Floats, Floats]:
        known, pairs = answers[~held], (answers.before[held], answers.after[held])
        return auto.fit(analysis, known)[0][pairs], hypercprl.train(analysis, known)[pairs]

    held_out = cross_validate(np.arange(len(answers)) % _FOLDS, predict, progress)
    return verdict_on(answers.needed, held_out, np.random.default_rng(0))


def verdict_on(needed: Flags, held_out: HeldOut, rng: np.random.Generator) -> Verdict:
    """The blend with the highest AUC is adopted only if it beats `auto` in a bootstrap test."""
    share = held_out.best_share(_SHARES, lambda scores: -auc(needed, scores))
    blend = held_out.blend(share)
    helps = wins_bootstrap(
        needed, lambda rows: auc(needed[rows], blend[rows]) > auc(needed[rows], held_out.auto[rows]), rng
    )
    return Verdict(
        answers=len(needed),
        auto_auc=auc(needed, held_out.auto),
        hypercprl_auc=auc(needed, held_out.published),
        blend_auc=auc(needed, blend),
        hypercprl_share=share if helps else 0.0,
    )
