from dataclasses import replace

import pytest

from lti_tool.lms.canvas import new_quizzes
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.quizzes import Availability
from sample_lms.school.quizzes import Attempt, KeptAttempt, Question, Quiz, Response
from sample_lms.synthetic.course import sample_school

FIXED, ESSAY = Question("Two and two?", ("4", "5")), Question("Why?")
BANK = [Question("Bank, first?", ("a", "b")), Question("Bank, second?", ("a", "b"))]


@pytest.fixture
def school():
    return sample_school(12, parts=[])


@pytest.fixture
def quiz(school, course):
    quiz = Quiz(id=school.new_id(), module_id=school.new_id(), title="Sums", slots=[[FIXED], BANK, [ESSAY]])
    course.activities.append(quiz)
    tries = [(["5"], BANK[0], ["a"], ["Because"]), (["4"], BANK[1], [], [])]
    for number, (fixed, drawn, choice, essay) in enumerate(tries, 1):
        responses = [Response(FIXED, fixed), Response(drawn, choice), Response(ESSAY, essay)]
        moment = 1_700_000_000 + number
        quiz.attempts.append(Attempt(school.new_id(), course.students[0].id, responses, moment, moment))
    return quiz


@pytest.fixture
def read(lms, course):
    """The quiz, the first student's status, and each attempt's scores by question."""

    def read():
        connection = lms()
        (listed,) = connection.quizzes.quizzes()
        student = next(each for each in connection.roster() if each.id == str(course.students[0].id))
        (status,) = connection.quizzes.statuses([student])
        found = connection.quizzes.questions(status.attempts)
        return listed, status, [{each.text: each.scores for each in questions} for questions in found]

    return read


@pytest.mark.parametrize("kind", ["assignment", "practice_quiz"])
def test_every_attempt_is_read_with_its_bank_questions_and_without_blanks(read, canvas, quiz, kind):
    canvas.terms(quiz.id).quiz_type, canvas.report_language = kind, "es"
    _, status, scores = read()
    assert [each.finished_at for each in status.attempts] == [1_700_000_001, 1_700_000_002]
    assert scores == [
        {FIXED.text: (0,), BANK[0].text: (1,), ESSAY.text: ()},
        {FIXED.text: (1,), BANK[1].text: (), ESSAY.text: ()},
    ]
    quiz.attempts[0].responses[0].given = 0.5
    _, regraded, scores = read()
    assert scores[0][FIXED.text] == (0.5,)
    assert [new == old for new, old in zip(regraded.attempts, status.attempts, strict=True)] == [False, True]


def test_a_new_quiz_gives_the_latest_attempt_and_skips_what_it_can_not_match(read, canvas, quiz):
    canvas.terms(quiz.id).quiz_type = "new"
    assert read()[2] == [{FIXED.text: (1,), ESSAY.text: ()}]
    canvas.traffic.before("storage", lambda call: {"another": "layout"})
    listed, status, _ = read()
    assert "could not be read" in listed.obstacle and status.may_attempt is None


def test_a_student_is_offered_and_shown_only_what_canvas_would(read, canvas, quiz):
    def availability():
        status = read()[1]
        return status.may_attempt, status.may_review

    terms = canvas.terms(quiz.id)
    terms.quiz_type = "assignment"
    assert availability() == (Availability(), Availability())
    terms.overrides["hide_results"] = "until_after_last_attempt"
    assert availability() == (Availability(), None)
    quiz.max_attempts = 2
    assert availability() == (None, Availability())
    quiz.max_attempts, quiz.closes, terms.overrides, terms.post_manually = 0, 1, {}, True
    assert availability() == (None, None)
    quiz.password = "secret"
    assert "access code" in read()[0].obstacle


def test_a_quiz_in_an_unpublished_module_is_closed_and_one_behind_prerequisites_cannot_be_evaluated(read, canvas, quiz):
    module = {"id": 1, "name": "Week 1", "published": True, "prerequisite_module_ids": [7]}
    module["items"] = [{"id": 2, "type": "Quiz", "content_id": quiz.id}]
    canvas.traffic.before("list_modules", lambda call: [module])
    listed, status, _ = read()
    assert listed.unchecked_restriction and status.may_attempt == Availability(conditional=True)
    module["published"] = False
    assert read()[1].may_attempt is None


