"""Reading the forums, judging their posts, and when."""

from datetime import timedelta

from sqlalchemy import delete, select, update

from engines.comments.records import Comment, Survey
from engines.messages import _
from engines.progress import Progress
from lti_tool.core import clock
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.features.comments.forums.models import ForumPull, StoredForum, StoredPost
from lti_tool.features.comments.forums.pull import RECENT, pull_forums
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.freshness import DAY, HOUR, is_old, opened_within
from lti_tool.jobs.queueing import job
from lti_tool.jobs.scheduling import repeat
from lti_tool.privacy.vectors import erase_comment_vectors

_FRESH = timedelta(minutes=1)
"""Short, because a teacher who has just replied expects the post to have gone."""


@job("comments.pull_forums", _("Reading the forums"), Queue.LMS, lock="comments.forums")
def pull(course: Course, progress: Progress) -> None:
    pull_forums(course)
    if _unread(course.id):
        read.enqueue(course.id)


@job("comments.read_posts", _("Sorting the posts"), Queue.ENGINES, lock="comments.forums")
def read(course: Course, progress: Progress) -> None:
    from engines.comments import engine

    unread = _unread(course.id)
    try:
        results = engine.triage(Survey([Comment(text) for text in unread.values()]), progress=progress).results
    finally:
        # A post is read only once, so its vectors would merely outlive it.
        erase_comment_vectors(unread.values())
    for post_id, result in zip(unread, results, strict=True):
        flagged = not result.labels.isdisjoint(("urgent", "abusive"))
        db.execute(update(StoredPost).filter_by(id=post_id).values(kind=result.reason.kind, flagged=flagged))


def _unread(course_id: int) -> dict[int, str]:
    posts = select(StoredPost.id, StoredPost.text).join(StoredForum).where(StoredPost.kind.is_(None))
    return dict(db.execute(posts.where(StoredForum.course_id == course_id).order_by(StoredPost.id)).all())


def on_launch(course: Course) -> None:
    """Until a forum is ticked, they are listed only when someone opens their page."""
    last = db.get(ForumPull, course.id)
    watched = select(StoredForum.id).filter_by(course_id=course.id, watched=True)
    if last and is_old(last.pulled_at, _FRESH) and db.scalar(watched.limit(1)):
        pull.enqueue(course.id)


def schedule() -> None:
    if clock.is_trusted():
        # A pull does this too, but a course may no longer be read.
        db.execute(delete(StoredPost).where(StoredPost.posted_at < now() - RECENT))
    watching = select(Course.id, opened_within()).where(
        Course.id.in_(select(StoredForum.course_id).where(StoredForum.watched))
    )
    repeat(pull, {course_id: HOUR if in_use else DAY for course_id, in_use in db.execute(watching)})
