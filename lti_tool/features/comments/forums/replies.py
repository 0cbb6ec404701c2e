"""Which posts staff have answered."""

from collections.abc import Container, Iterator, Sequence

from lti_tool.lms.forums import Post


def unanswered(posts: Sequence[Post], staff: Container[str | None]) -> list[Post]:
    """A reply answers all the posts above it, and whatever its addressee had added further down by then.

    It does not answer a classmate's question elsewhere in the thread.
    """
    by_id = {post.id: post for post in posts}

    def upwards(post: Post | None) -> Iterator[Post]:
        while post:
            yield post
            post = by_id.get(post.parent or "")

    answered, replied_at = set[str](), dict[str | None, float]()
    for reply in (post for post in posts if post.author in staff):
        answered.update(each.id for each in upwards(reply))
        replied_at[reply.parent] = max(reply.posted_at, replied_at.get(reply.parent, 0))
    return [
        post
        for post in posts
        if post.author
        and post.id not in answered
        and not any(
            each.author == post.author and replied_at.get(each.id, 0) > post.posted_at for each in upwards(post)
        )
    ]
