from datetime import UTC, datetime

import pytest

from lti_tool.core.database import db
from lti_tool.features.comments import jobs
from lti_tool.features.comments.ratings.models import StoredRatings
from lti_tool.features.comments.ratings.storage import ratings_of
from support.installation import run_jobs
from support.sample_lms import text_of
from support.surveys import add_rating, everything_stored, refresh, respond


def rate(school, survey, *choices):
    respond(school, survey, *(("", "", choice) for choice in choices))


def counts():
    db.remove()
    return [choice.count for rating in ratings_of(1).questions for choice in rating.choices]


@pytest.fixture
def survey(school, add_survey):
    return add_rating(school, add_survey(closes=0))


def report(teacher):
    refresh(teacher)
    return text_of(teacher.get("comments/1/report"))


def test_two_reports_never_differ_by_fewer_than_five_responses_even_at_the_close(school, survey, enter):
    rate(school, survey, *["Good"] * 9)
    teacher = enter()
    assert "Good" not in everything_stored()
    rate(school, survey, "Good")
    page = report(teacher)
    rate(school, survey, *["Poor"] * 4)
    assert (report(teacher), counts()) == (page, [0, 0, 5])
    survey.closes = 1
    assert ("held back" in page, "held back" in report(teacher), counts()) == (True, False, [4, 0, 10])


def test_an_open_surveys_report_counts_only_the_responses_whose_text_it_has(school, survey, enter):
    respond(school, survey, *[(f"Too fast {number}", "", "Poor") for number in range(11)])
    rate(school, survey, "Good")
    page = report(enter())
    assert "7 of the 12 students in the course responded" in page
    assert ("They wrote 6 answers" in page, counts()) == (True, [6, 0, 1])


def test_a_response_to_a_reopened_survey_is_read_but_its_ratings_wait_for_four_more(school, survey, enter):
    rate(school, survey, *["Good"] * 5)
    survey.closes = 1
    teacher = enter()
    survey.closes = 0
    respond(school, survey, ("Too fast", "", "Poor"))
    assert "5 of the 12" in report(teacher)
    survey.closes = 1
    page = report(teacher)
    assert all(each in page for each in ("6 of the 12", "They wrote 1 answer", "The ratings leave out 1 response,"))
    assert counts() == [0, 0, 5]
    rate(school, survey, *["Fair"] * 4)
    assert ("leave out" in report(teacher), counts()) == (False, [1, 4, 5])


def test_deleting_a_response_does_not_show_its_ratings(school, survey, enter):
    rate(school, survey, "Poor", *["Good"] * 9)
    survey.closes = 1
    teacher = enter()
    del survey.responses[0]
    assert ("The ratings include 1 deleted response," in report(teacher), counts()) == (True, [1, 0, 9])
    for deleted, expected in ((4, [0, 0, 5]), (1, [])):
        del survey.responses[:deleted]
        refresh(teacher)
        assert counts() == expected


def test_a_reworded_question_is_followed(school, survey, enter):
    rate(school, survey, *["Good"] * 5)
    survey.closes = 1
    teacher = enter()
    survey.questions[-1].text = "How was the term?"
    assert "How was the term?" in report(teacher)


@pytest.mark.parametrize("stored_by_0_1_0", [False, True])
def test_a_survey_that_never_closes_is_counted_whole_after_a_quiet_week(school, survey, enter, clock, stored_by_0_1_0):
    def pull_on(day):
        clock.offset = datetime(2025, 3, day, 7, tzinfo=UTC) - datetime.now(UTC)
        jobs.pull.enqueue(course_id)
        run_jobs()
        return counts()

    respond(school, survey, *[("Fine", "", "Good")] * 11)
    survey.closes = int(stored_by_0_1_0)
    course_id = enter().course_id
    survey.closes = 0
    if stored_by_0_1_0:
        db.query(StoredRatings).delete()
    else:
        rate(school, survey, "Good")
    whole = len(survey.responses)
    assert [sum(pull_on(day)) for day in (4, 10, 17, 18)] == [6, 6, whole, whole]


def test_a_survey_that_was_stored_without_ratings_gains_them(school, survey, enter):
    respond(school, survey, *[("Too fast", "", "Good")] * 5)
    survey.closes = 1
    teacher = enter()
    db.query(StoredRatings).delete()
    db.commit()
    page = text_of(teacher.get("comments/1/report"))
    assert "at least 5 responses" in page
    assert "ratings are added when the surveys are next read" in page
    refresh(teacher)
    assert counts() == [0, 0, 5]


def test_an_erased_students_ratings_leave_the_counts(school, course, survey, enter, command):
    survey.anonymous = False
    rate(school, survey, "Poor", *["Good"] * 5)
    enter()
    assert counts() == [1, 0, 5]
    command("privacy", "erase", 1, course.students[0].id, "--yes")
    assert counts() == []
    run_jobs()
    assert counts() == [0, 0, 5]


def test_a_deleted_surveys_counts_go_at_once(school, course, survey, enter):
    rate(school, survey, *["Good"] * 5)
    teacher = enter()
    course.activities.remove(survey)
    refresh(teacher)
    assert "How was it" not in everything_stored()
