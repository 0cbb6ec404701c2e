import time

import pytest

from lti_tool.core.lms_errors import LmsError
from sample_lms.moodle.modules.quiz import settings as sample
from sample_lms.school.quizzes import KeptAttempt, Override
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.quizzes import add_quizzes
from support.practice import DAY, quiz_named, sit

NOW = int(time.time())
PAST, FUTURE = NOW - DAY, NOW + DAY


@pytest.fixture
def school():
    return sample_school(12, [add_quizzes])


@pytest.fixture
def quiz(school, course):
    """Which the first student, and nobody else, has attempted once."""
    quiz = quiz_named(course, "sorting")
    sit(school, quiz, course.students[0], right=True, days_ago=2)
    return quiz


@pytest.fixture
def status(lms, course, quiz):
    def status():
        lms.quizzes.quizzes()
        student = [member for member in lms.roster() if member.id == str(course.students[0].id)]
        return next(each for each in lms.quizzes.statuses(student) if each.quiz == str(quiz.id))

    return status


def only(condition):
    return {"restriction": {"op": "&", "c": [condition]}}


def test_who_may_attempt_and_review(course, quiz, status):
    me, (mine, theirs) = course.students[0].id, (group.id for group in course.groups)
    done = quiz_named(course, "values").module_id
    cases = [
        ({}, True, True),
        ({"visible": False}, False, False),
        ({"opens": FUTURE}, False, True),
        ({"closes": PAST}, False, True),
        ({"password": "x"}, False, True),
        ({"max_attempts": 1}, False, True),
        ({"max_attempts": 3}, False, True),
        ({"max_attempts": 3, "graded": False}, True, True),
        ({"max_attempts": 1, "graded": False}, False, True),
        ({"overrides": [Override(group_id=mine, max_attempts=3)]}, False, True),
        ({"overrides": [Override(group_id=theirs, max_attempts=3)]}, True, True),
        ({"kept_attempt": KeptAttempt.LAST}, False, True),
        ({"kept_attempt": KeptAttempt.AVERAGE}, False, True),
        ({"kept_attempt": KeptAttempt.LAST, "graded": False}, True, True),
        ({"kept_attempt": KeptAttempt.FIRST, "max_attempts": 3}, True, True),
        ({"kept_attempt": KeptAttempt.FIRST, "attempts": []}, False, True),
        ({"marks_while_open": False}, True, False),
        ({"reviewable": False}, True, False),
        ({"closes": PAST, "marks_while_open": False}, False, True),
        ({"closes": PAST, "marks_after_close": False}, False, False),
        ({"closes": PAST, "reviewable": False}, False, False),
        ({"closes": PAST, "marks_while_open": False, "overrides": [Override(me, closes=FUTURE)]}, True, False),
        ({"marks_after_close": False, "overrides": [Override(group_id=mine, closes=PAST)]}, False, False),
        ({"overrides": [Override(group_id=theirs, closes=PAST, password="x")]}, True, True),
        ({"overrides": [Override(group_id=mine, password="x")]}, False, True),
        ({"max_attempts": 1, "overrides": [Override(group_id=mine, max_attempts=0)]}, True, True),
        ({"overrides": [Override(group_id=mine, max_attempts=5), Override(me, max_attempts=1)]}, False, True),
        (only({"type": "group", "id": mine}), True, True),
        (only({"type": "group", "id": theirs}), False, False),
        (only({"type": "completion", "cm": done, "e": 1}), True, True),
        (only({"type": "completion", "cm": done, "e": 0}), False, False),
        (only({"type": "grade", "id": 99999, "min": 0}), False, False),
        ({"restriction": {"op": "&", "c": [{"type": "grouping"}, {"type": "grade", "id": 99999}]}}, False, False),
    ]
    usual = dict(vars(quiz))
    for settings, may_attempt, may_review in cases:
        vars(quiz).update(usual | settings)
        found = status()
        assert (bool(found.may_attempt), bool(found.may_review)) == (may_attempt, may_review), settings


def test_the_two_minutes_after_an_attempt_have_their_own_options(school, course, quiz, status, monkeypatch):
    sit(school, quiz, course.students[0], right=True)
    assert status().may_review
    # Moodle now gives only the options of this moment, which may be gone in two minutes.
    quiz.opens = FUTURE
    assert not status().may_review
    quiz.opens = 0
    monkeypatch.setattr(sample, "_ALWAYS", sample._ALWAYS ^ sample._IMMEDIATELY)
    assert not status().may_review
    quiz.attempts.pop()
    assert status().may_review


def test_availability_ends_with_the_quiz_or_its_restriction(quiz, status):
    quiz.closes = FUTURE
    assert (status().may_attempt.until, status().may_review.until) == (FUTURE, None)
    vars(quiz).update(only({"type": "date", "d": "<", "t": FUTURE - 5}))
    assert (status().may_attempt.until, status().may_review.until) == (FUTURE - 5, FUTURE - 5)


def test_the_last_attempt_can_be_continued_but_an_abandoned_one_is_spent(school, course, quiz, status):
    quiz.max_attempts, quiz.graded = 2, False
    last = sit(school, quiz, course.students[0], right=False, state="inprogress")
    assert (bool(status().may_attempt), len(status().attempts)) == (True, 1)
    last.state = "abandoned"
    assert (bool(status().may_attempt), len(status().attempts)) == (False, 1)


@pytest.mark.parametrize("series", ["4.5", "5.1"])
def test_a_class_takes_a_few_requests_and_every_try_is_read(lms, course, moodle, series):
    moodle.series = series
    loops = quiz_named(course, "loops")
    students = [member for member in lms.roster() if member.role == "student"]
    lms.quizzes.quizzes()
    attempts = [each for status in lms.quizzes.statuses(students) for each in status.attempts]
    read = dict(zip((int(each.id) for each in attempts), lms.quizzes.questions(attempts), strict=True))
    for attempt in loops.attempts:
        truth = [
            tuple(float(answer == each.question.choices[0]) for answer in each.tries) for each in attempt.responses
        ]
        assert [question.scores for question in read[attempt.id]] == truth
    assert len({question.key for attempt in loops.attempts for question in read[attempt.id]}) == len(loops.slots)
    assert len(moodle.traffic.requests) <= 8


def test_an_attempt_that_is_deleted_while_we_read_gives_no_questions(lms, quiz, status):
    attempts = status().attempts
    quiz.attempts.clear()
    assert list(lms.quizzes.questions(attempts)) == [[]]


@pytest.mark.parametrize("capability", ["mod/quiz:view", "moodle/course:viewhiddengroups", "moodle/grade:viewhidden"])
def test_a_missing_capability_is_named(lms, moodle, course, quiz, capability):
    quiz.overrides = [Override(group_id=course.groups[0].id, closes=PAST)]
    moodle.capabilities.discard(capability)
    with pytest.raises(LmsError, match=capability):
        lms.quizzes.quizzes()
