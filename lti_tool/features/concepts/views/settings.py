"""The method that draws the map."""

from flask import request
from flask.typing import ResponseReturnValue

from engines.concepts.records import ANSWERS_OF_EACH_KIND, ANSWERS_TO_COMPARE, ANSWERS_TO_TRAIN, METHODS
from engines.errors import UserError
from engines.messages import _
from lti_tool.features.concepts import jobs
from lti_tool.features.concepts.models import answers_of, map_of
from lti_tool.features.concepts.views.common import blueprint, for_editors, page
from lti_tool.features.concepts.wording import METHOD_NAMES
from lti_tool.web.access import current_course
from lti_tool.web.forms import back, method_field
from lti_tool.web.undo import require_unchanged, undo_by


@blueprint.get("/settings")
@for_editors
def settings() -> str:
    answers = len(answers_of(current_course().id))
    return page("settings", methods=METHODS, answers=answers, answers_to_compare=ANSWERS_TO_COMPARE)


@blueprint.post("/settings")
@for_editors
def save_settings() -> ResponseReturnValue:
    stored, method = map_of(current_course().id), method_field(METHODS)
    answers = [answer.needed for answer in answers_of(stored.course_id)]
    yes, no = answers.count(True), answers.count(False)
    if method == "hypercprl" and (yes + no < ANSWERS_TO_TRAIN or min(yes, no) < ANSWERS_OF_EACH_KIND):
        raise UserError(
            _(
                "HyperCPRL needs {total} answers, with at least {each} yes and as many no. "
                "You have given {yes} yes and {no} no.",
                total=ANSWERS_TO_TRAIN,
                each=ANSWERS_OF_EACH_KIND,
                yes=yes,
                no=no,
            )
        )
    require_unchanged(stored.method, _("The method"))
    undo = undo_by(request.path, method, method=stored.method) if method != stored.method else None
    stored.method = method
    jobs.redraw(stored.course_id)
    return back(_("Saved. The method is {method}.", method=METHOD_NAMES[method]), undo=undo)
