from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lti_tool.app.features import FEATURES
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.features.comments import jobs
from lti_tool.features.comments.models import AbsentMarks, StoredSurvey, SurveyAnswer
from lti_tool.privacy.people import erase
from support.installation import on_both_databases, run_jobs
from support.surveys import everything_stored, press, refresh

TEXTS = ("Help me", "Quiet despair")
MARKED = [("Help me", True, True), ("Quiet despair", False, True)]


def marks():
    return sorted(db.execute(select(SurveyAnswer.text, SurveyAnswer.handled, SurveyAnswer.urgent)))


@pytest.fixture
def marked(add_survey, enter):
    def marked(**settings):
        survey, teacher = add_survey(*TEXTS, **settings), enter()
        press(teacher, "Help me", "handled"), press(teacher, "Quiet despair", "urgent")
        return survey, teacher

    return marked


@on_both_databases
@pytest.mark.parametrize("anonymous", [True, False])
def test_marks_outlive_each_kind_of_absence_and_the_text_does_not(course, marked, anonymous):
    survey, teacher = marked(anonymous=anonymous)
    for holder, name, absent in [(survey, "responses", []), (survey, "withheld", True), (course, "activities", [])]:
        present = getattr(holder, name)
        setattr(holder, name, absent)
        refresh(teacher)
        assert not any(text.lower() in everything_stored().lower() for text in TEXTS)
        setattr(holder, name, present)
        refresh(teacher)
        assert marks() == MARKED, name


def test_a_survey_that_is_restored_under_new_ids_gets_its_marks_back(course, add_survey, marked):
    survey, teacher = marked()
    course.remove(survey)
    refresh(teacher)
    add_survey(*TEXTS)
    refresh(teacher)
    assert marks() == MARKED


def test_marks_outlive_a_spell_of_anonymity_which_keeps_no_author(marked):
    survey, teacher = marked(anonymous=False)
    survey.anonymous = True
    refresh(teacher)
    assert db.scalar(select(AbsentMarks.author_id)) is None
    survey.anonymous = False
    refresh(teacher)
    assert marks() == MARKED


def test_they_go_with_their_author_or_after_a_month(course, marked):
    survey, teacher = marked(anonymous=False)
    course.remove(survey)
    refresh(teacher)
    erase(db.get(Course, teacher.course_id).platform, str(course.students[0].id), FEATURES)
    jobs.schedule()
    run_jobs()
    (until,) = db.scalars(select(AbsentMarks.delete_at))
    assert (until - now()).days == 29
    for table in (AbsentMarks, StoredSurvey):
        db.execute(update(table).values(delete_at=now() - timedelta(days=1)))
    jobs.schedule()
    run_jobs()
    assert (db.scalar(select(AbsentMarks)), db.scalar(select(StoredSurvey))) == (None, None)
