from dataclasses import replace

import numpy as np
import pytest

from engines.concepts import engine
from engines.concepts.grounds import LARGE_MAP, has_grounds, is_kind_of
from engines.concepts.records import Concept, Document, PairAnswer

CORE = ["probability", "random variable", "sample space", "event", "conditional probability", "queue"]
CORE += ["ticket queue", "queue principles"]
LINKED = ["Bayes' theorem", "Markov chain", "binomial distribution", "Poisson distribution", "central limit theorem"]
LINKED += ["normal distribution", "law of large numbers"]
MINOR = {"beta distribution": 1, "expected value": 6, "variance": 6, "standard deviation": 6, "covariance": 2}
MINOR |= {"weak queue": 1, "tall ticket queue": 6}
MINOR |= {"probability distribution": 6}
HEADED = {"variance", "ticket queue", "queue principles"}
USES = {"variance": "expected value", "standard deviation": "variance", "covariance": "expected value"}
OTHERS = [f"{first}{second}ium" for first in ("zor", "bal", "quen", "vit", "mul") for second in "bdfgklmnprs"]


def lesson(name, times):
    sentences = [f"We meet the {name} in case {case}." for case in range(times)]
    sentences += [f"The {name} needs the {USES[name]}."] if name in USES else []
    return f"{name if name in HEADED else 'Notes'}\n" + " ".join(sentences)


@pytest.fixture(scope="module")
def course():
    uses = dict.fromkeys(CORE + LINKED, 8) | MINOR | dict.fromkeys(OTHERS, 1)
    documents = [Document(name, place, lesson(name, times)) for place, (name, times) in enumerate(uses.items())]
    analysis = engine.analyse_course(documents, list(map(Concept, uses)), found=uses)
    assert len(analysis.concepts) > LARGE_MAP
    importance = [2 * (name in CORE + LINKED) + (name in OTHERS) for name in analysis.concepts]
    is_lesson = np.array([uses[name] > 2 for name in analysis.concepts])
    return replace(analysis, importance=np.array(importance, np.float32), is_lesson=is_lesson)


def links(edges):
    return {(edge.prerequisite, edge.concept) for edge in edges}


@pytest.mark.parametrize(
    ("before", "after", "holds"),
    [
        ("expected value", "variance", True),
        ("variance", "standard deviation", True),
        ("conditional probability", "Bayes' theorem", True),  # both are core, so the text need not join them
        ("queue", "ticket queue", True),
        ("ticket queue", "tall ticket queue", False),  # a kind that is neither core nor in the atlas
        ("random variable", "probability distribution", False),  # taught without it
        ("probability", "random variable", False),  # one subject calls the link loose
        ("sample space", "standard deviation", False),  # a long chain
        ("expected value", "covariance", False),  # a passing mention
        ("queue", "weak queue", False),
        ("queue", "queue principles", False),  # a shared word that is not the head
    ],
)
def test_grounds(course, before, after, holds):
    assert has_grounds(course)[course.index[before], course.index[after]] == holds


def test_only_arrows_with_grounds_are_drawn_and_others_are_asked_about(course, monkeypatch):
    monkeypatch.setattr(engine, "QUESTIONS", 400)
    drawn, grounds = engine.draw_map(course), has_grounds(course)
    assert ("variance", "standard deviation") in links(drawn.edges)
    assert all(grounds[course.index[before], course.index[after]] for before, after in links(drawn.edges))
    assert ("queue", "weak queue") in links(drawn.questions)


def test_a_firm_link_is_drawn_until_the_teacher_denies_it(course):
    pair = "conditional probability", "Bayes' theorem"
    assert pair in links(engine.draw_map(course).edges)
    assert pair not in links(engine.draw_map(course, [PairAnswer(*pair, False)]).edges)


def test_a_concept_that_is_no_lesson_has_no_grounds(course):
    variance = course.index["variance"]
    grounds = has_grounds(replace(course, is_lesson=course.is_lesson & (np.array(course.concepts) != "variance")))
    assert not grounds[variance].any()
    assert not grounds[:, variance].any()


def test_the_teacher_needs_no_grounds(course):
    pair = "ticket queue", "tall ticket queue"
    assert pair in links(engine.draw_map(course, [PairAnswer(*pair, True)]).edges)
    assert pair in links(engine.draw_map(replace(course, is_found=~course.is_found)).edges)


def test_a_kind_ends_in_its_head():
    assert is_kind_of("Binary Trees", "tree")
    assert is_kind_of("二叉树", "树")
    assert not any(is_kind_of(name, "tree") for name in ("tree height", "pair of trees", "owner's tree", "tree-wide"))
    assert not is_kind_of("树高", "树")
