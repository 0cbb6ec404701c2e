"""The course's home page, and the progress that pages poll for."""

from typing import Any, cast

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from engines.messages import _, worded
from lti_tool.app.agenda import FeatureState, agenda
from lti_tool.app.features import FEATURES
from lti_tool.app.progress import delay_note, names_administrator
from lti_tool.core.languages import NAMES, language_for
from lti_tool.core.notices import notices_for
from lti_tool.core.rights import Role
from lti_tool.core.settings import settings
from lti_tool.jobs.retrying import is_retried
from lti_tool.jobs.status import job_status
from lti_tool.web.access import current_course, current_person, current_visit, for_members
from lti_tool.web.feature import Feature, switched_on
from lti_tool.web.forms import back
from lti_tool.web.names import distinct_name, namesakes
from lti_tool.web.visits import VisitSession

blueprint = Blueprint("home", __name__)
blueprint.add_app_template_global(delay_note)
blueprint.add_app_template_global(is_retried)
blueprint.add_app_template_global(names_administrator)
blueprint.add_app_template_global(namesakes)
blueprint.add_app_template_global(distinct_name)


def open_features() -> list[Feature]:
    visit = current_visit()
    features = switched_on(FEATURES, visit.course.platform)
    if visit.role == Role.STUDENT:
        hidden = cast(VisitSession, session).hidden_tabs
        return [feature for feature in features if feature.student_title and feature.name not in hidden]
    return [feature for feature in features if visit.role == Role.STAFF and feature.is_open_to(visit.person)]


@blueprint.get("/")
@for_members
def index() -> ResponseReturnValue:
    features, course, person = open_features(), current_course(), current_person()
    if current_visit().role == Role.STUDENT and features:
        first = next((each for each in features if each.has_anything_for(person)), features[0])
        return redirect(url_for(f"{first.name}.mine"))
    # The jobs are read first: one that ends in between then still makes the page refresh itself.
    statuses = [job_status(course.id, feature.name) for feature in features]
    states = [
        FeatureState(feature, feature.card(course, person), status)
        for feature, status in zip(features, statuses, strict=True)
    ]
    to_do = agenda(states, notices_for(person)) if features else {}
    return render_template("home.html", states=states, to_do=to_do, policy=settings())


@blueprint.post("/language")
@for_members
def choose_language() -> ResponseReturnValue:
    person, code = current_person(), request.form.get("language", "")
    if code not in NAMES:
        abort(400)
    # The launch's tag also has their region.
    is_launch_language = language_for(person.launch_language).locale.language == code
    person.language = person.launch_language if is_launch_language else code
    return back()


@blueprint.get("/progress/<feature>")
@for_members
def progress(feature: str) -> dict[str, Any]:
    if feature not in (each.name for each in open_features()):
        abort(403)
    job = job_status(current_course().id, feature).active
    if job is None:
        return {"job": None}
    # A step can name a hidden activity.
    step = _("Updating") if current_visit().role == Role.STUDENT else job.step
    return {"job": job.id, "step": worded(step), "done": job.progress, "remark": delay_note(job)}
