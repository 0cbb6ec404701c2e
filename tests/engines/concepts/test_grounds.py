from dataclasses import replace

import numpy as np
import pytest

from engines.concepts import engine
from engines.concepts.grounds import LARGE_MAP, has_grounds, is_kind_of
from engines.concepts.records import Concept, Document, PairAnswer

CORE = ["probability", "random variable", "sample space", "event", "conditional probability", "queue"]
LINKED = ["Bayes' theorem", "Markov chain", "binomial distribution", "Poisson distribution", "central limit theorem"]
LINKED += ["normal distribution", "law of large numbers"]
MINOR = {"beta distribution": 1, "expected value": 6, "variance": 6, "standard deviation": 6, "covariance": 2}
MINOR |= {"ticket queue": 6, "weak queue": 1, "queue principles": 6, "gadget": 6, "brass gadget": 6}
MINOR |= {"probability distribution": 6, "tall ticket queue": 6, "short ticket queue": 6}
HEADED = {"variance", "ticket queue", "short ticket queue", "queue principles", "brass gadget"}
USES = {"variance": "expected value", "standard deviation": "variance", "covariance": "variance"}
OTHERS = [f"{first}{second}ium" for first in ("zor", "bal", "quen", "vit", "mul") for second in "bdfgklmnprs"]


def lesson(name, times):
    sentences = [f"We meet the {name} in case {case}." for case in range(times)]
    sentences += [f"We need the {USES[name]} here."] if name in USES else []
    return f"{name if name in HEADED else 'Notes'}\n" + " ".join(sentences)


@pytest.fixture(scope="module")
def course():
    uses = dict.fromkeys(CORE + LINKED, 8) | MINOR | dict.fromkeys(OTHERS, 1)
    documents = [Document(name, place, lesson(name, times)) for place, (name, times) in enumerate(uses.items())]
    analysis = engine.analyse_course(documents, list(map(Concept, uses)), found=uses)
    assert len(analysis.concepts) > LARGE_MAP
    importance = [2 * (name in CORE + LINKED) + (name in OTHERS) for name in analysis.concepts]
    return replace(analysis, importance=np.array(importance, np.float32))


def links(edges):
    return {(edge.prerequisite, edge.concept) for edge in edges}


@pytest.mark.parametrize(
    ("before", "after", "holds"),
    [
        ("expected value", "variance", True),
        ("variance", "standard deviation", True),
        ("ticket queue", "short ticket queue", True),
        ("ticket queue", "tall ticket queue", False),  # never introduced
        ("random variable", "probability distribution", False),  # taught without it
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


def test_a_lone_word_that_is_never_introduced_leads_nowhere(course):
    unheaded = replace(course.passages, is_heading=np.zeros_like(course.passages.is_heading))
    grounds = has_grounds(replace(course, passages=unheaded))
    assert grounds[course.index["expected value"], course.index["variance"]]
    assert not grounds[course.index["variance"], course.index["standard deviation"]]


def test_a_neighbouring_subjects_link_needs_a_sentence_with_both(course):
    pair = course.index["expected value"], course.index["variance"]
    assert has_grounds(course)[pair]
    assert not has_grounds(replace(course, importance=np.isin(course.concepts, OTHERS).astype(np.float32)))[pair]


def test_the_teacher_needs_no_grounds(course):
    pair = "ticket queue", "tall ticket queue"
    assert pair in links(engine.draw_map(course, [PairAnswer(*pair, True)]).edges)
    assert pair in links(engine.draw_map(replace(course, is_found=~course.is_found)).edges)


def test_a_kind_ends_in_its_head():
    assert is_kind_of("Binary Trees", "tree")
    assert is_kind_of("二叉树", "树")
    assert not any(is_kind_of(name, "tree") for name in ("tree height", "pair of trees", "owner's tree", "tree-wide"))
    assert not is_kind_of("树高", "树")


@pytest.mark.parametrize(("importance", "holds"), [(0, False), (9, True)])
def test_a_word_in_every_document_has_arrows_only_as_a_main_concept(course, importance, holds):
    variance = course.index["variance"]
    everywhere = [(variance, document, 1) for document in range(len(course.documents))]
    counts = np.unique(np.vstack([course.document_counts, everywhere]), axis=0)
    ranked = np.where(np.arange(len(course.concepts)) == variance, importance, course.importance)
    grounds = has_grounds(replace(course, document_counts=counts, importance=ranked))
    assert grounds[variance, course.index["standard deviation"]] == holds
