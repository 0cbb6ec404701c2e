"""The marks of staff who see one group. Students alternate between two, and the assistant has the first."""

import pytest
from sqlalchemy import select, update

from lti_tool.core.database import db
from lti_tool.core.notices import Notice
from lti_tool.features.comments.models import SurveyAnswer
from sample_lms.school.records import GroupMode
from support.installation import on_both_databases, run_jobs
from support.surveys import listed, press, refresh, respond, send_survey, share, triage_by_keyword, undo

DIVIDED = {"anonymous": False, "group_mode": GroupMode.SEPARATE}


@pytest.fixture
def staff(course, enter):
    def staff(*surveys):
        teacher, assistant = enter(), enter(course.assistant)
        for survey in surveys or [1]:
            share(teacher, survey)
        return teacher, assistant

    return staff


@pytest.fixture
def taught(keyword_engine, monkeypatch):
    """The labels that the engine could learn from, by each text that it sorted."""
    labels = {}

    def triage(survey, *arguments, **more):
        given = [each.labels for each in (*survey.comments, *survey.examples) if each.labels]
        labels.update({each.text: given for each in survey.comments})
        return triage_by_keyword(survey)

    monkeypatch.setattr("engines.comments.engine.triage", triage)
    return labels


def by_student(course, column):
    values = {each.author.lms_id: getattr(each, column) for each in db.scalars(select(SurveyAnswer))}
    db.remove()
    return [values[str(each.id)] for each in course.students[: len(values)]]


@on_both_databases
def test_urgent_off_holds_for_the_one_answer_and_teaches_nothing(course, add_survey, staff, taught):
    add_survey("Help me", "Help me", **DIVIDED)
    teacher, assistant = staff()
    press(assistant, "Help me", "urgent")
    refresh(teacher)
    assert (by_student(course, "urgent"), taught["Help me"]) == ([False, True], [])
    assert "looks urgent" in teacher.get("").text
    assert listed(teacher.get("comments/1/answers", show="corrected")) == ["Help me"]


@pytest.mark.parametrize(("button", "expected"), [("complaint", [False, True]), ("handled", [True, False])])
def test_a_mark_does_not_reach_the_other_groups_repeat(course, add_survey, staff, button, expected):
    add_survey("Too fast", "Too fast", **DIVIDED)
    teacher, assistant = staff()
    press(assistant, "Too fast", button)
    for _ in ("at once", "after sorting"):
        assert (by_student(course, button), listed(teacher.get("comments/1"))[0]) == (expected, "Too fast")
        run_jobs()


def test_undoing_the_teachers_click_leaves_the_assistants_mark_as_narrow_as_it_was(course, add_survey, staff):
    add_survey("Help me", "Help me", **DIVIDED)
    teacher, assistant = staff()
    press(assistant, "Help me", "urgent")
    undo(teacher, press(teacher, course.students[0].name, "urgent"))
    run_jobs()
    assert by_student(course, "urgent") == [False, True]


def test_their_labels_in_another_survey_or_an_upload_teach_that_one_alone(school, add_survey, staff, taught):
    divided, _, _ = add_survey("Fine", **DIVIDED), add_survey("Help me"), add_survey("Nice")
    teacher, assistant = staff(1, 2)
    press(assistant, "Help me", "urgent", "comments/2/answers")
    send_survey(assistant, b"text,urgent\nHelp us,0\n", "comments/uploads", "a.csv")
    press(teacher, "Nice", "junk", "comments/3/answers")
    respond(school, divided, "Help us all")
    refresh(teacher)
    assert taught["Help us all"] == [{"junk": True}]
    assert {"urgent": False} in taught["Help me"]


def test_another_groups_urgent_answer_is_not_mailed_to_them(school, course, add_survey, staff):
    survey = add_survey("Help me", **DIVIDED)
    teacher, _ = staff()
    db.execute(update(Notice).values(mail_at=None))
    db.commit()
    respond(school, survey, "Help us")
    refresh(teacher)
    readers = db.scalars(select(Notice.readers).where(Notice.mail_at.is_not(None))).all()
    assert readers == [[1]]
    assert len(db.scalars(select(Notice)).all()) == 2
