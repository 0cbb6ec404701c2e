"""What a teacher can say about one student's work: a mark, and whether it should move the other grades."""

import hmac
import json
from dataclasses import replace

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.core.wording import number
from lti_tool.features.grades import jobs, marks
from lti_tool.features.grades.concerns import judgement
from lti_tool.features.grades.marking_queue import next_after, queue_of
from lti_tool.features.grades.marks import Mark
from lti_tool.features.grades.models import grading_of
from lti_tool.features.grades.rows import GradeRow
from lti_tool.features.grades.summary import summarise
from lti_tool.features.grades.views.common import blueprint, for_graders, open_row
from lti_tool.features.grades.views.mark_form import read_mark
from lti_tool.features.grades.views.work import WORK
from lti_tool.web.access import current_person
from lti_tool.web.forms import back, notify
from lti_tool.web.undo import Undo, fingerprint, require_unchanged, undo_by


def address_of(row: GradeRow, view: str = "work") -> str:
    return url_for(f"grades.{view}", activity_id=row.activity.id, student_id=row.student.id)


def out_of(row: GradeRow, percent: float | None) -> str:
    return _(
        "{points} out of {maximum}", points=number(row.activity.points(percent), 2), maximum=row.activity.max_points()
    )


def _save(row: GradeRow, mark: Mark, **more: str) -> Undo:
    """The Undo carries the earlier mark, signed, since that also says who gave it."""
    before = json.dumps(vars(marks.mark_of(row)))
    marks.save(row, mark)
    signature = fingerprint([row.entry.id, before])
    return undo_by(address_of(row, "restore_mark"), row.marking_state, before=before, signature=signature, **more)


@blueprint.post(f"{WORK}/mark")
@for_graders
def mark(activity_id: int, student_id: int) -> ResponseReturnValue:
    row = open_row(activity_id, student_id)
    given, grading = read_mark(row), grading_of(row.activity.course_id)
    summary = summarise(grading, row.activity, current_person())
    queue = queue_of(grading, summary, current_person(), marking=True)
    following = next_after(student_id, summary, queue)
    message = sentences(
        _("{name} is marked {grade}.", name=row.student.name, grade=out_of(row, given.mark)),
        _("The override still comes first.") if row.overridden else None,
        _("Their request for a re-check still waits for your reply.") if student_id in summary.rechecks else None,
    )
    if request.form.get("then") != "next":
        return back(message, undo=_save(row, given))
    if following is None:
        last = (
            _("That was the last one in the queue.")
            if queue.place_of(row.entry.submission)
            else _("That was the last one.")
        )
        message = sentences(message, last)
    notify(message, undo=_save(row, given, then="work"))
    if following is None:
        return redirect(url_for("grades.activity", activity_id=activity_id), 303)
    return redirect(url_for("grades.work", activity_id=activity_id, student_id=following.id), 303)


@blueprint.post(f"{WORK}/unmark")
@for_graders
def unmark(activity_id: int, student_id: int) -> ResponseReturnValue:
    row = _unchanged_row(activity_id, student_id)
    undo = _save(
        row, replace(marks.mark_of(row), mark=None, mark_calibrates=True, mark_criteria=None, mark_comment=None)
    )
    return back(_("{name}'s mark is removed.", name=row.student.name), undo=undo)


@blueprint.post(f"{WORK}/restore")
@for_graders
def restore_mark(activity_id: int, student_id: int) -> ResponseReturnValue:
    row, before = _unchanged_row(activity_id, student_id), request.form.get("before", "")
    if not hmac.compare_digest(
        request.form.get("signature", "").encode(), fingerprint([row.entry.id, before]).encode()
    ):
        abort(400)
    earlier = Mark(**json.loads(before))
    if earlier.mark is None:
        # Undoing a slip in the grade must not cost the comment.
        earlier = replace(earlier, mark_comment=marks.mark_of(row).mark_comment or earlier.mark_comment)
    undo = _save(row, earlier)
    if row.mark is None:
        notify(_("Undone: {name} has no mark.", name=row.student.name), undo=undo)
    else:
        notify(_("Undone: {name} is marked {grade}.", name=row.student.name, grade=out_of(row, row.mark)), undo=undo)
    return redirect(address_of(row), 303) if request.form.get("then") == "work" else back()


@blueprint.post(f"{WORK}/confirm")
@for_graders
def confirm_mark(activity_id: int, student_id: int) -> ResponseReturnValue:
    """The teacher's answer about a grade that is far from its reviews."""
    row = _unchanged_row(activity_id, student_id)
    before, given = marks.mark_of(row), judgement(row)
    if given is None:
        raise UserError(_("{name} has no teacher's grade to confirm.", name=row.student.name))
    name, grade = row.student.name, out_of(row, given)
    if request.form.get("calibrates") == "yes":
        undo = _save(row, replace(before, confirmed_grade=given, penalty_grade=None))
        return back(
            _("{name}'s {grade} is confirmed, and now calibrates the other grades.", name=name, grade=grade), undo=undo
        )
    alone = replace(before, mark_calibrates=False) if given == row.mark else replace(before, penalty_grade=given)
    return back(
        _("{name}'s {grade} stands, and moves no other grade.", name=name, grade=grade),
        undo=_save(row, replace(alone, confirmed_grade=None)),
    )


@blueprint.post(f"{WORK}/calibrate")
@for_graders
def calibrate(activity_id: int, student_id: int) -> ResponseReturnValue:
    row = open_row(activity_id, student_id)
    require_unchanged(row.grade, _("{name}'s grade", name=row.student.name))
    undo = undo_by(request.path, row.grade, calibrates="yes" if row.override_calibrates else "no")
    wanted = request.form.get("calibrates") == "yes" and row.overridden
    row.entry.calibrating_override = row.grade if wanted else None
    if wanted:
        row.entry.marker_id = current_person().id
    jobs.refit(row.activity.course_id)
    if wanted:
        return back(_("{name}'s override now calibrates the other grades.", name=row.student.name), undo=undo)
    return back(_("{name}'s override calibrates nothing.", name=row.student.name), undo=undo)


def _unchanged_row(activity_id: int, student_id: int) -> GradeRow:
    row = open_row(activity_id, student_id)
    marks.lock(row)
    require_unchanged(row.marking_state, _("{name}'s mark or work", name=row.student.name))
    return row
