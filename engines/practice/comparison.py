"""Whether LGCNR helps on a course: three-fold cross-validation that hides the latest answers of each fold's students.

A blend's loss is its log-loss on the hidden answers. The best blend is adopted if it passes a paired test against the
Rasch model alone.
"""

from collections.abc import Sequence

import numpy as np

from engines.common.arrays import Flags, Floats
from engines.common.comparison import clear_gain, cross_validate
from engines.errors import TooFewLabels
from engines.messages import _
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.history import History
from engines.practice.predictor import values_at_pairs
from engines.practice.rasch import Rasch
from engines.practice.records import ANSWERS_TO_COMPARE, Problem, Verdict
from engines.progress import Progress

_FOLDS = 3
_HIDDEN_ANSWERS = 10
_SHARES = (0.25, 0.5, 0.75, 1.0)
_STUDENTS_TO_TEST = 10


def compare_methods(
    problems: Sequence[Problem], history: History, catalogue: ProblemCatalogue, progress: Progress
) -> Verdict:
    answers, tries = history.answers, history.tries
    if len(answers) < ANSWERS_TO_COMPARE:
        raise TooFewLabels(_("Comparing methods"), ANSWERS_TO_COMPARE, len(answers), _("first tries"))
    from engines.practice.lgcnr import Lgcnr
    from engines.practice.similarity import text_topics

    topics = text_topics(problems)
    hidden_counts = np.minimum(-(-history.answer_counts // 3), _HIDDEN_ANSWERS)
    hidden = history.answers_since() < hidden_counts[answers.student]
    student, problem, right = answers.student[hidden], answers.problem[hidden], answers.right[hidden]
    # Retries of earlier problems that came after the cut are hidden too.
    after_cut = hidden[np.cumsum(history.earlier_tries == 0) - 1]
    fold_of = np.cumsum(history.answer_counts > 0) % _FOLDS

    def predict(fold: int, held: Flags) -> tuple[Floats, Floats]:
        past = History(tries.where(~after_cut | (fold_of[tries.student] != fold)), *history.shape)
        pairs = student[held], problem[held], len(catalogue)
        rasch, lgcnr = Rasch(past, catalogue), Lgcnr(past, topics)
        return values_at_pairs(rasch.logits, *pairs), values_at_pairs(lgcnr.logits, *pairs)

    def losses(logits: Floats) -> Floats:
        loss: Floats = np.logaddexp(0, np.where(right, -logits, logits))
        return loss

    held_out = cross_validate(fold_of[student], predict, progress)
    best = held_out.best_share(_SHARES, lambda logits: float(losses(logits).mean()))
    auto, lgcnr, blend = (losses(held_out.blend(share)) for share in (0, 1, best))
    # One student's answers are not independent, so the gain is tested student by student.
    gains = np.bincount(student, auto - blend)[np.unique(student)].astype(float)
    adopted = len(gains) >= _STUDENTS_TO_TEST and clear_gain(gains, ddof=1)
    auto_loss, lgcnr_loss, blend_loss = (round(float(each.mean()), 4) for each in (auto, lgcnr, blend))
    return Verdict(len(student), auto_loss, lgcnr_loss, blend_loss, best if adopted else 0.0)
