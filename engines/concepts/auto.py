"""The default method: the shipped prior, corrected by the teacher's answers and by what follows from them.

log-odds(a → b) = prior (`prior.py`) + Gaussian-process correction (`gaussian_process.py`) + graph rules (`rules.py`)
"""

import numpy as np

from engines.common.arrays import Floats
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays
from engines.concepts.gaussian_process import Posterior, Variances
from engines.concepts.rules import ANSWERS_TO_FIT_RULES, apply_rules

# The Gaussian process takes cubic time. Further answers still count through the rules.
_MAX_GP_ANSWERS = 4000
_MAX_YES_PER_NO = 4


def fit(analysis: Analysis, answers: AnswerArrays, variances: Variances | None = None) -> tuple[Floats, Posterior]:
    """The log-odds of every pair, and the Gaussian process's posterior."""
    answers = answers.shuffled()
    negatives = _sampled_negatives(answers, len(analysis.concepts), np.random.default_rng(0))
    seen = (answers + negatives).shuffled() if len(negatives) else answers
    posterior = Posterior(analysis, seen[:_MAX_GP_ANSWERS], variances)
    log_odds, leave_one_out = posterior.log_odds(), None
    if len(answers) >= ANSWERS_TO_FIT_RULES and not len(negatives):
        leave_one_out = log_odds[answers.before, answers.after]
        leave_one_out[:_MAX_GP_ANSWERS] = posterior.leave_one_out()
    return apply_rules(analysis, answers, log_odds, leave_one_out) if len(answers) else log_odds, posterior


def _sampled_negatives(answers: AnswerArrays, concepts: int, rng: np.random.Generator) -> AnswerArrays:
    """Random unanswered pairs, taken as noes (negative sampling).

    An imported map has only yeses, which would teach that every pair is related. Most pairs are not.
    """
    yes = int(answers.needed.sum())
    no = len(answers) - yes
    wanted = max(0, yes - _MAX_YES_PER_NO * no)
    before, after = rng.integers(concepts, size=(2, wanted))
    is_unanswered = (before != after) & ~np.isin(before * concepts + after, answers.before * concepts + answers.after)
    return AnswerArrays(before, after, np.zeros(wanted, bool))[is_unanswered]
