import pytest
from sqlalchemy import func, select, update

from lti_tool.core.database import db, now
from lti_tool.features.grades import sending
from lti_tool.features.grades.models import Grading, Publication
from lti_tool.jobs.models import Job
from sample_lms.school.peer_work import Phase
from sample_lms.synthetic import peer_work as cases
from support.grading import Desk, last_deliveries, notices, our_column, override
from support.installation import run_jobs
from support.sample_canvas import consent
from support.sample_lms import document, text_of

WRITE = "mod_workshop_evaluate_submission"


def publications():
    return db.scalar(select(func.count()).select_from(Publication))


def expected_points(desk):
    sendable = ("Not sent", "Override")
    return {key: float(row["grade"]) for key, row in desk.grades().items() if row["status"] in sendable}


def test_publishing_stages_every_grade_and_closing_confirms_them(desk, course, essay):
    wanted, feedback = expected_points(desk), [each.feedback for each in essay.submissions]
    desk.publish()

    assert desk.overrides() == pytest.approx(wanted, abs=0.006)
    assert [each.feedback for each in essay.submissions] == feedback
    left_out = [course.students[case].id for case in (cases.ABSENT, cases.WITH_ONE_REVIEW, cases.WITH_NO_REVIEW)]
    left_out += [each.id for each in course.users("student", suspended=True)]
    assert not set(left_out) & set(desk.overrides())
    assert {each.outcome for each in last_deliveries().values()} == {"sent"}
    assert desk.grades()[course.students[0].id]["status"] == "Staged"

    essay.switch_phase(course, Phase.CLOSED)
    desk.refresh()
    assert desk.grades()[course.students[0].id]["status"] == "In the gradebook"
    assert "evaluation phase" in desk.undo().text
    assert desk.overrides() == pytest.approx(wanted, abs=0.006)


def test_our_own_grades_never_come_back_as_the_teachers(desk):
    before, count = desk.grades(), db.scalar(select(Grading.teacher_grades))
    desk.publish()
    desk.refresh()
    assert db.scalar(select(Grading.teacher_grades)) == count
    assert [(row["grade"], row["reason"]) for row in desk.grades().values()] == [
        (row["grade"], row["reason"]) for row in before.values()
    ]


def test_a_second_click_changes_nothing(desk, moodle):
    digest = desk.digest("/publish/activity")
    desk.visitor.post(f"{desk.path}/publish/activity", digest=digest)
    desk.post("/publish/activity", digest=digest)
    writes = moodle.traffic.count(WRITE)
    desk.post("/publish/activity", digest=digest)
    assert (publications(), moodle.traffic.count(WRITE)) == (1, writes)


def test_grades_that_changed_after_the_preview_are_not_sent(desk, course):
    digest = desk.digest("/publish/activity")
    desk.mark(course.students[0], 10)
    assert "changed after this preview" in desk.post("/publish/activity", digest=digest).text
    assert publications() == 0


def test_before_evaluation_the_page_says_what_to_do(desk, course, essay):
    essay.switch_phase(course, Phase.ASSESSMENT)
    desk.refresh()
    assert "Nothing can be sent yet" in desk.text("/publish/activity")
    assert desk.publish().status_code == 400


def test_a_phase_switched_after_the_preview_fails_every_grade_with_its_cause(desk, course, essay):
    before = desk.overrides()
    essay.switch_phase(course, Phase.CLOSED)
    desk.publish(allow_failure=True)
    assert desk.overrides() == before
    assert {(each.outcome, "evaluation phase" in each.cause) for each in last_deliveries().values()} == {
        ("failed", True)
    }
    assert "could not be sent" in text_of(desk.visitor.get(""))


def test_a_grade_that_a_teacher_enters_after_the_preview_survives(desk, course, essay):
    student = course.students[0]
    essay.submission_of(student.id).override = 11
    desk.publish()
    assert desk.overrides()[student.id] == pytest.approx(8.8)
    assert last_deliveries()[student.id].outcome == "kept"
    assert desk.grades()[student.id]["status"] == "Override"


