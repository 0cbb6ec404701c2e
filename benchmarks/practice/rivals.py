"""Ways to predict a class's next answers, and to choose its next problems."""

import numpy as np
from scipy.sparse import hstack
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.practice.classes import Split
from engines.common.arrays import Floats, Ints
from engines.practice import engine
from engines.practice.arrays import best_columns, one_hot
from engines.practice.records import SuggestionRequest

Lists = list[list[int]]


def ours(split: Split, method: str = "auto") -> Floats:
    course = split.course
    students = [course.students[each] for each in split.student[split.soon]]
    return engine.fit(course, method).p_success(
        students, [course.problems[each].id for each in split.problem[split.soon]]
    )


def rasch(split: Split) -> Floats:
    answers, (students, problems) = split.past.answers, split.past.shape

    def design(student: Ints, problem: Ints) -> object:
        return hstack([one_hot(student, students), one_hot(problem, problems)], format="csr")

    model = LogisticRegression(max_iter=300).fit(design(answers.student, answers.problem), answers.right)
    chances: Floats = model.predict_proba(design(split.student[split.soon], split.problem[split.soon]))[:, 1]
    return chances


def elo(split: Split) -> Floats:
    """With Pelánek's step of 1 / (1 + 0.05 n), which shrinks as a student or a problem is seen more."""
    answers, (students, problems) = split.past.answers, split.past.shape
    rating, seen = np.zeros((2, students + problems))
    for row in np.argsort(answers.time, kind="stable"):
        sides = [answers.student[row], students + answers.problem[row]]
        rating[sides] += (answers.right[row] - expit(rating[sides].sum())) / (1 + 0.05 * seen[sides])
        seen[sides] += 1
    chances: Floats = expit(rating[split.student[split.soon]] + rating[students + split.problem[split.soon]])
    return chances


def our_lists(split: Split, top: int) -> Lists:
    index = {problem.id: place for place, problem in enumerate(split.course.problems)}
    lists = engine.fit(split.course).suggest([SuggestionRequest(each) for each in split.course.students], top)
    return [[index[each.problem] for each in suggestions] for suggestions in lists]


def popularity(split: Split, top: int) -> Lists:
    return _best_untried(split, np.bincount(split.past.answers.problem, minlength=split.past.shape[1]), top)


def course_order(split: Split, top: int) -> Lists:
    latest, problems = split.past.answers.problem[split.past.answers_since() == 0], split.past.shape[1]
    return _best_untried(split, -((np.arange(problems) - latest[:, None]) % problems), top)


def _best_untried(split: Split, scores: Ints, top: int) -> Lists:
    table = np.broadcast_to(scores, split.past.shape).astype(float)
    table[split.past.answers.student, split.past.answers.problem] = -np.inf
    return best_columns(table, top)
