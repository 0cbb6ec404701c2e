"""Each kind of notice, from its cause in the course to the teacher's inbox. A new kind needs a cause here."""

import ast
from collections import Counter
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from unittest.mock import Mock

import pytest
from sqlalchemy import delete, update

import lti_tool
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsError
from lti_tool.features.grades.models import Publication
from lti_tool.privacy.courses import expire_due
from sample_lms.school.peer_work import Phase
from sample_lms.school.quizzes import KeptAttempt
from sample_lms.school.records import TEACHER, GroupMode
from sample_lms.synthetic.question_export import from_quiz, moodle_xml
from support.feedback import ABUSE, peer_reviews, write
from support.grading import Desk, override
from support.installation import run_jobs
from support.practice import mark_for_practice, quiz_named
from support.question_bank import gift, set_categories, upload
from support.sample_canvas import consent
from support.surveys import add_survey, keyword_engine  # noqa: F401

CAUSES = []
PER_GROUP = "features.grades.alerts.put"


def raised_in(function, saying):
    """`function` is the one that calls `notices.put`, and the cause gets the fixtures that it names."""

    def register(cause):
        CAUSES.append(pytest.param(function, saying, cause, id=cause.__name__))
        return cause

    return register


@pytest.fixture
def class_size():
    return 12


@pytest.fixture
def opened(launch, course, monkeypatch):
    """Launches as the teacher, with only this feature at work."""

    def opened(feature, **options):
        monkeypatch.setattr(
            "lti_tool.app.launch.FEATURES", [import_module(f"lti_tool.features.{feature}.feature").FEATURE]
        )
        teacher = launch(course.teacher, **options)
        run_jobs()
        return teacher

    return opened


@pytest.fixture
def desk(opened, essay):
    return Desk(opened("grades"), essay)


def switch_on(desk, teacher_grades=1, move=100):
    limits = {"teacher_grades": teacher_grades, "hold_wider_than": 100, "hold_moved_beyond": move}
    desk.visitor.post("grades/settings/automatic", automatic="on", **limits)
    run_jobs()


@raised_in("core.roster._believe_absences", "many students have been missing")
def a_lasting_short_roster(opened, course):
    teacher = opened("practice")
    course.enrolments = {course.teacher.id: course.enrolments[course.teacher.id]}
    db.execute(update(Course).values(roster_short_since=now() - timedelta(hours=2)))
    db.commit()
    teacher.post("practice/pull")


@raised_in("lms.consent.update_pause", "until a teacher connects")
def a_withdrawn_consent(opened, canvas):
    teacher = consent(opened("concepts", lms=canvas))
    teacher.post("disconnect")


@raised_in("privacy.courses.expire_due", "Nobody has opened CourseLens")
def an_idle_course(opened):
    opened("practice")
    db.execute(update(Course).values(last_launch_at=now() - timedelta(days=380)))
    expire_due([])


@raised_in("features.practice.jobs.fit", "no problem to try")
def only_a_locked_quiz(opened, course):
    mark_for_practice(opened("practice"), quiz_named(course, "Final exam"))


@raised_in("features.practice.bank.holds.update_notice", "can't see the questions of a quiz")
def an_open_bank_beside_an_exam_with_a_password(opened):
    teacher = opened("practice")
    upload(teacher, gift(Loops={"one": "Does it end?"}))
    set_categories(teacher, "open", "Loops")


@raised_in("features.practice.bank.holds.update_notice", "are held back")
def an_open_question_that_a_quiz_has(opened, course):
    teacher = opened("practice")
    upload(teacher, moodle_xml({"Loops": [from_quiz(quiz_named(course, "loops").slots[0][0])]}))
    set_categories(teacher, "open", "Loops")


@raised_in("features.practice.jobs.fit", "could cost students marks")
def a_quiz_graded_by_last_attempt(opened, course):
    quiz = quiz_named(course, "loops")
    quiz.kept_attempt = KeptAttempt.LAST
    mark_for_practice(opened("practice"), quiz)


@raised_in("features.grades.jobs._report_failure", "stopped on an error")
def a_failed_pull(desk, moodle):
    switch_on(desk, teacher_grades=50)
    moodle.missing_functions.add("mod_workshop_get_workshops_by_courses")
    desk.refresh(allow_failure=True)


@raised_in(PER_GROUP, "could not be sent")
def a_refused_publication(desk, moodle):
    moodle.missing_functions.add("mod_workshop_evaluate_submission")
    desk.publish(allow_failure=True)


@raised_in(PER_GROUP, "may or may not have arrived")
def a_page_in_place_of_a_reply(desk, moodle):
    def break_down(call):
        moodle.traffic.before("mod_workshop_get_workshops_by_courses", lambda call: "<html>Gateway</html>")
        return "<html>Gateway</html>"

    moodle.traffic.before("mod_workshop_evaluate_submission", break_down)
    desk.publish(allow_failure=True)
    moodle.traffic.hooks.clear()


@raised_in("features.grades.alerts.tell", "will get zero when you close it")
def unreviewed_work(desk, course, essay):
    essay.submission_of(course.students[0].id).reviews.clear()
    essay.recalculate()
    desk.refresh()


@raised_in(PER_GROUP, "no longer there")
def a_cleared_grade(desk, course, essay):
    desk.publish()
    override(essay, course.students[0], course.teacher, None)
    desk.refresh()


@raised_in(PER_GROUP, "lost its record")
def grades_with_no_record(desk):
    desk.publish()
    db.execute(delete(Publication))
    db.commit()
    desk.refresh()


