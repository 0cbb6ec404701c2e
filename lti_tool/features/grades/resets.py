"""What happens to the grades and to automatic passback when a course is reset or a person is erased."""

from collections.abc import Collection

from sqlalchemy import delete, select, update

from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.grades.models import Activity, Cell, Entry, Grading, ReviewerRecord, StoredReview

SWITCHED_OFF = "grades.switched_off"
# With fewer, it may be no more than a student handing in again.
_RESET_SUBMISSIONS = 3


def retire_if_reset(activity: Activity, submissions: Collection[str]) -> bool:
    """When all the work that we knew is gone, stop sending. When other work takes its place, start a new cohort."""
    if len(activity.known_submissions) < _RESET_SUBMISSIONS or not set(activity.known_submissions).isdisjoint(
        submissions
    ):
        return False
    handed_in = select(Entry.id).where(Entry.activity_id == activity.id, Entry.submission.is_not(None))
    if db.scalar(handed_in.limit(1)):
        _switch_off(activity)
    if submissions:
        # The last cohort's history is kept, and the activity's id is freed for the new one.
        activity.lms_id, activity.deleted = f"{activity.lms_id} (cohort {activity.id})", True
        for table in (Entry, StoredReview):
            db.execute(delete(table).filter_by(activity_id=activity.id))
        notices.withdraw_all(activity.course_id, f"grades.{activity.id}.")
    return bool(submissions)


def _switch_off(activity: Activity) -> None:
    on = {"course_id": activity.course_id, "automatic": True}
    by_course = db.scalars(update(Grading).filter_by(**on).values(automatic=False).returning(Grading.course_id)).all()
    by_activity = db.scalars(update(Activity).filter_by(**on).values(automatic=None).returning(Activity.id)).all()
    if by_course or by_activity:
        _notify(activity.course_id, "The course was reset, so automatic passback is now off.")


def forget(course: Course, person: Person | None) -> None:
    """A refit without the person moves everyone's grade a little, and that must not go out by itself."""
    of_course = Activity.course_id == course.id
    if person is None:
        db.execute(update(Activity).where(of_course).values(automatic=None, expected_error=None))
        never_sent = Cell.activity_id.in_(select(Activity.id).where(of_course)) & Cell.delivery_id.is_(None)
        db.execute(delete(Cell).where(never_sent))
        return
    # Other reviewers' records name them as a partner, and are made again by the refit.
    db.execute(delete(ReviewerRecord).filter_by(course_id=course.id))
    grading = db.get(Grading, course.id)
    published = Activity.id.in_(select(Cell.activity_id).where(Cell.delivery_id.is_not(None)))
    for activity in db.scalars(select(Activity).where(of_course, published)):
        if activity.automatic or (activity.automatic is None and grading and grading.automatic):
            activity.automatic = False
            _notify(course.id, "Someone's data was erased, so automatic passback is now off wherever grades were sent.")


def _notify(course_id: int, text: str) -> None:
    notices.put(course_id, SWITCHED_OFF, Right.PUBLISH, text, "grades/settings")
