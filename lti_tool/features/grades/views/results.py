"""The class's results in one activity."""

from lti_tool.features.grades.class_results import by_criterion, distributions
from lti_tool.features.grades.models import grading_of
from lti_tool.features.grades.stored_outlines import outlines_of
from lti_tool.features.grades.views.common import blueprint, for_graders, open_activity, page
from lti_tool.web.access import current_person


@blueprint.get("/<int:activity_id>/results")
@for_graders
def results(activity_id: int) -> str:
    activity = open_activity(activity_id)
    rows = outlines_of(activity, grading_of(activity.course_id), current_person())
    return page("results", activity=activity, spread=distributions(rows), criteria=by_criterion(activity, rows))
