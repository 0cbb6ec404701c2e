from functools import cache

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engines.concepts.answers import Answers
from engines.concepts.cycles import cycle_closed_by
from engines.concepts.drafting import Draft
from engines.concepts.engine import study_course
from engines.concepts.records import Answer
from support.textbooks import made_up_course

SIZE = 11
numbers = st.integers(0, SIZE - 1)


@cache
def course():
    return study_course(*made_up_course(SIZE)[:2])


@given(st.lists(st.tuples(numbers, numbers, st.booleans()), max_size=25), st.integers(0, 1000))
def test_whatever_the_odds_and_answers_the_map_keeps_its_rules(given_answers, seed):
    names = course().concepts
    answers = Answers.of([Answer(names[a], names[b], needed) for a, b, needed in given_answers], course().number)
    draft = Draft(course(), answers, np.random.default_rng(seed).normal(1, 2, (SIZE, SIZE)))
    teachers, whole = nx.DiGraph(draft.taught), nx.DiGraph(draft.taught + draft.drafted)
    for graph in (teachers, whole):
        graph.add_nodes_from(range(SIZE))
    assert nx.is_directed_acyclic_graph(whole)
    implied, own_implied = (graph.edges - nx.transitive_reduction(graph).edges for graph in (whole, teachers))
    assert implied == own_implied
    for a, b, needed in zip(answers.before, answers.after, answers.needed, strict=True):
        if needed:
            assert (a, b) in draft.taught or ((a, b) in draft.refused and nx.has_path(teachers, b, a))
        else:
            assert nx.has_path(whole, a, b) == nx.has_path(teachers, a, b)


def test_a_clear_chain_is_drawn_as_a_chain():
    steps = np.arange(SIZE) - np.arange(SIZE)[:, None]
    draft = Draft(course(), Answers.of([], {}), np.where(steps > 0, 200.0 - 10 * steps, -50))
    assert sorted(draft.drafted) == [(number, number + 1) for number in range(SIZE - 1)]


def test_the_shortest_cycle_is_shown():
    edges = [("a", "b"), ("b", "c"), ("c", "d"), ("b", "d")]
    assert cycle_closed_by("d", "a", edges) == ("d", "a", "b", "d")
    assert cycle_closed_by("a", "a", edges) == ("a", "a")
    assert cycle_closed_by("a", "d", edges) is None
