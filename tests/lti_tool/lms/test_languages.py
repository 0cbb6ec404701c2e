"""What an adapter says about an activity is stored as data, and worded for each reader."""

from dataclasses import replace

import pytest
from sqlalchemy import select, update

from engines.messages import speaking, worded
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.languages import language_for
from lti_tool.core.stored_messages import dumps, loads
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.pull import pull_course
from lti_tool.lms.connect import connect
from lti_tool.lms.moodle.errors import CallFailure
from lti_tool.lms.moodle.sheets import _refusal
from sample_lms.school.quizzes import Quiz


def test_a_stage_is_stored_for_any_language_even_where_0_1_0_stored_its_english(launch, course, essay):
    course_id = launch(course.teacher).course_id

    def pulled():
        pull_course(db.get(Course, course_id), lambda step, done: None)
        db.commit()
        db.remove()
        return db.scalar(select(Activity.details).filter_by(lms_id=str(essay.id)))

    english = replace(pulled(), stage="Evaluation phase")
    db.execute(update(Activity).filter_by(lms_id=str(essay.id)).values(details=english))
    db.commit()
    details = pulled()
    assert details == english
    with speaking(language_for("zh-cn")):
        assert worded(details.stage) == "成绩核定阶段"


def in_chinese(text):
    with speaking(language_for("zh-cn")):
        return worded(loads(dumps(text)))


def test_the_restrictions_that_cannot_be_checked_are_worded_for_their_reader(launch, course):
    course.all(Quiz)[0].restriction = {"op": "&", "c": [{"type": "grouping"}, {"type": "profile"}]}
    quizzes = connect(db.get(Course, launch(course.students[0]).course_id)).quizzes.quizzes()
    (restriction,) = filter(None, (each.unchecked_restriction for each in quizzes))
    assert restriction.startswith("It is restricted by a profile field. It is restricted to a grouping")
    assert "restricted" not in in_chinese(restriction)


@pytest.mark.parametrize("code", ["teachersgrade", "wrongphase"])
def test_the_plugin_answers_in_english_but_its_refusals_are_worded_for_their_reader(code):
    refusal = _refusal(CallFailure("local_courselens_correct_workshop_grade", code, "In English."))
    assert not in_chinese(refusal.cause).isascii()
