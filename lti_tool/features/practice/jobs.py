"""The practice feature's jobs, and when they run."""

from datetime import timedelta

from sqlalchemy import delete, func, select, update

from engines.errors import UserError
from engines.practice.records import ANSWERS_TO_COMPARE
from engines.progress import Progress
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, insert_missing, now
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.core.rights import Right, Role
from lti_tool.features.practice import page_words
from lti_tool.features.practice.models import PendingUpload, Plan, Practice, Source, practice_of, sources_of
from lti_tool.features.practice.pulling import Pull
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.freshness import FRESH, PULL_EVERY, is_old, opened_within
from lti_tool.jobs.queueing import job

COMPARE_AFTER_GROWTH = 1.5


def refit(course_id: int) -> None:
    """Commit a change that bears on the whole class, and bring every student's advice up to date."""
    db.execute(update(Practice).filter_by(course_id=course_id).values(revision=Practice.revision + 1))
    db.execute(update(Plan).filter_by(course_id=course_id).values(revision=Plan.revision + 1))
    fit.enqueue(course_id)


def readvise(student: Person) -> None:
    """Commit a change that bears on one student."""
    db.execute(update(Plan).filter_by(student_id=student.id).values(revision=Plan.revision + 1))
    fit.enqueue(student.course_id)


def ask_to_read(student: Person) -> None:
    """The job names no student, so all who ask while it waits are read together, in the same few requests."""
    insert_missing(Plan, [{"student_id": student.id, "course_id": student.course_id}])
    db.execute(update(Plan).filter_by(student_id=student.id).values(wanted_at=now()))
    refresh.enqueue(student.course_id)


@job("practice.pull", "Reading the quizzes", Queue.LMS)
def pull(course: Course, progress: Progress) -> None:
    practice, reading = practice_of(course.id), Pull(course)
    reading.read_students(progress)
    reading.read_previews()
    practice.pulled_at = now()
    refit(course.id)


@job("practice.refresh", "Looking for new attempts", Queue.LMS)
def refresh(course: Course, progress: Progress) -> None:
    practice, reading = practice_of(course.id), Pull(course)
    if reading.course_changed or practice.pulled_at is None:
        pull.enqueue(course.id)
    reading.read_students(progress, only_waiting=True)
    if reading.read_previews():
        refit(course.id)
    else:
        fit.enqueue(course.id)


@job("practice.fit", "Choosing problems", Queue.ENGINES)
def fit(course: Course, progress: Progress) -> None:
    from lti_tool.features.practice import fitting

    fitting.fit(course, progress)
    unserved = select(func.count()).select_from(Plan).join(Person).where(Plan.course_id == course.id, Plan.offered == 0)
    count = db.scalar(unserved.where(Person.active, Person.role == Role.STUDENT, Plan.fitted_at.is_not(None)))
    # A teacher who does not use practice is not written to about it.
    in_use = any(source.practice for source in sources_of(course.id))
    text = page_words.unserved(count) if count and in_use else None
    notices.keep(course.id, "practice.unserved", Right.EDIT, text, "practice/quizzes")
    db.commit()


@job("practice.compare", "Comparing the methods on this course", Queue.SLOW)
def compare(course: Course, progress: Progress) -> None:
    from lti_tool.features.practice import fitting

    practice = practice_of(course.id)
    answers, verdict = practice.answers, fitting.compare(course, progress)
    practice.compared_answers, practice.verdict = answers, verdict
    refit(course.id)


def _refuse_upload(course: Course, cause: str, upload: int) -> None:
    db.execute(delete(PendingUpload).filter_by(id=upload))
    practice_of(course.id).upload_error = cause


@job("practice.upload", "Reading the judge's log", Queue.LMS, on_failure=_refuse_upload)
def take_upload(course: Course, progress: Progress, upload: int) -> None:
    from lti_tool.features.practice import uploads

    pending = db.get(PendingUpload, upload)
    if pending is None:
        return
    try:
        uploads.take(course, pending)
    except LmsUnavailable:
        raise
    except UserError as error:
        # The teacher has a file to correct, and trying the job again would not help.
        db.rollback()
        _refuse_upload(course, str(error), upload)
        db.commit()
    else:
        db.delete(pending)
        refit(course.id)


def on_launch(course: Course, person: Person) -> None:
    if person.role == Role.STUDENT:
        ask_to_read(person)
    elif person.may(Right.QUIZZES):
        pulled_at = practice_of(course.id).pulled_at
        if is_old(pulled_at):
            pull.enqueue_where_due([course.id], FRESH if pulled_at else timedelta())


def schedule() -> None:
    with_practice = Practice.course_id.in_(select(Source.course_id).where(Source.practice))
    in_use = select(Practice.course_id).join(Course).where(with_practice, opened_within())
    pull.enqueue_where_due(db.scalars(in_use).all(), PULL_EVERY)
    grown = Practice.answers >= ANSWERS_TO_COMPARE, Practice.answers > Practice.compared_answers * COMPARE_AFTER_GROWTH
    compare.enqueue_where_due(db.scalars(in_use.where(*grown)).all(), timedelta(days=1))
