"""The course's home page, and the progress that pages poll for."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from lti_tool.features import FEATURES
from lti_tool.jobs.status import job_status
from lti_tool.notices import notices_for
from lti_tool.privacy.courses import expires_at
from lti_tool.rights import Role
from lti_tool.settings import settings
from lti_tool.web.access import current_course, current_person, current_visit, for_members
from lti_tool.web.feature import Feature

blueprint = Blueprint("home", __name__)


def open_features() -> list[Feature]:
    if current_visit().role == Role.STUDENT:
        return [feature for feature in FEATURES if feature.student_title]
    is_staff = current_visit().role == Role.STAFF
    return [feature for feature in FEATURES if is_staff and current_person().may(feature.right)]


@blueprint.get("/")
@for_members
def index() -> ResponseReturnValue:
    features, course, person = open_features(), current_course(), current_person()
    if current_visit().role == Role.STUDENT:
        return redirect(url_for(f"{features[0].name}.mine"))
    # The jobs are read first: one that ends in between then still makes the page refresh itself.
    statuses = [job_status(course.id, feature.name) for feature in features]
    cards = [
        (feature, feature.card(course, person), status) for feature, status in zip(features, statuses, strict=True)
    ]
    notices = notices_for(person) if features else []
    return render_template("home.html", cards=cards, notices=notices, expires_at=expires_at(course), policy=settings())


@blueprint.get("/progress/<feature>")
@for_members
def progress(feature: str) -> dict[str, Any]:
    if feature not in (each.name for each in open_features()):
        abort(403)
    job = job_status(current_course().id, feature).active
    if job and current_visit().role == Role.STUDENT:
        # A step or an error can name a hidden activity.
        return {"job": job.id, "step": "Updating", "done": job.progress}
    return {"job": job.id, "step": job.step, "done": job.progress, "error": job.error} if job else {"job": None}
