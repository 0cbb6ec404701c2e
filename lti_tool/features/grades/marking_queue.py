"""The few submissions whose marks would teach the model most. They stay the same until all of them are marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from sqlalchemy import select, update

from lti_tool.core.courses import Person
from lti_tool.core.database import db, insert_missing
from lti_tool.features.grades.models import Grading, HeldQueue
from lti_tool.features.grades.outlines import Outline
from lti_tool.features.grades.summary import ActivitySummary
from lti_tool.web.sorting import by_name

LENGTH = 5


@dataclass(frozen=True)
class MarkingQueue:
    rows: Sequence[Outline]

    @property
    def left(self) -> list[Outline]:
        return [row for row in self.rows if not row.by_teacher]

    @property
    def started(self) -> bool:
        return len(self.left) < len(self.rows)

    def place_of(self, submission: str | None) -> int | None:
        submissions = [each.submission for each in self.rows]
        return submissions.index(submission) + 1 if submission in submissions else None


def queue_of(grading: Grading, summary: ActivitySummary, marker: Person, marking: bool = False) -> MarkingQueue:
    """While reviews are coming in, a queue is held only from the first mark: until then, its choice keeps improving."""
    key = {"activity_id": summary.activity.id, "marker_id": marker.id}
    by_submission = {row.submission: row for row in reversed(summary.students) if row.active}
    stored = db.scalar(select(HeldQueue.submissions).filter_by(**key)) or []
    held = MarkingQueue([by_submission[each] for each in stored if each in by_submission])
    if held.left or grading.stale:
        return held
    ranked = (row for row in by_submission.values() if row.check_next)
    best = sorted(ranked, key=attrgetter("check_next"))[:LENGTH]
    if best and (marking or summary.activity.details.reviews_over):
        submissions = [row.submission for row in best]
        insert_missing(HeldQueue, [{**key, "submissions": submissions}])
        db.execute(update(HeldQueue).filter_by(**key).values(submissions=submissions))
    return MarkingQueue(best)


def next_after(student_id: int, summary: ActivitySummary, queue: MarkingQueue) -> Outline | None:
    """The next in whichever list the student is in: the requests, the queue, the work to look at, or the class."""
    named = sorted(summary.students, key=lambda each: by_name(each.name))
    if student_id in summary.rechecks:
        return next((each for each in named if each.id in summary.rechecks and each.id != student_id), None)
    at = [each.id for each in named].index(student_id)
    if place := queue.place_of(named[at].submission):
        following = [each for each in (*queue.rows[place:], *queue.rows[:place]) if not each.by_teacher]
    else:
        others = named[at:] + named[:at]
        unmarked = [each for each in others if each.submission and each.active and not each.by_teacher]
        following = list(filter(summary.needs_teacher, others)) if summary.needs_teacher(named[at]) else unmarked
    return next((each for each in following if each.submission != named[at].submission), None)
