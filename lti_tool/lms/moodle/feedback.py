"""Moodle's Feedback activities, as `Surveys`."""

import html
from collections.abc import Collection
from typing import Any

from lti_tool.core.documents.html import html_text
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.modules import modules
from lti_tool.lms.surveys import Response, Responses, Survey

SURVEY_CONDITION = (
    "Moodle can't tell CourseLens who may read one Feedback, so every teacher who can edit a course would see all of "
    "its Feedback responses. Wherever a Feedback is kept from those teachers, such as an evaluation of their teaching, "
    "prohibit mod/feedback:viewreports in that activity for CourseLens's role too, now and in future."
)

_WRITTEN = ("textarea", "textfield")
_ANONYMOUS = 1
"""And 2 means named."""
# Anonymous responses are reshuffled whenever one arrives, so they can't be paged. Nor will 0, for "all", do:
# Moodle then counts them first, and drops an old one if a new one arrives meanwhile.
_ALL_AT_ONCE = 10_000_000
_WITHHELD = "A permission on this activity keeps its responses from CourseLens."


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
        # A survey whose setting was changed holds both kinds.
        named = [Response(_answers(each, questions), str(each["userid"])) for each in given["attempts"]]
        return Responses(questions, named + [Response(_answers(each, questions)) for each in given["anonattempts"]])


def _answers(attempt: dict[str, Any], questions: Collection[str]) -> dict[str, str]:
    values = {str(each["id"]): each["rawval"] for each in attempt["responses"]}
    return {question: html.unescape(values[question]) for question in questions if values.get(question)}
