"""The student's widget."""

from flask import g, request
from flask.typing import ResponseReturnValue
from sqlalchemy import delete

from engines.errors import UserError
from engines.messages import _
from engines.practice.records import Opinion
from lti_tool.core.database import db, insert_missing
from lti_tool.core.rights import Role
from lti_tool.features.practice import jobs, wording
from lti_tool.features.practice.models import Reaction, StudentState
from lti_tool.features.practice.views.common import blueprint, page
from lti_tool.features.practice.widget import Widget, widget_of
from lti_tool.jobs.status import job_status
from lti_tool.web.access import current_person, for_students
from lti_tool.web.feature import without_job_status
from lti_tool.web.forms import back


def own_widget() -> Widget:
    """Asks for a new reading if the last is too old to show. The jobs are looked at only if it waits for one."""
    student = current_person()
    widget = widget_of(student)
    if widget.needs_reading:
        jobs.request_refresh(student)
    if widget.awaits_job:
        g.status = job_status(student.course_id, blueprint.name)
        if not g.status.active:
            # The job may have ended between the two readings.
            return widget_of(student)
    return widget


@blueprint.get("/mine")
@for_students
@without_job_status
def mine() -> str:
    return page("mine", widget=own_widget())


@blueprint.post("/mine/update")
@for_students
def update_mine() -> ResponseReturnValue:
    if current_person().role == Role.STUDENT:
        jobs.request_refresh(current_person())
    return back()


@blueprint.post("/mine/react")
@for_students
def react() -> ResponseReturnValue:
    student, problem, opinion = current_person(), request.form.get("problem"), request.form.get("opinion")
    state = db.get(StudentState, student.id)
    if opinion not in wording.OPINIONS:
        raise UserError(_("Choose “Too easy”, “Too hard” or “Not now”."))
    if not (state and state.content and any(suggestion.problem == problem for suggestion in state.content.offers)):
        return back(_("That problem has left your list already."))
    key = {"student_id": student.id, "problem": problem}
    db.execute(delete(Reaction).filter_by(**key))
    insert_missing(Reaction, [{**key, "opinion": opinion}])
    jobs.refit_student(student)
    return back(wording.THANKS[Opinion(opinion)])


@blueprint.post("/mine/reset")
@for_students
def forget_reactions() -> ResponseReturnValue:
    db.execute(delete(Reaction).filter_by(student_id=current_person().id))
    jobs.refit_student(current_person())
    return back(_("Your list is as if you had put nothing aside."))
