"""Who sees which reviews. Staff see those of the students whom the LMS shows them."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.feedback.models import IS_WRITTEN, Author, Feedback, PeerReview
from lti_tool.features.grades.models import Activity, Entry
from lti_tool.features.grades.rows import sees_everyone


def seen_by(viewer: Person, activity: Activity) -> ColumnElement[bool]:
    """For a member of staff who may open the activity."""
    ours = PeerReview.activity_id == activity.id
    if sees_everyone(viewer, [activity]):
        return ours
    authors = db.execute(select(Author.submission, Person.groups).join(Person).where(Author.activity_id == activity.id))
    seen = {work for work, groups in authors if viewer.can_see_member_of(groups, activity.details.groups)}
    return ours & PeerReview.submission.in_(seen)


@dataclass(frozen=True)
class StudentAccess:
    submission: str | None = None
    """Theirs, once they may read its reviews."""
    scores: bool = False
    record: bool = False
    """Their own record as a reviewer."""


def access_of(student: Person, activity: Activity) -> StudentAccess:
    """Nothing is shown before reviewing is over, so that no review can be told by when it appeared."""
    details = activity.details
    if not (details.visible and details.released and details.reviews_over):
        return StudentAccess()
    entry = db.scalar(select(Entry).filter_by(activity_id=activity.id, student_id=student.id))
    book = entry.gradebook if entry else None
    if (entry and entry.unconfirmed_since) or (book and book.hidden and book.percent is not None):
        return StudentAccess()
    author = db.get(Author, (activity.id, student.id))
    graded = bool(entry and entry.seen is not None)
    anyone_graded = select(Entry.id).filter_by(activity_id=activity.id).where(Entry.seen.is_not(None)).limit(1)
    released = graded or bool(details.unscored_note) or (author is None and bool(db.scalar(anyone_graded)))
    return StudentAccess(author.submission if author and not author.withheld else None, graded, released)


def with_feedback_for(student: Person, activities: Iterable[Activity]) -> list[Activity]:
    """Those in which the student has reviews to read, or a record as a reviewer."""

    def has_any(activity: Activity) -> bool:
        access = access_of(student, activity)
        received = (PeerReview.submission == access.submission) & PeerReview.has_text
        either = received | (PeerReview.reviewer_id == student.id) if access.record else received
        ours = select(PeerReview.id).filter_by(activity_id=activity.id, withdrawn=False)
        return db.scalar(ours.where(either).limit(1)) is not None

    return list(filter(has_any, activities))


def feedback_on(activity: Activity, submission: str | None) -> tuple[Feedback | None, dict[int, PeerReview]]:
    """By reviewer, for a member of staff who may see the work."""
    reviews = db.scalars(select(PeerReview).filter_by(activity_id=activity.id, submission=submission).where(IS_WRITTEN))
    return db.get(Feedback, activity.id), {review.reviewer_id: review for review in reviews}
