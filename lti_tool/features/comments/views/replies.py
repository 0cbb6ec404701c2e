"""“You said, we did”: the teacher writes it and releases it, and students read it."""

from collections.abc import Sequence
from itertools import count, takewhile

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Select, select
from sqlalchemy.orm import Mapped

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.features.comments.models import IS_PRESENT, StoredSurvey
from lti_tool.features.comments.report.models import Replies
from lti_tool.features.comments.report.records import Reply
from lti_tool.features.comments.report.stored import replies_of
from lti_tool.features.comments.views.common import blueprint, for_readers, page
from lti_tool.features.comments.views.report import locked_for_editing
from lti_tool.web.access import current_course, current_person, for_staff, for_students
from lti_tool.web.forms import back, text_field
from lti_tool.web.undo import require_unchanged, undo_by
from lti_tool.web.visits import Visit

MOST_REPLIES = 30
_LONGEST = 2_000
_for_editors = for_staff(Right.SURVEYS, Right.EDIT)


def _released(course_id: int | Mapped[int]) -> Select[Replies]:
    return select(Replies).where(Replies.course_id == course_id, Replies.released_at.is_not(None))


RELEASED_IN_VISITS_COURSE = _released(Visit.course_id).exists()


def _orphaned_drafts(writer: Person) -> list[Replies]:
    """Those whose survey is deleted. Who could read it is no longer known, so only their writer sees them."""
    present = select(StoredSurvey.id).where(StoredSurvey.id == Replies.survey_id, IS_PRESENT).exists()
    found = db.scalars(select(Replies).filter_by(course_id=writer.course_id, writer_id=writer.id).where(~present))
    return [each for each in found if each.draft and not (each.released_at and each.draft == each.released)]


@blueprint.app_template_global()
def has_replies_page() -> bool:
    return bool(_latest_first() or _orphaned_drafts(current_person()))


def _latest_first() -> Sequence[Replies]:
    return db.scalars(_released(current_course().id).order_by(Replies.released_at.desc())).all()


@blueprint.get("/mine")
@for_students
def mine() -> str:
    return render_template("comments/report/mine.html", released=_latest_first())


@blueprint.get("/replies")
@for_readers
def replies() -> str:
    return page("report/replies", released=_latest_first(), kept=_orphaned_drafts(current_person()))


@blueprint.post("/<int:survey_id>/report/replies")
@for_readers
def save_replies(survey_id: int) -> ResponseReturnValue:
    survey = locked_for_editing(survey_id).survey
    stored = replies_of(survey.id) or Replies(course_id=survey.course_id, survey_id=survey.id, draft=(), released=())
    require_unchanged(stored.draft, _("“You said, we did”"))
    rows = takewhile(lambda row: f"said-{row}" in request.form, count())
    typed = (Reply(*(text_field(f"{half}-{row}", _("Each box"), _LONGEST) for half in ("said", "did"))) for row in rows)
    before, draft = stored.draft, tuple(each for each in typed if each.said or each.did)
    if len(draft) > MOST_REPLIES:
        raise UserError(_("There can be {limit} replies at most.", limit=MOST_REPLIES))
    stored.draft, stored.title, stored.writer_id = draft, stored.title or survey.title, current_person().id
    db.add(stored)
    if "release" in request.form:
        _release(stored, survey.title)
        return back(_("“You said, we did” is saved, and students can now read it."))
    fields = {f"{half}-{row}": getattr(each, half) for row, each in enumerate(before) for half in ("said", "did")}
    return back(_("“You said, we did” is saved."), undo=undo_by(request.path, draft, **fields) if before else None)


def _release(stored: Replies, title: str) -> None:
    if not current_person().may(Right.EDIT):
        abort(403)
    if not stored.draft:
        raise UserError(_("Write something first."))
    stored.released, stored.title, stored.released_at = stored.draft, title, now()


@blueprint.post("/replies/<int:replies_id>/withdraw")
@_for_editors
def withdraw_replies(replies_id: int) -> ResponseReturnValue:
    """With `undo`, students see again what they saw before."""
    stored = db.scalar(select(Replies).filter_by(id=replies_id, course_id=current_course().id)) or abort(404)
    require_unchanged(stored.released, _("“You said, we did”"))
    if "undo" in request.form and stored.released:
        stored.released_at = now()
        return back(_("Students can read the replies to “{survey}” again.", survey=stored.title))
    stored.released_at = None
    undo = undo_by(request.path, stored.released, undo="yes")
    return back(_("Students no longer see the replies to “{survey}”.", survey=stored.title), undo=undo)
