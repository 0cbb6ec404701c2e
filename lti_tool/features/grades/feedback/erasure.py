"""Erasing what no foreign key reaches: cached vectors, quotes, and the reviews of an erased author's work."""

from sqlalchemy import ColumnElement, delete, select, update

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.features.grades.feedback.models import Author, Feedback, PeerReview, Response, text_of
from lti_tool.features.grades.models import Activity
from lti_tool.privacy.vectors import erase_comment_vectors


def forget(course: Course, person: Person | None) -> None:
    activities = select(Activity.id).filter_by(course_id=course.id)
    db.execute(update(Feedback).where(Feedback.activity_id.in_(activities)).values(criticisms=None))
    theirs: ColumnElement[bool] = PeerReview.activity_id.in_(activities)
    if person:
        authors = select(Author.student_id).where(
            Author.activity_id == PeerReview.activity_id, Author.submission == PeerReview.submission
        )
        own, shared = (
            authors.where(who).exists() for who in (Author.student_id == person.id, Author.student_id != person.id)
        )
        theirs &= (PeerReview.reviewer_id == person.id) | (own & ~shared)
    erase_comment_vectors(map(text_of, db.scalars(select(PeerReview.comments).where(theirs))))
    unloaded = {"synchronize_session": False}
    responses = delete(Response).where(Response.review_id.in_(select(PeerReview.id).where(theirs)))
    db.execute(responses, execution_options=unloaded)
    db.execute(delete(PeerReview).where(theirs), execution_options=unloaded)
