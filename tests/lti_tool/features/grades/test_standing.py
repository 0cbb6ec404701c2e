"""A grade that a student has seen changes only when a teacher chooses to change that grade."""

import pytest
from sqlalchemy import select, update

from lti_tool.core.database import db
from lti_tool.features.grades.models import Delivery, StoredReview
from sample_lms.school.peer_work import Phase
from support.grading import Desk, last_deliveries, notices, switch_on
from support.installation import run_jobs
from support.sample_canvas import consent
from support.sample_lms import document, text_of


def changed(before, after):
    return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}


def switch(desk, course, phase):
    desk.assignment.switch_phase(course, phase)
    desk.refresh()


def points_in(column):
    return {key: mark.points for key, mark in column.marks.items()}


def mark_lower(desk, students):
    """Low enough to move every estimate, and not so low as to be taken for penalties."""
    grades = desk.grades()
    for student in students:
        points = round(float(grades[student.id]["grade"]) - 12)
        desk.visitor.post(f"{desk.path}{desk.work(student)}/mark", points=points)
    run_jobs()
    return {student.id for student in students}


def regrade(desk, sheet):
    return desk.post(f"/regrade/{sheet}", digest=desk.digest(f"/regrade/{sheet}"))


@pytest.mark.parametrize("automatic", [False, True])
def test_corrections_in_a_closed_workshop_change_those_grades_alone(desk, launch, course, essay, automatic):
    if automatic:
        switch_on(desk)
    desk.publish("reviewing")
    desk.publish()
    switch(desk, course, Phase.CLOSED)
    gradebook, table = points_in(course.columns_of(essay)[0]), desk.grades()
    assert {key: float(table[key]["grade"]) for key in desk.overrides()} == pytest.approx(desk.overrides(), abs=0.005)

    marked = mark_lower(desk, course.students[:2])
    assert changed(table, desk.grades()) == marked
    assert "2 new grades are not in the gradebook yet" in desk.text()
    assert "Held." not in desk.text()
    assert ("2 new grades can't be sent" in notices()) == automatic

    switch(desk, course, Phase.EVALUATION)
    assert "nothing new to send" in desk.text("/publish/reviewing")
    if not automatic:
        assert "Publish 2 grades" in desk.text("/publish/activity")
        desk.publish()
    assert set(last_deliveries()) == marked
    assert "close it again, so that 2 new grades reach the gradebook" in notices()
    student = launch(course.students[0])
    run_jobs()
    shown = text_of(student.get("grades/mine"))
    assert f"{gradebook[course.students[0].id]:g} out of 80 This comes from your peer reviews" in shown

    switch(desk, course, Phase.CLOSED)
    assert changed(gradebook, points_in(course.columns_of(essay)[0])) == marked
    assert "not in the gradebook yet" not in desk.text()
    assert "close it again" not in notices()


def test_only_a_regrade_moves_the_rest_of_a_column(desk, column, course):
    desk.post("/automatic", automatic="course", route="column")
    switch_on(desk)
    desk.publish("column")
    before, told = points_in(column), notices()
    marked = mark_lower(desk, course.students[:3])
    assert (changed(before, points_in(column)), notices()) == (marked, told)

    assert "that students have already seen" in desk.text("/regrade/column")
    assert desk.post("/regrade/column", digest=desk.digest("/publish/column")).status_code == 400
    regrade(desk, "column")
    assert len(changed(before, points_in(column))) > 8
    assert "Regraded in a gradebook column" in desk.text("/history")
    assert "nothing new to send" in desk.text("/regrade/column")


def test_an_activity_released_on_its_own_grades_takes_only_marks_until_it_is_regraded(desk, course):
    switch(desk, course, Phase.CLOSED)
    before = desk.overrides()
    assert desk.grades()[course.students[0].id]["status"] == "Released unadjusted"
    switch_on(desk, teacher_grades=50)
    switch(desk, course, Phase.EVALUATION)
    marked = mark_lower(desk, course.students[:1])
    assert changed(before, desk.overrides()) == marked
    assert "nothing new to send" in desk.text("/publish/reviewing")
    regrade(desk, "activity")
    assert len(desk.overrides()) > 10


