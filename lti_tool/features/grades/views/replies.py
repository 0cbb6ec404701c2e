"""Answering a request for a re-check in one action: the reply, any new grade, and sending that grade."""

from flask import request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.core.database import db, now
from lti_tool.features.grades import marks, rechecks
from lti_tool.features.grades.corrections import send_correction
from lti_tool.features.grades.models import Recheck
from lti_tool.features.grades.views.common import blueprint, for_graders, open_row
from lti_tool.features.grades.views.mark_form import has_grade, read_mark
from lti_tool.features.grades.views.marking import out_of
from lti_tool.features.grades.views.work import WORK
from lti_tool.web.access import current_person
from lti_tool.web.forms import back, text_field


@blueprint.post(f"{WORK}/answer")
@for_graders
def answer(activity_id: int, student_id: int) -> ResponseReturnValue:
    row, teacher = open_row(activity_id, student_id), current_person()
    reply = text_field("reply", _("A reply"), rechecks.MAX_CHARACTERS)
    if not reply:
        raise UserError(_("Write a reply, so that the student knows what you found. Nothing was saved."))
    marks.lock(row)
    asked = db.scalar(select(Recheck).filter_by(activity_id=activity_id, student_id=student_id, answered_at=None))
    # The student may have asked again since the page was shown, and that request has not been read.
    if asked is None or request.form.get("recheck", str(asked.id)) != str(asked.id):
        raise UserError(
            _("{name}'s request has been answered in the meantime, so nothing was sent.", name=row.student.name)
        )
    message: str = _("Your reply has gone to {name}.", name=row.student.name)
    if has_grade():
        mark = read_mark(row)
        marks.save(row, mark)
        left_to_do = send_correction(open_row(activity_id, student_id), teacher)
        message = sentences(message, _("The work is marked {grade}.", grade=out_of(row, mark.mark)), left_to_do)
    asked.answered_at, asked.answered_by_id, asked.reply = now(), teacher.id, reply
    rechecks.tell_teachers(row.activity)
    return back(message)
