import pytest

from lti_tool.features.comments.report.names import NameScreen

ROSTER = NameScreen(["José Okafor", "Will Long", "Nguyễn Thế An", "周小雨"])


@pytest.mark.parametrize(
    "text",
    [
        "jose never came",
        "OKAFOR's labs were best",
        "Will did all the work",
        "I worked with An",
        "小雨讲得很好",
        "周老师讲得太快",
        "Ask me: a@example.org",
        "My number is 07700 900123",
        "Dr Achterberg mumbles",
        "will long was no help",
        "will never came to our meetings",
        "the labs with sarah were best",
        "our ta oluwaseun ran good labs",
        "thanks to xiaoming for the notes",
        "i liked how achterberg explained loops",
        "brzezinski’s slides are unreadable",
    ],
)
def test_these_could_name_someone(text):
    assert ROSTER.names_someone(text)


@pytest.mark.parametrize(
    "text",
    [
        "The labs are too long and I will not go",
        "An hour is enough",
        "每周作业太多",
        "Week 12",
        "the tutor explained recursion",
        "the professor doesn't reply",
        "it's great",
    ],
)
def test_everyday_words_name_nobody(text):
    assert not ROSTER.names_someone(text)
