"""The grades engine's one interface."""

import numpy as np

from engines.errors import TooFewLabels, UserError
from engines.grades.layout import lay_out, mean_by
from engines.grades.records import (
    LABELS_TO_COMPARE,
    METHODS,
    Account,
    Basis,
    Contribution,
    Course,
    Grade,
    Outlook,
    Reason,
    Result,
    Reviewer,
    Verdict,
)
from engines.progress import Progress, silent

__all__ = ["METHODS", "assess_reviewers", "compare", "grade"]


def grade(course: Course, method: str = "auto", verdict: Verdict | None = None, progress: Progress = silent) -> Result:
    """Grade every submission of the course."""
    if method not in METHODS:
        raise UserError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    layout = lay_out(course)
    peers, labels = layout.peers, layout.labels
    shift = float(100 * (labels.score - layout.peer_mean[labels.work]).sum() / (len(labels) + 1)) * (method != "mean")
    basis = Basis.PEER_MEAN if method == "mean" else Basis.CALIBRATED if len(labels) else Basis.PEERS
    given = {(g.assignment, g.submission): g.score for g in course.teacher_grades}
    ends = np.cumsum(layout.review_count)
    grades, waiting = [], 0
    for work, key in enumerate(layout.keys):
        count = int(layout.review_count[work])
        mean = float(100 * layout.peer_mean[work]) if count else None
        if key in given:
            grades.append(
                Grade(*key, given[key], given[key], given[key], mean, count, None, Reason(Basis.TEACHER), None)
            )
            continue
        waiting += 1
        if mean is None:
            grades.append(Grade(*key, None, None, None, None, 0, waiting, Reason(Basis.NO_REVIEWS), None))
            continue
        own = peers.where(np.arange(ends[work] - count, ends[work]))
        shares = (own.weight / own.weight.sum()).tolist()
        parts = tuple(Contribution(100 * s, 0.0, w) for s, w in sorted(zip(own.score.tolist(), shares, strict=True)))
        value, reach = min(max(mean + shift, 0), 100), 25 / count**0.5
        low, high = max(value - reach, 0), min(value + reach, 100)
        grades.append(
            Grade(*key, value, low, high, mean, count, waiting, Reason(basis), Account(parts, 0, value - mean))
        )
    error = 10 * (1 + 1 / (1 + len(labels))) ** 0.5, 10 * (1 + 1 / (6 + len(labels))) ** 0.5
    outlook = Outlook(*error, min(5, waiting)) if waiting else None
    return Result(method, grades, int(layout.labelled.sum()), outlook)


def compare(course: Course, progress: Progress = silent) -> Verdict:
    """Cross-validate the methods on the course's teacher grades."""
    layout = lay_out(course)
    if len(layout.labels) < LABELS_TO_COMPARE:
        raise TooFewLabels("Comparing methods", LABELS_TO_COMPARE, len(layout.labels), "teacher grades")
    gaps = 100 * (layout.labels.score - layout.peer_mean[layout.labels.work])
    return Verdict({"mean": float(np.sqrt(np.mean(gaps**2))), "auto": float(gaps.std(ddof=1))}, len(gaps), 0.0)


def assess_reviewers(course: Course) -> list[Reviewer]:
    """Each peer reviewer's record, sorted by id."""
    layout = lay_out(course)
    peers, students = layout.peers, len(layout.students)
    gaps = 100 * (peers.score - layout.peer_mean[peers.work])
    bias, error = mean_by(peers.by, gaps, students), mean_by(peers.by, np.abs(gaps), students)
    reviewers = []
    for by in np.unique(peers.by):
        own = peers.work[peers.by == by]
        marks = {layout.assignments[a]: float(100 - error[by]) for a in layout.assignment[own]}
        reviewers.append(Reviewer(layout.students[by], len(own), float(bias[by]), float(error[by]), 0.0, marks))
    return reviewers
