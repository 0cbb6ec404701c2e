"""What needs the teacher in an activity, counted and in order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from lti_tool.courses import Person
from lti_tool.database import db
from lti_tool.grades import passback, plans
from lti_tool.grades.cells import our_delivery
from lti_tool.grades.rows import Row, Source, activities_of, rows_of
from lti_tool.grades.tables import Activity, Grading, Recheck

QUEUE_LENGTH = 5


@dataclass(frozen=True)
class Summary:
    activity: Activity
    rows: Sequence[Row]
    automatic: bool
    holds: dict[int, plans.Hold]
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
        return sum(our_delivery(row.cells.get(self.activity.route)) is not None for row in self.rows)

    def needs_teacher(self, row: Row) -> bool:
        """While reviews are still coming in, work with too few of them needs nobody yet."""
        short = row.waits and self.activity.details.reviews_over
        return short or row.student.id in self.holds or row.student.id in self.rechecks

    @property
    def waiting(self) -> int:
        return sum(map(self.needs_teacher, self.rows))

    @property
    def grade_next(self) -> list[Row]:
        """Students' requests first, then the work whose grade would teach the model most."""
        ranks = {
            row.entry.submission: (row.entry.estimate.check_next, row)
            for row in self.rows
            if row.source == Source.PEERS and row.student.active and row.entry.estimate
            if row.entry.estimate.check_next and row.student.id not in self.rechecks
        }
        best = [row for _, row in sorted(ranks.values(), key=lambda ranked: ranked[0])[:QUEUE_LENGTH]]
        return [row for row in self.rows if row.student.id in self.rechecks] + best


def summarise(grading: Grading, viewer: Person, activities: Sequence[Activity] | None = None) -> list[Summary]:
    activities = activities or activities_of(grading.course_id, viewer)
    rows = defaultdict(list)
    for row in rows_of(activities, viewer):
        rows[row.activity.id].append(row)
    rechecks: dict[int, dict[int, Recheck]] = defaultdict(dict)
    unanswered = Recheck.activity_id.in_([each.id for each in activities]) & Recheck.answered_at.is_(None)
    for recheck in db.scalars(select(Recheck).where(unanswered)):
        rechecks[recheck.activity_id][recheck.student_id] = recheck
    return [
        Summary(
            each, rows[each.id], passback.is_on(each, grading), _holds(each, grading, rows[each.id]), rechecks[each.id]
        )
        for each in activities
    ]


def _holds(activity: Activity, grading: Grading, rows: Sequence[Row]) -> dict[int, plans.Hold]:
    if not passback.is_pending(activity, grading):
        return {}
    return {line.row.student.id: line.hold for line in plans.automatic(activity, grading, rows).lines if line.hold}
