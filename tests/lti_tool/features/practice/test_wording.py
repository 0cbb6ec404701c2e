from itertools import product

from engines.practice.records import (
    MasteryLevel,
    Oddity,
    ProblemReport,
    RelativeDifficulty,
    StuckAlert,
    Suggestion,
    SuggestionReason,
    Topic,
    TopicKind,
)
from lti_tool.features.practice import wording

QUIZ = Topic(TopicKind.ACTIVITY, "17")


def test_every_reason_has_its_own_words_even_with_its_concepts_hidden():
    assert len(
        {wording.reason(Suggestion("p", 0.7, *each)) for each in product(SuggestionReason, RelativeDifficulty)}
    ) == len(SuggestionReason) * len(RelativeDifficulty)


def test_a_prerequisite_names_both_concepts():
    topics = Topic(TopicKind.CONCEPT, "{loops}"), Topic(TopicKind.CONCEPT, "recursion")
    reason = wording.reason(Suggestion("p", 0.7, SuggestionReason.PREREQUISITE, RelativeDifficulty.RIGHT, *topics))
    assert reason.startswith("You have missed questions on “recursion”, which builds on “{loops}”")


def test_activities_are_called_by_their_names():
    words = wording.stuck(StuckAlert(8, 6, ("p",), QUIZ), {"17": "Week 1"})
    assert words == "6 of the last 8 tries went on one problem that is still unsolved, most often in “Week 1”."


def test_an_oddity_gives_its_figures():
    assert "20% against 60%" in wording.oddity(ProblemReport("p", (), 30, 0.4, 0.2, 0.6, Oddity.STRONG_MISS))
    assert wording.oddity(ProblemReport("p", (), 0, None, None, None, None)) == ""


def test_a_problem_is_not_called_easy_beside_a_topic_that_needs_work():
    easy = Suggestion("p", 0.9, SuggestionReason.WEAK_TOPIC, RelativeDifficulty.EASIER, QUIZ)
    assert wording.reason(easy, level=MasteryLevel.WEAK) == "More practice on “17”, which you have found hard."
