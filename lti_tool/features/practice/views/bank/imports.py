"""Adding questions: from exports, from the LMS, or from the course that this one is a copy of."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import delete, func, select

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.features.practice.bank import copies, holds
from lti_tool.features.practice.bank.jobs import import_questions
from lti_tool.features.practice.bank.models import BankImport
from lti_tool.features.practice.views.bank.common import bank_page
from lti_tool.features.practice.views.common import blueprint, for_editors
from lti_tool.lms.connect import connect, lms_name
from lti_tool.lms.question_banks import NoQuestionBanks, Sources
from lti_tool.web import lms_calls
from lti_tool.web.access import current_course, current_person

MAX_FILES = 200
_MAX_NAME = 200


def latest_import(course_id: int) -> int | None:
    """The id of the last one that changed the bank."""
    return db.scalar(
        select(func.max(BankImport.id)).filter_by(course_id=course_id).where(BankImport.report.is_not(None))
    )


def import_form() -> dict[str, Any]:
    course = current_course()
    imports = db.scalars(select(BankImport).filter_by(course_id=course.id).order_by(BankImport.id)).all()
    return {
        "imports": [each for each in imports if each.created_at == imports[-1].created_at],
        "latest_import": latest_import(course.id),
        "is_copy": not holds.has_bank(course.id) and copies.original_of(course) is not None,
        "can_pick": not isinstance(connect(course).question_banks, NoQuestionBanks),
    }


@blueprint.post("/bank/imports")
@for_editors
def upload_questions() -> ResponseReturnValue:
    files = [each for each in request.files.getlist("files") if each.filename]
    if not 0 < len(files) <= MAX_FILES:
        raise UserError(_("Choose an export, or up to {most} of them.", most=MAX_FILES))
    names = (str(each.filename).replace("\0", "")[-_MAX_NAME:] for each in files)
    return _start([BankImport(name=name, file=each.read()) for name, each in zip(names, files, strict=True)])


@blueprint.get("/bank/pick")
@for_editors
def pick_questions() -> str:
    return bank_page("pick", listed=_own_sources())


def _own_sources() -> Sources:
    with lms_calls.calling(current_course().platform):
        listed = connect(current_course()).question_banks.sources()
    allowed = (each for each in listed.sources if current_person().may(Right.EDIT, each.activity_url))
    return replace(listed, sources=tuple(allowed))


@blueprint.post("/bank/pick")
@for_editors
def read_questions() -> ResponseReturnValue:
    if not (sources := request.form.getlist("source")):
        raise UserError(_("Tick a bank or a quiz first."))
    if current_person().activity_rights and not {*sources} <= {each.id for each in _own_sources().sources}:
        raise UserError(_("One of these is no longer there, or is not open to you. Choose again."))
    return _start([BankImport(name=lms_name(current_course().platform), origin={"sources": sources})])


@blueprint.post("/bank/copy")
@for_editors
def copy_questions() -> ResponseReturnValue:
    return _start([BankImport(name=_("The original course"), origin={"teacher": current_person().lms_id})])


def _start(imports: Sequence[BankImport]) -> ResponseReturnValue:
    course_id, at = current_course().id, now()
    ended = BankImport.report.is_not(None) | BankImport.error.is_not(None)
    earlier = delete(BankImport).filter_by(course_id=course_id).where(ended)
    db.execute(earlier.where(BankImport.id != (latest_import(course_id) or 0)))
    for each in imports:
        each.course_id, each.created_at = course_id, at
        db.add(each)
    db.flush()
    import_questions.enqueue(course_id, number=imports[0].id)
    return redirect(url_for(".bank"), 303)
