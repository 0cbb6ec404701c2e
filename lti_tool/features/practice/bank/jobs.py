"""The job that imports questions, and the bank's share of each tick."""

from pathlib import PurePath

from sqlalchemy import select, update

from engines.errors import UserError
from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.features.practice import jobs
from lti_tool.features.practice.bank import categories, copies
from lti_tool.features.practice.bank.holds import update_holds
from lti_tool.features.practice.bank.importing import store_bank
from lti_tool.features.practice.bank.models import BankImport, Category
from lti_tool.features.practice.bank.records import ImportReport
from lti_tool.features.practice.models import ProblemSource
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.queueing import job
from lti_tool.lms.connect import connect


def _refuse(course: Course, cause: str, number: int) -> None:
    db.execute(update(BankImport).filter_by(id=number).values(file=None, origin=None, error=cause))


@job("practice.import", "Reading the questions", Queue.LMS, on_failure=_refuse)
def import_questions(course: Course, progress: Progress, number: int) -> None:
    """It shares its lock with the pull, so the pull that releases its questions reads the quizzes after it."""
    waiting = db.get(BankImport, number)
    if waiting is None or waiting.report or waiting.error:
        return
    try:
        report = _import(course, waiting, progress)
    except LmsUnavailable:
        raise
    except UserError as error:
        # The teacher has a file to correct, and trying the job again would not help.
        db.rollback()
        _refuse(course, str(error), number)
        return
    waiting.report, waiting.file, waiting.origin = report, None, None
    update_holds(course.id)
    db.execute(update(ProblemSource).filter_by(course_id=course.id, practice=False).values(previewed_at=None))
    jobs.pull.enqueue(course.id)


def _import(course: Course, waiting: BankImport, progress: Progress) -> ImportReport:
    from lti_tool.core.question_banks.reader import read_bank

    progress(f"Reading {waiting.name}", 0.1)
    origin, original = waiting.origin or {}, None
    if "teacher" in origin:
        original, bank = copies.read_original(course, origin["teacher"])
    elif "sources" in origin:
        bank = connect(course).question_banks.read(origin["sources"])
    else:
        bank = read_bank(waiting.file or b"", waiting.name)
    progress("Storing the questions", 0.7)
    report = store_bank(course.id, bank, PurePath(waiting.name).stem or "Questions", "sources" in origin)
    if original:
        copies.inherit_decisions(course, original)
    return report


def schedule() -> None:
    due = Category.opening_due <= now()
    for course_id in {*db.scalars(select(Category.course_id).where(due)), *categories.purge()}:
        update_holds(course_id)
        db.execute(update(Category).filter_by(course_id=course_id).where(due).values(opening_due=None))
        jobs.refit(course_id)
