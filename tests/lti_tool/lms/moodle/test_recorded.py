"""Against what a real Moodle answered."""

import json

import pytest

from engines.progress import silent
from lti_tool.lms.moodle import gradebook
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.criteria import criteria
from lti_tool.lms.moodle.errors import CallFailure
from lti_tool.lms.moodle.peer_reviews import Workshops
from lti_tool.lms.peer_review import GradebookEntry


@pytest.fixture
def recorded(shared):
    return lambda name: json.loads((shared / "platforms/moodle-replies" / f"{name}.json").read_text())


def assessments_of(recorded, strategy):
    responses = recorded(f"tool_mobile_call_external_functions.all-assessments-{strategy}")["body"]["responses"]
    return [each for response in responses for each in json.loads(response["data"])["assessments"]]


class Replay:
    """Every review gets the one form that was recorded."""

    site_url = "https://moodle.example.edu"

    def __init__(self, recorded, strategy):
        self.recorded, self.strategy = recorded, strategy

    def site_info(self):
        return {"userid": 2}

    def attempt(self, calls, size=None, ahead=0):
        return map(self.answer, calls)

    def answer(self, call):
        if call.optional:
            return CallFailure(call.function, "accessexception", "")
        if call.function == "core_course_search_courses":
            return {"courses": [{"id": 7}]}
        if call.function == "mod_workshop_get_submission_assessments":
            every = assessments_of(self.recorded, self.strategy)
            return {"assessments": [each for each in every if each["submissionid"] == call.arguments["submissionid"]]}
        if call.function == "core_group_get_activity_allowed_groups":
            return {"groups": self.recorded("core_group_get_course_groups")["body"]}
        by_strategy = call.function.endswith(("get_submissions", "form_definition"))
        return self.recorded(call.function + f".{self.strategy}" * by_strategy)["body"]


@pytest.mark.parametrize(("strategy", "place"), [("accumulative", 0), ("rubric", 1)])
def test_a_pull_agrees_with_the_rounded_report_and_has_more(recorded, strategy, place):
    workshops = Workshops(None, CourseClient(Replay(recorded, strategy), "7", "Programming"))
    work = workshops.work(workshops.activities()[place], silent)
    rows = recorded(f"mod_workshop_get_grades_report.{strategy}")["body"]["report"]["grades"]
    reported = {str(a["assessmentid"]): a for row in rows for a in row["reviewedby"] if a["grade"] is not None}
    reviews = {review.id: review for review in work.reviews}
    assert len(reported) > 30
    for review_id, shown in reported.items():
        assert reviews[review_id].percent * 0.8 == pytest.approx(shown["grade"], abs=0.5)
        assert (reviews[review_id].reviewer, reviews[review_id].weight) == (str(shown["userid"]), shown["weight"])
    suspended = {submission.author for submission in work.submissions} - {str(row["userid"]) for row in rows}
    assert suspended == {"1015"}


@pytest.mark.parametrize("strategy", ["accumulative", "rubric"])
def test_criteria_add_up_to_the_grade_or_are_left_out(recorded, strategy):
    form = recorded(f"mod_workshop_get_assessment_form_definition.{strategy}")
    wanted = form["request"]["params"]["assessmentid"]
    grade = next(each["grade"] for each in assessments_of(recorded, strategy) if each["id"] == wanted)
    form["body"]["dimensionsinfo"].reverse()
    scores = criteria(form["body"], grade)
    assert [score.criterion for score in scores][:2] == ["Correctness", "Clarity"]
    assert 100 * sum(s.score for s in scores) / sum(s.max_score for s in scores) == pytest.approx(grade, abs=1e-5)
    assert criteria(form["body"], grade - 1) == ()
    unwritten = recorded(f"mod_workshop_get_assessment_form_definition.{strategy}-missing-review")
    assert criteria(unwritten["body"], 0) == ()


def test_an_open_workshop_has_an_empty_gradebook_entry(recorded):
    book = gradebook.Gradebook(CourseClient(Replay(recorded, None), "7", "Programming"), list)
    (item,) = book.column(gradebook.workshop_item("11"), ["1003"]).values()
    assert item["id"] == 402
    assert gradebook.entry(item, 80) == GradebookEntry(None)