def test_undo_goes_back_a_publication_at_a_time_and_skips_what_someone_changed(desk, course, essay):
    original, edited = desk.overrides(), course.students[1]
    desk.publish()
    first = desk.overrides()
    desk.mark(course.students[0], 10)
    desk.publish()
    assert desk.overrides()[course.students[0].id] == pytest.approx(10)
    override(essay, edited, course.teacher, 50)

    digest = desk.digest("/undo")
    desk.post("/undo", digest=digest)
    desk.post("/undo", digest=digest)
    assert desk.overrides() == pytest.approx(first | {edited.id: 40})
    desk.undo()
    assert desk.overrides() == pytest.approx(original | {edited.id: 40})
    assert "There is nothing to undo" in desk.text("/undo")
    assert desk.text("/history").count(f"by {course.teacher.name}") == 4


def test_a_publish_that_is_cut_off_after_writing_finishes_and_knows_its_grades_as_ours(desk, moodle, monkeypatch):
    monkeypatch.setattr(sending, "BATCHES", 4)
    monkeypatch.setattr(sending, "SMALLEST_BATCH", 1)
    wanted, broken = expected_points(desk), [True]

    def fail_after_a_write(call):
        return ("broken", 500) if broken and moodle.traffic.count(WRITE) > 4 and not call.batched else None

    moodle.traffic.before(None, fail_after_a_write)
    desk.publish(allow_failure=True)
    assert 1 < len(desk.overrides()) < len(wanted)

    broken.clear()
    db.execute(update(Job).values(not_before=now()))
    db.commit()
    run_jobs()
    assert desk.overrides() == pytest.approx(wanted, abs=0.006)
    assert {each.outcome for each in last_deliveries().values()} == {"sent"}
    assert moodle.traffic.count(WRITE) == len(last_deliveries())


def test_a_column_takes_no_grade_while_the_total_would_count_the_work_twice(desk, course, essay):
    assert "Make the column" in desk.text("/publish/column")
    desk.post("/column")
    desk.post("/column", counts_once="yes")
    assert "Nothing can be sent yet" in desk.text("/publish/column")
    assert desk.publish("column").status_code == 400
    assert not our_column(course).marks
    assert sum(bool(column.client_id) for column in course.columns) == 1


def test_a_weight_restored_after_the_preview_stops_the_column(desk, column, course, essay):
    course.columns_of(essay)[0].weight = 1
    desk.publish("column", allow_failure=True)
    assert not any(column.points(student.id) for student in course.students)


def test_a_column_carries_overrides_and_one_refusal_does_not_stop_the_class(desk, column, course, essay):
    absent, locked = course.students[cases.ABSENT], course.students[0]
    course.columns_of(essay)[0].edit(absent.id, 55)
    column.mark(locked.id).locked = True
    desk.refresh()
    wanted = expected_points(desk)
    del wanted[locked.id]
    desk.publish("column")

    assert {key: mark.points for key, mark in column.marks.items() if mark.points} == pytest.approx(wanted, abs=0.006)
    assert (column.points(absent.id), column.points(course.students[cases.PENALISED].id)) == pytest.approx((55, 32))
    assert last_deliveries()[locked.id].outcome == "refused"
    assert set(desk.overrides()) == {course.students[cases.PENALISED].id}


def test_a_teachers_edit_and_feedback_in_the_column_survive_publishing_and_undo(desk, column, course):
    edited, praised = course.students[1], course.students[2]
    desk.publish("column")
    column.edit(edited.id, 3)
    column.mark(praised.id).feedback = "Well argued."
    desk.mark(course.students[0], 10)
    desk.publish("column")
    desk.undo()
    desk.undo()

    assert {key: mark.points for key, mark in column.marks.items() if mark.points is not None} == {edited.id: 3}
    assert column.mark(praised.id).feedback == "Well argued."


def test_a_deleted_column_can_be_made_again(desk, column, course):
    desk.publish("column")
    course.columns.remove(column)
    desk.refresh()
    desk.post("/column")
    desk.post("/column", counts_once="yes")
    desk.publish("column")
    assert our_column(course).points(course.students[0].id) == pytest.approx(column.points(course.students[0].id))


def test_reviewing_grades_can_be_published_and_undone(desk, course, essay):
    def overrides():
        reviews = (review for submission in essay.submissions for review in submission.reviews)
        return {review.reviewer_id: review.override for review in reviews if review.override is not None}

    desk.publish("reviewing")
    sent = overrides()
    assert len(sent) > 10
    assert sent[course.students[cases.BLIND].id] < max(sent.values())
    desk.undo()
    assert overrides() == {}


