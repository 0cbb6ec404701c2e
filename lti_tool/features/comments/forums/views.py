"""The posts that wait for staff, and the choice of forums."""

from flask import abort, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import delete

from engines.comments.records import Kind
from engines.messages import _, ngettext
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments.forums import jobs
from lti_tool.features.comments.forums.models import ForumPull, StoredPost
from lti_tool.features.comments.forums.pull import RECENT
from lti_tool.features.comments.forums.visibility import NEEDS_STAFF, visible_forums, visible_posts
from lti_tool.features.comments.views.common import blueprint, for_readers, page
from lti_tool.jobs.retrying import retry_failed
from lti_tool.lms.connect import survey_condition
from lti_tool.web.access import current_course, current_person, for_staff
from lti_tool.web.feature import Task, Urgency
from lti_tool.web.forms import back
from lti_tool.web.paging import page_of
from lti_tool.web.undo import require_unchanged, undo_by

_LISTS = {"": NEEDS_STAFF, "others": ~StoredPost.flagged & ~StoredPost.dismissed, "dismissed": StoredPost.dismissed}


def tasks(viewer: Person) -> list[Task]:
    if not (waiting := visible_posts(viewer, NEEDS_STAFF)):
        return []
    urgency = Urgency.NOW if any(post.kind in (Kind.DISTRESS, Kind.ABUSIVE) for post in waiting) else Urgency.SOON
    text = ngettext("{count} forum post needs staff", "{count} forum posts need staff", len(waiting))
    titles = dict.fromkeys(post.forum.details.title for post in waiting)
    return [Task(urgency, text, url_for("comments.forums"), ", ".join(titles))]


@blueprint.get("/forums")
@for_readers
def forums() -> str:
    viewer, show = current_person(), request.args.get("show", "")
    posts = visible_posts(viewer, _LISTS.get(show, NEEDS_STAFF))
    posts.sort(key=lambda post: post.kind != Kind.DISTRESS)
    state = db.get(ForumPull, viewer.course_id)
    platform = current_course().platform
    return page(
        "forums",
        forums=visible_forums(viewer),
        table=page_of(posts),
        state=state,
        days=RECENT.days,
        Kind=Kind,
        has_unknown_readers=survey_condition(platform) is not None and not platform.tells_activity_rights,
    )


@blueprint.post("/forums/pull")
@for_readers
def pull_forums() -> ResponseReturnValue:
    jobs.pull.enqueue(current_course().id)
    retry_failed(current_course().id, blueprint.name)
    return back()


@blueprint.post("/forums")
@for_staff(Right.SURVEYS, Right.EDIT)
def watch_forums() -> ResponseReturnValue:
    listed, ticked = (request.form.getlist(name, int) for name in ("listed", "watched"))
    for forum in visible_forums(current_person()):
        if forum.id in listed:
            forum.watched = forum.id in ticked
            if not forum.watched:
                db.execute(delete(StoredPost).filter_by(forum_id=forum.id))
    jobs.pull.enqueue(current_course().id)
    return back(_("Saved."))


@blueprint.post("/forums/posts/<int(max=2147483647):post_id>")
@for_readers
def dismiss_post(post_id: int) -> ResponseReturnValue:
    post = next(iter(visible_posts(current_person(), StoredPost.id == post_id)), None) or abort(404)
    require_unchanged((post.dismissed, post.text), _("That post"))
    before, post.dismissed = post.dismissed, request.form.get("dismissed") == "True"
    name = post.author.name
    message = (
        _("{name}'s post needs no reply.", name=name) if post.dismissed else _("{name}'s post is back.", name=name)
    )
    return back(message, undo=undo_by(request.path, (post.dismissed, post.text), dismissed=before))
