import pytest

from engines.practice import engine
from engines.practice.records import (
    Concept,
    ConceptToRead,
    MasteryLevel,
    Problem,
    SuggestionReason,
    SuggestionRequest,
    Topic,
    TopicKind,
)
from engines.practice.summary import summarise
from support.practice_logs import DAY, course_of, plain_problems

CONCEPTS = [
    Concept("variable"),
    Concept("loop", prerequisites=("variable",)),
    Concept("recursion", prerequisites=("loop", "call stack")),
    Concept("call stack"),
    Concept("file"),
]
PROBLEMS = [
    Problem(f"{name}{row}", tags=(name,)) for name in ("variable", "loop", "recursion", "file") for row in range(6)
]


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch):
    monkeypatch.setattr("engines.practice.ties.guessing._vectors", lambda *_: None)


def recommender_after(concepts=CONCEPTS, **scores):
    tries = [("a", f"{name}{row}", 0, score) for name, own in scores.items() for row, score in enumerate(own)]
    return engine.fit(course_of(tries, PROBLEMS, concepts=concepts))


def test_a_student_who_fails_a_concept_is_offered_its_weak_prerequisite_and_its_page():
    recommender = recommender_after(variable=[1, 1, 1, 1], loop=[1, 0, 0, 1, 1], recursion=[0, 0, 0])
    first = next(recommender.suggest([SuggestionRequest("a")], now=0))[0]
    assert (first.problem, first.why, first.topic.name, first.needed_for.name) == (
        "loop5",
        SuggestionReason.PREREQUISITE,
        "loop",
        "recursion",
    )
    readings = next(recommender.student_reports(["a"])).readings
    assert readings == (
        ConceptToRead("loop", "recursion"),
        ConceptToRead("recursion", None),
        ConceptToRead("call stack", "recursion"),
    )


def test_a_prerequisite_that_is_known_is_not_offered():
    recommender = recommender_after(loop=[1, 1, 1, 1], recursion=[0, 0, 0])
    assert SuggestionReason.PREREQUISITE not in {
        each.why for each in next(recommender.suggest([SuggestionRequest("a")]))
    }


def test_a_closed_prerequisite_gives_way_to_the_one_behind_it():
    recommender = recommender_after(variable=[0, 1], loop=[1, 0], recursion=[0, 0, 0])
    allowed = frozenset(each.id for each in PROBLEMS if "loop" not in each.id)
    suggestions = next(recommender.suggest([SuggestionRequest("a", allowed)]))
    assert (suggestions[0].why, suggestions[0].topic.name) == (SuggestionReason.PREREQUISITE, "variable")
    assert {each.problem for each in suggestions} <= allowed


def test_a_map_with_a_cycle_is_survived():
    cycle = [Concept("loop", prerequisites=("recursion",)), Concept("recursion", prerequisites=("loop",))]
    readings = next(recommender_after(cycle, loop=[0, 0], recursion=[0, 0, 0]).student_reports(["a"])).readings
    assert set(readings) == {ConceptToRead("loop", "recursion"), ConceptToRead("recursion", "loop")}


def test_mastery_is_by_concept_and_one_answer_is_too_few():
    mastery = next(
        recommender_after(variable=[1] * 6, loop=[1, 1, 0, 1], recursion=[0, 0, 0], file=[1]).student_reports(["a"])
    ).mastery
    assert [(each.topic.name, each.level, each.tried, each.solved) for each in mastery] == [
        ("variable", MasteryLevel.STRONG, 6, 6),
        ("loop", MasteryLevel.GROWING, 4, 3),
        ("recursion", MasteryLevel.WEAK, 3, 0),
        ("file", MasteryLevel.TOO_EARLY, 1, 1),
    ]


def test_a_few_answers_are_weighed_against_what_the_model_expects():
    recommender = recommender_after(loop=[1, 1])
    (mastery,) = next(recommender.student_reports(["a"])).mastery
    expected = recommender.p_success(["a"], ["loop5"])[0]
    assert mastery.share == pytest.approx((2 + 2 * expected) / 4, abs=0.03)
    assert mastery.share < 0.95


def test_without_a_map_mastery_is_by_activity_and_rises_with_each_good_retake():
    def after(*scores):
        tries = [("a", f"p{row}", day * DAY, score) for day, score in enumerate(scores) for row in range(10)]
        (mastery,) = next(engine.fit(course_of(tries, plain_problems(20))).student_reports(["a"])).mastery
        assert mastery.topic == Topic(TopicKind.ACTIVITY, "quiz 0")
        return mastery.level

    assert [after(0), after(0, 1), after(0, 1, 1, 1)] == [MasteryLevel.WEAK, MasteryLevel.GROWING, MasteryLevel.STRONG]


def test_the_summary_puts_the_weakest_topic_first():
    tries = [(name, f"p{row}", row, row < 10 or name == "c") for name in "abc" for row in range(20)]
    weakest, other = summarise(
        engine.fit(course_of(tries, plain_problems(30))).student_reports(["a", "b", "c", "absent"])
    )
    assert (weakest.topic.name, weakest.students[MasteryLevel.WEAK], weakest.students[MasteryLevel.STRONG]) == (
        "quiz 1",
        2,
        1,
    )
    assert weakest.share < 0.5 < 0.9 < other.share
