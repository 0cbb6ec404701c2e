"""Anonymous responses that make no batch."""

from datetime import UTC, datetime

import pytest

from engines.errors import UserError
from engines.text import cache
from lti_tool.core.database import db
from lti_tool.features.comments import jobs
from lti_tool.features.comments.models import SurveyAnswer
from support.installation import run_jobs
from support.surveys import everything_stored, refresh, respond, triage_by_keyword

TUESDAY, WEDNESDAY, SUNDAY, MONDAY = 4, 5, 9, 10


@pytest.fixture
def stored_at(enter, monkeypatch):
    """Pulls at a time in March 2025, and gives the answers that are then stored."""

    def stored_at(day, hour, minute=0):
        for module in ("pull", "jobs"):
            moment = datetime(2025, 3, day, hour, minute, tzinfo=UTC)
            monkeypatch.setattr(f"lti_tool.features.comments.{module}.now", lambda moment=moment: moment)
        jobs.pull.enqueue(teacher.course_id)
        run_jobs(allow_failure=True)
        return sorted(each.text for each in db.query(SurveyAnswer))

    stored_at.teacher = teacher = enter()
    return stored_at


def test_an_urgent_one_comes_in_at_the_next_fixed_hour_with_the_others(add_survey, stored_at):
    add_survey("Fine", "Help me", closes=0)
    assert stored_at(TUESDAY, 14, 20) == stored_at(WEDNESDAY, 5, 59) == []
    assert "Help" not in everything_stored()
    assert stored_at(WEDNESDAY, 6) == ["Fine", "Help me"]
    assert "looks urgent" in stored_at.teacher.get("").text


def test_the_rest_come_in_on_monday_and_a_later_one_waits_again(school, add_survey, stored_at):
    survey = add_survey("Fine", closes=0)
    assert stored_at(TUESDAY, 14) == stored_at(WEDNESDAY, 7) == stored_at(SUNDAY, 7) == stored_at(MONDAY, 5, 59) == []
    assert stored_at(MONDAY, 6) == ["Fine"]
    respond(school, survey, "Help me")
    assert stored_at(MONDAY, 6, 10) == stored_at(MONDAY, 23) == ["Fine"]


def test_an_urgent_one_brings_forward_those_that_were_waiting_for_monday(school, add_survey, stored_at):
    survey = add_survey("Fine", closes=0)
    stored_at(TUESDAY, 3)
    respond(school, survey, "Help me")
    assert (stored_at(TUESDAY, 14), stored_at(WEDNESDAY, 6)) == ([], ["Fine", "Help me"])


def test_what_cannot_be_checked_counts_as_urgent(add_survey, stored_at, monkeypatch):
    def offline(*arguments, **more):
        raise UserError("The model could not be downloaded.")

    add_survey("Fine", closes=0)
    monkeypatch.setattr("engines.comments.engine.triage", offline)
    assert (stored_at(TUESDAY, 14), stored_at(WEDNESDAY, 6)) == ([], ["Fine"])


def test_the_check_leaves_no_vector_and_the_pages_do_not_tell_that_one_arrived(
    school, add_survey, enter, monkeypatch, caplog
):
    def caching(survey, *arguments, **more):
        checked.extend(each.text for each in survey.comments)
        cache.write("model", {cache.key_of(each.text): b"vector" for each in survey.comments})
        return triage_by_keyword(survey)

    survey, checked = add_survey(closes=0), []
    teacher = enter()
    before = teacher.get("comments/1").text.partition("<main")[2]
    monkeypatch.setattr("engines.comments.engine.triage", caching)
    respond(school, survey, "Help me")
    with caplog.at_level("INFO"):
        refresh(teacher)
    assert (checked, cache.read("model", [cache.key_of("Help me")])) == (["Help me"], {})
    assert "Help" not in everything_stored() + caplog.text
    assert without_tokens(teacher.get("comments/1").text.partition("<main")[2]) == without_tokens(before)


def without_tokens(page):
    return [line for line in page.splitlines() if "csrf_token" not in line]