def test_leaving_out_a_review_or_removing_a_mark_changes_that_grade(desk, column, course, essay):
    reviewed, unmarked = course.students[:2]
    desk.mark(unmarked, 50)
    desk.publish("column")
    before, review = points_in(column), essay.submission_of(reviewed.id).reviews[0]
    review_id = db.scalar(select(StoredReview.id).filter_by(lms_id=str(review.id)))
    desk.post(f"{desk.work(reviewed)}/reviews/{review_id}", excluded="yes")
    desk.post(f"{desk.work(unmarked)}/unmark")
    desk.publish("column")
    assert changed(before, points_in(column)) == {reviewed.id, unmarked.id}
    marked = mark_lower(desk, course.students[2:3])
    desk.publish("column")
    assert set(last_deliveries()) == marked


def test_an_undo_warns_that_it_lowers_a_seen_grade_unless_it_is_of_grades_for_reviewing(desk, column, course):
    desk.publish("column")
    desk.mark(course.students[0], 80, stands_only="yes")
    desk.publish("column")
    desk.refresh()
    page = desk.text("/undo", read=1)
    assert "This lowers 1 grade that students have already seen" in page and "Lower than the student" in page
    assert "Will be undone: 1" in page and "Will be sent" not in page

    desk.publish("reviewing")
    db.execute(update(Delivery).values(expected=0))
    db.commit()
    page = desk.text("/undo", read=1)
    assert "Will be undone" in page and "seen" not in page


def test_a_released_grade_that_was_cleared_is_put_back_as_it_was(desk, course, essay):
    desk.publish()
    switch(desk, course, Phase.CLOSED)
    before = desk.overrides()
    essay.submission_of(course.students[1].id).override = None
    switch(desk, course, Phase.EVALUATION)
    marked = mark_lower(desk, course.students[:1])
    desk.publish()
    assert desk.overrides() == pytest.approx(before | {key: desk.overrides()[key] for key in marked})


def test_staged_grades_can_be_published_by_row_and_the_rest_kept(desk, course):
    desk.publish()
    before, marked, page = desk.overrides(), mark_lower(desk, course.students[:3]), "/publish/activity"
    rows = {key: row for key, row in desk.grades().items() if key not in marked}
    drifted = next(key for key, row in rows.items() if row["status"] == "Changed since sent")
    assert float(rows[drifted]["in_lms"]) == pytest.approx(before[drifted])

    assert "Tick at least one" in desk.post(page, digest=desk.digest(page), ticked="yes").text
    label = f"Choose {rows[drifted]['student']}"
    (box,) = document(desk.visitor.get(desk.path + page)).xpath("//input[@aria-label=$label]/@value", label=label)
    desk.post(page, digest=desk.digest(page), ticked="yes", student=box)
    assert changed(before, desk.overrides()) == {drifted}

    desk.post(page, digest=desk.digest(page), keep="yes")
    switch_on(desk)
    assert changed(before, desk.overrides()) & before.keys() == marked | {drifted}


def test_a_regrade_counts_the_grades_that_it_lowers_before_the_workshop_is_reopened(desk, course):
    desk.publish()
    switch(desk, course, Phase.CLOSED)
    mark_lower(desk, course.students[:3])
    page = desk.text("/regrade/activity")
    assert "Nothing can be sent yet" in page and "that students have already seen" in page


def test_publishing_some_rows_asks_for_the_rest_before_release(desk):
    page = "/publish/activity"
    box = document(desk.visitor.get(desk.path + page)).xpath("//input[@name='student']/@value")[0]
    outcome = desk.post(page, digest=desk.digest(page), ticked="yes", student=box).request.path
    assert "other grades are not sent yet" in text_of(desk.visitor.get(outcome))
    desk.publish()
    assert "not sent yet" not in text_of(desk.visitor.get(outcome))


def test_grades_posted_in_canvas_since_the_last_pull_are_not_replaced(launch, canvas, course, essay):
    column, canvas.terms(essay.id).post_manually = course.columns_of(essay)[0], True
    desk = Desk(consent(launch(course.teacher, lms=canvas)), essay)
    desk.post("/automatic", automatic="on")
    switch_on(desk)
    before = points_in(column)
    assert len(before) > 10
    for mark in column.marks.values():
        mark.hidden = False
    marked = mark_lower(desk, course.students[:3])
    assert changed(before, points_in(column)) == marked
