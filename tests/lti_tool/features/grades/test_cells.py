"""Our grades stay ours through what the LMS does to them."""

import pytest

from support.grading import notices, override, switch_on


def statuses(desk):
    return [row["status"] for row in desk.grades().values()]


@pytest.mark.parametrize("rescale", [True, False])
def test_a_new_maximum_makes_no_overrides_and_is_not_reversed_by_itself(desk, column, course, rescale):
    student, edited = course.students[:2]
    desk.publish("column")
    share = column.points(student.id) / 80
    column.edit(edited.id, 3)
    switch_on(desk)
    column.set_maximum(100, rescale)
    points = column.points(student.id)
    desk.refresh()
    assert [key for key, row in desk.grades().items() if row["status"] == "Override"] == [edited.id]
    assert column.points(student.id) == points
    desk.publish("column")
    assert column.points(student.id) == pytest.approx(100 * share, abs=0.001)
    desk.undo()
    desk.refresh()
    assert statuses(desk).count("Override") <= 2


def test_a_grade_that_moodles_form_rounded_is_still_ours(desk, course, essay):
    rounded, changed = course.students[:2]
    for student in (rounded, changed):
        desk.mark(student, 60.5)
    desk.publish()
    override(essay, rounded, course.teacher, 61 / 0.8)
    override(essay, changed, course.teacher, 60 / 0.8)
    desk.refresh()
    assert [desk.grades()[each.id]["status"] for each in (rounded, changed)] == ["Changed since sent", "Override"]
    desk.publish()
    assert [desk.overrides()[each.id] for each in (rounded, changed)] == pytest.approx([60.5, 60])


def test_where_the_form_does_not_round_a_whole_number_is_a_teachers(desk, course, essay):
    essay.decimals = 2
    typed, cleared = course.students[:2]
    desk.mark(typed, 60.6)
    desk.publish()
    override(essay, typed, course.teacher, 61 / 0.8)
    override(essay, cleared, course.teacher, None)
    desk.refresh()
    assert desk.grades()[typed.id]["status"] == "Override"
    assert "1 grade that CourseLens sent is no longer there" in notices()


def test_a_grade_is_still_ours_if_it_was_marked_during_an_empty_read(desk, column, course, moodle):
    desk.publish("column")
    moodle.traffic.before("results", lambda call: [])
    desk.refresh()
    desk.mark(course.students[0], 10)
    moodle.traffic.hooks.clear()
    desk.refresh()
    assert desk.grades()[course.students[0].id]["status"] == "Changed since sent"
