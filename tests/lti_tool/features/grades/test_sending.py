"""Faults in the middle of a publication."""

import sqlite3
from collections import Counter

import pytest

from lti_tool.core.database import db, engine
from lti_tool.features.grades import jobs
from support.grading import Desk, attempts_grow_old, last_deliveries, notices, override, retry_until_done, switch_on
from support.installation import run_jobs
from support.sample_canvas import consent
from support.skew import shift_our_clock

WRITE = "mod_workshop_evaluate_submission"


def outcomes():
    return Counter(each.outcome for each in last_deliveries().values())


def overridden(desk):
    return {key for key, row in desk.grades().items() if row["status"] == "Override"}


def test_an_edit_made_while_moodle_is_busy_is_not_overwritten(desk, course, essay, moodle):
    work = essay.submission_of(course.students[0].id)

    def busy(call):
        work.override, work.feedback = 10, "Copied."
        return "", 503, {"Retry-After": "0"}

    moodle.traffic.before(WRITE, busy, times=1)
    desk.publish(allow_failure=True)
    retry_until_done()
    assert (work.override, work.feedback) == (10, "Copied.")
    assert last_deliveries()[work.author_id].outcome == "kept"
    assert set(outcomes()) == {"kept", "sent"}


def test_after_a_page_in_place_of_a_reply_undo_reads_first_and_finds_what_arrived(desk, moodle):
    before, page = desk.overrides(), lambda call: "<html>Gateway</html>"

    def break_down(call):
        moodle.traffic.before(None, page)
        return page(call)

    moodle.traffic.before(WRITE, break_down, after=6, times=1)
    desk.publish(allow_failure=True)
    assert set(outcomes()) == {"unknown"}
    assert "may or may not have arrived" in desk.text("/history/1")
    assert "could not be sent" not in notices()

    moodle.traffic.hooks.clear()
    desk.text("/undo")
    run_jobs()
    assert "Undo 6 grades" in desk.text("/undo?read=1")
    desk.undo()
    assert desk.overrides() == before


def test_a_write_that_never_arrived_is_given_up_and_its_number_is_then_a_teachers(desk, course, essay, moodle):
    student = course.students[0]
    desk.mark(student, 60)
    moodle.traffic.before(WRITE, lambda call: "<html>Gateway</html>", times=1)
    desk.publish(allow_failure=True)
    assert desk.grades()[student.id]["status"] == "Not confirmed"
    attempts_grow_old()
    desk.refresh()
    assert set(outcomes()) == {"failed"}
    assert "may or may not" not in notices()
    desk.refresh()
    override(essay, student, course.teacher, 75)
    desk.refresh()
    assert student.id in overridden(desk)


def test_empty_read_backs_do_not_turn_our_grades_into_a_teachers(desk, column, moodle):
    before = overridden(desk)
    moodle.traffic.before("results", lambda call: [] if moodle.traffic.count("score") else None)
    desk.publish("column")
    assert set(outcomes()) == {"unknown"}
    moodle.traffic.hooks.clear()
    desk.refresh()
    assert set(outcomes()) == {"sent"}
    assert overridden(desk) <= before


def test_a_passing_500_is_not_a_locked_grade(desk, column, moodle):
    moodle.traffic.before("score", lambda call: ([], 500), times=1)
    desk.publish("column", allow_failure=True)
    assert "locked" not in desk.text("/history/1")
    retry_until_done()
    assert set(outcomes()) == {"sent"}


def test_canvass_queue_may_outlast_every_attempt(launch, canvas, course, essay, monkeypatch):
    monkeypatch.setattr("lti_tool.lms.canvas.client.JOB_SECONDS", 0.05)
    desk = Desk(consent(launch(course.teacher, lms=canvas)), essay)
    before, canvas.job_wait = overridden(desk), 10_000
    desk.publish(allow_failure=True)
    retry_until_done()
    attempts_grow_old()
    desk.refresh()
    desk.refresh()
    assert (set(outcomes()), canvas.traffic.count("update_grades")) == ({"unknown"}, 1)

    for job in canvas.jobs.values():
        job.wait = 0
    desk.refresh()
    assert (set(outcomes()), overridden(desk)) == ({"sent"}, before)


@pytest.mark.parametrize("route", ["activity", "column"])
def test_a_restored_backup_does_not_send_again_what_was_undone(request, desk, course, essay, route):
    column = request.getfixturevalue("column") if route == "column" else None

    def held():
        return {key: mark.points for key, mark in column.marks.items() if mark.points} if column else desk.overrides()

    before, backup = held(), sqlite3.connect(":memory:")
    desk.post("/automatic", automatic="course", route=route)
    limits = {"teacher_grades": 1, "hold_wider_than": 100, "hold_moved_beyond": 100}
    desk.visitor.post("grades/settings/automatic", automatic="on", **limits)
    with engine().connect() as connection:
        connection.connection.driver_connection.backup(backup)
    run_jobs()
    assert held() != before
    desk.undo()

    with engine().connect() as connection:
        backup.backup(connection.connection.driver_connection)
    backup.close()
    run_jobs()
    desk.refresh()
    assert held() == before
    assert "Someone changed or removed the grade" in desk.text()
    desk.publish(route)
    assert held() != before


def test_grades_sent_since_a_backup_are_ours_and_wait_for_the_teacher(desk, course, essay):
    marked, edited = course.students[:2]
    before, backup = desk.overrides(), sqlite3.connect(":memory:")
    with engine().connect() as connection:
        connection.connection.driver_connection.backup(backup)
    desk.mark(marked, 79)
    desk.publish()
    override(essay, edited, course.teacher, 10)
    sent = desk.overrides()
    with engine().connect() as connection:
        backup.backup(connection.connection.driver_connection)
    backup.close()

    desk.refresh()
    switch_on(desk)
    assert desk.overrides().items() >= sent.items()
    assert f"lost its record of {len(sent) - len(before) - 1} grades" in notices()
    assert "found there" in desk.text("/history") and "found there" in desk.text("/history/1")
    # First the provisional grade that automatic passback has added, and then those that were found.
    desk.undo()
    desk.undo()
    assert desk.overrides() == before | {edited.id: sent[edited.id]}
    assert "lost its record" not in notices()


def test_passback_goes_on_after_our_clock_has_been_three_days_ahead(desk, course, essay, monkeypatch):
    switch_on(desk)
    shift_our_clock(monkeypatch, 3 * 86400)
    essay.title = "Renamed"
    jobs.pull.enqueue(desk.visitor.course_id)
    run_jobs()
    shift_our_clock(monkeypatch, 0)
    work = essay.submission_of(course.students[0].id)
    before = work.override
    for review in work.reviews:
        review.scores, review.edited_at = [1 for _ in essay.criteria], 2_000_000_000
    jobs.watch.enqueue(desk.visitor.course_id)
    db.commit()
    run_jobs()
    assert work.override < before
