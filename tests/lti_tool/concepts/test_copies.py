import pytest

from lti_tool.demo.school.records import TEACHER
from lti_tool.demo.synthetic.course import add_course
from lti_tool.demo.synthetic.material import add_material
from support.concept_maps import act, answer, links, names, text_of, titled
from support.installation import run_jobs

EDITED = {("procedure", "recursion")}


@pytest.fixture
def copy(teacher, school, course):
    """With the same material and a teacher of its own."""
    answer(teacher, "function", "recursion")
    act(teacher, "rename", name="function", new_name="procedure", aliases="")
    act(teacher, "remove", name="operator")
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


def test_a_colleague_who_is_given_the_course_gets_its_edits_and_then_goes_their_own_way(teacher, course, copy, enter):
    colleague = enter(copy.teacher)
    assert links(colleague, own=True) == EDITED and "operator" not in names(colleague)
    assert course.title in text_of(colleague, "")
    answer(colleague, "procedure", "recursion", "no")
    assert links(enter(copy.teacher), own=True) == set()
    assert links(teacher, own=True) == EDITED


def test_the_same_teacher_gets_them_however_much_the_material_changed(course, copy, enter):
    del copy.activities[:10]
    copy.enrol(course.teacher, TEACHER)
    assert links(enter(copy.teacher), own=True) == set()
    assert links(enter(course.teacher), own=True) == EDITED


def test_naming_a_course_as_the_original_opens_nothing_even_with_all_that_its_students_can_read(copy, enter):
    copy.remove(titled(copy, "Model answers for the final exam"))
    assert "procedure" not in names(enter(copy.teacher))
