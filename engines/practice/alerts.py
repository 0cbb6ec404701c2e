"""What the teacher should look into: students who are stuck, and problems that behave oddly."""

from collections import Counter

import numpy as np

from engines.practice.arrays import Flags, Floats
from engines.practice.catalogue import Catalogue
from engines.practice.history import History
from engines.practice.records import Oddity, ProblemReport, Stuck

_LATEST_TRIES = 8
_STUCK_FROM_TRIES, _STUCK_FROM_SHARE = 5, 0.7
_ANSWERS_TO_PLACE = 4
_STUDENTS_TO_JUDGE = 10
_ODD_BELOW_Z = -2.0
_NEARLY_NONE = 0.15


def stuck(history: History, catalogue: Catalogue, student: int) -> Stuck | None:
    """A student is stuck if most of their latest tries went on problems that they have still not solved."""
    end = history.try_ends[student]
    latest = history.answer_of[max(history.try_ends[student - 1] if student else 0, end - _LATEST_TRIES) : end]
    wrong = latest[history.answers.tries_to_solve[latest] == 0]
    if len(wrong) < max(_STUCK_FROM_TRIES, _STUCK_FROM_SHARE * len(latest)):
        return None
    problems = history.answers.problem[wrong].tolist()
    topics = Counter(topic for problem in problems for topic in catalogue.problem_topics[problem])
    names = tuple(catalogue.ids[problem] for problem, _ in Counter(problems).most_common())
    return Stuck(len(latest), len(wrong), names, topics.most_common(1)[0][0] if topics else None)


def problem_reports(history: History, catalogue: Catalogue) -> list[ProblemReport]:
    answers = history.answers

    def count(among: Flags) -> Floats:
        return np.bincount(answers.problem[among], minlength=len(catalogue)).astype(float)

    tried, right = count(np.ones(len(answers), bool)), count(answers.right)
    strong, weak = _halves(history, right / np.maximum(tried, 1))
    cells = np.array([count(half & (answers.right == outcome)) for half in (strong, weak) for outcome in (True, False)])
    strong_count, weak_count = cells[:2].sum(axis=0), cells[2:].sum(axis=0)

    # The log odds ratio of strong to weak students, against what is usual in this course.
    edge = np.array([1, -1, -1, 1]) @ np.log(cells + 0.5)
    variance = (1 / (cells + 0.5)).sum(axis=0)
    usual = (edge / variance).sum() / max((1 / variance).sum(), 1e-9)
    strong_miss = (edge <= 0) & ((edge - usual) / np.sqrt(variance) < _ODD_BELOW_Z) & (cells[1] >= 0.3 * strong_count)
    all_miss = (right <= _NEARLY_NONE * tried) & (right.sum() > 2.5 * _NEARLY_NONE * tried.sum())
    judged = strong_count + weak_count >= _STUDENTS_TO_JUDGE
    return [
        ProblemReport(
            problem=name,
            topics=catalogue.problem_topics[row],
            students=int(tried[row]),
            right=_share(right[row], tried[row]),
            strong_right=_share(cells[0, row], strong_count[row]),
            weak_right=_share(cells[2, row], weak_count[row]),
            oddity=_oddity(strong_miss[row], all_miss[row]) if judged[row] else None,
        )
        for row, name in enumerate(catalogue.ids)
    ]


def _halves(history: History, rate: Floats) -> tuple[Flags, Flags]:
    """Whether each answer is by a stronger or a weaker student, judging by their other answers alone."""
    answers = history.answers
    surprise = answers.right - rate[answers.problem]
    others = history.answer_counts[answers.student] - 1
    strength = (np.bincount(answers.student, surprise)[answers.student] - surprise) / (others + 2)
    placed = others >= _ANSWERS_TO_PLACE
    strong = strength > (np.median(strength[placed]) if placed.any() else 0)
    return placed & strong, placed & ~strong


def _oddity(strong_miss: bool, all_miss: bool) -> Oddity | None:
    return Oddity.STRONG_MISS if strong_miss else Oddity.NEARLY_ALL_MISS if all_miss else None


def _share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 3) if whole else None
