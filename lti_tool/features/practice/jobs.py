"""The practice feature's jobs, and when they run."""

import json
from datetime import timedelta

from sqlalchemy import delete, func, select, update

from engines.errors import UserError
from engines.messages import _
from engines.practice.records import ANSWERS_TO_COMPARE
from engines.progress import Progress
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, insert_missing, now
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.core.rights import Right, Role
from lti_tool.features.concepts import course_map
from lti_tool.features.practice import deleted_uploads
from lti_tool.features.practice.bank.holds import check_holds, update_holds
from lti_tool.features.practice.bank.models import Answer, Category
from lti_tool.features.practice.models import (
    PendingUpload,
    PracticeCourse,
    ProblemSource,
    StudentState,
    practice_of,
    sources_of,
)
from lti_tool.features.practice.pull import QuizPull
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.freshness import DAY, FRESH, PULL_EVERY, is_old, opened_within
from lti_tool.jobs.queueing import job
from lti_tool.jobs.scheduling import repeat

COMPARE_AFTER_GROWTH = 1.5
FIT_ANSWERS_EVERY = timedelta(minutes=5)
_ANSWERS_WAIT_AT_MOST = timedelta(hours=1)
"""After a longer outage, the next pull takes them in."""


def refit(course_id: int) -> None:
    """After a change that bears on the whole class, bring every student's widget up to date."""
    db.execute(update(PracticeCourse).filter_by(course_id=course_id).values(revision=PracticeCourse.revision + 1))
    db.execute(update(StudentState).filter_by(course_id=course_id).values(revision=StudentState.revision + 1))
    fit.enqueue(course_id)


course_map.subscribers.append(refit)


def refit_student(student: Person) -> None:
    """After a change that bears on one student."""
    db.execute(update(StudentState).filter_by(student_id=student.id).values(revision=StudentState.revision + 1))
    fit.enqueue(student.course_id)


def request_refresh(student: Person) -> None:
    """The job names no student, so all who ask while it waits are read together, in the same few requests."""
    insert_missing(StudentState, [{"student_id": student.id, "course_id": student.course_id}])
    db.execute(update(StudentState).filter_by(student_id=student.id).values(refresh_requested_at=now()))
    refresh.enqueue(student.course_id)


@job("practice.pull", _("Reading the quizzes"), Queue.LMS)
def pull(course: Course, progress: Progress) -> None:
    quiz_pull = QuizPull(course)
    quiz_pull.read_students(progress)
    quiz_pull.read_previews()
    update_holds(course.id, quizzes_read=True)
    practice_of(course.id).pulled_at = now()
    refit(course.id)


@job("practice.refresh", _("Looking for new attempts"), Queue.LMS)
def refresh(course: Course, progress: Progress) -> None:
    quiz_pull = QuizPull(course)
    if quiz_pull.course_changed or practice_of(course.id).pulled_at is None:
        pull.enqueue(course.id)
        db.commit()
    quiz_pull.read_students(progress, only_waiting=True)
    if quiz_pull.read_previews() | check_holds(course.id):
        refit(course.id)
    else:
        fit.enqueue(course.id)


@job("practice.fit", _("Choosing problems"), Queue.ENGINES)
def fit(course: Course, progress: Progress) -> None:
    from lti_tool.features.practice.fit import fit_course

    fit_course(course, progress)
    without_problems = (
        select(func.count())
        .select_from(StudentState)
        .join(Person)
        .where(StudentState.course_id == course.id, StudentState.suggestion_count == 0)
    )
    count = db.scalar(
        without_problems.where(Person.active, Person.role == Role.STUDENT, StudentState.fitted_at.is_not(None))
    )
    # A teacher who does not use practice is not written to about it.
    marked = [source for source in sources_of(course.id) if source.practice]
    # With no count, since staff who are limited to their groups get it too.
    text = _("Some students have no problem to try.") if count and marked else None
    notices.put(course.id, "practice.unserved", Right.EDIT, text, "practice/quizzes")
    risky = any(source.details.grade_risk and source.details.visible for source in marked if not source.upload)
    text = _("A quiz that is marked for practice is not suggested, because an attempt could cost students marks.")
    notices.put(course.id, "practice.grade_risk", Right.EDIT, text if risky else None, "practice/quizzes")
    db.commit()


@job("practice.compare", _("Comparing the methods on this course"), Queue.SLOW)
def compare(course: Course, progress: Progress) -> None:
    from lti_tool.features.practice.fit import compare_methods

    practice = practice_of(course.id)
    answers, comparison = practice.answers, compare_methods(course, progress)
    practice.compared_answers, practice.comparison = answers, comparison
    refit(course.id)


def _refuse_upload(course: Course, cause: str, upload: int, reading: str = "{}") -> None:
    db.execute(delete(PendingUpload).filter_by(id=upload))
    practice_of(course.id).upload_error = cause


@job("practice.upload", _("Reading the judge's log"), Queue.LMS, on_failure=_refuse_upload)
def import_upload(course: Course, progress: Progress, upload: int, reading: str = "{}") -> None:
    """`reading` holds the teacher's word on the log's columns and encoding, as JSON."""
    from lti_tool.core.spreadsheets import Overrides
    from lti_tool.features.practice import uploads

    pending = db.get(PendingUpload, upload)
    if pending is None:
        return
    try:
        uploads.store(course, pending, Overrides(**json.loads(reading)))
    except LmsUnavailable:
        raise
    except UserError as error:
        # The teacher has a file to correct, and trying the job again would not help.
        db.rollback()
        _refuse_upload(course, str(error), upload)
        db.commit()
    else:
        db.delete(pending)
        practice_of(course.id).upload_form = None
        refit(course.id)


def on_launch(course: Course, person: Person) -> None:
    if person.role == Role.STUDENT:
        request_refresh(person)
    elif person.may(Right.QUIZZES):
        pulled_at = practice_of(course.id).pulled_at
        if is_old(pulled_at):
            pull.enqueue_where_due([course.id], FRESH if pulled_at else timedelta())


def schedule() -> None:
    deleted_uploads.purge()
    for_practice = select(ProblemSource.course_id).filter_by(practice=True, deleted_at=None)
    with_bank = select(Category.course_id).where(Category.opens_at.is_not(None))
    with_practice = PracticeCourse.course_id.in_(for_practice) | PracticeCourse.course_id.in_(with_bank)
    in_use = select(PracticeCourse.course_id).join(Course).where(with_practice, opened_within())
    repeat(pull, dict.fromkeys(db.scalars(in_use), PULL_EVERY))
    answered = select(Person.course_id).join(Answer).where(Answer.answered_at > now() - _ANSWERS_WAIT_AT_MOST)
    unfitted = answered.join(StudentState).where(StudentState.revision != StudentState.fitted_revision)
    repeat(fit, dict.fromkeys(db.scalars(unfitted.distinct()), FIT_ANSWERS_EVERY))
    grown = (
        PracticeCourse.answers >= ANSWERS_TO_COMPARE,
        PracticeCourse.answers > PracticeCourse.compared_answers * COMPARE_AFTER_GROWTH,
    )
    repeat(compare, dict.fromkeys(db.scalars(in_use.where(*grown)), DAY))
