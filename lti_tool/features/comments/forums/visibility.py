"""Which forums, and which of their posts, a member of staff may read."""

from sqlalchemy import SQLColumnExpression, select
from sqlalchemy.orm import contains_eager, joinedload

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments.forums.models import StoredForum, StoredPost

NEEDS_STAFF = StoredPost.flagged & ~StoredPost.dismissed


def visible_forums(viewer: Person) -> list[StoredForum]:
    listed = select(StoredForum).where(StoredForum.course_id == viewer.course_id, StoredForum.position.is_not(None))
    return [
        forum
        for forum in db.scalars(listed.order_by(StoredForum.position))
        if viewer.may(Right.SURVEYS, forum.details.url) and (forum.details.visible or viewer.may(Right.HIDDEN))
    ]


def visible_posts(viewer: Person, *among: SQLColumnExpression[bool]) -> list[StoredPost]:
    """The oldest first, since they have waited longest."""
    if not (watched := [forum.id for forum in visible_forums(viewer) if forum.watched]):
        return []
    query = select(StoredPost).join(StoredForum).where(StoredForum.id.in_(watched), *among)
    query = query.options(contains_eager(StoredPost.forum), joinedload(StoredPost.author))
    return [post for post in db.scalars(query.order_by(StoredPost.posted_at, StoredPost.id)) if _sees(viewer, post)]


def _sees(viewer: Person, post: StoredPost) -> bool:
    groups = post.forum.details.groups
    return viewer.can_see(post.author, groups) and (not post.group or viewer.can_see_member_of([post.group], groups))
