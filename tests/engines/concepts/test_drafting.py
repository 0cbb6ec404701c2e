from functools import cache

import networkx as nx
import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from engines.concepts.answers import AnswerArrays
from engines.concepts.cycles import cycle_closed_by
from engines.concepts.drafting import MAX_PREREQUISITES, Draft
from engines.concepts.engine import analyse_course
from engines.concepts.records import PairAnswer
from support.textbooks import made_up_course

SIZE = 11
CHAIN = [(number, number + 1) for number in range(SIZE - 1)]
numbers = st.integers(0, SIZE - 1)


@cache
def course():
    return analyse_course(*made_up_course(SIZE)[:2])


@given(st.lists(st.tuples(numbers, numbers, st.booleans()), max_size=25), st.integers(0, 1000))
def test_whatever_the_odds_and_answers_the_map_keeps_its_rules(given_answers, seed):
    names = course().concepts
    answers = AnswerArrays.of(
        [PairAnswer(names[a], names[b], needed) for a, b, needed in given_answers], course().index
    )
    draft = Draft(course(), answers, np.random.default_rng(seed).normal(1, 2, (SIZE, SIZE)))
    teachers, whole = nx.DiGraph(draft.teacher_edges), nx.DiGraph(draft.teacher_edges + draft.drafted)
    for graph in (teachers, whole):
        graph.add_nodes_from(range(SIZE))
    assert nx.is_directed_acyclic_graph(whole)
    assert whole.edges - nx.transitive_reduction(whole).edges <= set(draft.teacher_edges)
    for a, b, needed in zip(answers.before, answers.after, answers.needed, strict=True):
        if needed:
            assert (a, b) in draft.teacher_edges or ((a, b) in draft.refused and nx.has_path(teachers, b, a))
        else:
            assert nx.has_path(whole, a, b) == nx.has_path(teachers, a, b)


def chain_after(*given_answers):
    path_lengths = np.arange(SIZE) - np.arange(SIZE)[:, None]
    names = course().concepts
    answers = AnswerArrays.of(
        [PairAnswer(names[a], names[b], needed) for a, b, needed in given_answers], course().index
    )
    return Draft(course(), answers, np.where(path_lengths > 0, 200.0 - 10 * path_lengths, -50))


def test_a_clear_chain_is_drawn_as_a_chain():
    assert sorted(chain_after().drafted) == CHAIN


@given(st.sets(st.tuples(numbers, numbers).filter(lambda pair: pair[0] < pair[1]), max_size=20))
@example({(0, 9), (2, 9), (4, 9), (6, 9)})
def test_yeses_that_agree_with_a_draft_leave_it_as_it_is(pairs):
    draft = chain_after(*((a, b, True) for a, b in sorted(pairs)))
    assert (set(draft.teacher_edges), set(draft.drafted)) == (pairs, set(CHAIN) - pairs)


def test_a_yes_stays_when_a_no_breaks_the_path_that_implied_it():
    draft = chain_after((0, 2, True), (1, 2, False))
    assert draft.teacher_edges == [(0, 2)]
    assert not nx.has_path(nx.DiGraph(draft.teacher_edges + draft.drafted), 1, 2)


def test_direct_yeses_count_towards_the_limit_on_prerequisites():
    names, log_odds = course().concepts, np.full((SIZE, SIZE), -50.0)
    log_odds[1:, 0] = 5
    draft = Draft(
        course(), AnswerArrays.of([PairAnswer(names[a], names[0], True) for a in (1, 2)], course().index), log_odds
    )
    assert (len(draft.teacher_edges), len(draft.drafted)) == (2, MAX_PREREQUISITES - 2)


def test_the_shortest_cycle_is_shown():
    edges = [("a", "b"), ("b", "c"), ("c", "d"), ("b", "d")]
    assert cycle_closed_by("d", "a", edges) == ("d", "a", "b", "d")
    assert cycle_closed_by("a", "a", edges) == ("a", "a")
    assert cycle_closed_by("a", "d", edges) is None
