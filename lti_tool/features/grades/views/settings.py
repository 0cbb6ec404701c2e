"""The method, its caps, what students see, and automatic passback for the course and for one activity."""

from datetime import UTC, date, datetime, time

from flask import request
from flask.typing import ResponseReturnValue

from engines.errors import TooFewLabels, UserError
from engines.grades.records import LABELS_TO_COMPARE, LABELS_TO_TRAIN, METHODS
from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.courses import Person, staff_of
from lti_tool.core.rights import Right
from lti_tool.features.grades import jobs
from lti_tool.features.grades.enums import Sheet
from lti_tool.features.grades.models import grading_of
from lti_tool.features.grades.resets import SWITCHED_OFF
from lti_tool.features.grades.views.common import blueprint, for_course_managers, for_graders, open_activity, page
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, method_field, number_field


def _staff() -> dict[str, Person]:
    return {str(person.id): person for person in staff_of(current_course().id)}


@blueprint.get("/settings")
@for_graders
def settings() -> str:
    return page("settings", methods=METHODS, staff=_staff(), labels_to_compare=LABELS_TO_COMPARE)


@blueprint.post("/settings/method")
@for_course_managers
def choose_method() -> ResponseReturnValue:
    grading, method = grading_of(current_course().id), method_field(METHODS)
    if method == "gat-siroan" and grading.teacher_grades < LABELS_TO_TRAIN:
        raise TooFewLabels("GAT-SIROAN", LABELS_TO_TRAIN, grading.teacher_grades, _("teacher grades"))
    lead = _staff().get(request.form.get("lead_marker", ""))
    grading.method, grading.lead_marker_id = method, lead.id if lead else None
    jobs.refit(grading.course_id)
    return back(_("Saved."))


@blueprint.post("/settings/caps")
@for_course_managers
def set_caps() -> ResponseReturnValue:
    grading = grading_of(current_course().id)
    grading.max_fall, grading.max_rise = (
        number_field(name, _("A cap"), 0, 100) if request.form.get(name, "").strip() else None
        for name in ("max_fall", "max_rise")
    )
    jobs.refit(grading.course_id)
    return back(_("The caps are saved."))


@blueprint.post("/settings/students")
@for_course_managers
def show_intervals() -> ResponseReturnValue:
    grading = grading_of(current_course().id)
    grading.shows_intervals = "shows_intervals" in request.form
    return back(
        _("Students see their grades' intervals.")
        if grading.shows_intervals
        else _("Students do not see their grades' intervals.")
    )


@blueprint.post("/settings/automatic")
@for_course_managers
def automate_course() -> ResponseReturnValue:
    grading = grading_of(current_course().id)
    grading.teacher_grades_needed = round(number_field("teacher_grades", _("The number of teacher grades"), 0, 1000))
    grading.hold_wider_than = number_field("hold_wider_than", _("The interval's width"), 0, 100)
    grading.hold_moved_beyond = number_field("hold_moved_beyond", _("The distance from the average"), 0, 100)
    grading.automatic, grading.automatic_by_id = "automatic" in request.form, current_person().id
    notices.put(grading.course_id, SWITCHED_OFF, Right.PUBLISH, None, "")
    jobs.pass_back.enqueue(grading.course_id)
    return back(
        _("Automatic passback is on for the course.")
        if grading.automatic
        else _("Automatic passback is off for the course.")
    )


@blueprint.post("/<int:activity_id>/automatic")
@for_course_managers
def automate_activity(activity_id: int) -> ResponseReturnValue:
    activity = open_activity(activity_id)
    activity.send_after = _start_of_day(request.form.get("send_after", ""))
    in_column = request.form.get("route") == Sheet.COLUMN or activity.details.uploaded
    activity.route = Sheet.COLUMN if in_column else Sheet.ACTIVITY
    activity.automatic = {"on": True, "off": False}.get(request.form.get("automatic", ""))
    activity.automatic_by_id, activity.awaited = current_person().id, True
    activity.closes_itself = "closes_itself" in request.form
    notices.put(activity.course_id, SWITCHED_OFF, Right.PUBLISH, None, "")
    jobs.pass_back.enqueue(activity.course_id)
    return back(_("Saved."))


def _start_of_day(text: str) -> datetime | None:
    try:
        return datetime.combine(date.fromisoformat(text), time(), UTC) if text else None
    except ValueError:
        raise UserError(_("Give the date as year-month-day, such as 2027-03-15.")) from None
