"""Forums and their posts."""

import time
from dataclasses import dataclass, field

from sample_lms.school.records import Activity, Group


@dataclass(eq=False)
class Post:
    id: int
    user_id: int
    subject: str
    text: str
    parent: "Post | None"
    group: Group | None
    posted_at: int
    deleted: bool = False

    @property
    def thread(self) -> "Post":
        """The post that opened it."""
        return self.parent.thread if self.parent else self


@dataclass(eq=False, kw_only=True)
class Forum(Activity):
    posts: list[Post] = field(default_factory=list)

    def post(
        self,
        post_id: int,
        user_id: int,
        text: str,
        to: Post | None = None,
        subject: str = "",
        group: Group | None = None,
    ) -> Post:
        subject = f"Re: {to.thread.subject}" if to else subject or self.title
        self.posts.append(Post(post_id, user_id, subject, text, to, to.group if to else group, int(time.time())))
        return self.posts[-1]

    def replies(self, to: Post | None) -> list[Post]:
        return [post for post in self.posts if post.parent is to]
