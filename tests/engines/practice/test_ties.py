from dataclasses import replace

import pytest

from engines.errors import UserError
from engines.practice import engine
from engines.practice.records import Concept, Course, Problem, Tie, Topic, TopicKind, Tries
from engines.practice.ties import guessing

CONCEPTS = [Concept("binary tree"), Concept("hash table (HT)", aliases=("dictionary",)), Concept("递归")]


def course_of(problems, concepts=CONCEPTS, **corrections):
    return Course([], problems, Tries.of([], [], problems), concepts=concepts, corrections=corrections)


def tied(*texts, concepts=CONCEPTS, **corrections):
    problems = [Problem(f"q{row}", text=text) for row, text in enumerate(texts)]
    return [[each.concept for each in own] for own in engine.tie(course_of(problems, concepts, **corrections))]


@pytest.fixture
def no_encoder(monkeypatch):
    def refuse(progress):
        raise UserError("The text encoder could not be downloaded.")

    monkeypatch.setattr(guessing, "shared_encoder", refuse)


@pytest.fixture
def encoder(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSELENS_DATA_DIR", str(tmp_path))
    try:
        guessing.shared_encoder()
    except UserError:
        pytest.skip("the text encoder is not available")


def test_without_an_encoder_names_decide_and_that_is_said(no_encoder, caplog):
    texts = ["Count the leaves of two binary trees.", "Look it up in Dictionaries.", "用递归计算阶乘", "Say hello.", ""]
    assert tied(*texts, "When is an HT full?") == [
        *(["binary tree"], ["hash table (HT)"], ["递归"], [], [], ["hash table (HT)"])
    ]
    assert "by name alone" in caplog.text


def test_a_sign_counts_as_its_name(no_encoder):
    concepts = [Concept("integral"), Concept("gradient")]
    assert tied(r"Find \(\int x\,dx\).", "Find ∇f.", "Find x.", concepts=concepts) == [["integral"], ["gradient"], []]


def test_a_shared_scenario_and_a_list_of_wrong_choices_tie_nothing(no_encoder):
    concepts = [Concept(name) for name in ("marginal cost", "monopoly", "oligopoly", "cartel", "duopoly")]
    scenario = "A bakery is the village's one shop, and so has a monopoly of bread. "
    found = tied(
        scenario + "Find its marginal cost.",
        scenario + "How many loaves does it sell?",
        "What do we call one seller?\nmonopoly | oligopoly | cartel | duopoly",
        concepts=concepts,
    )
    assert found == [["marginal cost"], [], []]


def test_the_teachers_tags_win_whether_or_not_the_map_has_them(no_encoder):
    problems = [
        Problem("a", text="Draw a binary tree.", tags=("Dictionary", "easy")),
        Problem("b", text="Keep a binary tree's nodes in order.", tags=("stacks",), activity="Week 3"),
        Problem("c", text="Draw a binary tree.", tags=("hard",)),
    ]
    ties = engine.tie(course_of(problems))
    assert ties[:2] == [[Tie("hash table (HT)")], [Tie("stacks")]]
    assert [(each.concept, each.chance >= 0.5) for each in ties[2]] == [("binary tree", True)]
    assert engine.fit(course_of(problems)).problem_topics()["b"] == (Topic(TopicKind.TAG, "stacks"),)


def test_a_category_in_the_plural_is_the_maps_concept(no_encoder):
    problems = [Problem("a", concepts=("Binary trees", "HTTPS", "Heaps"))]
    course = replace(course_of(problems), concepts=[Concept("binary tree"), Concept("HTTP")])
    assert engine.tie(course) == [[Tie("binary tree"), Tie("HTTPS"), Tie("Heaps")]]


@pytest.mark.parametrize("category", ["Chapter 3", "递归"])
def test_a_category_keeps_its_questions_ties_to_the_map(no_encoder, category):
    texts = ["Draw a binary tree.", "Prune a binary tree.", "用递归计算阶乘", "Say hello."]
    problems = [Problem(text, text=text, activity=category, concepts=(category,)) for text in texts]
    ties = engine.tie(course_of(problems, **{texts[1]: [category]}))
    assert [own[0] for own in ties] == [Tie(category)] * 4
    assert [sorted(each.concept for each in own) for own in ties[2:]] == [sorted({category, "递归"}), [category]]
    assert ties[1] == [Tie(category)]
    assert [each.concept for each in engine.tie(course_of(problems))[0]] == [category, "binary tree"]


def test_a_correction_is_final_even_when_it_is_no_concept(no_encoder):
    assert tied("Draw a binary tree.", "Prune a binary tree.", q0=[], q1=["pruning"]) == [[], ["pruning"]]


def test_corrections_teach_the_questions_that_are_like_them(encoder):
    concepts = [Concept("functional dependency"), Concept("relational algebra"), Concept("transaction")]
    texts = [f"R(A, B, C) has A → B and B → C. Does {each} hold?" for each in ("A → C", "C → A", "AB → C", "B → A")]
    assert tied(*texts, concepts=concepts)[2] == []
    taught = {name: ["functional dependency"] for name in ("q0", "q1", "q3")}
    assert tied(*texts, concepts=concepts, **taught)[2] == ["functional dependency"]


def test_a_question_on_something_else_gets_no_concept(encoder):
    concepts = [Concept("sorting", excerpt="Sorting puts a list in order."), Concept("photosynthesis")]
    found = tied("Which sorting method is stable?", "When is the exam?", concepts=concepts)
    assert found == [["sorting"], []]
