from itertools import product

from engines.messages import speaking
from engines.practice.records import (
    Mastery,
    MasteryLevel,
    Oddity,
    ProblemReport,
    RelativeDifficulty,
    StuckAlert,
    StudentReport,
    Suggestion,
    SuggestionReason,
    Topic,
    TopicKind,
)
from lti_tool.core.languages import language_for
from lti_tool.features.practice import wording
from lti_tool.features.practice.files import mastery_columns

QUIZ = Topic(TopicKind.ACTIVITY, "17")


def test_every_reason_has_its_own_words_even_with_its_concepts_hidden():
    assert len(
        {wording.reason(Suggestion("p", 0.7, *each)) for each in product(SuggestionReason, RelativeDifficulty)}
    ) == len(SuggestionReason) * len(RelativeDifficulty)


def test_a_prerequisite_names_both_concepts():
    topics = Topic(TopicKind.CONCEPT, "{loops}"), Topic(TopicKind.CONCEPT, "recursion")
    reason = wording.reason(Suggestion("p", 0.7, SuggestionReason.PREREQUISITE, RelativeDifficulty.RIGHT, *topics))
    assert reason.startswith("You have missed questions on “recursion”, which builds on “{loops}”")


def test_a_stuck_student_is_described_with_their_topic():
    words = wording.stuck(StuckAlert(8, 6, ("p",), Topic(TopicKind.ACTIVITY, "Week 1")))
    assert words == "6 of the last 8 tries went on one problem that is still unsolved, most often in “Week 1”."


def test_an_oddity_gives_its_figures():
    assert "20% against 60%" in wording.oddity(ProblemReport("p", (), 30, 0.4, 0.2, 0.6, Oddity.STRONG_MISS))
    assert wording.oddity(ProblemReport("p", (), 0, None, None, None, None)) == ""


def test_a_problem_is_not_called_easy_beside_a_topic_that_needs_work():
    easy = Suggestion("p", 0.9, SuggestionReason.WEAK_TOPIC, RelativeDifficulty.EASIER, QUIZ)
    assert wording.reason(easy, level=MasteryLevel.WEAK) == "More practice on “17”, which you have found hard."


def test_an_export_of_mastery_is_in_its_readers_language():
    mastery = Mastery(Topic(TopicKind.ACTIVITY, wording.OTHER_TOPIC), 0.3, MasteryLevel.WEAK, 4, 1)
    with speaking(language_for("es")):
        columns = mastery_columns([StudentReport("Ana", (mastery,), (), None)])
    assert (columns["topic"], columns["level"]) == (["Otras preguntas"], ["Por reforzar"])
