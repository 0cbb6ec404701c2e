"""Discussion topics, as `Forums`."""

from collections.abc import Iterator

from engines.messages import _
from lti_tool.lms.canvas.catalogue import Catalogue
from lti_tool.lms.canvas.client import Client, Record, by_id, seconds
from lti_tool.lms.canvas.errors import ScopeMissing
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.forums import Forum, ForumsWithheld, Post

_ANONYMOUS = _("Canvas does not give out the posts of an anonymous discussion.")
# Canvas answers from a cache, to which the latest replies are added only later.
_WITH_LATEST = {"include_new_entries": 1}


class CanvasForums:
    def __init__(self, client: Client, catalogue: Catalogue) -> None:
        self._client, self._catalogue = client, catalogue
        self._listed: dict[str, Record] = {}

    def forums(self) -> list[Forum]:
        try:
            self._listed = by_id(self._client.rows(Api.DISCUSSIONS))
        except ScopeMissing as missing:
            raise ForumsWithheld(str(missing)) from None
        return [
            Forum(
                id=key,
                title=topic["title"],
                url=self._client.address(f"discussion_topics/{key}"),
                visible=bool(topic["published"]),
                groups=self._catalogue.sections,
                obstacle=_ANONYMOUS if topic.get("anonymous_state") else None,
            )
            for key, topic in self._listed.items()
        ]

    def posts(self, forum: Forum, since: float) -> list[Post]:
        """Of a forum that `forums` has just listed."""
        topic, site = self._listed[forum.id], self._client.course.platform.site_url
        author, opened = (topic.get("author") or {}).get("id"), seconds(topic["posted_at"]) or 0
        posts = [Post(f"topic {forum.id}", None, author, opened, forum.title, topic["message"] or "", forum.url)]
        try:
            posts += _entries(self._client.call(Api.DISCUSSION, forum.id, query=_WITH_LATEST), posts[0], forum.url)
            # Each group discusses in a copy of the topic.
            for copy in topic.get("group_topic_children") or ():
                view = self._client.call(Api.GROUP_DISCUSSION, copy["group_id"], copy["id"], query=_WITH_LATEST)
                posts += _entries(view, posts[0], f"{site}/groups/{copy['group_id']}/discussion_topics/{copy['id']}")
        except ScopeMissing as missing:
            raise ForumsWithheld(str(missing)) from None
        return posts


def _entries(view: Record, opening: Post, address: str) -> Iterator[Post]:
    entries, waiting = by_id(view.get("new_entries") or []), list(view["view"])
    while waiting:
        entry = waiting.pop()
        entries.setdefault(str(entry["id"]), entry)
        waiting += entry.get("replies") or ()
    for key, entry in entries.items():
        yield Post(
            id=key,
            parent=entry.get("parent_id") or opening.id,
            author=None if entry.get("deleted") else entry.get("user_id"),
            posted_at=seconds(entry.get("created_at")) or 0,
            subject="",
            html=entry.get("message") or "",
            url=f"{address}?entry_id={key}",
        )
