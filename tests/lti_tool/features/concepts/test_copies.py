from unittest.mock import patch

import pytest
from sqlalchemy import select

from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.features.concepts.course_map import is_released
from lti_tool.features.concepts.models import CourseDocument
from sample_lms.school.records import TEACHER
from sample_lms.synthetic.course import add_course
from sample_lms.synthetic.material import add_material
from support.concept_maps import act, answer, links, mapped, names, page_text, titled
from support.installation import run_jobs

EDITED = {("procedure", "recursion")}


@pytest.fixture
def copy(teacher, school, course):
    """With the same material and a teacher of its own."""
    answer(teacher, "function", "recursion")
    act(teacher, "rename", name="function", new_name="procedure", aliases="")
    act(teacher, "remove", name="operator")
    act(teacher, "core", name="string", core=0)
    act(teacher, "release", released=1)
    copy = add_course(school, 12, parts=[add_material])
    copy.copied_from = [course.id]
    return copy


@pytest.fixture
def enter(launch, copy):
    def enter(user):
        visitor = launch(user, copy)
        run_jobs()
        return visitor

    return enter


def test_a_colleague_who_is_given_the_course_inherits_its_edits_and_then_edits_separately(teacher, course, copy, enter):
    colleague = enter(copy.teacher)
    assert links(colleague, own=True) == EDITED and "operator" not in names(colleague)
    assert course.title in page_text(colleague, "") and not mapped(colleague)["string"].core
    assert (is_released(teacher.course_id), is_released(colleague.course_id)) == (True, False)
    answer(colleague, "procedure", "recursion", "no")
    assert links(enter(copy.teacher), own=True) == set()
    assert links(teacher, own=True) == EDITED


def test_the_same_teacher_gets_them_however_much_the_material_changed(course, copy, enter):
    del copy.activities[:10]
    copy.enrol(course.teacher, TEACHER)
    assert links(enter(copy.teacher), own=True) == set()
    assert links(enter(course.teacher), own=True) == EDITED


def test_naming_a_course_as_the_original_gives_no_access_even_with_all_that_its_students_can_read(copy, enter):
    copy.remove(titled(copy, "Model answers for the final exam"))
    assert "procedure" not in names(enter(copy.teacher))


def test_refresh_brings_the_edits_after_the_first_pull_failed(copy, launch, moodle):
    moodle.capabilities.discard("mod/book:read")
    colleague = launch(copy.teacher, copy)
    run_jobs(allow_failure=True)
    moodle.capabilities.add("mod/book:read")
    act(colleague, "pull")
    assert links(colleague, own=True) == EDITED


def test_no_map_is_drawn_without_the_edits_while_the_lms_cannot_say_who_may_have_them(course, copy, launch):
    del copy.activities[:10]
    copy.enrol(course.teacher, TEACHER)
    visitor = launch(course.teacher, copy)
    with patch("lti_tool.features.concepts.copies.connect", side_effect=LmsUnavailable("Timed out.")):
        run_jobs(allow_failure=True)
    assert names(visitor) == set()
    act(visitor, "pull")
    assert links(visitor, own=True) == EDITED


def test_a_page_that_was_left_out_stays_out_of_a_copy_that_changed_it_until_it_is_put_back(
    teacher, school, course, launch
):
    def leave_out(visitor, value):
        document = db.scalars(select(CourseDocument).filter_by(course_id=visitor.course_id, title=title)).one()
        act(visitor, f"material/{document.id}", left_out=value)

    title = "Model answers for the final exam"
    leave_out(teacher, 1)
    copy = add_course(school, 12, parts=[add_material])
    copy.copied_from = [course.id]
    copy.enrol(course.teacher, TEACHER)
    titled(copy, title).html += "<p>New dates.</p>"
    visitor = launch(course.teacher, copy)
    run_jobs()
    assert "variable" in names(visitor) and "memoization" not in names(visitor)
    leave_out(visitor, 0)
    act(visitor, "pull")
    assert "memoization" in names(visitor)
