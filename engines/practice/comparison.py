"""Cross-validation on a course's own attempts: some students' latest answers are hidden, then predicted."""

from collections.abc import Sequence

import numpy as np

from engines.errors import TooFewLabels
from engines.practice.arrays import Floats
from engines.practice.catalogue import Catalogue
from engines.practice.chances import at_pairs
from engines.practice.history import History
from engines.practice.rasch import Rasch
from engines.practice.records import ANSWERS_TO_COMPARE, Problem, Verdict
from engines.progress import Progress

_FOLDS = 3
_HIDDEN_ANSWERS = 10
_SHARES = (0.25, 0.5, 0.75, 1.0)
_CLEAR_STANDARD_ERRORS = 2


def cross_validate(problems: Sequence[Problem], history: History, catalogue: Catalogue, progress: Progress) -> Verdict:
    answers, tries = history.answers, history.tries
    if len(answers) < ANSWERS_TO_COMPARE:
        raise TooFewLabels("Comparing methods", ANSWERS_TO_COMPARE, len(answers), "first tries")
    from engines.practice.lgcnr import Lgcnr
    from engines.practice.similarity import text_topics

    topics = text_topics(problems)
    hidden_counts = np.minimum(-(-history.answer_counts // 3), _HIDDEN_ANSWERS)
    hidden = history.answers_since() < hidden_counts[answers.student]
    # Retries of earlier problems that came after the cut are hidden too.
    after_cut = hidden[np.cumsum(history.earlier_tries == 0) - 1]
    fold_of = np.cumsum(history.answer_counts > 0) % _FOLDS
    auto, lgcnr = np.zeros((2, len(answers)))
    for fold in range(_FOLDS):
        progress("Comparing methods", fold / _FOLDS)
        past = History(tries.where(~after_cut | (fold_of[tries.student] != fold)), *history.shape)
        rows = hidden & (fold_of[answers.student] == fold)
        for logits, method in ((auto, Rasch(past, catalogue)), (lgcnr, Lgcnr(past, topics))):
            logits[rows] = at_pairs(method.logits, answers.student[rows], answers.problem[rows], len(catalogue))

    def losses(share: float) -> Floats:
        logits = ((1 - share) * auto + share * lgcnr)[hidden]
        loss: Floats = np.logaddexp(0, np.where(answers.right[hidden], -logits, logits))
        return loss

    best = min(_SHARES, key=lambda share: losses(share).mean())
    # One student's answers are not independent, so the gain is judged student by student.
    gains = np.bincount(answers.student[hidden], losses(0) - losses(best))[np.unique(answers.student)]
    clear = len(gains) >= 10 and gains.mean() > _CLEAR_STANDARD_ERRORS * gains.std() / np.sqrt(len(gains) - 1)
    auto_loss, lgcnr_loss, blend_loss = (round(float(losses(share).mean()), 4) for share in (0, 1, best))
    return Verdict(int(hidden.sum()), auto_loss, lgcnr_loss, blend_loss, best if clear else 0.0)
