"""The Forum activity: its web-service functions, and a page where a visitor can reply as the teacher."""

from collections.abc import Sequence
from html import escape

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from sample_lms.moodle.api import Caller, Module, MoodleError, Reply, function
from sample_lms.moodle.pages import requested_activity
from sample_lms.moodle.site import site
from sample_lms.school.forums import Forum, Post
from sample_lms.school.records import Course
from sample_lms.student_forms import forum_page, reply_in_forum

blueprint = Blueprint("forum", __name__, url_prefix="/mod/forum")


@function("mod_forum_get_forums_by_courses")
def get_forums_by_courses(caller: Caller, /, courseids: Sequence[int] = ()) -> list[Reply]:
    """Unlike its siblings, it gives a bare list."""
    return [
        {"id": forum.id, "course": course.id, "cmid": forum.module_id, "type": "general", "name": forum.title}
        for course, forum in caller.by_courses(Forum, courseids)[0]
    ]


@function("mod_forum_get_forum_discussions")
def get_forum_discussions(caller: Caller, /, forumid: int, page: int = 0, perpage: int = 0) -> Reply:
    forum = caller.activity(Forum, forumid)[1]
    latest = {post.thread: post.posted_at for post in sorted(forum.posts, key=lambda post: post.posted_at)}
    threads = [
        {
            "id": first.id,
            "discussion": first.id,
            "name": first.subject,
            "groupid": first.group.id if first.group else -1,
            "timemodified": at,
            "pinned": False,
        }
        for first, at in sorted(latest.items(), key=lambda each: -each[1])
    ]
    return {"discussions": threads[page * perpage : (page + 1) * perpage or None], "warnings": []}


@function("mod_forum_get_discussion_posts")
def get_discussion_posts(caller: Caller, /, discussionid: int) -> Reply:
    if not (found := _holding(discussionid)):
        raise MoodleError("", "Call to a member function get_forum_id() on null", "Error")
    caller.enter(*found)
    return {"posts": [_post(each) for each in found[1].posts if each.thread.id == discussionid], "warnings": []}


def _holding(thread_id: int | None) -> tuple[Course, Forum] | None:
    return next((each for each in site().school.all(Forum) if thread_id in {post.id for post in each[1].posts}), None)


def _post(post: Post) -> Reply:
    return {
        "id": post.id,
        "discussionid": post.thread.id,
        "subject": escape(post.subject),
        "message": f"<p>{escape(post.text)}</p>",
        "author": {"id": None if post.deleted else post.user_id},
        "hasparent": post.parent is not None,
        "parentid": post.parent.id if post.parent else None,
        "timecreated": None if post.deleted else post.posted_at,
        "isdeleted": post.deleted,
    }


@blueprint.get("/discuss.php")
def discuss() -> str:
    return forum_page(*_holding(request.args.get("d", type=int)) or abort(404))


@blueprint.post("/post.php")
def reply() -> ResponseReturnValue:
    course, forum = requested_activity(Forum)
    reply_in_forum(site().school, course, forum)
    return redirect(url_for("pages.activity", module="forum", id=forum.module_id))


MODULE = Module("forum", "Forums", "collaboration", Forum, view=forum_page, blueprint=blueprint)
