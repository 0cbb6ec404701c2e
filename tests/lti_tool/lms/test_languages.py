"""What an adapter says about an activity is stored as data, and worded for each reader."""

from dataclasses import replace

from sqlalchemy import select, update

from engines.messages import speaking, worded
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.languages import language_for
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.pull import pull_course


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
