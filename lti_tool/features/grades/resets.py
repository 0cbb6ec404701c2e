"""What happens to the grades and to automatic passback when a course is reset or a person is erased."""

from collections.abc import Collection

from sqlalchemy import delete, select, update
from sqlalchemy.orm import joinedload

from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.grades.enums import Sheet
from lti_tool.features.grades.models import Activity, Cell, Entry, Grading, ReviewerRecord, StoredReview

SWITCHED_OFF = "grades.switched_off"
# With fewer, it may be no more than a student handing in again.
_RESET_SUBMISSIONS = 3


def retire_if_reset(activity: Activity, submissions: Collection[str], enrolled: Collection[str]) -> bool:
    """When the class has lost all its work, stop sending. When other work takes its place, start a new cohort.

    Work that is missing along with its authors shows no reset, since a faulty roster looks just the same.
    """
    known = set(activity.known_submissions)
    if activity.details.uploaded or len(known) < _RESET_SUBMISSIONS or not known.isdisjoint(submissions):
        return False
    authors = select(Entry).filter_by(activity_id=activity.id).options(joinedload(Entry.student))
    stayed = [each for each in db.scalars(authors) if each.last_submission in known and each.student.lms_id in enrolled]
    if max(len(stayed), len(submissions)) < _RESET_SUBMISSIONS:
        return False
    # Once is enough: the teacher may have turned it on again for the next cohort.
    if not stayed or any(entry.submission for entry in stayed):
        _switch_off(activity)
    if submissions:
        # The last cohort's history is kept, and the activity's id is freed for the new one.
        activity.lms_id, activity.deleted = f"{activity.lms_id} (cohort {activity.id})", True
        for table in (Entry, StoredReview):
            db.execute(delete(table).filter_by(activity_id=activity.id))
        notices.withdraw_all(activity.course_id, f"grades.{activity.id}.")
    return bool(submissions)


def remember(activity: Activity, submissions: set[str]) -> None:
    """Work that shares nothing with a whole cohort's may be the start of the next one's."""
    known = set(activity.known_submissions)
    if len(known) < _RESET_SUBMISSIONS or not known.isdisjoint(submissions):
        activity.known_submissions = sorted(known | submissions)


def hand_over_columns(retired: Activity, successor: Activity) -> None:
    """A reset leaves our columns in the gradebook, and may leave our grades in them."""
    successor.column, successor.reviewing_column = retired.column, retired.reviewing_column
    successor.route, successor.counting = retired.route, retired.counting
    sheets = [Sheet.COLUMN, Sheet.REVIEWING] if retired.reviewing_column else [Sheet.COLUMN]
    in_columns = update(Cell).filter_by(activity_id=retired.id).where(Cell.sheet.in_(sheets))
    # A grade for the last cohort's work does not stand for a repeating student's new work.
    db.execute(
        in_columns.values(activity_id=successor.id, revised=True), execution_options={"synchronize_session": False}
    )
    retired.column = retired.reviewing_column = retired.counting = None


def _switch_off(activity: Activity) -> None:
    on = {"course_id": activity.course_id, "automatic": True}
    by_course = db.scalars(update(Grading).filter_by(**on).values(automatic=False).returning(Grading.course_id)).all()
    by_activity = db.scalars(update(Activity).filter_by(**on).values(automatic=None).returning(Activity.id)).all()
    db.execute(update(Activity).filter_by(course_id=activity.course_id).values(closes_itself=False))
    if by_course or by_activity:
        _notify(activity.course_id, _("The course was reset, so automatic passback is now off."))


def forget(course: Course, person: Person | None) -> None:
    """A refit without the person moves everyone's grade a little, and that must not go out by itself."""
    of_course = Activity.course_id == course.id
    if person is None:
        db.execute(update(Activity).where(of_course).values(automatic=None, expected_error=None, class_shift=None))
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
            _notify(
                course.id, _("Someone's data was erased, so automatic passback is now off wherever grades were sent.")
            )


def _notify(course_id: int, text: str) -> None:
    notices.put(course_id, SWITCHED_OFF, Right.PUBLISH, text, "grades/settings")
