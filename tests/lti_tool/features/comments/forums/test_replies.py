import pytest

from lti_tool.features.comments.forums.replies import unanswered
from lti_tool.lms.forums import Post


@pytest.mark.parametrize(
    ("thread", "waiting"),
    [
        ("a1", "a1"),
        ("a1 T1>a1", ""),
        ("a1 b1>a1 T1>b1", ""),
        ("a1 b1>a1 T1>a1", "b1"),  # a classmate's own question
        ("a1 a2>a1 T1>a1", ""),  # a follow-up, answered with the first
        ("a1 T1>a1 a2>T1", "a2"),
        ("a1 T1>a1 a2>a1", "a2"),
        ("T1 a1>T1 b1>T1 T2>T1", "a1 b1"),  # an announcement under the teacher's own post
        ("a1 b1>a1", "a1 b1"),
    ],
)
def test_which_posts_a_reply_answers(thread, waiting):
    """In order of time. A post is named by its author, of whom T is staff, and `>` gives its parent."""
    links = [each.partition(">") for each in thread.split()]
    posts = [Post(name, parent or None, name[0], at, "", "", "") for at, (name, _, parent) in enumerate(links, 1)]
    assert [post.id for post in unanswered(posts, {"T"}) if post.author != "T"] == waiting.split()
