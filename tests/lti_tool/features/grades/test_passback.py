import time
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from lti_tool.core.clock import record_tick
from lti_tool.core.database import db, now
from lti_tool.features.grades import jobs
from lti_tool.features.grades.models import Grading, Publication
from lti_tool.jobs.models import Job
from sample_lms.school.peer_work import Phase
from sample_lms.synthetic import peer_work as cases
from support.grading import Desk, last_deliveries, notices, switch_on
from support.installation import run_jobs


def an_hour_passes(allow_failure=False):
    earlier = now() - timedelta(hours=1)
    db.execute(update(Job).values(created_at=earlier))
    db.execute(update(Grading).values(pulled_at=earlier))
    jobs.schedule()
    run_jobs(allow_failure)


def test_nothing_is_sent_while_the_switch_is_off(desk):
    an_hour_passes()
    assert len(desk.overrides()) == 1


def test_the_scheduler_notices_the_evaluation_phase_and_sends_once(launch, course, rubric):
    desk = Desk(launch(course.teacher), rubric)
    switch_on(desk)
    assert desk.overrides() == {}

    rubric.switch_phase(course, Phase.EVALUATION)
    an_hour_passes()
    count = db.scalar(select(func.count()).select_from(Publication))
    assert len(desk.overrides()) > 10
    assert f"automatically, for {course.teacher.name}" in desk.text("/history")
    an_hour_passes()
    assert db.scalar(select(func.count()).select_from(Publication)) == count


def test_by_default_it_waits_for_five_teacher_grades(desk, course):
    desk.post("/automatic", automatic="on")
    assert "waiting for you to grade 2 more submissions" in notices()
    desk.mark(course.students[0], 60)
    by_teachers = {key for key, row in desk.grades().items() if row["grade"] and not row["low"]}
    assert course.students[0].id in set(desk.overrides()) <= by_teachers
    desk.mark(course.students[1], 60)
    assert len(desk.overrides()) > 10
    assert "waiting for you" not in notices()


def test_held_grades_are_staged_as_provisional_until_accepted(desk, course, essay):
    switch_on(desk, move=0)
    held = [course.students[0], course.students[cases.WITH_ONE_REVIEW]]
    assert all(last_deliveries()[each.id].provisional and each.id in desk.overrides() for each in held)
    assert "for you to look at" in notices()
    assert not any(student.name in notices() for student in course.students)

    desk.mark(held[0], 50, stands_only="yes")
    assert desk.grades()[held[0].id]["status"] == "Staged"
    assert desk.grades()[held[1].id]["status"] == "Provisional"


def test_publishing_by_hand_approves_the_held_grades(desk, course):
    switch_on(desk, move=0)
    desk.publish()
    an_hour_passes()
    assert desk.grades()[course.students[0].id]["status"] == "Staged"


def test_a_column_waits_for_its_date_and_gets_no_held_grade(desk, column, course, essay):
    essay.review_deadline = int(time.time()) + 3600
    desk.refresh()
    desk.post("/automatic", automatic="course", route="column")
    switch_on(desk)
    assert column.points(course.students[0].id) is None

    desk.post("/automatic", automatic="course", route="column", send_after="2020-01-01")
    assert column.points(course.students[0].id) is not None
    assert column.points(course.students[cases.WITH_ONE_REVIEW].id) is None


def test_a_clock_that_jumps_ahead_brings_no_date_forward(desk, column, course, essay, clock):
    essay.review_deadline = int(time.time()) + 86400
    desk.refresh()
    desk.post("/automatic", automatic="course", route="column")
    switch_on(desk)
    record_tick()
    clock.move(days=3)
    jobs.pull.enqueue(desk.visitor.course_id)
    run_jobs()
    assert column.points(course.students[0].id) is None


def test_a_column_that_would_count_twice_is_reported_and_left_empty(desk, course):
    desk.post("/automatic", automatic="course", route="column")
    switch_on(desk)
    assert "count this work twice" in notices()
    assert db.scalar(select(func.count()).select_from(Publication)) == 0


def test_work_whose_grade_hangs_on_one_review_is_held(desk, column, course, essay):
    student = course.students[0]
    for review, share in zip(essay.submission_of(student.id).reviews, (0.1, 1, 1, 1), strict=False):
        review.scores, review.edited_at = [round(share * each.maximum) for each in essay.criteria], 2_000_000_000
    desk.refresh()
    desk.post("/automatic", automatic="course", route="column")
    switch_on(desk)
    assert column.points(student.id) is None
    assert "Held. The reviews are far apart" in desk.text(q=student.name)


def test_an_activity_closed_too_early_is_reported_and_reopening_changes_no_grade(desk, course, essay):
    switch_on(desk, teacher_grades=50)
    essay.switch_phase(course, Phase.CLOSED)
    an_hour_passes()
    assert "it was closed before" in notices()

    before = desk.overrides()
    essay.switch_phase(course, Phase.EVALUATION)
    an_hour_passes()
    switch_on(desk)
    assert "it was closed before" not in notices()
    assert desk.overrides() == before


def test_an_activity_that_was_closed_before_the_switch_is_left_alone(desk, course, essay):
    essay.switch_phase(course, Phase.CLOSED)
    desk.refresh()
    switch_on(desk)
    assert notices() == ""


def test_an_override_that_a_teacher_removed_is_not_put_back(desk, course, essay):
    adjusted, marked = course.students[:2]
    switch_on(desk)
    desk.mark(marked, 60)
    essay.submission_of(adjusted.id).override = essay.submission_of(marked.id).override = None
    an_hour_passes()
    assert not {adjusted.id, marked.id} & set(desk.overrides())
    desk.mark(marked, 61)
    assert desk.overrides()[marked.id] == pytest.approx(61)


def test_locking_the_activitys_own_column_changes_nothing_in_ours(desk, column, course, essay):
    desk.post("/automatic", automatic="course", route="column")
    switch_on(desk)
    before = {key: mark.points for key, mark in column.marks.items()}
    course.columns_of(essay)[0].locked = True
    an_hour_passes()
    assert len(before) > 10
    assert {key: mark.points for key, mark in column.marks.items()} == before


def test_undo_turns_the_switch_off(desk):
    switch_on(desk)
    desk.undo()
    an_hour_passes()
    assert len(desk.overrides()) == 1


def test_it_pauses_when_its_teacher_leaves_the_course(desk, course, essay):
    essay.switch_phase(course, Phase.ASSESSMENT)
    desk.refresh()
    switch_on(desk)
    course.enrolments[course.teacher.id].suspended = True
    essay.switch_phase(course, Phase.EVALUATION)
    an_hour_passes()
    assert len(desk.overrides()) == 1
    assert "paused" in notices()


def test_one_empty_roster_changes_no_grade_and_leaves_the_switch_on(desk, course):
    switch_on(desk)
    before, enrolments, course.enrolments = desk.grades(), course.enrolments, {}
    jobs.pull.enqueue(desk.visitor.course_id)
    run_jobs(allow_failure=True)
    assert "reset" not in notices()
    assert db.scalar(select(Grading.automatic))
    course.enrolments = enrolments
    assert desk.grades() == before


def test_a_failure_reaches_the_teacher_until_it_is_fixed(desk, moodle):
    switch_on(desk)
    moodle.missing_functions.add("mod_workshop_get_workshops_by_courses")
    an_hour_passes(allow_failure=True)
    assert "stopped on an error" in notices()
    moodle.missing_functions.clear()
    an_hour_passes()
    assert "stopped on an error" not in notices()
