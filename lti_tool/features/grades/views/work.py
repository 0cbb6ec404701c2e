"""The marking screen: one student's work, the rubric, any request for a re-check, and then the reviews."""

from flask import abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from sqlalchemy.orm import joinedload

from engines.messages import _
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.rights import Role
from lti_tool.features.grades import corrections, jobs, marks, rechecks
from lti_tool.features.grades.feedback.visibility import feedback_on
from lti_tool.features.grades.marking_queue import next_after, queue_of
from lti_tool.features.grades.models import Delivery, Publication, Recheck, StoredReview, grading_of
from lti_tool.features.grades.rows import GradeRow
from lti_tool.features.grades.summary import summarise
from lti_tool.features.grades.views.common import blueprint, for_graders, open_row, page
from lti_tool.lms.connect import connect
from lti_tool.lms.marking import Work
from lti_tool.web import lms_calls
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back
from lti_tool.web.undo import require_unchanged, undo_by

WORK = "/<int:activity_id>/students/<int:student_id>"
SHOWN_CHARACTERS = 200_000


def _reviews(row: GradeRow) -> list[StoredReview]:
    query = select(StoredReview).filter_by(
        activity_id=row.activity.id, submission=row.entry.submission, withdrawn=False
    )
    return list(db.scalars(query.options(joinedload(StoredReview.reviewer)).order_by(StoredReview.percent)))


def _read_work(row: GradeRow) -> tuple[Work | None, LmsError | None]:
    """Marking goes on without it: the page links to the work in the LMS."""
    if not row.entry.submission or row.activity.details.uploaded:
        return None, None
    course, details, student = current_course(), row.activity.details, row.student.lms_id
    db.commit()
    try:
        with lms_calls.calling(course.platform):
            return connect(course).handed_in(details, student), None
    except LmsError as error:
        return None, error


@blueprint.get(WORK)
@for_graders
def work(activity_id: int, student_id: int) -> str:
    row = open_row(activity_id, student_id)
    handed_in, unread = _read_work(row)
    grading = grading_of(current_course().id)
    summary = summarise(grading, row.activity, current_person())
    queue = queue_of(grading, summary, current_person())
    sent = select(Delivery).join(Publication).where(Publication.activity_id == activity_id)
    sent = sent.where(Delivery.student_id == student_id).options(joinedload(Delivery.publication))
    asked = select(Recheck).filter_by(activity_id=activity_id, student_id=student_id).order_by(Recheck.id)
    return page(
        "work",
        activity=row.activity,
        row=row,
        summary=summary,
        queue=queue,
        following=next_after(student_id, summary, queue),
        handed_in=handed_in,
        unread=unread,
        mark=marks.mark_of(row),
        shows_peers=row.by_teacher or not row.entry.submission or "peers" in request.args,
        reviews=_reviews(row),
        written=feedback_on(row.activity, row.entry.submission),
        deliveries=db.scalars(sent.order_by(Delivery.id.desc())).all(),
        rechecks=db.scalars(asked).all(),
        limits={"text": SHOWN_CHARACTERS, "comment": marks.MAX_COMMENT, "reply": rechecks.MAX_CHARACTERS},
    )


@blueprint.post(f"{WORK}/reviews/<int:review_id>")
@for_graders
def exclude(activity_id: int, student_id: int, review_id: int) -> ResponseReturnValue:
    row = open_row(activity_id, student_id)
    marks.lock(row)
    review = next((each for each in _reviews(row) if each.id == review_id and each.reviewer.role != Role.STAFF), None)
    if review is None:
        abort(404)
    require_unchanged(review.excluded, _("That review"))
    stood = {"unrevise": "yes"} if row.standing else {}
    before, review.excluded = review.excluded, request.form.get("excluded") == "yes"
    corrections.revise(row, undoing="unrevise" in request.form)
    jobs.refit(row.activity.course_id)
    name, points = row.student.name, round(row.activity.points(review.percent) or 0, 1)
    undo = undo_by(request.path, review.excluded, excluded="yes" if before else "no", **stood)
    if review.excluded:
        return back(_("The review that gave {name} {points} is left out.", name=name, points=points), undo=undo)
    return back(_("The review that gave {name} {points} counts again.", name=name, points=points), undo=undo)
