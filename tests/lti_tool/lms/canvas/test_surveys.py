import pytest

from lti_tool.core.lms_errors import LmsError
from lti_tool.lms.canvas import ratings, reports
from lti_tool.lms.surveys import Response
from sample_lms.school.surveys import Question, Survey
from sample_lms.synthetic.course import sample_school

SAID = 'Recursion, "mostly"\nand 循环'


@pytest.fixture
def school():
    return sample_school(12, parts=[])


@pytest.fixture
def survey(school, course):
    questions = [Question(school.new_id(), "Pace?", ("Fast", "Slow")), Question(school.new_id(), "What was unclear?")]
    survey = Survey(id=school.new_id(), module_id=school.new_id(), title="Week 3", questions=questions)
    course.activities.append(survey)
    survey.respond(school.new_id(), course.students[0].id, "Fast", SAID)
    return survey


def responses(lms):
    surveys = lms().surveys
    return surveys.responses(*surveys.surveys())


@pytest.mark.parametrize("anonymous", [True, False])
def test_a_translated_report_gives_the_answers_and_no_more(lms, canvas, course, survey, anonymous):
    survey.anonymous, canvas.report_language, canvas.job_wait = anonymous, "es", 2
    canvas.downloads_take_scoped_tokens = anonymous
    found, key = responses(lms), str(survey.questions[1].id)
    assert found.questions == {key: "What was unclear?"}
    author, ratings = None if anonymous else str(course.students[0].id), {str(survey.questions[0].id): ("Fast",)}
    assert found.responses == [Response({key: SAID}, author, ratings)]
    assert lms().quizzes.quizzes() == []


def test_a_report_that_is_being_built_is_waited_for(lms, canvas, survey):
    canvas.traffic.before("create_report", lambda call: ({"errors": []}, 409), times=2)
    assert len(responses(lms).responses) == 1


def test_a_sign_in_page_is_never_taken_for_a_report(lms, canvas, survey):
    canvas.traffic.before("storage", lambda call: "<html>Log in</html>")
    with pytest.raises(LmsError, match="sign-in page"):
        responses(lms)


@pytest.mark.parametrize("content", [b"", b"section,submitted,7: Why?,0.0,score\nA,2026,Cut off"])
def test_a_damaged_report_is_refused_rather_than_read_as_deletions(content):
    with pytest.raises(LmsError, match="not laid out"):
        reports.parse(content, anonymous=True, every_attempt=False)


def test_a_report_is_fetched_by_its_public_address_and_never_by_way_of_sign_in(lms, canvas, survey):
    assert responses(lms).responses
    assert [canvas.traffic.count(name) for name in ("public_url", "download", "login")] == [1, 0, 0]


def test_without_a_public_address_a_report_is_fetched_with_the_token(lms, canvas, survey):
    canvas.downloads_take_scoped_tokens = True
    canvas.traffic.before("public_url", lambda call: ({"errors": []}, 403))
    assert responses(lms).responses


def test_a_grid_of_drop_downs_gives_a_rating_for_each_statement():
    answers = [{"blank_id": blank, "text": text} for blank in ("a", "b") for text in ("Yes, mostly", "No")]
    text = "<p>Rate these.</p><p>Labs helped [a]</p><p>Notes helped [b]</p>"
    grid = {"id": 7, "question_type": "multiple_dropdowns_question", "question_text": text, "answers": answers}
    asked = ratings.questions_in(grid)
    assert [each.text for each in asked.values()] == ["Labs helped", "Notes helped"]
    whole, partial = (reports.Row({"7": reports.Answer(cell, "0")}) for cell in (r"No,Yes\, mostly", "No"))
    assert ratings.chosen({"7": asked}, whole) == {"7.a": ("No",), "7.b": ("Yes, mostly",)}
    assert ratings.chosen({"7": asked}, partial) == {}
