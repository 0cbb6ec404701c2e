"""The default method: the shipped prior, corrected by the teacher's answers and by what follows from them."""

import numpy as np

from engines.concepts.answers import Answers
from engines.concepts.arrays import Floats
from engines.concepts.gaussian import Posterior, Variances
from engines.concepts.logic import ANSWERS_TO_TEST_RULES, with_rules
from engines.concepts.study import Study

# The Gaussian process takes cubic time. Further answers still count through the rules.
_MOST_IN_PROCESS = 4000
_YES_TO_NO = 4


def learn(study: Study, answers: Answers, variances: Variances | None = None) -> tuple[Floats, Posterior]:
    """The log-odds of every pair, and the process behind them."""
    answers = answers.shuffled()
    presumed = _presumed(answers, len(study.concepts))
    seen = (answers + presumed).shuffled() if len(presumed) else answers
    posterior = Posterior(study, seen[:_MOST_IN_PROCESS], variances)
    log_odds, left_out = posterior.log_odds(), None
    if len(answers) >= ANSWERS_TO_TEST_RULES and not len(presumed):
        left_out = log_odds[answers.before, answers.after]
        left_out[:_MOST_IN_PROCESS] = posterior.left_out()
    return with_rules(study, answers, log_odds, left_out) if len(answers) else log_odds, posterior


def _presumed(answers: Answers, concepts: int) -> Answers:
    """An imported map says yes and never no, which would teach that every pair is related. Most pairs are not."""
    yes = int(answers.needed.sum())
    no = len(answers) - yes
    wanted = max(0, yes - _YES_TO_NO * no)
    before, after = np.random.default_rng(0).integers(concepts, size=(2, wanted))
    is_open = (before != after) & ~np.isin(before * concepts + after, answers.before * concepts + answers.after)
    return Answers(before, after, np.zeros(wanted, bool))[is_open]
