"""What the teacher should look into: students who are stuck, and problems that behave oddly."""

from collections import Counter

import numpy as np

from engines.common.arrays import Flags, Floats
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.history import History
from engines.practice.records import Oddity, ProblemReport, StuckAlert

_LATEST_TRIES = 8
_STUCK_FROM_TRIES, _STUCK_FROM_SHARE = 5, 0.7
_ANSWERS_TO_RATE_STUDENT = 4
_STUDENTS_TO_JUDGE = 10
_ODD_BELOW_Z = -2.0
_NEARLY_NONE = 0.15


def stuck(history: History, catalogue: ProblemCatalogue, student: int) -> StuckAlert | None:
    """A student is stuck if most of their latest tries went on problems that they have still not solved."""
    end = history.try_ends[student]
    latest = history.answer_of[max(history.try_ends[student - 1] if student else 0, end - _LATEST_TRIES) : end]
    wrong = latest[history.answers.tries_to_solve[latest] == 0]
    if len(wrong) < max(_STUCK_FROM_TRIES, _STUCK_FROM_SHARE * len(latest)):
        return None
    problems = history.answers.problem[wrong].tolist()
    topics = Counter(topic for problem in problems for topic in catalogue.problem_topics[problem])
    names = tuple(catalogue.ids[problem] for problem, _ in Counter(problems).most_common())
    return StuckAlert(len(latest), len(wrong), names, topics.most_common(1)[0][0] if topics else None)


def problem_reports(history: History, catalogue: ProblemCatalogue) -> list[ProblemReport]:
    """Item analysis: how well each problem discriminates between the stronger and the weaker half of the class.

    Let a, b be the stronger half's right and wrong answers, and c, d the weaker half's, each plus ½. The log odds ratio
    is log(ad / bc), with Woolf's variance 1/a + 1/b + 1/c + 1/d. A problem is odd if nearly everyone misses it, or if
    30% of the stronger half do and its log odds ratio is at most 0 and two standard errors below the course's mean.
    """
    answers = history.answers

    def count(among: Flags) -> Floats:
        return np.bincount(answers.problem[among], minlength=len(catalogue)).astype(float)

    tried, right = count(np.ones(len(answers), bool)), count(answers.right)
    strong, weak = _upper_and_lower_groups(history, right / np.maximum(tried, 1))
    cells = np.array([count(half & (answers.right == outcome)) for half in (strong, weak) for outcome in (True, False)])
    strong_count, weak_count = cells[:2].sum(axis=0), cells[2:].sum(axis=0)

    log_odds_ratio = np.array([1, -1, -1, 1]) @ np.log(cells + 0.5)
    variance = (1 / (cells + 0.5)).sum(axis=0)
    pooled = (log_odds_ratio / variance).sum() / max((1 / variance).sum(), 1e-9)
    strong_miss = (
        (log_odds_ratio <= 0)
        & ((log_odds_ratio - pooled) / np.sqrt(variance) < _ODD_BELOW_Z)
        & (cells[1] >= 0.3 * strong_count)
    )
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


def _upper_and_lower_groups(history: History, rate: Floats) -> tuple[Flags, Flags]:
    """Whether each answer is by a stronger or a weaker student, judging by their other answers alone."""
    answers = history.answers
    residual = answers.right - rate[answers.problem]
    others = history.answer_counts[answers.student] - 1
    strength = (np.bincount(answers.student, residual)[answers.student] - residual) / (others + 2)
    rated = others >= _ANSWERS_TO_RATE_STUDENT
    strong = strength > (np.median(strength[rated]) if rated.any() else 0)
    return rated & strong, rated & ~strong


def _oddity(strong_miss: bool, all_miss: bool) -> Oddity | None:
    return Oddity.STRONG_MISS if strong_miss else Oddity.NEARLY_ALL_MISS if all_miss else None


def _share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 3) if whole else None
