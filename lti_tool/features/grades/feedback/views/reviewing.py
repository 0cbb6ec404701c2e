"""Choosing how the grade for reviewing is made up, with a preview of every student's."""

from collections.abc import Mapping
from typing import NamedTuple

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select, update

from engines.errors import UserError
from engines.grades.reviewing import Weights
from engines.messages import _
from lti_tool.core.courses import IS_GUEST, Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.grades.cells import same_grade
from lti_tool.features.grades.feedback.models import Feedback, PooledRating, locked_feedback
from lti_tool.features.grades.feedback.reviewing import ReviewingRecord, Scheme, records_of, scheme_of
from lti_tool.features.grades.feedback.views.common import feedback_page
from lti_tool.features.grades.rows import sees_everyone
from lti_tool.features.grades.views.common import blueprint, for_course_managers, for_graders, open_activity
from lti_tool.web.access import current_person
from lti_tool.web.forms import notify
from lti_tool.web.names import searched
from lti_tool.web.paging import page_of
from lti_tool.web.sorting import by_name
from lti_tool.web.undo import require_unchanged

PAGE = "/<int:activity_id>/feedback/reviewing"
PARTS = ("accuracy", "completion", "helpfulness")


class PreviewRow(NamedTuple):
    """The id and the name are the student's."""

    id: int
    name: str
    record: ReviewingRecord
    now: float | None
    after: float | None


def _asked_for(fields: Mapping[str, str], feedback: Feedback | None) -> Scheme:
    typed = [fields.get(part, "").strip() or "0" for part in PARTS]
    if not all(each.isdecimal() and len(each) <= 3 for each in typed) or sum(map(int, typed)) != 100:
        raise UserError(_("The three weights must be whole numbers that add up to 100."))
    usual = feedback.usual_rating if feedback and "ratings" in fields else None
    return Scheme(Weights(*map(int, typed)), "labels" in fields, usual)


def _previewed(activity_id: int, scheme: Scheme) -> tuple[object, ...]:
    """Only ratings that the teacher has seen may count."""
    latest = select(PooledRating.reviewer_id, PooledRating.latest).filter_by(activity_id=activity_id)
    if scheme.usual_rating is None:
        return repr(scheme), []
    return repr(scheme), list(map(tuple, db.execute(latest.order_by(PooledRating.reviewer_id))))


@blueprint.get(PAGE)
@for_graders
def reviewing_grade(activity_id: int) -> str:
    activity = open_activity(activity_id)
    if not sees_everyone(current_person(), [activity]):
        return feedback_page("reviewing", activity, table=None)
    saved = scheme = scheme_of(activity)
    previewing, mistake = PARTS[0] in request.args, None
    if previewing:
        try:
            scheme = _asked_for(request.args, db.get(Feedback, activity_id))
        except UserError as error:
            previewing, mistake = False, str(error)
    records = records_of(activity)
    students = db.execute(select(Person.id, Person.name).filter_by(course_id=activity.course_id).where(~IS_GUEST))
    rows = []
    for student, name in students.all():
        if record := records.get(student):
            now = record.grade(activity, saved)
            rows.append(
                PreviewRow(student, name, record, now, record.grade(activity, scheme, True) if previewing else now)
            )
    moves = [(row.after or 0) - (row.now or 0) for row in rows if not same_grade(row.now, row.after)]
    rows.sort(key=lambda row: by_name(row.name))
    rows.sort(key=lambda row: round(10_000 * ((row.after or 0) - (row.now or 0))))
    return feedback_page(
        "reviewing",
        activity,
        table=page_of(searched(rows, lambda row: row.name)),
        scheme=scheme,
        previewing=previewing,
        mistake=mistake,
        previewed=_previewed(activity_id, scheme) if previewing else None,
        raised=sum(move > 0 for move in moves),
        lowered=sum(move <= 0 for move in moves),
        rated=sum(each.latest_rating is not None for each in records.values()),
        uncounted=any(each.latest_rating != each.counted_rating for each in records.values()),
    )


@blueprint.post(PAGE)
@for_course_managers
def save_reviewing_grade(activity_id: int) -> ResponseReturnValue:
    activity = open_activity(activity_id)
    if not current_person().may(Right.PUBLISH, activity.details.url):
        abort(403)
    feedback = locked_feedback(activity_id)
    scheme = _asked_for(request.form, feedback)
    if "seen" not in request.form:
        raise UserError(_("Preview the grades before you save."))
    require_unchanged(_previewed(activity_id, scheme), _("An author's rating"))
    feedback.weights, feedback.counts_labels = scheme.weights, scheme.counts_labels
    feedback.counted_usual_rating = scheme.usual_rating
    counted = None if scheme.usual_rating is None else PooledRating.latest
    db.execute(update(PooledRating).filter_by(activity_id=activity_id).values(counted=counted))
    notify(_("Saved. No grade in the gradebook changes until you publish."))
    return redirect(url_for(".reviewing_grade", activity_id=activity_id), 303)
