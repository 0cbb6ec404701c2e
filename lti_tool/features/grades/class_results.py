"""The class as a whole: how its grades are spread, and how it did on each criterion."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, median

from pydantic_core import from_json
from sqlalchemy import Text, cast, select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Role
from lti_tool.features.grades.models import Activity, StoredReview
from lti_tool.features.grades.outlines import Outline
from lti_tool.lms.marking import Criterion

BANDS = 10


@dataclass(frozen=True)
class Distribution:
    counts: list[int]
    """For each tenth of the scale. A band includes its lower end, and the last one full marks too."""
    mean: float
    median: float
    deviation: float


def distributions(rows: Sequence[Outline]) -> tuple[Distribution, Distribution] | None:
    """Before and after adjustment, of the same students."""
    pairs = [(old, row.grade) for row in rows if (old := row.lms_grade) is not None and row.grade is not None]
    return (_distribution([old for old, _ in pairs]), _distribution([new for _, new in pairs])) if pairs else None


def _distribution(grades: Sequence[float]) -> Distribution:
    bands = Counter(min(max(int(round(grade, 4) * BANDS // 100), 0), BANDS - 1) for grade in grades)
    mean = fmean(grades)
    deviation = math.sqrt(fmean([(grade - mean) ** 2 for grade in grades]))
    return Distribution([bands[band] for band in range(BANDS)], mean, median(grades), deviation)


@dataclass(frozen=True)
class CriterionResult:
    criterion: Criterion
    peers: list[float]
    """The mean percentage that each submission got from its peers."""
    teachers: list[float]

    @property
    def below_half(self) -> int:
        return sum(percent < 50 for percent in self.peers)


def by_criterion(activity: Activity, rows: Sequence[Outline]) -> list[CriterionResult]:
    authors = defaultdict(set)
    for row in rows:
        authors[row.submission].add(row.id)
    columns = StoredReview.submission, StoredReview.reviewer_id, cast(StoredReview.criteria, Text)
    counted = StoredReview.activity_id == activity.id, StoredReview.weight > 0, ~StoredReview.excluded
    staff = set(db.scalars(select(Person.id).filter_by(course_id=activity.course_id, role=Role.STAFF)))
    # A form has few combinations of scores.
    decode = cache(lambda criteria: dict(from_json(criteria)))
    by_peers: dict[str | None, list[dict[str, float]]] = defaultdict(list)
    by_staff: dict[str | None, list[dict[str, float]]] = defaultdict(list)
    for submission, reviewer, criteria in db.connection().execute(select(*columns).where(*counted)).all():
        if submission in authors and reviewer not in authors[submission]:
            (by_staff if reviewer in staff else by_peers)[submission].append(decode(criteria))
    results, marked = [], [row for row in rows if row.marked_criteria]
    for criterion in activity.rubric.criteria if activity.rubric else ():
        peers, teachers = _means(by_peers, criterion.key), _means(by_staff, criterion.key)
        for row in marked:
            if (points := (row.marked_criteria or {}).get(criterion.key)) is not None:
                teachers[row.submission] = criterion.percent(points)
        results.append(CriterionResult(criterion, list(peers.values()), list(teachers.values())))
    return results


def _means(reviews: dict[str | None, list[dict[str, float]]], key: str) -> dict[str | None, float]:
    """By submission, for one criterion."""
    return {
        submission: sum(given) / len(given)
        for submission, own in reviews.items()
        if (given := [scores[key] for scores in own if key in scores])
    }