@pytest.mark.parametrize("kind", ["assignment", "new", "practice_quiz"])
def test_no_attempt_is_offered_that_could_cost_marks(read, canvas, quiz, kind):
    canvas.terms(quiz.id).quiz_type = kind
    cases = [
        (KeptAttempt.HIGHEST, 0, None),
        (KeptAttempt.HIGHEST, 5, "use up an attempt"),
        (KeptAttempt.LAST, 0, "last attempt"),
        (KeptAttempt.AVERAGE, 0, "average"),
    ]
    for quiz.kept_attempt, quiz.max_attempts, risk in cases:
        listed, status, _ = read()
        if risk and kind != "practice_quiz":
            assert risk in listed.grade_risk and status.may_attempt is None
        else:
            assert listed.grade_risk is None and status.may_attempt


def test_a_first_attempt_that_counts_is_not_offered(read, canvas, quiz):
    canvas.terms(quiz.id).quiz_type, quiz.kept_attempt = "new", KeptAttempt.FIRST
    assert read()[1].may_attempt
    quiz.attempts.clear()
    listed, status, _ = read()
    assert status.may_attempt is None and "first attempt" in listed.grade_note


def test_a_graded_quiz_is_not_offered_once_an_attempt_would_be_late(read, canvas, quiz):
    terms = canvas.terms(quiz.id)
    terms.quiz_type, terms.overrides["all_dates"] = "assignment", [{"due_at": "2020-01-01T00:00:00Z"}]
    listed, status, _ = read()
    assert status.may_attempt is None and "due date" in listed.grade_note
    terms.quiz_type = "practice_quiz"
    assert read()[1].may_attempt


@pytest.mark.parametrize("fault", [403, 404, 500, "scope", "report", "slow"])
def test_new_quizzes_fail_alone(lms, canvas, school, course, quiz, monkeypatch, fault):
    course.activities.append(new := replace(quiz, id=school.new_id(), module_id=school.new_id()))
    canvas.terms(new.id).quiz_type = "new"
    healthy = lms().quizzes.quizzes()
    monkeypatch.setattr(new_quizzes, "REPORT_SECONDS", 0.05)
    monkeypatch.setattr(new_quizzes, "BRIEF_SECONDS", 0.05)
    if fault == "scope":
        canvas.tokens[0].scopes -= {Api.NEW_QUIZZES.scope}
    elif fault == "report":
        canvas.traffic.before("create_new_quiz_report", lambda call: ({}, 500))
    elif fault == "slow":
        canvas.new_quiz_reports_hang = True
        assert "too long" in lms().quizzes.quizzes()[1].obstacle
    else:
        canvas.new_quizzes_status = fault
    connection = lms()
    classic, unread = connection.quizzes.quizzes()
    assert classic == healthy[0] and unread.id == healthy[1].id and "could not be read" in unread.obstacle
    assert {each.quiz for each in connection.quizzes.statuses(connection.roster()) if each.attempts} == {classic.id}
    assert len(connection.quizzes.preview(unread)) == (0 if isinstance(fault, int) else 2)


def test_an_unmarked_essay_in_a_new_quiz_is_not_a_wrong_answer(read, canvas, quiz):
    canvas.terms(quiz.id).quiz_type = "new"
    quiz.attempts.pop()
    assert read()[2] == [{FIXED.text: (0,), ESSAY.text: ()}]
    quiz.attempts[0].responses[2].given = 0.5
    assert read()[2][0][ESSAY.text] == (0.5,)


def test_a_new_quiz_whose_report_matches_no_question_says_so(read, canvas, quiz):
    canvas.terms(quiz.id).quiz_type = "new"
    item = {"id": "1", "entry_type": "Item", "entry": {"id": "2", "item_body": "Other"}}
    canvas.traffic.before("list_new_quiz_items", lambda call: [item])
    assert "matches none of its questions" in read()[0].obstacle
