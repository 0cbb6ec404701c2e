"""A survey's method."""

from flask.typing import ResponseReturnValue

from engines.comments.records import LABEL_OF_METHOD, LABELS_TO_COMPARE, LABELS_TO_TRAIN, METHODS
from engines.errors import TooFewLabels
from lti_tool.features.comments import jobs, wording
from lti_tool.features.comments.marks import label_counts, minority_count
from lti_tool.features.comments.storage import lock
from lti_tool.features.comments.views.common import (
    blueprint,
    for_readers,
    managed_survey,
    may_manage,
    open_survey,
    page,
)
from lti_tool.web.access import current_course
from lti_tool.web.forms import back, method_field


@blueprint.get("/<int:survey_id>/settings")
@for_readers
def settings(survey_id: int) -> str:
    visible = open_survey(survey_id)
    return page(
        "settings",
        visible=visible,
        manages=may_manage(visible),
        methods=METHODS,
        label_of_method=LABEL_OF_METHOD,
        labelled=label_counts(current_course().id),
        to_train=LABELS_TO_TRAIN,
        to_compare=LABELS_TO_COMPARE,
    )


@blueprint.post("/<int:survey_id>/method")
@for_readers
def choose_method(survey_id: int) -> ResponseReturnValue:
    survey, method = managed_survey(survey_id), method_field(METHODS)
    if (label := LABEL_OF_METHOD.get(method)) and (
        given := minority_count(label_counts(survey.course_id), label)
    ) < LABELS_TO_TRAIN:
        wanted = f"answers that you marked as {label} and as many that you marked as not"
        raise TooFewLabels(wording.METHOD_NAMES[method], LABELS_TO_TRAIN, given, wanted)
    lock(survey.id)
    survey.method, survey.predictions = method, {}
    jobs.after_change(survey.course_id)
    return back("Saved.")
