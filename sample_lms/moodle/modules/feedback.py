"""The Feedback activity: its web-service functions, and a page where a visitor can answer as any student."""

from collections.abc import Sequence
from random import Random

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from sample_lms.moodle.api import Caller, Module, Reply, fields, function, no_permission
from sample_lms.moodle.pages import requested_activity
from sample_lms.moodle.site import site
from sample_lms.school.records import Course
from sample_lms.school.surveys import Question, Response, Survey
from sample_lms.student_forms import survey_page, take_survey

blueprint = Blueprint("feedback", __name__, url_prefix="/mod/feedback")

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#039;"})


@function("mod_feedback_get_feedbacks_by_courses")
def get_feedbacks_by_courses(caller: Caller, /, courseids: Sequence[int] = ()) -> Reply:
    found, warnings = caller.by_courses(Survey, courseids)
    return {"feedbacks": [_record(caller, course, survey) for course, survey in found], "warnings": warnings}


def _record(caller: Caller, course: Course, survey: Survey) -> Reply:
    record = {"id": survey.id, "course": course.id, "coursemodule": survey.module_id, "name": survey.title}
    record |= {"intro": survey.description, "introformat": 1, "introfiles": [], "lang": None}
    record |= {"anonymous": 1 if survey.anonymous else 2}
    record |= fields(False, "multiple_submit autonumbering publish_stats completionsubmit")
    if caller.can("mod/feedback:edititems", course):
        record |= {"timeclose": survey.closes, "email_notification": False, "pageaftersubmitfiles": []}
        record |= fields("", "site_after_submit page_after_submit")
        record |= fields(0, "timeopen timemodified page_after_submitformat")
    return record


def _may_read(caller: Caller, course: Course, survey: Survey) -> bool:
    return caller.can("mod/feedback:viewreports", course) and not survey.withheld


@function("mod_feedback_get_feedback_access_information")
def get_feedback_access_information(caller: Caller, /, feedbackid: int) -> Reply:
    course, survey = caller.activity(Survey, feedbackid)
    return {
        **fields(_may_read(caller, course, survey), "canviewreports canviewanalysis"),
        **fields(caller.can("mod/feedback:complete", course), "cancomplete cansubmit"),
        **fields(caller.can("mod/feedback:edititems", course), "canedititems candeletesubmissions"),
        "isempty": not survey.questions,
        "isopen": survey.open,
        "isalreadysubmitted": any(each.user_id == caller.user.id for each in survey.responses),
        "isanonymous": survey.anonymous,
        "warnings": [],
    }


@function("mod_feedback_get_items")
def get_items(caller: Caller, /, feedbackid: int) -> Reply:
    _, survey = caller.activity(Survey, feedbackid)
    items = [
        {
            "id": question.id,
            "feedback": survey.id,
            "name": question.text.translate(_ESCAPES),
            **_form(question),
            "required": False,
            "itemfiles": [],
            "otherdata": None,
            **fields(position, "position itemnumber"),
            **fields(1, "nameformat presentationformat hasvalue"),
            **fields(0, "template dependitem") | fields("", "label dependvalue options"),
        }
        for position, question in enumerate(survey.questions, 1)
    ]
    return {"items": items, "warnings": []}


def _form(question: Question) -> Reply:
    if question.limits:
        return {"typ": "numeric", "presentation": "|".join(map(str, question.limits))}
    if not question.choices:
        return {"typ": "textarea", "presentation": "40|20"}
    weights = [f"{weight}####" for weight in question.weights] or [""] * len(question.choices)
    lines = "\r|".join(weight + choice for weight, choice in zip(weights, question.choices, strict=True))
    kind = "multichoicerated" if question.weights else "multichoice"
    return {"typ": kind, "presentation": f"{'c' if question.several else 'r'}>>>>>{lines}"}


@function("mod_feedback_get_responses_analysis")
def get_responses_analysis(caller: Caller, /, feedbackid: int, page: int = 0, perpage: int = 0) -> Reply:
    course, survey = caller.activity(Survey, feedbackid)
    if not _may_read(caller, course, survey):
        raise no_permission("View reports", "core\\exception\\required_capability_exception")
    shown, users = caller.group_filter(course, survey), caller.moodle.school.users
    given = [each for each in survey.responses if shown(each.user_id)]
    named = [
        _attempt(survey, each, userid=each.user_id, fullname=users[each.user_id].name, timemodified=each.given_at)
        for each in given
        if not each.anonymous and not users[each.user_id].deleted
    ]
    # The ids rise in order of submission, and the numbers are dealt again whenever a response arrives.
    unnamed = [each for each in given if each.anonymous]
    Random(len(unnamed)).shuffle(unnamed)
    anonymous = [_attempt(survey, each, number=number) for number, each in enumerate(unnamed, 1)]
    window = slice(page * perpage, (page + 1) * perpage or None)
    totals = {"totalattempts": len(named), "totalanonattempts": len(anonymous)}
    return {"attempts": named[window], "anonattempts": anonymous[window], **totals, "warnings": []}


def _attempt(survey: Survey, response: Response, **more: object) -> Reply:
    values = [_value(question, response.answers.get(question.id)) for question in survey.questions]
    return {"id": response.id, "courseid": 0, "responses": values, **more}


def _value(question: Question, answer: str | None) -> Reply:
    places = (str(question.choices.index(each) + 1) for each in (answer or "").splitlines())
    stored = answer and ("|".join(places) if question.choices else answer.translate(_ESCAPES))
    printed = answer if question.choices else stored
    return {"id": question.id, "name": question.text[:27] + "...", "printval": printed or "", "rawval": stored}


@blueprint.post("/complete.php")
def complete() -> ResponseReturnValue:
    course, survey = requested_activity(Survey)
    take_survey(site().school, course, survey)
    return redirect(url_for("pages.activity", module="feedback", id=survey.module_id))


@blueprint.post("/dates.php")
def close_or_reopen() -> ResponseReturnValue:
    _, survey = requested_activity(Survey)
    survey.close_or_reopen()
    return redirect(url_for("pages.activity", module="feedback", id=survey.module_id))


MODULE = Module("feedback", "Feedback", "communication", Survey, view=survey_page, blueprint=blueprint)
