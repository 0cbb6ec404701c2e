"""The level to aim at, and the method."""

from flask.typing import ResponseReturnValue

from engines.errors import TooFewLabels
from engines.messages import _
from engines.practice.records import ANSWERS_TO_COMPARE, ANSWERS_TO_TRAIN, METHODS, TARGET_RANGE
from lti_tool.features.practice import jobs
from lti_tool.features.practice.models import practice_of
from lti_tool.features.practice.views.common import blueprint, for_editors, for_teachers, page
from lti_tool.web.access import current_course
from lti_tool.web.forms import back, method_field, number_field

LOWEST, HIGHEST = (round(100 * bound) for bound in TARGET_RANGE)


@blueprint.get("/settings")
@for_teachers
def settings() -> str:
    return page("settings", methods=METHODS, lowest=LOWEST, highest=HIGHEST, answers_to_compare=ANSWERS_TO_COMPARE)


@blueprint.post("/settings")
@for_editors
def save_settings() -> ResponseReturnValue:
    practice, method = practice_of(current_course().id), method_field(METHODS)
    target = number_field("target", _("The chance of success"), LOWEST, HIGHEST)
    if method == "lgcnr" and practice.answers < ANSWERS_TO_TRAIN:
        raise TooFewLabels("LGCNR", ANSWERS_TO_TRAIN, practice.answers, _("released answers"))
    practice.method, practice.target = method, target / 100
    jobs.refit(practice.course_id)
    return back(_("Saved."))
