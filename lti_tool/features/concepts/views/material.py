"""The material that the map is drawn from."""

from flask import abort, request
from flask.typing import ResponseReturnValue

from lti_tool.core.database import db
from lti_tool.features.concepts import jobs
from lti_tool.features.concepts.models import Reading, readings_of
from lti_tool.features.concepts.views.common import blueprint, for_editors, page
from lti_tool.jobs.retrying import retry_failed
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back
from lti_tool.web.names import searched
from lti_tool.web.paging import page_of


@blueprint.get("/material")
@for_editors
def material() -> str:
    readings = list(readings_of(current_course().id).values())
    unread = [reading for reading in readings if reading.problem and not reading.left_out]
    listed = searched(unread if request.args.get("only") else readings, lambda each: each.title)
    return page("material", readings=page_of(listed), unread=len(unread), total=len(readings))


@blueprint.post("/material/<int:reading_id>")
@for_editors
def leave_out(reading_id: int) -> ResponseReturnValue:
    reading = db.get(Reading, reading_id)
    if reading is None or reading.course_id != current_course().id:
        abort(404)
    reading.left_out = request.form.get("left_out") == "1"
    jobs.redraw(reading.course_id)
    return back(f"“{reading.title}” is {'left out of' if reading.left_out else 'back in'} the map.")


@blueprint.post("/pull")
@for_editors
def pull() -> ResponseReturnValue:
    jobs.pull.enqueue(current_course().id, teacher=current_person().id)
    retry_failed(current_course().id, blueprint.name)
    return back()
