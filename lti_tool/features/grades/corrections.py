"""Changing one submission's released grade, as after a re-check."""

from collections.abc import Sequence
from dataclasses import dataclass

from engines.messages import _, sentences
from lti_tool.core.courses import Person
from lti_tool.core.rights import Right
from lti_tool.features.grades import jobs, plans
from lti_tool.features.grades.cells import cell_for, cells_of
from lti_tool.features.grades.enums import Sheet
from lti_tool.features.grades.models import Activity, grading_of
from lti_tool.features.grades.outlines import Outline
from lti_tool.features.grades.rows import GradeRow, rows_of
from lti_tool.features.grades.standing import was_released


@dataclass(frozen=True)
class Reopening:
    """How far the teacher has got, where a released activity must be reopened to take a correction."""

    to_send: Sequence[Outline]
    sent: Sequence[Outline]
    reopened: bool


def reopening(activity: Activity, students: Sequence[Outline]) -> Reopening | None:
    """None unless a correction waits for the activity to be reopened, or it is reopened."""
    details = activity.details
    if not details.reopen_step or activity.route != Sheet.ACTIVITY or not any(each.was_released for each in students):
        return None
    to_send = [each for each in students if each.needs_correction]
    sent = [each for each in students if each.awaits_closing]
    return Reopening(to_send, sent, details.writable) if to_send or details.writable else None


def revise(row: GradeRow, undoing: bool = False) -> None:
    """A teacher has changed which of the work's reviews count, so its grade follows them even if it is released."""
    cells = cells_of([row.activity.id])
    for member in _members(row, None):
        # If the revised grade has been sent already, it stands, and undoing is one more revision.
        if member.standing or undoing:
            cell_for(cells, row.activity, member.student.id, row.activity.route).revised = member.standing is not None


def _members(row: GradeRow, viewer: Person | None) -> list[GradeRow]:
    work = row.entry.submission
    return [each for each in rows_of([row.activity], viewer) if work and each.entry.submission == work]


def send_correction(row: GradeRow, actor: Person) -> str | None:
    """Start sending this work's new grade, if it has one. Returns what is left for the teacher to do, in sentences.

    Call it after storing the mark, in the same transaction. No other grade is sent.
    """
    activity, grading = row.activity, grading_of(row.activity.course_id)
    plan = plans.publishing(activity, Sheet(activity.route), _members(row, actor))
    if not plan.to_send:
        return None
    if not actor.may(Right.PUBLISH):
        return _("The new grade is not sent yet. That takes a teacher who may edit the gradebook.")
    if problem := plans.obstacle(activity, plan.sheet):
        return sentences(_("The new grade is not sent yet."), problem)
    if grading.stale and not all(planned.row.by_teacher for planned in plan.to_send):
        return _("The new grade is still being worked out. Publish it from the activity's page.")
    publication = plans.record(plan, grading, actor)
    if publication is None:
        return _("Other grades are being sent just now. Afterwards, publish this one from the activity's page.")
    jobs.send.enqueue(activity.course_id, publication=publication.id)
    if plan.sheet == Sheet.ACTIVITY and not activity.details.released:
        close_again = activity.details.close_step if was_released(row.entry) else None
        return sentences(_("The new grade is being sent."), close_again or activity.details.write_note)
    return None
