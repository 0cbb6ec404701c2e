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
from lti_tool.features.grades.rows import GradeRow
from lti_tool.lms.marking import Criterion

BANDS = 10


@dataclass(frozen=True)
class Distribution:
    counts: list[int]
    """For each tenth of the scale. A band includes its lower end, and the last one full marks too."""
    mean: float
    median: float
    deviation: float


def distributions(rows: Sequence[GradeRow]) -> tuple[Distribution, Distribution] | None:
    """Before and after adjustment, of the same students."""
    pairs = [(row.lms_grade, row.grade) for row in rows if row.lms_grade is not None and row.grade is not None]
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


def by_criterion(activity: Activity, rows: Sequence[GradeRow]) -> list[CriterionResult]:
    authors = defaultdict(set)
    for row in rows:
        authors[row.entry.submission].add(row.student.id)
    columns = StoredReview.submission, StoredReview.reviewer_id, cast(StoredReview.criteria, Text)
    staff = set(db.scalars(select(Person.id).filter_by(course_id=activity.course_id, role=Role.STAFF)))
    # A form has few combinations of scores.
    decode = cache(from_json)
    counted = StoredReview.activity_id == activity.id, StoredReview.weight > 0, ~StoredReview.excluded
    scores: dict[tuple[str, bool], dict[str | None, list[float]]] = defaultdict(lambda: defaultdict(list))
    for submission, reviewer, criteria in db.execute(select(*columns).where(*counted)).all():
        if submission in authors and reviewer not in authors[submission]:
            for key, percent in decode(criteria):
                scores[key, reviewer in staff][submission].append(percent)
    results, marked = [], [row for row in rows if row.entry.mark_criteria and row.mark is not None]
    for criterion in activity.rubric.criteria if activity.rubric else ():
        for row in marked:
            if (points := (row.entry.mark_criteria or {}).get(criterion.key)) is not None:
                scores[criterion.key, True][row.entry.submission] = [criterion.percent(points)]
        peers, teachers = (
            [sum(each) / len(each) for each in scores[criterion.key, by_staff].values()] for by_staff in (False, True)
        )
        results.append(CriterionResult(criterion, peers, teachers))
    return results
