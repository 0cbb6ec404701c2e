"""From registration to the student's view, by both routes. What arrived is read from Moodle's own pages."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from support.real_moodle import (
    CLOSED,
    EVALUATION,
    enter,
    gradebook,
    name_of,
    open_activity,
    open_workshop,
    overrides,
    own_grade,
    press,
    publish,
    settle,
    shown_grade,
    switch_phase,
    undo,
)


def ask_for_recheck(student, link, title):
    tool = student.launch(link)
    enter(tool, "My grades")
    card = tool.locator(".mine").filter(has_text=title)
    card.get_by_text("Ask for a re-check").click()
    card.locator("textarea").fill("Please look at part 2.")
    tool.locator("main h1").evaluate("heading => heading.dataset.left = true")
    card.get_by_role("button", name="Send to my teacher").click()
    settle(tool)


def answer(tool, name, points):
    press(tool, name, "link")
    tool.locator("#reply").fill("You are right.")
    tool.locator("#points").fill(str(points))
    press(tool, "Send the reply")


@pytest.fixture(scope="module")
def name(student):
    return name_of(student)


def test_the_doctor_finds_no_fault_after_a_launch(tool, teacher, link):
    teacher.launch(link)
    teacher.photograph("home")
    assert "0 faults" in tool.run("doctor")


def test_grades_go_into_the_workshop(teacher, student, name, link, course_id, workshops):
    workshop = workshops[0]
    title, by_teachers = open_workshop(teacher, workshop), overrides(teacher, workshop)
    tool = open_activity(teacher, link, title)
    press(tool, "Start marking", "link")
    tool.locator("#points").fill("60")
    press(tool, "Save and next")
    press(tool, title, "link")
    teacher.photograph("review")

    publish(tool, "Into the activity", name)
    teacher.photograph("published")
    staged = overrides(teacher, workshop)
    assert len(staged) > len(by_teachers)
    assert by_teachers.items() <= staged.items()
    assert own_grade(student, course_id, f"{title} (submission)") is None
    assert shown_grade(student, link, title) is None

    undo(open_activity(teacher, link, title), title)
    assert overrides(teacher, workshop) == by_teachers

    points = publish(open_activity(teacher, link, title), "Into the activity", name)
    switch_phase(teacher, workshop, CLOSED)
    assert own_grade(student, course_id, f"{title} (submission)") == pytest.approx(points, abs=0.011)
    open_activity(teacher, link, title)
    teacher.photograph("closed")
    assert shown_grade(student, link, title) == points
    student.photograph("student")


def send_by_reopening(teacher, tool, workshop):
    expect(tool.locator(".reopening")).to_contain_text("2 new grades are not in the gradebook yet")
    teacher.photograph("reopen")
    with teacher.page.context.new_page() as other_tab:
        in_moodle = replace(teacher, page=other_tab)
        open_workshop(in_moodle, workshop)
        switch_phase(in_moodle, workshop, EVALUATION)
    press(tool, "I have reopened it")
    teacher.photograph("corrections")
    press(tool, "Publish 2 grades")
    expect(tool.locator(".reopening [aria-current]")).to_contain_text("Close workshop")
    teacher.photograph("close-again")


def test_two_rechecks_after_release_change_exactly_two_grades(
    teacher, student, sign_in, link, course_id, workshops, has_plugin
):
    """Ends the term that the last test began: it marked, published and released."""
    workshop, students = workshops[0], [student, sign_in("OTHER_STUDENT")]
    marks = [37.5, 41.5]
    title, before = open_workshop(teacher, workshop), gradebook(teacher, course_id)
    released = own_grade(student, course_id, f"{title} (submission)")
    for each in students:
        ask_for_recheck(each, link, title)
    tool = open_activity(teacher, link, title)
    for each, points in zip(students, marks, strict=True):
        answer(tool, name_of(each), points)
        press(tool, title, "link")
    if not has_plugin:
        send_by_reopening(teacher, tool, workshop)
        assert shown_grade(student, link, title) == released
        expect(student.page.frame_locator("#contentframe").get_by_text("You are right.").last).to_be_visible()
        student.photograph("student-meanwhile")
        switch_phase(teacher, workshop, CLOSED)
    after = gradebook(teacher, course_id)
    assert sorted(float(after[cell]) for cell in before if after[cell] != before[cell]) == marks
    tool = open_activity(teacher, link, title)
    expect(tool.locator(".reopening")).to_have_count(0)
    assert shown_grade(student, link, title) == marks[0]
    press(tool, "Regrade the class")
    expect(tool.locator("table")).to_contain_text("Will be sent")
    teacher.photograph("regrade")


def test_grades_go_into_a_column(teacher, student, name, link, course_id, workshops, has_plugin):
    workshop = workshops[1]
    title = open_workshop(teacher, workshop)
    column = f"{title} (CourseLens)"

    def preview():
        tool = open_activity(teacher, link, title)
        press(tool, "Preview and publish")
        press(tool, "Into a gradebook column", "link")
        return tool

    tool = preview()
    press(tool, "Make the column")
    expect(tool.locator(".note.warn")).to_contain_text("set the weight to 0")
    teacher.photograph("counts-twice")

    page = teacher.go("/grade/edit/tree/index.php", id=course_id)
    row = page.locator("tr", has=page.locator(".rowtitle", has_text=f"{title} (submission)"))
    row.locator("input.weightoverride").check()
    row.locator("input[name^='weight_']").fill("0")
    with page.expect_navigation():
        page.get_by_role("button", name="Save changes").click()
    teacher.photograph("gradebook-setup")

    tool = preview()
    if (vouch := tool.get_by_role("button", name="I have checked")).count():
        assert not has_plugin
        teacher.photograph("cannot-tell")
        press(tool, vouch.inner_text())
    press(tool, title, "link")
    points = publish(tool, "Into a gradebook column", name)
    assert own_grade(student, course_id, column) == pytest.approx(points, abs=0.011)
    press(tool, title, "link")
    undo(tool, title)
    assert own_grade(student, course_id, column) is None

    points = publish(tool, "Into a gradebook column", name)
    switch_phase(teacher, workshop, CLOSED)
    assert own_grade(student, course_id, column) == pytest.approx(points, abs=0.011)
    student.photograph("gradebook")
    row = student.page.locator("tr", has=student.page.locator(".rowtitle", has_text=f"{title} (submission)"))
    expect(row.locator(".column-weight")).to_contain_text("0.00 %")
    open_activity(teacher, link, title)
    assert shown_grade(student, link, title) == points
    student.photograph("student-column")


def test_a_recheck_ends_in_a_new_grade_by_automatic_passback(teacher, student, name, link, course_id, workshops):
    """Goes on from the column that the last test published."""
    title = open_workshop(teacher, workshops[1])
    ask_for_recheck(student, link, title)

    tool = open_activity(teacher, link, title)
    tool.get_by_text("Automatic passback is off").click()
    tool.locator("#switch").select_option("on")
    tool.locator("#route").select_option("column")
    press(tool, tool.locator("#save-automatic").inner_text())
    answer(tool, name, 61.5)

    assert own_grade(student, course_id, f"{title} (CourseLens)") == 61.5
    assert shown_grade(student, link, title) == 61.5
    expect(student.page.frame_locator("#contentframe").get_by_text("You are right.").last).to_be_visible()
