"""The LMS's forums, and the unanswered posts of those that are watched, into tables."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from lti_tool.core.clock import believed_now
from lti_tool.core.courses import Course, Person, course_row
from lti_tool.core.database import db, now
from lti_tool.core.documents.html import html_text
from lti_tool.core.rights import Role
from lti_tool.core.roster import store_roster
from lti_tool.features.comments.forums.models import ForumPull, StoredForum, StoredPost
from lti_tool.features.comments.forums.replies import unanswered
from lti_tool.lms.connect import connect
from lti_tool.lms.forums import Forum, ForumsWithheld, Post
from lti_tool.lms.staff import refresh_rights_in

RECENT = timedelta(days=30)
"""Older posts are not read."""
MAX_CHARACTERS = 5000


def pull_forums(course: Course) -> None:
    """Read everything before storing anything, so that a failure leaves the last pull whole."""
    lms, since, withheld = connect(course), (believed_now() - RECENT).timestamp(), None
    ours = select(StoredForum).filter_by(course_id=course.id)
    watched = {each.lms_id for each in db.scalars(ours) if each.watched}
    try:
        listed = lms.forums.forums()
        read = [forum for forum in listed if forum.id in watched and not forum.obstacle]
        posts = {forum.id: lms.forums.posts(forum, since) for forum in read}
    except ForumsWithheld as error:
        listed, read, posts, withheld = [], [], {}, str(error)
    refresh_rights_in(course, [forum.url for forum in read])
    roster = lms.roster() if any(posts.values()) else []
    authors = {post.author for own in posts.values() for post in own if post.author}
    people = store_roster(course, roster, authors) if roster else {}
    students = {key: each for key, each in people.items() if each.role == Role.STUDENT and each.active}
    staff = {member.id for member in roster if member.role == Role.STAFF}

    state = course_row(ForumPull, course.id)
    state.pulled_at, state.withheld = now(), withheld
    stored = {each.lms_id: each for each in db.scalars(ours.execution_options(populate_existing=True))}
    for forum in _store_forums(course, stored, listed):
        waiting = unanswered(posts.get(forum.lms_id, []), staff) if forum.watched else []
        _store_posts(forum, [each for each in waiting if each.posted_at >= since], students)


def _store_forums(course: Course, stored: dict[str, StoredForum], listed: Sequence[Forum]) -> list[StoredForum]:
    for forum in stored.values():
        forum.position = None
    for position, details in enumerate(listed):
        forum = stored.setdefault(details.id, StoredForum(course_id=course.id, lms_id=details.id))
        forum.position, forum.details = position, details
        db.add(forum)
    db.flush()
    return list(stored.values())


def _store_posts(forum: StoredForum, posts: Sequence[Post], students: Mapping[str, Person]) -> None:
    stored = {each.lms_id: each for each in db.scalars(select(StoredPost).filter_by(forum_id=forum.id))}
    for post in posts:
        if author := students.get(post.author or ""):
            row = stored.pop(post.id, None) or StoredPost(forum_id=forum.id, lms_id=post.id)
            if (text := html_text(post.html)[:MAX_CHARACTERS]) != row.text:
                row.text, row.kind, row.dismissed = text, None, False
            row.author_id, row.group, row.subject, row.url = author.id, post.group, post.subject, post.url
            row.posted_at = datetime.fromtimestamp(post.posted_at, UTC)
            db.add(row)
    for gone in stored.values():
        db.delete(gone)
