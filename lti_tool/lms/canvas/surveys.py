"""Classic surveys, graded or not, as `Surveys`."""

from engines.messages import _
from lti_tool.core.clock import believed_now
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.lms.canvas import ratings, reports
from lti_tool.lms.canvas.catalogue import Catalogue, date_sets, is_in_dates
from lti_tool.lms.canvas.client import Client, Record, by_id
from lti_tool.lms.canvas.questions import text_of
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.surveys import Response, Responses, Survey

_WRITTEN = ("essay_question", "short_answer_question")


class CanvasSurveys:
    def __init__(self, client: Client, catalogue: Catalogue) -> None:
        self._client, self._catalogue = client, catalogue
        self._listed: dict[str, Record] = {}

    def surveys(self) -> list[Survey]:
        self._listed = by_id([quiz for quiz in self._client.rows(Api.QUIZZES) if reports.is_survey(quiz)])
        listed = sorted(self._listed.values(), key=lambda quiz: self._catalogue.placement("Quiz", quiz["id"]).position)
        return [
            Survey(
                id=str(quiz["id"]),
                title=quiz["title"],
                url=self._client.address(f"quizzes/{quiz['id']}"),
                visible=bool(quiz["published"]),
                groups=self._catalogue.sections,
                anonymous=reports.is_anonymous(quiz),
                open=any(is_in_dates(each, believed_now().timestamp()) for each in date_sets(quiz)),
                once_for_all=not quiz.get("only_visible_to_overrides")
                and not self._catalogue.placement("Quiz", quiz["id"]).conditions,
            )
            for quiz in listed
        ]

    def responses(self, survey: Survey) -> Responses:
        if survey.id not in self._listed:
            self.surveys()
        if (quiz := self._listed.get(survey.id)) is None:
            raise LmsNotFound(_("The survey is no longer in the course."))
        listed = by_id(self._client.rows(Api.QUESTIONS, survey.id))
        written = {key: text_of(each) for key, each in listed.items() if each["question_type"] in _WRITTEN}
        rated = {key: asked for key, each in listed.items() if (asked := ratings.questions_in(each))}
        questions = {part: question for asked in rated.values() for part, question in asked.items()}
        # Canvas does not let a survey be unpublished once it has an answer.
        if not quiz["published"]:
            return Responses(written, [], questions)
        report = reports.student_analysis(self._client, quiz, every_attempt=False)
        # The type of a question drawn from a bank is not known, and a written answer must not be lost.
        written |= {key: each.text for key, each in report.questions.items() if key not in listed}
        responses = [
            Response(
                {key: each.text for key, each in row.answers.items() if key in written},
                row.student,
                ratings.chosen(rated, row),
            )
            for row in report.rows
        ]
        # Canvas lists the newest first, which would date an anonymous answer.
        responses.sort(key=lambda each: (sorted(each.answers.items()), sorted(each.ratings.items())))
        return Responses(written, responses, questions)
