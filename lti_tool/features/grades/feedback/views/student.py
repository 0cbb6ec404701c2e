"""The reviews of a student's own work, which they can rate and report, and their own record as a reviewer."""

from flask import abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Select, select

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db, find_or_add
from lti_tool.features.grades.feedback import alerts, jobs, wording
from lti_tool.features.grades.feedback.models import IS_WRITTEN, Feedback, PeerReview, Response, locked_feedback
from lti_tool.features.grades.feedback.reviewing import CLOSE_FROM, records_of, scheme_of
from lti_tool.features.grades.feedback.visibility import StudentAccess, access_of
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.views.common import blueprint, open_activity, page
from lti_tool.web.access import current_person, for_students
from lti_tool.web.forms import back, text_field

PAGE = "/mine/<int:activity_id>/feedback"
MAX_REPORT = 1000


def _received(activity: Activity, access: StudentAccess) -> Select[PeerReview]:
    """In the order of their random ids."""
    ours = select(PeerReview).filter_by(activity_id=activity.id, submission=access.submission)
    return ours.where(IS_WRITTEN).order_by(PeerReview.id)


@blueprint.get(PAGE)
@for_students
def my_feedback(activity_id: int) -> str:
    activity, me = open_activity(activity_id), current_person()
    access = access_of(me, activity)
    responses = db.scalars(select(Response).filter_by(activity_id=activity_id, author_id=me.id))
    return page(
        "feedback/mine",
        activity=activity,
        feedback=db.get(Feedback, activity_id),
        access=access,
        reviews=db.scalars(_received(activity, access)).all(),
        responses={each.review_id: each for each in responses},
        record=records_of(activity, me.id).get(me.id) if access.record else None,
        scheme=scheme_of(activity),
        close_from=CLOSE_FROM,
        max_report=MAX_REPORT,
        words=wording,
    )


def _my_response(activity: Activity, review_id: str) -> tuple[PeerReview, Response]:
    received = _received(activity, access_of(current_person(), activity))
    review = db.scalar(received.where(PeerReview.id == review_id)) or abort(404)
    key = {"review_id": review.id, "author_id": current_person().id}
    return review, find_or_add(Response, key, activity_id=activity.id)


@blueprint.post(f"{PAGE}/<review_id>/rating")
@for_students
def rate_review(activity_id: int, review_id: str) -> ResponseReturnValue:
    activity = open_activity(activity_id)
    response = _my_response(activity, review_id)[1]
    response.helpful = {"yes": True, "no": False}.get(request.form.get("helpful", ""))
    jobs.pool_ratings.enqueue(activity.course_id)
    return back(_("Your rating is taken back.") if response.helpful is None else _("Your rating is saved."))


@blueprint.post(f"{PAGE}/<review_id>/report")
@for_students
def report_review(activity_id: int, review_id: str) -> ResponseReturnValue:
    activity = open_activity(activity_id)
    if not (message := text_field("message", _("Your message"), MAX_REPORT)):
        raise UserError(_("Say what is wrong with the review."))
    locked_feedback(activity_id)
    review, response = _my_response(activity, review_id)
    if response.report is not None:
        return back(_("Your teacher has your report already."))
    response.report, response.report_open = message, True
    alerts.tell_teachers(activity, [review.submission])
    return back(_("Your report has gone to your teacher."))
