"""Moodle's Forum activities, as `Forums`."""

import html
from collections.abc import Iterator
from itertools import count
from typing import Any

from engines.messages import _
from lti_tool.lms.forums import Forum, ForumsWithheld, Post
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.modules import modules
from lti_tool.lms.moodle.needs import FORUM_NEEDS

_THREADS_A_PAGE, _THREADS_A_REQUEST = 100, 25
_ALL_PARTICIPANTS = -1


class MoodleForums:
    def __init__(self, course: CourseClient) -> None:
        self._course = course

    def forums(self) -> list[Forum]:
        functions = {each["name"] for each in self._course.client.site_info()["functions"]}
        names = [need.name for need in FORUM_NEEDS]
        lacking = [name for name in names if "/" not in name and name not in functions]
        if lacking := lacking + self._course.missing([name for name in names if "/" in name]):
            raise ForumsWithheld(
                _(
                    "Ask your Moodle administrator to give CourseLens {names}. “courselens doctor” lists them.",
                    names=", ".join(lacking),
                )
            )
        listing = Call("mod_forum_get_forums_by_courses", {"courseids": [self._course.id]})
        return [
            Forum(str(module.settings["id"]), module.title, module.url, module.visible, module.groups)
            for module in modules(self._course, "forum", listing, None)
            # Students can't post in announcements.
            if module.settings["type"] != "news"
        ]

    def posts(self, forum: Forum, since: float) -> list[Post]:
        groups = {thread["discussion"]: thread["groupid"] for thread in self._threads(forum, since)}
        calls = [Call("mod_forum_get_discussion_posts", {"discussionid": thread}) for thread in groups]
        # A thread that was deleted meanwhile gives a PHP error, which has no code.
        replies = self._course.fetch(calls, size=_THREADS_A_REQUEST, expecting=("", "generalexceptionmessage"))
        return [
            self._post(post, group)
            for group, reply in zip(groups.values(), replies, strict=True)
            for post in (reply["posts"] if reply else ())
        ]

    def _threads(self, forum: Forum, since: float) -> Iterator[dict[str, Any]]:
        """Moodle lists pinned threads first, and then the most recently active."""
        for page in count():
            asked = {"forumid": int(forum.id), "page": page, "perpage": _THREADS_A_PAGE}
            (reply,) = self._course.fetch([Call("mod_forum_get_forum_discussions", asked)])
            threads = reply["discussions"]
            yield from (thread for thread in threads if thread["timemodified"] >= since)
            is_past = threads and not threads[-1]["pinned"] and threads[-1]["timemodified"] < since
            if is_past or len(threads) + len(reply["warnings"]) < _THREADS_A_PAGE:
                return

    def _post(self, post: dict[str, Any], group: int) -> Post:
        author = None if post["isdeleted"] else post["author"]["id"]
        return Post(
            id=str(post["id"]),
            parent=str(post["parentid"]) if post["hasparent"] else None,
            author=str(author) if author else None,
            posted_at=post["timecreated"] or 0,
            subject=html.unescape(post["subject"]),
            html=post["message"],
            url=f"{self._course.client.site_url}/mod/forum/discuss.php?d={post['discussionid']}#p{post['id']}",
            group=None if group == _ALL_PARTICIPANTS else str(group),
        )
