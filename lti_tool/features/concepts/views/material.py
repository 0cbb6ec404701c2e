"""The material that the map is drawn from."""

from flask import abort, request
from flask.typing import ResponseReturnValue

from engines.messages import _
from lti_tool.core.database import db
from lti_tool.features.concepts import jobs
from lti_tool.features.concepts.models import CourseDocument, documents_of
from lti_tool.features.concepts.views.common import blueprint, for_editors, page
from lti_tool.jobs.retrying import retry_failed
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back
from lti_tool.web.names import searched
from lti_tool.web.paging import page_of
from lti_tool.web.undo import require_unchanged, undo_by


@blueprint.get("/material")
@for_editors
def material() -> str:
    documents = list(documents_of(current_course().id).values())
    unread = [document for document in documents if document.problem and not document.left_out]
    listed = searched(unread if request.args.get("only") else documents, lambda each: each.title)
    return page("material", documents=page_of(listed), unread=len(unread), total=len(documents))


@blueprint.post("/material/<int:document_id>")
@for_editors
def leave_out(document_id: int) -> ResponseReturnValue:
    document = db.get(CourseDocument, document_id)
    if document is None or document.course_id != current_course().id:
        abort(404)
    # SQLite may have given a deleted document's id to another.
    require_unchanged([document.lms_id, document.left_out], _("That item"))
    document.left_out = request.form.get("left_out") == "1"
    jobs.redraw(document.course_id)
    undo = undo_by(request.path, [document.lms_id, document.left_out], left_out=int(not document.left_out))
    if document.left_out:
        return back(_("“{title}” is left out of the map.", title=document.title), undo=undo)
    return back(_("“{title}” is back in the map.", title=document.title), undo=undo)


@blueprint.post("/pull")
@for_editors
def pull() -> ResponseReturnValue:
    jobs.pull.enqueue(current_course().id, teacher=current_person().id)
    retry_failed(current_course().id, blueprint.name)
    return back()
