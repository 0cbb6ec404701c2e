import pytest
from sqlalchemy import func, select

from engines.questions.records import Kind
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.features.practice.bank import offering
from lti_tool.features.practice.bank.models import HostedQuestion
from sample_lms.demo_practice import add_practice
from support.installation import run_jobs
from support.sample_lms import text_of


@pytest.mark.parametrize("takers", [12])
def test_the_demo_offers_every_kind_and_has_something_to_decide(moodle, course, launch):
    add_practice(db.scalars(select(Platform)).one(), course)
    run_jobs()
    teacher = launch(course.teacher)
    assert set(db.scalars(offering.offered(teacher.course_id).with_only_columns(HostedQuestion.kind))) == set(Kind)
    assert db.scalar(select(func.count()).select_from(HostedQuestion).filter_by(held_back=True)) == 1
    assert "reported or in doubt" in text_of(teacher.get())
    assert "What is" in text_of(teacher.get("practice/students", show="stuck"))
