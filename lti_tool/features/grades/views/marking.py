"""One student's work: its reviews, and what a teacher can say about it."""

from flask import abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select, update
from sqlalchemy.orm import joinedload

from engines.errors import UserError
from lti_tool.core.database import db, now
from lti_tool.core.rights import Role
from lti_tool.features.grades import jobs, rechecks
from lti_tool.features.grades.cells import same_grade
from lti_tool.features.grades.models import Cell, Delivery, Entry, Publication, Recheck, StoredReview
from lti_tool.features.grades.rows import GradeRow
from lti_tool.features.grades.views.common import blueprint, for_graders, open_row, page
from lti_tool.web.access import current_person
from lti_tool.web.forms import back, number_field, text_field
from lti_tool.web.undo import require_unchanged

WORK = "/<int:activity_id>/students/<int:student_id>"


def _reviews(row: GradeRow) -> list[StoredReview]:
    query = select(StoredReview).filter_by(
        activity_id=row.activity.id, submission=row.entry.submission, withdrawn=False
    )
    return list(db.scalars(query.options(joinedload(StoredReview.reviewer)).order_by(StoredReview.percent)))


@blueprint.get(WORK)
@for_graders
def work(activity_id: int, student_id: int) -> str:
    row = open_row(activity_id, student_id)
    sent = select(Delivery).join(Publication).where(Publication.activity_id == activity_id)
    sent = sent.where(Delivery.student_id == student_id).options(joinedload(Delivery.publication))
    asked = select(Recheck).filter_by(activity_id=activity_id, student_id=student_id).order_by(Recheck.id)
    return page(
        "work",
        activity=row.activity,
        row=row,
        reviews=_reviews(row),
        deliveries=db.scalars(sent.order_by(Delivery.id.desc())).all(),
        rechecks=db.scalars(asked).all(),
    )


def _set_mark(row: GradeRow, mark: float | None, calibrates: bool) -> None:
    if not row.entry.submission:
        raise UserError("This student handed nothing in, so there is nothing to mark.")
    # Writing first locks the row, so that two teachers who save at once can't both pass the check.
    db.execute(update(Entry).filter_by(id=row.entry.id).values(mark=Entry.mark))
    db.refresh(row.entry)
    if not (same_grade(row.mark, mark) and row.entry.marker_id == current_person().id):
        require_unchanged(row.marking_state, f"{row.student.name}'s mark or work")
    # A group's members share the submission, and so the mark.
    members = update(Entry).filter_by(activity_id=row.activity.id, submission=row.entry.submission)
    marker = {"marker_id": current_person().id, "marked_submission": row.entry.submission}
    students = db.scalars(members.values(mark=mark, mark_calibrates=calibrates, **marker).returning(Entry.student_id))
    # If our last grade was removed in the LMS, marking the work allows one to be sent again.
    emptied = update(Cell).where(Cell.activity_id == row.activity.id, Cell.student_id.in_(students.all()))
    db.execute(emptied.where(Cell.value.is_(None)).values(removed=False))


@blueprint.post(f"{WORK}/mark")
@for_graders
def mark(activity_id: int, student_id: int) -> ResponseReturnValue:
    row = open_row(activity_id, student_id)
    maximum = row.activity.max_points()
    points = number_field("points", "A grade", 0, maximum)
    _set_mark(row, 100 * points / maximum, calibrates="stands_only" not in request.form)
    _answer(row, "")
    jobs.refit(row.activity.course_id)
    but = " The override still comes first." if row.overridden else ""
    return back(f"{row.student.name} is marked {points:g} out of {maximum:g}.{but}")


@blueprint.post(f"{WORK}/unmark")
@for_graders
def unmark(activity_id: int, student_id: int) -> ResponseReturnValue:
    row = open_row(activity_id, student_id)
    _set_mark(row, None, calibrates=True)
    jobs.refit(row.activity.course_id)
    return back("The mark is removed.")


@blueprint.post(f"{WORK}/calibrate")
@for_graders
def calibrate(activity_id: int, student_id: int) -> ResponseReturnValue:
    row = open_row(activity_id, student_id)
    wanted = request.form.get("calibrates") == "yes" and row.overridden
    row.entry.calibrating_override = row.grade if wanted else None
    if wanted:
        row.entry.marker_id = current_person().id
    jobs.refit(row.activity.course_id)
    return back("The override now calibrates the other grades." if wanted else "The override calibrates nothing.")


@blueprint.post(f"{WORK}/reviews/<int:review_id>")
@for_graders
def exclude(activity_id: int, student_id: int, review_id: int) -> ResponseReturnValue:
    row = open_row(activity_id, student_id)
    review = next((each for each in _reviews(row) if each.id == review_id and each.reviewer.role != Role.STAFF), None)
    if review is None:
        abort(404)
    review.excluded = request.form.get("excluded") == "yes"
    jobs.refit(row.activity.course_id)
    return back("The review is left out." if review.excluded else "The review counts again.")


@blueprint.post(f"{WORK}/answer")
@for_graders
def answer(activity_id: int, student_id: int) -> ResponseReturnValue:
    row = open_row(activity_id, student_id)
    _answer(row, text_field("reply", "A reply", rechecks.MAX_CHARACTERS))
    return back("The request is answered.")


def _answer(row: GradeRow, reply: str) -> None:
    unanswered = update(Recheck).filter_by(activity_id=row.activity.id, student_id=row.student.id, answered_at=None)
    db.execute(unanswered.values(answered_at=now(), answered_by_id=current_person().id, reply=reply))
    rechecks.tell_teachers(row.activity)
