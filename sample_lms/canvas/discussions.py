"""Discussion topics. A forum is one topic, and the threads of each of its groups are in a copy of it."""

from html import escape

from flask import Response, request

from sample_lms.canvas.api import COURSE, Caller, endpoint, find, is_true, moment, paged
from sample_lms.canvas.records import Reply
from sample_lms.canvas.site import site
from sample_lms.school.forums import Forum, Post
from sample_lms.synthetic.cohort import TERM_START


@endpoint("GET", f"{COURSE}/discussion_topics")
def discussion_topics(caller: Caller) -> Response:
    return paged(
        [
            {
                "id": forum.id,
                "title": forum.title,
                "message": forum.description,
                "author": {"id": caller.course.teacher.id},
                "posted_at": moment(TERM_START),
                "published": forum.visible,
                "anonymous_state": None,
                "group_topic_children": [
                    {"id": forum.id, "group_id": group.id}
                    for group in dict.fromkeys(post.group for post in forum.posts if post.group)
                ],
            }
            for forum in caller.activities(Forum)
        ]
    )


@endpoint("GET", f"{COURSE}/discussion_topics/:topic_id/view")
def discussion_view(caller: Caller, topic_id: int) -> Reply:
    return _view(find(caller.activities(Forum), topic_id), None)


@endpoint("GET", "/api/v1/groups/:group_id/discussion_topics/:topic_id/view")
def group_discussion_view(caller: Caller, group_id: int, topic_id: int) -> Reply:
    return _view(find((forum for _, forum in site().school.all(Forum)), topic_id), group_id)


def _view(forum: Forum, group_id: int | None) -> Reply:
    """The latest post has not reached the cached tree."""
    posts = [post for post in forum.posts if (post.group and post.group.id) == group_id]
    cached, latest = posts[:-1], posts[-1:]

    def tree(parent: Post | None) -> list[Reply]:
        return [_entry(post) | {"replies": tree(post)} for post in cached if post.parent is parent]

    new = {"new_entries": list(map(_entry, latest))} if is_true(request.args.get("include_new_entries")) else {}
    return {"view": tree(None), **new}


def _entry(post: Post) -> Reply:
    entry = {"id": post.id, "parent_id": post.parent and post.parent.id, "created_at": moment(post.posted_at)}
    said = {"user_id": post.user_id, "message": f"<p>{escape(post.text)}</p>"}
    return entry | ({"deleted": True} if post.deleted else said)
