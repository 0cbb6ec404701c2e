"""An activity that is deleted and restored comes back under new ids. It keeps its column, marks and history."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from lti_tool.core.database import db
from lti_tool.features.grades.models import Activity, Entry, StoredReview
from lti_tool.lms.peer_review import PeerWork

_SHARE_OF_SAME_REVIEWS = 0.8


def original_of(work: PeerWork, gone: Iterable[Activity]) -> Activity | None:
    """The activity, of those that have left the LMS, in which the same people gave each other the same scores."""
    authors = {submission.id: submission.author for submission in work.submissions}
    reviews = {(authors.get(each.submission), each.reviewer, round(each.percent, 2)) for each in work.reviews}
    for activity in gone:
        stored = {(*people, round(review.percent, 2)) for people, review in _reviews(activity).items()}
        if len(stored) > 1 and len(stored & reviews) >= _SHARE_OF_SAME_REVIEWS * len(stored):
            return activity
    return None


def renumber(activity: Activity, lms_id: str, work: PeerWork) -> None:
    submissions = {submission.author: submission.id for submission in work.submissions}
    review_ids = {(review.submission, review.reviewer): review.id for review in work.reviews}
    for (author, reviewer), review in _reviews(activity).items():
        review.lms_id = review_ids.get((submissions.get(author, ""), reviewer), review.lms_id)
    for entry in _entries(activity):
        if restored := submissions.get(entry.student.lms_id):
            if entry.marked_submission == entry.last_submission:
                entry.marked_submission = restored
            entry.last_submission = restored
    activity.lms_id, activity.known_submissions = lms_id, sorted(set(submissions.values()))


def _entries(activity: Activity) -> list[Entry]:
    query = select(Entry).filter_by(activity_id=activity.id).where(Entry.last_submission.is_not(None))
    return list(db.scalars(query.options(joinedload(Entry.student))))


def _reviews(activity: Activity) -> dict[tuple[str, str], StoredReview]:
    """By the LMS's ids of the author and the reviewer."""
    authors = {entry.last_submission: entry.student.lms_id for entry in _entries(activity)}
    reviews = db.scalars(
        select(StoredReview).filter_by(activity_id=activity.id).options(joinedload(StoredReview.reviewer))
    )
    return {(authors[each.submission], each.reviewer.lms_id): each for each in reviews if each.submission in authors}