@raised_in(PER_GROUP, "it was closed before")
def a_workshop_closed_too_early(desk, course, essay):
    switch_on(desk, teacher_grades=50)
    essay.switch_phase(course, Phase.CLOSED)
    desk.refresh()


def publish_to_a_column(desk, course, essay):
    course.columns_of(essay)[0].weight = 0
    desk.post("/column")
    desk.post("/column", counts_once="yes")
    desk.publish("column")


@raised_in("features.grades.counting.report_miscount", "not count this work")
def an_undone_column(desk, course, essay):
    publish_to_a_column(desk, course, essay)
    desk.undo()


@raised_in("features.grades.counting.report_orphans", "has lost its activity")
def a_column_without_its_activity(desk, course, essay):
    publish_to_a_column(desk, course, essay)
    course.remove(essay)
    desk.refresh()


@raised_in("lms.canvas.permissions.update_notice", "lacks Canvas's permission")
def a_missing_permission(opened, canvas, course):
    canvas.permissions[course.enrolments[course.teacher.id].role].remove("manage_rubrics")
    consent(opened("concepts", lms=canvas))


@raised_in(PER_GROUP, "for you to look at")
def held_grades(desk):
    switch_on(desk, move=0)


@raised_in("features.grades.passback._update_notices", "is waiting for you to grade")
def too_few_teacher_grades(desk):
    switch_on(desk, teacher_grades=50)


@raised_in("features.grades.resets._notify", "automatic passback is now off")
def an_erasure(desk, course, command):
    switch_on(desk)
    assert command("privacy", "erase", 1, course.students[0].id, "--yes").exit_code == 0


@raised_in("features.grades.rechecks.tell_teachers", "a request for a re-check")
def a_recheck(desk, launch, course, essay):
    desk.publish()
    essay.switch_phase(course, Phase.CLOSED)
    desk.refresh()
    student = launch(course.students[0])
    run_jobs()
    student.post(f"grades/mine/{desk.path.split('/')[1]}/recheck", message="Part two was missed.")


@raised_in("features.grades.closing.report_failure", "it could not be closed")
def a_workshop_that_will_not_close(with_plugin, desk, course, essay):
    switch_on(desk)
    for student in course.students:
        if essay.submission_of(student.id) and int(desk.grades()[student.id]["peer_reviews"] or 0) < 2:
            desk.mark(student, 55)
    desk.publish()
    with_plugin.prohibited.add((essay.module_id, course.teacher.id, "mod/workshop:switchphase"))
    desk.post("/automatic", allow_failure=True, automatic="on", closes_itself="on")


@raised_in("features.grades.feedback.alerts.tell_teachers", "a peer review has been flagged")
def an_abusive_review(opened, course, rubric):
    write(peer_reviews(course, rubric.submissions[0])[0], ABUSE)
    opened("grades")


@raised_in("features.grades.feedback.alerts.report_failure", "not being checked for abuse")
def reviews_that_cannot_be_read(desk, monkeypatch):
    monkeypatch.setattr("lti_tool.features.grades.feedback.pull.is_unchanged", Mock(side_effect=LmsError("Refused.")))
    desk.refresh(allow_failure=True)


@raised_in("features.comments.alerts.report_urgent", "an answer looks urgent")
def an_urgent_answer(opened, keyword_engine, add_survey):  # noqa: F811
    add_survey("Help")
    opened("comments")


@raised_in("features.comments.alerts.report_urgent", "an answer looks urgent")
def an_urgent_answer_in_ones_own_group(opened, keyword_engine, add_survey, moodle, course):  # noqa: F811
    moodle.role_capabilities[TEACHER].remove("moodle/site:accessallgroups")
    course.enrolments[course.teacher.id].groups = course.groups_of(course.students[0].id)
    add_survey("Help", anonymous=False, group_mode=GroupMode.SEPARATE)
    opened("comments")


@raised_in("features.comments.alerts.report_failure", "answers are not being")
def an_unread_survey(opened, keyword_engine, add_survey, moodle):  # noqa: F811
    add_survey("Fine", closes=0)
    teacher = opened("comments")
    moodle.missing_functions.add("mod_feedback_get_items")
    teacher.post("comments/pull")


@pytest.mark.parametrize(("function", "saying", "cause"), CAUSES)
def test_it_reaches_the_teacher_once_and_names_no_student(inbox, course, request, function, saying, cause):
    teacher, students = course.teacher, course.students
    cause(*map(request.getfixturevalue, cause.__code__.co_varnames[: cause.__code__.co_argcount]))
    run_jobs(allow_failure=True)
    text = inbox.collect()[teacher.email]
    assert saying in text
    assert not any(student.name in text for student in students)
    assert inbox.collect() == {}


def test_every_place_that_raises_a_notice_has_a_cause_here():
    root, places = Path(lti_tool.__file__).parent, Counter()
    for path in root.rglob("*.py"):
        if "notices" not in (source := path.read_text()):
            continue
        assert "notices import put" not in source, "Call it as notices.put, so that this test finds it"
        for function in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)):
            calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
            raising = (call for call in calls if ast.unparse(call.func) == "notices.put")
            name = ".".join([*path.relative_to(root).with_suffix("").parts, function.name])
            places[name] += sum(ast.unparse(call.args[3]) != "None" for call in raising)
    covered = Counter(each.values[0] for each in CAUSES)
    assert sorted(places - covered) == [], "Add a cause for each of these"
    assert set(covered) <= set(+places), "A cause names a function that raises no notice"
