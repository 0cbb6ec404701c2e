"""Where the LMS lets us close an activity, correct a closed one, and ask about rights and weights."""

import pytest

from lti_tool.features.grades.enums import Outcome
from sample_lms.school.gradebook import Column
from sample_lms.school.peer_work import Phase
from support.grading import last_deliveries, notices, override, switch_on

pytestmark = pytest.mark.usefixtures("with_plugin")


def in_gradebook(course, activity):
    return [{user: mark.points for user, mark in column.marks.items()} for column in course.columns_of(activity)]


def settle_what_is_held(desk, course):
    """The last step that automatic passback leaves to the teacher."""
    for student in course.students:
        row = desk.grades()[student.id]
        if desk.assignment.submission_of(student.id) and int(row["peer_reviews"] or 0) < 2:
            desk.mark(student, 55)
    desk.publish()


def test_it_closes_when_asked_once_nothing_is_held_and_only_once(desk, course, essay):
    switch_on(desk)
    desk.post("/automatic", automatic="on", closes_itself="on")
    assert essay.phase == Phase.EVALUATION
    assert "Automatic passback closes it when" in desk.text()
    settle_what_is_held(desk, course)
    assert essay.phase == Phase.CLOSED
    work, reviewing = in_gradebook(course, essay)
    assert {key: work[key] for key in desk.overrides()} == pytest.approx(desk.overrides(), abs=1e-3)
    assert len(reviewing) > 10
    assert "Automatic passback closed it on" in desk.text()

    essay.switch_phase(course, Phase.EVALUATION)
    desk.refresh()
    desk.post("/automatic", automatic="on", closes_itself="on")
    assert essay.phase == Phase.EVALUATION


def test_it_closes_only_if_asked_allowed_and_unchanged(desk, course, essay, moodle):
    switch_on(desk)
    settle_what_is_held(desk, course)
    assert essay.phase == Phase.EVALUATION

    moodle.prohibited.add((essay.module_id, course.teacher.id, "mod/workshop:switchphase"))
    desk.post("/automatic", allow_failure=True, automatic="on", closes_itself="on")
    assert "it could not be closed" in notices()

    moodle.prohibited.clear()
    essay.submission_of(course.students[0].id).override = None
    desk.post("/automatic", automatic="on", closes_itself="on")
    assert essay.phase == Phase.EVALUATION


def test_a_released_grade_is_corrected_and_undone_without_reopening(desk, course, essay):
    first, second = course.students[:2]
    desk.publish()
    essay.switch_phase(course, Phase.CLOSED)
    desk.refresh()
    work, reviewing = in_gradebook(course, essay)
    desk.mark(first, 50.5)
    desk.mark(second, 51)
    assert "goes straight into the gradebook" in desk.text("/publish/activity")
    assert "Reopen it first" in desk.text("/publish/reviewing")
    course.columns_of(essay)[0].edit(second.id, 70)
    desk.publish()
    assert {key: each.outcome for key, each in last_deliveries().items()} == {
        first.id: Outcome.SENT,
        second.id: Outcome.REFUSED,
    }
    assert in_gradebook(course, essay) == [work | {first.id: 50.5, second.id: 70}, reviewing]
    desk.undo()
    assert in_gradebook(course, essay) == [work | {second.id: 70}, reviewing]
    assert essay.phase == Phase.CLOSED


def test_after_closing_automatic_passback_sends_only_what_a_teacher_changes(desk, course, essay):
    student = course.students[0]
    desk.post("/automatic", automatic="off")
    override(essay, course.students[1], course.teacher, 12.5)
    essay.switch_phase(course, Phase.CLOSED)
    course.columns_of(essay)[0].hidden = True
    desk.refresh()
    work, reviewing = in_gradebook(course, essay)
    switch_on(desk)
    desk.post("/automatic", automatic="on")
    unmarked = {key for key, row in desk.grades().items() if row["low"]}
    assert len(unmarked) > 8
    assert not unmarked & set(desk.overrides())
    desk.mark(student, 50)
    assert in_gradebook(course, essay)[0][student.id] == 50
    assert in_gradebook(course, essay)[0][course.students[1].id] == work[course.students[1].id]
    assert in_gradebook(course, essay)[1] == reviewing


def test_nobody_is_asked_which_of_two_like_columns_is_left_out(desk, school, course, essay):
    course.columns.append(Column(school.new_id(), "Exam", essay.max_points))
    desk.post("/column")
    assert "set the weight to 0" in desk.text("/publish/column")
    course.columns_of(essay)[0].weight = 0
    desk.post("/column")
    assert "Nothing can be sent yet" not in desk.text("/publish/column")


@pytest.mark.parametrize(
    "capability", ["mod/workshop:viewreviewernames", "mod/workshop:view", "moodle/site:accessallgroups"]
)
def test_a_workshop_that_bars_the_teacher_is_closed_to_them(launch, desk, course, essay, rubric, moodle, capability):
    moodle.prohibited.add((rubric.module_id, course.teacher.id, capability))
    switch_on(desk)
    rubric.switch_phase(course, Phase.EVALUATION)
    desk.refresh()
    assert not any(each.override for each in rubric.submissions)
    pages = desk.visitor.get("grades/").text + desk.visitor.get("").text
    assert essay.title in pages
    assert rubric.title not in pages
