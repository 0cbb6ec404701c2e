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


def test_two_pulls_of_an_open_survey_never_differ_by_fewer_than_five_responses(school, survey, enter):
    rate(school, survey, *["Good"] * 4)
    teacher = enter()
    assert counts() == []
    assert "Good" not in everything_stored()
    rate(school, survey, "Fair")
    refresh(teacher)
    page = text_of(teacher.get("comments/1/report"))
    for _ in range(4):
        rate(school, survey, "Poor")
        refresh(teacher)
        assert (counts(), text_of(teacher.get("comments/1/report"))) == ([0, 1, 4], page)
    rate(school, survey, "Poor")
    refresh(teacher)
    assert counts() == [5, 1, 4]


def test_deleting_a_response_lets_no_waiting_one_in(school, survey, enter):
    rate(school, survey, *["Good"] * 6)
    teacher = enter()
    rate(school, survey, "Poor")
    for expected in ([0, 0, 6], [0, 0, 6], []):
        del survey.responses[0]
        refresh(teacher)
        assert counts() == expected


def test_those_left_over_come_in_on_monday_or_at_the_close(school, survey, enter, clock):
    def pull_on(day):
        clock.offset = datetime(2025, 3, day, 7, tzinfo=UTC) - datetime.now(UTC)
        jobs.pull.enqueue(course_id)
        run_jobs()
        return counts()

    rate(school, survey, *["Good"] * 5)
    course_id = enter().course_id
    rate(school, survey, "Poor")
    assert [pull_on(day) for day in (4, 5, 9, 10)] == [[0, 0, 5]] * 3 + [[1, 0, 5]]
    rate(school, survey, "Fair")
    survey.closes = 1
    assert pull_on(11) == [1, 1, 5]


def test_a_survey_that_was_stored_without_ratings_gains_them(school, survey, enter):
    respond(school, survey, *[("Too fast", "", "Good")] * 5)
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
