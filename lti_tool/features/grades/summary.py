"""What needs the teacher in an activity, counted and in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades import passback
from lti_tool.features.grades.concerns import odd_marks
from lti_tool.features.grades.models import Activity, Grading, Recheck
from lti_tool.features.grades.outlines import Outline
from lti_tool.features.grades.rows import GradeRow, class_rows
from lti_tool.features.grades.stored_outlines import outlines_of


@dataclass(frozen=True)
class ActivitySummary:
    activity: Activity
    students: Sequence[Outline]
    automatic: bool
    rechecks: dict[int, Recheck]
    """By student."""

    @cached_property
    def submissions(self) -> int:
        return sum([bool(each.submission) for each in self.students])

    @property
    def teacher_graded(self) -> int:
        return sum([each.by_teacher for each in self.students])

    @cached_property
    def sent(self) -> int:
        return sum([each.sent for each in self.students])

    @property
    def any_stands(self) -> bool:
        return any(each.stands for each in self.students)

    @cached_property
    def released(self) -> int:
        """The grades that stand because their students have seen them."""
        return sum([each.stands and each.seen for each in self.students])

    @cached_property
    def waiting(self) -> int:
        return sum(map(self.needs_teacher, self.students))

    @property
    def asking(self) -> list[Outline]:
        """For a re-check."""
        return [each for each in self.students if each.id in self.rechecks]

    @property
    def odd_marks(self) -> list[GradeRow]:
        return odd_marks(class_rows(self.activity, [each.id for each in self.students if each.odd]))

    def needs_teacher(self, student: Outline) -> bool:
        return student.held_up or student.id in self.rechecks

    def is_held_up(self, student_id: int) -> bool:
        return any(each.held_up for each in self.students if each.id == student_id)


def summarise(grading: Grading, activity: Activity, viewer: Person) -> ActivitySummary:
    unanswered = db.scalars(select(Recheck).filter_by(activity_id=activity.id, answered_at=None))
    rechecks = {recheck.student_id: recheck for recheck in unanswered}
    return ActivitySummary(
        activity, outlines_of(activity, grading, viewer), passback.is_on(activity, grading), rechecks
    )
