"""Sending one submission's new grade, as after a re-check."""

from lti_tool.core.courses import Person
from lti_tool.core.rights import Right
from lti_tool.features.grades import jobs, plans
from lti_tool.features.grades.enums import Sheet
from lti_tool.features.grades.models import grading_of
from lti_tool.features.grades.rows import GradeRow, rows_of


def send_correction(row: GradeRow, actor: Person) -> str | None:
    """Start sending this work's new grade, if it has one. Returns what is left for the teacher to do, in sentences.

    Call it after storing the mark, in the same transaction. No other grade is sent.
    """
    activity, grading = row.activity, grading_of(row.activity.course_id)
    work = row.entry.submission
    members = [each for each in rows_of([activity], actor) if work and each.entry.submission == work]
    plan = plans.publishing(activity, Sheet(activity.route), members)
    if not plan.to_send:
        return None
    if not actor.may(Right.PUBLISH):
        return "The new grade is not sent yet. That takes a teacher who may edit the gradebook."
    if problem := plans.obstacle(activity, plan.sheet):
        return f"The new grade is not sent yet. {problem}"
    if grading.stale and not all(planned.row.by_teacher for planned in plan.to_send):
        return "The new grade is still being worked out. Publish it from the activity's page."
    publication = plans.record(plan, grading, actor)
    if publication is None:
        return "Other grades are being sent just now. Afterwards, publish this one from the activity's page."
    jobs.send.enqueue(activity.course_id, publication=publication.id)
    if plan.sheet == Sheet.ACTIVITY and not activity.details.released:
        return f"The new grade is being sent. {activity.details.write_note}"
    return None
