"""Ways to predict a class's next answers, and to choose its next problems."""

import numpy as np
from scipy.sparse import hstack
from sklearn.linear_model import LogisticRegression

from benchmarks.practice.classes import Trial
from engines.practice import engine
from engines.practice.arrays import Floats, Ints, best_columns, one_hot, sigmoid
from engines.practice.records import Learner

Lists = list[list[int]]


def ours(trial: Trial, method: str = "auto") -> Floats:
    course = trial.course
    students = [course.students[each] for each in trial.student[trial.soon]]
    return engine.fit(course, method).chances(
        students, [course.problems[each].id for each in trial.problem[trial.soon]]
    )


def rasch(trial: Trial) -> Floats:
    answers, (students, problems) = trial.past.answers, trial.past.shape

    def design(who: Ints, what: Ints) -> object:
        return hstack([one_hot(who, students), one_hot(what, problems)], format="csr")

    model = LogisticRegression(max_iter=300).fit(design(answers.student, answers.problem), answers.right)
    chances: Floats = model.predict_proba(design(trial.student[trial.soon], trial.problem[trial.soon]))[:, 1]
    return chances


def elo(trial: Trial) -> Floats:
    """With Pelánek's step of 1 / (1 + 0.05 n), which shrinks as a student or a problem is seen more."""
    answers, (students, problems) = trial.past.answers, trial.past.shape
    rating, seen = np.zeros((2, students + problems))
    for row in np.argsort(answers.time, kind="stable"):
        sides = [answers.student[row], students + answers.problem[row]]
        rating[sides] += (answers.right[row] - sigmoid(rating[sides].sum())) / (1 + 0.05 * seen[sides])
        seen[sides] += 1
    return sigmoid(rating[trial.student[trial.soon]] + rating[students + trial.problem[trial.soon]])


def our_lists(trial: Trial, top: int) -> Lists:
    index = {problem.id: place for place, problem in enumerate(trial.course.problems)}
    lists = engine.fit(trial.course).suggest([Learner(each) for each in trial.course.students], top)
    return [[index[each.problem] for each in suggestions] for suggestions in lists]


def popularity(trial: Trial, top: int) -> Lists:
    return _best_untried(trial, np.bincount(trial.past.answers.problem, minlength=trial.past.shape[1]), top)


def course_order(trial: Trial, top: int) -> Lists:
    latest, problems = trial.past.answers.problem[trial.past.answers_since() == 0], trial.past.shape[1]
    return _best_untried(trial, -((np.arange(problems) - latest[:, None]) % problems), top)


def _best_untried(trial: Trial, worth: Ints, top: int) -> Lists:
    table = np.broadcast_to(worth, trial.past.shape).astype(float)
    table[trial.past.answers.student, trial.past.answers.problem] = -np.inf
    return best_columns(table, top)
