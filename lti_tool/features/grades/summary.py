"""What needs the teacher in an activity, counted and in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades import passback
from lti_tool.features.grades.concerns import concerns_of
from lti_tool.features.grades.enums import HoldReason
from lti_tool.features.grades.holds import automatic_plan
from lti_tool.features.grades.models import Activity, Grading, Recheck
from lti_tool.features.grades.rows import GradeRow, class_rows, rows_of


@dataclass(frozen=True)
class ActivitySummary:
    activity: Activity
    rows: Sequence[GradeRow]
    automatic: bool
    holds: dict[int, HoldReason]
    """By student."""
    rechecks: dict[int, Recheck]

    @property
    def submissions(self) -> int:
        return sum(bool(row.entry.submission) for row in self.rows)

    @property
    def teacher_graded(self) -> int:
        return sum(row.by_teacher for row in self.rows)

    @property
    def sent(self) -> int:
        return sum(row.sent for row in self.rows)

    @cached_property
    def standing(self) -> int:
        return sum(row.standing is not None for row in self.rows)

    @cached_property
    def released(self) -> int:
        """The grades that stand because their students have seen them."""
        return sum(row.standing is not None and row.entry.seen is not None for row in self.rows)

    def is_held_up(self, row: GradeRow) -> bool:
        """While reviews are still coming in, work with too few of them needs nobody yet."""
        unreviewed = self.activity.details.reviews_over and row.too_few_reviews
        return unreviewed or row.entry.student_id in self.holds or bool(concerns_of(row))

    def needs_teacher(self, row: GradeRow) -> bool:
        return self.is_held_up(row) or row.entry.student_id in self.rechecks

    @cached_property
    def waiting(self) -> int:
        return sum(map(self.needs_teacher, self.rows))


def summarise(grading: Grading, activity: Activity, viewer: Person | None = None) -> ActivitySummary:
    """A viewer's rows are read-only."""
    rows = class_rows(activity, viewer) if viewer else rows_of([activity])
    unanswered = db.scalars(select(Recheck).filter_by(activity_id=activity.id, answered_at=None))
    rechecks = {recheck.student_id: recheck for recheck in unanswered}
    return ActivitySummary(activity, rows, passback.is_on(activity, grading), _holds(activity, grading, rows), rechecks)


def _holds(activity: Activity, grading: Grading, rows: Sequence[GradeRow]) -> dict[int, HoldReason]:
    if not passback.is_pending(activity, grading):
        return {}
    return {
        planned.row.student.id: planned.hold
        for planned in automatic_plan(activity, grading, rows).grades
        if planned.hold
    }
