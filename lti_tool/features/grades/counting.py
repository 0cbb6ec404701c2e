"""Whether the course total counts each activity exactly once, from the day that we first make a column for it."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import select

from engines.messages import _, sentences
from lti_tool.core import notices
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.grades.enums import Miscount, Outcome, Sheet
from lti_tool.features.grades.models import Activity, Cell, Delivery, Grading, Publication
from lti_tool.jobs.freshness import DAY, QUIET, WEEK, opened_within
from lti_tool.lms.peer_review import Column, PeerReviews

_ORPHANS = "grades.orphans"


def is_watched(activity: Activity) -> bool:
    return activity.column is not None or activity.counting is not None or _ever_sent(activity, Sheet.COLUMN)


def intervals() -> dict[int, timedelta]:
    """How often each course with a watched activity is read, until it expires."""
    watched = Course.id.in_(select(Activity.course_id).where(Activity.counting.is_not(None)))
    courses = db.execute(select(Course.id, opened_within(QUIET)).where(watched))
    return {course_id: DAY if at_work else WEEK for course_id, at_work in courses}


def column_holds_our_grades(activity: Activity) -> bool:
    ours = select(Cell.student_id).filter_by(activity_id=activity.id, sheet=Sheet.COLUMN)
    filled = ours.where(Cell.delivery_id.is_not(None), Cell.value.is_not(None), Cell.value == Cell.own_value)
    return activity.column is not None and db.scalar(filled.limit(1)) is not None


def miscount(activity: Activity) -> tuple[Miscount, str] | None:
    """What is wrong with the course total, if anything, and the steps that put it right."""
    counting = activity.counting
    if counting is None or activity.details.uploaded:
        return None
    filled = select(Cell.student_id).filter_by(activity_id=activity.id, sheet=Sheet.COLUMN)
    if counting.twice and db.scalar(filled.where(Cell.value.is_not(None)).limit(1)):
        return Miscount.TWICE, sentences(
            _("the course total counts this work twice, there and in its column."), counting.advice
        )
    if counting.twice or counting.activity_counts:
        return None
    if column_holds_our_grades(activity):
        if counting.activity_counts is False and counting.column_counts is False:
            cause = _(
                "the course total does not count this work: it leaves out both the activity and its column. Let "
                "one of them count again."
            )
            return Miscount.NEVER, sentences(cause, counting.restore_advice)
        return None
    if activity.column and not _ever_sent(activity, Sheet.COLUMN, Sheet.ACTIVITY):
        # The teacher is between setting up the column and publishing to it.
        return None
    if counting.activity_counts is False:
        cause = _("the course total does not count this work: the activity is left out.")
    else:
        cause = _("the course total may not count this work: the activity may still be left out.")
    column = _("Its column holds no grades from CourseLens.") if activity.column else _("Its column is gone.")
    advice = _("Publish into a column, or let the activity count again.")
    return Miscount.NEVER, sentences(cause, column, advice, counting.restore_advice)


def _ever_sent(activity: Activity, *sheets: Sheet) -> bool:
    sent = select(Delivery.id).join(Publication).where(Delivery.outcome == Outcome.SENT, Publication.sheet.in_(sheets))
    return db.scalar(sent.where(Publication.activity_id == activity.id).limit(1)) is not None


def report_miscount(activity: Activity) -> None:
    kind, advice = miscount(activity) or (None, "")
    if kind != activity.accepted_miscount:
        activity.accepted_miscount = None
    for each in Miscount:
        text = activity.notice(advice) if each == kind and not activity.accepted_miscount else None
        key = f"grades.{activity.id}.counts.{each}"
        notices.put(activity.course_id, key, Right.PUBLISH, text, f"grades/{activity.id}", about=activity.details.url)


def find_orphans(lms: PeerReviews, activities: Collection[Activity], students: Collection[str]) -> list[Column]:
    """Our columns that belong to none of these activities, and still add grades to the course total."""
    in_use = {column.url for each in activities for column in (each.column, each.reviewing_column) if column}
    return [column for column in lms.columns() if column.url not in in_use and _adds_grades(lms, column, students)]


def _adds_grades(lms: PeerReviews, column: Column, students: Collection[str]) -> bool:
    grades = lms.column_sheet(column).read(students).values() if column.max_points else ()
    return any(grade is not None for grade in grades) and lms.column_counts(column) is not False


def store_orphans(grading: Grading, columns: Collection[Column]) -> None:
    grading.orphans = {column.url: column.label for column in columns}
    report_orphans(grading)


def orphans_of(grading: Grading) -> dict[str, str]:
    """Each label, by the column's address, without those that a teacher has chosen to keep."""
    return {url: label for url, label in (grading.orphans or {}).items() if url not in (grading.kept_orphans or ())}


def report_orphans(grading: Grading) -> None:
    text = _(
        "A CourseLens column has lost its activity, and still counts in the course total. If the activity "
        "was replaced, the work may count twice."
    )
    notices.put(grading.course_id, _ORPHANS, Right.PUBLISH, text if orphans_of(grading) else None, "grades/")
