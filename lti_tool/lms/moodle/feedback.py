"""Moodle's Feedback activities, as `Surveys`."""

import html
import re
from collections.abc import Collection, Mapping
from typing import Any

from engines.messages import _
from lti_tool.core.documents.html import html_text
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.modules import modules
from lti_tool.lms.surveys import RatingQuestion, Response, Responses, Survey

SURVEY_CONDITION = (
    "Moodle can't tell CourseLens who may read one Feedback, so every teacher who can edit a course would see all of "
    "its Feedback responses. Wherever a Feedback is kept from those teachers, such as an evaluation of their teaching, "
    "prohibit mod/feedback:viewreports in that activity for CourseLens's role too, now and in future."
)

_WRITTEN = ("textarea", "textfield")
_RATED = ("multichoice", "multichoicerated", "numeric")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ANONYMOUS = 1
"""And 2 means named."""
# Anonymous responses are reshuffled whenever one arrives, so they can't be paged. Nor will 0, for "all", do:
# Moodle then counts them first, and drops an old one if a new one arrives meanwhile.
_ALL_AT_ONCE = 10_000_000
_WITHHELD = _("A permission on this activity keeps its responses from CourseLens.")


class Feedbacks:
    def __init__(self, course: CourseClient) -> None:
        self._course = course

    def surveys(self) -> list[Survey]:
        listing = Call("mod_feedback_get_feedbacks_by_courses", {"courseids": [self._course.id]})
        relying_on = ("mod/feedback:view", "mod/feedback:viewreports")
        found = modules(self._course, "feedback", listing, "feedbacks", relying_on)
        # The listing gives the closing date only to an account that may edit the questions.
        asked = [{"feedbackid": module.settings["id"]} for module in found]
        states = self._course.fetch([Call("mod_feedback_get_feedback_access_information", each) for each in asked])
        return [
            Survey(
                id=str(module.settings["id"]),
                title=module.title,
                url=module.url,
                visible=module.visible,
                groups=module.groups,
                anonymous=module.settings["anonymous"] == _ANONYMOUS,
                open=state["isopen"],
                obstacle=None if state["canviewreports"] else _WITHHELD,
                once_for_all=not module.restricted and not _takes_repeats(module.settings),
            )
            for module, state in zip(found, states, strict=True)
        ]

    def responses(self, survey: Survey) -> Responses:
        which = {"feedbackid": int(survey.id)}
        listed, given = self._course.fetch(
            [
                Call("mod_feedback_get_items", which),
                Call("mod_feedback_get_responses_analysis", {**which, "perpage": _ALL_AT_ONCE}),
            ]
        )
        questions = {str(item["id"]): html_text(item["name"]) for item in listed["items"] if item["typ"] in _WRITTEN}
        rated = {str(item["id"]): _rating_question(item) for item in listed["items"] if item["typ"] in _RATED}
        # A survey whose setting was changed holds both kinds.
        named = [_response(each, questions, rated, str(each["userid"])) for each in given["attempts"]]
        return Responses(
            questions, named + [_response(each, questions, rated) for each in given["anonattempts"]], rated
        )


def _takes_repeats(settings: Mapping[str, Any]) -> bool:
    """In a named survey, a second response replaces the first."""
    return bool(settings["multiple_submit"] and settings["anonymous"] == _ANONYMOUS)


def _rating_question(item: Mapping[str, Any]) -> RatingQuestion:
    """A presentation is like 0|10 for a number, c>>>>>Book|Forum<<<<<1 for boxes, or r>>>>>1####Bad|2####Good."""
    text = html_text(item["name"])
    if item["typ"] == "numeric":
        ends = [float(each) for each in item["presentation"].split("|") if _NUMBER.fullmatch(each)]
        return RatingQuestion(text, limits=(ends[0], ends[1]) if len(ends) == 2 and ends[0] < ends[1] else None)
    control, __, listed = item["presentation"].partition(">>>>>")
    lines = [line.rpartition("####") for line in listed.partition("<<<<<")[0].split("|")]
    weights = tuple(float(weight) for weight, __, __ in lines if _NUMBER.fullmatch(weight.strip()))
    choices = tuple(html_text(label).strip() or weight.strip() or "–" for weight, __, label in lines)
    return RatingQuestion(text, choices, weights if len(weights) == len(choices) else (), several=control == "c")


def _response(
    attempt: Mapping[str, Any], written: Collection[str], rated: Mapping[str, RatingQuestion], author: str | None = None
) -> Response:
    values = {str(each["id"]): str(each["rawval"]) for each in attempt["responses"] if each["rawval"] not in ("", None)}
    ratings = {key: _chosen(question, values[key]) for key, question in rated.items() if key in values}
    answers = {key: html.unescape(values[key]) for key in written if key in values}
    return Response(answers, author, {key: chosen for key, chosen in ratings.items() if chosen})


def _chosen(question: RatingQuestion, value: str) -> tuple[str, ...]:
    """Choices are stored by their places, from 1, and 0 is "Not selected"."""
    places = value.split("|")
    chosen = tuple(label for place, label in enumerate(question.choices, 1) if str(place) in places)
    return chosen if question.choices else (value,)
