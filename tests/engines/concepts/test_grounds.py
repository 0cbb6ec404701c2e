from dataclasses import replace

import numpy as np
import pytest

from engines.concepts import engine
from engines.concepts.grounds import LARGE_MAP, has_grounds, is_kind_of
from engines.concepts.records import Concept, Document, PairAnswer

CORE = ["probability", "random variable", "sample space", "event", "conditional probability", "queue"]
MINOR = {"beta distribution": 1, "expected value": 4, "variance": 4, "standard deviation": 4, "covariance": 1}
MINOR |= {"ticket queue": 6, "weak queue": 1, "queue principles": 6, "gadget": 6, "brass gadget": 6}
OTHERS = [f"{first}{second}ium" for first in ("zor", "bal", "quen", "vit", "mul") for second in "bdfgklmnprs"]


@pytest.fixture(scope="module")
def course():
    uses = dict.fromkeys(CORE, 8) | MINOR | dict.fromkeys(OTHERS, 1)
    documents = [
        Document(name, place, "Notes\n" + " ".join(f"We meet the {name} in case {case}." for case in range(times)))
        for place, (name, times) in enumerate(uses.items())
    ]
    analysis = engine.analyse_course(documents, list(map(Concept, uses)), found=uses)
    assert len(analysis.concepts) > LARGE_MAP
    importance = [2 * (name in CORE) + (name in OTHERS) for name in analysis.concepts]
    return replace(analysis, importance=np.array(importance, np.float32))


def links(edges):
    return {(edge.prerequisite, edge.concept) for edge in edges}


@pytest.mark.parametrize(
    ("before", "after", "holds"),
    [
        ("expected value", "variance", True),
        ("variance", "standard deviation", True),
        ("queue", "ticket queue", True),
        ("sample space", "standard deviation", False),  # a long chain
        ("variance", "covariance", False),  # a passing mention
        ("queue", "weak queue", False),
        ("queue", "queue principles", False),  # a shared word that is not the head
        ("gadget", "brass gadget", False),  # a head that is no lesson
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


def test_the_teacher_needs_no_grounds(course):
    pair = "queue", "weak queue"
    assert pair in links(engine.draw_map(course, [PairAnswer(*pair, True)]).edges)
    assert pair in links(engine.draw_map(replace(course, is_found=~course.is_found)).edges)


def test_a_kind_ends_in_its_head():
    assert is_kind_of("Binary Trees", "tree")
    assert is_kind_of("二叉树", "树")
    assert not any(is_kind_of(name, "tree") for name in ("tree height", "pair of trees", "owner's tree", "tree-wide"))
    assert not is_kind_of("树高", "树")
