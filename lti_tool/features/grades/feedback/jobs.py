"""Reading written feedback, and describing it. These jobs have locks of their own, so no grade waits for them."""

from collections.abc import Sequence

from sqlalchemy import select

from engines.messages import _
from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.features.grades.feedback import alerts, pull
from lti_tool.features.grades.feedback.models import Author, Feedback, PeerReview, Response
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.rows import activities_of
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.queueing import job
from lti_tool.lms.connect import connect
from lti_tool.lms.feedback import PeerFeedback

READING = "grades.feedback"
QUICK_REVIEWS = 500
"""More than this go to the slow queue, so that no large class takes a thread from the refits."""
_REVIEWS_AT_ONCE = 2000


def reading_failed(course: Course, cause: str) -> None:
    alerts.report_failure(course.id, "read", failed=True)


def _describing_failed(course: Course, cause: str) -> None:
    alerts.report_failure(course.id, "described", failed=True)


@job("grades.read_feedback", _("Reading the written feedback"), Queue.LMS, READING, reading_failed, shown=False)
def read(course: Course, progress: Progress) -> None:
    """It follows each pull of the scores."""
    lms = connect(course)
    gone = Activity.deleted, Activity.id.in_(select(Author.activity_id)) | Feedback.collecting
    for activity in db.scalars(select(Activity).join(Feedback).where(Activity.course_id == course.id, *gone)).all():
        feedback = pull.store(activity, PeerFeedback(), {})
        feedback.collecting, feedback.scores_digest = False, ""
        db.commit()
    # Those that are open come first, and are described while the others are read.
    for activity in sorted(activities_of(course.id), key=lambda each: each.details.reviews_over):
        if not pull.is_unchanged(activity):
            pull.pull_feedback(course, lms, activity, progress)
            after_change(course.id)
            db.commit()
    alerts.report_failure(course.id, "read", failed=False)
    after_change(course.id)


def after_change(course_id: int) -> None:
    """A course in which nobody has written a word never loads the model."""
    if any(_to_describe(activity, 1)[1] for activity in activities_of(course_id)):
        describe.enqueue(course_id)
    elif _unsummarised(course_id):
        describe_rest.enqueue(course_id)


def _to_describe(activity: Activity, limit: int) -> tuple[int, Sequence[str]]:
    """New texts first, then those that were described before the teacher's last correction."""
    revision = db.scalar(select(Feedback.corrections_revision).filter_by(activity_id=activity.id)) or 0
    last = PeerReview.described_revision
    query = select(PeerReview.id).filter_by(activity_id=activity.id, has_text=True)
    query = query.where(last.is_(None) | (last < revision)).order_by(last.is_not(None), PeerReview.id)
    return revision, db.scalars(query.limit(limit)).all()


def _unsummarised(course_id: int) -> Sequence[Activity]:
    written = select(PeerReview.id).where(PeerReview.activity_id == Activity.id, PeerReview.has_text).exists()
    query = select(Activity).join(Feedback).where(Activity.course_id == course_id, Feedback.criticisms.is_(None))
    return db.scalars(query.where(written)).all()


@job("grades.describe", _("Checking the reviews"), Queue.ENGINES, "grades.describe", _describing_failed, shown=False)
def describe(course: Course, progress: Progress) -> None:
    from lti_tool.features.grades.feedback import fit

    room = QUICK_REVIEWS
    for activity in sorted(activities_of(course.id), key=lambda each: each.details.reviews_over):
        revision, review_ids = _to_describe(activity, room)
        if review_ids:
            fit.describe(activity, revision, review_ids, progress)
            room -= len(review_ids)
    alerts.report_failure(course.id, "described", failed=False)
    describe_rest.enqueue(course.id)


@job("grades.describe_rest", _("Describing the reviews"), Queue.SLOW, "grades.describe_rest", _describing_failed, False)
def describe_rest(course: Course, progress: Progress) -> None:
    from lti_tool.features.grades.feedback import fit

    for activity in sorted(activities_of(course.id), key=lambda each: each.details.reviews_over):
        while (batch := _to_describe(activity, _REVIEWS_AT_ONCE))[1]:
            fit.describe(activity, *batch, progress)
    for activity in _unsummarised(course.id):
        fit.summarise(activity, progress)
    alerts.report_failure(course.id, "described", failed=False)


@job("grades.pool_ratings", _("Pooling the authors' ratings"), Queue.SLOW, "grades.pool_ratings", shown=False)
def pool_ratings(course: Course, progress: Progress) -> None:
    from lti_tool.features.grades.feedback import fit

    rated = Activity.id.in_(select(Response.activity_id)) | Feedback.usual_rating.is_not(None)
    for activity in db.scalars(select(Activity).join(Feedback).where(Activity.course_id == course.id, rated)).all():
        fit.pool_ratings(activity)


def refit(course_id: int) -> None:
    """After an erasure."""
    for activity in activities_of(course_id):
        alerts.tell_teachers(activity)
    after_change(course_id)
    pool_ratings.enqueue(course_id)
