"""From registration to the student's view, by both routes. What arrived is read from Moodle's own pages."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

EVALUATION, CLOSED = 40, 50


def settle(tool):
    """Wait until no job is under way but the slow one, which nothing waits for."""
    tool.locator("main h1:not([data-left])").wait_for()
    tool.locator("[data-job]", has_not_text="Comparing the methods").first.wait_for(state="detached")
    expect(tool.locator(".note.bad")).to_have_count(0)


def press(tool, name, role="button"):
    """Each of these leads to a new page, or to new content for this one."""
    tool.locator("main h1").evaluate("heading => heading.dataset.left = true")
    tool.get_by_role(role, name=name).first.click()
    settle(tool)


def enter(tool, feature):
    tool.get_by_label("Features").get_by_role("link", name=feature).click()
    tool.get_by_role("heading", name=feature, level=1).wait_for()
    settle(tool)


def open_activity(teacher, link, title):
    tool = teacher.launch(link)
    enter(tool, "Peer grades")
    press(tool, "Refresh")
    press(tool, title, "link")
    return tool


def send(tool, verb):
    press(tool, re.compile(rf"^{verb} \d+ grade"))
    expect(tool.locator(".note.good")).to_contain_text("and read back from Moodle")


def publish(tool, route, name):
    """Returns the points that this student was sent."""
    press(tool, "Preview and publish")
    press(tool, route, "link")
    send(tool, "Publish")
    row = tool.get_by_role("row", name=name)
    expect(row).to_contain_text("Confirmed")
    return float(row.locator("[data-label='Sent']").inner_text())


def undo(tool, title):
    """From the activity's page, and back to it."""
    press(tool, "Undo…", "link")
    send(tool, "Undo")
    press(tool, title, "link")


def open_workshop(teacher, workshop):
    page = teacher.go("/mod/workshop/view.php", id=workshop)
    return page.locator("#page-header h1").inner_text()


def switch_phase(teacher, workshop, phase):
    teacher.act("/mod/workshop/switchphase.php", cmid=workshop, phase=phase, confirm=1)


def overrides(teacher, workshop):
    """The overridden grades in the Workshop's own report, by row."""
    page = teacher.act("/mod/workshop/view.php", id=workshop, perpage=1000)
    rows = page.locator(".grading-report tr:has(.submissiongrade ins)").all()
    return {row.locator(".participant").inner_text(): row.locator(".submissiongrade ins").inner_text() for row in rows}


def own_grade(student, course_id, item):
    """The points in the student's gradebook, or None."""
    page = student.go("/grade/report/user/index.php", id=course_id)
    row = page.locator("tr", has=page.locator(".rowtitle", has_text=item))
    points = re.search(r"\d+\.\d+", row.locator(".column-grade").inner_text())
    return points and float(points[0])


def shown_grade(student, link, title):
    tool = student.launch(link)
    enter(tool, "My grades")
    card = tool.locator(".mine").filter(has_text=title)
    expect(card).to_be_visible()
    return float(card.locator(".score strong").inner_text()) if card.locator(".score").count() else None


def gradebook(teacher, course_id):
    """Every grade in the grader report but the totals, by its cell."""
    page = teacher.go("/grade/report/grader/index.php", id=course_id, perpage=100)
    cells = page.locator("#user-grades td.grade:not(.course, .cat)")
    return dict(cells.evaluate_all("all => all.map(td => [td.id, td.querySelector('.gradevalue')?.textContent])"))


def name_of(student):
    return student.go("/user/profile.php").locator("#page-header h1").inner_text()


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


def test_two_rechecks_after_release_change_exactly_two_grades(teacher, student, sign_in, link, course_id, workshops):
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


def test_grades_go_into_a_column(teacher, student, name, link, course_id, workshops):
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
