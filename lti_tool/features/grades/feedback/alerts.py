"""Telling staff of reviews that need them, and of a failure that would hide those."""

from collections.abc import Collection

from sqlalchemy import select

from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.courses import Person, staff_of
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.grades.feedback.models import NEEDS_TEACHER, Author, Feedback, PeerReview
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.rows import may_open


def tell_teachers(activity: Activity, urgent: Collection[str] = ()) -> None:
    """Keep a notice up for each who may see such a review. It is mailed again for the `urgent` submissions."""
    prefix = f"grades.{activity.id}.feedback."
    waiting = select(PeerReview.submission).where(PeerReview.activity_id == activity.id, NEEDS_TEACHER)
    query = select(Author.submission, Person).join(Person).where(Author.activity_id == activity.id)
    authors = db.execute(query.where(Author.submission.in_(waiting))).all()
    if not authors:
        notices.withdraw_all(activity.course_id, prefix)
        return
    # It goes by e-mail, so it holds no quote, name or count.
    text = activity.notice(_("a peer review has been flagged or reported."))
    path = f"grades/{activity.id}/feedback?show=flagged"
    for person in staff_of(activity.course_id):
        key = f"{prefix}{person.id}"
        seen = {work for work, author in authors if person.can_see(author, activity.details.groups)}
        if not seen.isdisjoint(urgent):
            notices.put(activity.course_id, key, Right.GRADE, None, path)
        told = text if seen and may_open(person, activity) else None
        notices.put(activity.course_id, key, Right.GRADE, told, path, [person.id], activity.details.url)


def report_failure(course_id: int, step: str, failed: bool) -> None:
    """Silence is taken to mean that all is well, so staff must hear when open reviewing is not being screened."""
    query = select(Activity).join(Feedback).where(Activity.course_id == course_id, Feedback.collecting)
    activity = db.scalar(query.order_by(Activity.position).limit(1)) if failed else None
    text = _("New peer reviews are not being checked for abuse. The page on written feedback says why.")
    path = f"grades/{activity.id}/feedback" if activity else ""
    notices.put(course_id, f"grades.feedback-not-{step}", Right.GRADE, text if activity else None, path)
