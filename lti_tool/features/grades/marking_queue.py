"""The few submissions whose marks would teach the model most. They stay the same until all of them are marked."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select, update

from lti_tool.core.courses import Person
from lti_tool.core.database import db, insert_missing
from lti_tool.features.grades.enums import GradeSource
from lti_tool.features.grades.models import Grading, HeldQueue
from lti_tool.features.grades.rows import GradeRow
from lti_tool.features.grades.summary import ActivitySummary
from lti_tool.web.sorting import by_name

LENGTH = 5


@dataclass(frozen=True)
class MarkingQueue:
    rows: Sequence[GradeRow]

    @property
    def left(self) -> list[GradeRow]:
        return [row for row in self.rows if not row.by_teacher]

    @property
    def started(self) -> bool:
        return len(self.left) < len(self.rows)

    def place_of(self, row: GradeRow) -> int | None:
        submissions = [each.entry.submission for each in self.rows]
        return submissions.index(row.entry.submission) + 1 if row.entry.submission in submissions else None


def queue_of(grading: Grading, summary: ActivitySummary, marker: Person, marking: bool = False) -> MarkingQueue:
    """While reviews are coming in, a queue is held only from the first mark: until then, its choice keeps improving."""
    key = {"activity_id": summary.activity.id, "marker_id": marker.id}
    by_submission = {row.entry.submission: row for row in reversed(summary.rows) if row.student.active}
    stored = db.scalar(select(HeldQueue.submissions).filter_by(**key)) or []
    held = MarkingQueue([by_submission[each] for each in stored if each in by_submission])
    if held.left or grading.stale:
        return held
    ranked = [
        (estimate.check_next, row)
        for row in by_submission.values()
        if row.source == GradeSource.PEERS and (estimate := row.entry.estimate) and estimate.check_next
    ]
    best = [row for _, row in sorted(ranked, key=lambda each: each[0])[:LENGTH]]
    if best and (marking or summary.activity.details.reviews_over):
        submissions = [row.entry.submission for row in best]
        insert_missing(HeldQueue, [{**key, "submissions": submissions}])
        db.execute(update(HeldQueue).filter_by(**key).values(submissions=submissions))
    return MarkingQueue(best)


def next_after(row: GradeRow, summary: ActivitySummary, queue: MarkingQueue) -> GradeRow | None:
    """The next in whichever list the row is in: the requests, the queue, the work to look at, or the class."""
    named = sorted(summary.rows, key=lambda each: by_name(each.student.name))
    if row.student.id in summary.rechecks:
        asked = (each for each in named if each.student.id in summary.rechecks)
        return next((each for each in asked if each.student.id != row.student.id), None)
    if place := queue.place_of(row):
        following = [each for each in (*queue.rows[place:], *queue.rows[:place]) if not each.by_teacher]
    else:
        at = [each.student.id for each in named].index(row.student.id)
        others = named[at:] + named[:at]
        unmarked = [each for each in others if each.entry.submission and each.student.active and not each.by_teacher]
        following = list(filter(summary.needs_teacher, others)) if summary.needs_teacher(row) else unmarked
    return next((each for each in following if each.entry.submission != row.entry.submission), None)
