"""The job that imports questions, and the bank's share of each tick."""

from pathlib import PurePath

from sqlalchemy import ColumnElement, select, update

from engines.errors import UserError
from engines.messages import _, worded
from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.core.question_banks.records import Bank
from lti_tool.features.practice import jobs
from lti_tool.features.practice.bank import categories, copies
from lti_tool.features.practice.bank.exported import Export
from lti_tool.features.practice.bank.holds import update_holds
from lti_tool.features.practice.bank.importing import store_exports
from lti_tool.features.practice.bank.models import BankImport, Category
from lti_tool.features.practice.models import ProblemSource
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.queueing import job
from lti_tool.lms.connect import connect


def _waiting(course: Course, first: int) -> ColumnElement[bool]:
    """The imports that were asked for together with this one, and have not ended."""
    asked_at = db.scalar(select(BankImport.created_at).filter_by(id=first))
    together = (BankImport.course_id == course.id) & (BankImport.created_at == asked_at)
    return together & BankImport.report.is_(None) & BankImport.error.is_(None)


def _refuse(course: Course, cause: str, number: int) -> None:
    db.execute(update(BankImport).where(_waiting(course, number)).values(file=None, origin=None, error=cause))


@job("practice.import", _("Reading the questions"), Queue.LMS, on_failure=_refuse)
def import_questions(course: Course, progress: Progress, number: int) -> None:
    """It shares its lock with the pull, so the pull that releases its questions reads the quizzes after it."""
    waiting = db.scalars(select(BankImport).where(_waiting(course, number)).order_by(BankImport.id)).all()
    read: dict[BankImport, Export] = {}
    for done, each in enumerate(waiting):
        progress(_("Reading {name}", name=each.name), 0.05 + 0.75 * done / len(waiting))
        try:
            read[each] = Export(PurePath(worded(each.name)).stem or "Questions", _read(course, each))
        except LmsUnavailable:
            raise
        except UserError as error:
            # The teacher has a file to correct, and trying the job again would not help.
            each.file, each.origin, each.error = None, None, str(error)
            db.commit()
    if not read:
        return
    progress(_("Storing the questions"), 0.8)
    origin = waiting[0].origin or {}
    try:
        reports = store_exports(course.id, list(read.values()), "sources" in origin)
    except UserError as error:
        db.rollback()
        _refuse(course, str(error), number)
        return
    for each, report in zip(read, reports, strict=True):
        each.report, each.file, each.origin = report, None, None
    if "teacher" in origin:
        copies.inherit_decisions(course)
    update_holds(course.id)
    db.execute(update(ProblemSource).filter_by(course_id=course.id, practice=False).values(previewed_at=None))
    jobs.pull.enqueue(course.id)


def _read(course: Course, waiting: BankImport) -> Bank:
    from lti_tool.core.question_banks.reader import read_bank

    match waiting.origin:
        case {"teacher": teacher}:
            return copies.read_original(course, teacher)
        case {"sources": sources}:
            return connect(course).question_banks.read(sources)
    return read_bank(db.scalar(select(BankImport.file).filter_by(id=waiting.id)) or b"", waiting.name)


def schedule() -> None:
    due = Category.opening_due <= now()
    for course_id in {*db.scalars(select(Category.course_id).where(due)), *categories.purge()}:
        update_holds(course_id)
        db.execute(update(Category).filter_by(course_id=course_id).where(due).values(opening_due=None))
        jobs.refit(course_id)
