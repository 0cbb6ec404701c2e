"""A student's own grades, as far as the LMS has released them."""

from dataclasses import dataclass

from flask import abort
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from engines.errors import UserError
from engines.grades.records import Grade
from engines.messages import _
from lti_tool.core.courses import Person
from lti_tool.core.database import db, insert_missing
from lti_tool.features.grades import marks, rechecks, wording
from lti_tool.features.grades.cells import same_grade, teachers_value
from lti_tool.features.grades.enums import Sheet
from lti_tool.features.grades.feedback.visibility import with_feedback_for
from lti_tool.features.grades.models import Cell, Delivery, Recheck
from lti_tool.features.grades.rows import GradeRow, activities_of, rows_of
from lti_tool.features.grades.views.common import blueprint, page
from lti_tool.web.access import current_course, current_person, for_students
from lti_tool.web.forms import back, text_field


@dataclass(frozen=True)
class ReleasedGrade:
    row: GradeRow
    percent: float
    penalty: float
    by_teacher: bool
    adjusted: bool
    explanation: Grade | None
    """In the activity's points. It holds the reviews' scores, so it waits until the LMS shows those too."""


def _released(row: GradeRow) -> ReleasedGrade | None:
    entry, details = row.entry, row.activity.details
    if entry.unconfirmed_since:
        return None
    # A reopened activity hides its reviews again, but the gradebook goes on showing the grade.
    entries = {Sheet.ACTIVITY: entry.gradebook, Sheet.COLUMN: entry.in_column}
    shown = {sheet: each.percent if each and not each.hidden else None for sheet, each in entries.items()}
    sheet = Sheet(row.activity.route) if shown[Sheet(row.activity.route)] is not None else Sheet.ACTIVITY
    percent, in_book = shown[sheet], entries[sheet]
    if percent is None or in_book is None:
        return None
    held = _delivery_behind(row.cells.get(sheet), in_book.entered)
    adjusted = held.explanation if held and held.explanation and held.explanation.account else None
    # Once the LMS has rounded or rescaled the grade, the sum no longer comes to it.
    explanation = adjusted if held and same_grade(held.read_back, in_book.entered) else None
    reviews_shown = details.released and shown[Sheet.ACTIVITY] is not None
    return ReleasedGrade(
        row,
        percent,
        in_book.penalty,
        by_teacher=held.explanation is None if held else row.overridden,
        adjusted=adjusted is not None,
        explanation=wording.in_points(explanation, row.activity.max_points())
        if explanation and reviews_shown
        else None,
    )


def _delivery_behind(cell: Cell | None, in_gradebook: float | None) -> Delivery | None:
    """While a correction waits in a reopened activity, the gradebook's grade is from an earlier delivery."""
    if cell is None or (teachers_value(cell) is not None and same_grade(cell.value, in_gradebook)):
        return None
    if same_grade(cell.own_value, in_gradebook):
        return cell.delivery
    delivery = cell.delivery
    while delivery and not same_grade(delivery.read_back, in_gradebook):
        delivery = delivery.replaces
    return delivery


def _my_rows() -> list[GradeRow]:
    activities = activities_of(current_course().id, current_person())
    return rows_of(activities, student_id=current_person().id)


def has_grades(student: Person) -> bool:
    """Whether the student has a grade or feedback here, or has handed in work that will get a grade."""
    activities = activities_of(student.course_id, student)
    rows = rows_of(activities, student_id=student.id)
    graded = any(row.entry.submission or row.entry.unconfirmed_since or _released(row) for row in rows)
    return graded or bool(with_feedback_for(student, activities))


@blueprint.get("/mine")
@for_students
def mine() -> str:
    rows = _my_rows()
    released = [each for row in rows if (each := _released(row))]
    shown = {each.row.activity.id for each in released}
    return page(
        "mine",
        released=released,
        with_feedback=with_feedback_for(current_person(), activities_of(current_course().id, current_person())),
        awaited=[
            row
            for row in rows
            if (row.entry.submission or row.entry.unconfirmed_since) and row.activity.id not in shown
        ],
        rechecks=db.scalars(select(Recheck).filter_by(student_id=current_person().id).order_by(Recheck.id)).all(),
        released_comment=marks.released_comment,
        max_characters=rechecks.MAX_CHARACTERS,
        max_requests=rechecks.MAX_REQUESTS,
    )


@blueprint.post("/mine/<int:activity_id>/recheck")
@for_students
def ask_for_recheck(activity_id: int) -> ResponseReturnValue:
    row = next((row for row in _my_rows() if row.activity.id == activity_id and _released(row)), None)
    if row is None:
        abort(404)
    message = text_field("message", _("Your message"), rechecks.MAX_CHARACTERS)
    if not message:
        raise UserError(_("Say what you would like your teacher to look at."))
    key = {"activity_id": activity_id, "student_id": row.student.id}
    earlier = db.scalars(select(Recheck).filter_by(**key)).all()
    if any(each.answered_at is None for each in earlier):
        return back(_("Your teacher has your request already."))
    if len(earlier) >= rechecks.MAX_REQUESTS:
        raise UserError(
            _(
                "You have asked {limit} times about this grade. Please speak to your teacher.",
                limit=rechecks.MAX_REQUESTS,
            )
        )
    insert_missing(Recheck, [{**key, "message": message}])
    rechecks.tell_teachers(row.activity)
    return back(_("Your request has gone to your teacher."))
