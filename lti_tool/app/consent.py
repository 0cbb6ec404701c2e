"""Connecting a course to an LMS that wants a teacher's consent, and disconnecting it."""

from dataclasses import dataclass

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeTimedSerializer

from engines.errors import UserError
from engines.messages import _
from lti_tool.app.launch import start_features
from lti_tool.core import vault
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.rights import Role
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.queueing import run_again
from lti_tool.jobs.status import outstanding
from lti_tool.lms import consent
from lti_tool.lms.connect import authorizer, lms_name
from lti_tool.lms.staff import refresh_rights
from lti_tool.web import lms_calls
from lti_tool.web.access import Rule, current_course, current_person, public
from lti_tool.web.forms import back
from lti_tool.web.languages import use_language
from lti_tool.web.visits import LIFETIME, Visit

blueprint = Blueprint("connection", __name__)
callback_blueprint = Blueprint("consent", __name__)

# With no right: until a course is connected, the LMS can't be asked who has which.
for_any_staff = Rule(role=Role.STAFF)


@dataclass(frozen=True)
class Connection:
    """What the pages tell a member of staff."""

    teacher: Person | None
    """In whose name the course is read."""
    mine: bool
    address: str | None
    """Where to give consent, if the administrator has made that possible."""


def connection_of(visit: Visit) -> Connection | None:
    lms = authorizer(visit.course) if visit.role == Role.STAFF else None
    if lms is None:
        return None
    standing = [grant.person for grant in consent.grants_in(visit.course) if grant.is_active]
    address = None
    if lms.ready and not standing:
        address = url_for("consent.start", state=_signer().dumps([visit.person_id, _last_given(visit.person_id)]))
    return Connection(standing[0] if standing else None, visit.person in standing, address)


def _signer() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(vault.derived_key("consent"))


def _last_given(person_id: int) -> str:
    """A state carries this, so the consent that it leads to spends it."""
    grant = db.get(consent.Grant, person_id)
    return grant.given_at.isoformat() if grant else ""


def _named_person() -> Person:
    """Consent is given in a tab of its own, which has no visit, so the state says who is there."""
    try:
        person_id, given = _signer().loads(request.args.get("state", ""), max_age=int(LIFETIME.total_seconds()))
    except BadData:
        person_id = given = None
    person = db.get(Person, person_id) if person_id and given == _last_given(person_id) else None
    if person is None:
        raise UserError(_("This link is used up or out of date. Open CourseLens from the course, and connect there."))
    return person


@callback_blueprint.get("/consent/start")
@public
def start() -> ResponseReturnValue:
    course = db.get_one(Course, _named_person().course_id)
    lms = authorizer(course) or abort(404)
    with lms_calls.calling(course.platform):
        return redirect(lms.address(request.args["state"]))


@callback_blueprint.get(consent.CALLBACK_PATH)
@public
def callback() -> ResponseReturnValue:
    """The LMS's answer must name the person whom the state names."""
    person = _named_person()
    use_language(person.language)
    course = db.get_one(Course, person.course_id)
    lms = authorizer(course) or abort(404)
    lms.accept(person, request.args.get("code"), request.args.get("error"))
    refresh_rights(course, person)
    # Those with arguments, such as sending grades, wait for a teacher to ask again.
    for job in outstanding(Job.course_id == course.id, Job.queue == Queue.LMS, Job.arguments == "{}"):
        if job.state == State.FAILED:
            run_again(job)
    start_features(course, person)
    return render_template("connected.html", title=course.title, lms=lms_name(course.platform))


@blueprint.get("/connection")
@for_any_staff
def state() -> dict[str, bool]:
    return {"connected": consent.active_grant(current_course()) is not None}


@blueprint.post("/disconnect")
@for_any_staff
def disconnect() -> ResponseReturnValue:
    course, grant = current_course(), db.get(consent.Grant, current_person().id)
    if grant and grant.refresh_token and (lms := authorizer(course)):
        lms.revoke(grant)
        consent.end(course, grant)
    return back(_("CourseLens no longer uses your {lms} account in this course.", lms=lms_name(course.platform)))