def test_a_change_of_less_than_half_a_point_is_written(desk, course):
    for points in (60, 60.4):
        desk.mark(course.students[0], points)
        desk.publish()
        assert desk.overrides()[course.students[0].id] == pytest.approx(points)


def test_an_earlier_publication_can_be_undone_when_a_later_one_is_stuck(desk, column, course):
    stuck = course.students[0]
    desk.publish("column")
    desk.mark(stuck, 10, stands_only="yes")
    desk.publish("column")
    column.mark(stuck.id).locked = True
    desk.undo()
    desk.post("/undo?publication=1", digest=desk.digest("/undo?publication=1"))
    assert {key: mark.points for key, mark in column.marks.items() if mark.points} == {stuck.id: pytest.approx(10)}
    assert "1 grade could not be sent" in text_of(desk.visitor.get(""))


def test_the_activity_takes_no_grades_while_the_column_holds_them(desk, column):
    desk.publish("column")
    assert "in a gradebook column already" in desk.publish("activity").text
    desk.undo()
    desk.publish("activity")
    assert len(desk.overrides()) > 10


def test_a_grade_typed_after_a_failed_write_is_the_teachers(desk, course, essay, moodle):
    student = course.students[0]
    desk.mark(student, 60)
    moodle.missing_functions.add(WRITE)
    desk.publish(allow_failure=True)
    desk.refresh()
    override(essay, student, course.teacher, 75)
    desk.refresh()
    assert desk.grades()[student.id]["status"] == "Override"


def test_a_failure_that_refresh_cannot_repeat_can_be_dismissed(desk):
    failed = {"kind": "grades.column", "arguments": '{"activity": 1}', "step": "Making the column", "state": "failed"}
    db.add(Job(course_id=desk.visitor.course_id, queue="lms", lock="grades.lms", error="Refused.", **failed))
    db.commit()
    assert "Refused. Ask for it again" in desk.text()
    assert "Dismiss" in desk.text()
    desk.refresh()
    assert "Making the column" not in desk.text() + text_of(desk.visitor.get(""))


def test_mark_it_first_lists_that_work_while_reviews_are_still_open(desk, column, course, essay):
    essay.switch_phase(course, Phase.ASSESSMENT)
    desk.refresh()
    (link,) = document(desk.visitor.get(f"{desk.path}/publish/column")).xpath("//a[.='Mark it first']/@href")
    listed = text_of(desk.visitor.client.get(link))
    assert course.students[cases.WITH_ONE_REVIEW].name in listed
    assert course.students[0].name not in listed


def test_an_edit_left_in_an_undone_column_goes_into_the_activity_and_stays(desk, column, course):
    edited = course.students[0]
    desk.publish("column")
    column.edit(edited.id, 3)
    desk.undo()
    desk.publish("activity")
    desk.refresh()
    assert desk.overrides()[edited.id] == pytest.approx(3)
    assert "nothing new to send" in desk.text("/publish/activity")


def test_a_notice_of_unsent_grades_opens_those_very_grades(desk, moodle):
    moodle.missing_functions.add(WRITE)
    desk.publish(allow_failure=True)
    failed = len(last_deliveries())
    moodle.missing_functions.clear()
    boxes = document(desk.visitor.get(f"{desk.path}/publish/activity")).xpath("//input[@name='student']/@value")
    desk.post("/publish/activity", digest=desk.digest("/publish/activity"), ticked="yes", student=boxes[:4])

    words = f"{failed - 4} grades could not be sent"
    assert words in notices()
    (link,) = document(desk.visitor.get("")).xpath("//a/@href[contains(., '/history/')]")
    opened = desk.visitor.client.get(link)
    assert words in text_of(opened)
    assert len(document(opened).xpath("//tbody/tr")) == failed - 4


def test_canvas_names_an_excused_student_and_claims_no_release(launch, canvas, course, essay):
    student = course.students[0]
    canvas.terms(essay.id).excused.add(student.id)
    desk = Desk(consent(launch(course.teacher, lms=canvas)), essay)
    assert desk.grades()[student.id]["status"] == "Excused"
    assert "Students see each grade as soon as it is sent" in desk.text()
