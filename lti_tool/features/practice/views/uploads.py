"""Uploads from an online judge: adding, deleting and restoring them."""

import json

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db
from lti_tool.features.practice import deleted_uploads, jobs, wording
from lti_tool.features.practice.models import PendingUpload, ProblemSource, lock_student_states, practice_of
from lti_tool.features.practice.views.common import blueprint, for_editors, page
from lti_tool.web.access import current_course
from lti_tool.web.forms import back, text_field
from lti_tool.web.undo import require_unchanged, undo_by
from lti_tool.web.uploads import sent_file, sent_table

MAX_TITLE = 100
_ROLES = {
    "student": _("The student"),
    "problem": _("The problem"),
    "time": _("The time of the try"),
    "score": _("The score"),
    "max_score": _("What the score is out of"),
    "verdict": _("The verdict"),
    "title": _("The problem's title"),
    "tags": _("The problem's tags"),
    "skip": _("Leave out"),
}


@blueprint.post("/uploads")
@for_editors
def upload() -> ResponseReturnValue:
    from lti_tool.core.spreadsheets import UnclearColumns
    from lti_tool.features.practice.uploads import read_upload

    course, title = current_course(), text_field("title", _("The name"), MAX_TITLE)
    match_by = request.form.get("match_by", "")
    if not (title and request.files.get("log") and match_by in wording.MATCH_BY):
        raise UserError(_("Give a name, the log, and how the log names students."))
    sent, listed = sent_table("log", _ROLES), sent_file("problems")
    form = {"title": title, "match_by": match_by, "practice": "practice" in request.form}
    kept = form | {"problems_name": listed.name if listed else ""}
    try:
        log, problems, _links = read_upload(sent.file, listed, sent.overrides, match_by)
    except UnclearColumns as unclear:
        return page("confirm_upload", form=kept, title=title, **sent.for_page(unclear.uses, problem=unclear.problem))
    counts = {"tries": len(log.tries), "students": len(log.students), "problems": len(problems)}
    if not sent.is_confirmed(log.uses, counts):
        shown = sent.for_page(log.uses, counts)
        return page("confirm_upload", form=kept, title=title, counts=counts, notices=log.notices, **shown)

    practice = practice_of(course.id)
    practice.upload_error, practice.upload_form = None, form
    pending = PendingUpload(course_id=course.id, log_name=sent.file.name, log=sent.file.data, **kept)
    pending.problems = listed.data if listed else b""
    db.add(pending)
    db.flush()
    reading = json.dumps({"columns": sent.overrides.columns, "encoding": sent.overrides.encoding})
    jobs.import_upload.enqueue(course.id, upload=pending.id, reading=reading)
    return redirect(url_for(".quizzes"), 303)


def _upload(source_id: int) -> ProblemSource:
    lock_student_states(current_course().id)
    source = db.get(ProblemSource, source_id)
    if source is None or source.course_id != current_course().id or source.upload is None:
        abort(404)
    return source


@blueprint.post("/uploads/<int:source_id>/delete")
@for_editors
def delete_upload(source_id: int) -> ResponseReturnValue:
    source = _upload(source_id)
    if source.deleted_at:
        raise UserError(
            _(
                "“{title}” has been replaced or deleted in the meantime, so nothing was done.",
                title=source.details.title,
            )
        )
    deleted_uploads.set_aside(source)
    jobs.refit(source.course_id)
    return back(
        _("“{title}” is deleted.", title=source.details.title),
        undo=undo_by(url_for(".restore_upload", source_id=source.id), None),
    )


@blueprint.post("/uploads/<int:source_id>/restore")
@for_editors
def restore_upload(source_id: int) -> ResponseReturnValue:
    """The form has seen the id of the upload that has the name now, or None."""
    source = _upload(source_id)
    title = source.details.title
    if not source.deleted_at:
        return back(_("“{title}” is in use already.", title=title))
    replaced = deleted_uploads.restore(source)
    require_unchanged(replaced.id if replaced else None, _("“{name}”", name=title))
    jobs.refit(source.course_id)
    if replaced is None:
        return back(_("“{title}” is restored.", title=title))
    undo = undo_by(url_for(".restore_upload", source_id=replaced.id), source.id)
    return back(_("“{title}” is restored, in place of the other upload of that name.", title=title), undo=undo)


@blueprint.post("/uploads/<int:source_id>/erase")
@for_editors
def erase_upload(source_id: int) -> ResponseReturnValue:
    source = _upload(source_id)
    if not source.deleted_at:
        raise UserError(_("“{title}” is in use again, so it was not erased.", title=source.details.title))
    require_unchanged(source.deleted_at, _("“{name}”", name=source.details.title))
    db.delete(source)
    return back(_("That copy of “{title}” is erased for good.", title=source.details.title))
