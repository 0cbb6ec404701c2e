"""Writing reviews in the sample LMS, and finding them in the tool."""

import time

from sqlalchemy import select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.feedback.models import PeerReview
from support.installation import run_jobs
from support.sample_lms import document, text_of

ABUSE = "You are too stupid for this degree"
ALLEGATION = "This is plagiarised. It is copied word for word from Wikipedia."
USEFUL = "The second example has no base case. You should add one for the empty list."


def peer_reviews(course, work):
    """The finished ones, by students other than its author."""
    peers = {each.id for each in course.students} - {work.author_id}
    return [each for each in work.reviews if each.scores is not None and each.reviewer_id in peers]


def write(review, text):
    review.comment, review.edited_at = f"<p>{text}</p>", max(int(time.time()), review.edited_at + 1)
    return review


def stored(work, review):
    db.remove()
    query = select(PeerReview).join(Person).where(Person.lms_id == str(review.reviewer_id))
    return db.scalars(query.where(PeerReview.submission == str(work.id))).one()


def press(visitor, path, row, label, **fields):
    """Press a review's button, as a browser does."""
    page = document(visitor.get(path, show="all"))
    (button,) = page.xpath(f"//li[@id='review-{row.id}']//button[normalize-space()='{label}']")
    form = next(button.iterancestors("form"))
    own = {button.get("name"): button.get("value")} if button.get("name") else {}
    response = visitor.post(form.action, **dict(form.form_values()) | own | fields)
    run_jobs()
    return response


def my_path(desk):
    return f"{desk.path.replace('grades/', 'grades/mine/')}/feedback"


def my_text(visitor, desk):
    run_jobs()
    return text_of(visitor.get(my_path(desk)))
