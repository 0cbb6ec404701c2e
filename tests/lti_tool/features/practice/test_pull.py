import re
from datetime import timedelta

import pytest
from sqlalchemy import event, select, update

from engines.progress import silent
from lti_tool.core.courses import Course
from lti_tool.core.database import db, engine, now
from lti_tool.features.practice import jobs, models
from lti_tool.features.practice.course_data import DRAWN, CourseData
from lti_tool.features.practice.models import PracticeCourse, ProblemSource
from lti_tool.jobs.models import Job, State
from sample_lms.school.quizzes import Question, Quiz
from support.installation import run_jobs
from support.practice import mark_for_practice, progress, quiz_named, sit
from support.sample_lms import text_of

REVIEW = "mod_quiz_get_attempt_review"


def pull_again(teacher, moodle):
    moodle.traffic.calls.clear()
    teacher.post("practice/pull")
    run_jobs()
    return [call.arguments["attemptid"] for call in moodle.traffic.calls if call.name == REVIEW]


def queued():
    return list(db.scalars(select(Job.kind).where(Job.state == State.QUEUED, Job.kind.startswith("practice."))))


def test_a_second_pull_fetches_only_new_and_regraded_attempts(teacher, school, course, student, loops, moodle):
    assert pull_again(teacher, moodle) == []
    new, regraded = sit(school, loops, student, right=True), quiz_named(course, "functions").attempts[0]
    regraded.responses[-1].given, regraded.changed_at = 1.0, regraded.changed_at + 1
    sit(school, loops, course.students[1], right=False, state="inprogress")
    sit(school, loops, course.students[2], right=False, state="abandoned")
    assert sorted(pull_again(teacher, moodle)) == sorted([new.id, regraded.id])


def test_deleted_attempts_and_quizzes_are_forgotten(teacher, course, student, loops, widget):
    assert len(progress(widget(student))) > 1
    loops.attempts.clear()
    for quiz in course.all(Quiz):
        if quiz is not loops:
            course.remove(quiz)
    assert progress(widget(student)) == []
    assert "Mid-term" not in text_of(teacher.get("practice/quizzes"))


def test_the_teachers_choices_outlive_a_quizs_passing_absence(teacher, course, student, loops, widget, moodle):
    course.restricted_sections.add(loops.section)
    pull_again(teacher, moodle)
    mark_for_practice(teacher, loops, vouched=True)
    before = text_of(widget(student))
    assert loops.title in before
    place = course.activities.index(loops)
    course.remove(loops)
    assert loops.title not in widget(student).text
    course.activities.insert(place, loops)
    assert text_of(widget(student)) == before

    course.remove(loops)
    pull_again(teacher, moodle)
    missing = ProblemSource.missing_since.is_not(None)
    db.execute(update(ProblemSource).where(missing).values(missing_since=now() - timedelta(days=31)))
    db.commit()
    pull_again(teacher, moodle)
    assert db.scalar(select(ProblemSource).where(missing)) is None


def test_many_launches_share_one_job_that_reads_only_those_students(teacher, launch, course, moodle):
    launched = course.students[:5]
    for student in launched:
        launch(student)
    assert queued() == ["practice.refresh"]
    moodle.traffic.calls.clear()
    run_jobs()
    asked = [
        call.arguments["userid"] for call in moodle.traffic.calls if call.name == "mod_quiz_get_user_quiz_attempts"
    ]
    assert sorted(asked) == sorted(student.id for student in launched for _ in course.all(Quiz))


def test_the_clock_pulls_a_course_that_uses_practice_and_compares_when_it_has_grown(teacher, loops):
    def due_after(age):
        db.execute(update(Job).values(created_at=now() - age))
        jobs.schedule()
        return queued()

    assert due_after(timedelta(hours=7)) == []
    mark_for_practice(teacher, loops)
    assert due_after(timedelta(hours=5)) == []
    assert due_after(timedelta(hours=7)) == ["practice.pull"]
    db.execute(update(PracticeCourse).values(answers=600, compared_answers=500))
    assert due_after(timedelta()) == ["practice.pull"]
    db.execute(update(PracticeCourse).values(answers=800))
    assert sorted(due_after(timedelta())) == ["practice.compare", "practice.pull"]


@pytest.mark.parametrize(
    ("history", "current"),
    [("AAB", {"B": "Question 1"}), *((each, dict.fromkeys(each, DRAWN)) for each in ("ABA", "ABCD"))],
)
def test_an_edited_question_is_told_from_a_random_slot(teacher, school, course, moodle, history, current):
    quiz = quiz_named(course, "sorting")
    for turn, text in enumerate(history):
        quiz.slots = [[Question(text, ("yes", "no"))]]
        sit(school, quiz, course.students[turn], right=True, days_ago=9 - turn)
    pull_again(teacher, moodle)
    locations = [location for locations in CourseData(teacher.course_id).locations.values() for location in locations]
    ours = [location for location in locations if location.source.details.title == quiz.title]
    assert len(ours) == len(set(history))
    assert {location.problem.text: location.label for location in ours if location.current} == current


def test_every_job_locks_the_course_before_any_students_state(launch, course, student):
    """On PostgreSQL, two writers that took them in opposite orders would deadlock."""
    launch(course.teacher)
    launch(student)
    transactions = [[]]
    event.listen(engine(), "commit", lambda connection: transactions.append([]))

    @event.listens_for(engine(), "before_cursor_execute")
    def note(connection, cursor, statement, *rest):
        transactions[-1] += re.findall(r"^UPDATE practice_(courses|plans)", statement)

    run_jobs()
    assert {tables[0] for tables in transactions if "plans" in tables} == {"courses"}


def test_a_list_that_waits_for_the_whole_class_says_that_it_is_coming(teacher, launch, course, student, loops):
    visitor = launch(student)
    course.remove(loops)
    jobs.refresh(db.get(Course, teacher.course_id), silent)
    assert "Choosing problems for you" in text_of(visitor.get("practice/mine"))


def test_a_question_that_0_1_0_stored_without_its_emoticon_keeps_its_results(
    teacher, school, course, student, monkeypatch
):
    def show(text):
        monkeypatch.setattr("sample_lms.moodle.modules.quiz.attempts.escape", lambda each: each.replace("(n)", text))

    asked = Question("What does char(n) hold?", ("Text", "Numbers"))
    quiz = Quiz(id=school.new_id(), module_id=school.new_id(), title="Types", slots=[[asked]])
    course.activities.append(quiz)
    for shown in ("", '<img class="icon emoticon" src="/theme/image.php/boost/core/1/s/no">'):
        show(shown)
        sit(school, quiz, student, right=True)
        teacher.post("practice/pull")
        run_jobs()
    (stored,) = [
        each
        for each in db.scalars(select(models.Question))
        if each.problem.text.endswith(" hold?") and "char" in each.problem.text
    ]
    assert stored.problem.text == asked.text
    attempts = db.scalars(select(models.Attempt).filter_by(source_id=stored.source_id))
    assert [each.tries[0][0] for each in attempts] == [stored.key] * 2
